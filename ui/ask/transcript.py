"""A conversation as a Markdown file, with its references."""

import re
from collections.abc import Callable, Iterator, Sequence

from retrieval.text.markdown import inline
from ui.ask.view import MODES, Exchange, paths_behind
from ui.network.argument import STRENGTHS

# In an LLM's words: HTML, and the ways to write an image or a link.
_ACTIVE = re.compile(r"\\(?=[<\]])|<(?=\S)|\](?=\()|(?<=!)\[|^ {0,3}\[(?=[^\]]+\]:)", re.MULTILINE)


def transcript(
    library: str, exchanges: Sequence[Exchange], remarks: Callable[[Exchange], Sequence[str]] = lambda _: ()
) -> str:
    """`remarks` gives an answer's filters, and what has changed since."""
    blocks = (block for exchange in exchanges for block in answer_blocks(exchange, remarks(exchange)))
    return "\n\n".join([f"# Questions to {inline(library)}", *blocks]) + "\n"


def answer_blocks(exchange: Exchange, remarks: Sequence[str]) -> Iterator[str]:
    answer = exchange.answer
    yield f"## {inline(answer.question)}"
    if answer.rewritten_question != answer.question:
        yield f"Read as: {inline(answer.rewritten_question)}"
    written = _ACTIVE.sub(lambda found: f"{found[0][:-1]}\\{found[0][-1]}", answer.written)
    yield written + answer.response[len(answer.written) :]
    for path in paths_behind(answer):
        yield inline(f"Path: {path.text.splitlines()[0]}. {STRENGTHS[path.strength]}: {path.reason}")
    yield from (f"Note: {inline(notice)}" for notice in (*remarks, *answer.notices))
    yield from (f"Note: {flag.problem} in “{inline(flag.sentence)}”" for flag in answer.flags)
    about = [f"From: {MODES[answer.mode].lower()}."]
    about += [f"Written by {answer.model}."] if answer.model else []
    yield inline(" ".join(about))
    if cited := [reference for reference in answer.references if reference.cited]:
        yield "### References"
        yield from (f"[{held.number}] {inline(held.citation.text)}\n\n> {inline(held.content)}" for held in cited)
