"""A sentence as a string that regular expressions can parse, and the pieces that patterns share.

Each unit ends in a space. A span is `<3N>` (the fourth span, a name), `<3C>` (a concept), `<3F>` (filler) or
`<3Q>` (a quantity, such as "range"); any other word is `word/TAG`. Asides in brackets are left out.
"""

import re

from retrieval.ingest.extraction.spans import Sentence, Span
from retrieval.text.keys import is_filler
from retrieval.text.stopwords import word_set


def words(choices: str) -> str:
    """A pattern for any one of the choices; an underscore joins the words of a phrase."""
    phrases = sorted(choices.split(), key=len, reverse=True)
    return "(?:" + "|".join("".join(rf"{re.escape(word)}/\S+ " for word in p.split("_")) for p in phrases) + ")"


SPAN = r"<\d+[NCFQ]> "
COMMA = ",/, "
AND = words("and or as_well_as")
BE = words("is are was were")
ADVERBS = (
    words("""
    also often typically usually generally simply essentially basically commonly frequently sometimes then now still
    directly greatly significantly primarily mainly largely originally currently later first actually ultimately
    always strongly heavily successfully recently therefore thus even best better more widely formerly further
    """)
    + "{0,2}"
)
# Words that can be dropped from before a phrase without changing what is said of it.
_ARTICLE = words("a an the its their his her your our both")
_SORTING = words("""
    various several many different multiple numerous certain specific own main major key basic common popular
    well-known famous important typical other some most wide large effective successful two three four five
""")
DETERMINER = rf"(?:{_ARTICLE}?{_SORTING}{{0,2}})"
# "a range of products" and "a firm's products" both speak of products.
PHRASE = rf"{DETERMINER}(?:<\d+Q> {words('of')}{DETERMINER}|<\d+C> \S+/POS )?{SPAN}"
_LAST_ITEM = rf"(?:{COMMA})?{AND}{words('even')}?{PHRASE}"
LIST = rf"{PHRASE}(?:(?:{COMMA}{PHRASE}){{0,12}}{_LAST_ITEM}|(?:{COMMA}{PHRASE}){{2,12}})?"
_OPENER = r"(?:\S+/(?:IN|RB|TO|CC) (?:(?!\S+/(?:VB[ZPD]|MD|,) )\S+ ){0,7}?,/, |\S+/CC |\S+/RB )"
# A main clause starts the sentence, perhaps after "However," or "In most markets,".
CLAUSE_START = rf"(?:^|[;:]/\. )(?:\S+/(?:SYM|CD|\.) ){{0,2}}{_OPENER}{{0,2}}"
_ASIDE_OPENER = rf"(?:{words('a an the which who also or sometimes often')}|\S+/(?:VBN|IN|RB) )"
ASIDE = rf"(?:{COMMA}{_ASIDE_OPENER}(?:(?!{COMMA})\S+ ){{0,14}}{COMMA})?"

DESCRIPTORS = r"(?:(?!(?:former|only|same|little|few|other)/)\S+/(?:JJ|JJS|CD|NNP) |<\d+N> (?=<\d+C>|\S+/JJ)){0,4}"

_ATTACHED = re.compile(rf"<\d+[NCF]> (?:\S+/(?:IN|TO|CC) |{COMMA}\S+/CC )(?:\S+/(?:DT|PRP\$|JJ\w?|CD) )*$|N> {COMMA}$")
_HEAD_SPAN = re.compile(r"<(\d+)(?:[NCF]> (?!\S+/POS )|Q> (?!of/))")
_QUANTITIES = word_set("variety range number array series set host lot type kind form")
_QUOTES = frozenset("\"“”‘’'`*_")


def encode(sentence: Sentence, *, asides: bool = False) -> str:
    starts = {span.start: number for number, span in enumerate(sentence.spans)}
    units = []
    index = depth = 0
    while index < len(sentence.words):
        word = sentence.words[index]
        if index in starts:
            span = sentence.spans[starts[index]]
            unit = f"<{starts[index]}{_letter(span)}> "
            index = span.end
        else:
            unit = "" if word.text in _QUOTES and word.tag != "POS" else f"{word.lower}/{word.tag} "
            index += 1
        depth += word.text == "("
        if asides or not depth:
            units.append(unit)
        depth = max(0, depth - (word.text == ")"))
    return "".join(units)


def _letter(span: Span) -> str:
    if span.is_name:
        return "N"
    return "Q" if span.key in _QUANTITIES else "F" if is_filler(span.key) else "C"


def spans_in(sentence: Sentence, encoded: str) -> list[Span]:
    """The spans that a piece of an encoded sentence speaks of, leaving out owners and quantities."""
    return [sentence.spans[int(number)] for number in _HEAD_SPAN.findall(encoded)]


def is_attached(match: re.Match[str]) -> bool:
    """Whether the match opens with a span that hangs on an earlier one, like the second in "sales of drinks"."""
    return _ATTACHED.search(match.string, max(0, match.start() - 80), match.start()) is not None


def wording(encoded: str) -> str:
    """The words of a piece of an encoded sentence, as `words` takes them."""
    return "_".join(unit.rpartition("/")[0] for unit in encoded.split())
