"""Milvus's own requests and replies, carried to the embedded Milvus over a plain socket, one a connection.

gRPC's Python server passes each request between threads five times, which costs three times as much as a search.
"""

import socket
import threading
import weakref
from collections.abc import Callable
from pathlib import Path
from typing import Any

SOCKET = "reads"
_LENGTH_BYTES = 8
_WAITING_REQUESTS = 4_096


def send(path: Path, method: str, request: bytes, seconds: float) -> Callable[[], bytes]:
    """What is returned waits for the reply. Both raise OSError."""
    connection = socket.socket(socket.AF_UNIX)

    def receive() -> bytes:
        with connection, connection.makefile("rb") as stream:
            length, reply = stream.read(_LENGTH_BYTES), stream.read()
        if length != len(reply).to_bytes(_LENGTH_BYTES):
            raise ConnectionResetError
        return reply

    # A search that fails leaves replies unread.
    weakref.finalize(receive, connection.close)
    connection.settimeout(seconds)
    connection.connect(str(path))
    connection.sendall(b"%b %b" % (method.encode(), request))
    connection.shutdown(socket.SHUT_WR)
    return receive


def serve(path: Path, answer: Callable[[str, bytes], bytes]) -> None:
    """Answer in a thread, in order of arrival. A client that is slow to send or to read holds up no other."""
    import asyncio

    async def reply(reader: asyncio.StreamReader, writer: Any) -> None:
        try:
            method, _, request = (await reader.read()).partition(b" ")
            answered = answer(method.decode(), request)
            writer.write(len(answered).to_bytes(_LENGTH_BYTES) + answered)
        finally:
            writer.close()

    loop = asyncio.new_event_loop()
    loop.run_until_complete(asyncio.start_unix_server(reply, path, backlog=_WAITING_REQUESTS))
    threading.Thread(target=loop.run_forever, daemon=True).start()
