"""Connecting to Milvus through pymilvus, without its side effects."""

import json
import logging
import os
import re
import threading
from functools import cache
from typing import Any

from retrieval.stores.deadlines import Deadlines

# Left alone, pymilvus retries a dead server 75 times. This also stops it from waiting out a rate limit.
ONCE = {"retry_times": 0}
_SERVICE = "milvus.proto.milvus.MilvusService"
# A query counts or lists a whole collection, so it gets as long as a write.
_SLOW = "CreateCollection CreateIndex LoadCollection DropCollection Insert Delete Flush ManualCompaction Query".split()
# On import, pymilvus copies any .env above it into the environment, and fails on a file path in MILVUS_URI.
_IMPORT_ENVIRONMENT = {"PYTHON_DOTENV_DISABLED": "1", "MILVUS_URI": "", "MILVUS_DEFAULT_CONNECTION": ""}
_WRAPPING = re.compile(r"\[\w+\] Retry run out of \d+ retry times, (?:message=)?")
_import_lock = threading.Lock()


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


def is_rate_limit(error: Any) -> bool:
    return bool(error.code == import_pymilvus().exceptions.ErrorCode.RATE_LIMIT)


def own_words(error: Any) -> str | None:
    """What the server or the network said, without what pymilvus wraps it in. None if the deadline passed."""
    said = f"{error.code()}: {error.details()}" if hasattr(error, "details") else str(getattr(error, "message", error))
    if "DEADLINE_EXCEEDED" in said:
        return None
    return "it does not answer" if "UNAVAILABLE" in said or "Fail connecting" in said else _WRAPPING.sub("", said)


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
