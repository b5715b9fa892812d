"""The processes that serve a test's own home."""

import time
from contextlib import suppress

import psutil

PATIENCE = 90


def store_processes(home):
    """Each host and FalkorDB works in a folder of its library."""
    found = {}
    for process in psutil.process_iter(["cwd", "name"]):
        if (process.info["cwd"] or "").startswith(f"{home}/"):
            found["falkordb" if process.info["name"] == "redis-server" else "host"] = process
    return found


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def kill_stores(home, victims):
    for name, process in store_processes(home).items():
        if name in victims:
            with suppress(psutil.NoSuchProcess):
                process.kill()


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
