"""Passages, paths and views that an analyst keeps, each with a copy of what it showed."""

import json
from collections.abc import Iterable

from retrieval.errors import InputError
from retrieval.judging.items import Locator, Shown, as_item
from retrieval.records.base import one_line, stable_id, valid_text
from retrieval.records.judging import Doubts, Finding, LinkParameters, judge_key, now
from retrieval.stores.catalog import Catalog

_TITLE = "title of the findings"


def item_finding(
    question: str, shown: Shown, author: str, page: str = "", parameters: LinkParameters | None = None
) -> Finding:
    item = as_item(shown)
    return Finding(
        id=stable_id(one_line(question).casefold(), item.id),
        kind="passage" if item.kind == "document" else item.kind,
        question=one_line(question),
        author=author,
        made=now(),
        items=(item,),
        page=page,
        parameters=_portable(parameters or {}),
    )


def view_finding(question: str, page: str, parameters: LinkParameters, shown: Iterable[Shown], author: str) -> Finding:
    return Finding(
        id=stable_id(page, question, json.dumps(_portable(parameters), sort_keys=True)),
        kind="view",
        question=one_line(question),
        author=author,
        made=now(),
        items=tuple(map(as_item, shown)),
        page=page,
        parameters=_portable(parameters),
    )


class Findings:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog

    def all(self) -> list[Finding]:
        with self._catalog.snapshot() as tables:
            return tables.findings.all()

    def get(self, finding_id: str) -> Finding | None:
        with self._catalog.snapshot() as tables:
            return tables.findings.get(finding_id)

    def keep(self, finding: Finding) -> None:
        """Keeping it again changes nothing."""
        with self._catalog.writing() as tables:
            tables.findings.put(tables.findings.get(finding.id) or finding)

    def write_note(self, finding_id: str, note: str, author: str, seen: str) -> str:
        """Gives the note as stored. `seen` is the note that the author began from.

        If someone else has changed it since, their text stays, and what the author added follows under their name.
        """
        note = valid_text(note).strip()
        with self._catalog.writing() as tables:
            if (kept := tables.findings.get(finding_id)) is None:
                raise InputError(f"This finding has been removed meanwhile, so its note was not saved: “{note}”")
            if kept.note not in (seen, note):
                added = note.removeprefix(seen).strip()
                note = f"{kept.note}\n\n{author}: {added}".strip() if added else kept.note
            tables.findings.put(kept.model_copy(update={"note": note}))
        return note

    def title(self) -> str:
        """Of the report, or "" where none was given."""
        with self._catalog.snapshot() as tables:
            return str(tables.meta.get(_TITLE, ""))

    def set_title(self, title: str) -> None:
        with self._catalog.writing() as tables:
            tables.meta.set(_TITLE, one_line(title))

    def remove(self, finding_id: str) -> None:
        with self._catalog.writing() as tables:
            tables.findings.delete(finding_id)

    def doubts(self, findings: Iterable[Finding] = ()) -> Doubts:
        """A hop that was marked wrong for one question is wrong for any."""
        marks: dict[str, dict[str, str]] = {}
        with self._catalog.snapshot() as tables:
            locator = Locator(tables)
            outdated = {
                finding.id
                for finding in findings
                if any(locator.place(item).state in ("changed", "removed") for item in finding.items)
            }
            for judgment in tables.judgments.with_wrong_hops():
                for key in judgment.wrong_hops.split():
                    marks.setdefault(key, {})[judge_key(judgment.judge)] = judgment.judge
        return Doubts(outdated, {key: sorted(judges.values()) for key, judges in marks.items()})


def _portable(parameters: LinkParameters) -> dict[str, list[str]]:
    """The library's name is left out, so that the link survives a backup restored under another."""
    given = {name: value for name, value in parameters.items() if name != "library"}
    return {name: [value] if isinstance(value, str) else list(value) for name, value in given.items()}
