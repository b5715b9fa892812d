"""Sentence boundaries, as offsets.

Trained splitters need a download or take seconds to load, and every search splits text for its snippets.
"""

import re

_BOUNDARY = re.compile(r"""[.!?…]+["'”’)\]]*(?=\s)|[。！？]+[”’」』）]*|\n""")
_LAST_WORD = re.compile(r"[\w.]+$")
_NEXT_WORD = re.compile(r"""\s*["'“‘(\[]*(\w*)""")
_INITIALS = re.compile(r"(?:[^\W\d_]\.)*[^\W\d_]")
_NEVER_LAST = frozenset(
    "mr mrs ms dr prof st mt ft gen col lt sgt capt rev hon sen gov rep pres vs cf fig figs eq vol pp approx ca "
    "e.g i.e viz".split()
)
_BEFORE_NUMBER = frozenset("no nos art sec ch op jan feb mar apr jun jul aug sep sept oct nov dec".split())
_SOMETIMES_LAST = frozenset("inc ltd co corp bros jr sr etc al ph.d".split())
_OPENERS = frozenset(
    "The A An It Its He She They We You I This That These Those There In On At For But However If When As After "
    "Although While His Her Their".split()
)


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """The (start, end) of each sentence, without the white space around it. A line break always ends one."""
    ends = [match.end() for match in _BOUNDARY.finditer(text) if _ends_sentence(text, match)]
    spans = []
    for start, end in zip([0, *ends], [*ends, len(text)], strict=True):
        piece = text[start:end]
        if stripped := piece.strip():
            first = start + len(piece) - len(piece.lstrip())
            spans.append((first, first + len(stripped)))
    return spans


def sentences(text: str) -> list[str]:
    return [text[start:end] for start, end in sentence_spans(text)]


def _ends_sentence(text: str, mark: re.Match[str]) -> bool:
    if mark[0][0] in "\n。！？":
        return True
    following = match[1] if (match := _NEXT_WORD.match(text, mark.end())) else ""
    # "mRNA" and "p53" may open a sentence, though an ordinary lower-case word may not.
    if following.isalpha() and following.islower():
        return False
    before = _LAST_WORD.search(text, max(0, mark.start() - 12), mark.start())
    if mark[0] != "." or before is None:
        return True
    word = before[0].lower()
    numbers_an_item = word.isdigit() and (before.start() == 0 or text[before.start() - 1] == "\n")
    if numbers_an_item or word in _NEVER_LAST or (word in _BEFORE_NUMBER and following[:1].isdigit()):
        return False
    if word in _SOMETIMES_LAST or _INITIALS.fullmatch(word):
        return following in _OPENERS and not text.startswith(".", match.end() if match else 0)
    return True
