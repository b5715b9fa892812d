"""Making a follow-up question stand alone."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from retrieval.index.context import SearchContext, checked_query
from retrieval.index.names import NameSpan, longest_spans
from retrieval.limits import MAX_QUERY_CHARACTERS
from retrieval.providers import llm_tasks
from retrieval.question.focus import meant
from retrieval.question.question import Question, understand
from retrieval.question.wording import ASPECTS, content_words, is_pleasantry, kind_of_noun
from retrieval.reading.across.answer import asks_across
from retrieval.reading.answering import find_answer
from retrieval.reading.grammar import parsed
from retrieval.records.answer import Turn
from retrieval.text.dates import find_dates
from retrieval.text.language import word_set
from retrieval.text.markdown import unescaped
from retrieval.text.words import terms

_RECENT_TURNS = 12
_LONGEST_TURN = 4_000
_OPENER = re.compile(r"^(?:(?:and|but|so|also|then|now|ok|okay|thanks)\b[\s,.!]*)*((?:what|how) about\b\s*)?", re.I)
_ASKING = re.compile(
    r"(?:wh(?:at|o|om|ose|ich|en|ere|y)|how|is|are|was|were|do|does|did|can|could|should|would|will|has|have|give|tell"
    r"|show|list|name|explain|describe|define|compare|summari[sz]e)\b",
    re.I,
)
# An asking phrase with nothing after it: "Why?", "And for how much?", "In which year?".
_BARE_QUESTION = re.compile(
    r"(?:(?:and|but|so) )?((?:(?:in|for|by|to|from|with|since|until) )?"
    r"(?:why|when|where|whom?|how(?: much| long| often)?|(?:which|what) (?P<noun>\w+)))"
    r"(?: not| so| exactly| (?:is )?(?:that|this)(?: one)?)?[?.! ]*",
    re.I,
)
_PREPOSITION = re.compile(r"(?:in|for|on|at|with|without|during|before|after|among|under|from|by|as)\s", re.I)
_POSSESSIVE = re.compile(r"\b([Ii]ts|[Tt]heir|[Hh]is|[Hh]er)\s+(?=\w)")
_PRONOUN = re.compile(
    r"\b([Ii]t|[Tt]hey|[Tt]hem|[Hh]e|[Ss]he|him|her|the two|both(?=\W*$)|(?:this|that) one)\b"
    # "it" in "what does it mean to…" stands for nothing.
    r"(?!(?: is|['’]s)? (?:mean|take|cost|make sense|\w+(?:ble|ant|ary|ful|al)|true|wise|better|best|hard|easy"
    r"|difficult|safe|ok|okay) (?:to|that|when|for \w+ to)\b)"
)
_POINTER = re.compile(
    r"\b(?:is|was|are|were|does|do|did|can|would|will|of|about|for|with|to|on|from|explain|use|uses|causes?|affects?)\s+"
    r"(this|that|these|those)\b(?!\s+(?:who|that|which)\b)(?:\s+(\w+))?",
    re.I,
)
# "the company" with nothing to say which, and "there" as a place.
_VAGUE = re.compile(
    r"\bthe (\w+)\b(?! (?:of|that|which|who|whose|where)\b)|(?<!\bis )(?<!are )(?<!was )(?<!ere )\bthere$", re.I
)
_NEW_CLAUSE = re.compile(r"[,;.?!]|\b(?:and|but|if|when|because|that|which|who|before|after|once|while|so)\b", re.I)
_NEW_QUESTION = re.compile(r"[,;.?!]|\b(?:and|but)\b", re.I)
_AUXILIARY = re.compile(r"\b(?:do|does|did|can|could|should|would|will)\b", re.I)
# "What is risk?" asks about risk, and "What is the risk?" about something else's.
_BARE_NOUN = re.compile(r"(?:what is|define) \w+", re.I)
_LONGEST_ASPECT = 3
_WHICH = re.compile(r"which ((?:[\w-]+ ){1,2}?)((?!does|has|is\b|was)\w+(?:s|ed) .+)", re.I)
_WHO = re.compile(r"who (?:(?:is|was|are|were) (.+)|(?!do\b|does|did)(.+))", re.I)
_WHAT = re.compile(r"(?:what(?:['’]s| is| are| was| were)|define|explain|describe|tell me about) (.+)", re.I)
_SIDE_OF = re.compile(r"(?:[\w-]+ ){0,4}?(\w+) (?:of|in|between|about) (.+)")
_MORE_THAN_A_NAME = re.compile(r"[,;:]|\b(?:and|or|how|why|what|when|to|for|in|by|with|on|about)\b", re.I)
_PERSONAL = frozenset({"he", "she", "him", "her", "his"})
_PLURALS = frozenset({"they", "them", "their", "these", "those", "both", "the two"})


class Subject(NamedTuple):
    # What "it" stands for, what "they" does, and what "he" or "she" does.
    one: str
    several: str
    person: str
    # The words that "what about…?" may take the place of.
    swappable: Sequence[str]

    def for_word(self, pronoun: str) -> str:
        return (
            self.person if pronoun.lower() in _PERSONAL else self.several if pronoun.lower() in _PLURALS else self.one
        )

    def is_called(self, noun: str) -> bool:
        """Whether "this" and the noun together stand for the subject, as in "this strategy"."""
        return noun.lower() in word_set("general_nouns") or (bool(noun) and terms(noun) == terms(self.one)[-1:])


def stand_alone(search: SearchContext, question: str, history: Sequence[Turn]) -> list[str]:
    """The question as it was meant, or both ways if it could mean either and the documents answer both."""
    meanings = search.llm_or_local(
        "Reading the conversation",
        lambda llm: [llm_tasks.rewrite_question(llm, question, recent(history))],
        lambda: _replayed(search, question, history),
    )
    meanings = [checked_query(text) for text in meanings if len(text) <= MAX_QUERY_CHARACTERS] or [question]
    if len(meanings) == 1:
        return meanings
    return [text for text in meanings if find_answer(search, understand(search, text)).short_answer] or meanings[:1]


def recent(history: Sequence[Turn]) -> list[dict[str, str]]:
    """As much of the conversation as an LLM is sent."""
    return [{"role": turn.role, "content": turn.content[:_LONGEST_TURN]} for turn in history[-_RECENT_TURNS:]]


def _replayed(search: SearchContext, question: str, history: Sequence[Turn]) -> list[str]:
    """Earlier questions may be follow-ups themselves, so each is resolved from the one before."""
    meanings, answer = list[str](), ""
    for turn in [*recent(history), {"role": "user", "content": question}]:
        text = " ".join(turn["content"].split())
        if turn["role"] == "assistant":
            answer = answer or turn["content"].strip().partition("\n")[0]
        elif text and not is_pleasantry(text):
            previous = meanings[0][:_LONGEST_TURN] if meanings else ""
            if previous and (bare := _BARE_QUESTION.fullmatch(text)) and kind_of_noun(bare["noun"] or "when"):
                meanings = [_asked_again(search, bare[1], previous, answer)]
            else:
                subjects = _subjects(search, previous, answer) if previous else []
                meanings = list(dict.fromkeys(_resolve(search, text, previous, each) for each in subjects)) or [text]
            meanings = [_of_the_same_documents(search, each, previous) for each in meanings]
            answer = ""
    return meanings


def _asked_again(search: SearchContext, asking: str, previous: str, response: str) -> str:
    """After "Which firm did Acme buy?" and "Fjord", "When?" is "When did Acme buy Fjord?"."""
    answer = unescaped(response.split("**")[1]) if response.startswith("**") else ""
    words = parsed(search, previous.rstrip("?.! "))
    verbs = [word for word in words if word.tag_.startswith(("VB", "MD"))]
    wanted = next((word for word in words[: verbs[0].i] if word.tag_.startswith("W")), None) if verbs else None
    if not verbs or (wanted is None and verbs[0].i):
        return _as_question(f"{asking}: {previous}")
    first, at = verbs[0], verbs[0].i + 1
    if wanted is None:
        # It asked for yes or no.
        answer = "not" if answer == "No" else ""
    elif wanted.tag_ == "WRB" and at == wanted.i + 2:
        answer = ""
    elif first.lemma_ == "do" or first.tag_ == "MD":
        # The answer is the object, of a closing preposition or of the verb.
        at = len(words) if words[-1].tag_ in ("IN", "TO") or len(verbs) < 2 else verbs[1].i + 1
    elif first.lemma_ not in ("be", "have"):
        return _as_question(f"{asking} did {answer or 'someone'} {first.lemma_} {words[at:].text}")
    parts = asking, first.text.lower(), words[first.i + 1 : at].text, answer, words[at:].text
    return _as_question(" ".join(filter(None, parts)))


def _documents_meant(search: SearchContext, question: str) -> str:
    return found.called if question and (found := meant(search, question)) else ""


def _of_the_same_documents(search: SearchContext, question: str, previous: str) -> str:
    """After a question about one report, "the pilot" is that report's."""
    if not _VAGUE.search(question) or understand(search, question).proper_names or meant(search, question):
        return question
    documents = _documents_meant(search, previous)
    is_about_all = asks_across(search, understand(search, question))
    return f"{question.rstrip('?.! ')} in {documents}?" if documents and not is_about_all else question


def _subjects(search: SearchContext, question: str, answer: str) -> list[Subject]:
    """What a follow-up may point back to: the question's subject, or the name that answered it."""
    if (subject := _subject_of(search, question)) is None:
        return []
    asked, stats = understand(search, question), search.tables.entities.stats()
    if (documents := _documents_meant(search, question)).lower().startswith("the "):
        subject = subject._replace(one=documents)
    known = {span.entity_id for span in asked.spans}
    names = (s for s in understand(search, answer).named if s.entity_id not in known and stats[s.entity_id].is_name)
    if (name := next(names, None)) is None or not asked.answer_kind:
        return [subject]
    types = {stats[span.entity_id].type for span in asked.named if span.is_name}
    if stats[name.entity_id].type == "person":
        own = subject._replace(person=name.text)
        return (
            [own, subject._replace(person=asked.proper_names[-1])]
            if "person" in types and asked.proper_names
            else [own]
        )
    own = subject._replace(one=name.text, several=name.text)
    # After "Which company…?" the answer is the new subject. After "Where…?" it may be, or the old one may still be.
    return [own] if asked.answer_kind == "thing" else [subject, own]


def _resolve(search: SearchContext, question: str, previous: str, subject: Subject) -> str:
    opener = _OPENER.match(question)
    assert opener is not None, "every part of the pattern is optional"
    text = question[opener.end() :].rstrip("?.! ")
    is_fragment = not _ASKING.match(text)
    if named := _with_subject_named(search, text, subject):
        return _as_question(_asking_for(named) if is_fragment and named.startswith("the ") else named)
    words = content_words(text)
    if all(word.lower() in ASPECTS for word in words) and not _BARE_NOUN.fullmatch(text):
        if not words:
            return previous
        return _as_question(f"{_asking_for(text) if is_fragment else text} of {subject.one}")
    if not is_fragment or not opener[0]:
        return question
    if swapped := _with_one_of_its_kind(search, previous, text):
        return _as_question(swapped)
    if _PREPOSITION.match(text):
        return _as_question(f"{previous.rstrip('?.! ')} {text}")
    new, *old = search.embed([text, *subject.swappable])
    likeness = {words: float(new @ vector) for words, vector in zip(subject.swappable, old, strict=True)}
    return previous.replace(max(likeness, key=likeness.__getitem__), text, 1) if likeness else question


def _with_one_of_its_kind(search: SearchContext, previous: str, fragment: str) -> str | None:
    """A time takes the place of the last question's time, and a name that of the name after the same preposition."""
    if (new := find_dates(fragment)) and (old := find_dates(previous)):
        return previous[: old[-1].start] + fragment[new[0].start : new[-1].end] + previous[old[-1].end :]
    opening = preposition[0].lower() if (preposition := _PREPOSITION.match(fragment)) and not new else None
    for start, end in understand(search, previous).name_places if opening else ():
        if previous[:start].lower().removesuffix("the ").endswith(f" {opening}") and not fragment.islower():
            return previous[:start] + fragment.partition(" ")[2].removeprefix("the ") + previous[end:]
    return None


def _with_subject_named(search: SearchContext, text: str, subject: Subject) -> str | None:
    """The text with the subject in place of a word that points back to it. None if no word does."""
    things = _named_things(understand(search, text))

    def points_within(position: int) -> bool:
        """Only to an earlier clause: in "How does Acme use it?", "it" cannot be Acme."""
        first, *later = _NEW_QUESTION.split(text[:position])
        follows_name = any(_NEW_CLAUSE.search(text, thing.end, position) for thing in things)
        return follows_name or bool(later and content_words(first))

    if owner := _POSSESSIVE.search(text):
        before, owned, name = text[: owner.start()], text[owner.end() :], subject.for_word(owner[1])
        doer = _AUXILIARY.split(before)[1:]
        if any(thing.end <= owner.start() for thing in things) or content_words(" ".join(doer)):
            return None
        is_last = len(owned.split()) <= _LONGEST_ASPECT and not doer
        return f"{before}the {owned} of {name}" if is_last else f"{before}{name}'s {owned}"
    if (pronoun := _PRONOUN.search(text)) and not points_within(pronoun.start()):
        return f"{text[: pronoun.start()]}{subject.for_word(pronoun[1])}{text[pronoun.end() :]}"
    if (pointer := _POINTER.search(text)) and not points_within(pointer.start()):
        end = pointer.end() if subject.is_called(pointer[2] or "") else pointer.end(1)
        return f"{text[: pointer.start(1)]}{subject.for_word(pointer[1])}{text[end:]}"
    if not understand(search, text).proper_names and not subject.one.islower():
        for vague in _VAGUE.finditer(text):
            if not vague[1] or subject.is_called(vague[1]):
                name = subject.for_word("he" if vague[1] == "person" else "it")
                return f"{text[: vague.start()]}{name if vague[1] else f'at {name}'}{text[vague.end() :]}"
    return None


def _asking_for(phrase: str) -> str:
    is_plural = re.search(r"[^su]s$", phrase.partition(" of ")[0])
    has_article = re.match(r"(?:the|an?|any|some)\b", phrase, re.I)
    return f"What {'are' if is_plural else 'is'} {'' if has_article else 'the '}{phrase[:1].lower()}{phrase[1:]}"


def _as_question(text: str) -> str:
    return f"{text[:1].upper()}{text[1:].rstrip('?')}?"


def _named_things(question: Question) -> list[NameSpan]:
    return longest_spans([span for span in question.spans if set(map(str.lower, content_words(span.text))) - ASPECTS])


def _subject_of(search: SearchContext, question: str) -> Subject | None:
    asked, stats = understand(search, question.rstrip("?.! ")), search.tables.entities.stats()
    things = _named_things(asked)
    things = [thing for thing in things if thing in asked.subjects] or things
    terms_first = [thing for thing in things if thing.is_name or stats[thing.entity_id].defined or " " in thing.text]
    words = [word for word in content_words(asked.text) if word.lower() not in ASPECTS]
    names = asked.proper_names or [thing.text for thing in terms_first or things] or [" ".join(words)]
    swappable = [*names, *(thing.text for thing in things)] if asked.proper_names or things else words
    swappable = [name for name in swappable if not re.search(rf"how m(?:any|uch) {re.escape(name)}", question, re.I)]
    # What was asked for is known only by its description, which the next question's first step will look up.
    if which := _WHICH.fullmatch(asked.text):
        described = f"the {which[1]}that {which[2]}"
        return Subject(described, described, described, swappable or words)
    if who := _WHO.fullmatch(asked.text):
        person = who[1] or f"the person who {who[2]}"
        return Subject(names[-1] if things or asked.proper_names else person, person, person, swappable or words)
    if whole := _thing_asked_about(asked.text):
        return Subject(
            whole, whole, asked.proper_names[-1] if asked.proper_names else whole, [whole, *asked.proper_names]
        )
    return Subject(names[0], " and ".join(names[:2]), names[0], swappable or words) if words else None


def _thing_asked_about(text: str) -> str:
    if not (what := _WHAT.fullmatch(text)):
        return ""
    phrase = what[1]
    if (side := _SIDE_OF.fullmatch(phrase)) and side[1].lower() in ASPECTS:
        phrase = side[2]
    return "" if _MORE_THAN_A_NAME.search(phrase) else phrase
