"""How well, and how fast, questions are grounded in SQL databases, with no LLM.

python -m benchmarks.sql FOLDER... [--misses PART] [--values 1000000]

Each FOLDER holds databases, each a SQLite file or a script in a folder with its `questions.jsonl`.
"""

import argparse
import json
import re
import sqlite3
import statistics
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from benchmarks.sql_speed import time_questions
from retrieval import Grounding, Settings, ground
from retrieval.stores.databases.sqlite_file import create_from_script

_VALUES, _COLUMNS = 10, 12
_LITERAL = re.compile(r"'((?:[^']|'')*)'|\"([^\"]*)\"")
# The rules were tuned on every other question of these.
_TUNED_ON = ("superhero", "new_concert_singer", "new_pets_1", "clinic")


@dataclass(frozen=True)
class Case:
    database: Path
    part: str
    question: str
    hint: str
    tables: frozenset[str]
    columns: frozenset[str]
    # The string literals of the gold SQL that are stored somewhere.
    literals: frozenset[str]


def read_cases(folder: Path, scratch: Path) -> Iterator[Case]:
    database = next(folder.glob("*.sqlite"), scratch / f"{folder.name}.sqlite")
    if not database.exists():
        create_from_script(database, next(folder.glob("*.sql")).read_text(encoding="utf-8"))
    stored = _stored_texts(database)
    for number, line in enumerate((folder / "questions.jsonl").read_text(encoding="utf-8").splitlines()):
        row = json.loads(line)
        literals = {(single.replace("''", "'") or double) for single, double in _LITERAL.findall(row["sql"])}
        yield Case(
            database,
            "tuning" if folder.name in _TUNED_ON and number % 2 == 0 else "held-out",
            row["question"],
            row.get("evidence", ""),
            frozenset(name.lower() for name in row["tables"]),
            frozenset(name.lower() for name in row["columns"]),
            frozenset(literals & stored - {""}),
        )


def _stored_texts(database: Path) -> set[str]:
    with closing(sqlite3.connect(f"{database.resolve().as_uri()}?immutable=1", uri=True)) as connection:
        tables = [name for (name,) in connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        rows = (row for name in tables for row in connection.execute(f'SELECT * FROM "{name}"'))
        return {cell for row in rows for cell in row if isinstance(cell, str)}


def _found(grounding: Grounding) -> tuple[set[str], set[str], set[str]]:
    return (
        {value.value for value in grounding.values[:_VALUES]},
        {table.lower() for table in grounding.tables},
        {f"{column.table}.{column.column}".lower() for column in grounding.columns[:_COLUMNS]},
    )


def table_row(label: str, results: Sequence[tuple[Case, Grounding]]) -> str:
    """Literals are counted over all the questions. The other figures are means of each question's."""
    hits, recalls, precisions, column_recalls = 0, [], [], []
    for case, grounding in results:
        values, tables, columns = _found(grounding)
        hits += len(case.literals & values)
        recalls.append(len(case.tables & tables) / len(case.tables))
        precisions.append(len(case.tables & tables) / max(len(tables), 1))
        column_recalls += [len(case.columns & columns) / len(case.columns)] if case.columns else []
    literals = sum(len(case.literals) for case, _ in results)
    means = " | ".join(f"{statistics.mean(figures):.3f}" for figures in (recalls, precisions, column_recalls))
    return f"| {label} | {len(results)} | {hits / max(literals, 1):.1%} ({hits}/{literals}) | {means} |"


def print_misses(results: Sequence[tuple[Case, Grounding]]) -> None:
    for case, grounding in results:
        values, tables, columns = _found(grounding)
        missing = sorted((case.literals - values) | (case.tables - tables) | (case.columns - columns))
        if missing or tables - case.tables:
            print(f"{case.question}\n    missing {missing}, extra tables {sorted(tables - case.tables)}")


def measure(data: Path, scratch: Path, settings: Settings, misses: str | None) -> None:
    cases = [case for file in sorted(data.glob("*/questions.jsonl")) for case in read_cases(file.parent, scratch)]
    plain = [(case, ground(case.database, case.question, settings=settings)) for case in cases]
    hinted = [(case, ground(case.database, case.question, case.hint, settings=settings)) for case in cases]
    print_misses([result for result in plain if result[0].part == misses])
    groups = {"All": plain, "All, with hints": hinted}
    groups |= {f"The {part} part": [one for one in plain if one[0].part == part] for part in ("tuning", "held-out")}
    for database in dict.fromkeys(case.database for case in cases):
        groups[database.stem] = [one for one in plain if one[0].database == database]
        groups[f"{database.stem}, with hints"] = [one for one in hinted if one[0].database == database and one[0].hint]
    print(f"| Questions | Count | Literals in {_VALUES} | Table recall | Table precision | Columns in {_COLUMNS} |")
    print("| --- " * 6 + "|")
    print("\n".join(table_row(label, results) for label, results in groups.items() if results), end="\n\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", type=Path, nargs="*")
    parser.add_argument("--misses", choices=["tuning", "held-out"], help="list what went wrong in this part")
    parser.add_argument("--values", type=int, default=1_000_000, help="distinct values to time; 0 to skip that")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        settings = Settings(home=Path(scratch) / "home", llm="none")
        for folder in arguments.folders:
            measure(folder, Path(scratch), settings, arguments.misses)
        if arguments.values:
            time_questions(Path(scratch) / "large.sqlite", arguments.values, settings)


if __name__ == "__main__":
    main()
