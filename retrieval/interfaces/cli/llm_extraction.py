"""What `add` and `reindex` share: saying what extraction by LLM would send, before it is sent."""

import sys
from typing import TYPE_CHECKING

import click

from retrieval.interfaces.cli.common import Command, show, show_json, tell

if TYPE_CHECKING:
    from retrieval.records.upkeep import LlmEstimate


def extractor_options(command: Command) -> Command:
    for option in (
        click.option("--yes", is_flag=True, help="Do not ask before sending passages to the LLM."),
        click.option("--estimate", is_flag=True, help="Only say how many calls extraction by LLM would make."),
        click.option("--extractor", type=click.Choice(["local", "llm"]), help="What finds entities and relations."),
    ):
        command = option(command)
    return command


def show_estimate(estimate: "LlmEstimate", as_json: bool) -> None:
    if as_json:
        show_json(estimate.model_dump(mode="json"))
    else:
        show(estimate.text)
    for outcome in estimate.unread:
        tell(f"Not counted: {outcome.reason}")
    if estimate.unread:
        sys.exit(1)


def confirm_sending(estimate: "LlmEstimate", yes: bool) -> None:
    """A script is told and not asked: its settings chose the LLM."""
    tell(estimate.text)
    if estimate.calls and not yes and sys.stdin.isatty():
        click.confirm("Go ahead?", default=True, abort=True, err=True)
