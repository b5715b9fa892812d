"""Making a follow-up question stand alone."""

import re
from collections.abc import Sequence

from retrieval.answer.pointers import LastTurn, pointers, with_referents
from retrieval.errors import ProviderError
from retrieval.index.context import SearchContext, checked_query
from retrieval.limits import MAX_QUERY_CHARACTERS
from retrieval.providers import llm_tasks
from retrieval.question.focus import meant
from retrieval.question.question import understand
from retrieval.question.wording import ASPECTS, content_words, is_pleasantry, is_terse
from retrieval.reading.across.answer import asks_across
from retrieval.reading.answering import find_answer
from retrieval.reading.grammar import parsed
from retrieval.records.answer import Turn
from retrieval.text.dates import find_dates
from retrieval.text.markdown import unescaped

_RECENT_TURNS = 12
_LONGEST_TURN = 4_000
_OPENER = re.compile(
    r"^(?:(?:and|but|so|also|then|now|ok|okay|thanks)\b[\s,.!]*)*(?:(?:(?:what|how) about|same for)\b\s*)?", re.I
)
_FIGURE = re.compile(r"[$€£]?\d(?:[\d.,–-]*\d)?%?")
# A longer question says enough for itself, and the reader could not hold it with the last turn.
_LONGEST_FOLLOW_UP = 300
# An asking phrase with nothing after it: "Why?", "And for how much?", "In which year?".
_BARE_QUESTION = re.compile(
    r"((?:(?:in|for|by|to|from|with|since|until) )?"
    r"(?:why|when|where|whom?|how(?: much| many| long| often| come)?|(?:which|what) (?P<noun>\w+)))"
    r"(?: not| so| exactly| (?:is )?(?:that|this)(?: one)?)?",
    re.I,
)


def stand_alone(search: SearchContext, question: str, history: Sequence[Turn]) -> list[str]:
    """The question as it was meant, or both ways if it could mean either and the documents answer both."""
    try:
        meanings = search.llm_or_local(
            "Reading the conversation",
            lambda llm: [llm_tasks.rewrite_question(llm, question, recent(history))],
            lambda: _replayed(search, question, history),
        )
    except ProviderError as error:
        search.fall_back(f"The question was taken by itself, without the conversation. {error}")
        return [question]
    meanings = [checked_query(text) for text in meanings if len(text) <= MAX_QUERY_CHARACTERS] or [question]
    if len(meanings) == 1:
        return meanings
    by_answer = {find_answer(search, understand(search, text)).short_answer: text for text in reversed(meanings)}
    return [text for answer, text in reversed(by_answer.items()) if answer] or meanings[:1]


def recent(history: Sequence[Turn]) -> list[dict[str, str]]:
    """As much of the conversation as an LLM is sent."""
    return [{"role": turn.role, "content": turn.content[:_LONGEST_TURN]} for turn in history[-_RECENT_TURNS:]]


def _replayed(search: SearchContext, question: str, history: Sequence[Turn]) -> list[str]:
    """Earlier questions may be follow-ups themselves, so each is resolved from the one before."""
    meanings, response = list[str](), ""
    for turn in [*recent(history), {"role": "user", "content": question}]:
        text = " ".join(turn["content"].split())
        if turn["role"] == "assistant":
            response = response or turn["content"].strip().partition("\n")[0]
        elif text and not is_pleasantry(text):
            previous = meanings[0] if meanings else ""
            is_short = previous and max(len(text), len(previous)) <= _LONGEST_FOLLOW_UP
            meanings = _meanings(search, text, previous, response) if is_short else [text]
            meanings, response = [_of_the_same_documents(search, each, previous) for each in meanings], ""
    return meanings


def _meanings(search: SearchContext, question: str, previous: str, response: str) -> list[str]:
    """A follow-up has only an asking word, points back with a word, or gives only the part that changes."""
    opener = _OPENER.match(question)
    assert opener is not None, "every part of the pattern is optional"
    text = question[opener.end() :].rstrip("?.! ")
    answer = unescaped(response.split("**")[1]) if response.startswith("**") else ""
    if (bare := _BARE_QUESTION.fullmatch(text)) and not (text.endswith("s") and bare["noun"] in ASPECTS):
        return [_asked_again(search, "why" if bare[1].lower() == "how come" else bare[1], previous, answer)]
    last = _last_turn(search, previous, answer, response)
    if not content_words(text) and not any(pointers(parsed(search, text))):
        return [previous]
    if _asks_for_a_side(search, text):
        is_a_phrase = is_terse(text) and (" " not in text or parsed(search, text)[0].tag_ != "VB")
        text = f"{_asking_for(text) if is_a_phrase else text} of it"
    elif opener[0] and is_terse(text) and text.lower().startswith(("its ", "their ", "his ", "her ")):
        text = _asking_for(text)
    if named := with_referents(search, f"{text}?", last):
        return list(map(_as_question, named))
    is_a_part = is_terse(text) and (opener[0] or (question.endswith("?") and _is_one_name_or_time(search, text)))
    return [_with_part_changed(search, previous, text) or question] if is_a_part else [question]


def _asks_for_a_side(search: SearchContext, text: str) -> bool:
    """ "What are the risks?" and "examples?" ask about something else, and "What is risk?" about risk."""
    words = [word.lower() for word in content_words(text)]
    is_bare_noun = not is_terse(text) and text.lower().split()[-2:-1] in (["is"], ["define"])
    return bool(words) and ASPECTS.issuperset(words) and not is_bare_noun and not _has_a_pronoun(search, text)


def _has_a_pronoun(search: SearchContext, text: str) -> bool:
    return any(len(pointer) == 1 for pointer in pointers(parsed(search, text)))


def _is_one_name_or_time(search: SearchContext, text: str) -> bool:
    is_a_time = any(date.end == len(text) and len(text[: date.start].split()) < 2 for date in find_dates(text))
    return is_a_time or text in understand(search, text).proper_names


def _last_turn(search: SearchContext, question: str, answer: str, response: str) -> LastTurn:
    """With no answer, the response's first new name stands in, or else "the firm that…", which a step looks up."""
    if not understand(search, question).answer_kind:
        return LastTurn(question, answer, "explanation")
    names = (name for name in understand(search, response).proper_names if name not in question)
    if answer := answer[:_LONGEST_FOLLOW_UP] or next(names, ""):
        return LastTurn(question, answer, "short")
    words = parsed(search, question.rstrip("?.! "))
    verb = next((word for word in words if word.tag_.startswith("VB")), None)
    asking = words[: verb.i].text.lower() if verb is not None and verb.lemma_ != "do" else ""
    if verb is not None and asking == "who":
        described = words[2:].text if verb.lemma_ == "be" else f"the person who {words[1:].text}"
    elif verb is not None and asking.startswith("which "):
        described = f"the {words[1 : verb.i].text} that {words[verb.i :].text}"
    else:
        described = ""
    return LastTurn(question, described, "described")


def _asked_again(search: SearchContext, asking: str, previous: str, answer: str) -> str:
    """After "Which firm did Acme buy?" and "Fjord", "When?" is "When did Acme buy Fjord?"."""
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


def _of_the_same_documents(search: SearchContext, question: str, previous: str) -> str:
    """After a question about one report, "the pilot" is that report's."""
    if not previous or not (documents := meant(search, previous)) or len(question) > _LONGEST_FOLLOW_UP:
        return question
    asked = understand(search, question)
    is_vague = any(pointers(parsed(search, question))) and not asked.proper_names and not meant(search, question)
    is_of_them = is_vague and documents.called and not asks_across(search, asked)
    return f"{question.rstrip('?.! ')} in {documents.called}?" if is_of_them else question


def _with_part_changed(search: SearchContext, previous: str, part: str) -> str | None:
    """A time takes the place of the last question's time, and other words that of the ones most like them."""
    if (new := find_dates(part)) and (old := find_dates(previous)):
        return previous[: old[-1].start] + part[new[0].start : new[-1].end] + previous[old[-1].end :]
    asked, words = understand(search, previous), parsed(search, part)
    if _FIGURE.fullmatch(part) and not new and (figures := list(_FIGURE.finditer(previous))):
        return previous[: figures[-1].start()] + part + previous[figures[-1].end() :]
    preposition = words[0].text.lower() if words and words[0].tag_ in ("IN", "TO") else ""
    phrase = words[bool(preposition) :].text.removeprefix("the " if preposition else "")
    things = [(span.start, span.end) for span in asked.named if span.text.lower() not in ASPECTS]
    plain = [match.span() for word in content_words(previous) for match in re.finditer(re.escape(word), previous)]
    places = (asked.name_places if not phrase.islower() else []) or things or plain
    # In "How many calories do berries have?", the calories are what is asked for.
    places = [(a, b) for a, b in places if not previous[:a].lower().endswith(("how many ", "how much "))] or plain[-1:]
    if preposition:
        places = [(a, b) for a, b in places if previous[:a].lower().removesuffix("the ").endswith(f" {preposition} ")]
    if not places or new:
        added = part if preposition else f"in {part}"
        return _as_question(f"{previous.rstrip('?.! ')} {added}") if preposition or new else None
    wanted, *held = search.embed([phrase, *(previous[start:end] for start, end in places)])
    _, (start, end) = max(zip((float(wanted @ each) for each in held), places, strict=True))
    return f"{previous[:start]}{phrase}{previous[end:]}"


def _asking_for(phrase: str) -> str:
    is_plural = re.search(r"[^su]s$", phrase.partition(" of ")[0])
    has_article = re.match(r"(?:the|an?|any|some|its|their|his|her)\b", phrase, re.I)
    return f"What {'are' if is_plural else 'is'} {'' if has_article else 'the '}{phrase[:1].lower()}{phrase[1:]}"


def _as_question(text: str) -> str:
    return f"{text[:1].upper()}{text[1:].rstrip('?')}?"
