from typing import Annotated

from fastapi import Query
from pydantic import Field

from tripletalk.service.context import UsingStore
from tripletalk.service.http.routers import admin_router
from tripletalk.service.schemas.fields import Closed, Id, Paging, PathId, example
from tripletalk.store.records import Page, Version

router = admin_router("Versions")


class Rollback(Closed):
    model_config = example(to=0)

    to: Id | None = Field(None, description="By default the active version's parent.")


@router.get("/v1/versions")
def list_versions(paging: Annotated[Paging, Query()], store: UsingStore) -> Page[Version]:
    return store.versions.page(**paging.model_dump())


@router.get("/v1/versions/{id}")
def get_version(id: PathId, store: UsingStore) -> Version:
    return store.versions.get(id)


@router.post("/v1/versions/rollback")
def roll_back(store: UsingStore, body: Rollback | None = None) -> Version:
    """Go back to earlier weights. Later updates end `held` until you activate a version or start an update."""
    return store.versions.rollback(body.to if body else None)


@router.post("/v1/versions/{id}/activate")
def activate_version(id: PathId, store: UsingStore) -> Version:
    return store.versions.activate(id)
