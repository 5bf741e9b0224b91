"""Who is asking, and whether they may."""

import hmac
from typing import Literal

from fastapi import HTTPException, Request

from tripletalk.core.settings import Settings
from tripletalk.service.http.allowance import Allowance
from tripletalk.service.local import host_of, is_loopback

Caller = Literal["admin", "chat", "nobody"]

_PROXY_HEADERS = ("forwarded", "x-forwarded-for", "x-real-ip")


class Access:
    """`on_loopback` says that the server listens on a loopback address only."""

    def __init__(self, settings: Settings, admin_key: str, on_loopback: bool) -> None:
        self._keys: dict[Caller, bytes] = {"admin": admin_key.encode()}
        if settings.chat_key:
            self._keys["chat"] = settings.chat_key.get_secret_value().encode()
        self._on_loopback = on_loopback
        self._public_chat = settings.public_chat
        self._allowance = Allowance(settings.chats_per_minute)

    def require_admin(self, request: Request) -> None:
        caller = self._caller(request)
        if caller == "chat":
            raise HTTPException(403, "This needs the admin key. The chat key only allows chat.")
        if caller != "admin":
            raise _unauthorized("the admin key")

    def require_chat(self, request: Request) -> None:
        # A wrong key counts as none, because OpenAI's clients always send one.
        if self._is_local(request) or self._caller(request) != "nobody":
            return
        if not self._public_chat:
            raise _unauthorized("the chat key or the admin key")
        if seconds := self._allowance.spend(request.client.host if request.client else ""):
            raise HTTPException(429, f"Too many messages. Try again in {seconds} s.", {"Retry-After": str(seconds)})

    def _caller(self, request: Request) -> Caller:
        scheme, _, key = request.headers.get("authorization", "").partition(" ")
        given = key.strip().encode() if scheme.lower() == "bearer" else b""
        return next((caller for caller, known in self._keys.items() if hmac.compare_digest(given, known)), "nobody")

    def _is_local(self, request: Request) -> bool:
        """A reverse proxy connects over loopback too, on behalf of anyone."""
        headers = request.headers
        proxied = any(name in headers for name in _PROXY_HEADERS)
        return self._on_loopback and not proxied and is_loopback(host_of(f"//{headers.get('host', '')}"))


def _unauthorized(wanted: str) -> HTTPException:
    message = f"The key is missing or wrong. Send {wanted} as 'Authorization: Bearer KEY'."
    return HTTPException(401, message, {"WWW-Authenticate": "Bearer"})
