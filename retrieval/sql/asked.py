"""A question as the look-ups see it: its parts, its vectors, and its keywords and entities."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from pydantic import BaseModel

from retrieval.errors import InputError
from retrieval.limits import MAX_QUERY_CHARACTERS
from retrieval.providers.llm import Llm
from retrieval.providers.prompts import prompt
from retrieval.providers.remote import UnusableReplyError
from retrieval.records.base import one_line
from retrieval.records.grounding import Keyword, Origin, ValueMatch
from retrieval.sql.names import Meanings
from retrieval.sql.words import AskedWord, Part, phrase
from retrieval.text.words import fold

_TURNS = 6
_TURN_CHARACTERS = 1_000
_LAST_TURN_WEIGHT = 0.8
_FADING = 0.85
_MOST_EMBEDDED = 60
_MOST_FROM_AN_LLM = 20
_LONGEST = 200
_SURE_VALUE = 0.8


def parts_of(question: str, hint: str, conversation: Sequence[str] | str) -> list[Part]:
    """The question, the hint, then the conversation from its latest turn back, counting for less and less."""
    for name, text in (("question", question), ("hint", hint)):
        if len(text) > MAX_QUERY_CHARACTERS:
            raise InputError(f"The {name} has {len(text):,} characters, and the limit is {MAX_QUERY_CHARACTERS:,}.")
    if not one_line(question):
        raise InputError("The question is empty. Type what you want to know from the database.")
    turns = list(filter(None, map(one_line, [conversation] if isinstance(conversation, str) else conversation)))
    parts = [Part(one_line(question)), Part(one_line(hint), "hint")]
    for age, turn in enumerate(reversed(turns[-_TURNS:])):
        parts.append(Part(turn[:_TURN_CHARACTERS], "conversation", _LAST_TURN_WEIGHT * _FADING**age))
    return [part for part in parts if part.text]


class Sense:
    """What the embedder adds: the vectors of the schema, of the question, and of its words and two-word names."""

    def __init__(self, parts: Sequence[Part], words: Sequence[AskedWord], meanings: Meanings) -> None:
        self.meanings = meanings
        telling = [at for at, one in enumerate(words) if not (one.is_stop or one.is_asking) and one.folded.isalpha()]
        named = {at for at in telling if words[at].is_marked}
        spans = [range(at, at + 1) for at in telling] + [range(at, at + 2) for at in sorted(named) if at + 1 in named]
        texts = {span: " ".join(words[at].folded for at in span) for span in spans}
        distinct = list(dict.fromkeys(texts.values()))[:_MOST_EMBEDDED]
        whole = " ".join(part.text for part in parts if part.origin != "conversation")
        self.question, *vectors = meanings.embedder.embed_queries([whole, *distinct])
        self.words = dict(zip(distinct, vectors, strict=True))
        self.phrases = {span: self.words[text] for span, text in texts.items() if text in self.words}
        # The model has a token of its own for each common word, and none for a misspelling.
        self.everyday = {text for text in {w.folded for w in words} if meanings.embedder.count_tokens(text) == 1}


class ProposedKeyword(BaseModel):
    text: str
    confidence: float


class KeywordReply(BaseModel):
    keywords: list[ProposedKeyword]
    entities: list[ProposedKeyword]


class QuestionKeywords(NamedTuple):
    keywords: tuple[Keyword, ...]
    entities: tuple[Keyword, ...]


def llm_keywords(llm: Llm, parts: Sequence[Part]) -> QuestionKeywords:
    """Raises `ProviderError` on an unusable reply."""

    def texts(origin: Origin) -> list[str]:
        return [part.text for part in parts if part.origin == origin]

    data = {
        "question": texts("question")[0],
        "hint": "".join(texts("hint")),
        "conversation": texts("conversation")[::-1],
    }
    reply = llm.ask(prompt("ground_keywords"), data, KeywordReply)
    if not all(0 <= found.confidence <= 1 for found in (*reply.keywords, *reply.entities)):
        raise UnusableReplyError(f"{llm.name} gave a confidence that is not from 0 to 1.")
    found = QuestionKeywords(_checked(reply.keywords, parts), _checked(reply.entities, parts))
    if not any(found):
        raise UnusableReplyError(f"{llm.name} found no keyword and no entity in the question.")
    return found


def as_parts(found: QuestionKeywords, parts: Sequence[Part]) -> list[Part]:
    """What an LLM adds to the question's own words: each entity as a whole, and the keywords that it reworded."""
    new = [keyword for keyword in found.keywords if _place(keyword.text, parts)[0] == len(parts)]
    return [Part(one.text, one.origin, 0.5 + 0.5 * one.confidence, is_entity=True) for one in found.entities] + [
        Part(one.text, one.origin, 0.5 + 0.4 * one.confidence) for one in new
    ]


def local_keywords(words: Sequence[AskedWord], values: Sequence[ValueMatch], parts: Sequence[Part]) -> QuestionKeywords:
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
    return QuestionKeywords(_unique(keywords), _unique(sorted(entities, key=lambda entity: _place(entity.text, parts))))


def _runs(words: Sequence[AskedWord]) -> Iterator[list[AskedWord]]:
    """A name stays whole, as do "3-D Man", "2.5" and "eye_colour_id". Other words stand alone."""
    for _, clause in groupby(words, lambda word: word.clause):
        run: list[AskedWord] = []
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


def _checked(replied: Iterable[ProposedKeyword], parts: Sequence[Part]) -> tuple[Keyword, ...]:
    keywords = []
    for found in replied:
        text = one_line(found.text)[:_LONGEST]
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
