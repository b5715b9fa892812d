"""The reports that a question means by their period: "Q2 2023", "the latest quarter"."""

import re
from collections.abc import Sequence
from datetime import date
from pathlib import PurePath

from retrieval.records.documents import Document
from retrieval.text.dates import Period, find_dates, read_date
from retrieval.text.forms import subject_of
from retrieval.text.subjects import short_name
from retrieval.text.words import fold

LATEST = re.compile(
    r"\b(?:latest|last|most recent|newest|current|this) (?:reported |fiscal |financial )?"
    r"(quarter(?:ly report)?|half(?:[- ]year)?|(?:annual )?report|year|filing|period|results)\b(?! of\b| ended\b)",
    re.IGNORECASE,
)
FISCAL = re.compile(r"fiscal|financial|FY", re.IGNORECASE)


def of_period(documents: Sequence[Document], text: str, is_named: bool) -> list[Document]:
    """None unless every period in the text is some document's own: a report also speaks of earlier ones."""
    asked = find_dates(text)
    if not asked and (latest := LATEST.search(text)):
        # Among other documents, "last year" is only a time, and no name for a report.
        return _latest(documents, latest[1].lower()) if all(map(subject_of, documents)) else []
    found = [[d for d in documents if _covers(d, period, text, is_named)] for period in asked]
    return list({d.id: d for each in found for d in each}.values()) if all(found) else []


def beyond_the_latest(documents: Sequence[Document], text: str) -> str:
    """A notice, if the text asks about a time that begins after the last that these reports cover."""
    reports = [document for document in documents if subject_of(document) and document.period_end]
    if not reports or not (asked := find_dates(text)):
        return ""
    latest = max(reports, key=lambda document: str(document.period_end))
    own, end = read_date(latest.period), (latest.period_end or date.min).timetuple()[:3]
    later = [period for period in asked if period.first > max(end, own.last if own else end)]
    covered = latest.period or latest.period_end
    return f"No report covers {text[later[0].start : later[0].end]}. The latest is for {covered}." if later else ""


def _own_period(document: Document, asked: Period, text: str) -> Period | None:
    """What the document calls its period. A file's name may count by the calendar where the report does not."""
    filed = read_date(PurePath(document.file_name).stem.replace("_", " "))
    stated = read_date(document.period)
    is_calendar = FISCAL.search(document.period) and not FISCAL.search(text) and filed and filed.key == asked.key
    is_vaguer = not stated or (stated.precision != asked.precision and filed and filed.precision == asked.precision)
    return filed if is_calendar or is_vaguer else stated


def _latest(documents: Sequence[Document], kind: str) -> list[Document]:
    """Each subject's own."""
    dated = [document for document in documents if document.period_end]
    if kind.startswith(("year", "annual")):
        dated = [document for document in dated if is_annual(document)]
    elif kind.startswith("quarter"):
        dated = [document for document in dated if not is_annual(document)] or dated
    ends = {fold(short_name(d.subject)): d.period_end for d in sorted(dated, key=lambda d: str(d.period_end))}
    return [document for document in dated if document.period_end == ends[fold(short_name(document.subject))]]


def is_annual(document: Document) -> bool:
    stated = read_date(document.period)
    is_year = re.match(r"(?i)(?:fiscal |financial )?year|(?:twelve|12)[ -]months|5[23][ -]weeks", document.period)
    return bool(is_year or (stated and stated.precision in ("year", "years")))


def _covers(document: Document, asked: Period, text: str, is_named: bool) -> bool:
    if not (end := document.period_end):
        return False
    own = _own_period(document, asked, text)
    if asked.precision in ("quarter", "half"):
        if own and own.precision == asked.precision:
            return own.key == asked.key
        return bool(subject_of(document)) and not is_annual(document) and asked.last[:2] == (end.year, end.month)
    if asked.precision == "day":
        return bool(document.subject) and asked.last_date == end
    # A year goes by the report's own name for it, and a fourth quarter's report covers the year too.
    year = own.last[0] if own and own.precision in ("quarter", "year") else end.year
    closes_year = is_annual(document) or bool(own and own.key.endswith("Q4"))
    return is_named and asked.precision != "month" and closes_year and asked.last[0] == year
