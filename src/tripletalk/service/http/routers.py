"""Routers whose routes check the key before they read the body, and then read only so much."""

from collections.abc import Callable, Coroutine
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from fastapi import APIRouter, Request, Response, Security
from fastapi.routing import APIRoute
from fastapi.security import HTTPBearer

from tripletalk.core.errors import InvalidInput
from tripletalk.service.context import context_of
from tripletalk.service.http.bodies import MEGABYTE, BoundedRequest
from tripletalk.service.http.errors import ERROR_RESPONSES

MAX_JSON_BYTES = 32 * MEGABYTE
MAX_CHAT_BYTES = 2 * MEGABYTE

# Refuses a request, or gives what to hold while it is handled.
Admission = Callable[[APIRoute, Request], AbstractContextManager[None]]


def admin_router(tag: str, max_body: int = MAX_JSON_BYTES) -> APIRouter:
    return _router(tag, _admit_admin, max_body)


def chat_router(tag: str) -> APIRouter:
    return _router(tag, _admit_chat, MAX_CHAT_BYTES)


def _admit_admin(route: APIRoute, request: Request) -> AbstractContextManager[None]:
    context = context_of(request)
    context.access.require_admin(request)
    # Ignoring `?dry_run=true` or `?q=old` would write or delete what the caller did not mean.
    if request.method != "GET" and request.scope["query_string"] and not route.dependant.query_params:
        raise InvalidInput("query: this call takes no query parameters")
    return context.admin_places.taken()


def _admit_chat(_: APIRoute, request: Request) -> AbstractContextManager[None]:
    context_of(request).access.require_chat(request)
    # A message takes its place once its body has arrived, so that slow senders cannot hold them all.
    return nullcontext()


def _router(tag: str, admit: Admission, max_body: int) -> APIRouter:
    class GuardedRoute(APIRoute):
        def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
            handle = super().get_route_handler()

            async def guarded(request: Request) -> Response:
                with admit(self, request):
                    return await handle(BoundedRequest(request, max_body))

            return guarded

    # The dependency only documents the key: FastAPI would read the whole body before running it.
    documented_key = Security(HTTPBearer(auto_error=False, scheme_name="Key"))
    return APIRouter(tags=[tag], route_class=GuardedRoute, dependencies=[documented_key], responses=ERROR_RESPONSES)
