"""Commands that serve a library to programs and to agents."""

import logging
import multiprocessing
import os
import signal
import socket
import threading
from contextlib import suppress

import click

from retrieval.errors import InputError
from retrieval.interfaces.cli.ground import database_option
from retrieval.interfaces.cli.opening import chosen_settings, open_library, pass_on_library
from retrieval.interfaces.cli.options import host_option, library_option
from retrieval.interfaces.cli.output import tell, warn
from retrieval.interfaces.process import log_from

_SECONDS_TO_FINISH = 10
_SECONDS_TO_ANSWER = 60


@click.command()
@click.option("--port", type=click.IntRange(1, 65_535), default=9621, show_default=True, help="The port.")
@host_option("HOPLIGHT_API_KEY")
@click.option(
    "--workers", type=click.IntRange(1, 64), default=1, show_default=True, help="Processes. Each can use one core."
)
@database_option
@library_option
def serve(port: int, host: str, workers: int) -> None:
    """Serve the HTTP API. Its documentation is at /docs."""
    from retrieval.interfaces.access import refuse_exposure

    settings = chosen_settings()
    refuse_exposure(host, settings.api_key, "HOPLIGHT_API_KEY")
    log_from(logging.WARNING)

    import uvicorn
    from uvicorn.supervisors import Multiprocess

    from retrieval.interfaces.http.api import ready_api

    with _bound(host, port) as listener, open_library(create=True) as library:
        if not library.browse.counts().documents:
            warn([f"The library {library.name!r} has no documents yet. --library picks another."])
        pass_on_library(settings)
        config = uvicorn.Config(
            ready_api(library) if workers == 1 else f"{__name__}:{_worker.__name__}",
            factory=workers > 1,
            workers=workers,
            # A client that kept its connection would stay with one worker, however busy.
            headers=[("Connection", "close")] if workers > 1 else None,
            log_level="warning",
            # A key that a client put in a URL by mistake must not be written down.
            access_log=False,
            timeout_graceful_shutdown=_SECONDS_TO_FINISH,
            timeout_worker_healthcheck=_SECONDS_TO_ANSWER,
        )
        listener.listen()
        address = f"http://{f'[{host}]' if ':' in host else host}:{port}"
        tell(f"Serving the library {library.name!r} at {address}. The documentation is at {address}/docs.")
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener]) if workers == 1 else Multiprocess(config, [listener]).run()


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


def _worker() -> object:
    """The API in one of several processes, which ends when the command does, even if that is killed."""

    def end_with(command: multiprocessing.process.BaseProcess) -> None:
        command.join()
        os.kill(os.getpid(), signal.SIGTERM)

    threading.Thread(target=end_with, args=(multiprocessing.parent_process(),), daemon=True).start()
    from retrieval.interfaces.http.api import worker_api

    return worker_api()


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
