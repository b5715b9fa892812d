"""A question as the look-ups see it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from retrieval.errors import InputError
from retrieval.limits import MAX_QUERY_CHARACTERS
from retrieval.providers.embedder import Vectors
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


@dataclass(frozen=True)
class Sense:
    """What the embedder adds: the schema's vectors, the question's, and those of its words by their folded form."""

    meanings: Meanings
    question: Vectors
    words: dict[str, Vectors] = field(repr=False)

    @classmethod
    def of(cls, parts: Sequence[Part], words: Sequence[Word], meanings: Meanings) -> "Sense":
        telling = (word.folded for word in words if not (word.is_stop or word.is_asking) and word.folded.isalpha())
        texts = list(dict.fromkeys(telling))[:_MOST_EMBEDDED]
        whole = " ".join(part.text for part in parts if part.origin != "conversation")
        question, *vectors = meanings.embedder.embed_queries([whole, *texts])
        return cls(meanings, question, dict(zip(texts, vectors, strict=True)))


def _line(text: str) -> str:
    return " ".join(composed_text(text).split())
