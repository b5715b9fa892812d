"""The `hoplight` command. Results go to standard output; progress, warnings and errors to standard error."""

import io
import logging
import os
import signal
import sys

import click

from retrieval.errors import HoplightError, describe_invalid
from retrieval.interfaces.cli.options import library_option
from retrieval.interfaces.cli.registry import LazyGroup
from retrieval.interfaces.process import log_from, tune_memory


@click.group(cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120})
@click.version_option(package_name="hoplight")
@library_option
def hoplight() -> None:
    """Explore your documents and the knowledge graph built from them."""


def main() -> None:
    # Thread pools fight on a small machine, and nothing here multiplies large matrices.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    tune_memory()
    # A command shows its notices and errors itself.
    log_from(logging.ERROR)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    # Leave as for Ctrl-C, closing the library on the way.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        hoplight(prog_name="hoplight")
    except (HoplightError, OSError) as error:
        sys.exit(f"Error: {error}")
    except Exception as error:
        from pydantic import ValidationError

        if isinstance(error, ValidationError):
            sys.exit(f"Error: {describe_invalid(error)}")
        if os.environ.get("HOPLIGHT_DEBUG"):
            raise
        sys.exit(
            f"Error: Hoplight failed unexpectedly ({type(error).__name__}: {error}). HOPLIGHT_DEBUG=1 shows where."
        )
