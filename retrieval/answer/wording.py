"""A response that no LLM wrote."""

from collections.abc import Sequence

from retrieval.question.wording import is_pleasantry
from retrieval.records.answer import Answer, Quotation
from retrieval.records.graph import ShortAnswer
from retrieval.text.markdown import inline

# prompts/answer.txt asks an LLM for the same sentence.
NOT_COVERED = "The library does not cover this question."
NO_SURE_ANSWER = "No sure answer. These come closest."
QUOTED = "Quotations from the library, word for word:"


def result_lines(found: ShortAnswer, *, bold: bool = True) -> list[str]:
    """The short answer, with its working, the documents that it rests on, and what an older one says."""
    lines = [("**{}**" if bold else "{}").format(inline(found.short_answer))] if found.short_answer else []
    if found.working:
        lines.append(f"Worked out as {inline(found.working)}")
    if tally := found.tally:
        lines.append(
            f"Documents: {tally.matching:,} match, {tally.not_matching:,} do not, and {tally.not_saying:,} do not say."
        )
    if found.matches:
        lines.append(
            "\n".join(f"- {inline(c.document)}: {inline(c.short_answer or c.sentence)}" for c in found.matches)
        )
    if old := found.superseded:
        lines.append(f"An older document, {inline(old.document)} ({old.date}), says: {inline(old.short_answer or '')}")
    return lines


def quotations_text(draft: Answer, quotations: Sequence[Quotation], unmentioned: Sequence[str], is_unsure: bool) -> str:
    doubt = "" if draft.short_answer else caveat(unmentioned) or (NO_SURE_ANSWER if is_unsure else "")
    text = "\n\n".join([*result_lines(draft), f"{doubt} {QUOTED}".strip()])
    for quotation in quotations:
        if quotation.topic:
            text += f"\n\n**{inline(quotation.topic)}**"
        if quotation.via:
            text += f"\n\nThrough {inline(quotation.via)}:"
        opening = "\n> - " if quotation.is_item else "\n\n> "
        text += f"{opening}“{inline(quotation.text)}” [{quotation.number}]"
    return text


def not_connected(names: Sequence[str]) -> str:
    return f"The documents do not connect “{inline(names[0])}” and “{inline(names[1])}”."


def caveat(unmentioned: Sequence[str]) -> str:
    words = " or ".join(f"“{word}”" for word in unmentioned)
    return f"The closest passages do not mention {words}, so they may not answer this." if words else ""


def nothing_text(draft: Answer) -> str:
    if is_pleasantry(draft.question):
        return "Ask a question about your documents whenever you like."
    if draft.emptied_by:
        return f"No passage passes the filter on {' and '.join(draft.emptied_by)}, so there is nothing to answer from."
    if draft.choices:
        return "\n".join(["Which do you mean?\n", *(f"- {inline(choice)}" for choice in draft.choices)])
    if lines := result_lines(draft):
        return "\n\n".join(lines)
    if draft.unlinked:
        return not_connected(draft.unlinked)
    if draft.context.cut.passages and not draft.context.passages:
        return "No passage fits in the token budget, so there is nothing to answer from."
    return NOT_COVERED
