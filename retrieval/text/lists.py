"""The items of a list, from its lines."""

import re
from collections.abc import Sequence
from itertools import takewhile

from retrieval.text.sentences import sentence_spans, sentences

_LABEL = re.compile(r"(?:\S+ ){0,7}?\S+?(?:[.:] | ?[—–] ?)(?=\S)")
_LONGEST_BARE_ITEM = 260


def item_count(lines: Sequence[str]) -> int:
    """How many of the lines after a colon look like the first."""
    shape = _shape(lines[0]) if lines else None
    return len(list(takewhile(lambda line: shape and _shape(line) == shape, lines)))


def opening(item: str) -> str:
    """An item's label and first sentence."""
    after_label = label.end() if (label := _LABEL.match(item)) else 0
    return item[: next((end for _, end in sentence_spans(item) if end > after_label), len(item))]


def name_of(item: str) -> str:
    """Its label, or else all of it."""
    label = _LABEL.match(item)
    return (label[0] if label and any(map(str.isalpha, label[0][1:])) else opening(item)).rstrip(" .,:;—–")


def _shape(line: str) -> str | None:
    if line.endswith(":"):
        return None
    if not line.endswith((".", "!", "?", "。", "”", ")")) and len(sentences(line)) == 1:
        return "phrase"
    if _LABEL.match(line):
        return "labelled"
    return "sentence" if len(line) <= _LONGEST_BARE_ITEM and len(sentences(line)) == 1 else None
