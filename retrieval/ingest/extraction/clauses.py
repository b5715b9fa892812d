"""What a clause states about its subject: "X reduces Y", "X is owned by Y", "X is a Y"."""

import re
from collections.abc import Iterator

from retrieval.ingest.extraction import verbs
from retrieval.ingest.extraction.grammar import (
    ADVERBS,
    AND,
    ASIDE,
    BE,
    CLAUSE_START,
    COMMA,
    DESCRIPTORS,
    DETERMINER,
    LIST,
    PHRASE,
    is_attached,
    spans_in,
    wording,
    words,
)
from retrieval.ingest.extraction.lists import GOES_ON, is_plural, whole_items, without_half_phrase
from retrieval.ingest.extraction.name_words import TYPE_OF_WORD
from retrieval.ingest.extraction.spans import LIKELY, SURE, Sentence, Span, Statement

_MODAL = words("can may might will could has have had tend_to tends_to")
_HELPS = words("help helps help_to helps_to is_used_to are_used_to be_used_to serves_to continues_to continue_to")
_CONDITION = rf"^{words('when if while although as once because since')}(?:(?!{COMMA})\S+ ){{2,25}}{COMMA}"
_REPORT = words("""
    found shows showed show shown suggest suggests indicate indicates demonstrate report reports reported revealed note
    remember recall know knows learned means mean is mind
""")
_JOINED = rf"{COMMA}{words('and but while whereas so')}|{words('because whereas')}|^{words('while although since')}"
_SUBJECT = re.compile(
    rf"(?:{CLAUSE_START}|{_JOINED}|{_CONDITION}|{_REPORT}{words('that')})"
    rf"(?P<subject>{PHRASE}(?:{words('and')}{PHRASE})?)(?:{words('such_as like')}{LIST})?{ASIDE}(?=\S+/(?:VB|MD|RB))"
)
_RELATIVE = re.compile(rf"(?P<subject><\d+N> ){COMMA}{words('which who')}")
_DOUBT = re.compile(rf"(?<!\S){words("not n't never no neither nor suppose imagine assume whether unless say")}")

_VERB = words(" ".join(verbs.ACTIVE | verbs.MAKERS))
_ACTIVE = re.compile(
    rf"{ADVERBS}(?P<modal>{_MODAL})?{ADVERBS}{_HELPS}?(?P<verb>(?=\S+/VB){_VERB})(?::/\. )?(?P<objects>{LIST})"
)
_PARTICIPLE = (
    rf"(?:\S+/VB[ND] {words('and')})?(?P<verb>{words(' '.join(verbs.PASSIVE | verbs.REVERSED))})(?P<objects>{LIST})"
)
_PASSIVE = re.compile(rf"{ADVERBS}(?:{BE}|{_MODAL}{words('be been')}){ADVERBS}{_PARTICIPLE}")
_NEXT_PARTICIPLE = re.compile(rf"(?:{COMMA})?(?:{words('and')}|{words('that which')}{BE})?{_PARTICIPLE}")
_IS_A = re.compile(
    rf"{ADVERBS}(?:{BE}|{words('refers_to refer_to')}){ADVERBS}{words('defined_as considered')}?"
    rf"(?P<article>{words('a an the any those one_of_the')})?{DESCRIPTORS}(?P<kind><\d+[CFQ]> )"
)
_OF = re.compile(rf"{words('of')}(?P<objects>{LIST})")
_IN_PLACE = re.compile(rf"{words('in')}{DETERMINER}(?P<objects><\d+N> )")
_THAT = re.compile(words("that who which"))
_RESTRICTED = re.compile(rf"{_THAT.pattern}|\S+/VBN ")
_AND = re.compile(rf"(?:{COMMA})?{words('and')}")
_SHARES_HEAD = re.compile(rf"(?:{COMMA}|{AND})(?:\S+/JJ )*<\d+C> ")


def clause_statements(sentence: Sentence, encoded: str) -> Iterator[Statement]:
    relatives = [match for match in _RELATIVE.finditer(encoded) if not is_attached(match)]
    for match in (*_SUBJECT.finditer(encoded), *relatives):
        if _DOUBT.search(encoded, 0, match.end()):
            continue
        subjects = spans_in(sentence, match["subject"])
        for subject in without_half_phrase(subjects) if len(subjects) == 2 else subjects:
            yield from _predicate(sentence, subject, encoded, match.end())


def _predicate(sentence: Sentence, subject: Span, encoded: str, position: int) -> Iterator[Statement]:
    if match := _ACTIVE.match(encoded, position):
        yield from _action(sentence, subject, match)
    elif match := _PASSIVE.match(encoded, position):
        yield from _participles(sentence, subject, match)
    elif match := _IS_A.match(encoded, position):
        yield from _classification(sentence, subject, match)


def _action(sentence: Sentence, subject: Span, match: re.Match[str]) -> Iterator[Statement]:
    verb = wording(match["verb"])
    kind = verbs.ACTIVE.get(verb) or verbs.MAKERS[verb]
    for other in whole_items(sentence, match, kind):
        source, target = (other, subject) if verb in verbs.MAKERS else (subject, other)
        yield Statement(source, kind, target, LIKELY if match["modal"] else SURE)
    if joined := _AND.match(match.string, match.end()):
        yield from _predicate(sentence, subject, match.string, joined.end())


def _participles(sentence: Sentence, subject: Span, match: re.Match[str] | None) -> Iterator[Statement]:
    """In "directed by A and starring B", each participle of the chain describes the subject."""
    while match:
        verb = wording(match["verb"])
        kind = verbs.PASSIVE.get(verb) or verbs.REVERSED[verb]
        for other in whole_items(sentence, match, kind):
            source, target = (subject, other) if verb in verbs.PASSIVE else (other, subject)
            yield Statement(source, kind, target, SURE)
        match = _NEXT_PARTICIPLE.match(match.string, match.end()) if subject.is_name else None


def _classification(sentence: Sentence, subject: Span, match: re.Match[str]) -> Iterator[Statement]:
    encoded, end, kind = match.string, match.end(), spans_in(sentence, match["kind"])[0]
    if of := _OF.match(encoded, end):
        if role := verbs.ROLES.get(kind.key):
            yield from (Statement(subject, role, target, SURE) for target in whole_items(sentence, of, role))
        return
    article = wording(match["article"] or "")
    is_class = article in ("a", "an", "one_of_the") or (
        _RESTRICTED.match(encoded, end) and (article or is_plural(kind))
    )
    if (
        not is_class
        or GOES_ON.match(encoded, end)
        or (_SHARES_HEAD.match(encoded, end) and (is_plural(kind) or not subject.is_name))
    ):
        return
    yield Statement(subject, "is a", kind, SURE)
    # What is said of the class in a definition is said of the subject.
    if (that := _THAT.match(encoded, end)) and (action := _ACTIVE.match(encoded, that.end())):
        yield from _action(sentence, subject, action)
    yield from _participles(sentence, subject, _NEXT_PARTICIPLE.match(encoded, end))
    if (place := _IN_PLACE.match(encoded, end)) and TYPE_OF_WORD.get(kind.key.rpartition(" ")[2]) == "place":
        yield from (Statement(subject, "located in", each, SURE) for each in whole_items(sentence, place, "located in"))
