"""Connecting to Milvus through pymilvus, without its side effects."""

import logging
import os
import threading
from typing import Any

# Left alone, pymilvus retries a dead server 75 times. This also stops it from waiting out a rate limit.
ONCE = {"retry_times": 0}
_CONNECT_SECONDS = 5
# On import, pymilvus copies any .env above it into the environment, and fails on a file path in MILVUS_URI.
_IMPORT_ENVIRONMENT = {"PYTHON_DOTENV_DISABLED": "1", "MILVUS_URI": "", "MILVUS_DEFAULT_CONNECTION": ""}
_import_lock = threading.Lock()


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
    """Older servers give only the older code, which pymilvus drops when it wraps an error."""
    from pymilvus.exceptions import ErrorCode
    from pymilvus.grpc_gen.common_pb2 import RateLimit

    return any(
        getattr(cause, "code", None) == ErrorCode.RATE_LIMIT or getattr(cause, "compatible_code", None) == RateLimit
        for cause in _causes(error)
    )


def own_words(error: Any) -> str:
    """What the server or the network said, without what pymilvus wraps it in."""
    first = [cause for cause in _causes(error) if hasattr(cause, "details") or hasattr(cause, "message")][-1]
    return str(first.details() if hasattr(first, "details") else first.message).rstrip(".")


def _causes(error: Any) -> list[Any]:
    causes: list[Any] = []
    # pymilvus makes some errors their own cause.
    while error is not None and error not in causes:
        causes.append(error)
        error = error.__cause__
    return causes


def connect(url: str, token: str) -> Any:
    return import_pymilvus().MilvusClient(uri=url, token=token, timeout=_CONNECT_SECONDS, dedicated=True)
