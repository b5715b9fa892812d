"""Finding a reader's words in its evidence. Words that do not stand there are never an answer."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from retrieval.reading.evidence import Stretch
from retrieval.records.documents import Passage
from retrieval.text.lists import item_count, name_of
from retrieval.text.words import Token, tokens

_BETWEEN_ITEMS = re.compile(r"[,;] (?:and |or )?| and | or ")
# A reply may skip this many words for each that it has, as it does with an aside in brackets.
_SKIPPED_A_WORD = 1.0
_BEFORE_A_FIGURE, _AFTER_A_FIGURE = "$€£¥#<>~≈±-−", "%°+"


class Located(NamedTuple):
    place: Stretch
    # The passage's own words.
    words: str


def locate(reply: str, evidence: Sequence[Stretch]) -> list[Located]:
    """Every place that has the reply word for word; failing that, with words between, or item by item."""
    for find in (_word_for_word, _with_gaps, _item_by_item):
        if found := [each for stretch in evidence for each in find(reply, stretch)]:
            return found
    return []


def whole_list(found: Located, following: Sequence[Passage]) -> Located:
    """The reader tends to stop after one item of a list that is set in lines. It may run on into `following`."""
    content = found.place.candidate.passage.content
    # The reader may also give the line that opens the list.
    reach = line_end if (line_end := content.find("\n", found.place.start)) >= 0 else len(content)
    if (colon := content.rfind(":\n", 0, reach + 1)) < 0:
        return found
    texts = (content[colon + 1 :], *(passage.content for passage in following))
    lines = [line.strip() for text in texts for line in text.split("\n") if line.strip()]
    items, end = lines[: item_count(lines)], colon
    for item in items:
        end = at + len(item) if (at := content.find(item, end)) >= 0 else end
    if len(items) < 2 or end <= found.place.start:
        return found
    return Located(found.place._replace(start=colon, end=end), "; ".join(map(name_of, items)))


def _words(text: str) -> list[Token]:
    """The local reader cannot write a Greek letter in a Latin word, so "NF-κB" comes back as "NF- B"."""
    return [t._replace(term=t.term.encode("ascii", "ignore").decode() or t.term) for t in tokens(text)]


def _word_for_word(reply: str, stretch: Stretch) -> Iterator[Located]:
    wanted, held = [token.term for token in _words(reply)], _words(stretch.text)
    said = [token.term for token in held]
    for at in range(len(held) if wanted else 0):
        if said[at : at + len(wanted)] == wanted:
            yield _located(stretch, held[at], held[at + len(wanted) - 1])


def _with_gaps(reply: str, stretch: Stretch) -> Iterator[Located]:
    wanted, held = ([t for t in _words(text) if not t.is_stop_word] for text in (reply, stretch.text))
    for at in (at for at, token in enumerate(held) if wanted and token.term == wanted[0].term):
        window = iter(held[at : at + round(len(wanted) * (1 + _SKIPPED_A_WORD))])
        met = [next((token for token in window if token.term == each.term), None) for each in wanted]
        if last := met[-1]:
            yield _located(stretch, held[at], last)


def _item_by_item(reply: str, stretch: Stretch) -> Iterator[Located]:
    items = [next(_word_for_word(item, stretch), None) for item in _BETWEEN_ITEMS.split(reply)]
    if len(found := list(filter(None, items))) == len(items) > 1:
        start, end = min(item.place.start for item in found), max(item.place.end for item in found)
        yield Located(stretch._replace(start=start, end=end), "; ".join(dict.fromkeys(item.words for item in found)))


def _located(stretch: Stretch, first: Token, last: Token) -> Located:
    """With the signs that belong to a figure, and brackets and quotes closed."""
    content, start, end = stretch.candidate.passage.content, stretch.start + first.start, stretch.start + last.end
    while start and content[start - 1] in _BEFORE_A_FIGURE and not content[start - 2 : start - 1].isalnum():
        start -= 1
    while end < len(content) and content[end] in _AFTER_A_FIGURE:
        end += 1
    for opening, closing in ("()", "[]", "“”"):
        unclosed = content.count(opening, start, end) - content.count(closing, start, end)
        end += unclosed > 0 and content.startswith(closing, end)
        start -= unclosed < 0 and content.endswith(opening, 0, start)
    lines = (" ".join(line.split()).rstrip(";,") for line in content[start:end].split("\n"))
    return Located(stretch._replace(start=start, end=end), "; ".join(filter(None, lines)))
