"""What Word keeps outside a paragraph: its style's heading level, and its automatic number."""

import re
from collections.abc import Iterator
from typing import Any

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"

Element = Any

_BODY_LEVEL = 9
_NUMERALS = ((100, "C"), (90, "XC"), (50, "L"), (40, "XL"), (10, "X"), (9, "IX"), (5, "V"), (4, "IV"), (1, "I"))


def value(element: Element, path: str) -> str | None:
    """The `w:val` of a descendant, given by a path such as "pPr/pStyle"."""
    found = element.find("/".join(W + step for step in path.split("/")))
    return None if found is None else str(found.get(W + "val", ""))


class Styles:
    def __init__(self, styles: Element, numbering: Element | None) -> None:
        self._styles = {style.get(W + "styleId"): style for style in styles.iter(W + "style")}
        self._lists: dict[str, Element] = {}
        self._counts: dict[Element, dict[int, int]] = {}
        self._restarts: dict[str, int] = {}
        if numbering is not None:
            kinds = {kind.get(W + "abstractNumId"): kind for kind in numbering.iter(W + "abstractNum")}
            for instance in numbering.iter(W + "num"):
                self._lists[instance.get(W + "numId")] = kinds.get(value(instance, "abstractNumId"))
                if start := value(instance, "lvlOverride/startOverride"):
                    self._restarts[instance.get(W + "numId")] = int(start)

    def name(self, paragraph: Element) -> str:
        style = self._styles.get(value(paragraph, "pPr/pStyle"))
        return "" if style is None else (value(style, "name") or "").lower()

    def heading_level(self, paragraph: Element) -> int | None:
        if match := re.fullmatch(r"heading ([1-9])", self.name(paragraph)):
            return int(match[1])
        level = int(self._inherited(paragraph, "pPr/outlineLvl") or _BODY_LEVEL)
        return level + 1 if level < _BODY_LEVEL else None

    def next_number(self, paragraph: Element) -> str:
        """The number that Word prints before the paragraph, such as "Chapter 2" or "3.1". Call it in order."""
        list_id = self._inherited(paragraph, "pPr/numPr/numId") or ""
        kind = self._lists.get(list_id)
        depth = int(self._inherited(paragraph, "pPr/numPr/ilvl") or 0)
        levels = {} if kind is None else {int(level.get(W + "ilvl")): level for level in kind.findall(W + "lvl")}
        if depth not in levels or value(levels[depth], "numFmt") == "bullet":
            return ""
        counts = {level: count for level, count in self._counts.get(kind, {}).items() if level <= depth}
        following = counts[depth] + 1 if depth in counts else int(value(levels[depth], "start") or 1)
        counts[depth] = self._restarts.pop(list_id, following)
        self._counts[kind] = counts

        def numeral(match: re.Match[str]) -> str:
            level = int(match[1]) - 1
            return _numeral(counts.get(level, 1), value(levels.get(level, levels[depth]), "numFmt") or "")

        return re.sub(r"%(\d)", numeral, value(levels[depth], "lvlText") or "")

    def _inherited(self, paragraph: Element, path: str) -> str | None:
        return next((found for owner in self._lineage(paragraph) if (found := value(owner, path)) is not None), None)

    def _lineage(self, paragraph: Element) -> Iterator[Element]:
        yield paragraph
        seen, style_id = set(), value(paragraph, "pPr/pStyle")
        while style_id in self._styles and style_id not in seen:
            seen.add(style_id)
            yield self._styles[style_id]
            style_id = value(self._styles[style_id], "basedOn")


def _numeral(number: int, kind: str) -> str:
    if kind.endswith("Letter"):
        text = chr(ord("A") + (number - 1) % 26)
    elif kind.endswith("Roman") and number < 400:
        text = ""
        for worth, letters in _NUMERALS:
            count, number = divmod(number, worth)
            text += letters * count
    else:
        return str(number)
    return text.lower() if kind.startswith("lower") else text
