"""A response that no LLM wrote."""

import re
from collections.abc import Sequence

from retrieval.records.answer import Answer, Quotation

# prompts/answer.txt asks an LLM for the same sentence.
NOT_COVERED = "The library does not cover this question."
QUOTED = "Quotations from the library, word for word:"
# What would turn a document's words into HTML, a link, an image or a citation.
_MARKUP = re.compile(r"\\(?=[^\w\s])|<(?=\S)|\](?=[(\[:])|\[(?=\^?\d[-–,;\d\s]*\])")


def quotations_text(quotations: Sequence[Quotation]) -> str:
    blocks = [QUOTED]
    for quotation in quotations:
        if quotation.via:
            blocks.append(f"Through {_escaped(' '.join(quotation.via.split()))}:")
        lines = f"“{_escaped(quotation.text)}” [{quotation.number}]".split("\n")
        blocks.append("  \n".join(f"> {line}" for line in lines if line.strip()))
    return "\n\n".join(blocks)


def nothing_text(draft: Answer) -> str:
    if draft.emptied_by:
        return f"No passage passes the filter on {' and '.join(draft.emptied_by)}, so there is nothing to answer from."
    if draft.context.cut.passages and not draft.context.passages:
        return "No passage fits in the token budget, so there is nothing to answer from."
    return NOT_COVERED


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text)
