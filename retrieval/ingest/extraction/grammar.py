"""A sentence as a string that regular expressions can parse, and the pieces that patterns share.

Each unit ends in a space. A span is `<3N>` (the fourth span, a name), `<3C>` (a concept) or `<3F>` (filler);
any other word is `word/TAG`. Asides in brackets are left out.
"""

import re

from retrieval.ingest.extraction.keys import is_filler
from retrieval.ingest.extraction.spans import Sentence, Span


def words(choices: str) -> str:
    """A pattern for any one of the choices; an underscore joins the words of a phrase."""
    phrases = sorted(choices.split(), key=len, reverse=True)
    return "(?:" + "|".join("".join(rf"{re.escape(word)}/\S+ " for word in p.split("_")) for p in phrases) + ")"


SPAN = r"<\d+[NCF]> "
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
DETERMINER = (
    f"(?:{words('a an the its their his her your our both')}?"
    + words("""
    various several many different multiple numerous certain specific own main major key basic common popular
    well-known famous important typical
    """)
    + "?)"
)
PHRASE = DETERMINER + SPAN
LIST = rf"{PHRASE}(?:(?:{COMMA}{PHRASE}){{0,12}}(?:{COMMA})?{AND}{PHRASE})?"
_OPENER = r"(?:\S+/(?:IN|RB|TO|CC) (?:(?!\S+/(?:VB[ZPD]|MD|,) )\S+ ){0,7}?,/, |\S+/CC |\S+/RB )"
# A main clause starts the sentence, perhaps after "However," or "In most markets,".
CLAUSE_START = rf"(?:^|[;:]/\. )(?:\S+/(?:SYM|CD|\.) ){{0,2}}{_OPENER}{{0,2}}"
ASIDE = rf"(?:{COMMA}(?:{words('a an the which who also or sometimes often')}|\S+/(?:VBN|IN|RB) )(?:(?!{COMMA})\S+ ){{0,14}}{COMMA})?"

_SPAN_NUMBER = re.compile(r"<(\d+)[NCF]>")
_QUOTES = frozenset("\"“”‘’'`*_")


def encode(sentence: Sentence, *, asides: bool = False) -> str:
    starts = {span.start: number for number, span in enumerate(sentence.spans)}
    units = []
    index = depth = 0
    while index < len(sentence.words):
        word = sentence.words[index]
        if index in starts:
            span = sentence.spans[starts[index]]
            unit = f"<{starts[index]}{'F' if is_filler(span.key) else 'N' if span.is_name else 'C'}> "
            index = span.end
        else:
            unit = "" if word.text in _QUOTES and word.tag != "POS" else f"{word.lower}/{word.tag} "
            index += 1
        depth += word.text == "("
        if asides or not depth:
            units.append(unit)
        depth = max(0, depth - (word.text == ")"))
    return "".join(units)


def spans_in(sentence: Sentence, encoded: str) -> list[Span]:
    return [sentence.spans[int(number)] for number in _SPAN_NUMBER.findall(encoded)]
