"""What each name of a document is, decided once, by a tagger that sees a few of its mentions."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from spacy.tokens import Span

from retrieval.ingest.extraction.findings import (
    FUNCTION_WORDS,
    ORGANISATION,
    PERSON,
    PLACE,
    Entity,
    Sentence,
    Usage,
    opens_clause,
)
from retrieval.ingest.extraction.grammar import beside
from retrieval.ingest.extraction.names import TITLES, type_by_wording
from retrieval.providers.name_tagger import INSIDE, LOC, NONE, ORG, PER, NameTagger
from retrieval.records.base import Progress
from retrieval.records.extraction import UNTYPED_NAME
from retrieval.text.keys import entity_key

_TYPES = {PER: PERSON, ORG: ORGANISATION, LOC: PLACE}
# How many mentions are tagged, and how many words on each side: of every name, and again of one that is in doubt.
_GLANCE, _SECOND_LOOK = (1, 4), (5, 10)
_SURE = 0.8
_MAX_LISTED_WORDS = 6

type Names = Mapping[Sentence, Sequence[tuple[Span, Entity]]]
# For each mention, a row of probabilities for each word.
type _Tags = list[NDArray[np.float32]]


class _Mention(NamedTuple):
    sentence: Sentence
    span: Span
    # What spaCy takes it for; "" for words that may be a name, though their capitals do not show it.
    type: str


@dataclass
class Verdicts:
    types: dict[str, str] = field(default_factory=dict)
    # Names that only the tagger knows for one, such as "Hale and Moss" or a line of a list.
    found: list[Span] = field(default_factory=list)
    # The keys of names whose first word only opens its sentence: "Suppose Toyota".
    overlong: set[str] = field(default_factory=set)


def judge_names(tagger: NameTagger, names: Names, usage: Usage, progress: Progress) -> Verdicts:
    mentions: defaultdict[str, list[_Mention]] = defaultdict(list)
    for sentence, found in names.items():
        for span, name in (each for each in found if not each[1].is_adjective):
            mentions[name.key].append(_Mention(sentence, span, name.type))
    counts = Counter({key: len(each) for key, each in mentions.items()})
    for sentence, found in names.items():
        for span in _possible_names(sentence, found, counts):
            mentions[entity_key(span.text)].append(_Mention(sentence, span, ""))
    said = {key: [type_ for type_, _ in Counter(m.type for m in each).most_common()] for key, each in mentions.items()}
    clear = {key: each for key in mentions if (each := _clearest(mentions[key]))}
    tags = _tags(tagger, clear, _GLANCE, list(names), progress)
    doubtful = {
        key: each
        for key, each in clear.items()
        if counts[key] > 1 and each[0].sentence.is_parsed and _is_doubtful(said[key][0], tags[key])
    }
    tags |= _tags(tagger, doubtful, _SECOND_LOOK, list(names), progress)
    verdicts = Verdicts()
    for key, each in clear.items():
        _judge(key, each[0], said[key], tags[key], usage, verdicts)
    return verdicts


def _is_doubtful(said: str, tags: _Tags) -> bool:
    """Unless the two models agree, and not on a person."""
    scores = tags[0].mean(axis=0)[:INSIDE]
    column = int(scores.argmax())
    return column == PER or scores[column] < _SURE or _TYPES.get(column, said) != said


def _possible_names(sentence: Sentence, found: Sequence[tuple[Span, Entity]], counts: Counter[str]) -> Iterator[Span]:
    doc = sentence.doc
    # Of a field's line, only the value can be a name.
    value = doc[next((token.i for token in doc if token.text.endswith(":")), 0) :]
    words = [token.i for token in value if token.text[0].isalpha() or token.text == "&"] if sentence.is_title else []
    if 1 < len(words) <= _MAX_LISTED_WORDS and words[-1] - words[0] < len(words):
        yield doc[words[0] : words[-1] + 1]
        return
    ending_at = {span.end: (span, name) for span, name in found}
    for span, name in found:
        if span.start > 1 and beside(span[0], -1) == "and" and doc[span.start - 2].is_title:
            left, other = ending_at.get(span.start - 1, (doc[span.start - 2 : span.start - 1], name))
            # Two names that also occur apart are two things.
            if len(left) == 1 and counts[other.key] == counts[name.key] and left[0].lower_ not in FUNCTION_WORDS:
                yield doc[left.start : span.end]


def _clearest(mentions: list[_Mention]) -> list[_Mention]:
    """Those inside a sentence, where a capital means most. None if the name's own words tell."""
    doubts = [(not each.sentence.is_parsed or each.sentence.is_title, opens_clause(each.span[0])) for each in mentions]
    least = min(doubts)
    best = [each for each, doubt in zip(mentions, doubts, strict=True) if doubt == least]
    return [] if not any(least) and best[0].type and type_by_wording(best[0].span.text) else best


def _tags(
    tagger: NameTagger,
    mentions: Mapping[str, list[_Mention]],
    look: tuple[int, int],
    sentences: list[Sentence],
    progress: Progress,
) -> dict[str, _Tags]:
    """For some mentions of each name, far apart. They are tagged in the document's order."""
    count, around = look
    chosen = {key: each[:: -(-len(each) // count)] for key, each in mentions.items()}
    wanted: defaultdict[Sentence, set[int]] = defaultdict(set)
    for sentence, span, _ in chain.from_iterable(chosen.values()):
        # In a table's row, only a cell's header says anything about it.
        before, after = (around, around) if sentence.is_parsed else (2, 0)
        wanted[sentence].update(range(max(span.start - before, 0), min(span.end + after, len(sentence.doc))))
    places = {sentence: sorted(wanted[sentence]) for sentence in sentences if sentence in wanted}
    texts = [[sentence.doc[at].text.replace("’", "'") for at in kept] for sentence, kept in places.items()]
    rows = dict(zip(places, tagger.tag([text + ["."] * (text[-1] != ".") for text in texts], progress), strict=True))
    return {
        key: [rows[sentence][places[sentence].index(span.start) :][: len(span)] for sentence, span, _ in each]
        for key, each in chosen.items()
    }


def _judge(key: str, best: _Mention, said: list[str], tags: _Tags, usage: Usage, verdicts: Verdicts) -> None:
    span, opener = best.span, best.span[0]
    scores = np.mean([rows.mean(axis=0) for rows in tags], axis=0)[:INSIDE]
    if not best.type or best.sentence.is_title:
        rows, column = tags[0], int(scores.argmax())
        if column in _TYPES and rows[:, column].min() > _SURE and (rows[1:, INSIDE] > 0.5).all():
            verdicts.found.append(span)
            verdicts.types[key] = _TYPES[column]
        return
    may_only_open = len(span) > 1 and not span[1].is_digit and opens_clause(opener) and usage.is_ordinary(opener.text)
    if may_only_open and opener.lower_ not in TITLES and all(rows[0, NONE] > _SURE for rows in tags):
        verdicts.overlong.add(key)
        if (column := int(tags[0][1:, :INSIDE].mean(axis=0).argmax())) in _TYPES:
            verdicts.types.setdefault(entity_key(span[1:].text), _TYPES[column])
        return
    # Many firms bear a person's name, and few people a firm's, so a person must be tagged as one nearly every time.
    scores[PER] = min(scores[PER], np.quantile([rows[:, PER].mean() for rows in tags], 0.25)) / 2
    # The tagger has one class for works, events, laws and products, which spaCy tells apart.
    other = next((type_ for type_ in said if type_ not in (*_TYPES.values(), UNTYPED_NAME, "")), UNTYPED_NAME)
    verdicts.types[key] = _TYPES.get(int(scores.argmax()), other)
