"""Routers whose routes check the key before they read the body, and then read only so much."""

from collections.abc import Callable, Coroutine
from typing import Any

from fastapi import APIRouter, Request, Response, Security
from fastapi.routing import APIRoute
from fastapi.security import HTTPBearer

from tripletalk.core.errors import InvalidInput
from tripletalk.service.context import context_of
from tripletalk.service.http.access import Access
from tripletalk.service.http.bodies import MEGABYTE, BoundedRequest
from tripletalk.service.http.errors import ERROR_RESPONSES

MAX_JSON_BYTES = 32 * MEGABYTE
MAX_CHAT_BYTES = 2 * MEGABYTE


def admin_router(tag: str, max_body: int = MAX_JSON_BYTES) -> APIRouter:
    return _router(tag, Access.require_admin, max_body)


def chat_router(tag: str) -> APIRouter:
    return _router(tag, Access.require_chat, MAX_CHAT_BYTES)


def _router(tag: str, require: Callable[[Access, Request], None], max_body: int) -> APIRouter:
    class GuardedRoute(APIRoute):
        def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
            handle = super().get_route_handler()

            async def guarded(request: Request) -> Response:
                require(context_of(request).access, request)
                # Ignoring `?dry_run=true` or `?q=old` would write or delete what the caller did not mean.
                if request.method != "GET" and request.scope["query_string"] and not self.dependant.query_params:
                    raise InvalidInput("query: this call takes no query parameters")
                return await handle(BoundedRequest(request, max_body))

            return guarded

    # The dependency only documents the key: FastAPI would read the whole body before running it.
    documented_key = Security(HTTPBearer(auto_error=False, scheme_name="Key"))
    return APIRouter(tags=[tag], route_class=GuardedRoute, dependencies=[documented_key], responses=ERROR_RESPONSES)
