"""The check in front of the API. It comes before a request's body is read."""

from fastapi import Request, Response
from fastapi.security import APIKeyHeader
from pydantic import SecretStr
from starlette.types import ASGIApp, Receive, Scope, Send

from retrieval.errors import AccessError
from retrieval.interfaces.access import Gate, refuse_other_sites
from retrieval.interfaces.http.failures import failure_response, too_large_response
from retrieval.limits import MAX_REQUEST_BYTES

KEY_HEADER = APIKeyHeader(name="X-API-Key", description="The setting HOPLIGHT_API_KEY.", auto_error=False)
DOCS_FILES = "/docs/files"
# These tell nothing of the library.
_OPEN_PATHS = ("/", "/health", "/docs", "/openapi.json")


class Guard:
    def __init__(self, app: ASGIApp, key: SecretStr | None) -> None:
        self._app = app
        self._gate = Gate(key, f"API key ({KEY_HEADER.model.name})") if key else None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = self._refusal(Request(scope)) if scope["type"] == "http" else None
        await (refusal or self._app)(scope, receive, send)

    def _refusal(self, request: Request) -> Response | None:
        try:
            self._check(request)
        except AccessError as error:
            return failure_response(error)
        # FastAPI would refuse this too, but in plain text.
        length = request.headers.get("Content-Length", "")
        return too_large_response() if length.isdecimal() and int(length) > MAX_REQUEST_BYTES else None

    def _check(self, request: Request) -> None:
        headers, path = request.headers, request.scope["path"]
        if self._gate is None:
            refuse_other_sites(headers.get("Host", ""), headers.get("Origin"))
        elif path not in _OPEN_PATHS and not path.startswith(f"{DOCS_FILES}/"):
            # Headers arrive as Latin-1, and clients send a key as UTF-8.
            given = headers.get(KEY_HEADER.model.name, "").encode("latin-1").decode("utf-8", "replace")
            self._gate.check(given, request.client.host if request.client else "")
