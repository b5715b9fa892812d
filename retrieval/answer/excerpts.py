"""The stretches of a passage that can be read alone: a sentence, with the one that it leans on, or with its list."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from retrieval.question.wording import ASPECTS
from retrieval.records.answer import Quotation, Reference
from retrieval.text.lists import item_count, opening
from retrieval.text.sentences import sentence_spans
from retrieval.text.words import terms

_LEANS_BACK = re.compile(
    r"\W*(?:(?:It|Its|They|Their|This|These|Those|That|Such|He|She|His|Her|Both|But|However|Instead|Therefore|Thus"
    r"|In other words|As a result|For (?:example|instance))\b"
    r"(?!['’]s (?:\w+ ){1,3}(?:to|that)\b| is (?:\w+ ){1,3}to\b))"
)
# About the text itself, or put to the reader.
_SAYS_NOTHING = re.compile(
    r"\W*(?:let['’]s|we(?:['’]ll| will) (?:look|discuss|explore|cover)|in this (?:chapter|section)|now let"
    r"|(?:read|watch|visit|check out|learn) (?:this|the|more)|see )|.*[?？]\W*$",
    re.IGNORECASE,
)
_LONGEST_LABEL = 5
_FEWEST_TERMS = 3
_MOST_ITEMS = 12
_LONGEST = 700


class Excerpt(NamedTuple):
    passage: Reference
    # Its own sentence, and that with what it leans on.
    sentence: str
    text: str
    items: tuple[Quotation, ...] = ()

    @property
    def heading(self) -> str:
        """One such as "Disadvantages" means nothing without the heading above it."""
        *above, nearest = self.passage.original_document, *self.passage.headings
        return f"{nearest} of {above[-1]}" if above and nearest.lower() in ASPECTS else nearest

    @property
    def whole(self) -> str:
        return " ".join([self.text, *(item.text for item in self.items)])

    @property
    def headed(self) -> str:
        return f"{self.heading}. {self.whole}"

    def quotations(self, via: str = "") -> list[Quotation]:
        return [Quotation(text=self.text, number=self.passage.number, via=via), *self.items]


def excerpts(passage: Reference, context: Sequence[Reference]) -> Iterator[Excerpt]:
    content, spans = passage.content, _spans(passage.content)
    for before, (start, end) in zip([None, *spans], spans, strict=False):
        sentence = content[start:end]
        ends_line = content[end : end + 1] in ("", "\n")
        items = _items(passage, end, context) if sentence.endswith((":", "：")) and ends_line else ()
        is_thin = len(terms(sentence)) < _FEWEST_TERMS or bool(_SAYS_NOTHING.match(sentence))
        if is_thin and not items and len(spans) > 1:
            continue
        if before and "\n" not in content[before[1] : start] and (is_thin or _LEANS_BACK.match(sentence)):
            start = before[0] if end - before[0] <= _LONGEST else start
        yield Excerpt(passage, sentence, content[start:end], items)


def read_on(excerpt: Excerpt, length: int) -> Excerpt:
    """With the sentences that follow it in its paragraph, as far as they fit in `length` characters."""
    content = excerpt.passage.content
    start = content.index(excerpt.text)
    end = start + len(excerpt.text)
    for first, last in (span for span in _spans(content) if span[0] >= end):
        sentence = content[first:last]
        if "\n" in content[end:first] or last - start > length or _SAYS_NOTHING.match(sentence) or sentence[-1] == ":":
            break
        end = last
    return excerpt._replace(text=content[start:end])


def _spans(content: str) -> list[tuple[int, int]]:
    """Sentences. A label that opens a paragraph, such as "Lower Costs.", is part of the sentence after it."""
    spans: list[tuple[int, int]] = []
    for start, end in sentence_spans(content):
        if spans and "\n" not in content[spans[-1][1] : start] and _is_label(content, *spans[-1]):
            spans[-1] = (spans[-1][0], end)
        else:
            spans.append((start, end))
    return spans


def _is_label(content: str, start: int, end: int) -> bool:
    words = re.findall(r"[^\W\d]{4,}|^\w+$", content[start:end])
    is_titled = 0 < len(words) <= _LONGEST_LABEL and not any(word[0].islower() for word in words)
    return is_titled and content[end - 1] == "." and content[start - 1 : start] in ("", "\n")


def _items(passage: Reference, start: int, context: Sequence[Reference]) -> tuple[Quotation, ...]:
    """The lines after a colon, for as long as they look like the first. A list may run on into the next passages."""
    same_section = {
        other.position: other
        for other in context
        if (other.document_id, other.headings) == (passage.document_id, passage.headings)
    }
    lines, read_to, here = [], passage.start + start, passage
    while True:
        # Passages can overlap.
        unread = here.content[max(read_to - here.start, 0) :]
        lines += [(line.strip(), here.number) for line in unread.split("\n") if line.strip()]
        if here.position + 1 not in same_section:
            break
        read_to, here = here.end, same_section[here.position + 1]
    alike = lines[: min(item_count([line for line, _ in lines]), _MOST_ITEMS)]
    return tuple(Quotation(text=opening(line), number=number, is_item=True) for line, number in alike)
