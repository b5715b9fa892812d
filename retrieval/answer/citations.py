"""Checking a response's citations against its references."""

import re
from collections.abc import Collection, Iterator

from retrieval.records.answer import Flag
from retrieval.text.sentences import sentence_spans

# [2], and the forms that models drift into: [1, 3], [2-4], [^2] and 【2】.
_NUMBERS = r"\d{1,4}(?:\s*[-–,;]\s*\d{1,4})*"
CITATION = re.compile(rf"(?<!\\)[\[【]\^?({_NUMBERS})[\]】]")
_TRAILING = re.compile(rf"(?:\s*{CITATION.pattern})+\.?")
_CODE = re.compile(r"^```.*?(?:^```|\Z)|`[^`\n]+`", re.DOTALL | re.MULTILINE)
# Headings, lead-ins and a table's head claim nothing.
_NO_CLAIM = re.compile(r"#.*|.*[:：][*_]*|(?:[-*+] |\d+\. )?(\*\*|__)[^*_]*[^*_.]\1|[\W\d_]*")
_TABLE_RULE = re.compile(r"[ \t]*\n\|?[ :]*-{2,}[-| :]*$", re.MULTILINE)
_LONGEST_RANGE = 50


def numbers_in(citation: re.Match[str]) -> list[int]:
    numbers: list[int] = []
    for part in re.split("[,;]", citation[1]):
        ends = [int(end) for end in re.split("[-–]", part)]
        numbers += range(ends[0], ends[-1] + 1) if 0 <= ends[-1] - ends[0] <= _LONGEST_RANGE else ends
    return numbers


def cited_numbers(text: str) -> set[int]:
    return {number for citation in CITATION.finditer(_without_code(text)) for number in numbers_in(citation)}


def flag_sentences(response: str, known: Collection[int]) -> tuple[Flag, ...]:
    text, flags = _without_code(response), []
    for start, end in _cited_spans(text):
        numbers = cited_numbers(text[start:end])
        if not numbers.issubset(known):
            flags.append(Flag(sentence=response[start:end], problem="unknown citation", start=start, end=end))
        elif not numbers and not _NO_CLAIM.fullmatch(text[start:end]) and not _TABLE_RULE.match(text, end):
            flags.append(Flag(sentence=response[start:end], problem="no citation", start=start, end=end))
    return tuple(flags)


def _cited_spans(text: str) -> Iterator[tuple[int, int]]:
    """Sentences, each with the citations that follow its full stop."""
    for start, end in sentence_spans(CITATION.sub(lambda citation: " " * len(citation[0]), text)):
        trailing = _TRAILING.match(text, end)
        yield start, trailing.end() if trailing else end


def _without_code(text: str) -> str:
    """The same length, so that offsets hold. `row[1]` cites nothing."""
    return _CODE.sub(lambda code: re.sub(r"[^\n]", "_", code[0]), text)
