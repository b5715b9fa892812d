"""What a question does with many documents, read from its grammar: list, count, rank, average or group them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from retrieval.index.clues import Word, words_of
from retrieval.providers.parser import Parser
from retrieval.text.keys import singular
from retrieval.text.language import word_groups

# "kinds" counts the different values of a field, and "values" gives each document's.
type Operation = Literal["list", "count", "share", "rank", "average", "median", "total", "group", "kinds", "values"]

_LEADING = r"(?:(?:in|on|for|at|of|from|to|by|with|under) )?"
_OPENINGS: dict[Operation, re.Pattern[str]] = {
    "count": re.compile(rf"(?i){_LEADING}how many |(?:what (?:is|was) the )?(?:total )?number of |count "),
    "share": re.compile(r"(?i)what (?:share|percent(?:age)?|proportion|fraction) of "),
    "list": re.compile(rf"(?i){_LEADING}(?:which|what) |(?:list|show|find|name|give)(?: me)? |(?:are|were) there any "),
    "values": re.compile(r"(?i)compare |(?:what|who) (?:are|were) "),
}
_SUMS: dict[str, Operation] = {"average": "average", "mean": "average", "median": "median"}
_TOTALS = ("total", "sum", "combined", "altogether")
_GROUPED = re.compile(r"(?i)\b(?:per|by|(?:for|in|of|at|from|did|does) each) ")
_DEGREES = [(kind, side == "least", frozenset(words)) for kind, side, *words in word_groups("comparatives")]
# These say only which end of a scale is meant, and not what the scale is.
_BARE_DEGREES = frozenset({"more", "most", "less", "least", "few", "high", "low", "large", "big", "small", "great"})
_DETERMINERS = frozenset({"of", "the", "all", "these", "those", "our", "my", "every", "other"})
MAY_BE_ACROSS = re.compile(
    "|".join([*(f"^(?:{each.pattern[4:]})" for each in _OPENINGS.values()), *_SUMS, *_TOTALS, r"\w(?:st|er)\b"]), re.I
)


@dataclass
class Sentence:
    """A question's words. Each is spent once something accounts for it, and what is left must be read for."""

    text: str
    parser: Parser
    spent: set[Word] = field(default_factory=set)

    @cached_property
    def words(self) -> list[Word]:
        return words_of(self.text)

    @cached_property
    def _tags(self) -> dict[int, str]:
        places = self.parser.tokens(self.text)
        (parse,) = self.parser.parse([[self.text[slice(*place)] for place in places]])
        return {start: tag for (start, _), tag in zip(places, parse.tags, strict=True)}

    def tag(self, word: Word) -> str:
        return self._tags.get(word.start, "")

    def is_verb(self, word: Word) -> bool:
        is_last_after_do = word == self.words[-1] and self.has("did", "does", "do")
        return word.case == "small" and (self.tag(word).startswith("VB") or is_last_after_do)

    def is_plural(self, word: Word) -> bool:
        return singular(word.text.lower()) != word.text.lower() or self.tag(word) == "NNS"

    def base(self, word: Word, word_class: str) -> str:
        """The dictionary has "older" as a word of its own, so the shortest form that it knows is taken."""
        text = word.text.lower()
        endings = ("er", "est") if word_class == "adj" else ("ed",)
        stems = [text.removesuffix(ending) for ending in endings if text.endswith(ending)]
        forms = (form for stem in stems for form in (stem, f"{stem}e", stem[:-1] + "y" * stem.endswith("i")))
        known = (form for form in forms if self.parser.lemma(form, word_class) == form)
        return next(known, None) or self.parser.lemma(text, word_class) or text

    @property
    def left(self) -> list[Word]:
        return [word for word in self.words if word.case != "function" and word not in self.spent]

    def between(self, start: int, end: int) -> list[Word]:
        return [word for word in self.words if start <= word.start < end]

    def has(self, *wanted: str, start: int = 0, end: int | None = None) -> bool:
        return any(word.text.lower() in wanted for word in self.between(start, len(self.text) if end is None else end))

    def run_from(self, start: int) -> list[Word]:
        """The telling words in a row that follow, past any determiners."""
        run: list[Word] = []
        for word in self.between(start, len(self.text)):
            if word.case != "function" and (not run or word.start == run[-1].end + 1):
                run.append(word)
            elif run or word.text.lower() not in _DETERMINERS:
                break
        return run

    def spend(self, words: Iterable[Word]) -> None:
        self.spent.update(words)


@dataclass
class Across:
    operation: Operation
    # The word for the documents, or for what each has one of. A question such as "average age" has none.
    noun: Word | None
    # What is ranked, averaged or listed, and what documents are grouped by.
    measured: Sequence[Word] = ()
    grouped: Sequence[Word] = ()
    # "oldest" or "most", for a ranking.
    degree: Word | None = None


def read_across(sentence: Sentence, nouns: Sequence[Word]) -> Across | None:
    """`nouns` are the words that could stand for the documents, the likeliest first."""
    text = sentence.text
    opening = {name: match.end() for name, pattern in _OPENINGS.items() if (match := pattern.match(text))}
    plural, degree = next(filter(sentence.is_plural, nouns), None), _degree(sentence, nouns)
    for operation in ("count", "share", "list"):
        head = sentence.run_from(opening[operation]) if operation in opening else []
        ends = (at for at, word in enumerate(head) if word.case == "small" and sentence.is_plural(word))
        head = head[: next(ends, len(head)) + 1]
        counted = [word for word in head if word in nouns]
        is_last = counted and all(map(sentence.is_verb, head[head.index(counted[-1]) + 1 :][:1]))
        noun = next(filter(sentence.is_plural, counted), counted[-1] if is_last else None)
        if noun and not (degree and operation == "list"):
            sentence.spend([*sentence.between(0, opening[operation]), noun])
            return Across(operation, noun, grouped=_grouped(sentence) if operation == "count" else ())
    if "count" in opening and not degree and not sentence.has(*_SUMS, *_TOTALS):
        counted = [word for word in sentence.run_from(opening["count"]) if not sentence.is_verb(word)]
        sentence.spend(filter(None, [plural, *sentence.between(0, opening["count"])]))
        return Across("kinds", plural, grouped=counted) if counted else None
    noun, asked = plural or next(iter(nouns), None), sentence.run_from(opening.get("list", len(text)))
    sentence.spend(filter(None, [noun, degree, *sentence.between(0, min(opening.values(), default=0))]))
    asked = [word for at, word in enumerate(asked) if not any(map(sentence.is_verb, asked[1 : at + 1]))]
    asked = asked[: next((at for at, word in enumerate(asked) if sentence.is_plural(word)), len(asked)) + 1]
    if degree:
        after = sentence.run_from(degree.end)
        if after[:1] and after[0].text.lower() in ("common", "frequent", "often", "frequently"):
            sentence.spend(after[:1])
            return Across("group", noun, grouped=asked or after[1:], degree=degree)
        if plural in after and degree.text.lower() in ("most", "fewest", "least"):
            return Across("group", noun, grouped=asked or sentence.words[:1], degree=degree)
        # "Which runway was the longest?" names first what is measured, but "Which open case…" only a condition.
        measured = after or ([] if noun in asked else asked)
        return Across("rank", noun, [word for word in measured if word != noun], degree=degree)
    for word in sentence.words:
        if operation_ := _SUMS.get(word.text.lower()) or ("total" if plural and word.text.lower() in _TOTALS else None):
            sentence.spend([word])
            measured = [each for each in sentence.run_from(word.end) if each != noun]
            is_of_all = not measured or (text.startswith(" of ", word.end) and plural in sentence.run_from(word.end))
            counted = sentence.run_from(opening["count"]) if "count" in opening else []
            measured = counted or ([word] if is_of_all else measured)
            return Across(operation_, noun, measured, _grouped(sentence))
    if asked and sentence.is_plural(asked[-1]):
        return Across("group", noun, grouped=asked)
    measured = [word for word in sentence.run_from(opening.get("values", len(text))) if word.case == "small"]
    is_each = plural or text.lower().startswith("compare")
    return Across("values", noun, measured) if is_each and measured and noun not in measured[-1:] else None


def _degree(sentence: Sentence, nouns: Sequence[Word]) -> Word | None:
    """A superlative; or a comparative, where two are offered to choose from."""
    is_choice = " or " in sentence.text and " than " not in sentence.text
    for word in sentence.words:
        text, after = word.text.lower(), sentence.run_from(word.end)[:1]
        is_listed = any(text in words for _, _, words in _DEGREES)
        is_most = sentence.tag(word) in ("JJS", "RBS") or (is_listed and text.endswith("est"))
        is_end = text in ("first", "last") and (word == sentence.words[-1] or not set(after).isdisjoint(nouns))
        is_more = is_choice and (sentence.tag(word) in ("JJR", "RBR") or (is_listed and text.endswith("er")))
        # "At least 3" and "3 or more" are bounds.
        if (is_most or is_end or is_more) and not sentence.text[: word.start].lower().endswith((" at ", " or ")):
            return word
    return None


def _grouped(sentence: Sentence) -> list[Word]:
    match = _GROUPED.search(sentence.text)
    run = sentence.run_from(match.end()) if match else []
    return [word for word in run if not sentence.is_verb(word)] if all(w.case == "small" for w in run) else []


def least_wins(word: str, kind: str) -> bool | None:
    """Whether "older" or "fewest" points down a scale of dates or of amounts. None if it is no word for that scale."""
    return next((is_least for own, is_least, words in _DEGREES if own == kind and word.lower() in words), None)


def points_down(word: str) -> bool:
    """On a scale of amounts. An age runs against the date that it counts from."""
    by_amount = least_wins(word, "amount")
    return least_wins(word, "date") is False if by_amount is None else by_amount


def amount_question(sentence: Sentence, degree: Word | None, measured: Sequence[Word], owner: str) -> str:
    """What to ask of one document: "How old is the pilot?" for "older", "What is the total?" for "top total"."""
    words = " ".join(word.text for word in measured)
    # Of someone, "over 60" is an age.
    quality = sentence.base(degree, "adj") if degree else "old" if owner and not words else "more"
    if quality not in _BARE_DEGREES or not words:
        return f"How {'much' if quality in _BARE_DEGREES else quality} is the {words or owner or 'total'}?"
    if sentence.is_plural(measured[-1]):
        return f"How many {words} does {f'the {owner}' if owner else 'it'} have?"
    return f"What is the {words}{f' of the {owner}' if owner else ''}?"


def asked_of_winner(sentence: Sentence, across: Across) -> str:
    """ "Who approved the invoice?" for "Who approved the largest invoice?". Empty if the winner is the answer."""
    degree, text = across.degree, sentence.text
    opening = [word for word in sentence.left if degree and word.start < degree.start]
    sentence.spend(opening)
    is_of_scale = degree and [word.text.lower() for word in opening] == [sentence.base(degree, "adj")]
    is_another = not all(map(sentence.is_verb, opening)) or text.lower().startswith(("who", "where"))
    if not degree or is_of_scale or not is_another or " or " in text:
        return ""
    described = re.search(r" (?:with|that|which|where)\b.*", text[: degree.start])
    end = across.measured[-1].end if across.measured and across.noun in sentence.run_from(degree.end) else degree.end
    return f"{text[: described.start()]}?" if described else text[: degree.start] + text[end + 1 :]


def yes_or_no_questions(sentence: Sentence, noun: Word) -> list[str]:
    """What is left of "Which old deeds allow it?", for one: "Is it an old deed?", "Does the deed allow it?"."""
    one, left, text = singular(noun.text.lower()), sentence.left, sentence.text.rstrip("?. ")
    before = " ".join(word.text for word in left if word.start < noun.start)
    questions = [f"Is it a{'n' * (before[0] in 'aeiou')} {before} {one}?"] if before else []
    rest = [word for word in sentence.words if word.start > noun.start]
    rest = rest[1:] if rest and rest[0].text.lower() in ("that", "which") else rest
    if not any(word in left for word in rest):
        return questions
    first, tail = rest[0].text.lower(), text[rest[0].end :]
    auxiliary = {"are": "is", "were": "was", "do": "does", "have": "has"}.get(first, first)
    if first in ("where", "in", "with", "about", "on", "without") or first.endswith("ing"):
        clause = re.fullmatch(r"(?:where|in which) (.*)", text[rest[0].start :])
        return [*questions, f"Is it true that {clause[1]}?" if clause else f"Is the {one} one {first}{tail}?"]
    if rest[0].case == "function" and first not in ("have", "has", "had"):
        if re.match(rf"{_LEADING[:-1]}(?:which|what|how)", text, re.IGNORECASE):
            return [*questions, f"{first.capitalize()}{tail}?"]
        is_object = first in ("do", "does", "did") and rest[1:] and not sentence.is_verb(rest[1]) and "not" not in tail
        return [*questions, f"{first}{tail} the {one}?" if is_object else f"{auxiliary} the {one}{tail}?"]
    verb = sentence.base(rest[0], "verb")
    return [*questions, f"{'Does' if verb == first else 'Did'} the {one} {verb}{tail}?"]
