"""The command that starts the app."""

import os
import sys

import click

from retrieval.bundle import BUNDLE
from retrieval.interfaces.cli.common import chosen_settings, library_option


@click.command()
@click.option(
    "--port", type=click.IntRange(1, 65_535), help="The port on this machine. [default: 8501, or the next free]"
)
@click.option("--no-browser", is_flag=True, help="Do not open a browser.")
@library_option
def app(port: int | None, no_browser: bool) -> None:
    """Start the app, on this machine only."""
    settings = chosen_settings()
    if "library" in settings.model_fields_set:
        os.environ["HOPLIGHT_LIBRARY"] = settings.library
    # Flags outrank Streamlit's environment variables and a user's own config, so these always hold.
    flags = ["--server.address=127.0.0.1", "--browser.gatherUsageStats=false"]
    flags += [f"--server.port={port}"] if port else []
    flags += ["--server.headless=true"] if no_browser else []
    launcher = str(BUNDLE / "ui" / "launch.py")
    os.execv(sys.executable, [sys.executable, "-P", launcher, "run", str(BUNDLE / "app.py"), *flags])


COMMANDS = (app,)
