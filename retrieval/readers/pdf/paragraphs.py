"""Joining a PDF's lines into paragraphs, and its broken words into words."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cache
from itertools import pairwise

from retrieval.readers.decoding import line_joint
from retrieval.readers.fields import field_of_line
from retrieval.readers.grids import stated_unit
from retrieval.readers.labels import LIST_ITEM, SENTENCE_END, opens_in_lower_case, section_label
from retrieval.readers.pdf.headings import SERIES
from retrieval.readers.pdf.lines import TextLine

_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_BROKEN_WORD = re.compile(r"([^\W\d_]+)-$")
_SYLLABLES = re.compile("([가-힣])(?=( ?)([가-힣]))")
# After these a hyphen waits for a later word: "short- and long-term".
_CONJUNCTIONS = ("and", "or", "to", "und", "oder")


def group_paragraphs(lines: list[TextLine]) -> list[list[TextLine]]:
    steps = Counter(
        round((below.bottom - above.bottom) / above.size, 1)
        for above, below in pairwise(lines)
        if below.text[0].isalpha() and not below.text[0].isupper() and not (above.table or below.table)
    )
    spacing = next((step for step, _ in steps.most_common() if 0.8 <= step <= 2.6), 1.25)
    paragraphs: list[list[TextLine]] = []
    for index, line in enumerate(lines):
        nearby = lines[max(index - 4, 0) : index + 3]
        continues = index and _continues(lines[index - 1], line, spacing, nearby)
        if continues and not _is_next_entry(paragraphs[-1][0], line):
            paragraphs[-1].append(line)
        else:
            paragraphs.append([line])
    return _rejoined(paragraphs)


def _is_next_entry(first: TextLine, line: TextLine) -> bool:
    """The next field or item of a list begins a paragraph, however full the line above it is."""
    items = [match[0].strip("(.) ") for each in (first, line) if (match := LIST_ITEM.match(each.text))]
    if len(items) == 2 and all(map(str.isdecimal, items)) and int(items[1]) == int(items[0]) + 1:
        return True
    return not opens_in_lower_case(line.text) and bool(field_of_line(line.text) and field_of_line(first.text))


def _rejoined(paragraphs: list[list[TextLine]]) -> list[list[TextLine]]:
    """A sentence that runs from one column to the next goes on past footnotes and captions in smaller type."""
    whole: list[list[TextLine]] = []
    unfinished: list[TextLine] | None = None
    for paragraph in paragraphs:
        first = paragraph[0]
        if first.table:
            whole.append(paragraph)
            continue
        if unfinished and first.size < 0.95 * unfinished[0].size:
            whole.append(paragraph)
            continue
        last = unfinished[-1] if unfinished else first
        if unfinished and first.size == last.size and first.left > last.right and not first.bold:
            unfinished += paragraph
        else:
            whole.append(unfinished := paragraph)
        if len(unfinished) < 2 or unfinished[-1].text.endswith(SENTENCE_END) or unfinished[-1].has_cells:
            unfinished = None
    return whole


def _continues(above: TextLine, line: TextLine, spacing: float, nearby: list[TextLine]) -> bool:
    if abs(above.size - line.size) > 0.08 * above.size or above.turn != line.turn or above.table or line.table:
        return False
    if any(each.text[0] + each.text[-1] == "()" and stated_unit(each.text) for each in (above, line)):
        return False
    ended = above.text.endswith(SENTENCE_END)
    runs_on = not ended and opens_in_lower_case(line.text) and not LIST_ITEM.match(line.text)
    step = (line.bottom - above.bottom) / above.size
    if runs_on and (step < 2.6 or _BROKEN_WORD.search(above.text[-30:])):
        return True
    if not 0 < step <= 1.22 * spacing or above.has_cells or line.has_cells:
        return False
    if line.right < above.left:
        return False
    if above.bold and line.bold:
        return not (section_label(line.text) or SERIES.match(line.text))
    margin = max(
        other.right
        for other in nearby
        if other.size == above.size and abs(other.top - above.top) < 3.5 * spacing * above.size
    )
    stops_short = margin - above.right > (len(line.text.split(" ", 1)[0][:12]) + 4) * 0.6 * above.size
    if LIST_ITEM.match(line.text) and (ended or stops_short or not line.text[0].isalnum()):
        return False
    is_indented = line.left - above.left > 0.7 * line.size
    is_run_in = (above.bold or (above.italic and not line.italic)) and len(above.text) < 40
    return not (stops_short or (ended and (is_indented or line.bold)) or is_run_in)


class Vocabulary:
    """Tells a hyphen that belongs, as in "part-time", from one that ends a line: by the text, then a dictionary."""

    def __init__(self, lines: Iterable[TextLine]) -> None:
        self._words: set[str] = set()
        # How much oftener two Korean syllables stand together than apart. Its lines break inside words, unmarked.
        self._bound: Counter[str] = Counter()
        follows_break = False
        for line in lines:
            for first, space, second in () if line.text.isascii() else _SYLLABLES.findall(line.text):
                self._bound[first + second] += -1 if space else 1
            words = _WORD.findall(line.text.lower())
            is_broken = line.text.endswith("-")
            self._words.update(words[follows_break : len(words) - is_broken])
            follows_break = is_broken
        self._is_english = not self._words.isdisjoint({"the", "and", "of"}) and self._words.isdisjoint({"und", "het"})

    def join(self, texts: Iterable[str]) -> str:
        pieces: list[str] = []
        for text in texts:
            if pieces:
                pieces[-1] = self._ready_for(pieces[-1], text)
            pieces.append(text)
        return "".join(pieces)

    def _ready_for(self, before: str, after: str) -> str:
        if self._bound[before[-1:] + after[:1]] > 0:
            return before
        if not re.search(r"\w-$", before[-2:]):
            return before + line_joint(before, after)
        head, tail = _BROKEN_WORD.search(before[-40:]), _WORD.match(after)
        if head is None or tail is None:
            return before
        first, second = head[1].lower(), tail[0].lower()
        if first + second in self._words:
            return before[:-1]
        is_name = tail[0][0].isupper() and not head[1].isupper()
        if f"{first}-{second}" in self._words or is_name or len(first) == 1:
            return before
        if self._is_english and (whole := _frequency(first + second)):
            # "Re-sign" is not "resign". Where the joined word is far the rarer, the page's own spelling stays.
            return before if first == "re" and 15 * whole < _frequency(second) else before[:-1]
        if second in _CONJUNCTIONS:
            return before + " "
        if self._is_english:
            return before if self._is_word(first) and self._is_word(second.partition("-")[0]) else before[:-1]
        return before if min(len(first), len(second)) > 3 and {first, second} <= self._words else before[:-1]

    def _is_word(self, word: str) -> bool:
        """The dictionary also lists syllables such as "ing", so a short word must be a common one."""
        return word in self._words or _frequency(word) > (10_000 if len(word) < 4 else 0)


@cache
def _dictionary() -> Counter[str]:
    from spellchecker import SpellChecker

    return Counter(SpellChecker().word_frequency.dictionary)


def _frequency(word: str) -> int:
    return _dictionary()[word]
