"""The words of a question: those that only ask, those that ask for one side of a subject, and the rest."""

from retrieval.graph.sub_queries import is_asking_word
from retrieval.text.words import terms, tokens

# Nouns that ask for one side of a subject, and mean nothing without it. An author may have used any of a group.
_ALIKE = (
    ("disadvantages", "drawbacks", "downsides", "cons", "limitations", "weaknesses"),
    ("advantages", "benefits", "upsides", "pros", "strengths"),
    ("steps", "stages", "phases"),
    ("types", "kinds", "categories", "forms"),
    ("parts", "components", "elements"),
    ("purposes", "goals", "aims"),
    ("causes", "reasons"),
)
_OTHERS = (
    "risks dangers examples factors effects consequences roles definitions meanings alternatives characteristics "
    "features origins history importance challenges problems criticisms differences similarities methods uses"
).split()
_PLURALS = (*(noun for group in _ALIKE for noun in group), *_OTHERS)
ASPECTS = frozenset(
    form for noun in _PLURALS for form in (noun, noun.replace("sses", "sss").replace("ies", "ys").removesuffix("s"))
)
_EMPTY_WORDS = frozenset(
    "me us you i we my our can could should would please more about some any other another else give show name go so "
    "elaborate continue further detail details main major key biggest typical common few exactly really known "
    "between those help helps matter matters work works".split()
)
_ALIKE_BY_TERM = {terms(noun)[0]: group for group in _ALIKE for noun in group}
# Each is an everyday word in other senses, so it stands in for no other.
_AMBIGUOUS = frozenset({"forms", "parts", "aims", "kinds", "limitations", "strengths", "weaknesses"})


def content_words(text: str) -> list[str]:
    words = (text[token.start : token.end] for token in tokens(text) if not token.is_stop_word)
    return [word for word in words if not is_asking_word(word) and word.lower() not in _EMPTY_WORDS]


def stand_ins(term: str) -> list[str]:
    """Other words for a side of a subject: "disadvantages" for "drawback"."""
    return [noun for noun in _ALIKE_BY_TERM.get(term, ()) if noun not in _AMBIGUOUS and terms(noun) != [term]]


def opposites(term: str) -> tuple[str, ...]:
    """The other side: "benefits" for "drawback"."""
    against, in_favour = _ALIKE[:2]
    return {against: in_favour, in_favour: against}.get(_ALIKE_BY_TERM.get(term, ()), ())


def other_words(question: str) -> tuple[str, ...]:
    """Only for plurals, since "the form of" and "to benefit" ask for no list."""
    asked = (terms(word)[0] for word in content_words(question) if word in _PLURALS)
    return tuple(dict.fromkeys(noun for term in asked for noun in stand_ins(term)))
