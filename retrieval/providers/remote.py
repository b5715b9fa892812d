"""What every remote service shares: its address, its key, retries, and failures in plain words."""

import logging
import re
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterator, Sequence
from email.utils import parsedate_to_datetime
from functools import partial
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import urlsplit

from pydantic import BaseModel, SecretStr

from retrieval.errors import ProviderError
from retrieval.settings import Settings

if TYPE_CHECKING:
    import httpx2

log = logging.getLogger(__name__)

_FIRST_WAIT_SECONDS = 0.5
_PASSING_STATUSES = frozenset({408, 429, 500, 502, 503, 504})
_THIS_MACHINE = frozenset({"localhost", "127.0.0.1", "::1"})
_MAX_DETAIL_CHARACTERS = 200
# Ollama's default. It cuts the start off a longer prompt, and does not say so.
_LOCAL_CONTEXT = 4_096
_HOSTED_CONTEXT = 128_000
_TOO_LONG = re.compile(r"context[ _](size|length|window)|too long|exceeds the maximum number of tokens", re.IGNORECASE)
# Many models spell numbers digit by digit, and take two tokens for a Chinese character.
_TOKEN = re.compile(r"[A-Za-z]{1,6}|\S| (?=\d)")
_WIDE = re.compile(r"[^\x00-\u07ff]")


class UnusableReplyError(ProviderError):
    """The service works, but its reply to this one request was blocked, empty, cut short or malformed."""


class PromptTooLongError(UnusableReplyError):
    """This one prompt does not fit the model's context."""


class QuotaError(ProviderError):
    """The service refuses more for now. `wait` is how many seconds it asked for, if it said."""

    def __init__(self, message: str, wait: float | None) -> None:
        super().__init__(message)
        self.wait = wait


class HttpFailure(NamedTuple):
    """An error status, with the service's own words and the seconds that it asked us to wait."""

    status: int
    detail: str
    wait: float | None


class Service[Client](ABC):
    """One provider at one address. The SDK is imported by the first request; any thread may make one."""

    provider: str
    label: str

    def __init__(self, settings: Settings, base_url: str, key: SecretStr | None) -> None:
        self._base_url = base_url.strip()
        self._key = key.get_secret_value().strip() if key else ""
        self._timeout = settings.llm_timeout
        self._retries = settings.llm_retries
        self._client: Client | None = None
        self._lock = threading.Lock()
        self._latest = threading.local()
        self.destination = _host(self._base_url)
        # Hosted services are never reached without TLS.
        self._is_self_hosted = bool(self.destination) and (self._is_local or urlsplit(self._base_url).scheme == "http")
        is_small = self._is_self_hosted and self.provider == "openai"
        self.context = settings.llm_context or (_LOCAL_CONTEXT if is_small else _HOSTED_CONTEXT)

    @property
    def _is_local(self) -> bool:
        return urlsplit(self._base_url).hostname in _THIS_MACHINE

    @abstractmethod
    def generate(self, model: str, instructions: str, message: str, schema: type[BaseModel]) -> str:
        """The text of a complete reply."""

    @abstractmethod
    def embed(self, model: str, texts: Sequence[str], dimension: int | None, *, queries: bool) -> list[list[float]]:
        """The vectors of one request, unchecked."""

    @abstractmethod
    def _pieces(self, client: Client, model: str, instructions: str, message: str) -> Iterator[str]:
        """The text of a streamed reply. Raises once it is clear that the reply is not whole."""

    @abstractmethod
    def _connect(self, http: "httpx2.Client") -> Client: ...

    @abstractmethod
    def _http_failure(self, error: Exception) -> HttpFailure | None:
        """The status behind an SDK's error, if the service answered at all."""

    def stream(self, model: str, instructions: str, message: str) -> Generator[str]:
        """A reply as it is written. It is retried only until its first words, which a reader may have seen."""

        def begin(client: Client) -> tuple[str, Iterator[str], "httpx2.Response"]:
            rest = filter(None, self._pieces(client, model, instructions, message))
            return next(rest, ""), rest, self._latest.response

        first, rest, response = self._request(begin)
        try:
            yield first
            yield from rest
            return
        except ProviderError:
            raise
        except Exception as error:  # noqa: BLE001 - as in `_request`.
            failure = self._explain(error, 0)[0] if self._http_failure(error) else self._broke_off()
        finally:
            # Gemini's SDK leaves an abandoned reply open, and the service would go on writing it.
            response.close()
        raise failure

    def setting(self, name: str) -> str:
        return f"HOPLIGHT_{self.provider}_{name}".upper()

    def unusable(self, problem: str) -> UnusableReplyError:
        return UnusableReplyError(f"{self.label} {problem}.")

    def _broke_off(self) -> UnusableReplyError:
        return self.unusable("broke off before its reply was complete")

    def _request[T](self, send: Callable[[Client], T]) -> T:
        """Send, and retry what may pass. A timeout is not retried, since someone has waited for it already."""
        attempt = 0
        while True:
            try:
                return send(self._connected())
            except ProviderError:
                raise
            except Exception as error:  # noqa: BLE001 - the SDKs raise anything at all on a body that they do not expect.
                failure, wait = self._explain(error, min(_FIRST_WAIT_SECONDS * 2**attempt, self._timeout))
            # Raised out here, so that no traceback carries the SDK's error, which may quote the key.
            if wait is None or wait > self._timeout or attempt == self._retries:
                raise failure
            log.warning("Trying again in %.1f s. %s", wait, failure)
            time.sleep(wait)
            attempt += 1

    def _connected(self) -> Client:
        import httpx2

        if not self.destination:
            raise ProviderError(f"{self.setting('base_url')} must be an address that starts with http:// or https://.")
        if not (self._key.isascii() and self._key.isprintable()):
            raise ProviderError(f"{self.setting('api_key')} holds characters that no key has. Copy the key again.")
        with self._lock:
            if self._client is None:
                # A redirect, or a proxy in front of a local server, would send text past `destination`.
                http = httpx2.Client(timeout=self._timeout, follow_redirects=False, trust_env=not self._is_local)
                http.event_hooks["response"].append(partial(setattr, self._latest, "response"))
                self._client = self._connect(http)
            return self._client

    def _explain(self, error: Exception, backoff: float) -> tuple[ProviderError, float | None]:
        """The error for the user, and the seconds to wait if another try may help."""
        import httpx2

        if failure := self._http_failure(error):
            wait = backoff if failure.wait is None else failure.wait
            return self._explain_status(failure), wait if failure.status in _PASSING_STATUSES else None
        cause = error if isinstance(error, httpx2.TransportError) else error.__cause__
        if isinstance(cause, httpx2.TimeoutException):
            message = f"{self.label} timed out after {self._timeout:g} s. Try again, or raise HOPLIGHT_LLM_TIMEOUT."
            return ProviderError(message), None
        if isinstance(cause, httpx2.TransportError):
            remedy = f"Check the connection and {self.setting('base_url')}."
            return ProviderError(f"{self.label} could not be reached at {self.destination}. {remedy}"), backoff
        cause_text = f"{self.label} gave a malformed reply that its SDK cannot read ({type(error).__name__})."
        return ProviderError(f"{cause_text} Check {self.setting('base_url')}."), None

    def _explain_status(self, failure: HttpFailure) -> ProviderError:
        status = failure.status
        # Gemini answers a wrong key with 400. Services quote part of a wrong key, so their words are left out.
        if status == 401 or (status in (400, 403) and "api key" in failure.detail.lower()):
            return ProviderError(f"{self.label} refused the API key ({status}). Check {self.setting('api_key')}.")
        if status == 429:
            when = f"in {failure.wait:.0f} s" if failure.wait else "later"
            return QuotaError(f"{self.label} is over its rate limit or quota (429). Try again {when}.", failure.wait)
        detail = failure.detail.replace(self._key, "[key]") if self._key else failure.detail
        detail = " ".join(detail.split())[:_MAX_DETAIL_CHARACTERS].rstrip(".")
        if _TOO_LONG.search(failure.detail):
            return PromptTooLongError(
                f"{self.label} refused a prompt as too long for its model: {detail}. Set HOPLIGHT_LLM_CONTEXT, now "
                f"{self.context:,} tokens, to the model's context size."
            )
        remedy = "Try again later" if status >= 500 else f"Check the model's name and {self.setting('base_url')}"
        return ProviderError(f"{self.label} answered with error {status}{': ' if detail else ''}{detail}. {remedy}.")


def retry_after(header: str | None) -> float | None:
    """The seconds in a Retry-After header, which holds a number or a date."""
    if not header:
        return None
    try:
        seconds = float(header)
    except ValueError:
        try:
            seconds = parsedate_to_datetime(header).timestamp() - time.time()
        except ValueError:
            return None
    return max(0.0, seconds)


def prompt_tokens(text: str) -> int:
    """At least what common tokenisers count, since the model's own is not at hand."""
    return len(_TOKEN.findall(text)) + len(_WIDE.findall(text))


def sendable(text: str) -> str:
    """Text without lone surrogates, which have no UTF-8 form."""
    return text.encode("utf-8", "replace").decode("utf-8")


def _host(url: str) -> str:
    """Host and port, without any password. Empty when the address is not usable."""
    try:
        parts = urlsplit(url)
        is_usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        return ""
    return parts.netloc.rpartition("@")[2] if is_usable else ""
