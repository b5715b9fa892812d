"""Metadata from the fields that a file states: front matter, JSON or document properties."""

import re
from collections.abc import Mapping, Sequence
from datetime import date, datetime
from typing import Any

from retrieval.readers.cover import described, is_identifier
from retrieval.readers.decoding import clean_line
from retrieval.records.documents import Block, Metadata
from retrieval.text.dates import read_date
from retrieval.text.words import terms

_NAME_SUFFIX = re.compile(
    r"(?:inc|ltd|llc|llp|plc|co|corp|gmbh|ag|s\.a|n\.v|l\.p|limited|jr|sr|ii|iii|iv|ph\.?d|m\.?d|esq|et al)\.?",
    re.IGNORECASE,
)
_INITIALS = re.compile(r"(?:[A-Z]\.[ -]?)+")
_GIVEN_NAMES = re.compile(r"\S+(?: [A-Z]\.?)*")
_SURNAME = re.compile(r"(?:(?:van|von|de|der|den|da|di|du|la|le) )*\S+", re.IGNORECASE)
_ORGANISATION = re.compile(
    r"\b(?:department|ministry|office|bureau|university|institute|committee|commission|council|agency|centre|center"
    r"|school|association|organi[sz]ation|administration|company|foundation|society)\b",
    re.IGNORECASE,
)
_PLACEHOLDER = re.compile(
    r"\(?(?:untitled.*|anonymous|unknown|unspecified|none|user|admin(?:istrator)?|owner|author|title|document ?\d*"
    r"|(?:word document|powerpoint presentation)|(?:microsoft office|windows) user|python-docx|openpyxl"
    r"|(?:book|presentation|slide|sheet|layout|workbook) ?\d*|normal(?:\.dotm?)?|blank.*|print"
    r"|(?:.* )?template(?: .{0,12})?|(?:[a-z]:\\|file:|/).*"
    r"|click to .*|\[.*\]|<.*>|(?:your |insert )?(?:document |report )?title(?: goes)? here"
    r"|microsoft \w+ - .*|.*\.(?:docx?|pdf|dvi|tex|indd|qxd|rtf|txt|pptx?|xlsx?|odt))\)?",
    re.IGNORECASE,
)
# Keys of `fields` that no file can state.
RUNNING_TEXT = "\0running text"
_FROM_PROPERTIES = "\0from properties"
# What `read_metadata` makes use of. Any other key is a field.
METADATA_KEYS = frozenset(
    "title author authors date created created_at published year type domain tags keywords confidence authority "
    "subject period period_end".split()
)
_WIKI_LINK = re.compile(r"\[\[(?:[^][]*[|/])?([^][]+)\]\]")
_OPENING_BLOCKS = 100
_DAY_OR_MONTH_FIRST = re.compile(r"(\d\d?)[/-](\d\d?)[/-]\d{2,4}\b")


def read_metadata(fields: Mapping[str, object], *, title: str, type: str) -> tuple[Metadata, list[str]]:
    """The metadata, with `title` and `type` as defaults, and a warning for each value that cannot be used."""
    stated = {str(key).strip().lower(): value for key, value in fields.items() if value not in (None, "", [])}
    values: dict[str, Any] = {
        "title": _text(stated.get("title")) or title,
        "authors": split_authors(stated.get("authors") or stated.get("author")),
        "type": _text(stated.get("type")) or type,
        "domain": _text(stated.get("domain")),
        "subject": _text(stated.get("subject")),
        "period": _text(stated.get("period")),
        "tags": _tags(stated.get("tags") or stated.get("keywords")),
    }
    warnings = []
    for field, keys, parse in (
        ("created", ("created", "date", "created_at", "published", "year"), _date),
        ("period_end", ("period_end",), _date),
        ("confidence", ("confidence",), _fraction),
        ("authority", ("authority",), _fraction),
    ):
        if key := next((key for key in keys if key in stated), None):
            try:
                values[field] = parse(_text(stated[key]))
            except ValueError as error:
                warnings.append(f'The {key} "{_text(stated[key])}" was left out: {error}.')
    if period := read_date(values["period"]):
        values.setdefault("period_end", period.last_date)
    return Metadata(**values), warnings


def other_fields(stated: Mapping[str, object]) -> list[tuple[str, str]]:
    """The keys that are no metadata, and those one level under them, with their values."""
    pairs = []
    for key, value in stated.items():
        if key.strip().lower() not in METADATA_KEYS and not key.startswith("\0"):
            inner = value.items() if isinstance(value, Mapping) else [("", value)]
            pairs += [(f"{key} {name}", _WIKI_LINK.sub(r"\1", _text(each))) for name, each in inner]
    return pairs


def describe(
    fields: Mapping[str, object], blocks: Sequence[Block], *, title: str, file_stem: str, type: str
) -> tuple[Metadata, list[str]]:
    """As `read_metadata`, with what the text itself says. `title` is the one that is printed in it, if any."""
    stated = _text(fields.get("title"))
    if title and fields.get(_FROM_PROPERTIES) and not _is_echoed(stated, title, blocks, file_stem):
        fields = {**fields, "title": None}
    metadata, warnings = read_metadata(fields, title=title, type=type)
    running = fields.get(RUNNING_TEXT)
    return described(metadata, blocks, file_stem, running if isinstance(running, list) else ()), warnings


def _is_echoed(stated: str, printed: str, blocks: Sequence[Block], file_stem: str) -> bool:
    """A title in the properties may be that of the template, or of last year's report that this was copied from."""
    opening = (part for block in blocks[:_OPENING_BLOCKS] for part in (*block.headings, block.text))
    wanted, found = set(terms(stated)), set(terms(" ".join((printed, file_stem, *opening))))
    years = [set(re.findall(r"\b(?:19|20)\d\d\b", each)) for each in (stated, printed)]
    return 2 * len(wanted & found) >= len(wanted) and not (all(years) and years[0].isdisjoint(years[1]))


def without_placeholders(fields: Mapping[str, str | None]) -> dict[str, object]:
    """Document properties without what programs fill in by themselves, such as "Untitled" or "Administrator"."""
    kept = {key: value for key, value in fields.items() if value and not _PLACEHOLDER.fullmatch(value.strip())}
    if is_identifier(kept.get("title", "").strip()):
        # The service that numbered the file also gave its own name as the author.
        kept = {key: value for key, value in kept.items() if key not in ("title", "author")}
    return {**kept, _FROM_PROPERTIES: True}


def split_authors(value: object) -> tuple[str, ...]:
    """A list as it is; a string split into names, where "Acme, Inc." and "Curie, Marie" are one each."""
    if isinstance(value, list | tuple):
        names = [_text(item) for item in value]
    elif ";" in (text := _text(value)):
        names = [name.strip() for name in text.split(";")]
    else:
        names = _split_at_commas(text)
    return tuple(dict.fromkeys(name for name in names if name))


def _split_at_commas(text: str) -> list[str]:
    parts = [part.strip() for part in text.split(",") if part.strip()]
    if len(parts) == 2 and _SURNAME.fullmatch(parts[0]) and _GIVEN_NAMES.fullmatch(parts[1]):
        return [text]
    if 0 < sum(bool(_ORGANISATION.search(part)) for part in parts) < len(parts):
        return [text]
    names: list[str] = []
    for part in parts:
        if names and (_NAME_SUFFIX.fullmatch(part) or _INITIALS.fullmatch(part)):
            names[-1] += f", {part}"
        else:
            names.append(part.removeprefix("and ").removeprefix("& ") if names else part)
    last_two = re.split(" and | & ", names[-1]) if names else []
    if len(last_two) == 2 and all(" " in name for name in last_two) and not _ORGANISATION.search(names[-1]):
        names[-1:] = last_two
    return names


def _text(value: object) -> str:
    if isinstance(value, Mapping):
        return _text(value.get("name"))
    if isinstance(value, list | tuple):
        # YAML aliases can nest lists without end, so only the first level counts.
        return ", ".join(_text(item) for item in value if not isinstance(item, list | tuple))
    return "" if value is None else clean_line(str(value))


def _tags(value: object) -> tuple[str, ...]:
    tags = map(_text, value if isinstance(value, list | tuple) else re.split("[,;]", _text(value)))
    return tuple(dict.fromkeys(tag for tag in tags if tag))


def _fraction(text: str) -> float:
    match = re.fullmatch(r"(\d*[.,]?\d+) ?(%?)", text)
    number = float(match[1].replace(",", ".")) / (100 if match[2] else 1) if match else -1
    if not 0 <= number <= 1:
        raise ValueError("write a number from 0 to 1")
    return number


def _date(text: str) -> date:
    from dateutil import parser

    match = _DAY_OR_MONTH_FIRST.match(text)
    if match and int(match[1]) != int(match[2]) and max(int(match[1]), int(match[2])) <= 12:
        raise ValueError("day and month cannot be told apart, so write it as YYYY-MM-DD")
    day_first = bool(re.match(r"\d\d?\.", text))
    try:
        parsed = parser.parse(re.sub("[年月]", "-", text).rstrip("日-"), default=datetime.min, dayfirst=day_first)
    except (ValueError, OverflowError):
        parsed = datetime.min
    if parsed.year == datetime.min.year:
        raise ValueError("write it as YYYY-MM-DD")
    return parsed.date()
