"""What a field's value is: a date, an amount with its unit, a name, a code, a yes or no, or running text."""

import re
from collections.abc import Iterable
from datetime import date
from functools import lru_cache
from typing import Literal, NamedTuple

from retrieval.text.dates import Period, find_dates
from retrieval.text.numbers import Amount, find_amounts, read_amount
from retrieval.text.words import fold, has_digit, terms

type Kind = Literal["empty", "yes", "no", "date", "amount", "code", "name", "text"]

_PLAIN: dict[str, Kind] = {
    **dict.fromkeys(("", "n a", "unknown", "not applicable", "null"), "empty"),
    **dict.fromkeys(("yes", "y", "true"), "yes"),
    **dict.fromkeys(("no", "n", "false", "none", "nil"), "no"),
}
_DAY_OR_MONTH_FIRST = re.compile(r"(\d\d?)[/-](\d\d?)[/-](\d{4})\b")
_BETWEEN_PARTS = re.compile(r"(?:;|,(?!\d))\s*(?![^()]*\))")
BRACKETED = re.compile(r"\([^()]*\)")
_LONGEST_NAME = 9
# "No.", "#" and "Number" are one word in a label.
_NUMBER_SIGN = re.compile(r"(?i)(?<=\w )(?:no|nr)\b\.?$|#")


class Value(NamedTuple):
    kind: Kind
    # What it is ordered by: an amount's value, or the ordinal of a date's first day.
    number: float | None = None
    unit: str = ""

    @property
    def day(self) -> date | None:
        return date.fromordinal(int(self.number)) if self.kind == "date" and self.number else None


@lru_cache(maxsize=200_000)
def typed(text: str, day_first: bool | None = None) -> Value:
    """By how it begins: "61, Male" is 61. Unless `day_first` is known, 05/03/2024 is a date that has no order."""
    words = text.split()
    if plain := _PLAIN.get(" ".join(re.findall(r"\w+", text.lower()))):
        return Value(plain)
    if not has_digit(text):
        return _worded(words)
    if digits := _DAY_OR_MONTH_FIRST.match(text):
        day_first = comes_day_first([text]) if day_first is None else day_first
        if day_first is None and digits[1] != digits[2]:
            return Value("date")
        day, month = (digits[1], digits[2]) if day_first else (digits[2], digits[1])
        if known := find_dates(f"{digits[3]}-{month}-{day}"):
            return _dated(known[0])
    periods = find_dates(text[:60])
    if periods and periods[0].precision not in ("year", "years") and len(text[: periods[0].start].split()) <= 1:
        return _dated(periods[0])
    if amount := _leading_amount(text):
        return Value("amount", float(amount.value), amount.unit)
    return Value("code") if len(words) == 1 else _worded(words)


def _worded(words: list[str]) -> Value:
    is_sentence = len(words) > 3 and sum(map(str.islower, words)) > len(words) / 2
    return Value("text" if len(words) > _LONGEST_NAME or is_sentence else "name")


def comes_day_first(texts: Iterable[str]) -> bool | None:
    """How these dates in digits are written, if some of them show it and none shows otherwise."""
    pairs = [(int(found[1]), int(found[2])) for text in texts if (found := _DAY_OR_MONTH_FIRST.match(text))]
    shown = {one > 12 for one, other in pairs if max(one, other) > 12}
    return shown.pop() if len(shown) == 1 else None


def parts_of(text: str) -> list[str]:
    """The items of a value that lists several, as "3 Fatal, 1 Serious" does."""
    return [part for part in _BETWEEN_PARTS.split(text) if part]


@lru_cache(maxsize=200_000)
def value_terms(text: str) -> frozenset[str]:
    """Without a note in brackets after an amount, which says what was measured."""
    return frozenset(terms(BRACKETED.sub("", text) if typed(text).kind == "amount" else text))


def plain_value(text: str) -> str:
    return " ".join(fold(text).split())


@lru_cache(maxsize=50_000)
def label_key(label: str) -> str:
    """The same for "Date of Birth", "birth date" and "Birth date(s)"."""
    words = _NUMBER_SIGN.sub(" number", label.strip(": "))
    return " ".join(sorted(terms(words.replace("_", " ").lower()))) or plain_value(label)


def _dated(period: Period) -> Value:
    return Value("date", date(*period.first).toordinal() if period.first[0] > 0 else None)


def _leading_amount(text: str) -> Amount | None:
    """Not the number of a house, nor one that is written with a leading zero, which only identifies."""
    first = BRACKETED.sub("", parts_of(text)[0] if parts_of(text) else "").strip() or text
    if re.match(r"0\d|\+?\d[\d ]*-\d+-\d|\+\d+ \d", first):
        return None
    if whole := read_amount(first):
        return whole
    amount = next((found for found in find_amounts(first) if found.start == 0), None) or read_amount(first.split()[0])
    if amount is None or (first[0].isalpha() and not amount.unit):
        return None
    rest = first[amount.end :].split()
    return None if len(rest) > 1 and all(word[0].isupper() for word in rest[:2]) else amount
