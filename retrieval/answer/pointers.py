"""Words that point back to the last turn. The parser finds them, and the reader says what each stands for."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal, NamedTuple

from retrieval.index.context import SearchContext
from retrieval.index.names import places_of
from retrieval.providers.reader import load_reader
from retrieval.question.question import understand
from retrieval.question.wording import content_words
from retrieval.reading.grammar import parsed
from retrieval.reading.locating import items_of
from retrieval.text.dates import find_dates
from retrieval.text.language import word_set
from retrieval.text.words import terms

if TYPE_CHECKING:
    from spacy.tokens import Doc, Span, Token

_MOST_POINTERS = 3
# A second meaning counts if it is this likely, as a share of the first.
_NEARLY = 0.5
_THIRD_PERSON = frozenset(("it", "its", "he", "him", "his", "she", "her", "they", "them", "their"))
_DEMONSTRATIVES = frozenset(("this", "that", "these", "those"))
# The reader cannot count, so these are looked up in the last answer's items.
_POSITIONS = {"former": 0, "first": 0, "second": 1, "third": 2, "fourth": 3, "fifth": 4, "latter": -1, "last": -1}


class LastTurn(NamedTuple):
    question: str
    answer: str
    # A few words; or a definition or reason; or, as none was given, a description of what was asked for.
    kind: Literal["short", "explanation", "described"]

    @property
    def text(self) -> str:
        """After a definition, "it" is the thing defined, and nothing in the definition."""
        is_named = self.answer and self.kind != "explanation"
        return f"{self.question} {self.answer.rstrip('.')}." if is_named else self.question


def with_referents(search: SearchContext, text: str, last: LastTurn) -> list[str]:
    """The text with what its pointers stand for, once for each likely meaning. Nothing if none points back."""
    meanings, named = list[str](), set[str]()
    found = []
    for pointer in list(pointers(parsed(search, text)))[:_MOST_POINTERS]:
        referents = _referents(search, pointer, last)
        # Once it is named, the question reads better with its later pronouns.
        if referents and referents[0] not in named:
            named.add(referents[0])
            found.append((pointer, referents))
    for choice in range(max((len(referents) for _, referents in found), default=0)):
        meaning = text
        for pointer, referents in reversed(found):
            meaning = _replaced(meaning, pointer, referents[min(choice, len(referents) - 1)])
        meanings.append(meaning)
    return meanings


def pointers(words: "Doc") -> "Iterator[Span]":
    for word in words:
        lower, alone = word.text.lower(), words[word.i : word.i + 1]
        if lower in _THIRD_PERSON and word.text[1:].islower() and not _stands_for_nothing(word):
            yield alone
        elif lower in ("there", "then") and word.i and word.tag_ != "EX" and word.nbor(-1).lemma_ != "be":
            yield words[word.i - (word.nbor(-1).text == "back") : word.i + 1]
        elif lower == "the" and words[word.i + 1 : word.i + 2].text in _POSITIONS:
            has_noun = any(each.text == "one" or each.tag_ in ("NN", "NNS") for each in words[word.i + 2 : word.i + 3])
            yield words[word.i : word.i + 2 + (has_noun and word.nbor().text not in ("former", "latter"))]
        elif lower == "the" or (lower in _DEMONSTRATIVES and word.tag_ not in ("WDT", "IN")):
            head = word.head if word.dep_ == "det" and word.head.i > word.i else word
            # "the maker of X" and "the firm that makes X" say for themselves which one they mean.
            after = words[head.i + 1 : head.i + 2]
            is_picked_out = after.text == "of" or any(each.tag_.startswith(("W", "NNP")) for each in after)
            is_plain = all(each.text.islower() for each in words[word.i + 1 : head.i + 1])
            if is_plain and not is_picked_out and not (after.text == "that" and head is not word):
                yield words[word.i : head.i + 1]


def _stands_for_nothing(word: "Token") -> bool:
    """As in "Is it wise to…" and "How long does it take to…", where the clause is the true subject."""
    later = word.doc[word.i + 1 : -1]
    has_clause = any(each.tag_ == "TO" and each.nbor().tag_ == "VB" for each in later)
    return word.text.lower() == "it" and has_clause and word.head.lemma_ in ("be", "mean", "take", "cost")


def _referents(search: SearchContext, pointer: "Span", last: LastTurn) -> list[str]:
    first, noun = pointer[0].text.lower(), pointer[-1].text.lower()
    if noun == "then":
        dated = ((said, each) for said in (last.answer, last.question) for each in find_dates(said))
        return [said[each.start : each.end] for said, each in dated][:1]
    if first == "the" and len(pointer) > 1 and pointer[1].text in _POSITIONS:
        return _by_position(search, pointer, last)
    # "the pilot" is no name for the aircraft that was last spoken of.
    is_any = len(pointer) == 1 or noun == "one" or noun in word_set("general_nouns")
    if not (is_any or set(terms(noun)) <= set(terms(last.text))):
        return []
    if first in ("they", "them", "their") and (ends := understand(search, last.question).linked):
        return [" and ".join(end.text for end in ends)]
    reader = load_reader(search.resources.settings.reader_model, search.progress)
    replies = reader.referents(f"{last.text} {pointer.doc.text}", pointer.text)
    if not replies or (content_words(replies[0].words) and places_of(pointer.doc.text, [replies[0].words])):
        return []
    standing = [
        (_whole_name(search, last, *places[0]), reply.chance)
        for reply in replies
        if content_words(reply.words) and (places := places_of(last.text, [reply.words]))
        if is_any or set(terms(noun)) < set(terms(reply.words))
        # "the company" can only be one with a name.
        if first != "the" or not is_any or not reply.words.islower()
    ]
    likely = [words for words, chance in standing if chance >= _NEARLY * standing[0][1]]
    # Left vague, "the company" would be answered of any company.
    if not likely and is_any and first != "there" and not understand(search, pointer.doc.text).proper_names:
        likely = understand(search, last.question).proper_names
    # Between two people or two firms, the reader leans to the one that was asked about.
    if likely and (kind := _type_of(search, last.answer)) and kind == _type_of(search, likely[0]):
        likely.append(last.answer)
    return [words for at, words in enumerate(likely) if not any(_is_same(words, other) for other in likely[:at])][:2]


def _type_of(search: SearchContext, name: str) -> str | None:
    known = understand(search, name)
    return next((known.stats[span.entity_id].type for span in known.named if span.is_name and span.text == name), None)


def _whole_name(search: SearchContext, last: LastTurn, start: int, end: int) -> str:
    """The reader may give only a part of a term or a description."""
    if last.kind == "described" and start > len(last.question):
        return last.answer
    around = [span for span in understand(search, last.text).named if span.start <= start and end <= span.end]
    return around[0].text.removesuffix("'s").removesuffix("’s") if around else last.text[start:end]


def _is_same(one: str, other: str) -> bool:
    ours, theirs = set(terms(one)), set(terms(other))
    return ours <= theirs or theirs <= ours


def _by_position(search: SearchContext, pointer: "Span", last: LastTurn) -> list[str]:
    """ "the latter" or "the second one", but not "the first store" unless stores were asked for."""
    items = items_of(last.answer)
    items = items if len(items) > 1 else understand(search, last.question).proper_names
    noun, at = pointer[2:].text, _POSITIONS[pointer[1].text]
    is_an_item = noun in ("", "one") or noun in word_set("general_nouns") or places_of(last.question, [noun])
    return [items[at]] if is_an_item and len(items) > max(at, 1) else []


def _replaced(text: str, pointer: "Span", name: str) -> str:
    before, after, last = text[: pointer.start_char], text[pointer.end_char :], pointer[-1]
    if last.text.lower() in ("there", "then"):
        name = f"in {name}" if last.text.lower() == "then" else f"at {name}"
    elif last.tag_ == "PRP$":
        owned, closing = after.rstrip("?.! "), after[len(after.rstrip("?.! ")) :]
        is_last = last.head.i >= len(pointer.doc) - 1 - bool(closing) and not content_words(before)
        return f"{before}the{owned} of {name}{closing}" if is_last else f"{before}{name}'s{after}"
    return f"{before}{name}{after}"
