"""Terms: the noun phrases of a parsed sentence, those that a sentence defines, and acronyms."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from spacy.tokens import Doc, Span, Token

from retrieval.ingest.extraction.findings import (
    FUNCTION_WORDS,
    Acronym,
    Entity,
    Sentence,
    Usage,
    entity,
    opens_clause,
    set_entity,
)
from retrieval.ingest.extraction.grammar import (
    MAX_TERM_WORDS,
    NOUNS,
    POSSESSIVES,
    STATEMENT_WORDS,
    SUBJECTS,
    beside,
    child,
    is_name,
    is_value,
)
from retrieval.records.extraction import CONCEPT, UNTYPED_NAME
from retrieval.text.keys import WORDS, entity_key, is_filler, singular

_NEVER_IN_TERM = FUNCTION_WORDS | WORDS["counting"] | WORDS["empty"]
_MODIFIERS = ("compound", "amod", "nmod", "nummod")
_ARGUMENTS = (*SUBJECTS, "dobj", "pobj", "attr", "dative")
_FEWEST_REPEATS = 3
_DEFINES = (
    r"refers? to|(?:is|are|be) (?:defined as|when|where|what)|(?:occurs?|happens?|exists?) when|means|describes"
    r"|denotes|consists of|involves|entails|measures"
)
_DEFINING_VERB = re.compile(rf"(?:{_DEFINES})\b")
_OPENING_TERM = re.compile(
    r"(?:An? |The )?(\w[\w'’-]*(?: [a-z][a-z'’-]*){1,4}?)(?: \([^()]*\)|, (?:also|sometimes|often|or) [^,]*,)?"
    rf"(?: (?:{_DEFINES}|(?:is|are) (?:an?|the|those))\b|: \w)"
)
_NAMING = re.compile(r"\b(?:called|known as|referred to as|termed|defines?) (?:an? |the )?[\"“]?$")


def find_terms(sentence: Sentence) -> None:
    """Give the head of each noun phrase its entity, which takes in those of its modifiers."""
    doc, covered = sentence.doc, len(sentence.doc)
    for head in reversed(list(doc)) if sentence.is_parsed else ():
        if head.i < covered and _heads_term(head):
            covered = _start_of_term(head)
            term = _term(doc[covered : head.i + 1])
            for token in doc[covered : head.i + 1]:
                set_entity(token, term if token == head else None)


def _heads_term(token: Token) -> bool:
    if unit := entity(token):
        return unit.type == CONCEPT
    tag = token.tag_
    if tag not in NOUNS and (
        tag not in ("VBG", "JJ") or token.dep_ not in _ARGUMENTS or child(token, "dobj", "advmod")
    ):
        return False
    text = token.lower_
    return (
        1 < len(text) <= 40 and text[0].isalpha() and "/" not in text and "(" not in text and text not in _NEVER_IN_TERM
    )


def _start_of_term(head: Token) -> int:
    """In "is a 1990 Danish film" the kind is "film", but elsewhere "Danish firms" are not all firms."""
    start, lead = head.i, head.head if head.dep_ == "conj" else head
    classes = lead.dep_ in ("attr", "appos") or (head.dep_ == "compound" and is_name(head.head))
    while start > max(0, head.i - MAX_TERM_WORDS + 1):
        token = head.doc[start - 1]
        is_joined = start <= token.head.i <= head.i
        if token.dep_ not in _MODIFIERS or not is_joined or token.lower_ in _NEVER_IN_TERM:
            break
        if is_value(token) or token.tag_ == "CD" or not token.text[0].isalnum() or (is_name(token) and classes):
            break
        start -= 1
        if is_name(token):
            break
    return start


def _term(span: Span) -> Entity:
    """With its heads, and the compounds that it starts with: "share" and "market share" for "global market share"."""
    tokens = list(span)
    units = [entity(token) for token in tokens]
    words = [unit.text if unit else _in_running_case(token) for token, unit in zip(tokens, units, strict=True)]

    def part(start: int, end: int) -> Entity:
        text, last = " ".join(words[start:end]), tokens[end - 1]
        own = units[start] if end - start == 1 else None
        return own or Entity(text, entity_key(text), CONCEPT, tokens[start].idx, last.idx + len(last))

    term, size = part(0, len(tokens)), len(tokens)
    if size > 1:
        term.inner = [part(start, size) for start in range(1, size)]
        term.inner += [part(0, end) for end in range(size - 1, 1, -1) if tokens[end - 1].tag_ in NOUNS]
        term.inner += [each for unit in units[:-1] if unit for each in (unit, *unit.inner)]
    return term


def _in_running_case(token: Token) -> str:
    """A term keeps only the capitals of the names in it."""
    is_proper = (
        token.text[1:] != token.lower_[1:]
        or token.ent_type_ in ("GPE", "NORP")
        or (token.tag_ == "NNP" and not opens_clause(token))
    )
    return token.text if is_proper or token.lower_ in WORDS["calendar"] else token.lower_


def opening_term(sentence: Sentence, usage: Usage) -> Iterator[tuple[Span, Entity]]:
    """The words before "is a" or "refers to", which are one term even where the parser sees a verb in them."""
    match = _OPENING_TERM.match(" ".join(sentence.text.split())) if sentence.is_parsed else None
    if not (match and (span := sentence.doc.char_span(*match.span(1)))):
        return
    first, is_label = span[0], match[0][-3] == ":"
    for token in span:
        # As a rule, "the purpose of" and "types of" only frame a term; the bare "word of" begins one.
        before = beside(token, -1)
        frames = is_filler(entity_key(before)) and (span.start > 0 or singular(before) != before)
        joins = token.lower_ in ("of", "to", "on", "in", "per", *POSSESSIVES) and span.start < token.i < span.end - 1
        if frames if joins else token.lower_ in _NEVER_IN_TERM or token.tag_ == "RB":
            return
    is_proper = not first.is_lower and (span.start > 0 or not usage.is_listed(first.lower_.partition("-")[0]))
    is_proper |= usage.written[first.text] > usage.written[first.lower_] + 1
    if not (is_proper or (first.tag_ == "VBG" and len(span) > 2) or (is_label and len(span) > 3)):
        yield span, Entity.of(span, text=_in_running_case(first) + span.text[len(first) :])


def idioms(sentences: Sequence[Sentence], usage: Usage) -> Iterator[Entity]:
    """Such as "economies of scale", if the document keeps repeating it, and "willingness to pay"."""
    found: defaultdict[str, list[Entity]] = defaultdict(list)
    for doc in (sentence.doc for sentence in sentences if sentence.is_parsed):
        for link in (token for token in doc[1:-1] if token.lower_ in ("of", "to")):
            head, tail = link.nbor(-1), link.nbor()
            is_noun = link.lower_ == "of" and tail.dep_ == "pobj" and tail.tag_ in NOUNS
            is_verb = link.lower_ == "to" and head.lower_.endswith(("ness", "sity")) and not child(tail, "dobj")
            if (is_noun or is_verb) and tail.is_lower and head.tag_ in NOUNS and tail.lower_ not in FUNCTION_WORDS:
                idiom = Entity.of(doc[head.i : tail.i + 1], text=f"{head.lower_} {link.lower_} {tail.lower_}")
                found[idiom.key] += [] if is_filler(entity_key(tail.text)) else [idiom]
    for key, uses in found.items():
        if uses and (len(uses) >= _FEWEST_REPEATS or " to " in key):
            # "Word of mouth" is much of what is said of words; "type of product" is little of what is said of types.
            is_frame = is_filler(key.split()[0]) and len(uses) * 5 < usage.written[uses[0].text.split()[0]]
            yield from [] if is_frame else uses


def defined_terms(sentence: Sentence) -> Iterator[Entity]:
    """The terms whose meaning the sentence gives."""
    text = " ".join(sentence.text.split())
    if "?" in text or (text.count(": ") > 1 and "; " in text):
        return
    for token, term in sentence.heads:
        if term.refers_to or term.is_value or is_filler(term.key):
            continue
        is_label = text[term.end : term.end + 2].lstrip()[:1] in (":", "—") and len(sentence.doc) - token.i > 4
        is_named = _NAMING.search(text, max(0, term.start - 24), term.start) and beside(token, 1) not in POSSESSIVES
        is_first = is_label and not any(map(str.isalpha, text[: term.start]))
        if is_first or (is_named and beside(token, 1) != "of") or _is_defined_subject(token, term, text):
            yield term


def _is_defined_subject(token: Token, term: Entity, text: str) -> bool:
    """ "The company is a leader" and "Price was the reason" define nothing."""
    verb = token.head
    if token.dep_ not in SUBJECTS or verb.dep_ not in ("ROOT", "conj", "ccomp") or child(verb, "neg"):
        return False
    before = [each.lower_ for each in token.lefts if each.idx < term.start and not each.is_punct]
    if child(token, "prep", "conj", "relcl") or before not in ([], ["a"], ["an"], ["the"]):
        return False
    if _DEFINING_VERB.match(text, (child(verb, "auxpass") or verb).idx):
        return True
    kind = child(verb, "attr")
    if not kind or kind.lower_ == "example" or verb.lower_ not in ("is", "are", *("was", "were") * term.is_name):
        return False
    praises = any(each.lower_ in WORDS["empty"] or each.lower_ in STATEMENT_WORDS["degree"] for each in kind.children)
    is_particular = before == ["the"] and " " not in term.key and not term.is_name
    classes = child(kind, "relcl", "acl") or (child(kind, "det") and not is_particular)
    return bool(classes) and (term.is_name or not praises)


def find_acronyms(doc: Doc) -> Iterator[tuple[Span, Acronym]]:
    """Both "gross domestic product (GDP)" and "GDP (gross domestic product)", after Schwartz and Hearst (2003)."""
    for mark in (token for token in doc[1:-1] if token.text == "(" or (token.text == "," and beside(token, 1) == "or")):
        inside = [token for token in doc[mark.i + 1 : mark.i + 14] if token.lower_ not in ("or", "the", "“", '"')]
        short, long = mark.nbor(-1), None
        if inside and _is_short_form(inside[0]) and beside(inside[0], 1) in (")", ";", ",", ".", "”", '"'):
            short, long = inside[0], _long_form(inside[0].text, doc[: mark.i - short.is_quote])
        elif _is_short_form(short) and (end := next((token.i for token in inside if token.text == ")"), 0)):
            long = _long_form(short.text, doc[mark.i + 1 : end])
            long = long if long and long.start == inside[0].i else None
        if long:
            is_proper = not any(
                token.is_lower and token.lower_ not in (*FUNCTION_WORDS, *POSSESSIVES) for token in long
            )
            text = long.text[0].lower() + long.text[1:] if opens_clause(long[0]) and not is_proper else long.text
            yield long, Acronym(short.text, Entity.of(long, UNTYPED_NAME if is_proper else CONCEPT, text))


def _is_short_form(token: Token) -> bool:
    return len(token) <= 10 and sum(map(str.isupper, token.text)) >= 2


def _long_form(short: str, before: Span) -> Span | None:
    """The last words that spell the acronym: by their initials if possible, else by their letters in order."""
    letters, spans = [each for each in short.removesuffix("s").lower().replace("2", "t") if each.isalnum()], []
    for size in range(1, min(len(letters) + 4, len(letters) * 2, len(before)) + 1):
        first = before[-size]
        if first.text in (".", ":", ";", "(", ")", short):
            break
        if first.lower_[0] == letters[0] and first.lower_ not in FUNCTION_WORDS and before[-1].lower_[0] in letters:
            spans.append(before[-size:])
    spellings = [(span, [word[0] for word in span.text.replace("-", " ").split()]) for span in spans]
    for span, spelling in (*spellings, *((span, list(span.text)) for span in spans if len(span.text) > len(short) + 2)):
        remaining = map(str.lower, spelling)
        if all(letter in remaining for letter in letters):
            return span
    return None
