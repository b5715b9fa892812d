"""Passages that are a document's packaging. Full of its names, they match questions that they cannot answer."""

import re
from collections.abc import Collection

from retrieval.records.documents import Document, Passage
from retrieval.text.words import terms

_FEWEST_TERMS = 5
_SHORT_PASSAGE = 200
_FEWEST_PASSAGES = 10
_SHORT_LINE = 60
_PACKAGING = re.compile(r"signatures?|certifications?(?: of .*)?|(?:table of )?contents|(?:exhibit )?index", re.I)
_CERTIFIED = re.compile(r"I, (?<![^\n]I, )[^,\n]{3,40}, (?:hereby )?(?:certify|declare|confirm)")
_SIGNATURE = re.compile(r"(?<![^\s:])/s/ ?[A-Z]")
# A signature under more words than this ends a letter or a clause, which has something to say.
_LONGEST_SIGNING = 400


def is_boilerplate(passage: Passage, document: Document, asked: Collection[str]) -> bool:
    """A few words, a report's cover, a list of contents or a signed statement; unless the query is for just that."""
    if document.passages < _FEWEST_PASSAGES:
        return False
    is_short = not passage.table and len(passage.content) < _SHORT_PASSAGE
    if is_short and len(held := terms(passage.content)) < _FEWEST_TERMS:
        return set(held) != set(asked)
    heading = passage.headings[-1] if passage.headings else ""
    lines = [line for line in passage.content.split("\n") if line]
    is_listed = len(lines) > 2 and not passage.table and sum(map(len, lines)) < _SHORT_LINE * len(lines)
    is_cover = bool(document.subject) and passage.page == 1 and (is_listed or re.search("[☐☒☑]", passage.content))
    is_signed = (signature := _SIGNATURE.search(passage.content)) and signature.start() < _LONGEST_SIGNING
    is_packaging = is_cover or _PACKAGING.fullmatch(heading) or is_signed or _CERTIFIED.search(passage.content)
    return bool(is_packaging) and not set(asked) <= {*terms(passage.content), *terms(heading)}
