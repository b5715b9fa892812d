"""What a title or a heading says that its passages are about."""

import re

from retrieval.ingest.extraction.lexicon import is_ordinary
from retrieval.ingest.extraction.names import find_names
from retrieval.ingest.extraction.phrases import KnownTerms, find_spans
from retrieval.ingest.extraction.spans import Sentence, Span
from retrieval.ingest.extraction.tagging import FINITE_VERBS, NOUNS, Habits, Word, split_words, tag
from retrieval.text.keys import entity_key, is_filler, without_qualifier
from retrieval.text.stopwords import EMPTY_MODIFIERS, FUNCTION_WORDS

MAX_TITLE_WORDS = 12
MAX_HEADING_TERM_WORDS = 6

_NUMBERING = re.compile(
    r"""^\W*(?:(?i:chapter|part|section|unit|lesson|module|appendix|article|book)\s+(?:\d[\d.]*|[IVXLC]+|[A-Z])\b[.:]?
    |[^\W\d]+\s\#?\d+[.:] | \d+(?:\.\d+)+\.? | \d+[.):]?(?=\s) | [IVX]+\. | [A-Z][.)](?=\s\w{2}))[\s\-–—]*""",
    re.VERBOSE,
)
_FRAME = re.compile(
    r"^(?:what (?:is|are)|(?:an )?introduction to|understanding|defining)\s+|\s+(?:defined|explained|revisited)$|\?$",
    re.IGNORECASE,
)
_PARTS = re.compile(r"\s*(?:[:—()]|\s[-–]\s|\b(?:versus|vs)\b\.?)\s*", re.IGNORECASE)
_FILE_NAME = re.compile(
    r"\S*_\S*|[a-z\d]+(?:[-.][a-z\d]+)+|[a-z]*\d+|(?i:untitled\b.*|.*\.(?:pdf|docx?|txt|md|html?|epub|jsonl?|csv|xlsx))"
)
_NO_TERMS = KnownTerms(())


def title_topics(title: str, habits: Habits) -> list[Span]:
    """A short title is one entity, which comes first; a long one gives its phrases, and a file name nothing."""
    text = without_qualifier(title.strip())
    if not entity_key(text) or _FILE_NAME.fullmatch(text):
        return []
    sentence = Sentence(text, split_words(text))
    tag(sentence.words, habits)
    if not is_one_entity(title):
        return _phrases(sentence)
    is_name = any(word.tag == "NNP" for word in sentence.words) or not habits.written[sentence.words[0].lower]
    is_name |= len(sentence.words) > 1 and sentence.words[-1].text[0].isupper()
    whole = sentence.span(0, len(sentence.words), is_name=is_name)
    whole.inner = [name for span in find_names(sentence) for name in (span, *span.inner) if _is_distinct(name, whole)]
    # "Springfield, Ohio" is "Springfield" in running text.
    comma = next((index for index, word in enumerate(sentence.words) if word.text == ","), 0)
    is_qualifier = comma and all(
        word.tag == "NNP" or word.lower in ("of", ",") or word.tag == "CD" for word in sentence.words[comma:]
    )
    return [whole, *([sentence.span(0, comma, is_name=is_name)] if is_qualifier else [])]


def _is_distinct(name: Span, title: Span) -> bool:
    """Whether a name within a title means something by itself, as "Kansas" does in "2018 Kansas election"."""
    return name.key != title.key and not all(map(is_ordinary, name.text.split()))


def is_one_entity(title: str) -> bool:
    """Whether a title is a name or a term, and not a sentence."""
    words = without_qualifier(title).split()
    plain = [word for word in words if word.islower() and word not in FUNCTION_WORDS]
    return len(words) <= MAX_TITLE_WORDS and (len(words) <= 5 or len(plain) <= 2)


def heading_topics(heading: str, habits: Habits) -> list[Span]:
    topics = []
    for part in _PARTS.split(_NUMBERING.sub("", heading)):
        text = re.sub(r"^(?:the|an?)\s+", "", _FRAME.sub("", part), flags=re.IGNORECASE)
        sentence = Sentence(text, split_words(text))
        if not sentence.words:
            continue
        tag(sentence.words, habits, heading=True)
        is_term = _is_term(sentence.words)
        if is_term:
            named = all(word.tag == "NNP" for word in sentence.words if word.text[0].isupper())
            whole = sentence.span(0, len(sentence.words), is_name=named and text != text.lower())
            topics.append(whole)
        if not is_term or any(word.lower in ("and", "of") for word in sentence.words):
            topics.extend(_phrases(sentence))
    return [topic for topic in topics if not is_filler(topic.key)]


def _is_term(words: list[Word]) -> bool:
    small = [word.lower for word in words if word.lower in FUNCTION_WORDS or word.tag in (",", ".")]
    if len(words) > MAX_HEADING_TERM_WORDS or small not in ([], ["of"], ["and"], ["to"]):
        return False
    if words[0].lower in EMPTY_MODIFIERS or any(word.tag in FINITE_VERBS for word in words[1:-1]):
        return False
    if small == ["of"]:
        framing = words[[word.lower for word in words].index("of") - 1]
        return not is_filler(entity_key(framing.lower)) and framing.tag != "NNS"
    is_action = len(words) > 2 and (words[0].tag in ("VBG", "VB") or (words[0].tag, words[1].tag) == ("NNS", "VBG"))
    return not is_action and (len(words) > 1 or words[0].tag in (*NOUNS, "NNP", "VBG")) and len(words[0].text) < 40


def _phrases(sentence: Sentence) -> list[Span]:
    spans = find_spans(sentence, _NO_TERMS)
    return [span for span in spans if not is_filler(span.key)]
