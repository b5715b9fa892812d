"""Talking to Milvus: with pymilvus's bare messages for searches and inserts, and through its client for the rest.

The client takes half a second to import, as it brings pandas, and waits for each reply before it sends another.
"""

import json
import logging
import os
import re
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.util import find_spec, module_from_spec
from pathlib import Path
from typing import Any

from retrieval.stores import lite_socket
from retrieval.stores.deadlines import Deadlines, store_failure

# Left alone, pymilvus retries a dead server 75 times. This also stops it from waiting out a rate limit.
ONCE = {"retry_times": 0}
_SERVICE = "milvus.proto.milvus.MilvusService"
# A query counts or lists a whole collection, so it gets as long as a write.
_SLOW = "CreateCollection CreateIndex LoadCollection DropCollection Insert Delete Flush ManualCompaction Query".split()
# On import, pymilvus copies any .env above it into the environment, and fails on a file path in MILVUS_URI.
_IMPORT_ENVIRONMENT = {"PYTHON_DOTENV_DISABLED": "1", "MILVUS_URI": "", "MILVUS_DEFAULT_CONNECTION": ""}
_WRAPPING = re.compile(r"\[\w+\] Retry run out of \d+ retry times, (?:message=)?")
_MESSAGES = "pymilvus_messages"
RATE_LIMIT = 8
_LONGEST_PAUSE_SECONDS = 3
_import_lock = threading.Lock()


class RefusedError(Exception):
    """Milvus's own code and words."""

    def __init__(self, code: object, message: str) -> None:
        super().__init__(message)
        self.code = code


class MilvusLink:
    def __init__(self, url: str, token: str, place: str, deadlines: Deadlines) -> None:
        """`place` names the store in errors."""
        self._url, self._token, self._place, self._deadlines = url, token, place, deadlines
        self.failed, self._lock = False, threading.Lock()
        self._client: Any = None
        self._socket = (
            Path(url.removeprefix("unix:")).with_name(lite_socket.SOCKET) if url.startswith("unix:") else None
        )

    def close(self) -> None:
        if self._client:
            self._client.close()

    def send(self, method: str, timeout: float | None = None, **fields: object) -> Callable[[], Any]:
        """Send a request now. What is returned waits for the reply."""
        asked, answered = message_types(method)
        request, seconds = asked(**fields).SerializeToString(), timeout or self._deadlines.read

        def receive() -> Any:
            reply = answered.FromString((sent.pop() if sent else self._carry(method, request, seconds))())
            if reply.status.code or reply.status.error_code:
                raise RefusedError(reply.status.code, reply.status.reason)
            return reply

        with self.errors():
            sent = [self._carry(method, request, seconds)]
        return lambda: self._patiently(receive, seconds)

    def call(self, method: str, *arguments: object, **options: object) -> Any:
        """A method of pymilvus's client."""

        def attempt() -> Any:
            with self.client() as client:
                return getattr(client, method)(*arguments, **options, **ONCE)

        return self._patiently(attempt, self._deadlines.write)

    @contextmanager
    def client(self) -> Iterator[Any]:
        """Use it within `errors`."""
        refusal, broken_call = import_pymilvus().MilvusException, import_module("grpc").RpcError
        try:
            with self._lock:
                self._client = self._client or connect(self._url, self._token, self._deadlines)
            yield self._client
        except refusal as error:
            raise RefusedError(error.code, str(error.message)) from error
        except broken_call as error:
            raise RefusedError(None, f"{error.code()}: {error.details()}") from error

    @contextmanager
    def errors(self) -> Iterator[None]:
        try:
            yield
        except (RefusedError, OSError) as error:
            self.failed = True
            raise store_failure(f"Milvus ({self._place})", _own_words(error)) from error

    def _carry(self, method: str, request: bytes, seconds: float) -> Callable[[], bytes]:
        if self._socket:
            return lite_socket.send(self._socket, method, request, seconds)
        # pymilvus knows how to reach a server: its TLS, its token and the database in its URL.
        with self.client() as client:
            try:
                call = client._get_connection()._final_channel.unary_unary(f"/{_SERVICE}/{method}")
                future = call.future(request, seconds, client._generate_call_context().to_grpc_metadata())
            except ValueError as error:  # Another thread has closed the channel.
                raise RefusedError(None, str(error)) from error

        def receive() -> bytes:
            with self.client():
                return bytes(future.result())

        return receive

    def _patiently(self, attempt: Callable[[], Any], seconds: float) -> Any:
        """Fail at once if the server is down, and wait if it only asks for a slower pace."""
        deadline, pause = time.monotonic() + seconds, 0.05
        with self.errors():
            while True:
                try:
                    return attempt()
                except RefusedError as error:
                    if error.code != RATE_LIMIT or time.monotonic() > deadline:
                        raise
                time.sleep(pause)
                pause = min(2 * pause, _LONGEST_PAUSE_SECONDS)


@cache
def message_types(method: str) -> tuple[Any, Any]:
    """The classes of its request and of its reply."""
    described = messages().DESCRIPTOR.services_by_name["MilvusService"].methods_by_name[method]
    return getattr(messages(), described.input_type.name), getattr(messages(), described.output_type.name)


@cache
def messages(module: str = "milvus_pb2") -> Any:
    """One of pymilvus's generated modules, under another package's name so that the rest of it is not imported."""
    with _import_lock:
        if _MESSAGES not in sys.modules and (pymilvus := find_spec("pymilvus")):
            package = sys.modules[_MESSAGES] = module_from_spec(ModuleSpec(_MESSAGES, None))
            package.__path__ = [str(Path(str(pymilvus.origin)).with_name("grpc_gen"))]
        return import_module(f"{_MESSAGES}.{module}")


@cache
def import_pymilvus() -> Any:
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    # Nothing here uses gRPC in a forked child, and its fork handlers stall whoever starts a process.
    os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")
    with _import_lock:
        before = {name: os.environ.get(name) for name in _IMPORT_ENVIRONMENT}
        os.environ.update(_IMPORT_ENVIRONMENT)
        try:
            import pymilvus
        finally:
            for name, value in before.items():
                if value is None:
                    del os.environ[name]
                else:
                    os.environ[name] = value
    # It logs a traceback for every error that it also raises.
    for name in ("pymilvus", "pymilvus.milvus_client", "pymilvus.bulk_writer"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
    return pymilvus


def connect(url: str, token: str, deadlines: Deadlines) -> Any:
    """Deadlines are set on the gRPC channel. Given a `timeout`, pymilvus would retry a dead server until it ends."""
    limits = [
        {"name": [{"service": _SERVICE}], "timeout": f"{deadlines.read:.3f}s"},
        {"name": [{"service": _SERVICE, "method": method} for method in _SLOW], "timeout": f"{deadlines.write:.3f}s"},
    ]
    options: dict[str, object] = {"grpc.service_config": json.dumps({"methodConfig": limits})}
    if url.startswith("unix:"):
        # No keep-alive pings: a busy host misses or refuses them, which would end a call long before its deadline.
        options["grpc.keepalive_time_ms"] = 2**31 - 1
    return import_pymilvus().MilvusClient(
        uri=url, token=token, timeout=deadlines.greeting, dedicated=True, grpc_options=options
    )


def _own_words(error: Exception) -> str | None:
    """What the server or the network said, without what pymilvus wraps it in. None if the deadline passed."""
    said = str(error)
    if isinstance(error, TimeoutError) or "DEADLINE_EXCEEDED" in said:
        return None
    is_down = (
        isinstance(error, ConnectionError | FileNotFoundError) or "UNAVAILABLE" in said or "Fail connecting" in said
    )
    return "it does not answer" if is_down else _WRAPPING.sub("", said)
