from typing import Annotated

from fastapi import Query
from pydantic import Field

from tripletalk.core.updates import Example, Strategy, UpdateOptions
from tripletalk.service.context import UsingStore
from tripletalk.service.http.routers import admin_router
from tripletalk.service.routes.pages import page_of
from tripletalk.service.schemas.fields import Closed, Items, Paging, PathId, example
from tripletalk.store.records import Page, Update

router = admin_router("Updates")


class NewUpdate(Closed):
    model_config = example(strategies=["template", "retrieval"], replay_ratio=1.0)

    strategies: Items[Strategy] | None = Field(default=None, description="By default all that have material.")
    replay_ratio: float = Field(default=1.0, ge=0, le=10, strict=True, description="Old examples for each new one.")

    def options(self) -> UpdateOptions:
        strategies = tuple(dict.fromkeys(self.strategies)) if self.strategies else None
        return UpdateOptions(strategies, float(self.replay_ratio), forced=True)


@router.post("/v1/updates")
def start_update(store: UsingStore, body: NewUpdate | None = None) -> Update:
    """Queue an update that trains even if nothing is new. This also ends a rollback's hold."""
    return store.updates.start((body or NewUpdate()).options())


@router.get("/v1/updates")
def list_updates(paging: Annotated[Paging, Query()], store: UsingStore) -> Page[Update]:
    return store.updates.page(**paging.model_dump())


@router.get("/v1/updates/{id}")
def get_update(id: PathId, store: UsingStore) -> Update:
    """The update's status and progress, its loss curve, and at its end the gate's report."""
    return store.updates.get(id)


@router.get("/v1/updates/{id}/examples")
def list_examples(id: PathId, paging: Annotated[Paging, Query()], store: UsingStore) -> Page[Example]:
    """The exchanges that the update made to learn from."""
    return page_of(store.updates.examples(id), paging)


@router.post("/v1/updates/{id}/cancel")
def cancel_update(id: PathId, store: UsingStore) -> Update:
    return store.updates.cancel(id)
