"""The API with a frozen store, too many requests, and several processes."""

import json
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import httpx2
import psutil
import pytest
import uvicorn

from retrieval.errors import InputError
from retrieval.interfaces.http.api import make_api
from retrieval.interfaces.http.serving import MOST_WAITING
from tests.stores.processes import PATIENCE, store_processes, wait_until
from tests.support import copy_home, serving_api


@pytest.fixture
def served(sample):
    """A client and the pool of an API in this process, where a test can hold its searches up."""
    api = make_api(sample)
    server = uvicorn.Server(uvicorn.Config(api, log_level="warning"))
    with socket.create_server(("127.0.0.1", 0), backlog=256) as listener, ThreadPoolExecutor(1) as thread:
        thread.submit(server.run, [listener])
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        try:
            with httpx2.Client(base_url=address, timeout=PATIENCE, trust_env=False) as client:
                yield client, api.state.pool
        finally:
            server.should_exit = True


@pytest.mark.parametrize("route", ["/graph", "/query/stream"])
def test_the_line_is_bounded_and_abandoned_requests_are_never_started(served, sample, monkeypatch, route):
    (client, pool), started, release = served, [], threading.Event()

    def held_up(*_):
        started.append(route)
        release.wait(PATIENCE)
        raise InputError("Held up.")

    monkeypatch.setattr(sample, "graph", held_up)
    monkeypatch.setattr("retrieval.interfaces.http.queries.Reply", held_up)
    body = json.dumps({"query": "price"} | ({} if route == "/graph" else {"include_progress": True}))
    head = f"POST {route} HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Type: application/json\r\nContent-Length: {len(body)}"
    with ExitStack() as stack:
        stack.callback(release.set)
        with ExitStack() as clients:
            for _ in range(pool.size + MOST_WAITING):
                connection = clients.enter_context(socket.create_connection(("127.0.0.1", client.base_url.port)))
                connection.sendall(f"{head}\r\n\r\n{body}".encode())
            wait_until(lambda: (pool.admitted, len(started)) == (pool.size + MOST_WAITING, pool.size))
            refused = client.post("/search", json={"query": "price"})
            assert (refused.status_code, refused.headers["Retry-After"]) == (503, "2")
        wait_until(lambda: pool.admitted == pool.size)
    assert client.post("/search", json={"query": "price"}).json()
    wait_until(lambda: pool.admitted == 0)
    assert (len(started), pool.places.value) == (pool.size, pool.size)


def test_two_workers_outlast_a_frozen_falkordb_and_leave_nothing_running(sample_home, tmp_path):
    home = copy_home(sample_home, tmp_path)
    with serving_api(home, "--library", "sample", "--workers", 2) as api:
        assert api.post("/graph", json={"query": "brand loyalty"}).json()["edges"]
        falkordb = store_processes(home)["falkordb"]
        falkordb.suspend()
        try:
            with ThreadPoolExecutor() as threads:
                graph = threads.submit(api.post, "/graph", json={"query": "What is a stockout?"})
                assert api.get("/health").status_code == 503
                assert api.post("/search", json={"query": "Why do buyers leave?", "strategy": "multihop"}).json()
            assert (graph.result().status_code, "FalkorDB" in graph.result().json()["detail"]) == (503, True)
        finally:
            falkordb.resume()
        wait_until(lambda: api.get("/health").status_code == 200)
        assert api.post("/graph", json={"query": "What is a stockout?"}).json()["edges"]
        workers = [child for child in psutil.Process().children(recursive=True) if "spawn_main" in str(child.cmdline())]
        assert len(workers) == 2
    wait_until(lambda: not store_processes(home) and not any(worker.is_running() for worker in workers))
