"""Chains of passages, where what one hop finds shapes the next.

Where a chain starts, what it takes next and when it stops are each a softmax over weighted evidence. docs/search.md
explains every kind of evidence, and `benchmarks/fit_multihop.py` fits the weights.
"""

import heapq
import json
import math
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from retrieval.graph.arcs import where
from retrieval.graph.weighted import WeightedGraph
from retrieval.index.fusion import Scored, softmax
from retrieval.index.passages import hybrid_search, keyword_search
from retrieval.providers import bm25
from retrieval.providers.embedder import Vectors
from retrieval.question.wording import is_asking_word
from retrieval.records.search import SearchOptions
from retrieval.stores.tables.passages import Placement
from retrieval.stores.tables.vectors import vector_key
from retrieval.text.words import terms, tokens

Evidence = dict[str, float]

WEIGHTS_FILE = Path(__file__).with_name("chain_weights.json")
_MOST_PASSAGES_ABOUT_A_NAME = 10
# A bridge in more passages than this leads only to those that are about it.
_COMMON_BRIDGE = 120
_MOST_LINKED = 200
_FOUND_BY_REMAINDER = 15
_KEPT_FROM_FIRST_STEP = 20
# For a sentence that backs no relation, and so has no vector: about as far from the best as an average one.
_UNKNOWN_FIT = -0.2
# A longer title is a sentence, and nobody refers to a passage by it.
_LONGEST_LABEL = 10
# A name in six passages is as good a bridge in a library of forty as in one of a thousand.
_SMALLEST_LIBRARY = 1_000
# Following a chain that is less likely than this would change no ranking.
_NEGLIGIBLE = 1e-3


@dataclass(frozen=True)
class PassageView:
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


class Step(NamedTuple):
    passage: PassageView
    evidence: Evidence
    # The entity that leads here from the passage before, if one does.
    bridge: str = ""


class Walk(NamedTuple):
    steps: tuple[Step, ...]
    chance: float


class Followed(NamedTuple):
    # The chance that a passage opens the right chain, and that a hop reaches it.
    opens: dict[str, float]
    reached: dict[str, float]
    # Each with the chance that it is the whole of the right chain.
    ended: list[Walk]


def chances(options: Sequence[Evidence], choice: str) -> list[float]:
    weights = _weights()[choice]
    return softmax([sum(weights.get(name, 0.0) * value for name, value in option.items()) for option in options])


class ChainSearch:
    def __init__(self, graph: WeightedGraph) -> None:
        self.question, self.graph, self._tables = graph.question, graph, graph.search.tables
        question = graph.question
        self._stats = stats = self._tables.entities.stats()
        self._vector = graph.search.embed([question.query.embedded_text])[0]
        asking = terms(" ".join(filter(is_asking_word, question.text.split())))
        self._idf = {term: idf for term, idf in question.keyword_weights.items() if term not in asking}
        names = [span for span in question.named if span.is_name]
        concepts = [s for s in question.named if not s.is_name and " " in s.text and stats[s.entity_id].defined]
        # What a chain can start from or aim at, with its terms: a name, or one of several defined concepts.
        self._anchors = {s.entity_id: frozenset(terms(s.text)) for s in names + (concepts if len(concepts) > 1 else [])}

    def opening_matches(self, options: SearchOptions, limit: int) -> list[Scored]:
        """Hybrid search's passages, and those about an entity that the question names. The best scores 1."""
        question, about = self.question, []
        mentions = self.graph.mentions_of(span.entity_id for span in question.named)
        for entity in np.unique(mentions["here"]):
            passages = mentions["there"][mentions["about"] & (mentions["here"] == entity)]
            about += self.graph.adjacency.named(passages[:_MOST_PASSAGES_ABOUT_A_NAME])
        by_score = options.model_copy(update={"fusion": "score"})
        return hybrid_search(self.graph.search, question.query, limit, by_score, also=about)

    def first_steps(self, matches: Sequence[Scored]) -> list[Step]:
        hybrid = {scored.id: scored.score for scored in matches}
        return [Step(p, {"match": hybrid[p.id], **self._anchoring(p, self._idf)}) for p in self._views(hybrid)]

    def follow(self, first: Sequence[Step], hops: int, width: int) -> Followed:
        """A beam search, which adds up how likely each passage is to be on the right chain."""
        opening = chances([step.evidence for step in first], "first")
        walks = [Walk((step,), chance) for step, chance in zip(first, opening, strict=True)]
        followed = Followed({walk.steps[0].passage.id: walk.chance for walk in walks}, defaultdict(float), [])
        for _ in range(hops - 1):
            beam, walks = _likeliest(walks, width), []
            for walk in beam:
                chain = [step.passage for step in walk.steps]
                steps = self.next_steps(chain, first)
                stop, *onward = chances([self.stopping(chain), *(step.evidence for step in steps)], "next")
                followed.ended.append(Walk(walk.steps, walk.chance * stop))
                for step, chance in zip(steps, onward, strict=True):
                    walks.append(Walk((*walk.steps, step), walk.chance * chance))
                    followed.reached[step.passage.id] += walk.chance * chance
        followed.ended.extend(_likeliest(walks, width))
        return followed

    def next_steps(self, chain: Sequence[PassageView], first: Sequence[Step]) -> list[Step]:
        """Passages that share a bridge with the last, match what is left of the question, or matched all of it."""
        search, uncovered, bridges = self.graph.search, self.uncovered(chain), self._bridge_fits(chain)
        candidates = [
            *self._linked(bridges),
            *keyword_search(search, uncovered, _FOUND_BY_REMAINDER),
            *(step.passage.id for step in first[:_KEPT_FROM_FIRST_STEP]),
        ]
        remainder = search.embed([self._remainder(uncovered)])[0]
        known_terms, left = chain[-1].words.union(self._idf), sum(uncovered.values()) or 1.0
        visited, steps = {seen.place for seen in chain}, []
        for passage in self._views(dict.fromkeys(candidates)):
            if passage.place in visited:
                continue
            bridge = self._best_bridge(passage, bridges)
            rarity = self._rarity(bridge) if bridge else 0.0
            evidence = {
                "bridged": float(bool(bridge)),
                "bridge_rarity": rarity,
                "bridge_fit": bridges.get(bridge, 0.0),
                "bridged_gain": rarity * bm25.inner_product(uncovered, passage.weights) / left,
                "label_known": passage.label_share(known_terms) ** 2,
                "remainder_similarity": float(passage.vector @ remainder),
                **self._anchoring(passage, uncovered),
            }
            steps.append(Step(passage, evidence, bridge))
        return steps

    def stopping(self, chain: Sequence[PassageView]) -> Evidence:
        """The evidence that the chain already has all that the question needs."""
        return {
            "stop": 1.0,
            "stop_after_a_hop": float(len(chain) > 1),
            "stop_similarity": max(float(seen.vector @ self._vector) for seen in chain),
            "stop_with_anchors": float(bool(self._anchors)),
        }

    def uncovered(self, chain: Sequence[PassageView]) -> dict[str, float]:
        """IDF for the question's terms that no passage of the chain has."""
        return {term: idf for term, idf in self._idf.items() if not any(term in seen.words for seen in chain)}

    def _remainder(self, uncovered: Collection[str]) -> str:
        """The question without the words that a chain has accounted for."""
        whole, text, position = self.question.text, "", 0
        for token in tokens(whole):
            if token.term in self._idf and token.term not in uncovered and not token.is_stop_word:
                text += whole[position : token.start]
                position = max(position, token.end)
        return " ".join((text + whole[position:]).split())

    def _rarity(self, entity_id: str) -> float:
        """Near 1 for an entity in two passages, and 0 for one that fills a large library."""
        passages = max(self.graph.adjacency.passage_count, _SMALLEST_LIBRARY)
        return min(1.0, math.log(passages / self._stats[entity_id].passages) / math.log(passages / 2))

    def _anchoring(self, passage: PassageView, open_terms: Mapping[str, float]) -> Evidence:
        """Whether the passage mentions, or is about, an anchor that the chain has not yet accounted for."""
        mentions = about = 0.0
        for entity_id in passage.entities.intersection(self._anchors):
            words = self._anchors[entity_id]
            whole = sum(self._idf.get(term, 0.0) for term in words)
            still_open = sum(open_terms.get(term, 0.0) for term in words) / whole if whole else 1.0
            strength = self._rarity(entity_id) * still_open**0.5
            mentions, about = max(mentions, strength), max(about, strength * (entity_id in passage.about))
        return {"mentions_anchor": mentions, "about_anchor": about}

    def _bridge_fits(self, chain: Sequence[PassageView]) -> dict[str, float]:
        """The last passage's new names and defined terms, with how far each one's sentence falls short of the best."""
        spent = {span.entity_id for span in self.question.spans}.union(*(seen.about for seen in chain[:-1]))
        keys = {
            entity_id: vector_key(sentence)
            for entity_id, sentence in self._tables.mentions.sentences(chain[-1].id).items()
            if entity_id not in spent and self._stats[entity_id].is_term
        }
        cosines = self._tables.vectors.cosines(keys.values(), self._vector)
        best = max(cosines.values(), default=0.0)
        return {entity_id: cosines[key] - best if key in cosines else _UNKNOWN_FIT for entity_id, key in keys.items()}

    def _linked(self, bridges: Collection[str]) -> list[str]:
        """Passages about a bridge, then those that mention one, the rarest bridges first."""
        mentions, adjacency = self.graph.mentions_of(bridges), self.graph.adjacency
        _, bridge_of, counts = np.unique(mentions["here"], return_inverse=True, return_counts=True)
        mentions["weight"] = counts[bridge_of]
        is_rare_name = (mentions["weight"] <= _COMMON_BRIDGE) & adjacency.is_name[mentions["here"]]
        links = where(mentions, mentions["about"] | is_rare_name)
        order = np.lexsort((links["there"], links["weight"], ~links["about"]))
        return adjacency.named(links["there"][order[:_MOST_LINKED]])

    def _best_bridge(self, passage: PassageView, bridges: Collection[str]) -> str:
        """The rarest; one that the passage is about counts double. A concept leads only to a passage about it."""
        shared = [e for e in passage.entities.intersection(bridges) if e in passage.about or self._stats[e].is_name]
        return max(shared, key=lambda id_: (self._rarity(id_) * (1 + (id_ in passage.about)), id_), default="")

    def _views(self, passage_ids: Collection[str]) -> list[PassageView]:
        return list(self._tables.cache.by_id("passage views", passage_ids, self._load_views).values())

    def _load_views(self, ids: Sequence[str]) -> dict[str, PassageView]:
        """Other questions will use them, so no filter applies."""
        passages, adjacency = self._tables.passages, self.graph.adjacency
        entities: dict[str, dict[str, bool]] = {id_: {} for id_ in ids}
        _, mentions = adjacency.around(self.graph.search, (), adjacency.numbered(ids).tolist())
        for passage, entity, _, about in mentions.tolist():
            entities[adjacency.ids[passage]][adjacency.ids[entity]] = about
        vectors, places, held = passages.vectors(ids), passages.placements(), passages.terms(ids)
        titles = {id_: terms(places[id_].headings[-1]) if places[id_].headings else held[id_].title for id_ in held}
        labels = {id_: title if len(title) <= _LONGEST_LABEL else [] for id_, title in titles.items()}
        idf = passages.idf({term for label in labels.values() for term in label})
        return {
            id_: PassageView(
                id=id_,
                place=places[id_],
                vector=vectors[id_],
                weights=held[id_].weights(),
                label={term: idf.get(term, 0.0) for term in label},
                words=frozenset((*held[id_].content, *label)),
                entities=frozenset(entities[id_]),
                about=frozenset(entity for entity, about in entities[id_].items() if about),
            )
            for id_, label in labels.items()
        }


@cache
def _weights() -> dict[str, dict[str, float]]:
    weights: dict[str, dict[str, float]] = json.loads(WEIGHTS_FILE.read_bytes())
    return weights


def _likeliest(walks: Sequence[Walk], count: int) -> list[Walk]:
    return [walk for walk in heapq.nlargest(count, walks, key=lambda walk: walk.chance) if walk.chance > _NEGLIGIBLE]
