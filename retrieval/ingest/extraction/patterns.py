"""Typed relations, given only where the wording leaves little doubt about both ends."""

import re
from collections.abc import Iterator

from retrieval.ingest.extraction import verbs
from retrieval.ingest.extraction.clauses import clause_statements
from retrieval.ingest.extraction.grammar import (
    ADVERBS,
    BE,
    CLAUSE_START,
    COMMA,
    DESCRIPTORS,
    DETERMINER,
    LIST,
    PHRASE,
    SPAN,
    encode,
    is_attached,
    spans_in,
    wording,
    words,
)
from retrieval.ingest.extraction.lists import GOES_ON, NEW_CLAUSE, is_plural, whole_items
from retrieval.ingest.extraction.name_words import TYPE_OF_WORD
from retrieval.ingest.extraction.spans import LIKELY, SURE, Sentence, Statement
from retrieval.text.keys import is_filler

_PAUSE = rf"(?:{COMMA}|\(/\( |—/\. )"
_EXAMPLES = re.compile(
    rf"(?P<kind><\d+C> )(?P<pause>{_PAUSE})?(?P<cue>{words('such_as including like e.g._, e.g.')})(?P<objects>{LIST})"
)
_SINGULAR_ARTICLE = re.compile(rf"(?<!\S){words('the its their your')}(?:\S+/JJ )*$")
_COUNTED = re.compile(rf"(?:\S+/CD |{words('several many various different')}|<\d+Q> of/IN )(?:\S+/JJ )*{SPAN}\S+ ")
_NOUN_OF_KIND = rf"(?P<noun>{SPAN}){words('of')}{DETERMINER}(?P<kind><\d+C> )"
_MEMBERS = re.compile(
    rf"{CLAUSE_START}{words('one another')}?{DETERMINER}{_NOUN_OF_KIND}{ADVERBS}{words('can may might would')}?"
    rf"{words('include includes are is be')}(?::/\. )?(?P<objects>{LIST})"
)
_ENUMERATION = re.compile(rf"\S+/CD {DETERMINER}(?:\S+/JJ )?{_NOUN_OF_KIND}[:—]/\. (?P<objects>{LIST})")
_ALSO = words("also sometimes often commonly formerly better otherwise")
_CALLED = rf"{_ALSO}{{1,2}}{words('called known_as referred_to_as termed')}"
_ALSO_CALLED = re.compile(
    rf"{CLAUSE_START}(?P<subject>{PHRASE}){_PAUSE}?(?:{words('which')}?{BE})?{_CALLED}(?P<objects>{LIST})"
)
_OR_CALLED = re.compile(
    rf"{CLAUSE_START}(?P<subject>{PHRASE}){_PAUSE}{words('or')}(?P<objects>{PHRASE})(?=\S+/[,)] (?:is|are|refers)/)"
)
_NAMED_KIND = re.compile(r"<\d+C> <\d+N> (?!\S+/POS |<)")
_APPOSITION = re.compile(rf"(?P<subject><\d+N> ){COMMA}{words('a an one_of_the')}{DESCRIPTORS}(?P<kind><\d+C> )")
_OPENING_PREPOSITION = re.compile(r"\S+/IN (?:\S+ ){0,2}")
# "provides an easy way" says nothing until the words that follow.
_LIGHT_HEADS = (" way", " role", " insight", " evidence", " means")
_NAMES_ONLY = frozenset(("located in", "born in", "died in", "married to", "studied at", "starring", "won"))


def find_statements(sentence: Sentence, encoded: str) -> list[Statement]:
    if len(sentence.spans) < 2 or "?" in sentence.text:
        return []
    with_asides = encode(sentence, asides=True) if "(" in sentence.text else encoded
    found = [
        *clause_statements(sentence, encoded),
        *_examples(sentence, with_asides),
        *_members(sentence, encoded),
        *_other_names(sentence, with_asides),
        *_appositions(sentence, encoded),
    ]
    return [statement for statement in found if _has_two_entities(statement)]


def _has_two_entities(statement: Statement) -> bool:
    source, target = statement.source, statement.target
    if statement.type in _NAMES_ONLY and not target.is_name:
        return False
    if not target.is_name and target.key.endswith(_LIGHT_HEADS):
        return False
    return source.key != target.key and not is_filler(source.key) and not is_filler(target.key)


def _examples(sentence: Sentence, encoded: str) -> Iterator[Statement]:
    """As in "drinks such as tea and coffee"."""
    for match in _EXAMPLES.finditer(encoded):
        kind, cue = spans_in(sentence, match["kind"])[0], wording(match["cue"])
        if not is_plural(kind) and (
            cue in ("like", "including") or _SINGULAR_ARTICLE.search(encoded, 0, match.start())
        ):
            continue
        if cue == "like" and match["objects"].startswith(("a/", "an/")):
            continue
        # In "sales of drinks, such as tea", the examples could be of either noun.
        if is_attached(match) and (match["pause"] or not is_plural(kind)):
            continue
        if match["pause"] and _COUNTED.search(encoded, 0, match.start()):
            continue
        for item in whole_items(sentence, match, "is a", before_verb=not match["pause"]):
            ends = (kind, "includes", item) if cue == "including" else (item, "example of", kind)
            yield Statement(*ends, LIKELY)


def _members(sentence: Sentence, encoded: str) -> Iterator[Statement]:
    """As in "Types of tea include green tea and black tea"."""
    if match := _MEMBERS.search(encoded) or _ENUMERATION.search(encoded):
        role = verbs.ROLES.get(spans_in(sentence, match["noun"])[0].key)
        kind = spans_in(sentence, match["kind"])[0]
        if role in ("is a", "part of"):
            relation = "example of" if role == "is a" else role
            items = whole_items(sentence, match, "is a")
            yield from (Statement(item, relation, kind, SURE) for item in items)


def _other_names(sentence: Sentence, encoded: str) -> Iterator[Statement]:
    if match := _ALSO_CALLED.search(encoded) or _OR_CALLED.search(encoded):
        subject = spans_in(sentence, match["subject"])[0]
        yield from (Statement(subject, "also called", other, SURE) for other in whole_items(sentence, match, "is a"))


def _appositions(sentence: Sentence, encoded: str) -> Iterator[Statement]:
    """As in "Lyon, a French city" and "the composer Franz Liszt"."""
    for match in _APPOSITION.finditer(encoded):
        # In "In France, a meal takes hours", the comma only ends the opening phrase.
        opens = _OPENING_PREPOSITION.fullmatch(encoded, 0, match.start()) or NEW_CLAUSE.match(encoded, match.end())
        if not (opens or is_attached(match) or GOES_ON.match(encoded, match.end())):
            name, kind = spans_in(sentence, match["subject"] + match["kind"])
            yield Statement(name, "is a", kind, LIKELY)
    for match in _NAMED_KIND.finditer(encoded):
        kind, name = spans_in(sentence, match[0])
        if kind.text.rpartition(" ")[2] in TYPE_OF_WORD and not is_plural(kind):
            yield Statement(name, "is a", kind, LIKELY)
