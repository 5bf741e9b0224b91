from typing import Annotated

from fastapi import Query

from tripletalk.service.context import UsingStore
from tripletalk.service.http.routers import admin_router
from tripletalk.service.schemas.facts import Deleted
from tripletalk.service.schemas.fields import ConversationId, Paging, PathId, Search
from tripletalk.store.records import Conversation, Page, Unanswered

router = admin_router("Conversations")


@router.get("/v1/conversations")
def list_conversations(search: Annotated[Search, Query()], store: UsingStore) -> Page[Conversation]:
    """Newest first, with each turn's facts and version."""
    return store.conversations.page(**search.model_dump())


@router.delete("/v1/conversations")
def delete_all_conversations(store: UsingStore) -> Deleted:
    """`deleted` counts turns. This cannot be undone."""
    return Deleted(deleted=store.conversations.clear())


@router.get("/v1/conversations/{id:path}")
def get_conversation(id: ConversationId, store: UsingStore) -> Conversation:
    return store.conversations.get(id)


@router.delete("/v1/conversations/{id:path}")
def delete_conversation(id: ConversationId, store: UsingStore) -> Deleted:
    store.conversations.delete(id)
    return Deleted(deleted=1)


@router.get("/v1/unanswered")
def list_unanswered(paging: Annotated[Paging, Query()], store: UsingStore) -> Page[Unanswered]:
    """The questions that got the `unknown` reply, grouped, the most asked first."""
    return store.unanswered.page(**paging.model_dump())


@router.delete("/v1/unanswered/{id}")
def dismiss_unanswered(id: PathId, store: UsingStore) -> Deleted:
    store.unanswered.delete(id)
    return Deleted(deleted=1)
