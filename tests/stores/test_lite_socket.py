"""The plain socket that carries reads to the embedded Milvus."""

import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from retrieval.stores import lite_socket
from tests.support import copy_home

# More than a socket holds, so that its writer has to wait for a reader.
LONG = b"x " * 2_000_000


@pytest.fixture
def path():
    # A test's own folder has too long a path for a socket.
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder, "socket")


def test_long_replies_can_be_read_in_any_order_or_never(path):
    lite_socket.serve(path, lambda method, request: method.encode() + request)
    _unread, first, second = (lite_socket.send(path, method, LONG, 60) for method in "abc")
    assert (second(), first()) == (b"c" + LONG, b"b" + LONG)


@pytest.mark.parametrize("written", [b"", (9).to_bytes(8), (9).to_bytes(8) + b"half"])
def test_a_reply_that_is_cut_short_is_an_error_and_not_an_empty_result(path, written):
    with socket.create_server(str(path), family=socket.AF_UNIX) as server:
        receive = lite_socket.send(path, "Search", b"", 60)
        with server.accept()[0] as connection:
            connection.recv(100)
            connection.sendall(written)
    with pytest.raises(ConnectionResetError):
        receive()


def test_searching_the_embedded_stores_imports_neither_pandas_nor_grpc(sample_home, tmp_path):
    program = """
import sys
from retrieval import GraphOptions, Library, Settings
with Library("sample", Settings(home=sys.argv[1])) as library:
    assert library.search("brand").hits and library.graph("brand", options=GraphOptions(answer=False)).edges
print(sorted({"grpc", "pandas", "pymilvus"} & sys.modules.keys()))
"""
    command = [sys.executable, "-c", program, copy_home(sample_home, tmp_path)]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout == "[]\n"
