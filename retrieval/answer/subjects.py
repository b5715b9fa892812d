"""What a question is about, so that the next one can point back to it."""

import re
from typing import NamedTuple

from retrieval.answer.words import ASPECTS, content_words
from retrieval.index.context import SearchContext
from retrieval.index.names import NameSpan, longest_spans, name_spans
from retrieval.text.words import terms

_WHICH = re.compile(r"which ((?:[\w-]+ ){1,2}?)((?!does|has|is\b|was)\w+(?:s|ed) .+)", re.I)
_WHO = re.compile(r"who (?:(?:is|was|are|were) (.+)|(?!do\b|does|did)(.+))", re.I)
_WHAT = re.compile(r"(?:what(?:['’]s| is| are| was| were)|define|explain|describe|tell me about) (.+)", re.I)
_SIDE_OF = re.compile(r"(?:[\w-]+ ){0,4}?(\w+) (?:of|in|between|about) (.+)")
_MORE_THAN_A_NAME = re.compile(r"[,;:]|\b(?:and|or|how|why|what|when|to|for|in|by|with|on|about)\b", re.I)
_PLURALS = frozenset({"they", "them", "their", "these", "those", "both", "the two"})
_KINDS = frozenset(
    "approach concept idea method strategy technique model process practice term theory thing product company firm "
    "person organisation organization place tool".split()
)


class Subject(NamedTuple):
    one: str
    # What "they" stands for.
    several: str
    # The words that "what about…?" takes the place of.
    swapped: str

    def for_word(self, pronoun: str) -> str:
        return self.several if pronoun.lower() in _PLURALS else self.one

    def is_called(self, noun: str) -> bool:
        """Whether "this" and the noun together stand for the subject, as in "this strategy"."""
        return noun.lower() in _KINDS or (bool(noun) and terms(noun) == terms(self.one)[-1:])


def named_things(search: SearchContext, text: str) -> list[NameSpan]:
    spans = [span for span in name_spans(search.tables, text) if search.has_entity(span.entity_id)]
    return longest_spans([span for span in spans if set(map(str.lower, content_words(span.text))) - ASPECTS])


def subject_of(search: SearchContext, question: str) -> Subject | None:
    text, stats = question.rstrip("?.! "), search.tables.entities.stats()
    things = named_things(search, text)
    terms_first = [thing for thing in things if thing.is_name or stats[thing.entity_id].defined or " " in thing.text]
    names = [thing.text for thing in terms_first or things]
    rest = " ".join(word for word in content_words(text) if word.lower() not in ASPECTS)
    if described := _thing_asked_for(text):
        return Subject(described, described, names[-1] if names else described)
    if whole := _thing_asked_about(text):
        return Subject(whole, whole, whole)
    if not names:
        return Subject(rest, rest, rest) if rest else None
    return Subject(names[0], " and ".join(names[:2]), names[-1])


def _thing_asked_for(text: str) -> str:
    """After "Who founded Acme?", "she" is the answer, which multi-hop search can find from its description."""
    if which := _WHICH.fullmatch(text):
        return f"the {which[1]}that {which[2]}"
    if who := _WHO.fullmatch(text):
        return who[1] or f"the person who {who[2]}"
    return ""


def _thing_asked_about(text: str) -> str:
    if not (what := _WHAT.fullmatch(text)):
        return ""
    phrase = what[1]
    if (side := _SIDE_OF.fullmatch(phrase)) and side[1].lower() in ASPECTS:
        phrase = side[2]
    return "" if _MORE_THAN_A_NAME.search(phrase) else phrase
