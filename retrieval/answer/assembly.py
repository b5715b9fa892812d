"""The context: the best of what was found, within the token budgets, with a record of what was cut."""

from collections.abc import Sequence
from functools import cache

from retrieval.answer import lines
from retrieval.answer.budget import entity_budget, fit, graph_reserve
from retrieval.answer.graph_lookup import Found
from retrieval.index.context import SearchContext
from retrieval.index.descriptions import describe_entities, describe_relations
from retrieval.rank.contract import Ranking
from retrieval.records.answer import AnswerContext, AnswerOptions, Cut, NamedRelation, Reference
from retrieval.records.documents import Passage
from retrieval.records.graph import Entity


def assemble(search: SearchContext, found: Found, ranking: Ranking, options: AnswerOptions) -> AnswerContext:
    count = cache(search.resources.embedder(search.tables).count_tokens)
    all_entities, all_relations = _described(search, found)
    ranked = [scored.id for scored in ranking.passages]
    winners = _distinct(search, ranked[: options.chunk_top_k])

    numbers = {passage.id: number for number, passage in enumerate(winners, 1)}
    entities_need = sum(count(lines.entity_line(entity, numbers)) for entity in all_entities)
    relations_need = sum(count(lines.relation_line(relation, numbers)) for relation in all_relations)
    relations_need += sum(count(lines.path_line(path, numbers)) for path in found.paths)
    room = options.max_total_tokens - count(" ".join(lines.HEADINGS.values()))
    budget = room - graph_reserve(options, entities_need, relations_need)
    # The best passage goes in even at the graph's expense.
    budget = max(budget, min(room, count(lines.passage_line(winners[0], 1)))) if winners else 0
    passages = fit(winners, lambda passage, before: count(lines.passage_line(passage, before + 1)), budget)

    numbers, room = {passage.id: n for n, passage in enumerate(passages.kept, 1)}, room - passages.tokens
    budget = entity_budget(options, room, relations_need)
    entities = fit(all_entities, lambda entity, _: count(lines.entity_line(entity, numbers)), budget)
    budget = min(options.max_relation_tokens, room - entities.tokens)
    paths = fit(found.paths, lambda path, _: count(lines.path_line(path, numbers)), budget // 2)
    budget -= paths.tokens
    relations = fit(all_relations, lambda relation, _: count(lines.relation_line(relation, numbers)), budget)

    if winners and not passages.kept:
        search.notices.append(f"No passage fits in {options.max_total_tokens:,} tokens. Raise the budget.")
    context = AnswerContext(
        entities=tuple(entities.kept),
        relations=tuple(relations.kept),
        paths=tuple(paths.kept),
        chains=tuple(c for c in ranking.chains if all(link.citation.passage_id in numbers for link in c.links)),
        passages=tuple(Reference(**vars(passage), number=numbers[passage.id]) for passage in passages.kept),
        cut=Cut(
            entities=tuple(entity.id for entity in entities.cut),
            relations=tuple(relation.id for relation in relations.cut),
            paths=tuple(path.id for path in paths.cut),
            passages=tuple(id_ for id_ in ranked if id_ not in numbers),
        ),
    )
    tokens = sum(map(count, (text := lines.context_text(context)).split("\n")))
    return context.model_copy(update={"text": text, "tokens": tokens})


def _described(search: SearchContext, found: Found) -> tuple[list[Entity], list[NamedRelation]]:
    ends = [end for row in found.relations for end in (row.source, row.target)]
    entities = describe_entities(search.tables, [*found.entities, *ends], search.scope)
    relations = [
        NamedRelation(
            **vars(relation), source_name=entities[relation.source].name, target_name=entities[relation.target].name
        )
        for relation in describe_relations(search.tables, found.relations)
    ]
    return [entities[id_] for id_ in found.entities if id_ in entities], relations


def _distinct(search: SearchContext, ids: Sequence[str]) -> list[Passage]:
    """The same words twice in one document are one source."""
    held, first = search.tables.passages.get(ids), dict[tuple[str, str], Passage]()
    for id_ in ids:
        first.setdefault((held[id_].document_id, held[id_].content), held[id_])
    return list(first.values())
