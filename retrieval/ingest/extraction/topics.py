"""What a title or a heading says that its passages are about."""

import re
from collections import defaultdict
from collections.abc import Sequence

from retrieval.ingest.extraction.findings import FUNCTION_WORDS, Entity, Sentence, Usage
from retrieval.ingest.extraction.grammar import FINITE_VERBS, beside, child, is_name
from retrieval.ingest.extraction.merging import join_hyphenated, merge
from retrieval.ingest.extraction.names import MAX_NAME_WORDS, as_name, find_names, type_by_wording
from retrieval.ingest.extraction.terms import find_terms
from retrieval.providers.parser import Parser
from retrieval.records.documents import Chunk
from retrieval.records.extraction import CONCEPT, UNTYPED_NAME
from retrieval.text.keys import WORDS, entity_key, is_filler, singular, without_qualifier

_MAX_HEADING_TERM_WORDS = 6
# A heading that stands under this many others is part of the layout, such as "Summary".
_BOILERPLATE_PARENTS = 4

_NUMBERING = re.compile(
    r"""^\W*(?:(?i:chapter|part|section|unit|lesson|module|appendix|article|book|item|note)\s+
    (?:\d[\d.]*[A-Z]?|[IVXLC]+|[A-Z])\b[.:]?
    |[^\W\d]+\s\#?\d+[.:] | \d+(?:\.\d+)+\.? | \d+[.):]?(?=\s) | [IVX]+\. | [A-Z][.)](?=\s\w{2}))[\s\-–—]*""",
    re.VERBOSE,
)
_FRAME = re.compile(
    r"(?i)^(?:(?:what (?:is|are)|(?:an )?introduction to|understanding|defining) )?(?:(?:the|an?) )?"
    r"| (?:defined|explained|revisited)$|\?$"
)
_PARTS = re.compile(r"(?i)\s*(?:[:—()]|\s[-–]\s|\b(?:versus|vs)\b\.?)\s*")
_WORD = re.compile(r"[^\W\d_]{2,}")
# A file's name, or a label that only counts: "Note 7".
_NO_NAME = re.compile(
    r"\S*_\S*|[a-z\d]+(?:[-.][a-z\d]+)+|[a-z]*\d{1,3}|(?i:untitled\b.*|.*\.(?:pdf|docx?|txt|md|html?|epub|jsonl?|csv|xlsx))"
)


def title_entity(parser: Parser, title: str, usage: Usage) -> Entity | None:
    """The name or term that a title is, with the names within it. A sentence or a file's name is none."""
    text = without_qualifier(title.strip())
    words, key = text.split(), entity_key(text)
    plain = [word for word in words if word.islower() and word not in FUNCTION_WORDS]
    is_short = len(words) <= MAX_NAME_WORDS and (len(words) <= 5 or len(plain) <= 2)
    if not (key and is_short) or _NO_NAME.fullmatch(text) or (is_filler(key) and words[1:] and words[-1].isdigit()):
        return None
    if usage.is_lower_case(words[0]) and text[1:].islower() and "(" not in title:
        return Entity(text.lower(), key)
    # A name within a title may mean something by itself, as "Kansas" does in "2018 Kansas election".
    line = Sentence(f"{text}.", join_hyphenated(parser.tokenise(text), text))
    names = [
        each for span in find_names(line, usage) for name in [as_name(span, usage)] for each in (name, *name.inner)
    ]
    inner = [name for name in names if name.key not in (key, "") and not all(map(usage.is_ordinary, name.text.split()))]
    return Entity(text, key, type_by_wording(text) or UNTYPED_NAME, inner=inner)


def find_topics(
    parser: Parser, title: str, subject: Entity | None, chunks: Sequence[Chunk], usage: Usage
) -> list[list[Entity]]:
    """For each chunk, what its nearest heading names; in a document without headings, what the title does."""
    # A table's caption is no topic.
    paths = [c.headings[:-1] if c.table and c.headings[-1:] == (c.table.title,) else c.headings for c in chunks]
    parents = defaultdict(set)
    for path in paths:
        for depth, heading in enumerate(path):
            parents[heading].add(path[:depth])
    if parents.keys() - {title}:
        topics = _topics(parser, [each for each in parents if len(parents[each]) < _BOILERPLATE_PARENTS], usage)
        topics |= {title: [subject]} if subject else {}
        return [topics.get(path[-1], []) if path else [] for path in paths]
    if subject is None:
        text = without_qualifier(title.strip())
        return [[] if _NO_NAME.fullmatch(text) else _topics(parser, [text], usage)[text]] * len(chunks)
    # "Springfield, Ohio" is "Springfield" in running text.
    short, comma, qualifier = subject.text.partition(", ")
    is_qualified = comma and all(not word.islower() or word == "of" for word in qualifier.split())
    return [[subject, *([Entity(short, entity_key(short), subject.type)] if is_qualified else [])]] * len(chunks)


def _topics(parser: Parser, headings: Sequence[str], usage: Usage) -> dict[str, list[Entity]]:
    parts = [
        (heading, Sentence(text, parser.tokenise(text)))
        for heading in headings
        for part in _PARTS.split(_NUMBERING.sub("", " ".join(heading.split())))
        if (text := _in_running_case(_FRAME.sub("", part), usage).strip())
    ]
    parser.annotate([part.doc for _, part in parts], with_names=False)
    topics: dict[str, list[Entity]] = {heading: [] for heading in headings}
    for heading, part in parts:
        topics[heading] += [topic for topic in _named(part, usage) if not is_filler(topic.key)]
    return topics


def _in_running_case(heading: str, usage: Usage) -> str:
    """The heading with only the capitals that its words have in the document's sentences."""

    def recased(match: re.Match[str]) -> str:
        word = match[0]
        if word[1:] != word[1:].lower() and not (heading.isupper() and usage.is_listed(word)):
            return word
        capitals, plain = usage.written[word.capitalize()], usage.written[word.lower()]
        is_proper = capitals > 2 * plain if capitals else not usage.is_listed(word) and not word.islower()
        return word.capitalize() if is_proper and word.lower() not in FUNCTION_WORDS else word.lower()

    return _WORD.sub(recased, heading)


def _named(heading: Sentence, usage: Usage) -> list[Entity]:
    doc = join_hyphenated(heading.doc, heading.text)
    merge(heading, [(span, as_name(span, usage)) for span in find_names(heading, usage)])
    is_proper = all(is_name(token) or token.lower_ in FUNCTION_WORDS for token in doc)
    find_terms(heading)
    phrases = [each for each in heading.entities if not each.is_adjective]
    small = [token.lower_ for token in doc if token.lower_ in FUNCTION_WORDS or token.text in ",.!"]
    if not _is_one_term(heading, small) or (len(doc) == 1 and phrases):
        return phrases
    whole = Entity.of(doc[:], UNTYPED_NAME if is_proper else CONCEPT)
    return [*phrases, whole] if small == ["and"] else [whole, *phrases] if small == ["of"] else [whole]


def _is_one_term(heading: Sentence, small: list[str]) -> bool:
    doc, first = heading.doc, heading.doc[0]
    if len(doc) > (4 if small == ["and"] else _MAX_HEADING_TERM_WORDS) or first.lower_ in WORDS["empty"]:
        return False
    if small == ["of"]:
        framing = next(beside(token, -1) for token in doc if token.lower_ == "of")
        return not is_filler(entity_key(framing)) and singular(framing) == framing
    is_clause = len(doc) > 3 and any(token.tag_ in FINITE_VERBS for token in doc[1:-1])
    is_action = len(doc) > 2 and first.tag_ in ("VBG", "VB") and child(first, "dobj") is not None
    is_phrase = len(first) < 40 and (len(doc) > 1 or first.tag_ in ("VBG", "VB"))
    return small in ([], ["and"], ["to"], ["on"], ["per"]) and is_phrase and not is_clause and not is_action
