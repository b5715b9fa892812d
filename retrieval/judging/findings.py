"""Passages, paths and views that an analyst keeps, each with a copy of what it showed."""

import json
from collections.abc import Iterable, Mapping, Sequence

from retrieval.judging.items import as_item, document_text
from retrieval.records.base import stable_id, valid_text
from retrieval.records.documents import Passage
from retrieval.records.graph import Fact
from retrieval.records.judging import Finding, now, one_line
from retrieval.stores.catalog import Catalog


def item_finding(question: str, shown: Passage | Fact, author: str) -> Finding:
    item, question = as_item(shown), one_line(question)
    return Finding(
        id=stable_id(question.casefold(), item.id),
        kind="fact" if item.fact else "passage",
        question=question,
        author=author,
        made=now(),
        items=(item,),
    )


def view_finding(
    question: str,
    page: str,
    parameters: Mapping[str, str | Sequence[str]],
    shown: Iterable[Passage | Fact],
    author: str,
) -> Finding:
    # The library's name is left out, so that the link survives a backup restored under another.
    kept = {
        name: [value] if isinstance(value, str) else list(value)
        for name, value in parameters.items()
        if name != "library"
    }
    return Finding(
        id=stable_id(page, question, json.dumps(kept, sort_keys=True)),
        kind="view",
        question=one_line(question),
        author=author,
        made=now(),
        items=tuple(map(as_item, shown)),
        page=page,
        parameters=kept,
    )


class Findings:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog

    def all(self) -> list[Finding]:
        with self._catalog.reading() as tables:
            return tables.findings.all()

    def get(self, finding_id: str) -> Finding | None:
        with self._catalog.reading() as tables:
            return tables.findings.get(finding_id)

    def keep(self, finding: Finding, note: str = "") -> None:
        """Keeping it again changes only the note."""
        with self._catalog.writing() as tables:
            kept = tables.findings.get(finding.id) or finding
            tables.findings.put(kept.model_copy(update={"note": valid_text(note).strip()}))

    def remove(self, finding_id: str) -> None:
        with self._catalog.writing() as tables:
            tables.findings.delete(finding_id)

    def is_outdated(self, finding: Finding) -> bool:
        """Whether the library no longer says all that it quotes."""
        with self._catalog.reading() as tables:
            for item in finding.items:
                if item.fact:
                    holds = all(tables.items.is_stated(step.edge) for step in item.fact.steps)
                else:
                    holds = bool(tables.passages.get([item.id])) or item.text in document_text(tables, item.document_id)
                if not holds:
                    return True
        return False
