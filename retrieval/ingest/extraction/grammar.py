"""Steps through a sentence's tree: from a noun to its conjuncts and the name beside it, and its whole entity."""

from collections.abc import Sequence

from spacy.tokens import Token

from retrieval.ingest.extraction.findings import PLACE, Entity, entity
from retrieval.text.keys import entity_key, is_filler, singular, word_lists
from retrieval.text.subjects import short_name

STATEMENT_WORDS = word_lists("statements")
NOUNS = ("NN", "NNS", "NNP", "NNPS")
FINITE_VERBS = ("VBZ", "VBP", "VBD", "MD")
SUBJECTS = ("nsubj", "nsubjpass")
BE = ("is", "are", "was", "were", "be", "been", "being", "am", "'s", "'re", "’s", "’re")
POSSESSIVES = ("'s", "’s")
MAX_TERM_WORDS = 5

_DOUBTS = STATEMENT_WORDS["denying"] | STATEMENT_WORDS["doubting"]


def children(token: Token, *deps: str) -> list[Token]:
    return [each for each in token.children if each.dep_ in deps]


def child(token: Token, *deps: str) -> Token | None:
    return next(iter(children(token, *deps)), None)


def beside(token: Token, step: int) -> str:
    """The word so many places on, in lower case; "" outside the sentence."""
    return token.nbor(step).lower_ if 0 <= token.i + step < len(token.doc) else ""


def is_verb(token: Token) -> bool:
    return token.tag_.startswith("VB")


def is_name(token: Token) -> bool:
    return (found := entity(token)) is not None and found.is_name


def is_value(token: Token) -> bool:
    return (found := entity(token)) is not None and found.is_value


def is_denied(token: Token) -> bool:
    """Whether "not", "no", "allegedly" or the like hangs on the word. "Not only" and "a few" deny nothing."""
    return token.lower_ in ("none", "neither", "nobody", "nothing") or any(
        each.norm_ in _DOUBTS
        and each.dep_ not in ("prep", "conj")
        and beside(each, 1) not in ("only", "just")
        and beside(each, -1) not in ("a", "the")
        for each in token.children
    )


def conjuncts(token: Token) -> list[Token]:
    """The word and those that "and" or "or" add to it. Unlike `Token.conjuncts`, none that is denied."""
    found = [token]
    for each in found:
        if any(cc.lower_ in ("nor", "than", "but") for cc in children(each, "cc")) and not child(each, "preconj"):
            continue
        found += [other for other in children(each, "conj") if entity(other) or not is_verb(other)]
        # The parser may take the items of a list for appositions.
        for other in children(each, "appos") if each.ent_type_ != PLACE else ():
            is_alike = is_name(other) == is_name(each) and other.i - each.i < 5 and not child(other, "det")
            found += [other] if is_alike and child(other, "conj") else []
    return [each for each in found if not is_denied(each)]


def name_beside(noun: Token) -> Token | None:
    """The name in "her son Dirk" or "the chief executive, Jane Doe"."""
    names = (each for each in children(noun, "appos") if is_name(each) and 0 < each.i - noun.i < 4)
    return None if is_name(noun) or is_value(noun) else next(names, None)


def of_object(noun: Token) -> Token | None:
    return next((child(link, "pobj") for link in children(noun, "prep") if link.lower_ == "of"), None)


def is_portion(noun: Token) -> bool:
    """Such as "many of", "two of" and "a range of"."""
    found = entity(noun)
    is_listed = singular(noun.lower_) in STATEMENT_WORDS["portion"] and not (found and " " in found.key)
    counts = noun.tag_ == "CD" and (found is None or noun.dep_ in SUBJECTS)
    return (is_listed or counts) and of_object(noun) is not None


def meant(noun: Token) -> list[Token]:
    """The words whose entities a noun is about: those after "many of", or the name beside it."""
    if is_portion(noun) and (whole := of_object(noun)):
        return conjuncts(whole)
    return [name_beside(noun) or noun]


def words_around(noun: Token, *, with_of: bool = True) -> list[Token]:
    """The noun with the words before it, and with what "of" adds."""
    before = [token for each in noun.lefts if not each.is_punct for token in each.subtree]
    if len(before) > 3 and (found := entity(noun)):
        before = [token for token in before if token.idx >= found.start or token.dep_ in ("det", "poss", "case")]
    whole = of_object(noun) if with_of else None
    return [*before, noun, *([whole.head, *words_around(whole)] if whole else [])]


def text_of(tokens: Sequence[Token]) -> str:
    """The words as the sentence writes them, without the capital that opens it."""
    text = ""
    for before, token in zip((None, *tokens), tokens, strict=False):
        is_attached = before is None or before.idx + len(before) == token.idx or token.dep_ == "case"
        text += " " * (not is_attached) + (token.lower_ if token.i == 0 and token.tag_ != "NNP" else token.text)
    return text


def whole_entity(noun: Token, *, in_full: bool = False) -> Entity:
    """The noun's entity with what makes it the thing meant: "cost of living".

    A subject or a cause is wanted `in_full`, as no phrase can carry the rest: "lower prices", "Acme's revenue".
    """
    found = entity(noun)
    assert found is not None
    if found.is_name or found.is_value:
        return found
    text, inner = found.text, [found]
    for degree in children(noun, "amod")[::-1] if in_full else ():
        if degree.lower_ in STATEMENT_WORDS["degree"] and degree.idx < found.start:
            text = f"{degree.lower_} {text}"
    # "Changes in demand".
    links = ("of", "in", "with", "to", "for") if in_full and is_filler(found.key) else ("of",)
    joins = (link := beside(noun, 1)) in links and noun.nbor().head == noun
    if joins and (after := child(noun.nbor(), "pobj")) and (whole := entity(after)) and not whole.is_value:
        longer = f"{text} {link} {(whole.refers_to or whole).text}"
        if longer.count(" ") <= MAX_TERM_WORDS + 1 and (in_full or (" " not in found.key and not whole.is_name)):
            text, inner = longer, [found, whole]
    owners = (entity(each) for each in children(noun, "poss") if is_name(each))
    if owner := next(owners, None) if in_full and text.count(" ") < MAX_TERM_WORDS else None:
        text, inner = f"{short_name((owner.refers_to or owner).text)}’s {text}", [*inner, owner]
    return found if text == found.text else Entity(text, entity_key(text), inner=inner, owner=owner)
