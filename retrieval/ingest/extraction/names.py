"""Proper names. Capitals say where one starts and ends, and spaCy's entities which "for" or "in" belongs to it."""

import re
from collections.abc import Iterator
from itertools import groupby

from spacy.tokens import Span, Token

from retrieval.ingest.extraction.findings import (
    FUNCTION_WORDS,
    ORGANISATION,
    PERSON,
    PLACE,
    Entity,
    Sentence,
    Usage,
    opens_clause,
)
from retrieval.ingest.extraction.grammar import POSSESSIVES, beside
from retrieval.records.extraction import UNTYPED_NAME
from retrieval.text.keys import WORDS, entity_key, word_lists

NAME_WORDS = word_lists("names")
TYPE_OF_WORD = {
    word: kind for kind in (PERSON, ORGANISATION, PLACE, "work", "event", "law") for word in NAME_WORDS[kind]
}
TITLES = NAME_WORDS["rank"] | NAME_WORDS["address"] | NAME_WORDS["office"]
MAX_NAME_WORDS = 12

_TYPE_OF_LABEL = {"PERSON": PERSON, "PER": PERSON, "ORG": ORGANISATION, "GPE": PLACE, "LOC": PLACE, "FAC": PLACE}
_TYPE_OF_LABEL |= {"WORK_OF_ART": "work", "EVENT": "event", "LAW": "law", "PRODUCT": "product"}
_ENDINGS = NAME_WORDS["suffix"] | NAME_WORDS["legal"]
_NATIONALITY_ENDINGS = ("an", "ese", "ish", "ic", "ch", "i", "ss", "ek", "sh")
_NUMBERED = re.compile(r"(?:1\d|20)\d\d(?:[-–]\d+)?|\d+(?:st|nd|rd|th)")


def find_names(sentence: Sentence, usage: Usage) -> list[Span]:
    """Runs of capitalised words, with the small words and numerals that belong to them."""
    groups: list[list[Span]] = []
    for run in _runs(sentence, usage):
        if groups and run.end - groups[-1][0].start <= MAX_NAME_WORDS and _belongs(groups[-1], run, usage):
            groups[-1].append(run)
        else:
            groups.append([run])
    names = (sentence.doc[_start(runs[0], runs[-1]) : runs[-1].end] for runs in groups)
    return [name for name in names if 1 < len(name) <= MAX_NAME_WORDS or (len(name) == 1 and _names_alone(name[0]))]


def as_name(span: Span, usage: Usage) -> Entity:
    """With the names within it: "Holland" in "Count of Holland", "Korea" in "South Korea"."""
    name = _typed(span)
    is_word = [token.text != "," and not (token.is_lower and token.lower_ in FUNCTION_WORDS) for token in span]
    grouped = (list(places) for is_run, places in groupby(range(len(span)), is_word.__getitem__) if is_run)
    runs = [span[places[0] : places[-1] + 1] for places in grouped]
    parts = [*(span.doc[run.start : span.end] for run in runs[1:]), *runs[:-1]]
    if span[0].lower_ in NAME_WORDS["compass"]:
        parts.append(span[1:])
    if TYPE_OF_WORD.get(span[-1].lower_) == PLACE:
        parts.append(span[:-1])
    for part in filter(None, parts):
        word, before = part[0], beside(part[0], -1)
        is_distinct = not usage.is_lower_case(word.text) if before == "of" else not usage.is_ordinary(word.text)
        is_alone = is_distinct and _names_alone(word) and (before == "of" or len(runs) == 1)
        if (len(part) > 1 or is_alone) and before != "and":
            name.inner.append(inner := _typed(part))
            inner.type = PLACE if name.type == PLACE and len(runs) == 1 else inner.type
    return name


def type_by_wording(name: str) -> str:
    """The type that a name's own words show, as those of "Bank of Norway" and "Dr. Holloway" do; else ""."""
    if " " not in name:
        return PERSON if name.lower() in NAME_WORDS["rank"] else ""
    words = re.split(r" (?:of|for|on) ", name.lower())[0].replace(",", "").split() or [""]
    if (by_head := TYPE_OF_WORD.get(words[-1].rstrip("."), PERSON)) != PERSON:
        return by_head
    return PERSON if words[0] in NAME_WORDS["address"] else ""


def _is_adjective(span: Span) -> bool:
    return len(span) == 1 and span[0].ent_type_ in ("NORP", "LANGUAGE")


def _typed(span: Span) -> Entity:
    name = Entity.of(span, type_by_wording(span.text) or _TYPE_OF_LABEL.get(_label(span), UNTYPED_NAME))
    if _is_adjective(span):
        name.is_adjective, name.type = True, PLACE if name.text.endswith(_NATIONALITY_ENDINGS) else UNTYPED_NAME
    return name


def _label(span: Span) -> str:
    """That of the entity of spaCy's in which the whole span lies."""
    return span[0].ent_type_ if all(token.ent_iob_ == "I" for token in span[1:]) else ""


def _runs(sentence: Sentence, usage: Usage) -> Iterator[Span]:
    doc, end = sentence.doc, 0
    for token in doc:
        if token.i >= end and _is_capitalised(token) and _opens_name(token, sentence, usage):
            end = token.i + 1
            # "American John Smith" is John Smith.
            while token.ent_type_ != "NORP" and (step := _continuation(doc[end - 1])):
                end += step
            yield doc[token.i : end]


def _is_capitalised(token: Token) -> bool:
    """As "iPhone" is too, and "London-based" is not."""
    if token.orth == token.lower:
        return False
    text = token.text
    is_compound = "-" in text and text.rpartition("-")[2].islower() and token.tag_[:2] in ("JJ", "VB")
    return text[:4] != text[:4].lower() and text[0].isalnum() and text != "I" and not is_compound


def _opens_name(token: Token, sentence: Sentence, usage: Usage) -> bool:
    text, goes_on = token.text, _continuation(token) > 0
    if token.lower_ in WORDS["calendar"]:
        return goes_on and token.ent_type_ not in ("DATE", "")
    if token.lower_ in FUNCTION_WORDS and not (token.is_upper and token.tag_ == "NNP" and not sentence.is_title):
        return goes_on and not opens_clause(token) and token.lower_ not in ("the", "a", "an")
    if sentence.is_title:
        return not usage.is_lower_case(text) and (usage.written[text] > 0 or not usage.is_listed(text))
    if not opens_clause(token) or text[1:] != token.lower_[1:] or usage.written[text] > usage.written[token.lower_]:
        return True
    is_labelled = token.ent_type_ in (*_TYPE_OF_LABEL, "NORP")
    if goes_on:
        is_noun = token.tag_ in ("NNP", "NNPS", "NN", "") and not usage.is_lower_case(text)
        return is_labelled or is_noun or not usage.is_listed(text)
    is_strange = not usage.is_listed(text) if token.tag_ == "NNP" else not (token.tag_ or usage.is_ordinary(text))
    return not usage.is_lower_case(text) and (is_labelled or is_strange)


def _continuation(last: Token) -> int:
    """How many more words a name takes after `last`."""
    rest = list(last.doc[last.i + 1 : last.i + 5])
    capitals = [*map(_is_capitalised, rest), False, False, False, False]
    word, after = beside(last, 1), beside(last, 2)
    ends_there = not after[:1].isalnum() or after in FUNCTION_WORDS or rest[1].tag_[:2] in ("VB", "RB")
    if capitals[0] or (word == "i" and rest[0].dep_ != "nsubj" and ends_there):
        return 1
    # "Gate 4 serves", but not "Order 4 boxes".
    if word.isdigit() and len(word) < 4 and last.lower_ not in WORDS["calendar"]:
        return int(after != "%" and (ends_there or (last.i == 0 and last.tag_ in ("NN", "NNP"))))
    # "Trader Joe's" owns nothing that follows it.
    if word in POSSESSIVES and not last.whitespace_:
        owns = last.dep_ == "poss" and after[:1] not in ("", ".", ",") and after not in FUNCTION_WORDS
        return int(ends_there and not owns and rest[0].tag_ == "POS")
    joins = word in NAME_WORDS["particle"] or (word in ("–", "-", ".") and not last.whitespace_)
    if capitals[1] and (joins or (word == "," and after in _ENDINGS)):
        return 2
    if capitals[2] and joins and after in NAME_WORDS["particle"]:
        return 3
    # A nickname between quotation marks.
    return 4 if capitals[1] and capitals[3] and rest[0].is_quote and rest[2].is_quote else 0


def _belongs(group: list[Span], right: Span, usage: Usage) -> bool:
    left, doc = group[-1], right.doc
    gap = [token.lower_ for token in doc[left.end : right.start]]
    head, label = left[-1].lower_, _label(doc[left.end - 1 : right.start + 1])
    is_headed, has_head = (TYPE_OF_WORD.get(run[-1].lower_, PERSON) != PERSON for run in (left, right))
    if not gap:
        return has_head
    if len(gap) > 2 or _is_adjective(right):
        return False
    if gap in (["of"], ["of", "the"]):
        # "Jane Doe of Acme Tools" and "Mayor of Leeds" name two things.
        is_member = len(left) > 1 and ((_label(left) == "PERSON" and len(right) > 1) or (len(gap) == 2 and has_head))
        return is_headed or not (head in NAME_WORDS["office"] or is_member)
    if gap[0] == ",":
        is_rank = right[-1].lower_ in NAME_WORDS["rank"] and len(right) <= 2 and beside(right[-1], 1) == "of"
        return is_rank and len(group) <= 2 and all(map(_NUMBERED.fullmatch, gap[1:]))
    if gap == ["the"]:
        return len(right) == 1 and usage.lemma(right[0].lower_, "adj") is not None and not is_headed
    if gap[0] in POSSESSIVES:
        return len(gap) == 1 and has_head and not is_headed and bool(label)
    is_body = gap in (["for"], ["on"]) and bool(label) and usage.is_listed(head) and usage.is_listed(right[0].text)
    return is_body or (label in ("WORK_OF_ART", "LAW") and "and" not in gap and FUNCTION_WORDS.issuperset(gap))


def _start(first: Span, last: Span) -> int:
    """After "President" or "Dr.", unless a lone surname follows; at the number of "2002 Winter Olympics"."""
    if TYPE_OF_WORD.get(last[-1].lower_) == "event" and _NUMBERED.fullmatch(beside(first[0], -1)):
        return first.start - 1
    is_personal = TYPE_OF_WORD.get(first[-1].lower_.rstrip("."), PERSON) == PERSON
    titles = [token for token in first[:-2] if token.lower_ in TITLES and beside(token, 1) not in TITLES]
    return titles[-1].i + 1 if titles and is_personal else first.start


def _names_alone(token: Token) -> bool:
    return (
        len(entity_key(token.text)) > 1 and token.lower_ not in _ENDINGS and token.lower_ not in NAME_WORDS["address"]
    )
