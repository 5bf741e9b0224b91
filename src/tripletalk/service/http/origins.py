"""Keeps other web pages in the user's browser away from the service."""

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from tripletalk.core.settings import Settings
from tripletalk.service.http.errors import error_response
from tripletalk.service.local import address_of, host_of, is_loopback


class OriginGuard:
    """Refuses foreign origins, and on loopback foreign host names, which is how DNS rebinding shows."""

    def __init__(self, app: ASGIApp, settings: Settings, on_loopback: bool) -> None:
        self._app = app
        self._origins = settings.allowed_origins
        self._hosts = settings.allowed_hosts
        self._on_loopback = on_loopback

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        objection = self._objection(Headers(scope=scope)) if scope["type"] == "http" else None
        await (error_response(403, objection) if objection else self._app)(scope, receive, send)

    def _objection(self, headers: Headers) -> str | None:
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        if not self._answers_to(host_of(f"//{host}")):
            return "This host name is not allowed. Add it to TRIPLETALK_ALLOWED_HOSTS."
        if origin is not None and not self._allows(origin.lower(), host):
            return "This origin is not allowed. Add it to TRIPLETALK_ALLOWED_ORIGINS."
        return None

    def _answers_to(self, name: str) -> bool:
        if is_loopback(name) or name in self._hosts:
            return True
        # A load balancer's health checks name the server by its address.
        return not self._on_loopback and (not self._hosts or address_of(name) is not None)

    def _allows(self, origin: str, host: str) -> bool:
        is_own = origin.partition("://")[2] in (host, *self._hosts)
        return is_own or origin in self._origins or "*" in self._origins
