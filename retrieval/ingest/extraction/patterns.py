"""What a sentence says outside its verbs, as patterns for spaCy's `DependencyMatcher`.

A key such as "source >+ link" names a word by how it stands to one named before: `>` is a child, `>+` a child right
after it, `>++` a child anywhere after it, `>-` a child right before it, and `<` its head.
"""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import takewhile
from typing import Any, NamedTuple

from spacy.matcher import DependencyMatcher
from spacy.tokens import Doc, Token
from spacy.vocab import Vocab

from retrieval.ingest.extraction.findings import ORGANISATION, PERSON, PLACE
from retrieval.ingest.extraction.grammar import STATEMENT_WORDS, SUBJECTS, beside, conjuncts, is_name, name_beside
from retrieval.ingest.extraction.names import TITLES, TYPE_OF_WORD
from retrieval.records.extraction import CONCEPT, UNTYPED_NAME
from retrieval.text.keys import singular

type _Attributes = dict[str, Any]


class Pattern(NamedTuple):
    example: str
    # The last word brings its conjuncts: "such as tea and milk".
    words: dict[str, _Attributes]
    type: str
    # In it, `{link}` is that word, and `{is}` agrees with the source. Without one, the sentence's words make it.
    phrase: str = ""
    # What the matcher cannot ask of the source and the target.
    holds: Callable[[Token, Token], bool] = lambda source, target: True
    is_minor: bool = False


def _one_of(*values: str) -> _Attributes:
    return {"IN": values}


def _is_address(place: Token, region: Token) -> bool:
    """Not in "Paris, Rome and Oslo", which is a list."""
    rest = takewhile(lambda token: token.text == "," or token.tag_ in ("NNP", "CC"), region.doc[region.i + 1 :])
    is_list = any(token.tag_ == "NNP" and token.nbor(-1).tag_ == "CC" for token in rest)
    return region.i - place.i == 2 and beside(place, 1) == "," and not is_list


def _is_title(name: Token, noun: Token) -> bool:
    return name.ent_type_ == PERSON or singular(noun.lower_) in TYPE_OF_WORD or noun.lower_ in TITLES


_NAMES = (PERSON, ORGANISATION, PLACE, "work", "event", "law", "product", UNTYPED_NAME)
_NAME = {"TAG": "NNP", "ENT_TYPE": _one_of(*_NAMES)}
_PLACE = {"TAG": "NNP", "ENT_TYPE": PLACE}
_TERM = {"ENT_TYPE": CONCEPT}
_PLURAL = {"TAG": "NNS", **_TERM}
_OBJECT = {"DEP": "pobj"}
_APPOSED = {"DEP": "appos"}

PATTERNS = (
    Pattern(
        "They sell drinks such as tea.",
        {"target": _PLURAL, "target >++ link": {"LOWER": "such as"}, "link > source": _OBJECT},
        "example of",
        "is an example of",
    ),
    Pattern(
        "They sell drinks, including tea.",
        {"source": _PLURAL, "source >++ link": {"LOWER": "including"}, "link > target": _OBJECT},
        "includes",
        "include",
    ),
    Pattern(
        "They met Acme's founder.",
        {
            "target": _TERM,
            "target > source": {"DEP": "poss", "TAG": {"NOT_IN": ["PRP$"]}},
        },
        "has",
        "has",
        is_minor=True,
    ),
    Pattern(
        "The plant in Leeds has closed.",
        {
            "source": _TERM | {"DEP": _one_of(*SUBJECTS)},
            "source >++ link": {"LOWER": _one_of("in", "at")},
            "link > target": _OBJECT | _NAME,
        },
        "located in",
        "{is} {link}",
        is_minor=True,
    ),
    Pattern(
        "The Louvre in Paris has closed.",
        {
            "source": {"TAG": "NNP", "ENT_TYPE": _one_of(*_NAMES[1:])},
            "source >+ link": {"LOWER": "in"},
            "link >+ target": _PLACE,
        },
        "located in",
        "is in",
    ),
    Pattern(
        "They went to Turin, Italy.",
        {"source": _PLACE, "source >++ target": _APPOSED | _PLACE},
        "located in",
        "is in",
        _is_address,
    ),
    Pattern(
        "They saw Lyon, a French city.",
        {"source": _NAME, "source >++ target": _APPOSED | _TERM},
        "is a",
        holds=lambda name, noun: beside(name, 1) == "," and noun not in conjuncts(name),
    ),
    Pattern(
        "They met her son Dirk.",
        {"target": _TERM, "target >++ source": _APPOSED | _NAME},
        "is a",
        holds=lambda name, noun: name_beside(noun) == name,
    ),
    Pattern(
        "They met composer Franz Liszt.",
        {"source": _NAME, "source >- target": _TERM | {"DEP": _one_of("compound", "nmod")}},
        "is a",
        holds=_is_title,
    ),
    Pattern(
        "The delays were due to fog.",
        {"link": {"LOWER": _one_of(*STATEMENT_WORDS["reason"])}, "link < target": {}, "link > source": _OBJECT},
        "leads to",
    ),
    Pattern(
        "The damage from the storm was slight.",
        {
            "target": {"LOWER": _one_of(*(word + ending for word in STATEMENT_WORDS["harm"] for ending in ("", "s")))},
            "target >++ link": {"LOWER": "from"},
            "link > source": _OBJECT,
        },
        "leads to",
    ),
)


def matches(doc: Doc) -> Iterator[tuple[Pattern, Token, Token | None, Token]]:
    """Each pattern that fits, with its source, its link if it has one, and its target."""
    for number, places in _matcher(doc.vocab)(doc):
        pattern = PATTERNS[number]
        words = {key.split()[-1]: doc[at] for key, at in zip(pattern.words, places, strict=True)}
        link, (last, word) = words.get("link"), list(words.items())[-1]
        # After "sales of drinks," or a longer phrase, a preposition could belong to either noun.
        reach = 2 if link and beside(link, -1) in (",", "—") and link.head.head.lower_ != "of" else 1
        if (link and pattern.phrase and link.i - link.head.i > reach) or not pattern.holds(
            words["source"], words["target"]
        ):
            continue
        # In "her son Dirk and Tom", Tom is no son.
        is_alone = word.dep_ == "appos" and is_name(word) and word.head.tag_ != "NNS"
        for each in [word] if is_alone else conjuncts(word):
            ends = words | {last: each}
            yield pattern, ends["source"], link, ends["target"]


@cache
def _matcher(vocab: Vocab) -> DependencyMatcher:
    matcher = DependencyMatcher(vocab)
    for number, pattern in enumerate(PATTERNS):
        names = [zip(("RIGHT_ID", "REL_OP", "LEFT_ID"), reversed(key.split()), strict=False) for key in pattern.words]
        nodes = zip(names, pattern.words.values(), strict=True)
        matcher.add(number, [[dict(name, RIGHT_ATTRS=attributes) for name, attributes in nodes]])
    return matcher
