"""From a subject, the way walked and an object to a statement: its phrase, its type and its direction."""

from collections.abc import Iterator

from spacy.tokens import Token

from retrieval.ingest.extraction.clauses import CAUSAL_TYPES, FROM_CAUSE, OTHER, TYPES, Objects, Predicate, third_person
from retrieval.ingest.extraction.findings import LIKELY, PLACE, SURE, Entity, Statement, Usage, entity
from retrieval.ingest.extraction.grammar import (
    STATEMENT_WORDS,
    SUBJECTS,
    beside,
    child,
    is_value,
    text_of,
    whole_entity,
)
from retrieval.ingest.extraction.names import TYPE_OF_WORD
from retrieval.records.extraction import DATE

_MAX_PHRASE_WORDS = 11
_LEADING = ("det", "poss", "nummod", "amod", "quantmod", "advmod", "predet")


def worded(sources: list[Token], ends: Objects, usage: Usage) -> Iterator[Statement]:
    for predicate, noun in ends:
        for subject in sources:
            if (found := entity(noun)) and entity(subject) and not is_value(subject):
                yield from _statement(subject, predicate, noun, found, usage)


def _statement(subject: Token, predicate: Predicate, noun: Token, found: Entity, usage: Usage) -> Iterator[Statement]:
    is_hedged = any(word.lower_ in STATEMENT_WORDS["hedging"] for word in predicate.words)
    is_loose = predicate.is_indirect or predicate.verb.dep_ in ("acl", "relcl", "advcl")
    confidence = LIKELY if is_hedged or is_loose else SURE
    active = None if found.is_value or found.type == PLACE else _active_wording(predicate.form, usage)
    # A film's producer is not its cause.
    if active and not (TYPES[active] in ("creates", "produces") and found.is_name):
        yield causing(noun, active, subject, predicate, confidence)
        return
    kind = _type(predicate.form, found)
    target = whole_entity(noun, in_full=True) if kind in CAUSAL_TYPES else whole_entity(noun)
    words = [*predicate.phrase().split(), *([] if kind in CAUSAL_TYPES else _lead(predicate, noun, found).split())]
    if noun.dep_ == "npadvmod" and found.type == DATE:
        words.append(on_or_in(found))
    if len(words) > _MAX_PHRASE_WORDS:
        return
    # "We sell" is "Acme sells".
    if subject.lower_ == "we":
        verb = next((word.text for word in predicate.words if word.tag_ == "VBP" or word.text == "were"), "")
        words = [third_person(word) if word == verb and word.isalpha() else word for word in words]
    # What holds of "firms that advertise" does not hold of firms.
    clause = child(subject, "relcl") if subject.tag_ == "NNS" and subject.dep_ in SUBJECTS else None
    is_general = clause and beside(subject, 1) != "," and not child(subject, "det", "poss", "nummod")
    if clause and is_general and predicate.verb not in clause.subtree:
        words, confidence = ["in some cases", *words], LIKELY
    is_minor = predicate.is_indirect and not found.is_value and kind == OTHER
    yield Statement(whole_entity(subject, in_full=True), " ".join(words), target, kind, confidence, is_minor)


def _active_wording(form: tuple[str, ...], usage: Usage) -> str | None:
    """For "is caused by" and "results from", the wording that runs from cause to effect."""
    if len(form) >= 3 and (form[0], form[-1]) == ("be", "by"):
        active = " ".join((usage.lemma(form[1], "verb") or "", *form[2:-1]))
        return active if TYPES.get(active) in CAUSAL_TYPES else None
    return FROM_CAUSE.get(" ".join(form))


def causing(cause: Token, wording: str, effect: Token, predicate: Predicate, confidence: float) -> Statement:
    modal = next((word.lower_ for word in predicate.words if word.tag_ == "MD"), "can" * (predicate.implied == "can"))
    told = cause.doc if predicate.implied or not predicate.words else predicate.words
    verb, *rest = wording.split()
    if not modal and any(word.tag_ == "VBD" or word.lower_ == "been" for word in told):
        # The sentence's own form serves if it is "led", but not if it is "driven".
        is_own = predicate.form != () and " ".join(predicate.form) not in FROM_CAUSE
        own = predicate.verb.lower_ if is_own else verb.removesuffix("e") + "ed"
        verb = own if own.endswith(("d", "t")) else third_person(verb)
    elif not modal and cause.tag_ != "NNS":
        verb = third_person(verb)
    phrase = " ".join((modal, *(word.lower_ for word in predicate.words if word.tag_ == "RB"), verb, *rest))
    source, target = whole_entity(cause, in_full=True), whole_entity(effect, in_full=True)
    return Statement(source, phrase.strip(), target, TYPES[wording], confidence)


def _lead(predicate: Predicate, noun: Token, found: Entity) -> str:
    """The words before an object that its entity leaves out: "is the largest", "employs 500"."""
    classes = predicate.classes
    if found.is_adjective or (found.is_name and not classes):
        return ""
    leading = (each for each in noun.lefts if each.dep_ in _LEADING and each.tag_ != "VBG")
    wanted = (each for each in leading if (not entity(each) if classes else each.lower_ not in ("a", "an", "the")))
    kept = [token for each in wanted for token in each.subtree if token.idx < found.start]
    text = text_of(kept) if len(kept) <= 4 and all(token.tag_ != "," for token in kept) else ""
    is_bare = classes and noun.tag_ == "NN" and not child(noun, "det", "poss") and predicate.phrase()[-3:] != " of"
    # "An Irish poet" is "a poet" once the nationality has a relation of its own.
    if is_bare or (kept and text and kept[0].lower_ in ("a", "an") and kept[0].nbor().idx < found.start):
        rest = text if is_bare else text_of(kept[1:])
        return f"{'an' if (rest or found.text)[0].lower() in 'aeio' else 'a'} {rest}"
    return text


def _type(form: tuple[str, ...], target: Entity) -> str:
    if target.type == DATE:
        return "born on" if form[:2] == ("be", "born") else "died on" if form[:1] == ("die",) else "dated"
    if target.is_value:
        return "amounts to"
    if form in (("nationality",), ("be",)):
        return "nationality" if target.is_adjective else "is a"
    is_settlement = form[:1] == ("be",) and form[-1] in ("in", "of") and TYPE_OF_WORD.get(form[1]) == PLACE
    kind = TYPES.get(" ".join(form), "located in" if is_settlement else OTHER)
    return OTHER if kind in ("born in", "died in", "located in") and not target.is_name else kind


def on_or_in(date: Entity) -> str:
    return "on" if date.key.count("-") == 2 else "in"
