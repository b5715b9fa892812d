"""What part of speech a word usually is, from the Brill lexicon that TextBlob ships.

The file is read directly, since importing TextBlob loads NLTK, which takes longer than tagging a chapter.
"""

import re
from functools import cache, lru_cache
from importlib.metadata import distribution
from pathlib import Path

from retrieval.text.plurals import singular
from retrieval.text.stopwords import word_set

# The lexicon was built from newspapers and tweets, whose habits these words do not share elsewhere.
_CORRECTIONS = {
    "NN": "internet web website email video audio material objective executive representative individual medium "
    "blog alternative professional potential principal patient cost content offering lead chemical "
    "novel serial single collective initiative variable premium standard",
    "NNS": "people data media personnel",
    "JJ": "online digital mobile social public offline",
    "IN": "versus vs vs. via per including regarding amongst whereas like",
    "RB": "e.g. i.e. etc. etc cf. today yesterday tomorrow please overall briefly",
    "MD": "cannot ca wo",
}
_SUFFIX_TAGS = (
    (re.compile(r"(?<![sui])s$|[^s]is$(?<!itis)"), "NNS"),
    (re.compile(r"(?:-\w+(?:ed|en|ing)|-(?:free|like|specific|wide|term|dependent|based))$"), "JJ"),
    (re.compile(r"ing$"), "VBG"),
    (re.compile(r"ed$"), "VBN"),
    (re.compile(r"(?<!i)ly$"), "RB"),
    (re.compile(r"(?:al|ic|ous|ive|able|ible|ful|less|ular|ary|ory)$"), "JJ"),
    (re.compile(r"i[sz]e$"), "VB"),
)
_NOT_VERBS = word_set("business people company sale good new part data time man service industry")


@cache
def _tags() -> dict[str, str]:
    text = Path(str(distribution("textblob").locate_file("textblob/en/en-lexicon.txt"))).read_text(encoding="utf-8")
    rows = (line.split() for line in text.splitlines())
    tags = {row[0]: row[1].partition("|")[0] for row in rows if len(row) == 2 and row[0] != ";;;"}
    return tags | {word: tag for tag, words in _CORRECTIONS.items() for word in words.split()}


def listed_tag(word: str) -> str:
    """The Penn Treebank tag of the word in exactly this case, or ""."""
    return _tags().get(word, "")


def is_ordinary(word: str) -> bool:
    """Whether the word, in any case, is a dictionary word rather than only a name."""
    lower = word.lower()
    return (listed_tag(lower) or listed_tag(singular(lower))) not in ("", "NNP", "NNPS", "FW")


def is_common(lower: str) -> bool:
    """Whether a word is in everyday use: the lexicon also lists acronyms in lower case, but not their inflections."""
    return is_ordinary(lower) and listed_tag(lower + "s") != "" and not listed_tag(lower.upper() + "s")


@lru_cache(maxsize=100_000)
def usual_tag(lower: str) -> str:
    """The tag of an uncapitalised word, guessed from its ending where it is not listed."""
    tag = listed_tag(lower)
    if tag and tag not in ("NNP", "NNPS", "FW", "SYM", "LS"):
        return tag
    if not any(character.isalpha() for character in lower):
        return "CD" if any(character.isdigit() for character in lower) else "SYM"
    if re.match(r"\d+(?:s|st|nd|rd|th)?(?:$|[-–])|\d[\d,]*\.\d", lower):
        return "CD"
    return next((tag for ending, tag in _SUFFIX_TAGS if ending.search(lower)), "NN")


@lru_cache(maxsize=100_000)
def can_be_verb(lower: str) -> bool:
    """Whether the lexicon knows other verb forms of this base form or -s form."""
    base = singular(lower)
    if base in _NOT_VERBS or base.endswith("ing"):
        return False
    stem = base.removesuffix("e")
    forms = (base, stem + "ed", base + base[-1] + "ed", base[:-1] + "ied", stem + "ing", base + base[-1] + "ing")
    return any(listed_tag(form).startswith("VB") for form in forms)
