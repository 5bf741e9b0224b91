"""The FastAPI application."""

from importlib.metadata import version

from fastapi import FastAPI
from fastapi.middleware.cors import CORSMiddleware

from tripletalk.core.settings import Settings
from tripletalk.service.chats import Chats, Replier
from tripletalk.service.context import Context
from tripletalk.service.http.access import Access
from tripletalk.service.http.errors import add_error_handlers
from tripletalk.service.http.linger import Linger
from tripletalk.service.http.observer import Observer
from tripletalk.service.http.origins import OriginGuard
from tripletalk.service.metrics import Metrics
from tripletalk.service.places import Places
from tripletalk.service.routes import (
    changes,
    chat,
    console,
    conversations,
    facts,
    faqs,
    files,
    openai,
    operation,
    teaching,
    updates,
    versions,
)
from tripletalk.store.store import Store

MAX_ADMIN_REQUESTS = 256

# Routes are tried in order, so chat comes first.
_ROUTERS = (
    chat.router,
    openai.router,
    facts.router,
    files.router,
    changes.router,
    faqs.router,
    teaching.router,
    conversations.router,
    updates.router,
    versions.router,
    operation.probes,
    operation.router,
)


def create_app(
    settings: Settings, store: Store, admin_key: str, bot: Replier | None = None, on_loopback: bool = True
) -> FastAPI:
    """Without a bot, chat answers 503 until `app.state.context.chats.bot` is set."""
    app = FastAPI(
        title="Tripletalk",
        version=version("tripletalk"),
        summary="A chat service that answers exactly from your facts.",
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
        # Otherwise deleting `/v1/faqs/` with an empty id would be redirected to deleting them all.
        redirect_slashes=False,
    )
    metrics = Metrics(store)
    chats = Chats(store, metrics, settings.max_concurrent_chats, bot)
    access = Access(settings, admin_key, on_loopback)
    app.state.context = Context(store, access, chats, metrics, Places(MAX_ADMIN_REQUESTS))
    for router in _ROUTERS:
        app.include_router(router)
    console.add_console(app)
    add_error_handlers(app)

    # From the inside out.
    if settings.allowed_origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=settings.allowed_origins,
            allow_methods=["*"],
            allow_headers=["*"],
            expose_headers=["Retry-After", "X-Request-ID"],
        )
    app.add_middleware(OriginGuard, settings=settings, on_loopback=on_loopback)
    app.add_middleware(Observer, metrics=metrics)
    app.add_middleware(Linger)
    return app
