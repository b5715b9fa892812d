"""What each name of a document is, decided once, by a tagger that reads a few of its mentions."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retrieval.ingest.extraction.names import ORGANISATION, PERSON, PLACE, TITLES, Stretch, type_by_wording
from retrieval.ingest.extraction.sentences import FUNCTION_WORDS, Sentence, Span, Usage, is_title_line, opens_clause
from retrieval.providers.name_tagger import INSIDE, LOC, NONE, ORG, PER, NameTagger
from retrieval.records.base import Progress
from retrieval.records.extraction import UNTYPED_NAME

_TYPES = {PER: PERSON, ORG: ORGANISATION, LOC: PLACE}
# How many mentions are read, and how many words on each side: of every name, and again of one that is in doubt.
_GLANCE, _SECOND_LOOK = (1, 4), (5, 10)
_SURE = 0.8
_MAX_LISTED_WORDS = 6


class _Mention(NamedTuple):
    sentence: Sentence
    first: int
    last: int
    # None for words that may be a name, though their capitals do not show it.
    span: Span | None


@dataclass
class Verdicts:
    types: dict[str, str] = field(default_factory=dict)
    # Names that only the tagger knows for one, such as "Hale and Moss" or a line of a list.
    found: list[Span] = field(default_factory=list)
    # By its key, each name whose first word only opens its sentence: "Suppose Domino".
    misread: set[str] = field(default_factory=set)


def judge_names(
    tagger: NameTagger, names: Mapping[Sentence, Sequence[Stretch]], usage: Usage, progress: Progress
) -> Verdicts:
    """`names` are those that capitals show in each sentence, with the types that the parser gives them."""
    mentions: defaultdict[str, list[_Mention]] = defaultdict(list)
    for sentence, found in names.items():
        for first, last, span, _ in found:
            if span and not span.is_adjective:
                untitled = next(at for at in range(first, last + 1) if sentence.words[at].start >= span.start)
                mentions[span.key].append(_Mention(sentence, untitled, last, span))
    counts = Counter({key: len(each) for key, each in mentions.items()})
    for sentence, found in names.items():
        for first, last in _possible_names(sentence, found, counts):
            mentions[sentence.span(first, last).key].append(_Mention(sentence, first, last, None))
    clear = {key: each for key in mentions if (each := _clearest(mentions[key]))}
    tags = _tags(tagger, clear, _GLANCE, list(names), progress)
    doubtful = {
        key: each
        for key, each in clear.items()
        if len(mentions[key]) > 1 and each[0].sentence.is_parsed and _is_doubtful(mentions[key], tags[key])
    }
    tags |= _tags(tagger, doubtful, _SECOND_LOOK, list(names), progress)
    verdicts = Verdicts()
    for key, each in clear.items():
        _judge(key, mentions[key], tags[key], each[0], usage, verdicts)
    return verdicts


def _is_doubtful(mentions: list[_Mention], tags: list[NDArray[np.float32]]) -> bool:
    """Unless the two models agree, and not on a person."""
    scores = tags[0].mean(axis=0)[:INSIDE]
    column, said = int(scores.argmax()), Counter(each.span.type for each in mentions if each.span).most_common(1)
    return bool(said) and (column == PER or scores[column] < _SURE or _TYPES.get(column, said[0][0]) != said[0][0])


def _possible_names(sentence: Sentence, found: Sequence[Stretch], counts: Counter[str]) -> Iterator[tuple[int, int]]:
    words = sentence.words
    lettered = [at for at, word in enumerate(words) if word.text[0].isalpha()]
    is_item = 1 < len(lettered) <= _MAX_LISTED_WORDS and is_title_line(sentence)
    if is_item and all(word.text[0].isalpha() or word.text == "&" for word in words[lettered[0] : lettered[-1]]):
        yield lettered[0], lettered[-1]
        return
    ending_at = {last: (first, span) for first, last, span, _ in found}
    for first, last, span, _ in found:
        start, left = ending_at.get(first - 2, (first - 2, None))
        if span and sentence.at(first - 1).lower == "and" and sentence.at(start).text.istitle():
            # Two names that also occur apart are two things.
            stays_together = left is None or counts[left.key] == counts[span.key]
            if stays_together and start == first - 2 and words[start].lower not in FUNCTION_WORDS:
                yield start, last


def _clearest(mentions: list[_Mention]) -> list[_Mention]:
    """Those inside a sentence, where a capital means most. None if the name's own words tell."""

    def doubt(mention: _Mention) -> tuple[bool, bool]:
        return not mention.sentence.is_parsed or is_title_line(mention.sentence), opens_clause(*mention[:2])

    least = min(map(doubt, mentions))
    best = [mention for mention in mentions if doubt(mention) == least]
    return [] if not any(least) and best[0].span and type_by_wording(best[0].span.text) else best


def _tags(
    tagger: NameTagger,
    mentions: Mapping[str, list[_Mention]],
    look: tuple[int, int],
    sentences: list[Sentence],
    progress: Progress,
) -> dict[str, list[NDArray[np.float32]]]:
    """For some mentions of each name, far apart, a row for each word. They are read in the document's order."""
    count, around = look
    chosen = {key: each[:: -(-len(each) // count)] for key, each in mentions.items()}
    wanted: defaultdict[Sentence, set[int]] = defaultdict(set)
    for sentence, first, last, _ in chain.from_iterable(chosen.values()):
        # In a table's row, only a cell's header says anything about it.
        before, after = (around, around) if sentence.is_parsed else (2, 0)
        wanted[sentence].update(range(max(first - before, 0), min(last + after + 1, len(sentence.words))))
    places = {sentence: sorted(wanted[sentence]) for sentence in sentences if sentence in wanted}
    texts = [[sentence.words[at].text.replace("’", "'") for at in kept] for sentence, kept in places.items()]
    rows = dict(zip(places, tagger.tag([text + ["."] * (text[-1] != ".") for text in texts], progress), strict=True))
    return {
        key: [rows[m.sentence][places[m.sentence].index(m.first) :][: m.last - m.first + 1] for m in each]
        for key, each in chosen.items()
    }


def _judge(
    key: str,
    mentions: list[_Mention],
    tags: list[NDArray[np.float32]],
    best: _Mention,
    usage: Usage,
    verdicts: Verdicts,
) -> None:
    sentence, first, last, span = best
    scores = np.mean([rows.mean(axis=0) for rows in tags], axis=0)[:INSIDE]
    if span is None or is_title_line(sentence):
        rows, column = tags[0], int(scores.argmax())
        if column in _TYPES and rows[:, column].min() > _SURE and (rows[1:, INSIDE] > 0.5).all():
            verdicts.found.append(sentence.span(first, last, _TYPES[column]))
            verdicts.types[key] = _TYPES[column]
        return
    opener = sentence.words[first].text
    may_only_open = (
        last > first and opens_clause(sentence, first) and usage.is_ordinary(opener) and opener.lower() not in TITLES
    )
    if may_only_open and all(rows[0, NONE] > _SURE for rows in tags):
        verdicts.misread.add(key)
        if (column := int(tags[0][1:, :INSIDE].mean(axis=0).argmax())) in _TYPES:
            verdicts.types.setdefault(sentence.span(first + 1, last).key, _TYPES[column])
        return
    # Many firms bear a person's name, and few people a firm's, so a person must be read as one nearly every time.
    scores[PER] = min(scores[PER], np.quantile([rows[:, PER].mean() for rows in tags], 0.25)) / 2
    # The tagger has one class for works, events, laws and products, which the parser tells apart.
    said = Counter(mention.span.type for mention in mentions if mention.span).most_common()
    other = next((type_ for type_, _ in said if type_ not in (*_TYPES.values(), UNTYPED_NAME)), UNTYPED_NAME)
    verdicts.types[key] = _TYPES.get(int(scores.argmax()), other)
