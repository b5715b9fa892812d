"""The working records of the local extractor, and how a sentence is handed to the parser."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from retrieval.providers.parser import Parser
from retrieval.records.base import Progress, no_progress
from retrieval.records.extraction import CONCEPT, VALUE_TYPES
from retrieval.text.keys import WORDS, entity_key, word_lists

NAME_WORDS = word_lists("names")
STATEMENT_WORDS = word_lists("statements")
FUNCTION_WORDS = WORDS["function"]
NOUNS = ("NN", "NNS", "NNP", "NNPS")
FINITE_VERBS = ("VBZ", "VBP", "VBD", "MD")
SUBJECTS = ("nsubj", "nsubjpass")
# The confidence of a plain statement, and of one that is hedged or rests on a looser reading.
SURE, LIKELY = 0.9, 0.8

# Other languages' pipelines give universal tags, of which terms need only these.
_PENN_TAGS = {"NOUN": "NN", "PROPN": "NNP", "ADJ": "JJ", "VERB": "VBZ", "AUX": "VBZ"}
_STRAIGHT_QUOTES = str.maketrans("‘’“”", "''\"\"")


@dataclass(slots=True, eq=False)
class Span:
    """Words that name an entity, from `start` to `end` in their sentence's text."""

    start: int
    end: int
    text: str
    key: str
    type: str = CONCEPT
    # Shorter names and terms within it.
    inner: list["Span"] = field(default_factory=list)
    # A pronoun or "the film": it stands for this entity, and is not one of its names.
    refers_to: "Span | None" = None
    # Such as "Canadian".
    is_adjective: bool = False

    @property
    def is_value(self) -> bool:
        return self.type in VALUE_TYPES

    @property
    def is_name(self) -> bool:
        return self.type != CONCEPT and self.type not in VALUE_TYPES


@dataclass(slots=True, eq=False)
class Word:
    """One word to the parser. That may be a whole name, date or amount, for which it is shown a `stand_in`."""

    text: str
    start: int
    end: int
    lower: str
    stand_in: str = ""
    # The name, value or known term that these words are, and the whole phrase of which they are the head.
    unit: Span | None = None
    span: Span | None = None
    index: int = 0
    tag: str = ""
    dep: str = ""
    head: "Word | None" = None
    children: Sequence["Word"] = ()

    def having(self, *deps: str) -> list["Word"]:
        return [child for child in self.children if child.dep in deps]

    def child(self, *deps: str) -> "Word | None":
        return next((child for child in self.children if child.dep in deps), None)

    def subtree(self) -> list["Word"]:
        words = [self]
        for word in words:
            words.extend(word.children)
        return sorted(words, key=lambda word: word.index)


NO_WORD = Word("", -1, -1, "")


@dataclass(frozen=True, slots=True)
class Statement:
    """A link that a sentence states, read as "source phrase target"."""

    source: Span
    phrase: str
    target: Span
    type: str
    confidence: float = SURE
    # A detail, which is not enough to make entities of its ends.
    is_minor: bool = False


@dataclass(slots=True, eq=False)
class Sentence:
    text: str
    words: list[Word]
    # False for a table's row, and for text in a language that the pipeline does not know.
    is_parsed: bool = True
    opens_paragraph: bool = False
    # The stretches of the text that are somebody's speech.
    speech: Sequence[tuple[int, int]] = ()
    statements: list[Statement] = field(default_factory=list)
    defined: list[Span] = field(default_factory=list)

    @property
    def spans(self) -> list[Span]:
        return [word.span for word in self.words if word.span]

    def all_spans(self) -> list[Span]:
        return [each for span in self.spans for each in (span, *span.inner)]

    def at(self, index: int) -> Word:
        return self.words[index] if 0 <= index < len(self.words) else NO_WORD

    def span(self, first: int, last: int, type_: str = CONCEPT) -> Span:
        """From word `first` to word `last`, both included."""
        start, end = self.words[first].start, self.words[last].end
        text = " ".join(self.text[start:end].split())
        return Span(start, end, text, entity_key(text), type_)

    def is_spoken(self, word: Word) -> bool:
        return any(start <= word.start < end for start, end in self.speech)

    def join(self, stretches: Iterable[tuple[int, int, Span | None, str]]) -> None:
        """Make one word of each stretch: its first and last word, its unit and its stand-in. The first one wins."""
        taken: dict[int, Word] = {}
        for first, last, unit, stand_in in stretches:
            if not any(index in taken for index in range(first, last + 1)):
                start, end = self.words[first].start, self.words[last].end
                word = Word(self.text[start:end], start, end, self.text[start:end].lower(), stand_in, unit)
                taken.update(dict.fromkeys(range(first, last + 1), word))
        if taken:
            self.words = list(dict.fromkeys(taken.get(index, word) for index, word in enumerate(self.words)))


class Usage:
    """How a document writes each word where no rule demands a capital, and what the pipeline's dictionary knows."""

    def __init__(self, parser: Parser, sentences: Iterable[Sentence]) -> None:
        self.lemma = lru_cache(maxsize=None)(parser.lemma)
        self.written = Counter(
            word.text
            for sentence in sentences
            if not is_title_line(sentence)
            for index, word in enumerate(sentence.words)
            if word.text == word.lower or not opens_clause(sentence, index)
        )

    def is_lower_case(self, text: str) -> bool:
        """Whether the document mostly writes the word without a capital."""
        return self.written[text.lower()] > 0 and self.written[text.lower()] >= self.written[text.capitalize()]

    def is_ordinary(self, text: str) -> bool:
        """Whether it is surely an everyday word. The dictionary's nouns prove nothing, as they include famous names."""
        lower = text.lower()
        listed = any(self.lemma(lower, word_class) for word_class in ("verb", "adj", "adv"))
        return listed or lower in FUNCTION_WORDS or self.written[lower] > 0

    def is_listed(self, text: str) -> bool:
        return self.is_ordinary(text) or self.lemma(text.lower(), "noun") is not None


def split_words(parser: Parser, text: str) -> Sentence:
    """The pipeline's tokens, with the parts of a hyphenated word joined again."""
    bounds: list[tuple[int, int]] = []
    for start, end in parser.tokens(text):
        touches = bounds and bounds[-1][1] == start
        joins = text[start - 1 : start + 1].strip("-").isalnum() and "-" in text[start - 1 : start + 1]
        hyphen = start - (text[start] != "-")
        pair = text[hyphen - 1 : hyphen] + text[hyphen + 1 : hyphen + 2]
        if touches and joins and len(pair) == 2 and pair.isalnum() and not pair.isdigit():
            bounds[-1] = (bounds[-1][0], end)
        else:
            bounds.append((start, end))
    return Sentence(text, [Word(text[a:b], a, b, text[a:b].lower().replace("’", "'")) for a, b in bounds])


def opens_clause(sentence: Sentence, index: int) -> bool:
    """Whether a word would have a capital here, whatever it is."""
    before = sentence.at(index - 1).text
    is_first = index < 4 and not any(word.text[0].isalpha() for word in sentence.words[:index])
    is_quoted = before in ("“", "‘", '"', "'") and sentence.at(index - 1).end == sentence.words[index].start
    return is_first or is_quoted or before in (":", "•", "!", "?", ".")


def is_title_line(sentence: Sentence) -> bool:
    """A caption, a line of a contents page or a shout, whose capitals mark no names."""
    words = [word for word in sentence.words if word.text[0].isalpha() and word.lower not in FUNCTION_WORDS]
    if len(words) > 3 and sentence.text.isupper():
        return True
    return bool(words) and not any(word.text.islower() for word in words) and sentence.text[-1] not in '.!?”"’;,'


def parse(parser: Parser, sentences: Sequence[Sentence], progress: Progress = no_progress) -> None:
    """Give each word its tag and its place in the tree. What is in brackets is parsed apart, or it would mislead."""
    for sentence in sentences:
        for index, word in enumerate(sentence.words):
            word.index = index
    parts = [part for sentence in sentences if sentence.is_parsed for part in _parts(sentence.words)]
    shown = [[word.stand_in or word.text.translate(_STRAIGHT_QUOTES) for word in part] for part in parts]
    for part, found in zip(parts, parser.parse(shown, progress), strict=True):
        for word, tag, dep, head in zip(part, *found, strict=True):
            word.tag, word.dep = _PENN_TAGS.get(tag, tag), dep
            if (parent := part[head]) is not word:
                word.head, parent.children = parent, (*parent.children, word)


def _parts(words: Sequence[Word]) -> Iterator[list[Word]]:
    open_parts: list[list[Word]] = [[]]
    for word in words:
        if word.text in ("(", "["):
            open_parts.append([])
        elif word.text in (")", "]") and len(open_parts) > 1:
            yield from filter(None, [open_parts.pop()])
        else:
            open_parts[-1].append(word)
    yield from filter(None, open_parts)
