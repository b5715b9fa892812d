"""What the local extractor notes on spaCy's `Doc` of each sentence, and on the document as a whole."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import NamedTuple, Self

from spacy.tokens import Doc, Span, Token

from retrieval.providers.parser import Parser
from retrieval.records.extraction import CONCEPT, VALUE_TYPES
from retrieval.text.keys import WORDS, entity_key

FUNCTION_WORDS = WORDS["function"]
PERSON, ORGANISATION, PLACE = "person", "organisation", "place"
# The confidence of a plain statement, and of one that is hedged or less direct.
SURE, LIKELY = 0.9, 0.8


@dataclass(slots=True, eq=False)
class Entity:
    """One use of a name, term or value. Its key and type are settled later, over the whole document."""

    text: str
    key: str
    type: str = CONCEPT
    # Its characters in the sentence's `Doc`. They stay right when tokens are merged, as a `Span` does not.
    start: int = 0
    end: int = 0
    # Shorter names and terms within it.
    inner: list["Entity"] = field(default_factory=list)
    # A pronoun or "the film" stands for this entity, and is not one of its names.
    refers_to: "Entity | None" = None
    # Acme, in "Acme's revenue".
    owner: "Entity | None" = None
    # Such as "Canadian".
    is_adjective: bool = False

    @classmethod
    def of(cls, span: Span, type_: str = CONCEPT, text: str = "") -> Self:
        text = text or span.text
        return cls(text, entity_key(text), type_, span.start_char, span.end_char)

    @property
    def is_value(self) -> bool:
        return self.type in VALUE_TYPES

    @property
    def is_name(self) -> bool:
        return self.type != CONCEPT and self.type not in VALUE_TYPES


def entity(token: Token) -> Entity | None:
    """That of which the token is the head."""
    return _by_head(token.doc).get(token.i)


def set_entity(token: Token, found: Entity | None) -> None:
    _by_head(token.doc)[token.i] = found


def _by_head(doc: Doc) -> dict[int, Entity | None]:
    """Kept in `user_data`, as a `Token._` extension is far slower."""
    return doc.user_data  # type: ignore[return-value]


class Statement(NamedTuple):
    """A link that a sentence states, read as "source phrase target"."""

    source: Entity
    phrase: str
    target: Entity
    type: str
    confidence: float = SURE
    # A detail, which is not enough to make entities of its ends.
    is_minor: bool = False


class Acronym(NamedTuple):
    short: str
    long: Entity

    @property
    def key(self) -> str:
        return entity_key(self.short.removesuffix("s"))


@dataclass(eq=False)
class Sentence:
    # As the passage has it. In the `Doc`, each run of white space is one space.
    text: str
    doc: Doc
    # False for a table's row, and for text in a language that the pipeline does not know.
    is_parsed: bool = True
    opens_paragraph: bool = False
    # The characters that are somebody's speech.
    speech: Sequence[range] = ()
    # Every name, also one that is part of a term.
    names: list[tuple[Token, Entity]] = field(default_factory=list)
    statements: list[Statement] = field(default_factory=list)
    defined: list[Entity] = field(default_factory=list)

    @property
    def heads(self) -> list[tuple[Token, Entity]]:
        return [(self.doc[at], found) for at, found in sorted(_by_head(self.doc).items()) if found]

    @property
    def entities(self) -> list[Entity]:
        return [found for _, found in sorted(_by_head(self.doc).items()) if found]

    @property
    def all_entities(self) -> list[Entity]:
        return [each for found in self.entities for each in (found, *found.inner)]

    @cached_property
    def is_title(self) -> bool:
        """A caption, a line of a contents page or a shout, whose capitals mark no names."""
        if self.text[-1] in '.!?”"’;,' and not self.text.isupper():
            return False
        words = [token for token in self.doc if token.text[0].isalpha() and token.lower_ not in FUNCTION_WORDS]
        return not any(word.is_lower for word in words) and len(words) > (3 if self.text[-1] in ".!?" else 0)

    def is_spoken(self, token: Token) -> bool:
        return any(token.idx in stretch for stretch in self.speech)


def opens_clause(token: Token) -> bool:
    """Whether the word would have a capital here, whatever it is."""
    if token.i < 4 and not any(each.text[0].isalpha() for each in token.doc[: token.i]):
        return True
    before = token.nbor(-1)
    return before.text in (":", "•", "!", "?", ".") or (before.is_quote and not before.whitespace_)


class Usage:
    """How a document writes each word where no rule demands a capital, and what the pipeline's dictionary knows."""

    def __init__(self, parser: Parser, sentences: Iterable[Sentence]) -> None:
        self.lemma = cache(parser.lemma)
        tokens = (token for sentence in sentences if not sentence.is_title for token in sentence.doc)
        self.written = Counter(token.text for token in tokens if token.orth == token.lower or not opens_clause(token))

    def is_lower_case(self, text: str) -> bool:
        """Whether the document mostly writes the word without a capital."""
        return self.written[text.lower()] >= max(1, self.written[text.capitalize()])

    def is_ordinary(self, text: str) -> bool:
        """Whether it is surely an everyday word. The dictionary's nouns prove nothing, as they include famous names."""
        lower = text.lower()
        listed = any(self.lemma(lower, word_class) for word_class in ("verb", "adj", "adv"))
        return listed or lower in FUNCTION_WORDS or self.written[lower] > 0

    def is_listed(self, text: str) -> bool:
        return self.is_ordinary(text) or self.lemma(text.lower(), "noun") is not None


@dataclass
class Passage:
    sentences: list[Sentence]
    is_table: bool = False
    topics: list[Entity] = field(default_factory=list)
    acronyms: list[Acronym] = field(default_factory=list)


@dataclass
class Findings:
    """All that is known of one document."""

    passages: list[Passage]
    usage: Usage
    # The entity that the title names, in a document that is about it throughout.
    subject: Entity | None = None
    # The keys of names that are sure even where they stand alone on a line.
    listed: frozenset[str] = frozenset()
    # Other keys that stand for an entity in any document, by its key.
    short_keys: dict[str, set[str]] = field(default_factory=dict)

    @cached_property
    def sentences(self) -> list[Sentence]:
        return [sentence for passage in self.passages for sentence in passage.sentences]

    @property
    def topics(self) -> list[Entity]:
        return list(dict.fromkeys(topic for passage in self.passages for topic in passage.topics))

    @property
    def acronyms(self) -> list[Acronym]:
        return [acronym for passage in self.passages for acronym in passage.acronyms]
