from typing import Annotated

from fastapi import Query

from tripletalk.core.errors import NotFound
from tripletalk.core.records import Attribute, GateTest
from tripletalk.service.context import UsingStore
from tripletalk.service.http.routers import admin_router
from tripletalk.service.routes.pages import page_of
from tripletalk.service.routes.shelves import add_shelf_routes
from tripletalk.service.schemas.fields import AttributeName, Paging
from tripletalk.service.schemas.teaching import AttributeAnswer, NewDialogues, NewGateTest, NewPassages, NewWording
from tripletalk.store.records import Dialogue, Page, Passage, Wording, WriteResult

router = admin_router("Teaching")


@router.get("/v1/attributes")
def list_attributes(paging: Annotated[Paging, Query()], store: UsingStore) -> Page[AttributeAnswer]:
    """Every attribute that has a fact."""
    return page_of([AttributeAnswer.of(attribute) for attribute in store.knowledge.attributes()], paging)


@router.get("/v1/attributes/{name:path}")
def get_attribute(name: AttributeName, store: UsingStore) -> AttributeAnswer:
    known: list[Attribute | Wording] = [*store.knowledge.attributes(), *store.wordings.all()]
    if found := next((attribute for attribute in known if attribute.name == name), None):
        return AttributeAnswer.of(found)
    raise NotFound(f"No fact has the attribute {name!r}.")


@router.put("/v1/attributes/{name:path}")
def teach_attribute(name: AttributeName, body: NewWording, store: UsingStore) -> WriteResult:
    """Teach how people ask for an attribute, and what to call it in each language. It holds at once."""
    return store.wordings.put(body.applied_to(store.wordings.named(name) or Wording(name)))


@router.post("/v1/passages")
def add_passages(body: NewPassages, store: UsingStore) -> WriteResult:
    """Store unpaired text, such as reviews and product pages, for updates to learn wordings from."""
    return store.add(body.options(), passages=[Passage(text, body.domain) for text in body.passages])


add_shelf_routes(router, "passages", Passage)


@router.post("/v1/dialogues")
def add_dialogues(body: NewDialogues, store: UsingStore) -> WriteResult:
    """Store example dialogues for updates to learn from."""
    return store.add(body.options(), dialogues=[dialogue.record(body.domain) for dialogue in body.dialogues])


add_shelf_routes(router, "dialogues", Dialogue)


@router.post("/v1/gate-tests")
def add_gate_test(body: NewGateTest, store: UsingStore) -> WriteResult:
    return store.gate_tests.add([body.record()])


add_shelf_routes(router, "gate_tests", GateTest)
