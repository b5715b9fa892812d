"""The time that a question asks about and the time that a figure is for, and whether they are the same."""

import re
from collections.abc import Iterable
from datetime import date, timedelta
from functools import lru_cache
from typing import NamedTuple

from retrieval.question.focus import LATEST, is_annual, own_period
from retrieval.records.documents import Document
from retrieval.text.dates import Period, find_dates, read_date

_COUNTS = {"three": 3, "six": 6, "nine": 9, "twelve": 12, "thirteen": 13}
_LENGTH = re.compile(
    rf"\b(?:(?:first |last )?(?P<count>\d\d?|{'|'.join(_COUNTS)})[- ](?P<of>month|week)s?"
    r"|(?P<quarter>quarter(?:ly)?)|(?P<half>half[- ]year|(?:first )?half)"
    r"|(?:full[- ])?(?<!per )year|annual)\b(?!-o|-to)",
    re.IGNORECASE,
)
_DAYS_A_MONTH = 30.44
# A year of 52 or 53 weeks ends on another day each time.
_SLACK = timedelta(days=20)


class Time(NamedTuple):
    """A moment, or so many months that end with it. `rest` is the text without the words for either."""

    periods: tuple[Period, ...]
    months: int | None
    rest: str


@lru_cache(maxsize=10_000)
def read_time(text: str) -> Time:
    periods, rest = find_dates(text), text
    for period in reversed(periods):
        rest = f"{rest[: period.start]} {rest[period.end :]}"
    length = _LENGTH.search(rest)
    months = {"quarter": 3, "half": 6}.get(periods[0].precision) if periods else None
    if length and length["count"]:
        count = _COUNTS.get(length["count"].lower()) or int(length["count"])
        months = count if length["of"].lower() == "month" else round(count * 7 / _DAYS_A_MONTH)
    elif length:
        months = months or (3 if length["quarter"] else 6 if length["half"] else 12)
    return Time(tuple(periods), months, _LENGTH.sub(" ", LATEST.sub(" ", rest)))


def time_of(texts: Iterable[str]) -> Time:
    """From the first of the texts that has a date, and the first that has a length."""
    times = [read_time(text) for text in texts]
    periods = next((time.periods for time in times if len(time.periods) == 1), ())
    return Time(periods, next((time.months for time in times if time.months), None), "")


def end_of(time: Time, document: Document) -> date | None:
    """A column headed "2023" in a report to June ends in June."""
    if not time.periods:
        return document.period_end
    period, end, stated = time.periods[0], document.period_end, read_date(document.period)
    if end and stated and period.precision in ("quarter", "half") and stated.precision in ("quarter", "half"):
        return _shifted(end, stated, period)
    if end and period.precision == "year" and abs(period.last[0] - end.year) < 50:
        return end + timedelta(days=round(365.25 * (period.last[0] - end.year)))
    return period.last_date


def is_asked_time(question: str, time: Time, document: Document) -> bool:
    asked, end = read_time(question), end_of(time, document)
    if asked.months and time.months and asked.months != time.months:
        return False
    is_yearly = time.months == 12 or (not time.months and _is_by_year(time, document))
    if asked.months and asked.months < 12 and is_yearly and (not time.periods or time.periods[0].precision == "year"):
        return False
    if not asked.periods:
        is_own = not document.period_end or (end and abs(end - document.period_end) <= _SLACK)
        return bool(is_own) or not LATEST.search(question)
    period = asked.periods[0]
    if time.periods and time.periods[0].precision == period.precision:
        is_part = period.precision == "year" and not asked.months and (time.months or 12) < 12
        return time.periods[0].key == period.key and not is_part
    if end is None or period.last_date is None:
        return False
    if period.precision in ("day", "month"):
        is_exact = not time.periods or time.periods[0].precision == "day"
        return (
            period.first <= (end.year, end.month, end.day) <= period.last
            if is_exact
            else _is_near(end, period, document)
        )
    own = own_period(document, period, question)
    if not (own and own.precision in ("quarter", "half") and document.period_end):
        own = None
    if period.precision in ("quarter", "half"):
        target = _shifted(document.period_end, own, period) if own and document.period_end else period.last_date
        return abs(end - target) <= _SLACK
    ahead = own.last[0] - document.period_end.year if own and document.period_end else 0
    return end.year + ahead == period.last[0] and bool(is_yearly or (asked.months and asked.months == time.months))


def _is_by_year(time: Time, document: Document) -> bool:
    if document.period_end and document.subject:
        return is_annual(document)
    return not time.periods or time.periods[0].precision in ("year", "years")


def _is_near(end: date, period: Period, document: Document) -> bool:
    """A year or a quarter is known to end on a given day only from its report."""
    return bool(document.period_end and period.last_date and abs(end - period.last_date) <= timedelta(days=7))


def _shifted(end: date, own: Period, other: Period) -> date:
    """When another quarter ends, given when a report's own does."""
    months = (other.last[0] - own.last[0]) * 12 + other.last[1] - own.last[1]
    return end + timedelta(days=round(max(-1200, min(months, 1200)) * _DAYS_A_MONTH))
