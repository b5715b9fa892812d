"""Users' text in Markdown, where it must stay text."""

import re
import string

_PUNCTUATION = f"[{re.escape(string.punctuation)}]"
# Only what CommonMark or GitHub would act on, since agents and terminals read the escapes too.
_MARKUP = rf"""
    \\(?={_PUNCTUATION}|$) | [`*~] | <(?!\ ) | &(?=\#?\w+;)
    | (?<![^\W_])_ | _(?![^\W_])                # but not inside a word
    | \](?=[(\[:]) | \[(?=\^?\d[-–,;\d\ ]*\])   # a link, or what looks like a citation
    | ^[\#>+=|\[:-] | (?<=\ )\#(?=\#*$)         # a block's start, and a heading's end
"""
_LIST_NUMBER = re.compile(r"^\d+(?=[.)]( |$))")
_ESCAPE = re.compile(rf"\\({_PUNCTUATION})")


def inline(text: str, also: str = "") -> str:
    """The text on one line, as Markdown that shows it unchanged. `also` is more punctuation to escape, such as "|"."""
    markup = f"{_MARKUP}|[{re.escape(also)}]" if also else _MARKUP
    return _LIST_NUMBER.sub(r"\g<0>\\", re.sub(markup, r"\\\g<0>", " ".join(text.split()), flags=re.VERBOSE))


def unescaped(text: str) -> str:
    """What `inline` was given, but for its white space."""
    return _ESCAPE.sub(r"\1", text)
