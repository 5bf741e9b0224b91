from typing import Annotated

from fastapi import Query

from tripletalk.service.context import UsingStore
from tripletalk.service.http.routers import admin_router
from tripletalk.service.schemas.fields import Paging, PathId
from tripletalk.store.records import Change, Page, Source, WriteResult

router = admin_router("Changes")


@router.get("/v1/changes")
def list_changes(paging: Annotated[Paging, Query()], store: UsingStore) -> Page[Change]:
    """Every write to the knowledge, newest first."""
    return store.changes.page(**paging.model_dump())


@router.post("/v1/changes/undo")
def undo_latest_change(store: UsingStore) -> WriteResult:
    return store.changes.undo(None)


@router.post("/v1/changes/{id}/undo")
def undo_change(id: PathId, store: UsingStore) -> WriteResult:
    return store.changes.undo(id)


@router.get("/v1/sources")
def list_sources(paging: Annotated[Paging, Query()], store: UsingStore) -> Page[Source]:
    """Every source, with the column choices that it remembers."""
    return store.sources.page(**paging.model_dump())
