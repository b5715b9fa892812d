"""Which items of a matched list are safe to use as the end of a relation."""

import re

from retrieval.ingest.extraction.grammar import ADVERBS, AND, COMMA, SPAN, spans_in, words
from retrieval.ingest.extraction.spans import Sentence, Span

# What follows shows that the span was only the start of its phrase.
GOES_ON = re.compile(rf"{SPAN}|(?!(?:such|many|more|next|last)/)\S+/(?:POS|SYM|JJ|NN|NNS|NNP|CD) |{words('of')}")
NEW_CLAUSE = re.compile(rf"{ADVERBS}\S+/(?:VB[ZPD]?|MD) ")

_JOINING_WORDS = words(
    "that which who where when wherever because while by through in for at during if such_as including like"
)
_ENDS = re.compile(rf"$|\S+/[.,)] |{AND}|{_JOINING_WORDS}")
# After "uses a survey", these leave the object as it is; after "leads buyers", they do not.
_ADJUNCT = re.compile(rf"{words('to as on from about across within into rather instead')}|\S+/VBN  ")
_TAKE_ADJUNCTS = frozenset(
    (
        "uses",
        "delivers",
        "provides",
        "creates",
        "develops",
        "launched",
        "sells",
        "buys",
        "collects",
        "assesses",
        "includes",
        "produces",
        "receives",
        "involves",
        "measures",
        "tracks",
        "identifies",
        "chooses",
        "attracts",
        "reaches",
        "is a",
    )
)
_PLACES = ("located in", "born in", "died in")
_ANOTHER_ITEM = re.compile(rf"(?:{COMMA}|{AND})(?:\S+/JJ )*<")


def whole_items(sentence: Sentence, match: re.Match[str], kind: str, *, before_verb: bool = False) -> list[Span]:
    """The spans of the match's `objects` that are whole phrases. `before_verb`: the list may be part of a subject."""
    items = spans_in(sentence, match["objects"])
    rest = match.string[match.end("objects") :]
    goes_on, new_clause = GOES_ON.match(rest), NEW_CLAUSE.match(rest)
    is_whole = not goes_on and bool(
        _ENDS.match(rest)
        or (kind in _TAKE_ADJUNCTS and _ADJUNCT.match(rest))
        or (before_verb if new_clause else items[-1].is_name and "/VBG" not in rest.partition(" ")[0])
    )
    if len(items) == 2 and items[0].is_name and items[1].is_name and re.match(r"<\d+C> ", rest):
        # In "Ford or Fiat cars", both names only qualify what follows.
        return []
    if kind in _PLACES:
        return items[:1] if is_whole or len(items) > 1 else []
    if len(items) == 1 and not items[0].is_name and is_bare_singular(items[0]) and _ANOTHER_ITEM.match(rest):
        return []
    if (
        len(items) == 2
        and not (is_whole or new_clause or items[0].is_name)
        and (not goes_on or is_bare_singular(items[0]))
    ):
        return []
    if len(items) == 2 and re.search(COMMA, match["objects"]):
        # "X uses A, and B follows": two items need no comma.
        return items[:1]
    kept = without_half_phrase(items) if len(items) == 2 else items
    return kept if is_whole else kept[:-1]


def without_half_phrase(pair: list[Span]) -> list[Span]:
    """In "print and radio advertising", "print" is half a phrase."""
    first, second = pair
    is_half = not first.is_name or (first.text.isupper() and not second.is_name)
    return [second] if is_half and is_bare_singular(first) and " " in second.text else pair


def is_bare_singular(span: Span) -> bool:
    return " " not in span.text and not is_plural(span)


def is_plural(span: Span) -> bool:
    return span.text.endswith(("s", "people", "media", "men")) and not span.text.endswith(("ss", "us", "is"))
