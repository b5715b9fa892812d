"""The names of those whom documents are about, and the words that only say what a document is."""

import re

from retrieval.text.dates import any_of
from retrieval.text.keys import word_lists

# What a document calls whoever it is about. The extractor resolves these, and questions are worded with the first.
ITS_SUBJECT = "the company"
SELF_NAMES = ("the Company", "we", "our")

_LISTS = word_lists("document_words")
KINDS = _LISTS["kind"]
QUALIFIERS = _LISTS["qualifier"] | _LISTS["ordinal"]
_FORM = rf"(?i:{any_of({word.rstrip('.') for word in word_lists('names')['legal'] | _LISTS['legal']})})\b\.?"
_LEGAL_FORM = re.compile(rf"(?<=[\w.]),? {_FORM}(?:,? {_FORM})?(?![\w'’-])")
_ENDINGS = re.compile(rf"(?:,? (?:{_FORM}|(?i:{any_of(_LISTS['group'])})(?!\w)))+$")


def legal_form(name: str) -> re.Match[str] | None:
    """The "Inc." or "plc" that ends a company's name."""
    return _LEGAL_FORM.search(name)


def short_name(subject: str) -> str:
    """As people say it: "Fjord" for "The Fjord Group plc"."""
    return re.sub(r"(?i)^the ", "", _ENDINGS.sub("", subject)) or subject
