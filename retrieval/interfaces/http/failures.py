"""Failures as responses: a status, and a `detail` that names the cause."""

import json
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from starlette.requests import ClientDisconnect

from retrieval.errors import AccessError, HoplightError, InputError, ProviderError, StoreError, TooManyGuessesError
from retrieval.interfaces.http.serving import BusyError, json_response
from retrieval.limits import MAX_REQUEST_BYTES

UNEXPECTED = "Hoplight failed unexpectedly. The server's log shows where."
_UNAVAILABLE = (503, "A store or the database is down, or too many requests are waiting: see Retry-After.")
# The first that fits.
_STATUSES: dict[type[HoplightError], tuple[int, str]] = {
    TooManyGuessesError: (429, "Too many wrong keys. Retry-After says how long to wait."),
    AccessError: (403, "The API key is missing or wrong, or the request comes from another site."),
    InputError: (400, "The request cannot be used as given."),
    ProviderError: (502, "A model failed, and nothing local could take its place."),
    StoreError: _UNAVAILABLE,
    BusyError: _UNAVAILABLE,
}


class ErrorReply(BaseModel):
    detail: str


DOCUMENTED: dict[int | str, dict[str, Any]] = {
    status: {"model": ErrorReply, "description": meaning} for status, meaning in _STATUSES.values()
}


def answer_failures(api: FastAPI) -> None:
    @api.exception_handler(HoplightError)
    async def expected(_: Request, error: HoplightError) -> Response:
        return failure_response(error)

    @api.exception_handler(RequestValidationError)
    async def invalid(_: Request, error: RequestValidationError) -> Response:
        # Without the values, which may be private, or have no form in JSON.
        return _response(422, [{key: problem[key] for key in ("loc", "msg", "type")} for problem in error.errors()])

    @api.exception_handler(413)
    async def too_large(_: Request, __: Exception) -> Response:
        return too_large_response()

    @api.exception_handler(ClientDisconnect)
    async def abandoned(_: Request, __: ClientDisconnect) -> Response:
        return _response(499, "The client hung up.")

    @api.exception_handler(Exception)
    async def unexpected(_: Request, __: Exception) -> Response:
        return _response(500, UNEXPECTED)


def failure_response(error: HoplightError) -> Response:
    status = next((status for kind, (status, _) in _STATUSES.items() if isinstance(error, kind)), 400)
    wait = {"Retry-After": str(error.seconds)} if isinstance(error, TooManyGuessesError | BusyError) else None
    return _response(status, str(error), wait)


def too_large_response() -> Response:
    return _response(413, f"The request's body is over the limit of {MAX_REQUEST_BYTES // 1024**2} MB.")


def _response(status: int, detail: object, headers: dict[str, str] | None = None) -> Response:
    response = json_response(json.dumps({"detail": detail}), headers)
    response.status_code = status
    return response
