"""Gives each request an id, a log line and its metrics."""

import logging
import re
import secrets
import time
import traceback
from http import HTTPMethod

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tripletalk.service.http.errors import error_response
from tripletalk.service.logs import request_id
from tripletalk.service.metrics import Metrics

log = logging.getLogger("tripletalk.http")

_USABLE_ID = re.compile(r"[\w-]{8,64}", re.ASCII)
_PROBES = ("/healthz", "/readyz", "/metrics")


class Observer:
    """Records the route's pattern, never the path or query, which can hold names and conversation ids."""

    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self._app = app
        self._metrics = metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        given = Headers(scope=scope).get("x-request-id", "")
        identifier = given if _USABLE_ID.fullmatch(given) else secrets.token_hex(8)
        request_id.set(identifier)
        started, status = time.perf_counter(), 0

        async def marked_send(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                added = [(b"x-request-id", identifier.encode()), (b"x-content-type-options", b"nosniff")]
                message["headers"] = [*message["headers"], *added]
            await send(message)

        try:
            await self._app(scope, receive, marked_send)
        except Exception as error:
            # Without the error's own message, which may quote what a user typed.
            log.error("%s\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__, limit=-10)))
            if not status:
                failure = error_response(500, f"The service failed. Its log has more, under request {identifier}.")
                await failure(scope, receive, marked_send)
        self._record(scope, status, time.perf_counter() - started)

    def _record(self, scope: Scope, status: int, seconds: float) -> None:
        method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "other"
        path = getattr(scope.get("route"), "path", "other")
        self._metrics.count_request(method, path, status, seconds)
        if path not in _PROBES:
            fields = {"method": method, "path": path, "status": status, "ms": round(seconds * 1000, 1)}
            log.info("request", extra={"fields": fields})
