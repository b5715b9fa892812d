"""Words to add to a query: synonyms, related concepts from the graph, or an LLM's suggestions."""

from collections.abc import Sequence

from retrieval.index.context import SearchContext
from retrieval.providers import llm_tasks
from retrieval.question.question import Question
from retrieval.records.search import Expansion
from retrieval.text.words import terms, tokens

_MAX_FROM_A_SOURCE = 8
_RELATED_CONCEPTS = 5


def expand(search: SearchContext, question: Question, sources: Sequence[Expansion]) -> tuple[str, ...]:
    finders = {"synonyms": _synonyms, "graph": _related_concepts, "llm": _suggestions}
    known, added = set(terms(question.text)), []
    for source in dict.fromkeys(sources):
        new = [text for text in dict.fromkeys(finders[source](search, question)) if not known.issuperset(terms(text))]
        added += new[:_MAX_FROM_A_SOURCE]
    return tuple(dict.fromkeys(added))


def _synonyms(search: SearchContext, question: Question) -> list[str]:
    """From the user's list, then the aliases of the entities that the query names."""
    asked = _stems(question.text)
    groups = search.tables.meta.get("synonyms", [])
    listed = [word for group in groups if any(_stems(word) in asked for word in group) for word in group]
    entities = search.tables.entities.get(_named(question), search.scope.passages).values()
    return listed + [name for entity in entities for name in (entity.name, *entity.aliases)]


def _related_concepts(search: SearchContext, question: Question) -> list[str]:
    """Neighbours of the named entities, by how well the sentence that links them fits the query."""
    tables, named = search.tables, _named(question)
    arcs = [arc for arc in search.stores.graph.neighbourhood(named, (), ())[0] if arc.passage_id in search.scope]
    similarity = tables.vectors.cosines(
        {arc.vector_key for arc in arcs}, search.embed([question.query.embedded_text])[0]
    )
    stats, fit = tables.entities.stats(), dict[str, float]()
    for arc in arcs:
        for end in {arc.source, arc.target}.difference(named).intersection(stats):
            fit[end] = (
                fit.get(end, 0.0) + similarity.get(arc.vector_key, 0.0) * arc.confidence / stats[end].passages ** 0.5
            )
    best = sorted(fit, key=lambda id_: (-fit[id_], id_))[:_RELATED_CONCEPTS]
    entities = tables.entities.get(best, search.scope.passages)
    return [entities[id_].name for id_ in best if id_ in entities]


def _suggestions(search: SearchContext, question: Question) -> list[str]:
    query = question.text
    if search.resources.llm is None:
        search.note("No LLM is chosen, so the query was expanded by synonyms.")
    return search.llm_or_local(
        "Expanding the query", lambda llm: llm_tasks.expand_query(llm, query), lambda: _synonyms(search, question)
    )


def _named(question: Question) -> list[str]:
    return [span.entity_id for span in question.named]


def _stems(text: str) -> str:
    return f" {' '.join(token.term for token in tokens(text))} "
