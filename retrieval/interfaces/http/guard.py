"""The check in front of the API. It comes before a request's body is read."""

from fastapi import Request
from fastapi.security import APIKeyHeader
from pydantic import SecretStr
from starlette.types import ASGIApp, Receive, Scope, Send

from retrieval.errors import AccessError
from retrieval.interfaces.access import Gate, refuse_other_sites
from retrieval.interfaces.http.failures import failure_response

KEY_HEADER = APIKeyHeader(name="X-API-Key", description="The setting HOPLIGHT_API_KEY.", auto_error=False)
DOCS_FILES = "/docs/files"
# These tell nothing of the library.
_OPEN_PATHS = ("/", "/health", "/docs", "/openapi.json")


class Guard:
    def __init__(self, app: ASGIApp, key: SecretStr | None) -> None:
        self._app = app
        self._gate = Gate(key, f"API key ({KEY_HEADER.model.name})") if key else None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            try:
                self._check(Request(scope))
            except AccessError as error:
                await failure_response(error)(scope, receive, send)
                return
        await self._app(scope, receive, send)

    def _check(self, request: Request) -> None:
        headers, path = request.headers, request.scope["path"]
        if self._gate is None:
            refuse_other_sites(headers.get("Host", ""), headers.get("Origin"))
        elif path not in _OPEN_PATHS and not path.startswith(f"{DOCS_FILES}/"):
            # Headers arrive as Latin-1, and clients send a key as UTF-8.
            given = headers.get(KEY_HEADER.model.name, "").encode("latin-1").decode("utf-8", "replace")
            self._gate.check(given, request.client.host if request.client else "")
