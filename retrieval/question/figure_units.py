"""A cell's value as one would say it: "$410 million" for "410" in a table in millions of dollars."""

import re
from collections.abc import Sequence

from retrieval.records.tables import DataTable, TableCell
from retrieval.text.dates import any_of
from retrieval.text.numbers import CURRENCIES, read_amount

_SCALE = re.compile(
    rf"\b(thousand|million|billion|trillion)s?\b|(?<![A-Za-z])(?-i:{any_of(CURRENCIES)}) ?(m|mn|bn|k|['’]?000s?)\b",
    re.I,
)
_SHORT_SCALES = {"m": "million", "mn": "million", "bn": "billion"}
_CURRENCY = re.compile(rf"(?<![A-Za-z])(?:{any_of(CURRENCIES)})(?=m\b|bn\b|k\b|[^A-Za-z]|$)")
_EACH = re.compile(r"\bper\b|\bEPS\b|\b(?:price|rate|ratio|pence|cents)\b", re.IGNORECASE)
_COUNT = re.compile(r"\b(?:shares|number of|units|employees|staff|headcount)\b(?! repurchased| issued)", re.IGNORECASE)
_MEASURE = re.compile(r"\(([^()]{1,12})\)$")


def with_unit(cell: TableCell, parts: Sequence[DataTable]) -> str:
    """`parts` are the rows around it: accounts print the currency's sign on the first and last rows alone."""
    amount = read_amount(cell.value.rstrip("⁰¹²³⁴⁵⁶⁷⁸⁹⁽⁾*"))
    digits = re.search(r"\d(?:[\d,.' ]*\d)?", cell.value)
    if not (amount and digits) or (amount.unit and not amount.is_money) or re.search(r"\d ?[a-z]", cell.value):
        return f"-{digits[0]}%" if amount and digits and amount.unit == "%" and amount.value < 0 else cell.value
    header = " ".join(cell.headers)
    labels = (header, cell.label, *reversed(cell.group))
    is_count = not amount.is_money and any(_COUNT.search(label) for label in labels)
    is_each = not is_count and any(_EACH.search(label) for label in labels[:3])
    own = next(
        (label for label in (cell.label, header) if _SCALE.search(label) and not (is_each and label == header)), ""
    )
    scale = _scale(own) if own else "" if is_each else _table_scale(cell.unit, is_count)
    currency = amount.unit or ("" if is_count else _currency(cell, parts, is_each))
    number = f"{'-' * (amount.value < 0)}{currency}{' ' * currency.isalpha()}{digits[0]}"
    return f"{number} {scale or ('' if currency else _measure(cell))}".strip()


def _scale(text: str) -> str:
    match = _SCALE.search(text)
    return "" if match is None else match[1].lower() if match[1] else _SHORT_SCALES.get(match[2].lower(), "thousand")


def _table_scale(unit: str, is_count: bool) -> str:
    """ "In millions, except shares in thousands" holds a scale for money and another for counts."""
    if is_count and (counted := _COUNT.search(unit)):
        return _scale(unit[counted.end() :])
    is_of_money = is_count and _CURRENCY.search(unit)
    return "" if is_of_money else _scale(unit)


def _currency(cell: TableCell, parts: Sequence[DataTable], is_each: bool) -> str:
    if _measure(cell) and not _SCALE.search(cell.label):
        return ""
    if stated := _CURRENCY.search(" ".join((cell.label, *cell.headers, cell.unit))):
        return "" if is_each and not cell.unit else CURRENCIES[stated[0]]
    amounts = (read_amount(row.cells[cell.column]) for part in parts for row in part.rows)
    signs = {amount.unit for amount in amounts if amount and amount.is_money}
    return signs.pop() if len(signs) == 1 and cell.unit else ""


def _measure(cell: TableCell) -> str:
    """The "km" of "Length (km)"."""
    found = (match[1] for label in (cell.label, *cell.headers) if (match := _MEASURE.search(label)))
    return next(
        (
            unit
            for unit in found
            if unit in ("p", "pence") or ((a := read_amount(f"1 {unit}")) and a.unit and not a.is_money)
        ),
        "",
    )
