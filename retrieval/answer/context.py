"""The context: the best of what was found, one line each, within the token budgets, with a record of what was cut."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from retrieval.answer.gathering import Found
from retrieval.graph.facts import chain_text
from retrieval.index.context import SearchContext
from retrieval.index.descriptions import describe_entities, describe_relations
from retrieval.providers.llm import data_tokens
from retrieval.rank.strategies import Ranking
from retrieval.records.answer import AnswerContext, AnswerOptions, Cut, NamedRelation, Reference
from retrieval.records.documents import Citation, Passage
from retrieval.records.graph import Entity, Fact

# Only passages can be cited, so the graph never crowds them out of a small context.
_GRAPH_SHARE = 0.4
HEADINGS = {"entities": "Entities", "relations": "Relations", "paths": "Paths", "passages": "Passages"}

# The number that each passage of the context is cited by.
type Numbers = Mapping[str, int]


class Fitted[T](NamedTuple):
    kept: list[T]
    cut: list[T]
    tokens: int


def assemble(
    search: SearchContext, found: Found, ranking: Ranking, options: AnswerOptions, llm_room: int | None
) -> AnswerContext:
    """`llm_room` is how many tokens the LLM that will read it has left, by its own reckoning."""
    count = cache(search.resources.embedder(search.tables).count_tokens)
    if is_cut := llm_room is not None and llm_room < options.max_total_tokens:
        count, options = cache(data_tokens), options.model_copy(update={"max_total_tokens": max(llm_room or 0, 1)})
    all_entities, all_relations = _described(search, found)
    ranked = [scored.id for scored in ranking.passages]
    winners = _distinct(search, ranked[: options.chunk_top_k])

    numbers = {passage.id: number for number, passage in enumerate(winners, 1)}
    entities_need = sum(count(entity_line(entity, numbers)) for entity in all_entities)
    relations_need = sum(count(relation_line(relation, numbers)) for relation in all_relations)
    relations_need += sum(count(path_line(path, numbers)) for path in found.paths)
    room = options.max_total_tokens - count(" ".join(HEADINGS.values()))
    budget = room - graph_reserve(options, entities_need, relations_need)
    # The best passage goes in even at the graph's expense.
    budget = max(budget, min(room, count(passage_line(winners[0], 1)))) if winners else 0
    passages = fit(winners, lambda passage, before: count(passage_line(passage, before + 1)), budget)

    numbers, room = {passage.id: n for n, passage in enumerate(passages.kept, 1)}, room - passages.tokens
    budget = entity_budget(options, room, relations_need)
    entities = fit(all_entities, lambda entity, _: count(entity_line(entity, numbers)), budget)
    budget = min(options.max_relation_tokens, room - entities.tokens)
    paths = fit(found.paths, lambda path, _: count(path_line(path, numbers)), budget // 2)
    budget -= paths.tokens
    relations = fit(all_relations, lambda relation, _: count(relation_line(relation, numbers)), budget)

    if is_cut and passages.cut:
        search.note(
            f"The context was cut to {options.max_total_tokens:,} tokens, which is what the LLM takes. "
            "If it takes more, set HOPLIGHT_LLM_CONTEXT."
        )
    if winners and not passages.kept:
        search.note(f"No passage fits in {options.max_total_tokens:,} tokens. Raise the budget.")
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
    tokens = sum(map(count, (text := context_text(context)).split("\n")))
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


def fit[T](items: Iterable[T], cost: Callable[[T, int], int], budget: int) -> Fitted[T]:
    """The best that fit, whole. `cost` is also told how many were kept before the item."""
    kept: list[T] = []
    cut, used = [], 0
    for item in items:
        if (tokens := cost(item, len(kept))) <= budget - used:
            kept.append(item)
            used += tokens
        else:
            cut.append(item)
    return Fitted(kept, cut, used)


def graph_reserve(options: AnswerOptions, entities_need: int, relations_need: int) -> int:
    """The tokens that passages must leave for the graph."""
    wanted = min(entities_need, options.max_entity_tokens) + min(relations_need, options.max_relation_tokens)
    return min(wanted, int(_GRAPH_SHARE * options.max_total_tokens))


def entity_budget(options: AnswerOptions, room: int, relations_need: int) -> int:
    """Of the room that the passages left: the entities' share, and whatever the relations do not need."""
    own, others = options.max_entity_tokens, options.max_relation_tokens
    return min(own, max(room * own // max(own + others, 1), room - min(relations_need, others)))


def entity_line(entity: Entity, numbers: Numbers) -> str:
    said = f": {entity.description}{_mark(entity.description_source, numbers)}" if entity.description else ""
    return _one_line(f"- {entity.name} ({entity.type}){said}")


def relation_line(relation: NamedRelation, numbers: Numbers) -> str:
    link = f"{relation.source_name} — {relation.wording} {'→' if relation.directed else '—'} {relation.target_name}"
    return _one_line(f"- {link}: {relation.description}{_mark(relation.citation, numbers)}")


def path_line(path: Fact, numbers: Numbers) -> str:
    said = dict.fromkeys(f"{step.edge.description}{_mark(step.edge.citation, numbers)}" for step in path.steps)
    return _one_line(f"- {chain_text(path.steps)} ({path.strength}): {' '.join(said)}")


def passage_line(passage: Passage, number: int) -> str:
    place = ", ".join(dict.fromkeys((passage.original_document, *passage.headings[-2:])))
    return _one_line(f"[{number}] {place}: {passage.content}")


def context_lines(context: AnswerContext) -> dict[str, list[str]]:
    numbers = {passage.id: passage.number for passage in context.passages}
    lines = {
        "entities": [entity_line(entity, numbers) for entity in context.entities],
        "relations": [relation_line(relation, numbers) for relation in context.relations],
        "paths": [path_line(path, numbers) for path in context.paths],
        "passages": [passage_line(passage, passage.number) for passage in context.passages],
    }
    return {kind: held for kind, held in lines.items() if held}


def context_text(context: AnswerContext) -> str:
    return "\n\n".join("\n".join([HEADINGS[kind], *lines]) for kind, lines in context_lines(context).items())


def _mark(source: Citation | None, numbers: Numbers) -> str:
    return f" [{numbers[source.passage_id]}]" if source and source.passage_id in numbers else ""


def _one_line(text: str) -> str:
    """So that a document cannot pass its own words off as another source."""
    return " ".join(text.split())
