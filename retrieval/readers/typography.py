"""Meaning that documents carry in type and not in characters: 10 with a raised 6, an m in the Symbol font, a tick."""

import re
from collections.abc import Sequence

from retrieval.text.numbers import roman

TICKED, UNTICKED = "☒", "☐"

_RAISED = dict(
    zip("0123456789+-−–=(),abcdefghijklmnoprstuvwxyz ", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾,ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻ ", strict=True)
)
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
# Adobe's Symbol encoding, from 0x20 and from 0xA1. Its m is the micro sign, as it nearly always stands in a unit.
_SYMBOL = dict(
    enumerate(" !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλµνοπθρστυϖωξψζ{|}∼", 0x20)
) | dict(enumerate("ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…|—↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊〈®©™∑", 0xA1))
_FONTS = {
    "symbol": _SYMBOL | {0xF1: "〉", 0xF2: "∫"},
    "wingdings": dict(
        zip(
            b" JKLlnopqx\x9f\xa7\xa8\xd8\xdf\xe0\xe1\xe2\xe7\xe8\xe9\xea\xf0\xfb\xfc\xfd\xfe",
            " ☺😐☹●■☐☐☐☒•▪☐➢←→↑↓←→↑↓⇒✗✓☒☑",
            strict=True,
        )
    ),
    "wingdings 2": dict(zip(b" OPQRST\xa3", " ✗✓☒☑☒☒☐", strict=True)),
    "wingdings 3": dict(zip(b" pqrs", " ▲▼△▽", strict=True)),
    "webdings": dict(zip(b" arc56", " ✓✗☐▲▼", strict=True)),
}
_PRIVATE_USE = 0xF000
_MAX_ALT_CHARACTERS = 120


def raised(text: str) -> str:
    """A superscript. The endings of "1st" and "Mme", and marks such as * and [1], mean the same on the line."""
    bare = text.strip()
    if not any(map(str.isalnum, bare)) and bare not in _RAISED:
        return text
    if (len(bare) > 1 and bare.isalpha()) or bare.startswith("["):
        return text
    if all(character in _RAISED for character in bare):
        return "".join(_RAISED.get(character, character) for character in text)
    return text.replace(bare, f"^{_bracketed(bare)}")


def lowered(text: str) -> str:
    return text.translate(_LOWERED)


def fraction(above: str, below: str) -> str:
    """With a space before it, or two and a half would read as twenty-one halves."""
    return f" {_bracketed(above.strip())}/{_bracketed(below.strip())} "


def _bracketed(term: str) -> str:
    return term if re.fullmatch(r"[\w.]+", term) else f"({term})"


def plain_formula(latex: str) -> str:
    """Fractions and powers in ordinary characters. Anything more stays LaTeX, which at least is exact."""
    text = re.sub(r"\^(?:\{([^{}\\]+)\}|(\d))", lambda match: raised(match[1] or match[2]), latex)
    text = re.sub(r"\\frac\{([^{}]+)\}\{([^{}]+)\}", lambda match: fraction(match[1], match[2]), text)
    text = re.sub(r"(?<![\w}_^])\{([^{}\\]*)\}", r"\1", text)
    return text.strip()


def starts_field(before: Sequence[str], bold: str, after: str) -> bool:
    """Whether words in bold are a label that follows another's value, and so start a line of their own."""
    return (bold.rstrip().endswith(":") or after.startswith(":")) and any(":" in piece for piece in before[:4])


def is_symbol_font(font: str) -> bool:
    return font.strip("'\" ").lower() in _FONTS


def in_font(text: str, font: str) -> str:
    """What a symbol font draws for these characters; "�" for a picture that has no character here."""
    drawn = _FONTS.get(font.strip("'\" ").lower())
    if drawn is None:
        return text

    def shown(character: str) -> str:
        code = ord(character) - (_PRIVATE_USE if _PRIVATE_USE <= ord(character) <= _PRIVATE_USE + 0xFF else 0)
        return character if code > 0xFF or character.isspace() else drawn.get(code, "\ufffd")

    return "".join(map(shown, text))


def list_number(number: int, style: str) -> str:
    """`style` is the first number of such a list: "1", "a", "A", "i" or "I"."""
    if style in ("a", "A") and number > 0:
        text = chr(ord("A") + (number - 1) % 26) * min((number + 25) // 26, 5)
    elif style in ("i", "I") and 0 < number < 400:
        text = roman(number)
    else:
        return f"{number}."
    return f"{text.lower() if style.islower() else text}."


def picture_text(description: str) -> str:
    """What a picture among words or in a cell stands for, such as "Yes". A long description or a file name does not."""
    is_noise = len(description) > _MAX_ALT_CHARACTERS or re.search(
        r"\.\w{3,4}$|\n\n|^(?:Picture|Image) ?\d*$", description
    )
    return "" if is_noise else description
