"""The command that grounds a question in a SQL database."""

import json
import os
import re

import click

from retrieval.interfaces.cli.opening import chosen_settings
from retrieval.interfaces.cli.options import QUERY_COMMAND, json_option, library_option
from retrieval.interfaces.cli.output import ProgressLine, show, warn

_VARIABLE = "HOPLIGHT_DATABASES"
_NAMED = re.compile(r"(\w[\w .-]*)=(.+)", re.DOTALL)


def _make_known(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> None:
    """Through the environment, which the app's own process inherits."""
    matches = [_NAMED.fullmatch(text) for text in given]
    if not all(matches):
        raise click.BadParameter("Write it as NAME=PATH or NAME=URL.")
    if given:
        known = {name: address.get_secret_value() for name, address in chosen_settings().databases}
        os.environ[_VARIABLE] = json.dumps(known | {match[1]: match[2] for match in matches if match})


# For the commands that serve others, who can name only a database that is known.
database_option = click.option(
    "--database",
    metavar="NAME=ADDRESS",
    multiple=True,
    expose_value=False,
    callback=_make_known,
    help="Offer a database, by its path or SQLAlchemy URL, under a name. Can be repeated.",
)


@click.command(context_settings=QUERY_COMMAND)
@click.argument("database")
@click.argument("question")
@click.option("--hint", default="", help="What is known about the question's terms.")
@click.option(
    "--turn", "turns", multiple=True, help="An earlier turn of the conversation, oldest first. Can be repeated."
)
@click.option("--refresh", is_flag=True, help="Index the database again, even if it seems unchanged.")
@json_option
@library_option
def ground(database: str, question: str, hint: str, turns: tuple[str, ...], refresh: bool, as_json: bool) -> None:
    """Find the tables, columns, stored values and joins that a question means.

    DATABASE is a SQLite, CSV or XLSX file, a folder of them, a SQLAlchemy URL, or a name in the settings.
    """
    from retrieval.sql.asked import parts_of
    from retrieval.sql.grounding import ground_in
    from retrieval.sql.sources import any_source

    settings = chosen_settings()
    source, parts = any_source(database, settings), parts_of(question, hint, turns)
    with ProgressLine() as progress:
        grounding = ground_in(source, parts, settings, progress, refresh=refresh)
    warn(grounding.notices)
    if as_json:
        click.echo(grounding.model_dump_json())
    else:
        show(grounding.block)


COMMANDS = (ground,)
