"""A cell's value with its unit: "$410 million" for "410" in a table in millions of dollars."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from retrieval.records.tables import TableCell
from retrieval.text.dates import any_of
from retrieval.text.numbers import CURRENCIES, SCALES, find_amounts, read_amount

SCALE = re.compile(
    r"(?<![a-z])(?:in)?(thousand|million|billion|trillion)s?\b"
    rf"|(?<![A-Za-z])(?-i:{any_of(CURRENCIES)}) ?(m|mn|bn|k|['’]?000s?)\b",
    re.IGNORECASE,
)
_SHORT_SCALES = {"m": "million", "mn": "million", "bn": "billion"}
_CURRENCY = re.compile(rf"(?<![A-Za-z])(?:{any_of(CURRENCIES)})(?=m\b|bn\b|k\b|[^A-Za-z]|$)")
_EACH = re.compile(r"\bper\b|\bEPS\b|\b(?:price|rate|ratio|pence|cents)\b", re.IGNORECASE)
_COUNT = re.compile(r"\b(?:shares|number of|units|employees|staff|headcount)\b(?! repurchased| issued)", re.IGNORECASE)
_MEASURE = re.compile(r"\((?:in )?([^()]{1,12})\)$")
_NIL = re.compile(r"\W*[-–—]\W*")


class Quantity(NamedTuple):
    """`number` is as printed, so many of `scale`."""

    number: Decimal
    scale: str = ""
    unit: str = ""

    @property
    def value(self) -> Decimal:
        return self.number * SCALES.get(self.scale, 1)

    @property
    def digits(self) -> str:
        return f"{self.number + 0:,f}"

    def in_scale(self, scale: str) -> "Quantity":
        return (
            self if scale == self.scale else Quantity((self.value / SCALES.get(scale, 1)).normalize(), scale, self.unit)
        )

    def __str__(self) -> str:
        if self.unit in CURRENCIES:
            sign = f"{'-' * (self.number < 0)}{self.unit}{' ' * self.unit.isalpha()}"
            return f"{sign}{self.digits.lstrip('-')} {self.scale}".strip()
        return " ".join(filter(None, (self.digits, self.scale, self.unit))).replace(" %", "%")


def quantity_in(text: str) -> Quantity | None:
    """The one amount that a short answer states. Brackets after it say the same in other terms."""
    text = text.partition(" (")[0]
    if len(amounts := find_amounts(text)) != 1:
        return None
    whole = Quantity(amounts[0].value, "", amounts[0].unit)
    return whole.in_scale(_scale(text))


def quantity_of(cell: TableCell, is_percent: bool, table_unit: str, column: Sequence[str]) -> Quantity | None:
    """Accounts print the sign of a currency or a percentage on a column's first and last rows alone. A dash is nil."""
    printed = "0" if _NIL.fullmatch(cell.value) else cell.value.rstrip("⁰¹²³⁴⁵⁶⁷⁸⁹⁽⁾*").replace(" )", ")")
    if (amount := read_amount(printed)) is None:
        return None
    header, measure = " ".join(cell.headers), _measure(cell)
    if (amount.unit and not amount.is_money) or re.search(r"\d ?[a-zA-Z]", printed):
        return Quantity(amount.value, "", amount.unit).in_scale(_scale(printed))
    if not amount.unit and (is_percent or measure == "%" or "%" in header or ("%" in column[0] and "%" in column[-1])):
        return Quantity(amount.value, "", "%")
    labels = (header, cell.label, *reversed(cell.group))
    is_count = not amount.is_money and any(_COUNT.search(label) for label in labels)
    is_each = not is_count and any(_EACH.search(label) for label in labels[:3])
    own = _scale(cell.label) or ("" if is_each else _scale(header))
    scale = own or ("" if is_each or measure else _table_scale(table_unit, is_count))
    if amount.unit or measure or is_count:
        return Quantity(amount.value, scale, amount.unit or measure)
    if stated := _CURRENCY.search(f"{cell.label} {header} {table_unit}"):
        return Quantity(amount.value, scale, "" if is_each and not table_unit else CURRENCIES[stated[0]])
    signs = {sign[0] for value in column if (sign := _CURRENCY.search(value))}
    return Quantity(amount.value, scale, CURRENCIES[signs.pop()] if len(signs) == 1 and table_unit else "")


def without_units(header: str) -> str:
    """Nor the marks of footnotes."""
    bare = re.sub(r"\(\d\)|\(in\b[^()]*\)", " ", header)
    return " ".join(word for word in _CURRENCY.sub(" ", SCALE.sub(" ", bare)).split() if word.strip("()'’"))


def _scale(text: str) -> str:
    match = SCALE.search(text)
    return "" if match is None else match[1].lower() if match[1] else _SHORT_SCALES.get(match[2].lower(), "thousand")


def _table_scale(unit: str, is_count: bool) -> str:
    """ "In millions, except shares in thousands" holds a scale for money and another for counts."""
    if is_count and (counted := _COUNT.search(unit)):
        return _scale(unit[counted.end() :])
    is_of_money = is_count and _CURRENCY.search(unit)
    return "" if is_of_money else _scale(unit)


def _measure(cell: TableCell) -> str:
    """The "km" of "Length (km)"."""
    for match in filter(None, map(_MEASURE.search, (cell.label, *cell.headers))):
        amount = read_amount(f"1 {match[1]}")
        if match[1] in ("p", "pence") or (amount and amount.unit and not amount.is_money):
            return match[1]
    return ""
