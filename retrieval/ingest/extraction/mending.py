"""A mistake that the small parser often makes in short sentences, put right in its tree."""

from spacy.tokens import Span, Token

from retrieval.ingest.extraction.clauses import TYPES
from retrieval.ingest.extraction.findings import FUNCTION_WORDS, Sentence, Usage
from retrieval.ingest.extraction.grammar import FINITE_VERBS, NOUNS, SUBJECTS, beside, child, children, is_name, is_verb

_LONGEST_TO_MEND, _LONGEST_SUBJECT = 30, 4
_ENDS_NOUN_PHRASE = ("IN", "TO", "CC", ",", ".", "WDT", "WP", "-LRB-")


def mend_missed_verb(sentence: Sentence, usage: Usage) -> None:
    """In "The agency funds Aspen Pier" it finds no subject. If just one word can be the verb, that is made the root."""
    doc = sentence.doc
    if not sentence.is_parsed or doc[-1].text != "." or len(doc) > _LONGEST_TO_MEND:
        return
    root = doc[:].root
    # In "Acme hosts Aspen Pier", the name is neither a time nor another word for hosts.
    for after in children(root, "npadvmod", "appos") if is_verb(root) else ():
        if after.i == root.i + 1 and is_name(after):
            after.dep_ = "dobj"
    has_subject = child(root, *SUBJECTS, "csubj", "expl") or root.i > _LONGEST_SUBJECT
    may_be_verb = usage.lemma(root.lower_, "verb") and not usage.lemma(root.lower_, "adj")
    is_command = root.i == 0 and root.tag_ == "VB" and may_be_verb
    if (root.tag_ in FINITE_VERBS and has_subject) or child(root, "aux", "auxpass") or is_command:
        return
    verbs = {token: lemma for token in doc[1:-2] if (lemma := _as_verb(token, usage))}
    likely = [verb for verb in verbs if verb.tag_ in FINITE_VERBS] or [verb for verb in verbs if verbs[verb] in TYPES]
    if len(likely or verbs) != 1:
        return
    (verb,) = likely or verbs
    verb.tag_ = "VBD" if verb.lower_.endswith("ed") else "VBP" if verbs[verb] == verb.lower_ else "VBZ"
    _make_root(verb)


def _make_root(verb: Token) -> None:
    """Whatever hung across the verb now hangs on the head of its own side."""
    doc = verb.doc
    sides = {"nsubj": doc[: verb.i], "dobj": doc[verb.i + 1 :]}
    verb.head, verb.dep_ = verb, "ROOT"
    for dep, side in sides.items():
        head = _first_noun(side)
        loose = [token for token in side if not side.start <= token.head.i < side.end or token.dep_ == "ROOT"]
        if head:
            head.head, head.dep_ = verb, dep
        for token in (token for token in loose if token != head):
            is_modifier = head is not None and token.i < head.i
            token.head = head if head and (is_modifier or dep == "nsubj") else verb
            if token.dep_ == "ROOT":
                token.dep_ = "compound" if is_modifier else "dep"


def _as_verb(token: Token, usage: Usage) -> str | None:
    """Its lemma, if it could be a verb that agrees with the word before it."""
    word, before = token.lower_, beside(token, -1)
    lemma = usage.lemma(word, "verb") if token.is_lower and FUNCTION_WORDS.isdisjoint((word, before)) else None
    agrees = word.endswith(("s", "ed")) if lemma != word else before.endswith("s") or beside(token, -2) == "and"
    return lemma if agrees and beside(token, 1) not in ("of", "and", "or", ",") else None


def _first_noun(side: Span) -> Token | None:
    """The last word of the noun phrase that opens it."""
    end = next((token.i for token in side if token.tag_ in _ENDS_NOUN_PHRASE), side.end)
    return side.doc[end - 1] if end > side.start and side.doc[end - 1].tag_ in (*NOUNS, "VBG", "CD") else None
