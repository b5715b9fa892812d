"""Amounts in running text and in table cells, with values that can be compared."""

import re
from collections.abc import Iterable
from decimal import Decimal
from typing import NamedTuple

from retrieval.text.dates import Period, any_of, find_dates
from retrieval.text.language import word_groups

CURRENCIES = {spelling: group[0] for group in word_groups("currencies") for spelling in group}
_UNITS = {spelling: group[0] for group in word_groups("units") for spelling in group} | CURRENCIES
_VALUES = {word: int(value) for value, *words in word_groups("number_words") for word in words}
SCALES = {word: value for word, value in _VALUES.items() if value >= 100 and len(word) > 2}

_DIGITS = (
    r"\d{1,3}(?:,\d\d)*(?:,\d{3})+(?:\.\d+)?"  # 1,250,000.50, and India's 12,50,000
    r"|\d{1,3}(?:\.\d{3}){2,}(?:,\d+)?|\d{1,3}\.\d{3},\d+"  # 1.250.000,50
    r"|\d{1,3}(?:[\u00a0\u202f\u2009'’]\d{3})+(?:[.,]\d+)?"  # 1'250'000
    r"|\d{1,3}(?: \d{3})* 000"  # With plain spaces, only a round number is surely one number.
    r"|\d+,\d\d?(?![\d,])|\d+(?:\.\d+)?|\.\d+"
)
_SMALL_WORD = any_of(word for word, value in _VALUES.items() if value < 100)
_SCALE_WORD = any_of(SCALES)
_TENS = any_of(word for word, value in _VALUES.items() if 20 <= value < 100)
_BELOW_100 = rf"(?:(?:{_TENS})[ -])?(?:{_SMALL_WORD})\b"
_WORDS = rf"(?ai:{_BELOW_100}(?:(?: (?:{_SCALE_WORD})\b){{1,2}}(?: (?:and )?{_BELOW_100})?){{0,6}})"
_SIGNS = any_of(spelling for spelling in CURRENCIES if not spelling.islower())
_AMOUNT = re.compile(
    rf"(?<![\w.])(?<!\d[,:/])(?<![^\W\d]-)(?P<minus>(?<![%)])[-−])?(?:(?P<currency>{_SIGNS})\s?)?(?P<sign>(?<=\D)[-−])?"
    rf"(?P<open>(?(currency)\(|\((?=[\d.,]+\)\s?%)))?(?:(?P<digits>{_DIGITS})|(?P<words>{_WORDS}))(?(open)\))"
    rf"(?:[\s-]?(?P<scale>(?ai:{_SCALE_WORD})|bn|mn|tn|(?<=\d)[kKMB]|(?(currency)(?<=\d)(?:mm|MM|m|b)|(?!)))\b)?"
    rf"(?:[\s-]?(?P<unit>{any_of(_UNITS)})(?!\s?\d(?<=[$€£¥].)|\s\d(?<=[$€£¥]..)))?(?!\w|[.,:/]\d)"
)
_NUMERALS = ((100, "C"), (90, "XC"), (50, "L"), (40, "XL"), (10, "X"), (9, "IX"), (5, "V"), (4, "IV"), (1, "I"))


class Amount(NamedTuple):
    """`text[start:end]` states `value` of `unit`: a currency, "%", a measure such as "km", or "" for a plain number."""

    start: int
    end: int
    value: Decimal
    unit: str = ""

    @property
    def key(self) -> str:
        """The same for every spelling: "1200000000 $" for "$1.2 billion" and "USD 1,200m"."""
        return f"{self.value.normalize():f} {self.unit}".strip()

    @property
    def is_money(self) -> bool:
        return self.unit in CURRENCIES


def find_amounts(text: str, its_dates: Iterable[Period] | None = None) -> list[Amount]:
    """Every number in the text that is no part of a date or a code, in order. "One" alone is seldom a number."""
    in_date = bytearray(len(text))
    for period in find_dates(text) if its_dates is None else its_dates:
        in_date[period.start : period.end] = b"\1" * (period.end - period.start)
    if (whole := read_amount(text)) and not any(in_date):
        return [whole]
    matches = (match for match in _AMOUNT.finditer(text) if match[0].lower() != "one")
    return [_amount(match) for match in matches if not any(in_date[match.start() : match.end()])]


def read_amount(text: str) -> Amount | None:
    """The amount that is the whole text, as in a table's cell. There brackets mean a loss: "(12.5%)" is -12.5."""
    bare = text.strip()
    start = text.find(bare)
    bracketed = bare.startswith("(") and bare.endswith(")")
    inner = (bare[1:-1].strip() if bracketed else bare).removeprefix("+")
    # Alone in a cell, "12 480,5" is one number.
    match = _AMOUNT.fullmatch(re.sub(r"(?<=\d) (?=\d{3}\b)", "\u00a0", inner))
    if match is None:
        return None
    amount = _amount(match)
    return Amount(start, start + len(bare), -abs(amount.value) if bracketed else amount.value, amount.unit)


def roman(number: int) -> str:
    """For 1 to 399, in capitals."""
    letters = ""
    for worth, numeral in _NUMERALS:
        count, number = divmod(number, worth)
        letters += numeral * count
    return letters


def _amount(match: re.Match[str]) -> Amount:
    value = _from_digits(match["digits"]) if match["digits"] else _from_words(match["words"])
    value *= _VALUES[match["scale"].lower()] if match["scale"] else 1
    is_negative = match["minus"] or match["sign"] or match["open"]
    return Amount(*match.span(), -value if is_negative else value, _UNITS.get(match["currency"] or match["unit"], ""))


def _from_digits(digits: str) -> Decimal:
    comma_is_point = re.search(r",\d\d?$|[^\d,]\d{3},\d+$", digits) or digits.count(".") > 1
    point = "," if comma_is_point else "."
    return Decimal(re.sub(rf"[^\d{point}]", "", digits).replace(",", "."))


def _from_words(words: str) -> Decimal:
    total = group = 0
    for value in (_VALUES[word] for word in re.split("[ -]", words.lower()) if word != "and"):
        if value < 100:
            group += value
        elif value == 100:
            group *= value
        else:
            total, group = total + group * value, 0
    return Decimal(total + group)
