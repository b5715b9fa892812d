"""What commands print: results to standard output, and notices, progress and questions to standard error."""

import json
import re
import sys
import time
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from retrieval.records.upkeep import LlmEstimate

_SECONDS_BETWEEN_LOG_LINES = 5
# A document's text must not be able to drive the terminal.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def show(text: str, *, end_line: bool = True) -> None:
    click.echo(_CONTROL.sub("\ufffd", text), nl=end_line)


def show_json(value: object, *, indent: int | None = 2) -> None:
    """`value` may be or hold records."""
    click.echo(json.dumps(value, ensure_ascii=False, indent=indent, default=lambda held: held.model_dump(mode="json")))


def show_result[T](result: T, as_json: bool, as_text: Callable[[T], str]) -> None:
    if as_json:
        show_json(result)
    else:
        show(as_text(result))


def tell(text: str) -> None:
    click.echo(_CONTROL.sub("\ufffd", text), err=True)


def warn(notices: Iterable[str]) -> None:
    for notice in notices:
        tell(f"Note: {notice}")


class ProgressLine:
    """A `Progress` that rewrites one line on a terminal, and writes an occasional line to anything else."""

    def __init__(self, *, logs_steps: bool = True) -> None:
        """Without `logs_steps`, anything but a terminal is told only of long work, which has a total."""
        self._stage, self._written, self._logs_steps = "", 0.0, logs_steps

    def __call__(self, stage: str, done: int, total: int) -> None:
        line = f"{stage} {done:,}/{total:,}" if total > 1 else stage
        if sys.stderr.isatty():
            click.echo(f"\r\x1b[K{line}", err=True, nl=False)
        elif total <= 1 and not self._logs_steps:
            return
        elif stage != self._stage or time.monotonic() - self._written > _SECONDS_BETWEEN_LOG_LINES:
            tell(line)
            self._stage, self._written = stage, time.monotonic()

    def __enter__(self) -> "ProgressLine":
        return self

    def __exit__(self, *_: object) -> None:
        if sys.stderr.isatty():
            click.echo("\r\x1b[K", err=True, nl=False)


def show_estimate(estimate: "LlmEstimate", as_json: bool) -> None:
    show_result(estimate, as_json, lambda _: estimate.text)
    for outcome in estimate.unread:
        tell(f"Not counted: {outcome.reason}")
    if estimate.unread:
        sys.exit(1)


def confirm_sending(estimate: "LlmEstimate", yes: bool) -> None:
    """A script is told and not asked: its settings chose the LLM."""
    tell(estimate.text)
    if estimate.calls and not yes and sys.stdin.isatty():
        click.confirm("Go ahead?", default=True, abort=True, err=True)
