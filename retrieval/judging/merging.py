"""Joining imported judgments to a library's own: whose they are, and which of them would replace something."""

from collections.abc import Sequence
from typing import NamedTuple

from retrieval.errors import InputError
from retrieval.judging.ledger import Ledger, read_ledger
from retrieval.records.exchange import ExportKey, OnConflict
from retrieval.records.grading import Case, ItemLocation
from retrieval.records.judging import Judgment, judge_key
from retrieval.stores.tables import Tables

# By each judge who was named after a file: the uid of the library that the file came from, if it says.
_ORIGINS = "judges named by imports"
# Two people seldom give the very same grade to more than two items in three.
_SAME_HAND = 0.8


class Incoming(NamedTuple):
    judgment: Judgment
    place: ItemLocation
    # The row's docid, where the row names no judge.
    nameless_as: str | None


class Merge(NamedTuple):
    """The `new` ones are to be stored. An echo is a file of grades that the library has under another name."""

    new: list[Judgment]
    same: int
    kept: int
    is_echo: bool


class ConflictError(InputError):
    def __init__(self, count: int, judges: Sequence[str]) -> None:
        super().__init__(
            f"Nothing was imported. The file differs from {count:,} of the judgments that this library has from "
            f"{', '.join(judges)}. If they are another person's, name that judge. Otherwise choose whether to keep the "
            "library's or replace them."
        )


def merged(
    tables: Tables, rows: Sequence[Incoming], key: ExportKey | None, judge: str | None, on_conflict: OnConflict
) -> Merge:
    ledger = read_ledger(tables)
    cases = {(case.question_id, case.place.target): case for case in ledger.cases}
    echoes: dict[Incoming, bool] = {}
    if judge is not None:
        rows = _renamed(rows, judge)
    elif not (key and key.name):
        rows, echoes = _credited(tables, ledger, rows, key)
    spellings = {judge_key(name): name for name in ledger.judges}
    new, same, conflicts = [], 0, []
    for row in rows:
        judgment = row.judgment
        judgment = judgment._replace(judge=spellings.setdefault(judge_key(judgment.judge), judgment.judge))
        if held := _held(cases.get((judgment.question_id, row.place.target)), judgment):
            judgment = judgment._replace(note=judgment.note or held.note)
            judgment = judgment._replace(wrong_hops=judgment.wrong_hops or held.wrong_hops)
        if echoes.get(row) or (held and _said(held) == _said(judgment)):
            same += 1
        elif row in echoes or (held and _loses(held, judgment)):
            conflicts.append((held, judgment))
        else:
            new.append(judgment)
    if conflicts and on_conflict == "ask":
        raise ConflictError(len(conflicts), sorted({f"“{h.judge}”" if h else "its judges" for h, _ in conflicts}))
    # Where the grade that it differs from is several judges', there is none to replace.
    replacing = [j for held, j in conflicts if on_conflict == "replace" and held and held.made <= j.made]
    return Merge([*new, *replacing], same, len(conflicts) - len(replacing), bool(echoes))


def _renamed(rows: Sequence[Incoming], judge: str) -> list[Incoming]:
    """The name that is given wins. Several people in one file stay several, each under it."""
    people = {judge_key(row.judgment.judge) for row in rows if row.judgment.role != "model"}

    def name(row: Incoming) -> str:
        if row.nameless_as is None and row.judgment.role == "model":
            return row.judgment.judge
        return judge if row.nameless_as is not None or len(people) == 1 else f"{judge}: {row.judgment.judge}"

    return [_by(row, name(row)) for row in rows]


def _credited(
    tables: Tables, ledger: Ledger, rows: Sequence[Incoming], key: ExportKey | None
) -> tuple[list[Incoming], dict[Incoming, bool]]:
    """Grades with no judge that the library has had before would pass for a second opinion, under a file's name.

    Gives the rows, and for each such echo whether it is still the same as here.
    """
    nameless = [row for row in rows if row.nameless_as is not None]
    if not nameless:
        return list(rows), {}
    if key and key.library == tables.meta.get("uid"):
        unedited = (
            r
            for r in nameless
            if key.grades.get(r.judgment.question_id, {}).get(r.nameless_as or "") == r.judgment.grade
        )
        return list(rows), dict.fromkeys(_grades_here(ledger, list(unedited)), True)
    origins = {name: origin for name, origin in tables.meta.get(_ORIGINS, {}).items() if name in ledger.judges}
    source = next((name for name, origin in origins.items() if key and origin == key.library), None)
    if source is None:
        others = {name for name, origin in origins.items() if key and origin}
        source, held = _likest(ledger, nameless, others)
        if held and source not in origins:
            # New rows stay under the file's name, since nothing shows that this person gave them.
            rows = [_by(row, source) if source and row in held else row for row in rows]
            same = {_by(row, source) if source else row: grade == row.judgment.grade for row, grade in held.items()}
            return rows, same
    name = source or nameless[0].judgment.judge
    if source or judge_key(name) not in map(judge_key, ledger.judges):
        tables.meta.set(_ORIGINS, origins | {name: key.library if key else origins.get(name, "")})
    return [row if row.nameless_as is None else _by(row, name) for row in rows], {}


def _likest(ledger: Ledger, rows: Sequence[Incoming], but: set[str]) -> tuple[str | None, dict[Incoming, int]]:
    """The judge whose grades these nearly all repeat, or None for the combined grades; and those grades."""
    views: dict[str | None, Ledger] = {name: ledger.of_judge(name) for name in ledger.judges if name not in but}
    found = {name: _grades_here(view, rows) for name, view in (views | ({} if but else {None: ledger})).items()}
    equal = {name: sum(row.judgment.grade == grade for row, grade in held.items()) for name, held in found.items()}
    alike = [name for name, held in found.items() if held and equal[name] >= _SAME_HAND * len(held)]
    return (best := max(alike, key=equal.__getitem__), found[best]) if alike else (None, {})


def _grades_here(ledger: Ledger, rows: Sequence[Incoming]) -> dict[Incoming, int]:
    """As an export of this ledger would give them."""
    stale, found = frozenset(case.place.target for case in ledger.stale), {}
    for row in rows:
        place, question_id = row.place, row.judgment.question_id
        qrels = ledger.qrels("facts" if place.kind == "fact" else "passages", True, stale)
        label = qrels.label(question_id, place.target, place.document_id, place.external_id)
        if (grade := qrels.grades.get(question_id, {}).get(label)) is not None:
            found[row] = grade
    return found


def _by(row: Incoming, judge: str) -> Incoming:
    return row._replace(judgment=row.judgment._replace(judge=judge))


def _held(case: Case | None, judgment: Judgment) -> Judgment | None:
    """What it would take the place of. Only one settled grade counts, whoever gave it."""
    if case is None:
        return None
    return case.latest("settled") if judgment.role == "settled" else case.of(judgment.judge, judgment.role)


def _said(judgment: Judgment) -> tuple[object, ...]:
    return judgment.status, judgment.grade, judgment.note, judgment.wrong_hops


def _loses(held: Judgment, judgment: Judgment) -> bool:
    is_regraded = held.status != "skipped" and (held.status, held.grade) != (judgment.status, judgment.grade)
    return is_regraded or held.note not in ("", judgment.note) or held.wrong_hops not in ("", judgment.wrong_hops)
