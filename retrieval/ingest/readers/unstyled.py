"""The outline of a document whose format marks no headings."""

import re
from collections.abc import Iterable
from itertools import groupby, pairwise
from typing import NamedTuple

from retrieval.ingest.readers.labels import CHAPTER_LEVEL, Label, looks_like_title
from retrieval.ingest.readers.outline import Outline
from retrieval.records.tables import DataTable

_END_OF_BOOK = re.compile(r"(?:\*+ ?)?End of (?:the |this )?Project Gutenberg", re.IGNORECASE)
_CONTENTS_ENTRY = re.compile(r"(?:\. ?){4,}\s*\w+$")


class Paragraph(NamedTuple):
    """A heading if it has a label. A table stands among the paragraphs as one without text."""

    text: str
    label: Label | None = None
    page: int | None = None
    table: DataTable | None = None


def add_unstyled(paragraphs: list[Paragraph], outline: Outline) -> None:
    paragraphs = _without_contents(_with_titles_joined(paragraphs))
    if sum(paragraph.label is not None for paragraph in paragraphs) < 3:
        paragraphs = _with_capitals_as_headings(paragraphs)
    add_paragraphs(paragraphs, outline)


def add_paragraphs(paragraphs: Iterable[Paragraph], outline: Outline) -> None:
    for text, label, page, table in paragraphs:
        if _END_OF_BOOK.match(text):
            outline.close()
        if table:
            outline.table(table)
        elif label:
            outline.heading(label.level, text, page)
        else:
            outline.paragraph(text, page)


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
