"""Typed relations, given only where the wording leaves little doubt about both ends."""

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
    DETERMINER,
    LIST,
    PHRASE,
    SPAN,
    encode,
    spans_in,
    words,
)
from retrieval.ingest.extraction.keys import is_filler
from retrieval.ingest.extraction.name_words import TYPE_OF_WORD
from retrieval.ingest.extraction.spans import Sentence, Span, Statement

SURE = 0.9
LIKELY = 0.8

_MODAL = words("can may might will could has have had tend_to tends_to")
_HELPS = words("help helps help_to helps_to") + "?"
_INNER_CLAUSE = rf"(?:{COMMA}{words('and but while whereas so')}|{words('because whereas')}|^{words('when if while although as once')}(?:(?!{COMMA})\S+ ){{2,25}}{COMMA})"
_REPORTED = words(
    "found shows showed show suggest suggests indicate indicates demonstrate report note remember"
) + words("that")
_SUBJECT = re.compile(
    rf"(?:{CLAUSE_START}|{_INNER_CLAUSE}|{_REPORTED})(?P<subject>{PHRASE}(?:{words('and')}{PHRASE})?){ASIDE}"
    r"(?=\S+/(?:VB|MD|RB))"
)
_RELATIVE = re.compile(rf"(?P<subject><\d+N> ){COMMA}{words('which who')}")
_ACTIVE = re.compile(
    rf"{ADVERBS}(?P<modal>{_MODAL})?{ADVERBS}{_HELPS}(?=\S+/VB)(?P<verb>{words(' '.join(verbs.ACTIVE | verbs.MAKERS))})"
    rf"(?::/\. )?(?P<objects>{LIST})"
)
_PARTICIPLE = rf"(?P<verb>{words(' '.join(verbs.PASSIVE | verbs.REVERSED))})(?P<objects>{LIST})"
_PASSIVE = re.compile(
    rf"{ADVERBS}(?:{BE}|{_MODAL}{words('be been')}){ADVERBS}(?:\S+/VB[ND] {words('and')})?{_PARTICIPLE}"
)
_DESCRIPTORS = (
    r"(?:(?!(?:not|no|former|only|same|little|few|other)/)\S+/(?:JJ|JJS|CD|NNP) |<\d+N> (?=<\d+C>|\S+/JJ)){0,4}"
)
_IS_A = re.compile(
    rf"{ADVERBS}(?P<verb>{BE}|{words('refers_to refer_to')}){ADVERBS}{words('defined_as')}?"
    rf"(?P<article>{words('a an the one_of_the')})?{_DESCRIPTORS}(?P<kind><\d+[CF]> )"
)
_FURTHER = re.compile(
    rf"(?:{COMMA})?(?:{words('and')}|{words('that which')}{BE})?(?:\S+/VB[ND] {words('and')})?{_PARTICIPLE}"
)
_OF = re.compile(rf"{words('of')}(?P<objects>{LIST})")
_IN_PLACE = re.compile(rf"{words('in')}{DETERMINER}(?P<objects><\d+N> )")
_EXAMPLES = re.compile(
    rf"(?P<kind><\d+C> )(?P<pause>{COMMA}|\(/\( |—/\. )?(?P<cue>{words('such_as including like e.g._, e.g.')})(?P<objects>{LIST})"
)
_EXAMPLES_OF = re.compile(
    rf"{CLAUSE_START}{words('some an one another')}?{DETERMINER}(?P<noun>{SPAN}){words('of')}{DETERMINER}(?P<kind><\d+C> )"
    rf"{ADVERBS}{_MODAL}?{words('include includes are is')}(?::/\. )?(?P<objects>{LIST})"
)
_CALLED = words("called known_as referred_to_as termed")
_ALSO = words("also sometimes often commonly formerly better otherwise")
_ALSO_CALLED = re.compile(
    rf"{CLAUSE_START}(?P<subject>{PHRASE})(?:{COMMA}|\(/\( |—/\. )?(?:{words('which')}?{BE})?{_ALSO}{{1,2}}{_CALLED}(?P<objects>{LIST})"
)
_NAMED_KIND = re.compile(r"(?P<kind><\d+C> )(?P<subject><\d+N> )(?!\S+/POS |<)")
_APPOSITION = re.compile(rf"(?P<subject><\d+N> ){COMMA}{words('a an')}{_DESCRIPTORS}(?P<kind><\d+C> )")

_ENDS = re.compile(
    rf"$|\S+/[.,)] |{AND}|{words('that which who where when because while by through in for at during if')}"
)
_GOES_ON = re.compile(rf"{SPAN}|\S+/(?:POS|SYM|JJ|NN|NNS|NNP|CD) |{words('of')}")
_NEW_CLAUSE = re.compile(rf"{ADVERBS}\S+/(?:VB[ZPD]?|MD) ")
_AFTER_PREPOSITION = re.compile(
    rf"(?:{SPAN}\S+/(?:IN|TO|CC) |{SPAN}{COMMA}(?:\S+/CC )?)(?:\S+/(?:DT|PRP\$|JJ\w?|CD) )*$"
)
_PURPOSE = re.compile(r"to/TO |as/IN |such/")
_TAKES_PURPOSE = frozenset(
    ("uses", "provides", "creates", "develops", "launched", "sells", "buys", "collects", "assesses", "includes")
)
_DOUBT = re.compile(words("not n't never no neither nor suppose imagine assume whether unless"))
_NAMES_ONLY = frozenset(("located in", "born in", "died in", "married to", "studied at", "starring", "won"))


def find_statements(sentence: Sentence) -> list[Statement]:
    if len(sentence.spans) < 2 or "?" in sentence.text:
        return []
    encoded = encode(sentence)
    with_asides = encode(sentence, asides=True) if "(" in sentence.text else encoded
    found = [
        *_clauses(sentence, encoded),
        *_examples(sentence, with_asides),
        *_other_names(sentence, with_asides),
        *_appositions(sentence, encoded),
    ]
    return [statement for statement in found if _has_two_entities(statement)]


def _has_two_entities(statement: Statement) -> bool:
    source, target = statement.source, statement.target
    if statement.type in _NAMES_ONLY and not target.is_name:
        return False
    return source.key != target.key and not is_filler(source.key) and not is_filler(target.key)


def _clauses(sentence: Sentence, encoded: str) -> Iterator[Statement]:
    relatives = [m for m in _RELATIVE.finditer(encoded) if not _AFTER_PREPOSITION.search(encoded, 0, m.start())]
    for match in (*_SUBJECT.finditer(encoded), *relatives):
        if _DOUBT.search(encoded, 0, match.end()):
            continue
        subjects = spans_in(sentence, match["subject"])
        if len(subjects) > 1 and not all(subject.is_name for subject in subjects):
            subjects = _without_shared_head(subjects)
        for subject in subjects:
            yield from _predicate(sentence, subject, encoded, match.end())


def _predicate(sentence: Sentence, subject: Span, encoded: str, position: int) -> Iterator[Statement]:
    if match := _ACTIVE.match(encoded, position):
        wording = _wording(match["verb"])
        kind = verbs.ACTIVE.get(wording) or verbs.MAKERS[wording]
        confidence = LIKELY if match["modal"] else SURE
        for target in _objects(sentence, match, kind):
            ends = (target, subject) if wording in verbs.MAKERS else (subject, target)
            yield Statement(ends[0], kind, ends[1], confidence)
    elif match := _PASSIVE.match(encoded, position):
        yield from _participles(sentence, subject, match)
    elif match := _IS_A.match(encoded, position):
        yield from _classification(sentence, subject, match)


def _participles(sentence: Sentence, subject: Span, match: re.Match[str] | None) -> Iterator[Statement]:
    """ "...directed by A and starring B": each participle in the chain describes the subject."""
    while match:
        wording = _wording(match["verb"])
        kind = verbs.PASSIVE.get(wording) or verbs.REVERSED[wording]
        for other in _objects(sentence, match, kind):
            source, target = (subject, other) if wording in verbs.PASSIVE else (other, subject)
            yield Statement(source, kind, target, SURE)
        match = _FURTHER.match(match.string, match.end()) if subject.is_name else None


def _classification(sentence: Sentence, subject: Span, match: re.Match[str]) -> Iterator[Statement]:
    encoded, kind = match.string, spans_in(sentence, match["kind"])[0]
    if of := _OF.match(encoded, match.end()):
        if role := verbs.ROLES.get(kind.key):
            yield from (Statement(subject, role, target, SURE) for target in _objects(sentence, of, role))
        return
    is_plural = not kind.text.lower().endswith(kind.key.rpartition(" ")[2])
    article = _wording(match["article"] or "")
    restricted = re.match(rf"{words('that who which')}|\S+/VBN ", encoded[match.end() :])
    is_class = article in ("a", "an", "one_of_the") or (restricted and (article or is_plural))
    shares_head = re.match(rf"(?:{COMMA}|{AND})(?:\S+/JJ )*<\d+C> ", encoded[match.end() :]) and not subject.is_name
    if is_class and not shares_head and not _GOES_ON.match(encoded, match.end()):
        yield Statement(subject, "is a", kind, SURE)
    if subject.is_name:
        yield from _participles(sentence, subject, _FURTHER.match(encoded, match.end()))
        place = _IN_PLACE.match(encoded, match.end())
        if place and TYPE_OF_WORD.get(kind.key.rpartition(" ")[2]) == "place":
            yield Statement(subject, "located in", spans_in(sentence, place["objects"])[0], SURE)


def _objects(sentence: Sentence, match: re.Match[str], kind: str) -> list[Span]:
    """The items of a list that are whole phrases, and not the start of something longer."""
    items = spans_in(sentence, match["objects"])
    encoded, end = match.string, match.end("objects")
    is_example = kind in ("is a", "includes")
    whole = _ENDS.match(encoded, end) or (kind in _TAKES_PURPOSE and _PURPOSE.match(encoded, end))
    whole = whole or (items[-1].is_name and not _GOES_ON.match(encoded, end) and not _NEW_CLAUSE.match(encoded, end))
    if match.re is _EXAMPLES and not match["pause"]:
        whole = whole or _NEW_CLAUSE.match(encoded, end)
    if kind in ("located in", "born in", "died in"):
        return items[:1] if len(items) > 1 or whole else []
    if len(items) == 1 and not is_example and re.match(rf"(?:{COMMA}|{AND})(?:\S+/JJ )*<", encoded[end:]):
        return items if items[0].is_name else []
    if len(items) == 2:
        kept = _without_shared_head(items)
        return kept if whole else [] if _GOES_ON.match(encoded, end) else kept[:-1]
    return items if whole else items[:-1]


def _without_shared_head(pair: list[Span]) -> list[Span]:
    """In "print and radio advertising", "print" is half a phrase."""
    first, second = pair
    is_half = not first.is_name and " " not in first.text and " " in second.text and not first.text.endswith("s")
    return [second] if is_half else pair


def _examples(sentence: Sentence, encoded: str) -> Iterator[Statement]:
    for match in _EXAMPLES.finditer(encoded):
        kind, cue = spans_in(sentence, match["kind"])[0], _wording(match["cue"])
        # In "sales of drinks, such as tea", the examples could be of either noun.
        unsure = _AFTER_PREPOSITION.search(encoded, max(0, match.start() - 80), match.start())
        if unsure and "F> of/" not in unsure[0] and (match["pause"] or not kind.text.endswith("s")):
            continue
        if cue in ("like", "including") and not kind.text.endswith("s"):
            continue
        for item in _objects(sentence, match, "is a"):
            if cue == "including":
                yield Statement(kind, "includes", item, LIKELY)
            else:
                yield Statement(item, "example of", kind, LIKELY)
    listing = _EXAMPLES_OF.search(encoded)
    if listing and (role := verbs.ROLES.get(spans_in(sentence, listing["noun"])[0].key)) in ("is a", "part of"):
        kind = spans_in(sentence, listing["kind"])[0]
        relation = "example of" if role == "is a" else "part of"
        yield from (Statement(item, relation, kind, SURE) for item in _objects(sentence, listing, "is a"))


def _other_names(sentence: Sentence, encoded: str) -> Iterator[Statement]:
    if match := _ALSO_CALLED.search(encoded):
        subject = spans_in(sentence, match["subject"])[0]
        yield from (Statement(subject, "also called", other, SURE) for other in _objects(sentence, match, "is a"))


def _appositions(sentence: Sentence, encoded: str) -> Iterator[Statement]:
    for match in _APPOSITION.finditer(encoded):
        opens_sentence = re.fullmatch(r"\S+/IN (?:\S+ ){0,2}", encoded[: match.start()])
        attached = _AFTER_PREPOSITION.search(encoded, max(0, match.start() - 80), match.start())
        if not (
            opens_sentence
            or attached
            or _GOES_ON.match(encoded, match.end())
            or _NEW_CLAUSE.match(encoded, match.end())
        ):
            yield Statement(
                spans_in(sentence, match["subject"])[0], "is a", spans_in(sentence, match["kind"])[0], LIKELY
            )
    for match in _NAMED_KIND.finditer(encoded):
        kind, name = spans_in(sentence, match[0])
        if kind.text.rpartition(" ")[2] in TYPE_OF_WORD and not _NEW_CLAUSE.match(encoded, match.end()):
            yield Statement(name, "is a", kind, LIKELY)


def _wording(encoded: str) -> str:
    return "_".join(unit.rpartition("/")[0] for unit in encoded.split())
