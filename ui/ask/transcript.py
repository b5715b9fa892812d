"""A conversation as a Markdown file, with its references."""

import re
from collections.abc import Iterator, Sequence

from retrieval.text.markdown import inline
from ui.ask.view import MODES, Exchange

# In an LLM's words: HTML, and the ways to write an image or a link.
_ACTIVE = re.compile(r"\\(?=[<\]])|<(?=\S)|\](?=\()|(?<=!)\[|^ {0,3}\[(?=[^\]]+\]:)", re.MULTILINE)


def transcript(library: str, exchanges: Sequence[Exchange]) -> str:
    blocks = (block for exchange in exchanges for block in _blocks(exchange))
    return "\n\n".join([f"# Questions to {inline(library)}", *blocks]) + "\n"


def _blocks(exchange: Exchange) -> Iterator[str]:
    answer, filters = exchange.answer, exchange.filters.model_dump(mode="json", exclude_defaults=True)
    yield f"## {inline(answer.question)}"
    if answer.rewritten_question != answer.question:
        yield f"Read as: {inline(answer.rewritten_question)}"
    written = _ACTIVE.sub(lambda found: f"{found[0][:-1]}\\{found[0][-1]}", answer.written)
    yield written + answer.response[len(answer.written) :]
    yield from (f"Note: {inline(notice)}" for notice in answer.notices)
    yield from (f"Note: {flag.problem} in “{inline(flag.sentence)}”" for flag in answer.flags)
    about = [f"From: {MODES[answer.mode].lower()}."]
    about += [f"Written by {answer.model}."] if answer.model else []
    about += (
        f"Filter on {name}: {', '.join(map(str, v)) if isinstance(v, list) else v}." for name, v in filters.items()
    )
    yield inline(" ".join(about))
    if cited := [reference for reference in answer.references if reference.cited]:
        yield "### References"
        yield from (f"[{held.number}] {inline(held.citation.text)}\n\n> {inline(held.content)}" for held in cited)
