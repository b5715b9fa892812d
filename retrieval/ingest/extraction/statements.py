"""What a parsed sentence states: subject, verb and object, and what its nouns say of one another."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from retrieval.ingest.extraction.descriptions import owned, possessor, side_statements
from retrieval.ingest.extraction.names import PLACE, TYPE_OF_WORD
from retrieval.ingest.extraction.sentences import (
    FINITE_VERBS,
    LIKELY,
    STATEMENT_WORDS,
    SUBJECTS,
    SURE,
    Sentence,
    Span,
    Statement,
    Usage,
    Word,
)
from retrieval.ingest.extraction.wording import (
    BE,
    CAUSAL_TYPES,
    FROM_CAUSE,
    OTHER,
    TYPES,
    inflected,
    is_asserted,
    is_denied,
    states_facts,
    verb_lemma,
    words_of,
)
from retrieval.records.extraction import DATE
from retrieval.text.keys import is_filler, singular

_MAX_PHRASE_WORDS = 9
_RELATIVES = ("who", "which", "that", "whom")
_PREPOSITIONS = ("prep", "agent", "dative")


@dataclass(frozen=True, slots=True)
class _Predicate:
    """The way from a subject towards an object, as far as it has been walked."""

    # The sentence's words along it, after any that it only implies ("was" before "born in").
    words: tuple[Word, ...]
    implied: str
    # Its normal form, by which the type is looked up: ("be", "son", "of").
    form: tuple[str, ...]
    verb: Word

    def then(self, *words: Word, form: tuple[str, ...] = ()) -> "_Predicate":
        return replace(self, words=self.words + words, form=self.form + form)


def find_statements(sentence: Sentence, usage: Usage) -> list[Statement]:
    if len(sentence.all_spans()) < 2 or not states_facts(sentence):
        return []
    clauses = _Clauses(sentence, usage)
    found = [*clauses.of_verbs()]
    if any(word.tag in FINITE_VERBS for word in sentence.words):
        found += [*clauses.of_appositions(), *side_statements(sentence)]
    found += clauses.ownerships if found else []
    return [each for each in found if each.source.key != each.target.key and each.source.key and each.target.key]


def conjuncts(word: Word) -> list[Word]:
    """The word and those that "and" or "or" add to it, without any that is denied."""
    found = [word]
    for each in found:
        excludes = any(cc.lower in ("nor", "than", "but") for cc in each.having("cc")) and not each.child("preconj")
        is_verb = each.tag.startswith("VB")
        found += [c for c in each.having("conj") if not excludes and (c.span or c.tag.startswith("VB") == is_verb)]
        # The parser may take the items of a list of names for appositions.
        found += [
            c
            for c in each.having("appos")
            if _is_name(each) and _is_name(c) and c.child("conj") and not _is_place(each)
        ]
    return [each for each in found if not is_denied(each)]


def _is_name(word: Word) -> bool:
    return word.span is not None and word.span.is_name


def _is_place(word: Word) -> bool:
    return word.span is not None and word.span.type == PLACE


def _name_beside(noun: Word) -> Word | None:
    """The name in "her son Dirk" or "the chief executive, Jane Doe"."""
    if _is_name(noun):
        return None
    return next((each for each in noun.having("appos") if _is_name(each) and each.index - noun.index < 6), None)


def _of_object(noun: Word) -> Word | None:
    link = next((each for each in noun.having("prep") if each.lower == "of"), None)
    return link.child("pobj") if link else None


def _is_portion(noun: Word) -> bool:
    is_number = noun.tag == "CD" and noun.span is None
    is_bare = noun.span is None or " " not in noun.span.key
    return (is_number or (singular(noun.lower) in STATEMENT_WORDS["portion"] and is_bare)) and _of_object(
        noun
    ) is not None


class _Clauses:
    def __init__(self, sentence: Sentence, usage: Usage) -> None:
        self._sentence, self._usage = sentence, usage
        # That Acme has "Acme's revenue", for each such phrase that became the end of a statement.
        self.ownerships: list[Statement] = []

    def of_verbs(self) -> Iterator[Statement]:
        for verb in self._sentence.words:
            if not verb.tag.startswith("VB") or not verb.children or not is_asserted(self._sentence, verb, self._usage):
                continue
            subjects, predicate = self._subjects(verb), self._predicate(verb)
            if not subjects:
                continue
            kind = verb.child("attr")
            if (
                predicate.form == ("be",)
                and kind
                and _is_name(kind)
                and not kind.child("det")
                and not any(map(_is_name, subjects))
            ):
                # "Her brother was Harry" and "The capital is Oslo" say something of the name.
                for noun in subjects:
                    yield from self._statements(conjuncts(kind), self._objects(predicate, noun))
            else:
                yield from self._statements(subjects, self._complements(predicate, verb))

    def of_appositions(self) -> Iterator[Statement]:
        """ "Lyon, a French city", "the composer Franz Liszt" and "Acme's founder, Jane Doe"."""
        for word in self._sentence.words:
            head = word.head
            if head is None or self._sentence.is_spoken(word):
                continue
            if word.dep == "appos" and _name_beside(head) is word:
                names, noun = conjuncts(word) if head.tag == "NNS" else [word], head
            elif word.dep == "appos" and not _is_name(word) and head.span and not head.span.is_value:
                if not (_is_name(head) or word.child("det")) or (word.span and word.span.is_value):
                    continue
                names, noun = [head], word
            elif (
                word.dep in ("compound", "nmod") and _is_name(head) and word.span and word.tag == "NN" and not word.unit
            ):
                names, noun = [head], word
            else:
                continue
            predicate = _Predicate((), "are" if names[0].tag == "NNS" else "is", ("be",), noun)
            for each in conjuncts(noun) if noun is word else [noun]:
                ends = [] if _is_name(each) else self._objects(predicate, each, named=head if noun is word else None)
                yield from (replace(found, confidence=LIKELY) for found in self._statements(names, ends))

    def _subjects(self, verb: Word) -> list[Word]:
        subject, head = verb.child(*SUBJECTS), verb.head
        if subject and subject.lower in _RELATIVES:
            return self._antecedents(head) if verb.dep == "relcl" and head else []
        if subject:
            return [each for noun in conjuncts(subject) for each in self._meant(noun)]
        if head is None or verb.child("csubj", "expl") or any(aux.tag == "TO" for aux in verb.having("aux")):
            return []
        if verb.dep == "conj" and head.tag.startswith("VB"):
            return self._subjects(head)
        if verb.dep == "acl" and verb.tag in ("VBN", "VBG", "VBD"):
            return self._antecedents(head)
        is_fronted = verb.index < head.index and verb.tag == "VBN"
        if verb.dep == "advcl" and (is_fronted or (head.lower in BE and verb.tag in ("VBN", "VBG"))):
            return self._subjects(head)
        return []

    def _antecedents(self, noun: Word) -> list[Word]:
        """In "Vertigo is a film that stars Kim Novak", Vertigo does."""
        first = noun
        while first.dep == "conj" and first.head:
            first = first.head
        if first.head and not _is_name(noun):
            if first.dep == "attr" and first.head.lower in BE and not is_denied(first.head):
                subjects = self._subjects(first.head)
                return subjects if any(each.span and not is_filler(each.span.key) for each in subjects) else [noun]
            if first.dep == "appos" and _is_name(first.head):
                return [first.head]
        return self._meant(noun)

    def _meant(self, noun: Word) -> list[Word]:
        if _is_portion(noun) and (whole := _of_object(noun)):
            return conjuncts(whole)
        return [_name_beside(noun) or noun]

    def _predicate(self, verb: Word) -> _Predicate:
        helpers = verb.having("aux", "auxpass")
        source = verb
        while (
            not helpers
            and source.dep == "conj"
            and source.head
            and source.head.tag[:3] in (verb.tag, "VBN")
            and not source.child(*SUBJECTS)
        ):
            source = source.head
            helpers = source.having("aux", "auxpass")
            if any(each.dep == "auxpass" for each in helpers) and (
                verb.child("dobj") or verb.tag not in ("VBN", "VBD") or verb.lower in BE or verb.lower == "died"
            ):
                helpers = []
                break
        is_reduced = not helpers and source.dep in ("acl", "advcl", "conj") and not source.child(*SUBJECTS)
        while is_reduced and source.dep == "conj" and source.head:
            source = source.head
            is_reduced = source.dep in ("acl", "advcl", "conj") and not source.child(*SUBJECTS)
        is_passive = any(each.dep == "auxpass" for each in helpers) or (
            is_reduced and verb.tag != "VBG" and not verb.child("dobj")
        )
        adverbs = [
            each
            for each in verb.having("advmod")
            if each.index == verb.index - 1 and each.lower.endswith(("ly", "ten", "times"))
        ]
        words = (*helpers, *adverbs, verb, *verb.having("prt"))
        main = verb.lower if is_passive else verb_lemma(verb, self._usage)
        form = (*(["be"] if is_passive else []), main, *(each.lower for each in verb.having("prt")))
        predicate = _Predicate(words, "", form, verb)
        if is_reduced and is_passive:
            is_past = verb.lower == "born" or any(w.tag == "VBD" for w in self._sentence.words) or verb.child("agent")
            is_plural = source.dep == "acl" and source.head is not None and source.head.tag == "NNS"
            return replace(predicate, implied=(("is", "are"), ("was", "were"))[bool(is_past)][is_plural])
        if is_reduced and verb.tag == "VBG":
            is_plural = source.dep == "acl" and source.head is not None and source.head.tag == "NNS"
            return replace(
                predicate, words=tuple(verb.having("prt")), implied=inflected(main, is_past=False, is_plural=is_plural)
            )
        return predicate

    def _complements(self, predicate: _Predicate, verb: Word) -> Iterator[tuple[_Predicate, Word]]:
        """Each object of the verb, with the way to it."""
        direct = verb.child("dobj", "attr", "oprd", "acomp")
        if direct and direct.lower in _RELATIVES:
            yield from (
                (predicate, noun) for noun in (self._meant(verb.head) if verb.dep == "relcl" and verb.head else ())
            )
            return
        further = [each for each in verb.having("xcomp", "ccomp") if each.index > verb.index and each.tag == "VB"]
        completes = further or (verb.child("dobj") and verb.child("oprd")) or self._is_given_something(verb)
        if direct and is_denied(direct):
            return
        through = predicate
        if direct and direct.dep == "acomp":
            through = predicate.then(*direct.having("advmod"), direct, form=(direct.lower,))
            yield from self._prepositions(through, direct)
            further += direct.having("xcomp")
        elif direct:
            if not completes:
                for noun in conjuncts(direct):
                    yield from self._objects(predicate, noun)
            receiver = [
                each
                for dative in verb.having("dative")
                if dative.index < direct.index
                for each in self._phrase_of(dative)
            ]
            through = predicate.then(*receiver, *self._phrase_of(direct), form=(singular(direct.lower),))
            if (role := verb.child("oprd")) and role is not direct:
                yield from self._objects(through.then(*role.having("mark")), role)
        elif not any(verb.having(*_PREPOSITIONS)) and not further:
            # "Written and directed by" has one object for two verbs.
            for other in verb.having("conj"):
                if other.index - verb.index <= 2 and other.tag == verb.tag:
                    yield from self._complements(predicate, other)
            # "The film that Hitchcock directed".
            subject = verb.child("nsubj")
            has_gap = subject and subject.lower not in _RELATIVES and not verb.child("advmod", "ccomp", "xcomp")
            if verb.dep == "relcl" and verb.head and has_gap and predicate.form[0] != "be":
                yield from ((predicate, noun) for noun in self._meant(verb.head))
        yield from self._prepositions(through, verb, has_object=through is not predicate)
        for value in verb.having("npadvmod"):
            if value.span and value.span.is_value and value.index > verb.index:
                yield through, value
        for inner in further:
            subject = inner.child("nsubj")
            if (
                is_denied(inner)
                or inner.child("mark")
                or (inner.dep == "ccomp" and any(aux.tag != "TO" for aux in inner.having("aux")))
            ):
                continue
            between = [
                *(self._phrase_of(subject) if subject else ()),
                *inner.having("aux"),
                inner,
                *inner.having("prt"),
            ]
            lemma = verb_lemma(inner, self._usage)
            goes_on = predicate.form[0] in STATEMENT_WORDS["continuing"] and not subject and not direct
            extended = through.then(*between, form=("to", lemma))
            yield from self._complements(replace(extended, form=(lemma,)) if goes_on else extended, inner)

    def _is_given_something(self, verb: Word) -> bool:
        """ "Makers provide retailers with allowances" does not say that they provide retailers."""
        gives = verb_lemma(verb, self._usage) in (
            "provide",
            "present",
            "equip",
            "keep",
            "put",
            "turn",
            "view",
            "regard",
        )
        nouns = [verb, *verb.having("dobj")]
        return gives and any(
            each.lower in ("with", "as", "into", "in", "from") for noun in nouns for each in noun.having("prep")
        )

    def _prepositions(
        self, predicate: _Predicate, head: Word, *, has_object: bool = False
    ) -> Iterator[tuple[_Predicate, Word]]:
        for link in (each for first in head.having(*_PREPOSITIONS) for each in conjuncts(first)):
            if link.lower in STATEMENT_WORDS["loose"] | {"without", "because"} or link.tag.startswith("VB"):
                continue
            second = link.child("pcomp", "prep") if not link.child("pobj") or link.lower == "due" else None
            second = second if second and second.tag in ("IN", "TO") else None
            words = [link, *([second] if second else [])]
            noun = (second.child("pobj") if second else None) or link.child("pobj")
            if noun is None or (link.lower == "due" and head.lower not in BE):
                continue
            is_particular = noun.span is not None and (noun.span.is_value or noun.span.type == PLACE)
            # "In most towns, rents rise" is about the whole clause.
            is_apart = link.index < predicate.verb.index or self._sentence.at(link.index - 1).text == ","
            if (
                is_apart
                and not (is_particular and link.lower in ("in", "on", "from", "since", "by"))
                and link.dep != "agent"
            ):
                continue
            if link.lower == "between" and noun.child("conj"):
                continue
            extended = predicate.then(*words, form=tuple(each.lower for each in words))
            for each in conjuncts(noun):
                yield from self._objects(extended, each)
            # "From 1970 to 1985".
            for end in link.having("prep") if not second else ():
                yield from (
                    (predicate.then(end, form=(end.lower,)), each)
                    for each in end.having("pobj")
                    if each.span and each.span.is_value
                )

    def _objects(
        self, predicate: _Predicate, noun: Word, *, named: Word | None = None, depth: int = 0
    ) -> Iterator[tuple[_Predicate, Word]]:
        """The noun as an object, and the objects that it leads on to: "is the son of", "is a village in"."""
        classes = predicate.form in (("be",), ("become",))
        if not classes and (name := _name_beside(noun)):
            yield from ((predicate, each) for each in (conjuncts(name) if noun.tag == "NNS" else [name]))
            return
        whole = _of_object(noun)
        owner = possessor(noun) or (possessor(named) if named else None)
        if classes and owner and noun.span:
            role = f"the {noun.span.text} of"
            yield (
                replace(
                    predicate,
                    words=(),
                    implied=f"{self._phrase(predicate)} {role}",
                    form=("be", singular(noun.lower), "of"),
                ),
                owner,
            )
            return
        is_role = (
            classes
            and whole is not None
            and (
                _is_name(whole)
                or " ".join(("be", singular(noun.lower), "of")) in TYPES
                or "be " + noun.lower + " of" in FROM_CAUSE
            )
        )
        leads_on = whole is not None and (is_role or _is_portion(noun) or noun.span is None or is_filler(noun.span.key))
        if noun.span and not leads_on:
            yield predicate, noun
        for modifier in noun.children if classes else ():
            for each in conjuncts(modifier) if modifier.index < noun.index else ():
                if each.span and each.span.is_adjective:
                    yield replace(predicate, form=("nationality",)), each
                elif each.span and each.span.type == DATE and noun.span:
                    yield (
                        replace(
                            predicate,
                            words=(),
                            implied=f"{self._phrase(predicate)} {_article(noun.lower)} {noun.lower} from",
                            form=(),
                        ),
                        each,
                    )
        if depth > 1 or (noun.span and noun.span.is_value):
            return
        is_transparent = (
            whole is not None
            and not is_role
            and (_is_portion(noun) or TYPE_OF_WORD.get(noun.lower) == PLACE)
            and not classes
        )
        for link in noun.having("prep"):
            target = link.child("pobj")
            if (
                target is None
                or link.lower in STATEMENT_WORDS["loose"] | {"without", "as", "between"}
                or link.index < noun.index
            ):
                continue
            is_particular = target.span is not None and (target.span.is_name or target.span.is_value)
            form = () if is_transparent and link.lower == "of" else (singular(noun.lower), link.lower)
            is_listed = " ".join(predicate.form + form) in TYPES or " ".join(predicate.form + form) in FROM_CAUSE
            if (
                is_particular
                or is_listed
                or (leads_on and link.lower == "of")
                or (classes and link.lower != "of")
                or (classes and any(map(_is_name, target.subtree())))
            ):
                extended = predicate.then(*self._phrase_of(noun, with_of=link.lower != "of"), link, form=form)
                for each in conjuncts(target):
                    yield from self._objects(extended, each, depth=depth + 1)

    def _phrase_of(self, noun: Word, *, with_of: bool = True) -> list[Word]:
        """The noun with the words before it, and with what "of" adds."""
        before = [
            w for child in noun.children if child.index < noun.index and child.dep != "punct" for w in child.subtree()
        ]
        if len(before) > 3 and noun.span:
            before = [w for w in before if w.start >= noun.span.start or w.dep in ("det", "poss", "case")]
        whole = _of_object(noun) if with_of else None
        return [*before, noun, *([whole.head, *self._phrase_of(whole)] if whole and whole.head else [])]

    def _phrase(self, predicate: _Predicate) -> str:
        return f"{predicate.implied} {words_of(self._sentence, predicate.words)}".strip()

    def _statements(
        self, subjects: list[Word], ends: "Iterator[tuple[_Predicate, Word]] | list[tuple[_Predicate, Word]]"
    ) -> Iterator[Statement]:
        for predicate, noun in ends:
            for subject in subjects:
                if statement := self._statement(subject, predicate, noun):
                    yield statement

    def _statement(self, subject: Word, predicate: _Predicate, noun: Word) -> Statement | None:
        if subject.span is None or noun.span is None or subject.span.is_value:
            return None
        form = " ".join(predicate.form)
        is_hedged = any(word.lower in STATEMENT_WORDS["hedging"] for word in predicate.words)
        confidence = LIKELY if is_hedged or len(predicate.form) > 3 or predicate.verb.dep in ("acl", "relcl") else SURE
        active = self._active_wording(predicate) if not noun.span.is_value else None
        if active and not (TYPES[active] in ("creates", "produces") and noun.span.is_name):
            return self._cause(noun, active, subject, predicate, confidence)
        kind = self._type(predicate, noun)
        if kind in CAUSAL_TYPES:
            target, lead = self._whole(noun), ""
        else:
            target, lead = owned(self._sentence, noun, possessed=False), self._lead(predicate, noun)
        phrase = f"{self._phrase(predicate)} {lead}".strip()
        if noun.dep == "npadvmod" and noun.span.type == DATE:
            phrase += " on" if noun.span.key.count("-") == 2 else " in"
        if len(phrase.split()) > _MAX_PHRASE_WORDS or re.search(r"[,;:]", re.sub(r"\d,", "", phrase)):
            return None
        return Statement(self._whole(subject), phrase, target, kind, confidence) if form or phrase else None

    def _active_wording(self, predicate: _Predicate) -> str | None:
        """For "is caused by" and "results from", the wording that runs from cause to effect."""
        form = predicate.form
        if " ".join(form) in FROM_CAUSE:
            return FROM_CAUSE[" ".join(form)]
        if len(form) >= 3 and (form[0], form[-1]) == ("be", "by"):
            active = " ".join((self._usage.lemma(form[1], "verb") or "", *form[2:-1]))
            return active if TYPES.get(active) in CAUSAL_TYPES else None
        return None

    def _cause(self, cause: Word, wording: str, effect: Word, predicate: _Predicate, confidence: float) -> Statement:
        modal = next((word.lower for word in predicate.words if word.tag == "MD"), "")
        is_past = predicate.implied in ("was", "were") and any(w.tag == "VBD" for w in self._sentence.words)
        is_past |= any(word.tag == "VBD" or word.lower == "been" for word in predicate.words)
        verb = wording if modal else inflected(wording, is_past=is_past, is_plural=cause.tag == "NNS")
        manner = [word.lower for word in predicate.words if word.tag == "RB"]
        return Statement(
            self._whole(cause),
            " ".join(filter(None, (modal, *manner, verb))),
            self._whole(effect),
            TYPES[wording],
            confidence,
        )

    def _whole(self, noun: Word) -> Span:
        span = owned(self._sentence, noun, possessed=True)
        if (
            (owner := possessor(noun))
            and owner.span
            and span.key != (noun.span and noun.span.key)
            and owner.span in span.inner
        ):
            self.ownerships.append(Statement(owner.span, "has", span, "has", LIKELY))
        return span

    def _lead(self, predicate: _Predicate, noun: Word) -> str:
        """The words before an object that its entity leaves out: "is the largest", "employs 500"."""
        assert noun.span is not None
        classes = predicate.form in (("be",), ("become",))
        kept = [
            word
            for child in noun.children
            if child.end <= noun.span.start
            and child.dep in ("det", "poss", "nummod", "amod", "quantmod", "advmod", "predet")
            if not (classes and child.span) and (classes or child.lower not in ("a", "an", "the"))
            for word in child.subtree()
            if word.end <= noun.span.start
        ]
        if noun.span.is_name and not classes:
            return ""
        lead = words_of(self._sentence, kept) if len(kept) <= 4 and all(word.tag != "," for word in kept) else ""
        needs_article = classes and not predicate.words and noun.tag == "NN" and not noun.child("det")
        if lead in ("a", "an") or (needs_article and not lead):
            return _article(noun.span.text)
        return lead

    def _type(self, predicate: _Predicate, noun: Word) -> str:
        assert noun.span is not None
        form, span = predicate.form, noun.span
        if span.type == DATE:
            return "born on" if form[:2] == ("be", "born") else "died on" if form[:1] == ("die",) else "dated"
        if span.is_value:
            return "amounts to"
        if form == ("nationality",) or (form == ("be",) and span.is_adjective):
            return "nationality"
        if form == ("be",):
            return "is a"
        kind = TYPES.get(" ".join(form))
        if (
            kind is None
            and span.type == PLACE
            and form[0:1] == ("be",)
            and form[-1] in ("in", "of")
            and TYPE_OF_WORD.get(form[1]) == PLACE
        ):
            return "located in"
        if kind in ("born in", "died in", "located in") and not span.is_name:
            return OTHER
        return kind or OTHER


def _article(text: str) -> str:
    return "an" if re.match(r"(?i:[aeio]|u(?!ni|s[aeu]))", text) else "a"
