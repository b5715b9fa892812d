"""Whether the writer states a clause as a fact, passes it on as somebody's claim, or does neither."""

import re

from spacy.tokens import Token

from retrieval.ingest.extraction.findings import Sentence, Usage
from retrieval.ingest.extraction.grammar import BE, STATEMENT_WORDS, SUBJECTS, child, children, is_denied

_SUPPOSING, _REPORTING = STATEMENT_WORDS["supposing"], STATEMENT_WORDS["reporting"]
# Questions, suppositions and hearsay; and the pairs of "respectively" are easily crossed.
_NO_FACTS = re.compile(
    r"(?i)\?(?!\w)(?![^()]*\))(?!.* is an? )|\b(?:myth|rumou?r|misconception|hypothetical(?:ly)?|respectively)\b"
    rf"|^\W*(?:{'|'.join(sorted(_SUPPOSING))}|in the event)\b|\blet[’']s (?:say|assume|suppose)\b"
)


def verb_lemma(verb: Token, usage: Usage) -> str:
    """Only verbs need one, so spaCy's lemmatizer, which takes as long as its parser, is not run over every word."""
    return "be" if verb.lower_ in BE else usage.lemma(verb.lower_, "verb") or verb.lower_.removesuffix("ed")


def states_facts(sentence: Sentence) -> bool:
    return not _NO_FACTS.search(sentence.text)


def is_attributed(sentence: Sentence) -> bool:
    """All that it states is on somebody else's word."""
    return ", according to " in f", {sentence.text.lower()}"


def is_asserted(sentence: Sentence, verb: Token, usage: Usage) -> bool:
    """Whether the writer vouches for the clause: it is not denied, supposed, reported or somebody's speech."""
    head = verb.head
    if is_denied(verb) or sentence.is_spoken(verb) or _is_supposed(verb, *children(verb, "advcl")):
        return False
    match verb.dep_:
        case "ROOT":
            # "Sugar harms children, critics say."
            return not child(verb, "parataxis")
        case "conj":
            is_apart = child(verb, *SUBJECTS, "aux", "auxpass")
            return is_in_asserted(head, usage) if is_apart and is_denied(head) else is_asserted(sentence, head, usage)
        case "ccomp" if verb.i < head.i:
            # Two clauses side by side, unless the second says whose words the first is.
            between = {token.text for token in verb.doc[verb.i : head.i]}
            is_whole = child(head, *SUBJECTS) and child(head, "dobj", "attr", "auxpass") and not child(verb, "mark")
            is_own = is_whole and "," in between and verb_lemma(head, usage) not in (*_REPORTING, "be")
            return bool(is_own or ";" in between)
        case "ccomp":
            return verb_lemma(head, usage) in STATEMENT_WORDS["factive"] and is_asserted(sentence, head, usage)
        case "advcl":
            opener = next((each.lower_ for each in verb.children if each.dep_ == "mark" or each.tag_ == "WRB"), "")
            is_general = opener in ("when", "once", "until", "before") and verb.tag_ != "VBD"
            is_granted = opener in STATEMENT_WORDS["granting"] and not is_general
            return is_granted and is_in_asserted(head, usage) if opener else is_asserted(sentence, head, usage)
        case "relcl" | "acl":
            # "The claim that sugar harms" only names a claim.
            return not child(verb, "mark") and not is_denied(head) and is_in_asserted(head, usage)
    return False


def is_reported(sentence: Sentence, verb: Token, usage: Usage) -> bool:
    """Whether the clause is what somebody is said to say, in the writer's words and with no doubt of its own."""
    clause = verb.head if verb.dep_ == "conj" else verb
    saying = clause.head if clause.dep_ == "ccomp" else child(clause, "parataxis") if clause.dep_ == "ROOT" else None
    if saying is None or any(map(is_denied, (verb, clause, saying))) or sentence.is_spoken(verb):
        return False
    return verb_lemma(saying, usage) in _REPORTING and not _is_supposed(clause, *children(clause, "advcl"))


def is_in_asserted(token: Token, usage: Usage) -> bool:
    """Whether the word stands outside every supposition and report. To deny a verb leaves its side clauses true."""
    for each in (token, *token.ancestors):
        if _is_supposed(each) or (each.dep_ == "acl" and child(each, "mark")):
            return False
        if each.dep_ == "ccomp" and each.i > each.head.i and child(each, "mark"):
            return verb_lemma(each.head, usage) in (*STATEMENT_WORDS["factive"], "be") and not is_denied(each.head)
    return True


def _is_supposed(*clauses: Token) -> bool:
    return any(mark.lower_ in _SUPPOSING for clause in clauses for mark in children(clause, "mark"))
