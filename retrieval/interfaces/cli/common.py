"""What commands share: choosing the library, output, progress, and asking before text is sent to an LLM.

Commands import the engine, and pydantic with it, only once they run, so that their help comes at once.
"""

import json
import os
import re
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import reduce
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from retrieval.errors import InputError

if TYPE_CHECKING:
    from retrieval.records.upkeep import LlmEstimate
    from retrieval.settings import Settings
    from retrieval.workbench import Workbench

Command = Callable[..., Any]
_CHOSEN_LIBRARY = "hoplight.library"
_SECONDS_BETWEEN_LOG_LINES = 5
# A document's text must not be able to drive the terminal.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def _choose_library(context: click.Context, _: click.Parameter, name: str | None) -> None:
    if name is not None:
        context.meta[_CHOSEN_LIBRARY] = name


# Accepted both before and after the command's name.
library_option = click.option(
    "--library", metavar="NAME", expose_value=False, callback=_choose_library, help="The library to use."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def together(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    """Several options as one decorator."""
    return lambda command: reduce(lambda decorated, option: option(decorated), reversed(options), command)


def host_option(secret: str) -> Callable[[Command], Command]:
    help_ = f"The address to listen on. Beyond this machine, it needs {secret}."
    return click.option("--host", default="127.0.0.1", show_default=True, metavar="ADDRESS", help=help_)


def chosen_settings(**overrides: object) -> "Settings":
    """The settings, with the command line's choices on top. An override of None is no choice."""
    from retrieval.settings import load_settings

    overrides["library"] = click.get_current_context().meta.get(_CHOSEN_LIBRARY)
    return load_settings(**{name: value for name, value in overrides.items() if value is not None})


def pass_on_library(settings: "Settings") -> None:
    """For code that reads the settings itself: the app's pages and the agent tools."""
    if "library" in settings.model_fields_set:
        os.environ["HOPLIGHT_LIBRARY"] = settings.library


def start_stores() -> None:
    """Have the embedded stores start while a command that searches imports the engine. They end with the command."""
    from retrieval.stores.embedded import EmbeddedStores
    from retrieval.stores.folder import LibraryFolder

    settings = chosen_settings()
    folder = LibraryFolder.named(settings.home, settings.library)
    if not settings.milvus_url and all(os.access(path, os.W_OK) for path in (folder.indexes, folder.run)):
        stores = EmbeddedStores(folder, with_falkordb=settings.graph_store != "catalog")
        click.get_current_context().call_on_close(stores.leave)
        stores.start()


@contextmanager
def open_library(*, create: bool = False, must_exist: bool = False, **overrides: object) -> Iterator["Workbench"]:
    """Unless `create`, a library that does not exist reads as an empty one, and a mistyped name leaves no folder."""
    from retrieval.stores.folder import LibraryFolder, library_names
    from retrieval.workbench import Workbench

    settings = chosen_settings(**overrides)
    if create or LibraryFolder.named(settings.home, settings.library).catalog.exists():
        with Workbench(settings=settings) as library:
            yield library
        return
    others = ", ".join(library_names(settings.home)) or "none"
    missing = f"There is no library called {settings.library!r} in {settings.home} (libraries: {others})."
    if must_exist:
        raise InputError(missing)
    warn([missing])
    with (
        tempfile.TemporaryDirectory() as home,
        Workbench(settings=settings.model_copy(update={"home": Path(home), "read_only": False})) as library,
    ):
        yield library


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


extractor_options = together(
    click.option("--extractor", type=click.Choice(["local", "llm"]), help="What finds entities and relations."),
    click.option("--estimate", is_flag=True, help="Only say how many calls extraction by LLM would make."),
    click.option("--yes", is_flag=True, help="Do not ask before sending passages to the LLM."),
)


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
