"""Walking a sentence's tree from each subject, through the verb and its prepositions, to each object."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from retrieval.ingest.extraction.names import PLACE, TYPE_OF_WORD
from retrieval.ingest.extraction.nouns import (
    conjuncts,
    is_name,
    is_portion,
    is_value,
    meant,
    name_beside,
    of_object,
    possessor,
    words_around,
)
from retrieval.ingest.extraction.sentences import STATEMENT_WORDS, SUBJECTS, Sentence, Usage, Word
from retrieval.ingest.extraction.wording import BE, FROM_CAUSE, TYPES, inflected, is_denied, verb_lemma, words_of
from retrieval.records.extraction import AMOUNT, DATE
from retrieval.text.keys import is_filler, singular

_RELATIVES = ("who", "which", "that", "whom")
_PREPOSITIONS = ("prep", "agent", "dative")
_REDUCED = ("acl", "advcl", "pcomp")
_LOOSE = STATEMENT_WORDS["loose"]


@dataclass(frozen=True, slots=True)
class Predicate:
    """The way from a subject towards an object, as far as it has been walked."""

    verb: Word
    # Its normal form, by which the type is looked up: ("be", "son", "of").
    form: tuple[str, ...]
    # The sentence's words along it, after any that it only implies ("was" before "born in").
    words: tuple[Word, ...] = ()
    implied: str = ""
    # It has passed one object on its way to another.
    is_indirect: bool = False

    @property
    def classes(self) -> bool:
        return self.form in (("be",), ("become",))

    def phrase(self) -> str:
        return f"{self.implied} {words_of(self.words)}".strip()

    def then(self, *words: Word, form: tuple[str, ...] = ()) -> "Predicate":
        return replace(self, words=self.words + words, form=self.form + form)

    def implying(self, words: str, form: tuple[str, ...]) -> "Predicate":
        return replace(self, words=(), implied=f"{self.phrase()} {words}", form=form)


type Objects = Iterator[tuple[Predicate, Word]]


def subjects(verb: Word) -> list[Word]:
    subject, head = verb.child(*SUBJECTS), verb.head
    # "The quarter ended June 30" names a period.
    if verb.lower in ("ended", "ending") and any(map(is_value, verb.children)):
        return []
    if subject and subject.lower in _RELATIVES:
        return _antecedents(head) if verb.dep == "relcl" and head else []
    if subject:
        return [each for noun in conjuncts(subject) for each in meant(noun)]
    if head is None or verb.child("csubj", "expl") or any(aux.tag == "TO" for aux in verb.having("aux")):
        return []
    if verb.dep == "conj" and head.tag.startswith("VB"):
        return subjects(head)
    if verb.dep == "acl" and verb.tag in ("VBN", "VBG", "VBD"):
        return _antecedents(head)
    # "Born in Oslo, she ...", "She left, taking the keys" and "She won by cutting prices".
    is_active = not head.child("nsubjpass")
    if verb.dep == "advcl" and verb.tag in ("VBN", "VBG"):
        shares = verb.index < head.index or head.lower in BE or (verb.tag == "VBG" and is_active)
        return subjects(head) if shares else []
    if (
        verb.dep == "pcomp"
        and head.lower in ("by", "after", "before")
        and head.head
        and not head.head.child("nsubjpass")
    ):
        return subjects(head.head) if head.head.tag.startswith("VB") and not is_denied(head.head) else []
    return []


def _antecedents(noun: Word) -> list[Word]:
    """In "Vertigo is a film that stars Kim Novak", Vertigo does."""
    first = noun
    while first.dep == "conj" and first.head:
        first = first.head
    if first.head and not is_name(noun):
        if first.dep == "attr" and first.head.lower in BE and not is_denied(first.head):
            named = [each for each in subjects(first.head) if each.span and not is_filler(each.span.key)]
            return named or [noun]
        if first.dep == "appos" and is_name(first.head):
            return [first.head]
    return meant(noun)


def predicate_of(sentence: Sentence, verb: Word, usage: Usage) -> Predicate:
    """The verb with its auxiliaries, which it may share with an earlier verb or leave unsaid."""
    helpers, first = verb.having("aux", "auxpass"), verb
    while first.dep == "conj" and first.head and not first.child(*SUBJECTS):
        first = first.head
        is_parallel = first.tag == verb.tag or (first.tag, verb.tag) == ("VBN", "VBD")
        may_be_passive = not (verb.child("dobj") or first.child("xcomp") or verb.lower in (*BE, "died"))
        if not helpers and is_parallel and (may_be_passive or not first.child("auxpass")):
            helpers = [each for each in first.having("aux", "auxpass") if each.lower not in ("do", "does", "did")]
    is_reduced = first.dep in _REDUCED and not first.child(*SUBJECTS) and all(each.tag == "VBG" for each in helpers)
    is_passive = any(each.dep == "auxpass" for each in helpers)
    is_passive |= is_reduced and not helpers and verb.tag != "VBG" and not verb.child("dobj")
    adverbs = [
        each
        for each in verb.having("advmod")
        if each.index == verb.index - 1 and each.lower.endswith(("ly", "ten", "times"))
    ]
    particles = verb.having("prt")
    main = verb.lower if is_passive else verb_lemma(verb, usage)
    form = (*(["be"] if is_passive else []), main, *(each.lower for each in particles))
    if not is_reduced:
        return Predicate(verb, form, (*helpers, *adverbs, verb, *particles))
    is_past = any(word.tag == "VBD" for word in sentence.words)
    is_plural = any(noun.tag == "NNS" for noun in subjects(verb))
    if is_passive:
        is_past |= verb.lower == "born" or verb.child("agent") is not None
        return Predicate(verb, form, (*adverbs, verb, *particles), inflected("be", is_past, is_plural))
    if verb.tag == "VBG":
        return Predicate(verb, form, tuple(particles), inflected(main, False, is_plural))
    return Predicate(verb, form, (*adverbs, verb, *particles))


def complements(sentence: Sentence, predicate: Predicate, verb: Word, usage: Usage) -> Objects:
    """Each object of the verb, with the way to it."""
    direct = verb.child("dobj", "attr", "oprd", "acomp")
    further = [each for each in verb.having("xcomp", "ccomp", "advcl") if each.index > verb.index and _is_open(each)]
    through = predicate
    if direct and is_denied(direct):
        return
    if direct is None or direct.lower in _RELATIVES:
        yield from _missing_objects(sentence, predicate, verb, usage) if not further else ()
    elif direct.dep == "acomp":
        through = predicate.then(*direct.having("advmod"), direct, form=(direct.lower,))
        yield from _prepositions(sentence, through, direct)
        further += direct.having("xcomp")
    else:
        role = verb.child("oprd") if direct.dep == "dobj" else None
        is_induced = further and verb_lemma(verb, usage) in STATEMENT_WORDS["inducing"]
        is_claim = verb_lemma(verb, usage) in ("believe", "think")
        if not (is_induced or is_claim or role or _needs_more(verb, usage)):
            yield from (found for noun in conjuncts(direct) for found in objects(predicate, noun))
        receivers = [word for each in verb.having("dative") if each.index < direct.index for word in words_around(each)]
        through = predicate.then(*receivers, *words_around(direct), form=(singular(direct.lower),))
        through = replace(through, is_indirect=True)
        yield from objects(through.then(*role.having("mark")), role) if role else ()
    yield from _prepositions(sentence, through, verb)
    # "Lies close to" and "ran south to".
    for adverb in (each for each in verb.having("advmod") if each.index > verb.index and not is_denied(each)):
        yield from _prepositions(sentence, through.then(*adverb.having("advmod"), adverb, form=(adverb.lower,)), adverb)
    yield from ((through, each) for each in verb.having("npadvmod") if is_value(each) and each.index > verb.index)
    for inner in further:
        is_finite = inner.child("mark") or any(aux.tag != "TO" for aux in inner.having("aux"))
        if is_finite or is_denied(inner):
            continue
        subject, lemma = inner.child("nsubj"), verb_lemma(inner, usage)
        helpers = inner.having("aux", "auxpass")
        between = (*(words_around(subject) if subject else ()), *helpers, inner, *inner.having("prt"))
        extended = through.then(*between, form=("to", lemma))
        goes_on = predicate.form[0] in STATEMENT_WORDS["continuing"] and not subject and not direct
        yield from complements(sentence, replace(extended, form=(lemma,)) if goes_on else extended, inner, usage)


def _is_open(verb: Word) -> bool:
    """A verb that goes on from the one before: "agreed to buy", "began building", "is due to be sold"."""
    is_passive = verb.tag == "VBN" and any(aux.tag == "TO" for aux in verb.having("aux"))
    return verb.tag == "VB" or is_passive or (verb.tag == "VBG" and verb.dep == "xcomp")


def _missing_objects(sentence: Sentence, predicate: Predicate, verb: Word, usage: Usage) -> Objects:
    """Those of "written and directed by Ann" and "the film that Ann directed"."""
    is_bare = not verb.having(*_PREPOSITIONS)
    for other in verb.having("conj") if is_bare else ():
        if other.index - verb.index <= 2 and other.tag == verb.tag:
            yield from complements(sentence, predicate, other, usage)
    subject = verb.child("nsubj")
    has_gap = verb.child("dobj") or (is_bare and not verb.child("advmod", "ccomp", "xcomp"))
    if verb.dep == "relcl" and verb.head and subject and subject.lower not in _RELATIVES and has_gap:
        yield from ((predicate, noun) for noun in meant(verb.head) if not predicate.classes)


def _needs_more(verb: Word, usage: Usage) -> bool:
    """ "Makers provide retailers with allowances" does not say that they provide retailers."""
    links = (link for noun in (verb, *verb.having("dobj")) for link in noun.having("prep"))
    return any(f"{verb_lemma(verb, usage)} {link.lower}" in STATEMENT_WORDS["incomplete"] for link in links)


def _prepositions(sentence: Sentence, predicate: Predicate, head: Word) -> Objects:
    passed = max((word.index for word in predicate.words), default=predicate.verb.index)
    for link in (each for first in head.having(*_PREPOSITIONS) for each in conjuncts(first)):
        second = None if link.child("pobj") else link.child("pcomp", "prep")
        words = [link, *([second] if second and second.tag in ("IN", "TO") else [])]
        noun = words[-1].child("pobj")
        if noun is None or link.lower in _LOOSE or link.stand_in or link.tag.startswith("VB"):
            continue
        # "In most towns, rents rise" is about the whole clause.
        is_apart = link.index < passed or sentence.at(link.index - 1).text == ","
        is_particular = noun.span is not None and (noun.span.is_value or noun.span.is_name)
        is_setting = link.lower in STATEMENT_WORDS["setting"] and (
            is_particular or link.lower in ("after", "during", "before", "since")
        )
        if (is_apart and not is_setting and link.dep != "agent") or (link.lower == "between" and noun.child("conj")):
            continue
        extended = predicate.then(*words, form=tuple(each.lower for each in words))
        # In "played Ann in Dusk and Bo in Dawn", Bo is not a second film.
        is_gapped = any(link.lower == each.lower for other in conjuncts(noun)[1:] for each in other.having("prep"))
        for each in [noun] if is_gapped else conjuncts(noun):
            yield from objects(extended, each)
        # "From 1970 to 1985".
        for end in link.having("prep") if len(words) == 1 else ():
            yield from ((predicate.then(end, form=(end.lower,)), each) for each in end.having("pobj") if is_value(each))


def objects(predicate: Predicate, noun: Word, depth: int = 0) -> Objects:
    """The noun as an object, and the objects that it leads on to: "is the son of", "is a village in"."""
    classes, span, whole = predicate.classes, noun.span, of_object(noun)
    if not classes and (name := name_beside(noun)):
        yield from ((predicate, each) for each in (conjuncts(name) if noun.tag == "NNS" else [name]))
        return
    if classes and span and (owner := possessor(noun)):
        yield predicate.implying(f"the {span.text} of", ("be", singular(noun.lower), "of")), owner
        return
    leads_on = whole is not None and (is_portion(noun) or span is None or is_filler(span.key))
    # Of "48% of the vote", both the figure and the vote are worth an arrow.
    is_share = span is not None and span.type == AMOUNT
    is_role = classes and whole is not None and (is_name(whole) or _is_listed(("be", singular(noun.lower), "of")))
    if noun.dep == "pobj" and noun.lower in STATEMENT_WORDS["linking"] and not noun.child("det", "compound", "amod"):
        span = None
    if span and not (leads_on or is_role):
        yield predicate, noun
    # "Comes in three colours: red, green and blue".
    for item in noun.having("appos") if noun.tag == "NNS" and not classes else ():
        yield from ((predicate, each) for each in conjuncts(item) if item.child("conj") and not is_value(each))
    if classes and span:
        yield from _modifiers(predicate, noun)
    for link in noun.having("prep") if depth < 3 and not (span and span.type == DATE) else ():
        target = link.child("pobj")
        if (
            target is None
            or link.index < noun.index
            or link.stand_in
            or link.lower in _LOOSE
            or link.lower in ("as", "between")
        ):
            continue
        is_of = link.lower == "of"
        form: tuple[str, ...] = (singular(noun.lower), link.lower)
        # "One of the causes" is a cause, and "in the city of Oslo" is in Oslo.
        if is_of and not is_role and (is_portion(noun) or (TYPE_OF_WORD.get(noun.lower) == PLACE and not classes)):
            form = ()
        # "Is a novel by" says who made it.
        form = ("written", "by") if classes and link.lower == "by" and is_name(target) else form
        is_direct = is_name(target) or is_value(target) or _is_listed(predicate.form + form)
        is_direct |= is_of and (leads_on or is_role or is_share)
        if is_direct or not is_of or (classes and any(map(is_name, target.subtree()))):
            extended = predicate.then(*words_around(noun, with_of=not is_of), link, form=form)
            extended = replace(extended, is_indirect=predicate.is_indirect or not is_direct)
            yield from (found for each in conjuncts(target) for found in objects(extended, each, depth + 1))


def _modifiers(predicate: Predicate, noun: Word) -> Objects:
    """What "is a 1990 Danish film" says besides that it is a film."""
    for word in noun.subtree():
        if word.index < noun.index and word.span and word.span.is_adjective:
            yield replace(predicate, form=("nationality",)), word
        elif word.index < noun.index and word.span and word.span.type == DATE and word.dep != "poss":
            yield predicate.implying(f"a {noun.lower} from", ()), word


def _is_listed(form: tuple[str, ...]) -> bool:
    return " ".join(form) in TYPES or " ".join(form) in FROM_CAUSE
