"""The library that a command works on.

Commands import the engine, and pydantic with it, only once they run, so that their help comes at once.
"""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from retrieval.errors import InputError
from retrieval.interfaces.cli.options import CHOSEN_LIBRARY
from retrieval.interfaces.cli.output import warn

if TYPE_CHECKING:
    from retrieval.settings import Settings
    from retrieval.workbench import Workbench


def chosen_settings(**overrides: object) -> "Settings":
    """The settings, with the command line's choices on top. An override of None is no choice."""
    from retrieval.settings import load_settings

    overrides["library"] = click.get_current_context().meta.get(CHOSEN_LIBRARY)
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
