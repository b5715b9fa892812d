"""How long a call to Milvus or FalkorDB may take, and the error when one fails."""

import logging
from typing import NamedTuple

from retrieval.errors import IndexFailedError

log = logging.getLogger(__name__)

_LONGEST_GREETING_SECONDS = 4.0
_READS_A_WRITE = 12


class Deadlines(NamedTuple):
    """In seconds."""

    read: float

    @property
    def greeting(self) -> float:
        """For connecting, and for asking a store that has failed whether it is back."""
        return min(self.read, _LONGEST_GREETING_SECONDS)

    @property
    def write(self) -> float:
        return _READS_A_WRITE * self.read


def store_failure(store: str, cause: str | None) -> IndexFailedError:
    """With no cause, the store let its deadline pass."""
    if cause is None:
        message = f"{store} did not answer in time. Check that it is running, or raise HOPLIGHT_STORE_TIMEOUT."
    else:
        message = f"{store} failed: {cause.rstrip('.')}. Check that it is running and has room."
    log.warning("%s", message)
    return IndexFailedError(message)
