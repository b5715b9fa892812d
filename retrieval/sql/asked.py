"""A question as the look-ups see it."""

from collections.abc import Sequence

from retrieval.errors import InputError
from retrieval.limits import MAX_QUERY_CHARACTERS
from retrieval.records.base import composed_text
from retrieval.sql.meanings import Meanings
from retrieval.sql.words import Part, Word

_TURNS = 6
_TURN_CHARACTERS = 1_000
_LAST_TURN_WEIGHT = 0.8
_FADING = 0.85
_MOST_EMBEDDED = 60


def parts_of(question: str, hint: str, conversation: Sequence[str] | str) -> list[Part]:
    """The question, the hint, then the conversation from its latest turn back, counting for less and less."""
    for name, text in (("question", question), ("hint", hint)):
        if len(text) > MAX_QUERY_CHARACTERS:
            raise InputError(f"The {name} has {len(text):,} characters, and the limit is {MAX_QUERY_CHARACTERS:,}.")
    if not _line(question):
        raise InputError("The question is empty. Type what you want to know from the database.")
    turns = list(filter(None, map(_line, [conversation] if isinstance(conversation, str) else conversation)))
    parts = [Part(_line(question)), Part(_line(hint), "hint")]
    for age, turn in enumerate(reversed(turns[-_TURNS:])):
        parts.append(Part(turn[:_TURN_CHARACTERS], "conversation", _LAST_TURN_WEIGHT * _FADING**age))
    return [part for part in parts if part.text]


class Sense:
    """What the embedder adds: the vectors of the schema, of the question, and of its words and two-word names."""

    def __init__(self, parts: Sequence[Part], words: Sequence[Word], meanings: Meanings) -> None:
        self.meanings = meanings
        telling = [at for at, one in enumerate(words) if not (one.is_stop or one.is_asking) and one.folded.isalpha()]
        named = {at for at in telling if words[at].is_marked}
        spans = [range(at, at + 1) for at in telling] + [range(at, at + 2) for at in sorted(named) if at + 1 in named]
        texts = {span: " ".join(words[at].folded for at in span) for span in spans}
        distinct = list(dict.fromkeys(texts.values()))[:_MOST_EMBEDDED]
        whole = " ".join(part.text for part in parts if part.origin != "conversation")
        self.question, *vectors = meanings.embedder.embed_queries([whole, *distinct])
        self.words = dict(zip(distinct, vectors, strict=True))
        self.phrases = {span: self.words[text] for span, text in texts.items() if text in self.words}
        # The model has a token of its own for each common word, and none for a misspelling.
        self.everyday = {text for text in {w.folded for w in words} if meanings.embedder.count_tokens(text) == 1}


def _line(text: str) -> str:
    return " ".join(composed_text(text).split())
