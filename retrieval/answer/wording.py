"""A response that no LLM wrote."""

import re
from collections.abc import Sequence

from retrieval.records.answer import Answer, Quotation

# prompts/answer.txt asks an LLM for the same sentence.
NOT_COVERED = "The library does not cover this question."
QUOTED = "Quotations from the library, word for word:"
# What would turn a document's words into HTML, a link, an image or a citation.
_MARKUP = re.compile(r"\\(?=[^\w\s])|<(?=\S)|\](?=[(\[:])|\[(?=\^?\d[-–,;\d\s]*\])")


def quotations_text(quotations: Sequence[Quotation], unmentioned: Sequence[str]) -> str:
    text = f"{caveat(unmentioned)} {QUOTED}".strip()
    for quotation in quotations:
        if quotation.via:
            text += f"\n\nThrough {_escaped(quotation.via)}:"
        opening = "\n> - " if quotation.is_item else "\n\n> "
        text += f"{opening}“{_escaped(quotation.text)}” [{quotation.number}]"
    return text


def caveat(unmentioned: Sequence[str]) -> str:
    words = " or ".join(f"“{word}”" for word in unmentioned)
    return f"The closest passages do not mention {words}, so they may not answer this." if words else ""


def nothing_text(draft: Answer) -> str:
    if draft.emptied_by:
        return f"No passage passes the filter on {' and '.join(draft.emptied_by)}, so there is nothing to answer from."
    if draft.context.cut.passages and not draft.context.passages:
        return "No passage fits in the token budget, so there is nothing to answer from."
    return NOT_COVERED


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))
