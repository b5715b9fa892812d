"""The command that starts the app."""

import os
import sys

import click

from retrieval.bundle import BUNDLE
from retrieval.interfaces.cli.ground import database_option
from retrieval.interfaces.cli.opening import chosen_settings, pass_on_library
from retrieval.interfaces.cli.options import host_option, library_option


@click.command()
@click.option("--port", type=click.IntRange(1, 65_535), help="The port. [default: 8501, or the next free]")
@host_option("HOPLIGHT_APP_PASSWORD")
@click.option("--no-browser", is_flag=True, help="Do not open a browser.")
@database_option
@library_option
def app(port: int | None, host: str, no_browser: bool) -> None:
    """Start the app."""
    from retrieval.interfaces.access import refuse_exposure

    settings = chosen_settings()
    refuse_exposure(host, settings.app_password, "HOPLIGHT_APP_PASSWORD")
    pass_on_library(settings)
    # Flags outrank Streamlit's environment variables and a user's own config, so these always hold.
    flags = [f"--server.address={host}", "--browser.gatherUsageStats=false"]
    names = ["*"] if settings.app_password else [host, "127.0.0.1", "localhost"]
    flags += [f"--server.allowedHosts={name}" for name in names]
    flags += [f"--server.port={port}"] if port else []
    flags += ["--server.headless=true"] if no_browser else []
    launcher = str(BUNDLE / "ui" / "launch.py")
    os.execv(sys.executable, [sys.executable, "-P", launcher, "run", str(BUNDLE / "app.py"), *flags])


COMMANDS = (app,)
