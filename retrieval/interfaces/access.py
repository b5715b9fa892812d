"""Who may reach the app and the API: this machine alone, or whoever has the secret."""

import hashlib
import hmac
import ipaddress
import math
import threading
import time
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from cachetools import TTLCache
from pydantic import SecretStr

from retrieval.errors import AccessError, InputError, TooManyGuessesError

_FREE_GUESSES = 5
_LONGEST_WAIT_SECONDS = 60
_REMEMBERED_SECONDS = 15 * 60
_REMEMBERED_CLIENTS = 10_000


def is_loopback(host: str) -> bool:
    """No name is looked up, since it could resolve to another address a moment later."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def refuse_exposure(host: str, secret: SecretStr | None, setting: str) -> None:
    if secret is None and not is_loopback(host):
        raise InputError(
            f"Hoplight will not listen on {host or 'every address'} without a password or key, since anyone who "
            f"reaches it could read your documents. Set {setting}, or listen on 127.0.0.1."
        )


def refuse_other_sites(host: str, origin: str | None) -> None:
    """With no secret, a request's Host and Origin headers are all that keep out a website open in this machine's
    browser, whether it calls across origins or points its own name at loopback."""
    try:
        name, caller = urlsplit(f"//{host}").hostname or "", urlsplit(origin).netloc if origin else host
    except ValueError:
        name = caller = ""
    if not is_loopback(name):
        raise AccessError("The Host header does not name this machine. Use 127.0.0.1, or set a password or key.")
    if caller.lower() != host.lower():
        raise AccessError("The Origin header names another site, whose pages may not call Hoplight.")


@dataclass
class _Guesses:
    digests: set[bytes] = field(default_factory=set)
    wait_until: float = 0.0


class Gate:
    """Checks a secret. After a few wrong ones, a client must wait, twice as long each time."""

    def __init__(self, secret: SecretStr, called: str, clock: Callable[[], float] = time.monotonic) -> None:
        self._digest, self._called, self._clock = _digest(secret.get_secret_value()), called, clock
        self._wrong = TTLCache[str, _Guesses](_REMEMBERED_CLIENTS, _REMEMBERED_SECONDS, clock)
        self._lock = threading.Lock()

    def check(self, given: str, client: str) -> None:
        if not given.strip():
            raise AccessError(f"The {self._called} is missing.")
        digest = _digest(given)
        with self._lock:
            guesses = self._wrong.get(client) or _Guesses()
            # The right secret waits too, or its answer would give it away.
            if (wait := guesses.wait_until - self._clock()) > 0:
                raise TooManyGuessesError(math.ceil(wait))
            if hmac.compare_digest(digest, self._digest):
                return
            # A program that repeats an old key learns nothing, and must not lock out others at its address.
            if digest not in guesses.digests:
                guesses.digests.add(digest)
                if (beyond := len(guesses.digests) - _FREE_GUESSES) >= 0:
                    guesses.wait_until = self._clock() + min(2**beyond, _LONGEST_WAIT_SECONDS)
                self._wrong[client] = guesses
        raise AccessError(f"The {self._called} is wrong.")


def _digest(secret: str) -> bytes:
    """Digests have one length, so comparing them tells nothing of the secret's."""
    return hashlib.sha256(unicodedata.normalize("NFC", secret.strip()).encode("utf-8", "surrogatepass")).digest()
