"""The times that a question asks about, the time that a cell is for, and whether they are the same."""

import re
from collections.abc import Iterable
from datetime import date, timedelta
from functools import lru_cache
from typing import NamedTuple

from retrieval.records.documents import Document
from retrieval.text.dates import MONTHS, Period, any_of, find_dates, read_date
from retrieval.text.numbers import read_amount
from retrieval.text.periods import FISCAL, LATEST, is_annual

ORDINALS = ("first", "second", "third", "fourth")
_ORDINAL = "|".join((*ORDINALS, "1st", "2nd", "3rd", "4th"))
_LENGTH = re.compile(
    r"\b(?:(?:first |last )?(?P<count>\d\d?|three|six|nine|twelve|thirteen)[- ](?P<of>month|week)s?(?: period)?"
    r"|(?P<quarter>quarter(?:ly|s)?)|(?P<half>half[- ]year|(?:first )?half)"
    r"|(?:full[- ]|\d[- ])?(?<!per )(?<!of the )(?<!of )(?<!in )(?<!prior )years?|FYs?|annual)\b(?: end(?:ed|ing))?",
    re.IGNORECASE,
)
_QUARTER = re.compile(
    rf"\bQ([1-4])\b|\b({_ORDINAL})(?:[- ](?:fiscal )?quarters?\b|(?= (?:and|to) (?:the )?(?:{_ORDINAL}) quarter))", re.I
)
_DAY = re.compile(rf"\b(?:({any_of(MONTHS)})\.? (\d\d?)|(\d\d?) ({any_of(MONTHS)}))\b", re.IGNORECASE)
_RANGE = re.compile(r"\d ?(?:[-–]|to|through) ?\D{0,12}\d|between", re.IGNORECASE)
_SEQUENTIAL = re.compile(r"quarter.o(?:ver|n).quarter|sequential(?:ly)?|(?:previous|prior|preceding) quarter", re.I)
_YEARLY = re.compile(
    r"year.o(?:ver|n).year|\bYoY\b|(?:from|to|with|versus|vs\.?) (?:the )?(?:last|prior|previous) year", re.I
)
_YEAR_BEFORE = re.compile(
    r"\b(?:(?:a|one|the) year (?:ago|earlier|before)|(?:the )?(?:prior|previous)[- ]year)\b", re.I
)
_JOINT = (
    r"(?:\b(?:in|for|of|from|to|and|at|as|on|the|between|over|during|fiscal|financial|compared|with|vs|versus)\b"
    r"|[\s,–-])"
)
_QUARTER_OF_A_YEAR = timedelta(days=365.25 / 4)
# A year of 52 or 53 weeks ends on another day each time.
_SLACK = timedelta(days=7)


class Time(NamedTuple):
    """As much as is known. `year` and `quarter` are what the document calls them; a balance has no `months`."""

    year: int | None = None
    quarter: int | None = None
    end: date | None = None
    months: int | None = None
    words: str = ""

    @property
    def is_dated(self) -> bool:
        return bool(self.year or self.quarter)

    @property
    def order(self) -> tuple[int, int, date]:
        return self.year or 0, self.quarter or 4, self.end or date.min


class Times(NamedTuple):
    """What a text says of time. `rest` is the text without those words."""

    each: tuple[Time, ...]
    months: int | None
    rest: str
    text: str

    @property
    def is_range(self) -> bool:
        return len(self.each) == 2 and bool(_RANGE.search(self.text))

    @property
    def is_latest(self) -> bool:
        return bool(LATEST.search(_YEARLY.sub(" ", self.text)))

    @property
    def says_when(self) -> bool:
        return bool(self.each or self.months) or self.is_latest or self.is_a_year_back

    @property
    def is_a_year_back(self) -> bool:
        """Before the newest figure. "Last year" is the latest whole year, but "Q2 last year" is not the latest Q2."""
        is_last = self.months == 3 or any(time.quarter for time in self.each)
        said = _YEAR_BEFORE.search(self.text) or (is_last and "last year" in self.text.lower())
        return bool(said) and not any(time.year for time in self.each)

    @property
    def is_sequential(self) -> bool:
        return bool(_SEQUENTIAL.search(self.text))


@lru_cache(maxsize=20_000)
def read_times(text: str) -> Times:
    rest = _YEAR_BEFORE.sub(" ", _YEARLY.sub(" ", _SEQUENTIAL.sub(" ", text)))
    periods = [period for period in find_dates(rest) if period.last_date]
    times = [_time(period, rest[period.start : period.end]) for period in periods]
    for period in reversed(periods):
        rest = f"{rest[: period.start]}\0{rest[period.end :]}"
    # "June 30 and December 31, 2019" and "the second and third quarter of 2019" name their year once.
    if times and times[0].end and (day := _DAY.search(rest)) and re.match(r",? (?:and|to) \0", rest[day.end() :]):
        times.insert(0, read_times(f"{day[0]} {times[0].year}").each[0])
        rest = rest.replace(day[0], "\0", 1)
    if quarters := [Time(None, _number(match), None, 3, match[0]) for match in _QUARTER.finditer(rest)]:
        whole = [time for time in times if time.quarter]
        years = whole[:1] or times or [Time()]
        times = [
            quarter._replace(year=year.year, end=year.end, words=f"{quarter.words} {year.year or ''}".strip())
            for year in years
            for quarter in quarters
        ] + whole
        rest = _QUARTER.sub("\0", rest)
    months = _months(rest)
    rest = _LENGTH.sub("\0", LATEST.sub("\0", rest))
    # The small words that joined the times go with them.
    rest = re.sub(rf"(?i){_JOINT}*\0(?:{_JOINT}*\0)*", " ", rest)
    each = tuple(dict.fromkeys(time._replace(months=time.months or months) for time in times))
    return Times(each, months, " ".join(rest.split()), text)


def time_of(texts: Iterable[str], document: Document) -> Time:
    """A cell's time, each part from the first text that gives it: "2031" may stand under "Quarter ended June 30,"."""
    read = [times for times in map(read_times, texts) if len(times.each) < 2]
    named = [times.each[0] for times in read if times.each]
    time = next((time for time in named if time.year), Time())
    quarters = (each for each in named if each.quarter and each.year in (None, time.year) and not time.end)
    quarter = next(quarters, Time())
    months = time.months or quarter.months or next((times.months for times in read if times.months), None)
    months = 3 if quarter.quarter and months == 12 else months
    day = next((day for times in read if (day := _DAY.search(times.rest)) and times.rest.endswith(f"{day[0]},")), None)
    if day and time.year and not time.end and (dated := read_times(f"{day[0]}, {time.year}").each):
        time = dated[0]
    words = time.words if quarter.year else f"{quarter.words} {time.words}".strip()
    return _in_calendar(Time(time.year, quarter.quarter, time.end, months, words), document)


def own_time(document: Document) -> Time:
    """The period that the document reports on."""
    stated, end = read_date(document.period), document.period_end
    if end is None:
        return Time()
    if stated and stated.precision in ("quarter", "half"):
        return _time(stated, document.period)._replace(end=end)
    if is_annual(document):
        return Time(stated.last[0] if stated else end.year, 4, end, 12, document.period)
    return Time(end.year, None, end, _months(document.period), document.period)


def is_asked(asked: Time, time: Time, document: Document, question: str) -> bool:
    """Never a quarter for a year, nor a year for a quarter."""
    own = own_time(document)
    if asked.months and time.months and asked.months != time.months:
        return False
    if (asked.months or 12) < 12 and not time.months and not time.end:
        return False
    if asked.end:
        slack = _SLACK if time.months or own.end else timedelta()
        return abs(asked.end - time.end) <= slack if time.end else asked.end.year == time.year
    if asked.quarter:
        quarter = time.quarter or (time.end and _calendar_quarter(time.end))
        return quarter == asked.quarter and asked.year in (None, time.year)
    if asked.year is None:
        return True
    if (asked.months or 12) == 12:
        return asked.year == time.year and (time.months == 12 or (not time.months and time.quarter in (None, 4)))
    # Months of a year that is named ahead of the calendar may be meant either way.
    return asked.year == time.year and bool(FISCAL.search(question) or not time.end or time.end.year >= asked.year)


def _in_calendar(time: Time, document: Document) -> Time:
    """A fiscal year ends when the document says: its own period ties the names of years and quarters to days."""
    own = own_time(document)
    if not (time.year and own.year and own.end and abs(time.year - own.year) < 50):
        return time
    if time.end is None:
        quarter = time.quarter or (4 if time.months == 12 else own.quarter)
        ahead = 4 * (time.year - own.year) + ((quarter or 0) - own.quarter if own.quarter else 0)
        months = time.months or (12 if quarter == 4 else None)
        return time._replace(quarter=quarter, end=own.end + ahead * _QUARTER_OF_A_YEAR, months=months)
    if own.quarter is None:
        return time._replace(quarter=time.quarter or (None if time.months == 12 else _calendar_quarter(time.end)))
    year, quarter = divmod(4 * own.year + own.quarter - 1 + round((time.end - own.end) / _QUARTER_OF_A_YEAR), 4)
    return time._replace(year=year, quarter=quarter + 1)


def _time(period: Period, words: str) -> Time:
    if period.precision in ("quarter", "half"):
        return Time(period.last[0], period.last[1] // 3, None, 3 if period.precision == "quarter" else 6, words)
    end = period.last_date if period.precision in ("day", "month") else None
    # A year of whole weeks may run into January.
    return Time(period.last[0] - ((1, 1) < period.last[1:] <= (1, 4)), None, end, None, words)


def _calendar_quarter(end: date) -> int:
    return ((end - _SLACK).month + 2) // 3


def _number(quarter: re.Match[str]) -> int:
    word = (quarter[1] or quarter[2]).lower()
    return int(word[0]) if word[0].isdigit() else ORDINALS.index(word) + 1


def _months(text: str) -> int | None:
    lengths = list(_LENGTH.finditer(text))
    # "The first nine months of the fiscal year" are no year.
    length = next((match for match in lengths if match.lastgroup), next(iter(lengths), None))
    if length and length["count"] and (count := read_amount(length["count"])):
        return int(count.value) if length["of"].lower() == "month" else round(int(count.value) * 12 / 52)
    return length and (3 if length["quarter"] else 6 if length["half"] else 12)
