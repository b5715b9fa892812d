"""What a chain needs to know of the question and of each passage that it meets, looked up once."""

import math
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from retrieval.graph.sub_queries import is_asking_word
from retrieval.index.context import SearchContext
from retrieval.index.lookup import Query, keyword_weights
from retrieval.index.names import longest_spans, name_spans
from retrieval.providers.embedder import Vectors
from retrieval.stores.tables import Tables
from retrieval.stores.tables.passages import Placement
from retrieval.text.words import terms, tokens

# A longer title is a sentence, and nobody refers to a passage by it.
_LONGEST_LABEL = 10
# A name in six passages is as good a bridge in a library of forty as in one of a thousand.
_SMALLEST_LIBRARY = 1_000


@dataclass(frozen=True)
class Seen:
    """A passage, as a chain sees it."""

    id: str
    place: Placement
    vector: Vectors
    weights: dict[str, float]
    # IDF for the terms of its nearest heading, or else of its document's title.
    label: dict[str, float]
    # Its own terms, without those of the headings above its own or of its book's title.
    words: frozenset[str]
    entities: frozenset[str]
    about: frozenset[str]

    def label_share(self, found_in: Collection[str]) -> float:
        """How much of its label is among these terms."""
        return sum(idf for term, idf in self.label.items() if term in found_in) / (sum(self.label.values()) or 1.0)


class Reading:
    def __init__(self, context: SearchContext, query: Query) -> None:
        self.context, self.text = context, query.text
        self.stats = context.tables.entities.stats()
        self.vector: Vectors = context.embed([query.embedded_text])[0]
        asking = terms(" ".join(filter(is_asking_word, query.text.split())))
        self.idf = {term: idf for term, idf in keyword_weights(context, query).items() if term not in asking}
        self.total = sum(self.idf.values()) or 1.0
        spans = [span for span in name_spans(context.tables, query.text) if not is_asking_word(span.text)]
        self.mentioned = {span.entity_id for span in spans}
        self.named = longest_spans(spans)
        names = [span for span in self.named if span.is_name]
        concepts = [s for s in self.named if not s.is_name and " " in s.text and self.stats[s.entity_id].defined]
        # What a chain can start from or aim at, with its terms: a name, or one of several defined concepts.
        self.anchors = {s.entity_id: frozenset(terms(s.text)) for s in names + (concepts if len(concepts) > 1 else [])}
        self._holders: dict[str, list[tuple[str, bool]]] = {}

    def see(self, passage_ids: Collection[str]) -> list[Seen]:
        tables = self.context.tables
        return list(tables.memo.by_id("seen", passage_ids, lambda new: _seen(tables, new)).values())

    def holders(self, entity_ids: Collection[str]) -> dict[str, list[tuple[str, bool]]]:
        """For each entity, the passages in scope that mention it, and whether each is about it."""
        new = [id_ for id_ in entity_ids if id_ not in self._holders]
        self._holders.update({id_: [] for id_ in new})
        for link in self.context.tables.mentions.of_entities(new):
            if link.passage_id in self.context.scope:
                self._holders[link.entity_id].append((link.passage_id, link.about))
        return {id_: self._holders[id_] for id_ in entity_ids}

    def rarity(self, entity_id: str) -> float:
        """Near 1 for an entity in two passages, and 0 for one that fills a large library."""
        passages = max(self.context.tables.passages.count(), _SMALLEST_LIBRARY)
        return min(1.0, math.log(passages / self.stats[entity_id].passages) / math.log(passages / 2))

    def uncovered(self, chain: Sequence[Seen]) -> dict[str, float]:
        """IDF for the question's terms that no passage of the chain has."""
        return {term: idf for term, idf in self.idf.items() if not any(term in seen.words for seen in chain)}

    def remainder(self, chain: Sequence[Seen]) -> str:
        """The question without the words that the chain has accounted for."""
        covered = self.idf.keys() - self.uncovered(chain).keys()
        text, position = "", 0
        for token in tokens(self.text):
            if token.term in covered and not token.is_stop_word:
                text += self.text[position : token.start]
                position = max(position, token.end)
        return " ".join((text + self.text[position:]).split())


def _seen(tables: Tables, ids: Sequence[str]) -> dict[str, Seen]:
    vectors, places, links = tables.passages.vectors(ids), tables.passages.placements(), defaultdict(list)
    for link in tables.mentions.in_passages(ids):
        links[link.passage_id].append(link)
    held = tables.passages.terms(ids)
    titles = {id_: terms(places[id_].headings[-1]) if places[id_].headings else held[id_].title for id_ in held}
    labels = {id_: title if len(title) <= _LONGEST_LABEL else [] for id_, title in titles.items()}
    idf = tables.passages.idf({term for label in labels.values() for term in label})
    return {
        id_: Seen(
            id=id_,
            place=places[id_],
            vector=vectors[id_],
            weights=held[id_].weights(),
            label={term: idf[term] for term in label},
            words=frozenset((*held[id_].content, *label)),
            entities=frozenset(link.entity_id for link in links[id_]),
            about=frozenset(link.entity_id for link in links[id_] if link.about),
        )
        for id_, label in labels.items()
    }
