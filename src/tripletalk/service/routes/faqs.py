from tripletalk.core.records import Faq
from tripletalk.service.context import UsingStore
from tripletalk.service.http.routers import admin_router
from tripletalk.service.routes.shelves import add_shelf_routes
from tripletalk.service.schemas.fields import PathId
from tripletalk.service.schemas.teaching import NewFaq, NewFaqs
from tripletalk.store.records import WriteResult

router = admin_router("FAQs")


@router.post("/v1/faqs")
def add_faqs(body: NewFaqs, store: UsingStore) -> WriteResult:
    """Store answers that are given word for word."""
    return store.add(body.options(), faqs=[faq.record() for faq in body.faqs])


@router.put("/v1/faqs/{id}")
def edit_faq(id: PathId, body: NewFaq, store: UsingStore) -> WriteResult:
    return store.faqs.edit(id, body.record())


add_shelf_routes(router, "faqs", Faq)
