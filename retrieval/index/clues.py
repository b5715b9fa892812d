"""The stretches of a question that could single out a document, and the question without them. For English."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Literal, NamedTuple

from retrieval.providers.parser import Parser
from retrieval.text.dates import find_dates
from retrieval.text.keys import WORDS
from retrieval.text.language import word_set
from retrieval.text.words import has_digit, terms

_GRAMMAR = WORDS["function"] | word_set("asking_words")
_WORD = re.compile(r"\w+(?:[-&./]\w+|['’](?!s\b)\w+)*(?P<owns>['’]s\b|(?<=s)['’])?")
_PART_OF_A_YEAR = re.compile(r"[QH][1-4]|[1-4]Q|FY")
_PREPOSITION = "(?:in|at|of|on|for|from|near|about|by|with|to|into|between|under|involving|regarding|concerning)"
_AFTER_PREPOSITION = re.compile(rf"(?i),? {_PREPOSITION} (?:the |an? )?$")
_AFTER_ARTICLE = re.compile(r"(?i)\b(?:the|that|this) $")
_AFTER_AUXILIARY = re.compile(r"(?i)\b(?:did|does|do|will|can|may|has|have|had) (?:the )?$")
_DESCRIPTION = re.compile(
    r"(?i)\bthe (?:[\w-]+ ){0,3}?(?P<noun>[\w-]+)(?P<rest>,? "
    rf"(?:(?P<relative>that|(?:{_PREPOSITION} )?which|where|who|whose)|{_PREPOSITION}|[a-z]+ing) (?P<said>[^?]+))"
)
_INVERTING = ("did", "does", "do", "will", "can", "may", "has", "had", "was", "were", "is", "are")


class Word(NamedTuple):
    text: str
    start: int
    end: int
    terms: tuple[str, ...]
    # The first word is capitalised whatever it is, so it counts as small.
    case: Literal["function", "capital", "small"]
    owns: bool


class Description(NamedTuple):
    """ "the accident where the plane hit a trailer". `start` and `end` hold all that follows the noun."""

    noun: str
    said: str
    start: int
    end: int
    is_clause: bool

    def holds(self, word: Word) -> bool:
        """Whether it describes by this word: "the pilot in command of X" says more than which pilot."""
        lead = self.said[: max(0, word.start - self.end + len(self.said))]
        return self.start <= word.start < self.end and (self.is_clause or not terms(lead))


def words_of(text: str) -> list[Word]:
    """A date is among the function words, since it picks by other means."""
    dates, words = find_dates(text), list[Word]()
    for match in _WORD.finditer(text):
        word, at = match[0].removesuffix(match["owns"] or ""), match.start()
        is_date = _PART_OF_A_YEAR.fullmatch(word) or any(each.start <= at < each.end for each in dates)
        is_grammar = (word.lower() in _GRAMMAR) and not word[1:].isupper()
        is_capital = word[0 if words else 1 :] != word[0 if words else 1 :].lower() or has_digit(word)
        is_function = is_date or is_grammar or not terms(word)
        case: Literal["function", "capital", "small"] = (
            "function" if is_function else "capital" if is_capital else "small"
        )
        words.append(Word(word, at, match.end(), tuple(terms(word)), case, bool(match["owns"])))
    return words


def runs_of(text: str, words: Sequence[Word], kinds: Collection[str]) -> Iterator[list[Word]]:
    """Names, and stretches of other telling words. A word for a kind of document ends one."""
    run: list[Word] = []
    for word in words:
        is_break = word.case == "function" or (word.case == "small" and word.terms[-1] in kinds and word.text.islower())
        joins = run and not run[-1].owns and text[run[-1].end : word.start] in (" ", ". ", ", ", " & ")
        opens_a_name = len(run) == 1 and run[0].text[0].isupper() and word.case == "capital"
        if run and (is_break or not joins or (word.case != run[-1].case and not opens_a_name)):
            yield run
            run = []
        run += [] if is_break else [word]
    yield from filter(None, [run])


def noun_of(text: str, words: Sequence[Word], run: Sequence[Word]) -> list[str]:
    """The terms of the nouns that these words may describe: "the X accident", "the accident at X", "invoice X"."""
    after = [word for word in words if word.start > run[-1].start][:1]
    nouns = [word for word in after if text[run[-1].end : word.start] == " " and not run[-1].owns]
    lead = _AFTER_PREPOSITION.search(text, 0, run[0].start)
    # In "the contract ends", the word after the noun is no name of it.
    if lead or run[0].case == "capital":
        nouns += [word for word in words if word.end == (lead.start() if lead else run[0].start - 1)]
    return [word.terms[-1] for word in nouns if word.case != "function"]


def descriptions(text: str, parser: Callable[[], Parser], kinds: Collection[str]) -> Iterator[Description]:
    """Relative clauses, and whatever else follows a word for a kind of document."""
    for article in re.finditer(r"(?i)\bthe ", text):
        match = _DESCRIPTION.match(text, article.start())
        if not match or not (noun := terms(match["noun"])) or not (match["relative"] or noun[-1] in kinds):
            continue
        end = match.end()
        *opening, verb = text[: match.start()].lower().split() or [""]
        asks_for_it = opening in (["what"], ["who"], ["which"]) and verb in ("was", "were", "is", "are")
        if verb in _INVERTING and not asks_for_it:
            is_do = bool(_AFTER_AUXILIARY.search(text, 0, match.start()))
            end = min(end, _end_of_subject(text, match.start("said"), parser(), is_do))
        if terms(said := text[match.start("said") : end].rstrip(". ")):
            end = match.start("said") + len(said)
            yield Description(noun[-1], said, match.start("rest"), end, bool(match["relative"]))


def _end_of_subject(text: str, start: int, parser: Parser, needs_a_verb: bool) -> int:
    """In "did the airplane that landed gear-up have", the question's own verb follows the description."""
    places = parser.tokens(text.rstrip("?. "))
    (parse,) = parser.parse([[text[slice(*place)] for place in places] + ["?"]])
    later = [at for at, place in enumerate(places) if place[0] > start]
    verbs = [at for at in later if parse.deps[at] == "ROOT" and parse.tags[at].startswith("VB")]
    if needs_a_verb:
        verbs = verbs or [at for at in later if parse.tags[at] in ("VB", "VBP")] or later[-1:]
    else:
        verbs = verbs or [at for at in later[-1:] if parse.tags[at] in ("VBN", "VBD", "JJ")]
    return places[verbs[-1]][0] if verbs else len(text)


class Cut(NamedTuple):
    start: int
    end: int
    replacement: str = ""


def cut_for(text: str, words: Sequence[Word], run: Sequence[Word], pronoun: str, kinds: Collection[str]) -> Cut:
    """How to take a name out so that a sentence is left. `pronoun` stands in where the grammar needs something."""
    start, end = run[0].start, run[-1].end
    article = _AFTER_ARTICLE.search(text, 0, start)
    following = [word for word in words if word.start > run[-1].start][:2]
    telling = [word.case != "function" for word in following]
    if run[-1].owns:
        return Cut(article.start() if article else start, end, "its" if pronoun == "it" else f"{pronoun}'s")
    is_subject = _AFTER_AUXILIARY.search(text, 0, start) and telling != [True, True]
    is_modifier = article and telling[:1] == [True] and (not is_subject or following[0].terms[-1] in kinds)
    is_apposed = any(word.end == start - 1 and word.case != "function" and word.terms[-1] in kinds for word in words)
    is_asked = text[:start].lower().endswith(("which ", "what ", "many "))
    if is_modifier or is_asked or (is_apposed and pronoun == "it") or words[0].case != "function":
        return Cut(start, end)
    if pronoun == "it" and (lead := _AFTER_PREPOSITION.search(text, 0, start)):
        return Cut(lead.start(), end)
    return Cut(article.start() if article else start, end, pronoun)


def without(text: str, cuts: Collection[Cut]) -> str:
    """The text as it is, if nothing would be left to ask."""
    left, at = "", 0
    for cut in sorted(cuts, key=lambda cut: (cut.start, -cut.end)):
        if cut.start >= at:
            left += text[at : cut.start] + cut.replacement
        at = max(at, cut.end)
    left = re.sub(r" +(?=[ ?,]|$)|^[ ,]+", "", left + text[at:])
    return left if terms(left) or len(left.split()) > 2 else text
