"""Commands that serve a library to programs and to agents."""

import logging
import socket
from contextlib import suppress

import click

from retrieval.errors import HoplightError, InputError
from retrieval.interfaces.cli.common import (
    chosen_settings,
    host_option,
    library_option,
    open_library,
    pass_on_library,
    tell,
    warn,
)
from retrieval.interfaces.cli.ground import database_option
from retrieval.interfaces.process import log_from

_SECONDS_TO_FINISH = 10


@click.command()
@click.option("--port", type=click.IntRange(1, 65_535), default=9621, show_default=True, help="The port.")
@host_option("HOPLIGHT_API_KEY")
@database_option
@library_option
def serve(port: int, host: str) -> None:
    """Serve the HTTP API. Its documentation is at /docs."""
    from retrieval.interfaces.access import refuse_exposure

    settings = chosen_settings()
    refuse_exposure(host, settings.api_key, "HOPLIGHT_API_KEY")
    log_from(logging.WARNING)

    import uvicorn

    from retrieval.interfaces.http.api import make_api

    with _bound(host, port) as listener, open_library(create=True) as library:
        if not library.browse.counts().documents:
            warn([f"The library {library.name!r} has no documents yet. --library picks another."])
        try:
            library.get_ready()
        except HoplightError as error:
            warn([f"Searches fail until this is mended. {error}"])
        # No access log: a key that a client put in a URL by mistake must not be written down.
        config = uvicorn.Config(
            make_api(library), log_level="warning", access_log=False, timeout_graceful_shutdown=_SECONDS_TO_FINISH
        )
        listener.listen()
        address = f"http://{f'[{host}]' if ':' in host else host}:{port}"
        tell(f"Serving the library {library.name!r} at {address}. The documentation is at {address}/docs.")
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])


@click.command()
@database_option
@library_option
def mcp() -> None:
    """Serve the agent tools over MCP, on standard input and output."""
    from retrieval.interfaces.mcp_server import make_server

    settings = chosen_settings()
    pass_on_library(settings)
    log_from(logging.WARNING)
    make_server(settings).run("stdio")


def _bound(host: str, port: int) -> socket.socket:
    """Taken first, so that a port in use is told at once. Nobody can connect until the library is ready."""
    listener = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind((host, port))
    except OSError as error:
        listener.close()
        raise InputError(f"Cannot listen on {host}, port {port}: {error.strerror}. Check --host and --port.") from error
    return listener


COMMANDS = (serve, mcp)
