"""What a title or a heading says that its passages are about."""

import re
from collections import defaultdict
from collections.abc import Sequence

from retrieval.ingest.extraction.names import find_names, type_by_wording
from retrieval.ingest.extraction.sentences import (
    FINITE_VERBS,
    FUNCTION_WORDS,
    Sentence,
    Span,
    Usage,
    parse,
    split_words,
)
from retrieval.ingest.extraction.terms import find_spans
from retrieval.providers.parser import Parser
from retrieval.records.documents import Chunk
from retrieval.records.extraction import CONCEPT, UNTYPED_NAME
from retrieval.text.keys import WORDS, entity_key, is_filler, singular, without_qualifier

_MAX_TITLE_WORDS = 12
_MAX_HEADING_TERM_WORDS = 6
# A heading that stands under this many others is part of the layout, such as "Key Terms".
_BOILERPLATE_PARENTS = 4

_NUMBERING = re.compile(
    r"""^\W*(?:(?i:chapter|part|section|unit|lesson|module|appendix|article|book|item|note)\s+
    (?:\d[\d.]*[A-Z]?|[IVXLC]+|[A-Z])\b[.:]?
    |[^\W\d]+\s\#?\d+[.:] | \d+(?:\.\d+)+\.? | \d+[.):]?(?=\s) | [IVX]+\. | [A-Z][.)](?=\s\w{2}))[\s\-–—]*""",
    re.VERBOSE,
)
_FRAME = re.compile(
    r"^(?:what (?:is|are)|(?:an )?introduction to|understanding|defining)\s+|\s+(?:defined|explained|revisited)$|\?$",
    re.IGNORECASE,
)
_PARTS = re.compile(r"\s*(?:[:—()]|\s[-–]\s|\b(?:versus|vs)\b\.?)\s*", re.IGNORECASE)
# A file's name, or a label that only counts: "Note 7".
_NO_NAME = re.compile(
    r"\S*_\S*|[a-z\d]+(?:[-.][a-z\d]+)+|[a-z]*\d{1,3}|(?i:untitled\b.*|.*\.(?:pdf|docx?|txt|md|html?|epub|jsonl?|csv|xlsx))"
)


def title_entity(parser: Parser, title: str, usage: Usage) -> Span | None:
    """The name or term that a title is, with the names within it. A sentence or a file's name is none."""
    text = without_qualifier(title.strip())
    words = text.split()
    plain = [word for word in words if word.islower() and word not in FUNCTION_WORDS]
    is_short = len(words) <= _MAX_TITLE_WORDS and (len(words) <= 5 or len(plain) <= 2)
    key = entity_key(text)
    if (
        not (key and is_short)
        or _NO_NAME.fullmatch(text)
        or (is_filler(key) and len(words) > 1 and words[-1].isdigit())
    ):
        return None
    last_is_capital = len(words) > 1 and words[-1][0].isupper()
    if not last_is_capital and usage.is_lower_case(words[0]) and text[1:].islower() and "(" not in title:
        return Span(0, len(text), text.lower(), key)
    whole = Span(0, len(text), text, key, type_by_wording(text) or UNTYPED_NAME)
    # A name within a title may mean something by itself, as "Kansas" does in "2018 Kansas election".
    for *_, name, _ in find_names(split_words(parser, f"of {text} is."), (), usage):
        names = [name, *name.inner] if name else []
        whole.inner += [n for n in names if n.key != key and not all(map(usage.is_ordinary, n.text.split()))]
    return whole


def find_topics(
    parser: Parser, title: str, subject: Span | None, chunks: Sequence[Chunk], usage: Usage
) -> list[list[Span]]:
    """For each chunk, what its nearest heading names; in a document without headings, what the title does."""
    parents = defaultdict(set)
    for chunk in chunks:
        for depth, heading in enumerate(_headings(chunk)):
            parents[heading].add(chunk.headings[:depth])
    if parents.keys() <= {title}:
        if subject is None:
            text = without_qualifier(title.strip())
            return [[] if _NO_NAME.fullmatch(text) else _topics(parser, [text], usage)[text]] * len(chunks)
        # "Springfield, Ohio" is "Springfield" in running text.
        short, comma, qualifier = subject.text.partition(", ")
        is_qualified = comma and all(not word.islower() or word == "of" for word in qualifier.split())
        return [
            [subject, *([Span(0, len(short), short, entity_key(short), subject.type)] if is_qualified else [])]
        ] * len(chunks)
    topics = _topics(
        parser, [heading for heading, under in parents.items() if len(under) < _BOILERPLATE_PARENTS], usage
    )
    if subject:
        topics[title] = [subject]
    return [topics.get(_headings(chunk)[-1], []) if _headings(chunk) else [] for chunk in chunks]


def _headings(chunk: Chunk) -> tuple[str, ...]:
    """A table's caption is no topic."""
    is_captioned = chunk.table is not None and chunk.headings[-1:] == (chunk.table.title,)
    return chunk.headings[:-1] if is_captioned else chunk.headings


def _topics(parser: Parser, headings: Sequence[str], usage: Usage) -> dict[str, list[Span]]:
    parts = {
        heading: [
            sentence
            for part in _PARTS.split(_NUMBERING.sub("", heading))
            if (sentence := _in_running_case(parser, _FRAME.sub("", part), usage)).words
        ]
        for heading in headings
    }
    parse(parser, [sentence for sentences in parts.values() for sentence in sentences])
    return {
        heading: [span for sentence in sentences for span in _named(sentence, usage) if not is_filler(span.key)]
        for heading, sentences in parts.items()
    }


def _in_running_case(parser: Parser, heading: str, usage: Usage) -> Sentence:
    """The heading with only the capitals that its words have in the document's sentences."""

    def recased(match: re.Match[str]) -> str:
        word = match[0]
        if word[1:] != word[1:].lower() and not (heading.isupper() and usage.is_listed(word)):
            return word
        capitals, plain = usage.written[word.capitalize()], usage.written[word.lower()]
        is_name = capitals > 2 * plain if capitals else not usage.is_listed(word) and not word.islower()
        return word.capitalize() if is_name and word.lower() not in FUNCTION_WORDS else word.lower()

    text = re.sub(r"^(?:the|an?)\s+", "", re.sub(r"[^\W\d_]{2,}", recased, heading.strip()), flags=re.IGNORECASE)
    sentence = split_words(parser, text)
    sentence.join(find_names(sentence, (), usage) if sentence.words else ())
    return sentence


def _named(sentence: Sentence, usage: Usage) -> list[Span]:
    find_spans(sentence, usage)
    words = sentence.words
    phrases = [span for span in sentence.spans if not span.is_value and not span.is_adjective]
    if not _is_term(sentence) or (len(words) == 1 and phrases):
        return phrases
    is_name = all(word.unit or word.lower in FUNCTION_WORDS for word in words)
    whole = sentence.span(0, len(words) - 1, UNTYPED_NAME if is_name else CONCEPT)
    if any(word.lower == "and" for word in words):
        return [*phrases, *([whole] if len(words) <= 4 else [])]
    return [whole, *(phrases if any(word.lower == "of" for word in words) else [])]


def _is_term(sentence: Sentence) -> bool:
    words = sentence.words
    small = [word.lower for word in words if word.lower in FUNCTION_WORDS or word.text in ",.!"]
    if len(words) > _MAX_HEADING_TERM_WORDS or small not in ([], ["of"], ["and"], ["to"], ["on"], ["per"]):
        return False
    if words[0].lower in WORDS["empty"] or (len(words) > 3 and any(word.tag in FINITE_VERBS for word in words[1:-1])):
        return False
    if small == ["of"]:
        framing = words[[word.lower for word in words].index("of") - 1].lower
        return not is_filler(entity_key(framing)) and singular(framing) == framing
    is_action = len(words) > 2 and words[0].tag in ("VBG", "VB") and words[0].child("dobj") is not None
    return not is_action and len(words[0].text) < 40 and (len(words) > 1 or words[0].tag in ("VBG", "VB"))
