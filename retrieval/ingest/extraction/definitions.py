"""Sentences that say what a term means."""

import re

from retrieval.ingest.extraction.grammar import ADVERBS, ASIDE, BE, CLAUSE_START, COMMA, SPAN, spans_in, words
from retrieval.ingest.extraction.phrases import MAX_TERM_WORDS
from retrieval.ingest.extraction.spans import Sentence, Span
from retrieval.ingest.extraction.tagging import FINITE_VERBS, Word, word_at
from retrieval.text.keys import entity_key, is_filler
from retrieval.text.stopwords import EMPTY_MODIFIERS, FUNCTION_WORDS, NUMBER_WORDS

_NOT_IN_TERM = FUNCTION_WORDS | NUMBER_WORDS | EMPTY_MODIFIERS
_MEANS = words("""
    refers_to refer_to is_defined_as are_defined_as can_be_defined_as means occurs_when occur_when happens_when
    exists_when is_when is_where is_what describes denotes consists_of involves entails measures
""")
_PRAISE = words(" ".join(EMPTY_MODIFIERS - {"specific", "overall"}) + " not also very")
_CLASS = rf"{BE}{ADVERBS}(?:{words('a an the those any')}(?!{_PRAISE})|{SPAN}(?:{words('that who which')}|\S+/VBN ))"
_OPENS = re.compile(
    rf"{CLAUSE_START}(?P<article>{words('a an the')})?(?P<term>{SPAN}){ASIDE}{ADVERBS}(?P<verb>{_MEANS}|{_CLASS})"
)
_NAMES = re.compile(
    rf"(?:{BE}{ADVERBS}|{COMMA}|{SPAN}){words('called known_as referred_to_as termed')}{words('a an the')}?"
    rf"(?P<term>{SPAN})(?![<\d]|of/|\S+/POS)"
)
_LABELS = re.compile(rf"(?:\S+/(?:SYM|CD|\.) ){{0,2}}(?P<term>{SPAN})[:—]/\. (?:\S+ ){{4}}")
_DEFINES = re.compile(rf"{words('defines define defined')}{words('a an the')}?(?P<term>{SPAN}){words('as')}")
_CUE = re.compile(
    r"\s*(?:\([^()]*\)\s*)?"
    r"(?:(?:is|are) (?:an?|the|defined|when|what|those)|refers? to|occurs when|involves)\b|:|, also "
)


def defined_terms(sentence: Sentence, encoded: str) -> list[Span]:
    if "?" in sentence.text or not sentence.spans or _is_table_row(sentence):
        return []
    matches = [_OPENS.search(encoded), _LABELS.match(encoded), _NAMES.search(encoded), _DEFINES.search(encoded)]
    terms = [spans_in(sentence, match["term"])[0] for match in matches if match and not _is_remark(sentence, match)]
    return [term for term in terms if not term.refers and not is_filler(term.key)]


def _is_table_row(sentence: Sentence) -> bool:
    """Such as "Size: small; Colour: red", whose labels are column names."""
    return sentence.text.count(": ") > 1 and "; " in sentence.text


def _is_remark(sentence: Sentence, match: re.Match[str]) -> bool:
    """ "The company is a leader" and "Price was the reason" define nothing."""
    if match.re is not _OPENS:
        return False
    term = spans_in(sentence, match["term"])[0]
    if re.search(r"\b(?:is|are) (?:an?|one) (?:\w+ )?example\b", sentence.text):
        return True
    if term.is_name:
        return False
    is_particular = (match["article"] or "").startswith("the/") and " " not in term.key
    is_restricted = re.search(words("that who which"), match.string[match.end() :])
    return match["verb"].startswith(("was/", "were/")) or (is_particular and not is_restricted)


def opening_term(sentence: Sentence) -> Span | None:
    """The words before "is a" or "refers to", which are a term even where the tagger sees a verb in them."""
    if _is_table_row(sentence):
        return None
    tokens = sentence.words
    start = int(tokens[0].lower in ("a", "an", "the"))
    for end in range(start + 1, min(start + MAX_TERM_WORDS + 1, len(tokens))):
        word = tokens[end - 1]
        joins = word.lower in ("of", "to") and end - start > 1 and not _frames(word_at(tokens, end - 2), start)
        is_plain = (
            word.text[0].isalpha() and word.tag not in ("RB", "MD", "VBZ", "SYM") and word.lower not in _NOT_IN_TERM
        )
        if not (joins or is_plain or word.tag == "POS") or (
            word.tag in FINITE_VERBS and end - start > 1 and word.tag != "VBD"
        ):
            return None
        if is_plain and _CUE.match(sentence.text, word.end):
            is_action = tokens[start].tag == "VBG" and end - start > 2
            is_name = all(each.tag == "NNP" or each.lower in ("of", "to") for each in tokens[start:end])
            return None if is_action or is_name else sentence.span(start, end, is_name=False)
    return None


def _frames(word: Word, start: int) -> bool:
    """As a rule, "the purpose of" and "types of" only frame a term; the bare "word of" begins one."""
    return is_filler(entity_key(word.text)) and (start > 0 or word.tag != "NN")
