from typing import Annotated

from fastapi import Query

from tripletalk.service.context import UsingStore
from tripletalk.service.http.routers import admin_router
from tripletalk.service.schemas.facts import Deleted, EditedFact, FactEdit, FactSearch, FactSelection, NewFacts
from tripletalk.service.schemas.fields import PathId
from tripletalk.store.records import Page, StoredFact, WriteResult

router = admin_router("Facts")


@router.post("/v1/facts")
def add_facts(body: NewFacts, store: UsingStore) -> WriteResult:
    """Store all of the facts or none. The next chat request uses them."""
    return store.add(body.options(), facts=(fact.record(body.domain) for fact in body.facts))


@router.get("/v1/facts")
def list_facts(search: Annotated[FactSearch, Query()], store: UsingStore) -> Page[StoredFact]:
    return store.facts.page(**search.model_dump())


@router.delete("/v1/facts")
def delete_facts(selection: Annotated[FactSelection, Query()], store: UsingStore) -> Deleted:
    """Delete the facts that match every given field."""
    return Deleted.of(store.facts.delete_where(**selection.model_dump()))


@router.get("/v1/facts/{id}")
def get_fact(id: PathId, store: UsingStore) -> StoredFact:
    return store.facts.get(id)


@router.patch("/v1/facts/{id}")
def edit_fact(id: PathId, body: FactEdit, store: UsingStore) -> EditedFact:
    result, fact = store.facts.edit(id, **body.model_dump(exclude_unset=True))
    return EditedFact(fact=fact, change_id=result.change_id, update_id=result.update_id)


@router.delete("/v1/facts/{id}")
def delete_fact(id: PathId, store: UsingStore) -> Deleted:
    return Deleted.of(store.facts.delete(id))
