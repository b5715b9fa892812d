"""Walking a sentence's tree from each subject, through the verb and its prepositions, to each object."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from spacy.tokens import Token

from retrieval.ingest.extraction.claims import verb_lemma
from retrieval.ingest.extraction.findings import PLACE, Usage, entity
from retrieval.ingest.extraction.grammar import (
    BE,
    STATEMENT_WORDS,
    SUBJECTS,
    beside,
    child,
    children,
    conjuncts,
    is_denied,
    is_name,
    is_portion,
    is_value,
    is_verb,
    meant,
    name_beside,
    of_object,
    text_of,
    words_around,
)
from retrieval.ingest.extraction.names import TYPE_OF_WORD
from retrieval.records.extraction import DATE
from retrieval.text.keys import is_filler, singular, word_lists

TYPES = {wording: kind for kind, wordings in word_lists("relation_types").items() for wording in wordings}
CAUSAL_TYPES = ("leads to", "contributes to", "increases", "reduces", "affects", "creates", "produces")
# The type of a worded relation that no listed wording fits.
OTHER = "other"
# Wordings whose subject is the effect, each with the verb that says the same from cause to effect.
FROM_CAUSE = dict(pair.split(":") for pair in STATEMENT_WORDS["effect"])

_RELATIVES = ("who", "which", "that", "whom")
_PREPOSITIONS = ("prep", "agent", "dative")
_LOOSE = STATEMENT_WORDS["loose"] | STATEMENT_WORDS["reason"] | {"such as"}
_DEEPEST = 3


@dataclass(frozen=True, slots=True)
class Predicate:
    """The way from a subject towards an object, as far as it has been walked."""

    verb: Token
    # Its normal form, by which the type is looked up: ("be", "son", "of").
    form: tuple[str, ...]
    # The sentence's words along it, after any that it only implies ("was" before "born in").
    words: tuple[Token, ...] = ()
    implied: str = ""
    # It has passed one object on its way to another.
    is_indirect: bool = False

    @property
    def classes(self) -> bool:
        return self.form in (("be",), ("become",))

    def phrase(self) -> str:
        return f"{self.implied} {text_of(self.words)}".strip()

    def then(self, *words: Token, form: tuple[str, ...] = (), is_indirect: bool = False) -> "Predicate":
        return Predicate(self.verb, self.form + form, self.words + words, self.implied, self.is_indirect or is_indirect)

    def implying(self, words: str, form: tuple[str, ...]) -> "Predicate":
        return replace(self, words=(), implied=f"{self.phrase()} {words}", form=form)


type Objects = Iterator[tuple[Predicate, Token]]


def third_person(verb: str) -> str:
    """ "Sells" for "sell"."""
    stem = verb[:-1] + "i" if verb.endswith("y") and verb[-2:-1] not in "aeiou" else verb
    ending = "es" if stem.endswith(("s", "sh", "ch", "x", "o", "i")) else "s"
    return {"be": "is", "are": "is", "were": "was", "have": "has"}.get(verb, stem + ending)


def subjects(verb: Token) -> list[Token]:
    subject, head = child(verb, *SUBJECTS), verb.head
    if subject and subject.lower_ in _RELATIVES:
        return _antecedents(head) if verb.dep_ == "relcl" else []
    if subject:
        return [each for noun in conjuncts(subject) for each in meant(noun)]
    if any(each.tag_ == "TO" for each in verb.lefts):
        return []
    match verb.dep_, verb.tag_:
        case "conj", _ if is_verb(head):
            return subjects(head)
        # Not "the year ended June 30", which names a period.
        case "acl", "VBN" | "VBG" | "VBD" if not any(map(is_value, verb.rights)):
            return _antecedents(head)
        # "Born in Oslo, she ..." and "She left, taking the keys".
        case "advcl", "VBN" | "VBG":
            is_shared = verb.i < head.i or head.lower_ in BE or (verb.tag_ == "VBG" and not child(head, "nsubjpass"))
            return subjects(head) if is_shared else []
    return []


def _antecedents(noun: Token) -> list[Token]:
    """In "Vertigo is a film that stars Kim Novak", Vertigo does."""
    first = next(each for each in (noun, *noun.ancestors) if each.dep_ != "conj")
    if first.dep_ == "attr" and first.head.lower_ in BE and not is_name(noun) and not is_denied(first.head):
        return [each for each in subjects(first.head) if (found := entity(each)) and not is_filler(found.key)] or [noun]
    return [first.head] if first.dep_ == "appos" and is_name(first.head) and not is_name(noun) else meant(noun)


def predicate_of(verb: Token, usage: Usage) -> Predicate:
    """The verb with its auxiliaries, which it may share with an earlier verb or leave unsaid."""
    helpers, first, particles = children(verb, "aux", "auxpass"), verb, children(verb, "prt")
    while first.dep_ == "conj" and not child(first, *SUBJECTS):
        first = first.head
        may_be_passive = not (child(verb, "dobj", "attr") or verb.lower_ in (*BE, "died"))
        if not helpers and first.tag_ == verb.tag_ and (may_be_passive or not child(first, "auxpass")):
            helpers = [each for each in children(first, "aux", "auxpass") if each.lower_ not in ("do", "does", "did")]
    is_reduced = first.dep_ in ("acl", "advcl") and not child(first, *SUBJECTS)
    is_reduced &= all(each.tag_ == "VBG" for each in helpers)
    is_passive = any(each.dep_ == "auxpass" for each in helpers)
    is_passive |= is_reduced and not helpers and verb.tag_ != "VBG" and not child(verb, "dobj")
    adverbs = [verb.nbor(-1)] if beside(verb, -1).endswith(("ly", "often", "times")) else []
    own = (*(each for each in adverbs if each.dep_ == "advmod" and each.head == verb), verb, *particles)
    form = (*(("be", verb.lower_) if is_passive else (verb_lemma(verb, usage),)), *(each.lower_ for each in particles))
    if not is_reduced or not (is_passive or verb.tag_ == "VBG"):
        return Predicate(verb, form, (*helpers, *own))
    is_past = verb.lower_ == "born" or child(verb, "agent") or any(token.tag_ == "VBD" for token in verb.doc)
    finite = "were" if is_passive and is_past else "are" if form[0] == "be" else form[0]
    is_plural = any(noun.tag_ == "NNS" for noun in subjects(verb))
    return Predicate(verb, form, own if is_passive else tuple(particles), finite if is_plural else third_person(finite))


def complements(predicate: Predicate, verb: Token, usage: Usage) -> Objects:
    """Each object of the verb, with the way to it."""
    direct, through, lemma = child(verb, "dobj", "attr", "oprd", "acomp"), predicate, verb_lemma(verb, usage)
    further = [each for each in verb.rights if each.dep_ in ("xcomp", "ccomp", "advcl") and _goes_on(each)]
    if direct and is_denied(direct):
        return
    if direct is None or direct.lower_ in _RELATIVES:
        yield from _missing_objects(predicate, verb, usage) if not further else ()
    elif direct.dep_ == "acomp":
        through = predicate.then(*children(direct, "advmod"), direct, form=(direct.lower_,))
        yield from _prepositions(through, direct)
        further += filter(_goes_on, children(direct, "xcomp"))
    else:
        role = child(verb, "oprd") if direct.dep_ == "dobj" else None
        links = (f"{lemma} {link.lower_}" for each in (verb, direct) for link in children(each, "prep"))
        is_partial = (further and lemma in STATEMENT_WORDS["inducing"]) or STATEMENT_WORDS["incomplete"] & set(links)
        for noun in [] if role or is_partial else conjuncts(direct):
            yield from objects(predicate, noun)
        receivers = [word for each in children(verb, "dative") if each.i < direct.i for word in words_around(each)]
        through = predicate.then(*receivers, *words_around(direct), form=(singular(direct.lower_),), is_indirect=True)
        yield from objects(through.then(*children(role, "mark")), role) if role else ()
    yield from _prepositions(through, verb)
    for each in verb.rights:
        # "Lies close to" and "ran south to".
        if each.dep_ == "advmod" and not is_denied(each):
            yield from _prepositions(through.then(*children(each, "advmod"), each, form=(each.lower_,)), each)
        elif each.dep_ == "npadvmod" and is_value(each):
            yield through, each
    for inner in further:
        between = [word for subject in children(inner, "nsubj") for word in words_around(subject)]
        form = ("to", verb_lemma(inner, usage))
        extended = through.then(*between, *children(inner, "aux", "auxpass"), inner, *children(inner, "prt"), form=form)
        happens = lemma in STATEMENT_WORDS["continuing"] and not between and not direct
        yield from complements(replace(extended, form=form[1:]) if happens else extended, inner, usage)


def _goes_on(verb: Token) -> bool:
    """A verb that goes on from the one before: "agreed to buy", "began building"."""
    helpers = [each.tag_ for each in children(verb, "aux", "mark")]
    is_open = verb.tag_ == "VB" or (verb.tag_, verb.dep_) == ("VBG", "xcomp")
    return is_open and helpers in ([], ["TO"]) and not is_denied(verb)


def _missing_objects(predicate: Predicate, verb: Token, usage: Usage) -> Objects:
    """Those of "written and directed by Ann" and "the film that Ann directed"."""
    is_bare, subject = not child(verb, *_PREPOSITIONS), child(verb, "nsubj")
    for other in children(verb, "conj"):
        if is_bare and other.i - verb.i <= 2 and other.tag_ == verb.tag_:
            yield from complements(predicate, other, usage)
    has_gap = child(verb, "dobj") or (is_bare and not child(verb, "advmod", "ccomp", "xcomp"))
    if verb.dep_ == "relcl" and subject and subject.lower_ not in _RELATIVES and has_gap and not predicate.classes:
        yield from ((predicate, noun) for noun in meant(verb.head))


def _prepositions(predicate: Predicate, head: Token) -> Objects:
    passed = max((word.i for word in predicate.words), default=predicate.verb.i)
    for link in (each for first in children(head, *_PREPOSITIONS) for each in conjuncts(first)):
        second = None if child(link, "pobj") else child(link, "pcomp", "prep")
        words = [link, *([second] if second and second.tag_ in ("IN", "TO") else [])]
        noun = child(words[-1], "pobj")
        if noun is None or link.lower_ in _LOOSE or is_verb(link) or (link.lower_ == "between" and child(noun, "conj")):
            continue
        # "In most towns, rents rise" is about the whole clause.
        is_apart = link.i < passed or beside(link, -1) == ","
        is_particular = is_value(noun) or is_name(noun) or link.lower_ in ("after", "during", "before", "since")
        if is_apart and link.dep_ != "agent" and not (is_particular and link.lower_ in STATEMENT_WORDS["setting"]):
            continue
        extended = predicate.then(*words, form=tuple(each.lower_ for each in words))
        # In "played Ann in Dusk and Bo in Dawn", Bo is not a second film.
        nouns = conjuncts(noun)
        is_gapped = any(link.lower_ == each.lower_ for other in nouns[1:] for each in children(other, "prep"))
        for each in nouns[:1] if is_gapped else nouns:
            yield from objects(extended, each)
        # "From 1970 to 1985".
        for end in children(link, "prep") if len(words) == 1 else ():
            yield from ((predicate.then(end, form=(end.lower_,)), each) for each in end.rights if is_value(each))


def objects(predicate: Predicate, noun: Token, depth: int = 0) -> Objects:
    """The noun as an object, and the objects that it leads on to: "is the son of", "is a village in"."""
    classes, found, whole, kind = predicate.classes, entity(noun), of_object(noun), singular(noun.lower_)
    if not classes and (name := name_beside(noun)):
        yield from ((predicate, each) for each in (conjuncts(name) if noun.tag_ == "NNS" else [name]))
        return
    if classes and found and (owner := child(noun, "poss")) and is_name(owner):
        yield predicate.implying(f"the {found.text} of", ("be", kind, "of")), owner
        return
    leads_on = whole is not None and (is_portion(noun) or found is None or is_filler(found.key))
    is_role = classes and whole is not None and (is_name(whole) or _is_listed(("be", kind, "of")))
    # After a preposition, "accordance" and the like only make a longer one.
    is_link = noun.dep_ == "pobj" and noun.lower_ in STATEMENT_WORDS["linking"] and not noun.n_lefts
    if found and not (leads_on or is_role or is_link):
        yield predicate, noun
    # What "is a 1990 Danish film" says besides that it is a film.
    for each in noun.doc[noun.left_edge.i : noun.i] if classes and found else ():
        if (modifier := entity(each)) and modifier.is_adjective:
            yield replace(predicate, form=("nationality",)), each
        elif each.ent_type_ == DATE and each.dep_ != "poss":
            yield predicate.implying(f"a {noun.lower_} from", ()), each
    for link in noun.rights if depth < _DEEPEST and noun.ent_type_ != DATE else ():
        target, is_of = child(link, "pobj"), link.lower_ == "of"
        if link.dep_ != "prep" or target is None or link.lower_ in _LOOSE or link.lower_ in ("as", "between"):
            continue
        is_named = is_name(target) or name_beside(target) is not None
        form: tuple[str, ...] = (kind, link.lower_)
        # "One of the causes" is a cause, "in the city of Oslo" is in Oslo, and "is a novel by" says who made it.
        if is_of and not is_role and (is_portion(noun) or (TYPE_OF_WORD.get(kind) == PLACE and not classes)):
            form = ()
        elif classes and link.lower_ == "by" and is_named:
            form = ("written", "by")
        is_direct = is_named or is_value(target) or _is_listed(predicate.form + form)
        is_direct |= is_of and (leads_on or is_role)
        if is_direct or not is_of:
            words = words_around(noun, with_of=not is_of)
            extended = predicate.then(*words, link, form=form, is_indirect=not is_direct)
            yield from (further for each in conjuncts(target) for further in objects(extended, each, depth + 1))


def _is_listed(form: tuple[str, ...]) -> bool:
    return " ".join(form) in TYPES or " ".join(form) in FROM_CAUSE
