"""From a clause's words to a relation's phrase and type, and whether the clause is stated as a fact at all."""

import re
from collections.abc import Sequence

from retrieval.ingest.extraction.sentences import STATEMENT_WORDS, SUBJECTS, Sentence, Usage, Word
from retrieval.text.keys import word_lists

# The type of a worded relation that no listed wording fits.
OTHER = "other"
TYPES = {wording: kind for kind, wordings in word_lists("relation_types").items() for wording in wordings}
CAUSAL_TYPES = ("leads to", "contributes to", "increases", "reduces", "affects", "creates", "produces")
# Wordings whose subject is the effect, each with the verb that says the same from cause to effect.
FROM_CAUSE = dict(pair.split(":") for pair in STATEMENT_WORDS["effect"])
BE = ("is", "are", "was", "were", "be", "been", "being", "am", "'s", "'re")

_IRREGULAR_PASTS = {"lead": "led", "drive": "drove", "bring": "brought", "give": "gave"}
_DOUBTS = STATEMENT_WORDS["denying"] | STATEMENT_WORDS["doubting"]
_ACCORDING = re.compile(r"(?:^|, )according to\b", re.IGNORECASE)
_REPORTS = re.compile(
    r"\b(?:myth|rumou?r|misconception|fallacy|hypothetical(?:ly)?)\b"
    r"|\brespectively\b|^in the event\b|\blet[’']s (?:say|assume|suppose)\b",
    re.IGNORECASE,
)


def verb_lemma(verb: Word, usage: Usage) -> str:
    if verb.lower in BE:
        return "be"
    # "Found" is a verb of its own only in the form "founded".
    return usage.lemma(verb.lower, "verb") or verb.lower.removesuffix("ed")


def inflected(wording: str, is_past: bool, is_plural: bool) -> str:
    """Such as "leads to" or "led to" for "lead to"."""
    verb, space, rest = wording.partition(" ")
    if verb == "be":
        verb = (("is", "are"), ("was", "were"))[is_past][is_plural]
    elif is_past:
        verb = _IRREGULAR_PASTS.get(verb, verb.removesuffix("e") + "ed")
    elif not is_plural:
        stem = re.sub(r"(?<=[^aeiou])y$", "i", verb)
        verb = "has" if verb == "have" else stem + ("es" if stem.endswith(("s", "sh", "ch", "x", "o", "i")) else "s")
    return verb + space + rest


def words_of(words: Sequence[Word]) -> str:
    """The words as the sentence writes them, without the capital that opens it."""
    text = ""
    for before, word in zip((None, *words), words, strict=False):
        is_attached = before is None or before.end == word.start or word.dep == "case"
        is_opening = word.index == 0 and word.unit is None
        text += ("" if is_attached else " ") + (word.lower if is_opening else word.text)
    return " ".join(text.split())


def states_facts(sentence: Sentence) -> bool:
    """Questions, suppositions and hearsay state none, and the pairs of "respectively" are easily crossed."""
    first = next((word for word in sentence.words if word.text[0].isalpha()), sentence.words[0])
    return (
        not re.search(r"\?(?!\w)(?![^()]*\))(?!.* is an? )", sentence.text)
        and first.lower not in STATEMENT_WORDS["supposing"]
        and not _REPORTS.search(sentence.text)
    )


def is_attributed(sentence: Sentence) -> bool:
    """All that it states is on somebody else's word."""
    return _ACCORDING.search(sentence.text) is not None


def is_denied(word: Word) -> bool:
    """Whether "not", "no", "allegedly" or the like hangs on the word. "Not only" denies nothing."""
    for child in word.children:
        if child.lower in _DOUBTS and child.dep not in ("prep", "conj"):
            is_not_only = child.dep == "preconj" and child.lower == "not"
            follows = any(each.lower in ("only", "just") and each.index == child.index + 1 for each in word.children)
            is_some = child.lower in ("little", "few") and any(
                each.dep in ("det", "quantmod") for each in (*word.children, *child.children)
            )
            if not (is_not_only or follows or is_some or (child.child("advmod") and child.lower == "not")):
                return True
    return word.lower in ("none", "neither", "nobody", "nothing")


def is_asserted(sentence: Sentence, verb: Word, usage: Usage) -> bool:
    """Whether the writer vouches for the clause: it is not denied, supposed, reported or somebody's speech."""
    if is_denied(verb) or sentence.is_spoken(verb):
        return False
    if any(
        mark.lower in STATEMENT_WORDS["supposing"]
        for clause in (verb, *verb.having("advcl"))
        for mark in clause.having("mark")
    ):
        return False
    head = verb.head
    if head is None:
        # "Sugar harms children, critics say."
        return not verb.child("parataxis")
    if verb.dep == "conj":
        has_own = verb.tag == "VBZ" != head.tag or (
            verb.child(*SUBJECTS)
            or verb.child("aux", "auxpass")
            or any(each.lower == "but" for each in head.having("cc"))
        )
        return is_in_asserted(head, usage) if has_own and is_denied(head) else is_asserted(sentence, head, usage)
    if verb.dep == "ccomp":
        between = sentence.text[verb.end : head.start]
        if verb.index < head.index:
            # Two clauses side by side, unless the second says whose words the first is.
            is_sentence = head.child(*SUBJECTS) and head.child("dobj", "attr", "auxpass") and not verb.child("mark")
            is_own = is_sentence and verb_lemma(head, usage) not in STATEMENT_WORDS["reporting"]
            is_apart = ", and " in between or ("," in between and verb_lemma(head, usage) != "be")
            return ";" in between or ":" in between or bool(is_own and is_apart)
        return verb_lemma(head, usage) in STATEMENT_WORDS["factive"] and is_asserted(sentence, head, usage)
    if verb.dep == "advcl":
        opener = verb.child("mark") or next((each for each in verb.having("advmod") if each.tag == "WRB"), None)
        is_granted = opener is None or opener.lower in STATEMENT_WORDS["granting"]
        is_general = opener is not None and opener.lower in ("when", "once", "until", "before") and verb.tag != "VBD"
        return (
            is_granted
            and not is_general
            and (is_in_asserted(head, usage) if opener else is_asserted(sentence, head, usage))
        )
    if verb.dep in ("dep", "parataxis") and verb.child(*SUBJECTS):
        return verb_lemma(verb, usage) not in STATEMENT_WORDS["reporting"] and is_in_asserted(head, usage)
    if verb.dep == "pcomp":
        return head.head is not None and is_asserted(sentence, head.head, usage)
    if verb.dep in ("relcl", "acl"):
        # "The claim that sugar harms" only names a claim.
        return not verb.child("mark") and not is_denied(head) and is_in_asserted(head, usage)
    return False


def is_reported(sentence: Sentence, verb: Word, usage: Usage) -> bool:
    """Whether the clause is what somebody is said to say, in the writer's words and with no doubt of its own."""
    clause = verb.head if verb.dep == "conj" and verb.head else verb
    saying = clause.head if clause.dep == "ccomp" else clause.child("parataxis") if clause.head is None else None
    if saying is None or any(map(is_denied, (verb, clause, saying))) or sentence.is_spoken(verb):
        return False
    marks = (mark for each in (clause, *clause.having("advcl")) for mark in each.having("mark"))
    is_supposed = any(mark.lower in STATEMENT_WORDS["supposing"] for mark in marks)
    return verb_lemma(saying, usage) in STATEMENT_WORDS["reporting"] and not is_supposed


def is_in_asserted(word: Word, usage: Usage) -> bool:
    """Whether the word stands outside every supposition and report. To deny a verb leaves its side clauses true."""
    current: Word | None = word
    while current is not None:
        if any(mark.lower in STATEMENT_WORDS["supposing"] for mark in current.having("mark")):
            return False
        if current.dep == "ccomp" and current.head and current.index > current.head.index and current.child("mark"):
            return verb_lemma(current.head, usage) in (*STATEMENT_WORDS["factive"], "be") and not is_denied(
                current.head
            )
        if current.dep == "acl" and current.child("mark"):
            return False
        current = current.head
    return True
