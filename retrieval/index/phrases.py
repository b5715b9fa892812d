"""Quoted phrases in a keyword query, which a passage must contain word for word."""

import re
from collections.abc import Sequence

from retrieval.index.context import SearchContext
from retrieval.index.scope import Scope
from retrieval.text.words import fold, terms, tokens

# A quote mark that opens must not follow a word: the one in `5" disk` means inches.
_QUOTED = re.compile(r'(?<![A-Za-z0-9])["“„「«]([^"“”„「」«»]+)["”“」»]')


def quoted_phrases(query: str) -> list[str]:
    return [phrase.strip() for phrase in _QUOTED.findall(query) if _words(phrase).strip()]


def scope_with_phrases(context: SearchContext, phrases: Sequence[str], fields: Sequence[str]) -> Scope:
    scope, tables = context.scope, context.tables
    for phrase in phrases:
        candidates = tables.passages.get(id_ for id_ in tables.passages.with_terms(terms(phrase)) if id_ in scope)
        documents = tables.documents.metadata(list({passage.document_id for passage in candidates.values()}))
        wanted, holding = _words(phrase), []
        for passage in candidates.values():
            texts = {
                "content": (passage.content,),
                "title": (documents[passage.document_id].title, *passage.headings),
                "tags": documents[passage.document_id].tags,
            }
            if any(wanted in _words(text) for field in fields for text in texts[field]):
                holding.append(passage.id)
        scope = scope.narrowed(holding)
    return scope


def _words(text: str) -> str:
    """Unstemmed words between spaces, so that one text is in another only on word boundaries."""
    spans = {token.start: token.end for token in reversed(list(tokens(text)))}
    return f" {' '.join(fold(text[start:end]) for start, end in sorted(spans.items()))} "
