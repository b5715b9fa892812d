"""What a parsed sentence states, as links with a phrase and a type."""

import re
from collections.abc import Iterator
from dataclasses import replace

from retrieval.ingest.extraction.clauses import Objects, Predicate, complements, objects, predicate_of, subjects
from retrieval.ingest.extraction.descriptions import life_statements, side_statements
from retrieval.ingest.extraction.names import PERSON, PLACE, TYPE_OF_WORD
from retrieval.ingest.extraction.nouns import conjuncts, entity_of, is_name, is_value, meant, name_beside, possessor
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
    is_attributed,
    is_in_asserted,
    is_reported,
    states_facts,
    words_of,
)
from retrieval.records.extraction import DATE, REPORTED
from retrieval.text.keys import singular

_MAX_PHRASE_WORDS = 11
# The confidence of a claim that the writer only passes on.
_REPORTED_CONFIDENCE = 0.5
_UNSETTLING = {"that", "say", "says", "said"}.union(
    *(STATEMENT_WORDS[name] for name in ("denying", "doubting", "supposing", "hedging"))
)
_LEADING = ("det", "poss", "nummod", "amod", "quantmod", "advmod", "predet")
_ARTICLE = re.compile(r"\ban?(?= (\S+))")
_VOWEL_SOUND = re.compile(r"(?i:[aeio]|u(?!ni[^n]|s[aeu]))|[FHLMNRSX][A-Z]|8|hour|hono")


def find_statements(sentence: Sentence, usage: Usage) -> list[Statement]:
    if len(sentence.all_spans()) < 2 or not states_facts(sentence):
        return []
    reader = _Reader(sentence, usage)
    found = [*reader.of_verbs(), *reader.of_reasons()]
    found += reader.of_plain_causes(found)
    if is_attributed(sentence):
        found = [each if each.type == REPORTED else _as_reported(each) for each in found]
    if any(word.tag in FINITE_VERBS and word.child(*SUBJECTS) for word in sentence.words) or found:
        found += [*reader.of_appositions(), *side_statements(sentence)]
    found += life_statements(sentence)
    return [each for each in (*found, *reader.ownerships) if each.source.key != each.target.key]


def _is_a_plural_noun(sentence: Sentence, verb: Word) -> bool:
    """The parser takes the last word of "in all material respects" for a verb."""
    link, count, modifier = (sentence.at(verb.index - back) for back in (3, 2, 1))
    is_counted = link.tag == "IN" and count.lower in ("all", "many", "several")
    return verb.tag == "VBZ" and verb.lower not in (*BE, "has") and is_counted and modifier.tag in ("JJ", "NN")


def _is_narrowed(sentence: Sentence, subject: Word, verb: Word) -> bool:
    """What holds of "firms that advertise" does not hold of firms."""
    clause = subject.child("relcl")
    is_general = subject.tag == "NNS" and subject.dep in SUBJECTS and not subject.child("det", "poss", "nummod")
    return bool(is_general and clause and verb not in clause.subtree()) and sentence.at(subject.index + 1).text != ","


def _as_reported(claim: Statement) -> Statement:
    return replace(claim, phrase=f"reportedly {claim.phrase}", type=REPORTED, confidence=_REPORTED_CONFIDENCE)


class _Reader:
    def __init__(self, sentence: Sentence, usage: Usage) -> None:
        self._sentence, self._usage = sentence, usage
        # That Acme has "Acme's revenue", for each such phrase that became the end of a statement.
        self.ownerships: list[Statement] = []

    def of_verbs(self) -> Iterator[Statement]:
        sentence, usage = self._sentence, self._usage
        for verb in sentence.words:
            if not (verb.tag.startswith("VB") and verb.children) or _is_a_plural_noun(sentence, verb):
                continue
            if is_asserted(sentence, verb, usage):
                yield from self._of_verb(verb)
            elif is_reported(sentence, verb, usage):
                yield from map(_as_reported, self._of_verb(verb))

    def _of_verb(self, verb: Word) -> Iterator[Statement]:
        if verb.child("expl") and verb.lower in BE and (thing := verb.child("attr")):
            # "There is a pier in Leeds": the pier is in Leeds.
            being = predicate_of(self._sentence, verb, self._usage)
            for link in (
                link for noun in (verb, thing) for link in noun.having("prep") if link.lower in ("in", "at", "on")
            ):
                places = (
                    found
                    for each in link.having("pobj")
                    for found in objects(being.then(link, form=(link.lower,)), each)
                )
                yield from self._statements([each for noun in conjuncts(thing) for each in meant(noun)], places)
        if not (sources := subjects(verb)):
            return
        predicate, kind = predicate_of(self._sentence, verb, self._usage), verb.child("attr")
        if predicate.classes and kind and is_name(kind) and not kind.child("det") and not any(map(is_name, sources)):
            # "Her brother was Harry" and "The capital is Oslo" say something of the name.
            for noun in sources:
                yield from self._statements(conjuncts(kind), objects(predicate, noun))
        else:
            yield from self._statements(sources, complements(self._sentence, predicate, verb, self._usage))

    def of_appositions(self) -> Iterator[Statement]:
        """ "Lyon, a French city", "the composer Franz Liszt" and "Acme's founder, Jane Doe"."""
        for word in self._sentence.words:
            head = word.head
            if head is None or is_value(word) or is_value(head) or self._sentence.is_spoken(word):
                continue
            is_title = word.dep in ("compound", "nmod") and word.tag == "NN" and word.index == head.index - 1
            is_aside = (
                word.dep == "appos" and self._sentence.at(head.index + 1).text == "," and word not in conjuncts(head)
            )
            if name_beside(head) is word:
                names, nouns = conjuncts(word) if head.tag == "NNS" else [word], [head]
            elif (
                is_title
                and head.span
                and (head.span.type == PERSON or singular(word.lower) in TYPE_OF_WORD)
                and is_name(head)
            ):
                names, nouns = [head], [word]
            elif is_aside and (
                is_name(head) or (any(each.lower in ("a", "an") for each in word.children) and not word.child("conj"))
            ):
                names, nouns = [head], conjuncts(word)
            else:
                continue
            for noun in (noun for noun in nouns if not is_name(noun)):
                is_one_of = noun.tag == "NNS" and (noun is head and len(names) > 1)
                implied = "is one of" if is_one_of else "are" if names[0].tag == "NNS" else "is"
                found = self._statements(names, objects(Predicate(noun, ("be",), implied=implied), noun))
                yield from (replace(statement, confidence=LIKELY) for statement in found)

    def of_reasons(self) -> Iterator[Statement]:
        """ "Sales fell because of the strike", "delays due to fog" and "damage from the storm"."""
        sentence = self._sentence
        for link in sentence.words:
            head, cause = link.head, link.child("pobj")
            if (
                head is None
                or cause is None
                or not link.lower.startswith(("due ", "because ", "owing ", "as a ", "from"))
            ):
                continue
            if sentence.is_spoken(link) or not is_in_asserted(head, self._usage):
                continue
            if head.tag.startswith("VB") and link.lower != "from" and is_asserted(sentence, head, self._usage):
                is_plain = head.lower in BE and not head.child("attr", "acomp")
                changes = not head.child("dobj") or all(map(is_value, head.having("dobj")))
                effects, wording = subjects(head) if changes else [], "cause" if is_plain else "affect"
                predicate = predicate_of(sentence, head, self._usage)
            elif head.span and (link.lower != "from" or singular(head.lower) in STATEMENT_WORDS["harm"]):
                effects, wording, predicate = meant(head), "cause", Predicate(head, ())
                if any(word.tag == "MD" or word.dep == "neg" for word in sentence.words):
                    predicate = replace(predicate, implied="can")
            else:
                continue
            for each in (each for noun in conjuncts(cause) for each in meant(noun)):
                is_thing = each.span is not None and not each.span.is_value and each.span.type != PLACE
                for effect in (effect for effect in effects if is_thing and effect.span and not is_value(effect)):
                    yield self._cause(each, wording, effect, replace(predicate, words=predicate.words[:1]), LIKELY)

    def of_plain_causes(self, found: list[Statement]) -> list[Statement]:
        """What stands either side of "causes", where the tree gave no cause, as it often fails to."""
        sentence = self._sentence
        is_quoted = any(
            word.dep in ("ccomp", "parataxis") and word.lower in STATEMENT_WORDS["causing"] for word in sentence.words
        )
        if (
            is_quoted
            or any(word.dep == "parataxis" for word in sentence.words)
            or any(each.type in CAUSAL_TYPES for each in found)
        ):
            return []
        for word in sentence.words:
            after = sentence.at(word.index + 1)
            wording = next(
                (w for w in (f"{word.lower} {after.lower}", word.lower) if w in STATEMENT_WORDS["causing"]), ""
            )
            # Without the tree, anything that might deny, suppose or report the claim rules it out.
            is_relative = (
                word.lower == "that"
                and sentence.at(word.index - 1).span
                and wording == ""
                and after.lower in STATEMENT_WORDS["causing"]
            )
            if (word.lower in _UNSETTLING and not is_relative) or sentence.is_spoken(word):
                break
            if not wording:
                continue
            before = word.index - 1
            while sentence.at(before).lower in ("that", "which", "has", "have", "had", "been", *BE):
                before -= 1
            left = sentence.at(before)
            is_passive = after.lower == "by" and word.lower.endswith("ed")
            start = word.index + 1 + (is_passive or " " in wording)
            right = next((each for each in sentence.words[start : start + 5] if each.span), None)
            if right is None or left.span is None or is_value(left) or is_value(right):
                continue
            is_direct = all(
                each.tag[:2] in ("DT", "JJ", "NN", "RB", "VB") and each.lower not in _UNSETTLING
                for each in sentence.words[start : right.index]
            )
            # In "makes firms cause harm" and "causes firms to fail", a noun beside the verb is not its end.
            goes_on = sentence.at(right.index + 1).lower == "to" and sentence.at(right.index + 2).tag == "VB"
            is_whole = left.head is None or left.dep != "pobj" or is_passive or left.head.lower == "of"
            if not is_passive and left.head and left.head.lower == "of" and left.head.head and left.head.head.span:
                left = left.head.head
            if is_direct and is_whole and not goes_on and (is_passive or sentence.at(word.index - 1).lower not in BE):
                cause, effect = (right, left) if is_passive else (left, right)
                lemma = " ".join((self._usage.lemma(word.lower, "verb") or "", *wording.split()[1:]))
                if lemma in TYPES:
                    return [self._cause(cause, lemma, effect, Predicate(word, ()), LIKELY)]
        return []

    def _statements(self, sources: list[Word], ends: Objects) -> Iterator[Statement]:
        for predicate, noun in ends:
            for subject in sources:
                if noun.span and subject.span and not subject.span.is_value:
                    yield from self._statement(subject, predicate, noun, noun.span)

    def _statement(self, subject: Word, predicate: Predicate, noun: Word, span: Span) -> Iterator[Statement]:
        is_hedged = any(word.lower in STATEMENT_WORDS["hedging"] for word in predicate.words)
        is_loose = predicate.is_indirect or predicate.verb.dep in ("acl", "relcl", "advcl", "pcomp")
        confidence = LIKELY if is_hedged or is_loose else SURE
        active = None if span.is_value or span.type == PLACE else self._active_wording(predicate.form)
        # A film's producer is not its cause.
        if active and not (TYPES[active] in ("creates", "produces") and span.is_name):
            yield self._cause(noun, active, subject, predicate, confidence)
            return
        kind = _type(predicate.form, span)
        if kind in CAUSAL_TYPES:
            target, phrase = self._in_full(noun), predicate.phrase()
        else:
            target = entity_of(self._sentence, noun, in_full=False)
            phrase = f"{predicate.phrase()} {_lead(predicate, noun, span)}".strip()
        if noun.dep == "npadvmod" and span.type == DATE:
            phrase += " on" if span.key.count("-") == 2 else " in"
        if len(phrase.split()) <= _MAX_PHRASE_WORDS and not re.search(r"(?<!\d),|[;:]", phrase):
            phrase = _with_right_articles(phrase, target.text)
            phrase = _in_the_singular(phrase, predicate) if subject.lower == "we" else phrase
            if _is_narrowed(self._sentence, subject, predicate.verb):
                phrase, confidence = f"in some cases {phrase}", LIKELY
            is_minor = predicate.is_indirect and not span.is_value and kind == OTHER
            yield Statement(self._in_full(subject), phrase, target, kind, confidence, is_minor)

    def _active_wording(self, form: tuple[str, ...]) -> str | None:
        """For "is caused by" and "results from", the wording that runs from cause to effect."""
        if len(form) >= 3 and (form[0], form[-1]) == ("be", "by"):
            active = " ".join((self._usage.lemma(form[1], "verb") or "", *form[2:-1]))
            return active if TYPES.get(active) in CAUSAL_TYPES else None
        return FROM_CAUSE.get(" ".join(form))

    def _cause(self, cause: Word, wording: str, effect: Word, predicate: Predicate, confidence: float) -> Statement:
        modal = next((word.lower for word in predicate.words if word.tag == "MD"), "can" * (predicate.implied == "can"))
        told = self._sentence.words if predicate.implied or not predicate.words else predicate.words
        is_past = any(word.tag == "VBD" or word.lower == "been" for word in told)
        verb = wording if modal else inflected(wording, is_past, cause.tag == "NNS")
        phrase = " ".join(filter(None, (modal, *(word.lower for word in predicate.words if word.tag == "RB"), verb)))
        return Statement(self._in_full(cause), phrase, self._in_full(effect), TYPES[wording], confidence)

    def _in_full(self, noun: Word) -> Span:
        span, owner = entity_of(self._sentence, noun, in_full=True), possessor(noun)
        if owner and owner.span and span is not noun.span and owner.span in span.inner:
            self.ownerships.append(Statement(owner.span, "has", span, "has", LIKELY, is_minor=True))
        return span


def _lead(predicate: Predicate, noun: Word, span: Span) -> str:
    """The words before an object that its entity leaves out: "is the largest", "employs 500"."""
    classes = predicate.classes
    if span.is_adjective or (span.is_name and not classes):
        return ""
    kept = [
        word
        for child in noun.children
        if child.dep in _LEADING and child.tag != "VBG"
        if (child.span is None if classes else child.lower not in ("a", "an", "the"))
        for word in child.subtree()
        if word.end <= span.start
    ]
    if classes and noun.tag == "NN" and not noun.child("det", "poss") and not predicate.phrase().endswith(" of"):
        return f"a {words_of(kept)}".strip()
    return words_of(kept) if len(kept) <= 4 and all(word.tag != "," for word in kept) else ""


def _in_the_singular(phrase: str, predicate: Predicate) -> str:
    """ "We sell" is read as "Acme sells"."""
    verb = next((word for word in predicate.words if word.tag == "VBP" or word.lower == "were"), None)
    if verb is None or not verb.lower.isalpha():
        return phrase
    return phrase.replace(verb.text, inflected("be" if verb.lower in BE else verb.lower, verb.tag != "VBP", False), 1)


def _with_right_articles(phrase: str, target: str) -> str:
    """ "An Irish poet" is "a poet" once the nationality has a relation of its own."""
    mended = _ARTICLE.sub(lambda match: "an" if _VOWEL_SOUND.match(match[1]) else "a", f"{phrase} {target.split()[0]}")
    return mended.rpartition(" ")[0]


def _type(form: tuple[str, ...], target: Span) -> str:
    if target.type == DATE:
        return "born on" if form[:2] == ("be", "born") else "died on" if form[:1] == ("die",) else "dated"
    if target.is_value:
        return "amounts to"
    if form in (("nationality",), ("be",)):
        return "nationality" if target.is_adjective else "is a"
    kind = TYPES.get(" ".join(form))
    is_settlement = len(form) > 2 and form[0] == "be" and TYPE_OF_WORD.get(form[1]) == PLACE
    if kind is None and is_settlement and target.is_name and form[-1] in ("in", "of"):
        return "located in"
    return OTHER if kind is None or (kind in ("born in", "died in", "located in") and not target.is_name) else kind
