"""The outline of a document whose format marks no headings."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

from retrieval.readers.fields import is_entry, is_label
from retrieval.readers.labels import CHAPTER_LEVEL, Label, looks_like_title, section_label
from retrieval.readers.outline import Outline
from retrieval.records.tables import DataTable

_END_OF_BOOK = re.compile(r"(?:\*+ ?)?End of (?:the |this )?Project Gutenberg", re.IGNORECASE)
_CONTENTS_ENTRY = re.compile(r"(?:\. ?){4,}\s*\w+$")
_DECIMAL = re.compile(r"(\d{1,2}(?:\.\d{1,2})*)\.\d{1,2}\.? [^\W\d]")
_FEWEST_ENTRIES = 4
_LONGEST_ITEM = 160


class Paragraph(NamedTuple):
    """A heading if it has a label. One without text is a table, or ends the sections at its label's level."""

    text: str
    label: Label | None = None
    page: int | None = None
    table: DataTable | None = None


def add_unstyled(paragraphs: list[Paragraph], outline: Outline) -> None:
    paragraphs = _without_contents(_with_titles_joined(paragraphs))
    if sum(paragraph.label is not None for paragraph in paragraphs) < 3:
        paragraphs = _with_capitals_as_headings(paragraphs)
    add_styled(paragraphs, outline)


def add_styled(paragraphs: list[Paragraph], outline: Outline) -> None:
    """Add paragraphs whose headings were guessed from their type or their numbers."""
    add_paragraphs(_without_entries(_without_items(paragraphs)), outline)


def add_paragraphs(paragraphs: Iterable[Paragraph], outline: Outline) -> None:
    for text, label, page, table in paragraphs:
        if _END_OF_BOOK.match(text):
            outline.close()
        if table:
            outline.table(table)
        elif label and not text:
            outline.close(label.level)
        elif label:
            outline.heading(label.level, text, page)
        else:
            outline.paragraph(text, page)


def _without_items(paragraphs: list[Paragraph]) -> list[Paragraph]:
    """ "3.1.2 Age over 18" is a list's item where 3.1.1 and 3.1.3 are sentences, however short it is itself."""
    families: dict[str, list[int]] = defaultdict(list)
    for at, paragraph in enumerate(paragraphs):
        if (match := _DECIMAL.match(paragraph.text)) and not _CONTENTS_ENTRY.search(paragraph.text):
            families[match[1]].append(at)
    items = {
        at
        for family in families.values()
        if 3 * sum(not paragraphs[at].label and paragraphs[at].text.count(" ") > 7 for at in family) >= len(family)
        for at in family
    }
    return [paragraph._replace(label=None) if at in items else paragraph for at, paragraph in enumerate(paragraphs)]


def _without_entries(paragraphs: list[Paragraph]) -> Iterator[Paragraph]:
    """Headings of which many have a line or less beneath them are a list's items, or a form's labels."""
    places = [at for at, paragraph in enumerate(paragraphs) if paragraph.label]
    peers: dict[tuple[int, int], list[int]] = defaultdict(list)
    bodies: dict[int, list[Paragraph]] = {}
    parents = [(-1, -1)]
    for at, end in pairwise([*places, len(paragraphs)]):
        level = _level(paragraphs[at])
        parents = [parent for parent in parents if parent[0] < level]
        peers[parents[-1][1], level].append(at)
        parents.append((level, at))
        is_leaf = end == len(paragraphs) or _level(paragraphs[end]) <= level
        if is_leaf and _is_entry(paragraphs[at], paragraphs[at + 1 : end]):
            bodies[at] = paragraphs[at + 1 : end]
    entries: set[int] = set()
    for group in peers.values():
        short = [at for at in group if at in bodies]
        if len(short) >= max(_FEWEST_ENTRIES, len(group) / 3):
            entries.update(short)
    taken = -1
    for at, paragraph in enumerate(paragraphs):
        if at in entries:
            yield paragraph._replace(text="")
            body, name = bodies.get(at, []), paragraph.text.rstrip(":")
            is_field = len(body) == 1 and is_entry(body[0].text) and is_label(name) and ": " not in body[0].text
            taken = at + is_field
            yield Paragraph(f"{name}: {body[0].text}" if is_field else paragraph.text, None, paragraph.page)
        elif at != taken:
            yield paragraph


def _level(paragraph: Paragraph) -> int:
    return paragraph.label.level if paragraph.label else 0


def _is_entry(heading: Paragraph, body: list[Paragraph]) -> bool:
    """An article or a chapter is one however short it is, as people cite it."""
    if any(paragraph.table for paragraph in body) or (section_label(heading.text) and not heading.text[0].isdigit()):
        return False
    if heading.text[0].isdigit():
        return sum(len(paragraph.text) for paragraph in body) <= _LONGEST_ITEM
    return not body or (len(body) == 1 and is_entry(body[0].text))


def _with_titles_joined(paragraphs: list[Paragraph]) -> list[Paragraph]:
    """A bare "CHAPTER I." and the short line after it are one heading."""
    joined: list[Paragraph] = []
    for paragraph in paragraphs:
        label = joined[-1].label if joined else None
        if label and label.is_bare and not paragraph.label and looks_like_title(paragraph.text):
            joined[-1] = Paragraph(f"{joined[-1].text} {paragraph.text}", label._replace(is_bare=False), paragraph.page)
        else:
            joined.append(paragraph)
    return joined


def _without_contents(paragraphs: list[Paragraph]) -> list[Paragraph]:
    """Labels that follow their peers with no text between them are a table of contents, and stay as text."""
    result: list[Paragraph] = []
    for _, group in groupby(paragraphs, key=lambda paragraph: paragraph.label is not None):
        run = list(group)
        listed = _listed_count([paragraph.label for paragraph in run if paragraph.label])
        for index, paragraph in enumerate(run):
            is_entry = index < listed or (paragraph.label and _CONTENTS_ENTRY.search(paragraph.text))
            result.append(paragraph._replace(label=None) if is_entry else paragraph)
    return result


def _listed_count(labels: list[Label]) -> int:
    """How many of a run of labels are entries. The first real headings may follow them at once, repeating them."""
    keys = [label.key for label in labels]
    restart = max((index for index, key in enumerate(keys) if index and key in keys[:2][:index]), default=None)
    if restart is not None:
        return restart - 1 if restart > 1 and keys[restart - 1] == keys[0] else restart
    stalls = sum(after.level <= before.level for before, after in pairwise(labels))
    return len(labels) if stalls >= 2 else 0


def _with_capitals_as_headings(paragraphs: list[Paragraph]) -> list[Paragraph]:
    """In a report or a memo, a short line in capitals above ordinary text is a heading."""
    if any(paragraph.label and not paragraph.text.replace(" ", "").isalpha() for paragraph in paragraphs):
        return paragraphs
    marked = []
    for paragraph, following in pairwise([*paragraphs, Paragraph("")]):
        text = paragraph.text
        is_heading = text.isupper() and 3 < len(text) <= 60 and text[-1] not in '.!?,"”’'
        if is_heading and not following.text.isupper() and (following.table or len(following.text) > len(text)):
            paragraph = paragraph._replace(label=Label(CHAPTER_LEVEL, text, False))
        marked.append(paragraph)
    return marked
