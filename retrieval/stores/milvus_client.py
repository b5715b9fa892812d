"""Connecting to Milvus through pymilvus, without its side effects."""

import logging
import os
import re
import threading
from functools import cache
from typing import Any

# Left alone, pymilvus retries a dead server 75 times. This also stops it from waiting out a rate limit.
ONCE = {"retry_times": 0}
_CONNECT_SECONDS = 5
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


def own_words(error: Any) -> str:
    """What the server or the network said, without what pymilvus wraps it in."""
    said = str(error.details() if hasattr(error, "details") else error.message)
    return "it does not answer" if "UNAVAILABLE" in said else _WRAPPING.sub("", said).rstrip(".")


def connect(url: str, token: str) -> Any:
    return import_pymilvus().MilvusClient(uri=url, token=token, timeout=_CONNECT_SECONDS, dedicated=True)
