"""Quotations that belong in an order: along a path of the graph, along a chain of passages, or side by side."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise

from retrieval.answer.excerpts import Excerpt, excerpts, read_on
from retrieval.answer.scoring import Judge, Judged, Wanted
from retrieval.graph.sub_queries import is_asking_word
from retrieval.question.decomposition import compared_things
from retrieval.records.answer import AnswerContext
from retrieval.records.search import Chain
from retrieval.text.words import terms

# Each excerpt, with the entity that leads to it.
type Route = list[tuple[Excerpt, str]]

_LINKING = re.compile(r"\b(?:between|help|helps|leads?|depends?|impacts?|effects?|to do with)\b", re.IGNORECASE)
_NAME = re.compile(r"(?<=\w )[A-Z]\w+")
_ALL_OF_THE_WORDING = 0.85
_MOST_OF_THE_WORDING = 0.7
_LEAST_GAIN = 0.08
# In the cross-encoder's logits.
_STATES_IT = 3.0
_CANDIDATES_A_SIDE = 12
_CHARACTERS_A_SIDE = 350


def side_by_side(question: str, rarity: Mapping[str, float], pool: Sequence[Excerpt], judge: Judge) -> Route:
    """For a comparison: what each of the two things is."""
    sides = [Wanted(f"What is {thing}?", rarity) for thing in compared_things(question)]
    best = [judge.best_first(side, pool, _CANDIDATES_A_SIDE)[0] for side in sides]
    if any(item.logit < _STATES_IT for item in best):
        return []
    return _joined((read_on(item.excerpt, _CHARACTERS_A_SIDE), "") for item in best)


def along_path(wanted: Wanted, context: AnswerContext, judged: Sequence[Judged]) -> Route:
    """For a question that asks how two things are linked, unless one excerpt says so outright."""
    if not _LINKING.search(wanted.question) and not any(map(is_asking_word, wanted.question.rstrip("?").split())):
        return []
    for path in context.paths:
        ends = wanted.found_in(path.nodes[0], path.nodes[-1])
        if not path.connects_named or wanted.share(ends) < _MOST_OF_THE_WORDING:
            continue
        if any(item.logit >= _STATES_IT and ends <= item.found for item in judged):
            return []
        stated = [_stating(context, step.edge.citation.passage_id, step.edge.description) for step in path.steps]
        if all(stated):
            return _joined(zip(filter(None, stated), (step.from_name for step in path.steps), strict=True))
    return []


def along_chain(wanted: Wanted, context: AnswerContext, judged: Sequence[Judged]) -> Route:
    """For a question that no one excerpt answers: the likeliest chain whose every hop brings more of its words."""
    if wanted.share(judged[0].found) >= _ALL_OF_THE_WORDING:
        return []
    return next(filter(None, (_told(wanted, context, chain) for chain in context.chains if len(chain.links) > 1)), [])


def _told(wanted: Wanted, context: AnswerContext, chain: Chain) -> Route:
    linked = {link.citation.passage_id for link in chain.links}
    by_id = {p.id: list(excerpts(p, context.passages)) for p in context.passages if p.id in linked}
    route: Route = []
    found: set[str] = set()

    def take(options: Sequence[Excerpt], via: str = "", naming: str = "") -> float:
        """Add the excerpt that brings most of the question, and say how much that is."""
        name = set(terms(naming))
        options = [excerpt for excerpt in options if name.issubset(terms(excerpt.text))] or options
        gains = [wanted.share(wanted.found_in(excerpt.headed) - found) for excerpt in options]
        if not gains:
            return 0.0
        best = options[gains.index(max(gains))]
        route.append((best, via))
        found.update(wanted.found_in(best.headed))
        return max(gains)

    for before, link in pairwise(chain.links):
        earlier = by_id[before.citation.passage_id]
        if not route:
            take(earlier)
        if link.bridge and not set(terms(link.bridge)).issubset(terms(route[-1][0].text) if route else ()):
            take(earlier, naming=link.bridge)
        later = by_id[link.citation.passage_id]
        is_about_bridge = bool(later) and set(terms(link.bridge)).issubset(terms(later[0].heading))
        if take(later, link.bridge, "" if is_about_bridge else link.bridge) < _LEAST_GAIN:
            return []
    return _joined([*route, *_last_step(wanted, route[-1][0], by_id[chain.links[-1].citation.passage_id])])


def _last_step(wanted: Wanted, last: Excerpt, beside: Sequence[Excerpt]) -> Route:
    """The last excerpt may only name the thing asked about, and leave the rest to another sentence."""
    names = set(terms(" ".join(_NAME.findall(last.sentence)))) - wanted.words.keys()
    gains = [
        (wanted.share(wanted.found_in(other.sentence) - wanted.found_in(last.headed)), place)
        for place, other in enumerate(beside)
        if not names.isdisjoint(terms(other.sentence))
    ]
    gain, place = max(gains, default=(0.0, 0))
    return [(beside[place], "")] if gain >= _LEAST_GAIN else []


def _joined(steps: Iterable[tuple[Excerpt, str]]) -> Route:
    """Without saying anything twice."""
    route: Route = []
    for excerpt, via in steps:
        if route and route[-1][0].text in excerpt.text:
            route[-1] = (excerpt, route[-1][1])
        elif not any(excerpt.sentence in earlier.whole for earlier, _ in route):
            route.append((excerpt, via if route else ""))
    return route


def _stating(context: AnswerContext, passage_id: str, sentence: str) -> Excerpt | None:
    """An imported or LLM-made relation is not in the passage's own words, so the closest sentence stands for it."""
    words = set(terms(sentence))
    return max(
        (e for passage in context.passages if passage.id == passage_id for e in excerpts(passage, context.passages)),
        key=lambda excerpt: (excerpt.sentence == sentence, len(words.intersection(terms(excerpt.sentence)))),
        default=None,
    )
