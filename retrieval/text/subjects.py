"""The names of those whom documents are about, and the words that only say what a document is."""

import re

from retrieval.text.dates import any_of
from retrieval.text.language import word_groups


def _listed(label: str) -> frozenset[str]:
    return frozenset(word for first, *words in word_groups("document_words") if first == label for word in words)


KINDS = _listed("kind")
QUALIFIERS = _listed("qualifier") | _listed("ordinal")
_FORM = rf"(?i:{any_of(_listed('legal'))})\b\.?"
_LEGAL_FORM = re.compile(rf"(?<=[\w.]),? {_FORM}(?:,? {_FORM})?(?![\w'’-])")
_ENDINGS = re.compile(rf"(?:,? (?:{_FORM}|(?i:{any_of(_listed('group'))})(?!\w)))+$")


def legal_form(name: str) -> re.Match[str] | None:
    """The "Inc." or "plc" that ends a company's name."""
    return _LEGAL_FORM.search(name)


def short_name(subject: str) -> str:
    """As people say it: "Fjord" for "The Fjord Group plc"."""
    return re.sub(r"(?i)^the ", "", _ENDINGS.sub("", subject)) or subject
