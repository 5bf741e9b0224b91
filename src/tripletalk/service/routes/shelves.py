"""Listing and deleting, which work alike for FAQs, passages, dialogues and gate tests."""

from operator import attrgetter
from typing import Annotated, Any

from fastapi import APIRouter, Query

from tripletalk.service.context import UsingStore
from tripletalk.service.schemas.facts import Deleted
from tripletalk.service.schemas.fields import PathId, Search
from tripletalk.store.records import Page


def add_shelf_routes(router: APIRouter, shelf: str, record: Any) -> None:
    """`shelf` is the store's attribute, a plural such as "gate_tests", and `record` the type that it holds."""
    path, one, shelf_of = f"/v1/{shelf.replace('_', '-')}", shelf.removesuffix("s"), attrgetter(shelf)

    @router.get(path, name=f"list_{shelf}", response_model=Page[record])
    def list_all(search: Annotated[Search, Query()], store: UsingStore) -> Any:
        return shelf_of(store).page(**search.model_dump())

    @router.delete(path, name=f"delete_all_{shelf}")
    def delete_all(store: UsingStore) -> Deleted:
        return Deleted.of(shelf_of(store).clear())

    @router.get(path + "/{id}", name=f"get_{one}", response_model=record)
    def get(id: PathId, store: UsingStore) -> Any:
        return shelf_of(store).get(id)

    @router.delete(path + "/{id}", name=f"delete_{one}")
    def delete(id: PathId, store: UsingStore) -> Deleted:
        return Deleted.of(shelf_of(store).delete(id))
