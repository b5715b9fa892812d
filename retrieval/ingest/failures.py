"""Files that could not be added. A library remembers each until it is added or dismissed."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from datetime import UTC, datetime
from pathlib import Path

from retrieval.records.documents import AddOutcome, Failure
from retrieval.records.upkeep import UPLOADED
from retrieval.stores.catalog import Catalog
from retrieval.stores.tables import Tables

_NAME = "failures"
# A JSONL file can fail on every line.
_REASONS_KEPT = 3


def list_failures(tables: Tables) -> list[Failure]:
    """Oldest first."""
    return [Failure.model_validate(failure) for failure in tables.meta.get(_NAME, [])]


def note_outcomes(catalog: Catalog, outcomes: Sequence[AddOutcome]) -> None:
    """Remember the files that failed, and forget earlier failures of all that were tried."""
    tried = {outcome.file for outcome in outcomes if outcome.file}
    names = {file_name(file) for file in tried}
    uploaded_names = {file_name(file) for file in tried if file.startswith(UPLOADED)}
    failed = defaultdict(list)
    for outcome in outcomes:
        # A mistyped path is not a file that the library lacks.
        if outcome.status == "failed" and (outcome.file.startswith(UPLOADED) or _exists(outcome.file)):
            failed[outcome.file].append(outcome)

    def was_tried(old: Failure) -> bool:
        return old.file in tried or old.name in (names if old.file.startswith(UPLOADED) else uploaded_names)

    _update(catalog, was_tried, [_failure(file, reports) for file, reports in failed.items()])


def dismiss_failures(catalog: Catalog, files: Collection[str]) -> None:
    _update(catalog, lambda old: old.file in files, [])


def file_name(file: str) -> str:
    return file.removeprefix(UPLOADED).rpartition("@")[0] if file.startswith(UPLOADED) else Path(file).name


def _update(catalog: Catalog, is_over: Callable[[Failure], bool], new: list[Failure]) -> None:
    with catalog.snapshot() as tables:
        if not new and not any(map(is_over, list_failures(tables))):
            return
    with catalog.writing() as tables:
        kept = [old for old in list_failures(tables) if not is_over(old)]
        tables.meta.set(_NAME, [failure.model_dump(mode="json") for failure in kept + new])


def _failure(file: str, outcomes: Sequence[AddOutcome]) -> Failure:
    reasons = [outcome.reason for outcome in outcomes[:_REASONS_KEPT]]
    if more := len(outcomes) - len(reasons):
        reasons.append(f"And {more:,} more.")
    return Failure(
        file=file,
        name=file_name(file),
        reason=" ".join(reasons),
        needs_password=any(outcome.needs_password for outcome in outcomes),
        when=datetime.now(UTC),
    )


def _exists(file: str) -> bool:
    try:
        return bool(file) and Path(file).exists()
    except OSError:
        return True
