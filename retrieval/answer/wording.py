"""A response that no LLM wrote."""

from collections.abc import Sequence

from retrieval.question.wording import is_pleasantry, linking_words
from retrieval.records.answer import Answer, Quotation
from retrieval.text.markdown import inline

# prompts/answer.txt asks an LLM for the same sentence.
NOT_COVERED = "The library does not cover this question."
QUOTED = "Quotations from the library, word for word:"


def quotations_text(short_answer: str | None, quotations: Sequence[Quotation], unmentioned: Sequence[str]) -> str:
    text = f"**{inline(short_answer)}**\n\n{QUOTED}" if short_answer else f"{caveat(unmentioned)} {QUOTED}".strip()
    for quotation in quotations:
        if quotation.topic:
            text += f"\n\n**{inline(quotation.topic)}**"
        if quotation.via:
            text += f"\n\nThrough {inline(quotation.via)}:"
        opening = "\n> - " if quotation.is_item else "\n\n> "
        text += f"{opening}“{inline(quotation.text)}” [{quotation.number}]"
    return text


def caveat(unmentioned: Sequence[str]) -> str:
    words = " or ".join(f"“{word}”" for word in unmentioned)
    return f"The closest passages do not mention {words}, so they may not answer this." if words else ""


def nothing_text(draft: Answer) -> str:
    if is_pleasantry(draft.question):
        return "Ask a question about your documents whenever you like."
    if draft.emptied_by:
        return f"No passage passes the filter on {' and '.join(draft.emptied_by)}, so there is nothing to answer from."
    asks_link = linking_words(draft.rewritten_question) and any(path.connects_named for path in draft.context.paths[:1])
    if asks_link and (path := draft.context.paths[0]).strength == "weak":
        return f"The documents do not connect “{inline(path.nodes[0])}” and “{inline(path.nodes[-1])}”."
    if draft.context.cut.passages and not draft.context.passages:
        return "No passage fits in the token budget, so there is nothing to answer from."
    return NOT_COVERED
