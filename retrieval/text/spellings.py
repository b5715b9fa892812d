"""Extra keyword terms that are the same for every spelling of a date, number, code or compound word.

They are stored beside a passage's ordinary terms.
"""

import re
from collections.abc import Callable, Container, Iterable, Iterator

from retrieval.text.dates import find_dates
from retrieval.text.numbers import find_amounts, read_amount
from retrieval.text.words import Token, terms, tokens

_COMPOUND = re.compile(r"(?<![\w‐‑-])[^\W_]+(?:(?:[-‐‑][^\W_]+){1,2}|[²³])(?![\w‐‑-])")
_CODE = re.compile(r"\b([A-Z]{2,})(\d{2,})\b")
# "The four Ps" are "the 4Ps".
_COUNTED_LETTER = re.compile(r"\b(\w+) ([A-Z]s)\b(?<![AI]s)")
_WRITTEN_NUMBER = re.compile(r"\d[.,'’\s]\d|\d[kKmMbB]|illion|thousand|lakh|crore")
_JOINTS = str.maketrans("²³", "23", "-‐‑")
# What a word counts for in a query, beside the date or number that it is a part of.
_PART_WEIGHT = 0.3
_COMPOUND_WEIGHT = 0.5


def spellings(text: str, *, with_values: bool = True) -> list[Token]:
    """ "2024-03-05" and "2024-03" for "5 March 2024", "1250000" for "1,250,000", "email" for "e-mail"."""
    return [*(_values(text, with_months=True) if with_values else ()), *_compounds(text)]


def indexed_terms(text: str) -> list[str]:
    return [*terms(text), *(token.term for token in spellings(text))]


def query_weights(text: str, known_among: Callable[[Iterable[str]], Container[str]]) -> dict[str, float]:
    """A query's terms. A date or number that the library has counts as a whole: 2024-03-05 is not 2024-05-03."""
    words = [token for token in tokens(text) if not token.is_stop_word]
    values, compounds = list(_values(text, with_months=False)), list(_compounds(text))
    known = known_among(token.term for token in (*values, *compounds))
    values = [value for value in values if value.term in known]
    weights = {token.term: _COMPOUND_WEIGHT for token in compounds if token.term in known}
    for word in words:
        is_part = any(value.start <= word.start < value.end for value in values)
        weights[word.term] = max(weights.get(word.term, 0.0), _PART_WEIGHT if is_part else 1.0)
    return weights | {value.term: 1.0 for value in values}


def _values(text: str, with_months: bool) -> Iterator[Token]:
    for period in (periods := find_dates(text)):
        if period.precision not in ("year", "years"):
            yield Token(period.key.lower(), period.start, period.end)
        if period.precision == "day" and with_months:
            yield Token(period.key[:-3], period.start, period.end)
    for amount in find_amounts(text, periods) if _WRITTEN_NUMBER.search(text) else ():
        digits = f"{abs(amount.value).normalize():f}"
        if len(digits) > 2 and digits not in terms(text[amount.start : amount.end]):
            yield Token(digits, amount.start, amount.end)


def _compounds(text: str) -> Iterator[Token]:
    for match in _COMPOUND.finditer(text):
        if any(map(str.isalpha, match[0])) and len(joined := terms(match[0].translate(_JOINTS))) == 1:
            yield Token(joined[0], *match.span())
    for match in _COUNTED_LETTER.finditer(text):
        if amount := read_amount(match[1]):
            yield Token(terms(f"{amount.value}{match[2]}")[0], *match.span())
    for match in _CODE.finditer(text):
        yield from (Token(term, *match.span()) for term in terms(" ".join(match.groups())))
