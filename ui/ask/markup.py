"""An answer as HTML. An LLM's Markdown is untrusted: it gets no HTML, image, link or formula."""

import re
from collections.abc import Mapping, Sequence
from html import escape
from itertools import groupby

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markdown_it.utils import EnvType

from retrieval.answer.citations import CITATION, numbers_in
from retrieval.answer.wording import NO_SURE_ANSWER, caveat
from retrieval.records.answer import Answer, Flag, Quotation, Reference
from ui.ask.view import paths_behind
from ui.network.argument import (
    argument_html,
    cell_html,
    headline,
    path_figure,
    reason_html,
    referents_html,
    sentence_html,
    superseded_html,
    working_html,
)
from ui.network.conclusion import Conclusion
from ui.text import spans_of, text_html

# Private-use characters carry a flag through the Markdown parser.
_MARKS = {"no citation": "\ue000", "unknown citation": "\ue001"}
_BADGES = {
    "\ue000": '<span class="hl-flag" title="This sentence cites no passage.">no source</span>',
    "\ue001": '<span class="hl-flag" title="No passage has this number.">unknown source</span>',
}
_MARK = re.compile(f"[{''.join(_BADGES)}]")


def answer_html(answer: Answer) -> str:
    """What the LLM wrote or else the short answer, the quotations, and the path."""
    parts = [written_html(answer.written, answer.references, answer.flags)] if answer.written else []
    conclusion = Conclusion.of(answer)
    if answer.choices:
        # The choices follow, as buttons.
        parts.append(text_html("Which do you mean?"))
    elif conclusion.fan:
        # What it rests on is listed under it, as buttons.
        parts += [text_html(headline(conclusion), "hl-short"), working_html(conclusion)]
    elif answer.quotations:
        parts += [text_html(answer.short_answer, "hl-short")] if answer.short_answer else []
        parts += [text_html(NO_SURE_ANSWER, "hl-caveat")] if answer.unsure and not answer.unmentioned else []
        if (reading := conclusion.last_reading) and reading.cell:
            parts.append(cell_html(reading.cell))
        parts += [working_html(conclusion), superseded_html(conclusion), _quotations_html(answer)]
    elif rest := answer.response[len(answer.written) :].strip():
        # This is Markdown too, in which names are escaped.
        parts.append(written_html(rest, ()))
    for path in paths_behind(answer):
        hops = argument_html(path, conclusion, lambda _: "")
        folded = f"<details><summary>The sentence behind each hop</summary>{hops}</details>"
        parts.append(f'<div class="hl-path">{path_figure(path)}{reason_html(path)}{folded}</div>')
    return "".join(parts)


def written_html(text: str, references: Sequence[Reference], flags: Sequence[Flag] = ()) -> str:
    text = _MARK.sub("\ufffd", text)
    for flag in reversed(flags):
        # Inside a table row's last cell, since what follows it is dropped.
        end = flag.start + len(flag.sentence.rstrip("| "))
        text = f"{text[:end]} {_MARKS[flag.problem]}{text[end:]}"
    html = _MARKDOWN.render(text, {"references": {reference.number: reference for reference in references}})
    return f'<div class="hl-answer" dir="auto">{_MARK.sub(lambda mark: _BADGES[mark[0]], html)}</div>'


def _quotations_html(answer: Answer) -> str:
    by_number = {reference.number: reference for reference in answer.references}
    conclusion, steps = Conclusion.of(answer), [step for path in paths_behind(answer) for step in path.steps]

    def cited(quotation: Quotation) -> str:
        text, marks, edges = quotation.text, [], []
        for step in steps:
            if (shift := text.find(step.edge.description)) >= 0:
                marks += [(start + shift, end + shift) for start, end in step.marks]
                edges.append(step.edge)
        marked = sentence_html(text, marks or spans_of([quotation.via], text), conclusion.answer_in(text))
        return f"“{marked}”{_citation_html(quotation.number, by_number)}{referents_html(edges)}"

    blocks: list[str] = []
    for is_item, run in groupby(answer.quotations, lambda quotation: quotation.is_item):
        if is_item:
            blocks[-1] += f"<ul>{''.join(f'<li>{cited(item)}</li>' for item in run)}</ul>"
            continue
        for quotation in run:
            via = f'<div class="hl-via">↓ through <b>{escape(quotation.via)}</b></div>' if quotation.via else ""
            topic = text_html(quotation.topic, "hl-heading") if quotation.topic else ""
            blocks.append(f'{topic}{via}<div class="hl-quote" dir="auto">{cited(quotation)}')
    warning = text_html(caveat(answer.unmentioned), "hl-caveat") if answer.unmentioned else ""
    label = text_html("Quoted from the library, word for word", "hl-muted")
    return f'<div class="hl-answer">{warning}{label}{"".join(f"{block}</div>" for block in blocks)}</div>'


def _citation_html(number: int, references: Mapping[int, Reference]) -> str:
    if number not in references:
        return f'<span class="hl-cite hl-unknown">{number}</span>'
    about = f'title="{escape(references[number].citation.text)}" aria-label="Passage {number}"'
    return f'<button class="hl-cite" data-number="{number}" {about}>{number}</button>'


def _text_html(_: object, tokens: Sequence[Token], index: int, __: object, env: EnvType) -> str:
    return CITATION.sub(
        lambda citation: "".join(_citation_html(number, env["references"]) for number in numbers_in(citation)),
        escape(tokens[index].content),
    )


_MARKDOWN = MarkdownIt("js-default").disable(["image", "link", "autolink", "reference"])
_MARKDOWN.add_render_rule("text", _text_html)
