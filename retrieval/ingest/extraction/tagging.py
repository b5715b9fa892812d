"""Words and their parts of speech: the lexicon's usual tag, corrected by the neighbours and the document's habits."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise, takewhile

from retrieval.ingest.extraction.lexicon import can_be_verb, is_ordinary, listed_tag, usual_tag
from retrieval.ingest.extraction.name_words import TYPE_OF_WORD
from retrieval.text.stopwords import ACRONYM_WORDS, EMPTY_MODIFIERS, FUNCTION_WORDS, NUMBER_WORDS, word_set

NOUNS = ("NN", "NNS")
FINITE_VERBS = ("VBZ", "VBP", "VBD", "MD")

_LETTERS = r"(?:[^\W_]|[\u0300-\u036f\u0900-\u0963\u0966-\u0dff])"
_TOKEN = re.compile(
    rf"""(?P<address>(?:https?://|www\.)\S+|\b[\w.]{{1,64}}@\w[\w.]+)
    |(?:[^\W\d_]\.){{2,}} | [A-ZÀ-Þ]\.(?=\s+\w) | (?:Mrs?|Ms|Dr|St|Mt|Jr|Sr|Inc|Ltd|Co|Corp|Bros|Prof|No|vs)\.(?=.)
    |\d+(?:[.,]\d+)+ | (?<=[\w.])['’](?:s|re|ve|ll|d|m)\b | (?<=\ )'s\b | n['’]t\b | [A-Za-z]+?(?=n['’]t\b)
    |{_LETTERS}+(?:(?:[-‐‑–&]|\.(?=com\b|org\b|net\b)|['’](?!(?:s|re|ve|ll|d|m)\b)|(?<=\b[A-Z])/){_LETTERS}+)*
     (?:(?<=[A-Z])(?:\+\+?|\#))?
    |\S""",
    re.VERBOSE,
)
_INNER_CAPITAL = re.compile(r"[^-–][A-Z]")
_CONTRACTIONS = {"n't": "RB", "'re": "VBP", "'ve": "VBP", "'m": "VBP", "'ll": "MD", "'d": "MD"}
_OPENING_MARKS = frozenset('“"‘:•.!?')
_AUXILIARIES = word_set("be is are was were been being am has have had having do does did 's 're 've 'm")
_SUBJECTS = word_set("i we you they who")
_CLAUSE_OPENERS = word_set("that if because while whether although though as since so than unless whereas once")
_SUBORDINATORS = word_set("that which who because when wherever where since although but so")
_ARTICLES = word_set("a an the every")
_TAKE_BARE_VERB = word_set("help helps helped helping let lets make makes do does did can will would should may and")
_BEFORE_PREPOSITION_TO = word_set("""
    lead leads led leading due related relate relates according refer refers contribute contributes comes access
    addition approach approaches response respond attention exposure compared similar linked regard respect key
    commitment prior subject resistance sensitivity
""")
_PLURAL_MODIFIERS = word_set("sales sports goods arts systems operations communications relations data media services")
_OBJECT_STARTS = ("DT", "PRP$", "PRP", "WRB", "WP")
_MODIFIED = ("NN", "NNS", "JJ", "NNP")


@dataclass(slots=True)
class Word:
    text: str
    lower: str
    start: int
    end: int
    tag: str = ""


_EDGE = Word("", "", 0, 0, ".")


def split_words(text: str) -> list[Word]:
    return [
        Word(match[0], match[0].lower().replace("’", "'"), match.start(), match.end(), "SYM" * bool(match["address"]))
        for match in _TOKEN.finditer(text)
    ]


def word_at(words: list[Word], index: int) -> Word:
    """The word there, or a full stop beyond either end."""
    return words[index] if 0 <= index < len(words) else _EDGE


def is_title_line(words: list[Word]) -> bool:
    """Whether a line is capitalised like a heading, so that its capitals say nothing about names."""
    if any(word.text.islower() and word.lower not in FUNCTION_WORDS and word.text[0].isalpha() for word in words):
        return False
    content = [word.text for word in words if word.text[0].isupper() and word.lower not in FUNCTION_WORDS]
    return (len(content) > 1 and words[-1].text != ".") or (len(content) > 3 and all(map(str.isupper, content)))


class Habits:
    """How one document writes its words away from the start of a sentence."""

    def __init__(self, sentences: Iterable[list[Word]]) -> None:
        self.written: Counter[str] = Counter()
        self.pairs: Counter[tuple[str, str]] = Counter()
        for words in sentences:
            if not is_title_line(words):
                self.written.update(word.text for before, word in pairwise(words) if before.text not in _OPENING_MARKS)
                self.pairs.update((first.text, second.text) for first, second in pairwise(words[1:]))

    def is_name(self, word: Word, following: Word) -> bool:
        """Whether a word that is capitalised because of where it stands would be so anywhere."""
        if word.lower in FUNCTION_WORDS or word.lower in NUMBER_WORDS or listed_tag(word.text) == "RB":
            return False
        before_capital = following.text[:1].isupper()
        if before_capital and self.pairs[word.text, following.text]:
            return True
        if following.lower == "of" and word.lower in TYPE_OF_WORD and not self.pairs[word.lower, "of"]:
            return listed_tag(word.text) == "NNP"
        if self.written[word.text] != self.written[word.lower]:
            return self.written[word.text] > self.written[word.lower]
        if not is_ordinary(word.text):
            plain = usual_tag(word.lower) == "NN" and "-" not in word.text and listed_tag(following.text) != "NN"
            is_abstract = word.lower.endswith(("ility", "tion", "ness", "ism", "osis", "ology"))
            return before_capital or (not is_abstract and (plain or listed_tag(word.text) != ""))
        opens_name = listed_tag(word.text) == "NNP" or usual_tag(word.lower) in ("NN", "JJ")
        return before_capital and opens_name and word.lower not in EMPTY_MODIFIERS and not following.text.isupper()

    def is_name_in_heading(self, before: Word, word: Word, after: Word) -> bool:
        ends_name = before.tag == "NNP" and self.pairs[before.text, word.text] > self.pairs[before.lower, word.lower]
        opens_name = self.pairs[word.text, after.text] > self.pairs[word.lower, after.lower] + 1
        return word.lower not in FUNCTION_WORDS and (ends_name or opens_name or self.is_name(word, _EDGE))


def tag(words: list[Word], habits: Habits, *, heading: bool = False) -> None:
    """Give each word its Penn Treebank tag; NNP marks a word that is capitalised in its own right."""
    heading = heading or is_title_line(words)
    for index, word in enumerate(words):
        if not word.tag:
            word.tag = _first_tag(words, index, habits, heading)
    for index, word in enumerate(words):
        if word.tag[:2] in ("NN", "VB", "JJ") and word.tag != "NNP" and word.lower not in _AUXILIARIES:
            word.tag = _tag_in_context(words, index, habits)
    if not heading and words[-1].text == ".":
        _find_missing_verb(words)


def _find_missing_verb(words: list[Word]) -> None:
    """If the main clause has no verb, one of its nouns is that verb: "Price cuts increase demand"."""
    clause = list(takewhile(lambda word: word.lower not in _SUBORDINATORS, words))
    if any(word.tag in FINITE_VERBS or word.tag in ("VB", "VBN") for word in clause):
        return
    for before, word, after in zip(clause, clause[1:], clause[2:], strict=False):
        is_plural = before.tag == "NNS" or (before.tag == "NNP" and before.lower.endswith("s"))
        agrees = word.tag == "NN" if is_plural else word.tag == "NNS" and before.tag in ("NN", "NNP", "VBG")
        if agrees and can_be_verb(word.lower) and after.tag not in (".", ",", "CC") and after.lower != "of":
            word.tag = "VBP" if is_plural else "VBZ"
            if before.tag == "VBG":
                before.tag = "NN"
            return


def _first_tag(words: list[Word], index: int, habits: Habits, heading: bool) -> str:
    word, before = words[index], word_at(words, index - 1)
    if word.lower == "'s":
        return "VBZ" if before.lower in FUNCTION_WORDS else "POS"
    if word.lower == "'" and before.end == word.start and before.lower.endswith("s"):
        return "POS"
    if word.lower in _CONTRACTIONS:
        return _CONTRACTIONS[word.lower]
    if not word.text[0].isalnum():
        return word.text if word.text in ",()" else "." if word.text in ".!?;:—" else "SYM"
    if word.text == word.lower or word.text == "I":
        return "PRP" if word.text == "I" else usual_tag(word.lower)
    return _capitalised_tag(words, index, habits, heading)


def _capitalised_tag(words: list[Word], index: int, habits: Habits, heading: bool) -> str:
    word, before, after = words[index], word_at(words, index - 1), word_at(words, index + 1)
    plain_tag = usual_tag(word.lower)
    after_label = before.tag == "SYM" and (index == 1 or before.text.isupper())
    opens = index == 0 or before.text in _OPENING_MARKS or after_label
    if word.text.isupper() and word.lower in FUNCTION_WORDS and len(word.text) > 1 and "." not in word.text:
        # "the WHO" and "IT staff" are acronyms; "it IS odd" is emphasis.
        is_acronym = before.lower in ("the", "(", "in", "of", "and") or listed_tag(after.text)[:2] == "NN"
        return "NNP" if is_acronym and word.lower in ACRONYM_WORDS else plain_tag
    head, hyphen, tail = word.text.partition("-")
    if hyphen and tail.islower() and (opens or plain_tag == "JJ") and not head.isupper():
        return plain_tag if plain_tag in NOUNS else "JJ"
    if len(word.text) > 2 and word.text.isupper() and is_ordinary(word.text) and habits.written[word.text] < 2:
        # The "RESULTS" that opens a part of an abstract, or a word in capitals for emphasis.
        if opens and not heading and len(word.text) > 3 and (after.text[:1].isupper() or after.text in ":,"):
            return "SYM"
        if heading or len(word.text) > 5:
            return plain_tag
    if word.text.endswith(".") or _INNER_CAPITAL.search(word.text) or word.text[0].isdigit():
        return "NNP"
    if heading:
        return "NNP" if habits.is_name_in_heading(before, word, after) else plain_tag
    return "NNP" if not opens or habits.is_name(word, after) else plain_tag


def _tag_in_context(words: list[Word], index: int, habits: Habits) -> str:
    word, before, after = words[index], word_at(words, index - 1), word_at(words, index + 1)
    if word.tag in NOUNS:
        return _noun_as_verb(words, index) if can_be_verb(word.lower) else word.tag
    if word.tag == "VBG":
        return "NN" if _is_noun_in_ing(word, before, after, habits) else word.tag
    if word.tag in ("VBN", "VBD"):
        opens_phrase = _awaits_noun(before) or before is _EDGE or before.tag == "VBG"
        after_verb = before.tag in ("VB", "VBZ", "VBP") and before.lower not in _AUXILIARIES
        return "JJ" if (opens_phrase or after_verb) and after.tag in _MODIFIED else word.tag
    if word.tag == "JJ":
        if before.tag in ("MD", "TO") and after.tag in _OBJECT_STARTS:
            return "VB"
        return word.tag
    if word.tag.startswith("VB") and _verb_is_noun(words, index):
        return "NNS" if word.tag == "VBZ" else "NN"
    return word.tag


def _awaits_noun(word: Word) -> bool:
    is_preposition = word.tag == "IN" and word.lower not in _CLAUSE_OPENERS
    return is_preposition or word.lower in _ARTICLES or word.tag in ("PRP$", "POS", "JJ")


def _noun_as_verb(words: list[Word], index: int) -> str:
    word, after = words[index], word_at(words, index + 1)
    position = index - 1
    while word_at(words, position).tag == "RB":
        position -= 1
    before, earlier = word_at(words, position), word_at(words, position - 1)
    takes_object = after.tag in _OBJECT_STARTS and after.lower != "that"
    goes_on = takes_object or after.tag in (*_MODIFIED, "JJR")
    after_adverb = position < index - 1 and before.tag in (*NOUNS, "NNP", "CC")
    if word.tag == "NNS":
        if before.lower in ("it", "he", "she", "who", "which") or (before.lower == "this" and after.tag != "VBZ"):
            return "VBZ"
        has_subject = before.tag in ("NN", "NNP", ")") or (before.lower == "that" and earlier.tag in ("NN", "NNP"))
        verb_before = any(other.tag in FINITE_VERBS for other in words[max(0, index - 6) : index])
        plain = after.tag != "PRP" and goes_on and word.lower not in _PLURAL_MODIFIERS
        if has_subject and plain and (not verb_before or before.lower == "that"):
            return "VBZ"
        has_preposition = (word.lower, after.lower) in (("results", "in"), ("focuses", "on"), ("leads", "to"))
        return "VBZ" if after_adverb or (has_subject and has_preposition) or _joins_verb(before, after) else "NNS"
    if (
        before.tag == "MD"
        or before.lower in _SUBJECTS
        or (before.lower in ("do", "does", "did") and position < index - 1)
    ):
        return "VB"
    if before.tag == "TO":
        is_preposition = earlier.lower in _BEFORE_PREPOSITION_TO or after.tag in (".", ",") or after.lower == "of"
        return "VB" if takes_object or not is_preposition else "NN"
    plural_subject = before.tag == "NNS" and before.lower not in _PLURAL_MODIFIERS
    plural_subject |= before.lower in ("that", "which") and earlier.tag == "NNS" and after.tag != "VBZ"
    if plural_subject and after.tag not in FINITE_VERBS:
        return "VBP"
    return "VB" if after_adverb or _joins_verb(before, after) else "NN"


def _joins_verb(before: Word, after: Word) -> bool:
    """An order ("Check the price") or a second verb ("and market their goods")."""
    return before.tag in (".", "CC", ",") and (after.lower in _ARTICLES or after.tag == "PRP$" or after.lower == "them")


def _verb_is_noun(words: list[Word], index: int) -> bool:
    word, before, after = words[index], word_at(words, index - 1), word_at(words, index + 1)
    if _awaits_noun(before) and before.lower not in ("her", "like"):
        return before.tag != "JJ" or (after.tag not in _OBJECT_STARTS and before.lower not in FUNCTION_WORDS)
    if after.lower in _AUXILIARIES and before.tag in ("NN", ".", "CC") and word.lower not in _TAKE_BARE_VERB:
        return True
    if index == 0 and word.tag == "VB":
        third, fourth = word_at(words, 2), word_at(words, 3)
        is_subject = after.tag == "NN" and (third.tag == "VBZ" or (third.tag == "NNS" and fourth.tag == "DT"))
        return is_subject or after.tag == "VBZ" or (after.text == "," and third.lower in ("also", "or"))
    if before.tag != "NN" or after.tag in _OBJECT_STARTS:
        return False
    nearby = words[max(0, index - 5) : index]
    if word.tag == "VBZ":
        has_determiner = any(other.tag == "DT" for other in nearby[-3:])
        return after.tag in (".", ",", "CC") and not has_determiner
    if any(other.lower in _TAKE_BARE_VERB for other in nearby):
        return False
    # In "sales of tea rise", a plural subject is still waiting for its verb.
    last = next((other for other in reversed(nearby) if other.tag == "NNS" or other.tag in FINITE_VERBS), _EDGE)
    return last.tag != "NNS"


def _is_noun_in_ing(word: Word, before: Word, after: Word, habits: Habits) -> bool:
    if (
        word.lower in EMPTY_MODIFIERS
        or word.lower in FUNCTION_WORDS
        or after.tag in _OBJECT_STARTS
        or after.lower == "out"
    ):
        return False
    if before.lower in _ARTICLES or before.tag in ("PRP$", "POS"):
        return True
    if after.tag in FINITE_VERBS or after.tag in (".", ",", "(", ")"):
        return before.tag in ("NN", "JJ", "IN", ".")
    if (
        before.tag in ("NN", "JJ", "NNP")
        and habits.pairs[before.lower, word.lower] + habits.pairs[before.text, word.lower] > 2
    ):
        return True
    return after.tag in NOUNS and habits.pairs["the", word.lower] > 2 and habits.pairs[word.lower, after.lower] > 2
