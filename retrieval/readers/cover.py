"""What a document's opening says it is: whom it is about, the time that it covers, and what to call it."""

import re
from collections import Counter
from collections.abc import Sequence
from datetime import date
from itertools import islice
from typing import NamedTuple

from retrieval.readers.labels import looks_like_title
from retrieval.records.documents import Block, Metadata
from retrieval.text.dates import MONTHS, Period, find_dates, read_date
from retrieval.text.periods import FISCAL
from retrieval.text.subjects import KINDS, QUALIFIERS, legal_form, short_name
from retrieval.text.words import has_digit, has_word

_OPENING_BLOCKS = 40
_TOP_LINES = 6
_SAMPLE_CHARACTERS = 200_000
_LONGEST_LINE = 120
_ENDED = re.compile(
    r"(?:quarter(?:ly period)?|(?:fiscal |financial |half[- ])?year|\w+[- ](?:months|weeks)|period)(?: period)?"
    r" (?:ended|ending|to)(?: on)?:? $",
    re.IGNORECASE,
)
_ENDED_ON = re.compile(r"(?i)\bend(?:ed|ing)\b")
_OPENING_CHARACTERS = 5_000
_DAYS_A_YEAR = 366
_CLOSES = re.compile(r"\.?$|\.? (?:or\b|[^a-z])")
_DATE_LINE = re.compile(r"(?:(?:dated?|held(?: on)?|as (?:of|at)|period|\w+day):?,? )?\W*", re.IGNORECASE)
_SAYS_NOTHING = re.compile(r"(?:scan(?:ned)?|img|image|doc(?:ument)?|file|untitled|download|export)[\W\d_]*", re.I)


class _Covered(NamedTuple):
    period: str = ""
    end: date | None = None


def is_identifier(name: str) -> bool:
    """What a program calls a file, such as "0001-23-000077", a UUID or "scan0042"."""
    letters = re.sub(r"\b[0-9a-f-]{8,}\b", "", name, flags=re.IGNORECASE)
    is_number = sum(map(str.isdigit, name)) > 4 and not has_word(letters)
    is_date = any(found.end - found.start == len(name) for found in find_dates(name))
    return (is_number and not is_date) or bool(_SAYS_NOTHING.fullmatch(name))


def described(metadata: Metadata, blocks: Sequence[Block], file_stem: str, running: Sequence[str] = ()) -> Metadata:
    """With the subject, period and title that it lacks. `running` is the text of its headers and footers."""
    lines = _opening_lines(blocks)
    text = "\n".join(block.text for block in islice(blocks, 3000))[:_SAMPLE_CHARACTERS]
    covered = _Covered(metadata.period, metadata.period_end)
    if not any(covered):
        covered = _period(metadata.title, lines, running, text) or _named_period(file_stem) or covered
        covered = _with_stated_end(covered, text)
    subject = metadata.subject or _subject(metadata.title, lines, running, text, is_report=any(covered))
    title = _title(metadata.title, subject, covered.period, lines, text)
    if not title and is_identifier(file_stem) and lines and looks_like_title(lines[0]):
        title = lines[0]
    update = {"title": title or file_stem, "subject": subject, "period": covered.period, "period_end": covered.end}
    return metadata.model_copy(update=update)


def _opening_lines(blocks: Sequence[Block]) -> list[str]:
    """The first page, or the first paragraphs, with their headings."""
    opening = [block for block in blocks[:_OPENING_BLOCKS] if block.page == blocks[0].page]
    lines = (line for block in opening for line in (*block.headings, *([] if block.row else block.text.split("\n"))))
    return list(dict.fromkeys(filter(None, lines)))


def _words(line: str) -> list[str]:
    return re.findall(r"[\w&'’.-]+", line)


def _names_a_kind(line: str) -> bool:
    return len(line) <= _LONGEST_LINE and any(word.lower().strip(".") in KINDS for word in _words(line))


def _period(title: str, lines: list[str], running: Sequence[str], text: str) -> _Covered | None:
    heads = [line for line in (title, *lines[:_TOP_LINES], *running) if _names_a_kind(line) and line[-1] != "."]
    named = next(filter(None, map(_named_period, heads)), None)
    for at, line in enumerate((*lines, *running)):
        days = [found for found in find_dates(line) if found.precision in ("day", "month")]
        # The earlier of two periods is the one that a report compares itself with.
        for found in sorted((day for day in days if _ENDED.search(line[: day.start])), key=lambda day: day.last)[-1:]:
            ended = _ENDED.search(line[: found.start])
            # A sentence may speak of any period. Only a line of the cover, or a report's first words, state its own.
            is_stated = ended and line[: ended.start()].lower().endswith("for the ") and _CLOSES.match(line, found.end)
            if ended and (is_stated or (len(line) <= _LONGEST_LINE and line[-1] != ".") or (heads and at < _TOP_LINES)):
                is_quarter = re.match(r"quarter|(?:three|3|13)\b", ended[0], re.IGNORECASE)
                label = named.period if named and named.period[0] in "QHF" else ""
                label = label or (_main_quarter(text, found) if is_quarter else "")
                return _Covered(label or ended[0].capitalize() + line[found.start : found.end], found.last_date)
    return named or next(filter(None, map(_date_line, lines[:_TOP_LINES])), None)


def _with_stated_end(covered: _Covered, text: str) -> _Covered:
    """A name such as "fiscal 2030" is read by the calendar, until the opening says on which day that time ended."""
    named = read_date(covered.period)
    if not (named and covered.end and named.precision in ("quarter", "half", "year")):
        return covered
    opening = text[:_OPENING_CHARACTERS]
    days = [
        day for day in find_dates(opening) if day.precision == "day" and _ENDED_ON.search(opening[: day.start][-12:])
    ]
    ends = [day.last_date for day in days if day.last_date and abs((day.last_date - covered.end).days) < _DAYS_A_YEAR]
    return covered._replace(end=ends[0]) if ends and covered.end == named.last_date else covered


def _is_sentence(line: str) -> bool:
    return line.endswith(".") and not re.match(r"(?i)for the", line)


def _named_period(name: str) -> _Covered | None:
    """The one period in a title or a file's name. A year alone counts only beside a word such as "report"."""
    spaced = name.replace("_", " ")
    takes_year = _names_a_kind(spaced.replace("-", " ")) or "FY" in spaced
    found = [period for period in find_dates(spaced) if period.precision != "year" or takes_year]
    exact = [period for period in found if period.precision != "year"] or found
    if len(exact) != 1 or exact[0].last[0] - exact[0].first[0] > 1:
        return None
    return _Covered(_label(spaced, exact[0]), exact[0].last_date)


def _date_line(line: str) -> _Covered | None:
    found = find_dates(line) if len(line) < 50 else []
    if len(found) != 1 or found[0].precision in ("year", "years"):
        return None
    is_alone = _DATE_LINE.fullmatch(line[: found[0].start] + line[found[0].end :])
    return _Covered(_label(line, found[0]), found[0].last_date) if is_alone else None


def _label(text: str, period: Period) -> str:
    words = text[period.start : period.end]
    if period.precision not in ("quarter", "half"):
        return words
    year, part = period.key.split("-")
    return f"{part} {'FY' if FISCAL.search(words) else ''}{year}"


def _main_quarter(text: str, end: Period) -> str:
    """What a report calls its own quarter. It speaks of the same quarter a year before about as often."""
    quarters = [found for found in find_dates(text) if found.precision == "quarter"]
    quarters = [found for found in quarters if abs(found.first[0] - end.first[0]) <= 1]
    counts = Counter(found.key for found in quarters)
    lengths = Counter(
        word.lower() for word in re.findall(r"(?i)\b(three|six|nine)[ -]months? (?:periods? )?ended", text)
    )
    if lengths["three"] > 2:
        # The figures for the year so far tell the quarter more surely than the number of its mentions.
        longer = max(("six", "nine"), key=lengths.__getitem__)
        number = {"six": "2", "nine": "3"}[longer] if lengths[longer] > lengths["three"] / 5 else "1"
        counts = Counter({key: count for key, count in counts.items() if key[-1] == number})
    if not counts:
        return ""
    commonest, most = counts.most_common(1)[0]
    key = max(key for key, count in counts.items() if key[-1] == commonest[-1] and count >= most / 3)
    return Counter(_label(text, found) for found in quarters if found.key == key).most_common(1)[0][0]


def _subject(title: str, lines: list[str], running: Sequence[str], text: str, is_report: bool) -> str:
    """A name on the cover that the text goes on using. A publisher or an auditor is named once."""
    parts = [part.strip() for line in running for part in re.split(r"[|•·]", line)]
    heads = [line for line in (title, *lines, *parts) if 0 < len(line) <= _LONGEST_LINE]
    names = [name for line in heads if (name := _leading_name(line))]

    def mentions(name: str) -> int:
        pattern = rf"\b{re.escape(short_name(name))}\b"
        return len(re.findall(pattern, "\n".join((text, title, *running)), re.IGNORECASE))

    companies = [name for name in names if legal_form(name) and mentions(name) >= (1 if is_report else 4)]
    if companies:
        return _as_in_text(max(companies, key=mentions), text)
    # The title of a form names the form.
    is_listing = sum(": " in line and not line.endswith(".") for line in lines[: 2 * _TOP_LINES]) >= _TOP_LINES
    if is_listing or not is_report or not any(map(_names_a_kind, (title, *lines[:_TOP_LINES]))):
        return ""

    prose = "\n".join(line for line in text.split("\n") if line not in heads)
    top = [(line, _leading_name(line)) for line in (title, *lines[:_TOP_LINES], *parts) if line in heads]
    names = [_as_used(name, prose) for line, name in top if name and (_names_a_kind(line) or mentions(name) > 1)]
    found = (name for name in names if _is_name(name, text))
    return _as_in_text(next(found, ""), text)


def _as_used(name: str, prose: str) -> str:
    """A headline goes on from the name with a verb. The name is as much of it as the prose writes with capitals."""
    words = name.split()
    for start in (" ".join(words[:count]) for count in range(len(words), 0, -1)):
        spellings = re.findall(rf"\b{re.escape(start)}(?!\w)", prose, re.IGNORECASE)
        if any(not each.split()[-1].islower() for each in spellings):
            return start
    return name


def _leading_name(line: str) -> str:
    """The capitalised words that a line begins with, if the rest only says what the document is."""
    if company := legal_form(line):
        name, rest = line[: company.end()], line[company.end() :]
    else:
        cut = next(
            (word.start() for word in re.finditer(r"[^\s:,|–—]+|[:,|–—]", line) if _ends_name(word[0])), len(line)
        )
        name, rest = line[:cut].strip(" -"), line[cut:]
    words = _words(name)
    is_capitalised = words and all(
        not word.islower() or word in QUALIFIERS or legal_form(f"A {word}") for word in words
    )
    says_more = rest.strip(" .") and not (_names_a_kind(rest) or find_dates(rest) or rest.isupper())
    is_label = any(word.lower() in KINDS or word.lower() in ("by", "for", "to") for word in words) or re.search(
        "[:©]", name
    )
    return name if is_capitalised and len(words) <= 7 and not (says_more or is_label or _is_sentence(rest)) else ""


def _ends_name(word: str) -> bool:
    lower = word.lower()
    if lower in ("and", "of", "the", "&"):
        return False
    return (
        (word.islower() and len(word) > 3)
        or lower in KINDS
        or lower in QUALIFIERS
        or lower in MONTHS
        or not word[0].isalpha()
        or has_digit(word)
    )


def _is_name(name: str, text: str) -> bool:
    """ "Safety" in "Safety Report" is a topic, which the text writes in small letters. A name keeps its capitals."""
    spelled = re.findall(rf"\b{re.escape(name)}\b", text, re.IGNORECASE)
    is_used = len(spelled) > 1 or " " in name
    return is_used and name.lower() not in QUALIFIERS and not any(each.islower() for each in spelled)


def _as_in_text(words: str, text: str) -> str:
    """A cover's capitals are its style, and not the spelling."""
    if not words.isupper():
        return words
    spelled = Counter(each for each in re.findall(re.escape(words), text, re.IGNORECASE) if each[0].isupper())
    return next((each for each, _ in spelled.most_common() if not each.isupper()), words)


def _title(title: str, subject: str, period: str, lines: list[str], text: str) -> str:
    """ "Annual Report", or a company's name alone, does not tell one document from the next."""
    if not (subject and period):
        return title
    is_subject = title.casefold() == subject.casefold()
    if title and not is_subject and not _is_kind(title):
        return title
    kind = _as_in_text(title if title and not is_subject else next(filter(_is_kind, lines), ""), text)
    return f"{subject} {kind}".strip() + ("" if find_dates(kind) else f", {period}")


def _is_kind(line: str) -> bool:
    words = [word.lower() for word in _words(line)]
    is_general = all(word in KINDS or word in QUALIFIERS or has_digit(word) for word in words)
    return is_general and len(words) <= 6 and _names_a_kind(line)
