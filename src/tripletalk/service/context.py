"""The long-lived objects that routes work with."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request

from tripletalk.service.chats import Chats
from tripletalk.service.http.access import Access
from tripletalk.service.metrics import Metrics
from tripletalk.service.places import Places
from tripletalk.store.store import Store


@dataclass(frozen=True)
class Context:
    store: Store
    access: Access
    chats: Chats
    metrics: Metrics
    admin_places: Places


def context_of(request: Request) -> Context:
    context: Context = request.app.state.context
    return context


# Async, so that FastAPI does not hand a look-up to a thread.
async def _store(request: Request) -> Store:
    return context_of(request).store


UsingStore = Annotated[Store, Depends(_store)]
