"""What a noun in a sentence's tree stands for: its conjuncts, the name beside it, its owner and its whole entity."""

from retrieval.ingest.extraction.names import PLACE
from retrieval.ingest.extraction.sentences import STATEMENT_WORDS, SUBJECTS, Sentence, Span, Word
from retrieval.ingest.extraction.terms import MAX_TERM_WORDS
from retrieval.ingest.extraction.wording import is_denied
from retrieval.text.keys import entity_key, is_filler, singular
from retrieval.text.subjects import short_name


def is_name(word: Word) -> bool:
    return word.span is not None and word.span.is_name


def is_value(word: Word) -> bool:
    return word.span is not None and word.span.is_value


def conjuncts(word: Word) -> list[Word]:
    """The word and those that "and" or "or" add to it, without any that is denied."""
    found = [word]
    for each in found:
        if any(cc.lower in ("nor", "than", "but") for cc in each.having("cc")) and not each.child("preconj"):
            continue
        found += [other for other in each.having("conj") if other.span or not other.tag.startswith("VB")]
        # The parser may take the items of a list for appositions.
        is_place = each.span is not None and each.span.type == PLACE
        for other in each.having("appos") if not is_place else ():
            is_alike = is_name(other) == is_name(each) and other.index - each.index < 5 and not other.child("det")
            found += [other] if is_alike and other.child("conj") else []
    return [each for each in found if not is_denied(each)]


def mend_conjuncts(sentence: Sentence) -> None:
    """In "is the son of Tom and his wife Ann", the parser may join the wife to the son. She goes with Tom."""
    for word in sentence.words:
        role = word.head if word.dep == "conj" else None
        is_misjoined = role and (role.dep == "attr" or word.child("poss")) and name_beside(word)
        if role and is_misjoined and (first := of_object(role)) and is_name(first):
            role.children = tuple(child for child in role.children if child is not word)
            word.head, first.children = first, (*first.children, word)


def name_beside(noun: Word) -> Word | None:
    """The name in "her son Dirk" or "the chief executive, Jane Doe"."""
    names = (each for each in noun.having("appos") if is_name(each) and 0 < each.index - noun.index < 4)
    return None if is_name(noun) or is_value(noun) else next(names, None)


def of_object(noun: Word) -> Word | None:
    link = next((each for each in noun.having("prep") if each.lower == "of"), None)
    return link.child("pobj") if link else None


def is_portion(noun: Word) -> bool:
    """Such as "many of", "two of" and "a range of"."""
    is_bare = noun.span is None or " " not in noun.span.key
    if noun.dep in SUBJECTS and is_value(noun):
        return of_object(noun) is not None
    counts = (noun.tag == "CD" and noun.span is None) or (
        singular(noun.lower) in STATEMENT_WORDS["portion"] and is_bare
    )
    return counts and of_object(noun) is not None


def meant(noun: Word) -> list[Word]:
    """The words whose entities a subject is about."""
    if is_portion(noun) and (whole := of_object(noun)):
        return conjuncts(whole)
    return [name_beside(noun) or noun]


def possessor(noun: Word) -> Word | None:
    """The word for whom the noun belongs to, if that has a name."""
    owner = noun.child("poss")
    return owner if owner and is_name(owner) else None


def words_around(noun: Word, *, with_of: bool = True) -> list[Word]:
    """The noun with the words before it, and with what "of" adds."""
    modifiers = (child for child in noun.children if child.index < noun.index and child.dep != "punct")
    before = [word for child in modifiers for word in child.subtree()]
    if len(before) > 3 and noun.span:
        before = [word for word in before if word.start >= noun.span.start or word.dep in ("det", "poss", "case")]
    whole = of_object(noun) if with_of else None
    return [*before, noun, *([whole.head, *words_around(whole)] if whole and whole.head else [])]


def entity_of(sentence: Sentence, noun: Word, *, in_full: bool) -> Span:
    """The noun's entity with what makes it the thing meant: "cost of living".

    A subject or a cause is wanted `in_full`, as no phrase can carry the rest: "lower prices", "Acme's revenue".
    """
    span = noun.span
    assert span is not None
    if span.is_name or span.is_value or span.refers_to:
        return span
    text, inner = span.text, [span]
    degrees = [
        each for each in noun.having("amod") if each.lower in STATEMENT_WORDS["degree"] and each.end < span.start
    ]
    if in_full and degrees:
        text = f"{degrees[-1].lower} {text}"
    link = sentence.at(noun.index + 1)
    is_open = in_full and (is_filler(span.key) or span.key in STATEMENT_WORDS["change"])
    joins = link.head is noun and (link.lower == "of" or (is_open and link.lower in ("in", "with", "to", "for")))
    whole = link.child("pobj") if joins else None
    if whole and whole.span and not whole.span.is_value:
        name = (whole.span.refers_to or whole.span).text
        if len(f"{text} {name}".split()) <= MAX_TERM_WORDS + 1 and (
            in_full or (" " not in span.key and not is_name(whole))
        ):
            text, inner = f"{text} {link.lower} {name}", [span, whole.span]
    if in_full and (owner := possessor(noun)) and owner.span and len(text.split()) <= MAX_TERM_WORDS:
        text, inner = f"{short_name((owner.span.refers_to or owner.span).text)}’s {text}", [*inner, owner.span]
    return span if text == span.text else Span(span.start, span.end, text, entity_key(text), inner=inner)
