"""Keywords and entities: from one LLM call, or from how the question is written."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from pydantic import BaseModel

from retrieval.providers.llm import Llm
from retrieval.providers.prompts import prompt
from retrieval.providers.remote import UnusableReplyError
from retrieval.records.base import composed_text
from retrieval.records.grounding import Keyword, Origin, ValueMatch
from retrieval.sql.words import Part, Word, phrase
from retrieval.text.words import fold

_MOST_FROM_AN_LLM = 20
_LONGEST = 200
_SURE_VALUE = 0.8


class Found(BaseModel):
    text: str
    confidence: float


class Extraction(BaseModel):
    keywords: list[Found]
    entities: list[Found]


class Keywords(NamedTuple):
    keywords: tuple[Keyword, ...]
    entities: tuple[Keyword, ...]


def llm_keywords(llm: Llm, parts: Sequence[Part]) -> Keywords:
    """Raises `ProviderError` on an unusable reply."""

    def texts(origin: Origin) -> list[str]:
        return [part.text for part in parts if part.origin == origin]

    data = {
        "question": texts("question")[0],
        "hint": "".join(texts("hint")),
        "conversation": texts("conversation")[::-1],
    }
    reply = llm.ask(prompt("ground_keywords"), data, Extraction)
    if not all(0 <= found.confidence <= 1 for found in (*reply.keywords, *reply.entities)):
        raise UnusableReplyError(f"{llm.name} gave a confidence that is not from 0 to 1.")
    found = Keywords(_checked(reply.keywords, parts), _checked(reply.entities, parts))
    if not any(found):
        raise UnusableReplyError(f"{llm.name} found no keyword and no entity in the question.")
    return found


def as_parts(found: Keywords, parts: Sequence[Part]) -> list[Part]:
    """What an LLM adds to the question's own words: each entity as a whole, and the keywords that it reworded."""
    new = [keyword for keyword in found.keywords if _place(keyword.text, parts)[0] == len(parts)]
    return [Part(one.text, one.origin, 0.5 + 0.5 * one.confidence, is_entity=True) for one in found.entities] + [
        Part(one.text, one.origin, 0.5 + 0.4 * one.confidence) for one in new
    ]


def local_keywords(words: Sequence[Word], values: Sequence[ValueMatch], parts: Sequence[Part]) -> Keywords:
    """Entities are what is quoted, capitalised or numeric, and whatever turned out to be a stored value."""
    keywords, entities = [], []
    for run in _runs(words):
        first = run[0]
        if first.is_quoted or first.is_marked or first.is_number:
            confidence = 0.95 if first.is_quoted else 0.85 if first.is_marked else 0.7
            entities.append(_keyword(phrase(run), confidence, first.part))
            keywords.append(entities[-1])
        else:
            keywords.append(_keyword(phrase(run), 0.6, first.part))
    for value in values:
        part = _place(value.matched, parts)[0]
        is_known = any(fold(value.matched) in fold(entity.text) for entity in entities)
        if value.score >= _SURE_VALUE and value.kind != "code" and part < len(parts) and not is_known:
            entities.append(Keyword(text=value.matched, confidence=value.score, origin=parts[part].origin))
    return Keywords(_unique(keywords), _unique(sorted(entities, key=lambda entity: _place(entity.text, parts))))


def _runs(words: Sequence[Word]) -> Iterator[list[Word]]:
    """A name stays whole, as do "3-D Man", "2.5" and "eye_colour_id". Other words stand alone."""
    for _, clause in groupby(words, lambda word: word.clause):
        run: list[Word] = []
        for word in clause:
            gap = word.part.text[run[-1].end : word.start] if run else " "
            is_name = word.is_marked and not word.is_asking
            is_glued = gap in ("", "_", ".", "-", "/") or (gap == "," and word.is_number)
            if run and (word.is_quoted or is_glued or (gap == " " and is_name and run[-1].is_marked)):
                run.append(word)
                continue
            if run:
                yield run
            starts_a_name = word.part.text[word.end : word.end + 1] == "_"
            run = [] if (word.is_stop or word.is_asking) and not starts_a_name else [word]
        if run:
            yield run


def _keyword(text: str, confidence: float, part: Part) -> Keyword:
    return Keyword(text=text, confidence=round(confidence * part.weight, 2), origin=part.origin)


def _checked(replied: Iterable[Found], parts: Sequence[Part]) -> tuple[Keyword, ...]:
    keywords = []
    for found in replied:
        text = " ".join(composed_text(found.text).split())[:_LONGEST]
        if any(map(str.isalnum, text)):
            origin = parts[_place(text, parts)[0] % len(parts)].origin
            keywords.append(Keyword(text=text, confidence=found.confidence, origin=origin))
    return _unique(sorted(keywords, key=lambda keyword: _place(keyword.text, parts)))[:_MOST_FROM_AN_LLM]


def _place(text: str, parts: Sequence[Part]) -> tuple[int, int]:
    """The part in which the text first stands, and where. Past the last part if it is in none."""
    places = ((number, fold(part.text).find(fold(text))) for number, part in enumerate(parts))
    return next((place for place in places if place[1] >= 0), (len(parts), 0))


def _unique(keywords: Iterable[Keyword]) -> tuple[Keyword, ...]:
    kept: dict[str, Keyword] = {}
    for keyword in keywords:
        kept.setdefault(fold(keyword.text), keyword)
    return tuple(kept.values())
