"""Every failure as `{"error": {"code", "message"}}`."""

import json
from collections.abc import Mapping
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from tripletalk.core.errors import Conflict, InvalidInput, NotFound, TooLarge, TripletalkError, Unavailable

_STATUSES = {NotFound: 404, Conflict: 409, TooLarge: 413, InvalidInput: 422, Unavailable: 503}
_CODES = {status: kind.code for kind, status in _STATUSES.items()} | {
    400: "bad_request",
    401: "unauthorized",
    403: "forbidden",
    405: "method_not_allowed",
    408: "too_slow",
    415: "unsupported_media_type",
    429: "too_many_requests",
    500: "internal_error",
}
_PROBLEMS_SHOWN = 3
_PLAIN_CAUSES = {
    "extra_forbidden": "is not a known field",
    "missing": "is required",
    "model_attributes_type": "must be a JSON object",
    "model_type": "must be a JSON object",
    "string_unicode": "is not valid Unicode",
}


class ErrorDetail(BaseModel):
    code: str
    message: str


class ErrorAnswer(BaseModel):
    error: ErrorDetail


ERROR_RESPONSES: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": ErrorAnswer, "description": "The request was refused, and nothing changed."},
    "5XX": {"model": ErrorAnswer, "description": "The service cannot answer now."},
}


def error_response(status: int, message: str, headers: Mapping[str, str] | None = None) -> Response:
    # A message may quote a field name that is not valid Unicode.
    body = json.dumps({"error": {"code": _CODES.get(status, "error"), "message": message}}, ensure_ascii=False)
    retry = {"Retry-After": "1"} if status == 503 else {}
    return Response(body.encode(errors="replace"), status, {**retry, **(headers or {})}, "application/json")


def add_error_handlers(app: FastAPI) -> None:
    @app.exception_handler(TripletalkError)
    async def refused(_: Request, error: TripletalkError) -> Response:
        status = next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 500)
        return error_response(status, str(error))

    @app.exception_handler(HTTPException)
    async def refused_by_http(_: Request, error: HTTPException) -> Response:
        return error_response(error.status_code, error.detail, error.headers)

    @app.exception_handler(RequestValidationError)
    async def invalid(_: Request, error: RequestValidationError) -> Response:
        return error_response(422, "; ".join(map(_describe, error.errors()[:_PROBLEMS_SHOWN])))


def _describe(problem: Mapping[str, Any]) -> str:
    """Such as "facts[2].value: must not be blank"."""
    place, *path = problem["loc"]
    field = "".join(f"[{step}]" if isinstance(step, int) else f".{step[:80]}" for step in path).removeprefix(".")
    cause = _PLAIN_CAUSES.get(problem["type"], problem["msg"]).removeprefix("Value error, ")
    return f"{field or place}: {cause.replace(' after validation', '')}"
