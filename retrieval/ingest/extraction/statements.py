"""What a parsed sentence states: by its verbs, by patterns in its tree, and in the brackets after a name."""

from collections.abc import Iterator
from itertools import takewhile

from spacy.tokens import Token

from retrieval.ingest.extraction.claims import is_asserted, is_attributed, is_in_asserted, is_reported, states_facts
from retrieval.ingest.extraction.clauses import (
    CAUSAL_TYPES,
    TYPES,
    Predicate,
    complements,
    objects,
    predicate_of,
    subjects,
)
from retrieval.ingest.extraction.findings import LIKELY, PERSON, PLACE, Entity, Sentence, Statement, Usage, entity
from retrieval.ingest.extraction.grammar import (
    BE,
    STATEMENT_WORDS,
    SUBJECTS,
    beside,
    child,
    children,
    conjuncts,
    is_name,
    is_value,
    is_verb,
    meant,
    whole_entity,
)
from retrieval.ingest.extraction.patterns import matches
from retrieval.ingest.extraction.wording import causing, on_or_in, worded
from retrieval.records.extraction import DATE, REPORTED

_REPORTED_CONFIDENCE = 0.5
_UNSETTLING = frozenset().union(*(STATEMENT_WORDS[name] for name in ("denying", "doubting", "supposing", "hedging")))
_HELPERS = (*BE, "has", "have", "had")
# Dates closer than this after a name are a reign or a term of office.
_SHORTEST_LIFE = 30
_DASHES = ("–", "-", "—", "--")


def find_statements(sentence: Sentence, usage: Usage) -> list[Statement]:
    if len(sentence.all_entities) < 2 or not states_facts(sentence):
        return []
    found = list(_of_verbs(sentence, usage))
    if found or any(token.dep_ in SUBJECTS for token in sentence.doc):
        found += _of_patterns(sentence, usage)
    if all(each.type not in CAUSAL_TYPES for each in found):
        found += _of_plain_cause(sentence, usage)
    if is_attributed(sentence):
        found = [each if each.type == REPORTED else _as_reported(each) for each in found]
    found += [each for token, name in sentence.names for each in _of_life_dates(token, name)]
    ends = [end for each in found for end in (each.source, each.target)]
    found += [Statement(end.owner, "has", end, "has", LIKELY, is_minor=True) for end in ends if end.owner]
    return [each for each in found if each.source.key != each.target.key]


def _as_reported(claim: Statement) -> Statement:
    return claim._replace(phrase=f"reportedly {claim.phrase}", type=REPORTED, confidence=_REPORTED_CONFIDENCE)


def _of_verbs(sentence: Sentence, usage: Usage) -> Iterator[Statement]:
    for verb in sentence.doc:
        if verb.n_lefts + verb.n_rights and is_verb(verb) and (sources := subjects(verb)):
            if is_asserted(sentence, verb, usage):
                yield from _of_verb(verb, sources, usage)
            elif is_reported(sentence, verb, usage):
                yield from map(_as_reported, _of_verb(verb, sources, usage))


def _of_verb(verb: Token, sources: list[Token], usage: Usage) -> Iterator[Statement]:
    predicate, kind = predicate_of(verb, usage), child(verb, "attr")
    if predicate.classes and kind and is_name(kind) and not child(kind, "det") and not any(map(is_name, sources)):
        # "Her brother was Harry" and "The capital is Oslo" say something of the name.
        for noun in sources:
            yield from worded(conjuncts(kind), objects(predicate, noun), usage)
    elif any(map(entity, sources)):
        yield from worded(sources, complements(predicate, verb, usage), usage)


def _of_patterns(sentence: Sentence, usage: Usage) -> Iterator[Statement]:
    for pattern, source, link, target in matches(sentence.doc):
        if sentence.is_spoken(source):
            continue
        if pattern.type == "leads to":
            yield from _of_reason(sentence, source, target, usage)
        elif pattern.type == "is a" and not is_name(target):
            # The noun may lead on, as in "Jane Doe, the founder of Acme".
            predicate = Predicate(target, ("be",), implied="is one of" if target.tag_ == "NNS" else "is")
            yield from (
                each._replace(confidence=LIKELY) for each in worded([source], objects(predicate, target), usage)
            )
        elif (
            pattern.phrase and (found := entity(source)) and entity(target) and not (found.is_value or is_value(target))
        ):
            phrase = pattern.phrase.format_map({"link": link, "is": "are" if source.tag_ == "NNS" else "is"})
            ends = whole_entity(source) if link else found, whole_entity(target)
            yield Statement(ends[0], phrase, ends[1], pattern.type, LIKELY, pattern.is_minor)


def _of_reason(sentence: Sentence, cause: Token, head: Token, usage: Usage) -> Iterator[Statement]:
    """ "Sales fell because of the strike" and "delays due to fog"."""
    effects, verb = meant(head) if is_in_asserted(head, usage) else [], "cause"
    if is_verb(head):
        changes = all(map(is_value, children(head, "dobj"))) and is_asserted(sentence, head, usage)
        effects = subjects(head) if changes else []
        verb = "cause" if head.lower_ in BE and not child(head, "attr", "acomp") else "affect"
    is_hedged = any(token.tag_ == "MD" or token.dep_ == "neg" for token in head.doc)
    for each in meant(cause):
        for effect in effects if entity(each) and not is_value(each) and each.ent_type_ != PLACE else ():
            if entity(effect) and not is_value(effect):
                yield causing(each, verb, effect, Predicate(head, (), implied="can" * is_hedged), LIKELY)


def _of_plain_cause(sentence: Sentence, usage: Usage) -> Iterator[Statement]:
    """What stands either side of "causes", where the tree gave no cause, as it often fails to."""
    doc = sentence.doc
    for verb in (token for token in doc[1:-1] if token.lower_ in STATEMENT_WORDS["causing"]):
        lemma, after = usage.lemma(verb.lower_, "verb"), beside(verb, 1)
        wording = next((each for each in (f"{lemma} {after}", lemma) if each in TYPES), None)
        is_passive = after == "by" and verb.lower_.endswith("ed")
        left = next((t for t in list(doc[: verb.i])[::-1] if t.tag_ != "WDT" and t.lower_ not in _HELPERS), verb)
        start = verb.i + 1 + (is_passive or wording != lemma)
        phrase = takewhile(lambda token: token.tag_[:2] in ("DT", "JJ", "NN", "RB", "VB"), doc[start : start + 5])
        right = next(filter(entity, phrase), None)
        # In "causes firms to fail", the firms are not what is caused.
        if not (wording and right and entity(left)) or left == verb or beside(right, 1) == "to":
            continue
        # Without the tree, anything that might deny, suppose or report the claim rules it out.
        is_doubted = any(t.norm_ in _UNSETTLING or t.dep_ in ("parataxis", "ccomp", "mark") for t in doc[: right.i])
        is_whole = is_passive or (left.dep_ != "pobj" and beside(verb, -1) not in BE)
        if is_whole and not is_doubted and not sentence.is_spoken(verb):
            cause, effect = (right, left) if is_passive else (left, right)
            yield causing(cause, wording, effect, Predicate(verb, (wording,)), LIKELY)
            return


def _of_life_dates(token: Token, name: Entity) -> Iterator[Statement]:
    """ "(born 1966 in Montreal)" and "(1900 – 4 May 1950)". These need no verb, which a first line may lack."""
    opens = token.i <= 2 and (token.dep_ in SUBJECTS or token.i == 0)
    # Other names and a pronunciation may come first.
    before_verb = token.doc[token.i + 1 : max(token.i + 2, token.head.i * opens)]
    for bracket in (each for each in before_verb if each.text[0] == "("):
        aside = list(takewhile(lambda each: each.text != ")", token.doc[bracket.i + 1 :]))
        cues = {each.lower_.rstrip(".") for each in aside}
        years = [
            int(date.key[:4])
            for each in aside
            if (date := entity(each)) and date.type == DATE and date.key[:4].isdigit()
        ]
        is_long = len(years) == 2 and years[1] - years[0] > _SHORTEST_LIFE
        is_life = (opens or is_long) and name.type == PERSON and not cues.isdisjoint(_DASHES)
        event, is_dated = "born" * is_life, False
        for each in aside if cues.isdisjoint(("r", "reigned", "fl", "ruled")) else ():
            found, verb = entity(each), "was born" if event == "born" else "died"
            if each.lower_ in ("born", "b.", "died", "d.") or (each.text in _DASHES and event):
                event, is_dated = "born" if each.lower_[0] == "b" else "died", False
            elif event and found and found.type == DATE and not is_dated:
                is_dated = True
                yield Statement(name, f"{verb} {on_or_in(found)}", found, f"{event} on")
            elif event and found and found.is_name and not found.is_adjective and _says_where(each):
                yield Statement(name, f"{verb} in", found, f"{event} in")


def _says_where(name: Token) -> bool:
    return beside(name, -1) in ("in", "at") or (beside(name, -1) == "," and is_value(name.nbor(-2)))
