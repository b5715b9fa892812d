"""A library's themes: its communities of passages, cut to the filters, named and summed up."""

import heapq
import logging
import math
from collections import Counter
from collections.abc import Sequence

from pydantic import BaseModel

from retrieval.errors import ProviderError
from retrieval.index.communities import MOST_COMMUNITIES, Community, parts_of, usual_count, whole_library
from retrieval.index.scope import Scope
from retrieval.overview.describing import Describer
from retrieval.providers.llm import Llm
from retrieval.providers.prompts import prompt
from retrieval.records.overview import Theme, ThemeLink, ThemeMap
from retrieval.stores.tables import Tables
from retrieval.text.markdown import inline
from retrieval.text.words import fold

log = logging.getLogger(__name__)

_SENTENCES = 3
_LINKS_A_THEME = 2
_BYTES_A_THEME = 30_000


def theme_map(tables: Tables, scope: Scope) -> ThemeMap:
    if scope.passages == frozenset() or not tables.passages.count():
        return ThemeMap(emptied_by=scope.emptied_by)
    found: ThemeMap | None = tables.cache.held(key := ("themes", scope))
    if found is None:
        describer, communities = Describer(tables, scope), _top_communities(tables, scope)
        themes = _described(tables, scope, describer, communities, None)
        scores = {whole.id: describer.entity_scores(whole.passages) for whole in (c.seen for c in communities)}
        found = ThemeMap(themes=themes, links=_links(tables, scope, scores))
        tables.cache.put(key, found, lambda held: _BYTES_A_THEME * len(held.themes))
    return found


class _Part:
    """A community, and what the filters leave of it."""

    def __init__(self, whole: Community, scope: Scope) -> None:
        self.whole = whole
        self.seen = whole._replace(passages=tuple(id_ for id_ in whole.passages if id_ in scope))

    def __len__(self) -> int:
        return len(self.seen.passages)


def _parts(tables: Tables, scope: Scope, part: _Part) -> list[_Part]:
    return sorted(filter(None, (_Part(whole, scope) for whole in parts_of(tables, part.whole))), key=len, reverse=True)


def _top_communities(tables: Tables, scope: Scope) -> list[_Part]:
    """Where the filters leave too few of the library's own top communities, the largest are opened."""
    root = _Part(whole_library(tables), scope)
    open_, closed = [root], list[_Part]()
    while open_ and sum(len(part) > 1 for part in (*open_, *closed)) < max(2, usual_count(len(root)) * 0.6):
        open_.remove(largest := max(open_, key=len))
        parts = _parts(tables, scope, largest)
        if parts and len(open_) + len(closed) + len(parts) <= MOST_COMMUNITIES:
            open_ += parts
        else:
            closed.append(largest)
    return sorted([*closed, *open_], key=len, reverse=True)


def _described(
    tables: Tables, scope: Scope, describer: Describer, parts: Sequence[_Part], parent: str | None
) -> tuple[Theme, ...]:
    places, themes, taken = tables.passages.placements(), [], {fold(parent or "")}
    for part in parts:
        passages = part.seen.passages
        entities = describer.key_entities(passages)
        names = list(describer.names(passages, entities))
        name = next((name for name in names if fold(name) not in taken), names[0])
        taken.add(fold(name))
        sentences = describer.summary(passages, entities, _SENTENCES)
        below = _parts(tables, scope, part) if parent is None else []
        theme = Theme(
            id=part.seen.id,
            name=name,
            entities=tuple(entity.name for entity in entities),
            entity_ids=tuple(entity.id for entity in entities),
            documents=tuple(id_ for id_, _ in Counter(places[id_].document_id for id_ in passages).most_common()),
            passages=len(passages),
            summary=" ".join(f"“{inline(sentence.text)}” [{n}]" for n, sentence in enumerate(sentences, 1)),
            sentences=tuple(sentences),
            themes=_described(tables, scope, describer, below, name) if len(below) > 1 else (),
        )
        themes.append(theme)
    return tuple(themes)


def _links(tables: Tables, scope: Scope, scores: dict[str, dict[str, float]]) -> tuple[ThemeLink, ...]:
    """From each theme to those whose entities are most like its own."""
    lengths = {id_: math.hypot(*own.values()) for id_, own in scores.items()}
    shared: dict[tuple[str, str], list[str]] = {}
    for id_, own in scores.items():
        both = {o: {e: own[e] * scores[o][e] for e in own.keys() & scores[o].keys()} for o in scores if o != id_}
        likeness = {other: math.fsum(both[other].values()) / lengths[other] for other in both if both[other]}
        for other in heapq.nlargest(_LINKS_A_THEME, likeness, key=likeness.__getitem__):
            best = sorted(both[other].items(), key=lambda item: (-item[1], item[0]))[:3]
            shared[min(id_, other), max(id_, other)] = [entity for entity, _ in best]
    rows = tables.entities.get({entity for entities in shared.values() for entity in entities}, scope.passages)
    return tuple(
        ThemeLink(source=one, target=other, entities=tuple(rows[entity].name for entity in entities))
        for (one, other), entities in shared.items()
    )


class _Claim(BaseModel):
    text: str
    sources: list[int]


class _Summary(BaseModel):
    theme: int
    claims: list[_Claim]


class _Summaries(BaseModel):
    summaries: list[_Summary]


def with_written_summaries(tables: Tables, llm: Llm, themes: Sequence[Theme]) -> list[Theme]:
    """One request for them all. A theme keeps its quotations, and says so, where the LLM fails or cites nothing."""
    if not themes:
        return []
    written: list[Theme] | None = tables.cache.held(key := ("written themes", llm.name, tuple(themes)))
    if written is None:
        sources = [_with_parts_sentences(theme) for theme in themes]
        data = [
            {"theme": n, "name": theme.name, "sentences": dict(enumerate((s.text for s in theme.sentences), 1))}
            for n, theme in enumerate(sources, 1)
        ]
        try:
            replies = llm.ask(prompt("summarise_themes"), {"themes": data}, _Summaries).summaries
        except ProviderError as error:
            log.warning("%s", notice := f"The summaries are quotations, because the LLM failed. {error}")
            return [theme.model_copy(update={"notices": (notice,)}) for theme in themes]
        claims = {reply.theme: reply.claims for reply in replies}
        written = [_written(theme, sources[n], claims.get(n + 1, []), llm.name) for n, theme in enumerate(themes)]
        tables.cache.put(key, written, lambda held: _BYTES_A_THEME * len(held))
    return written


def _with_parts_sentences(theme: Theme) -> Theme:
    sentences = (*theme.sentences, *(sentence for part in theme.themes for sentence in part.sentences[:1]))
    return theme.model_copy(update={"sentences": tuple(dict.fromkeys(sentences))})


def _written(theme: Theme, sourced: Theme, claims: Sequence[_Claim], model: str) -> Theme:
    known = set(range(1, len(sourced.sentences) + 1))
    cited = [claim for claim in claims if claim.text.strip() and claim.sources and known.issuperset(claim.sources)]
    if not cited:
        notice = "The summary is quotations, because the LLM wrote none that cites its sources."
        return theme.model_copy(update={"notices": (notice,)})
    text = " ".join(f"{inline(claim.text)} {''.join(f'[{n}]' for n in sorted(set(claim.sources)))}" for claim in cited)
    return sourced.model_copy(update={"summary": text, "model": model})
