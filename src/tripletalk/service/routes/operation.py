import asyncio

from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST
from pydantic import BaseModel, Field

from tripletalk.service.context import UsingStore, context_of
from tripletalk.service.http.errors import ERROR_RESPONSES
from tripletalk.service.http.routers import admin_router
from tripletalk.service.schemas.fields import Closed, Question, example

probes = APIRouter(tags=["Operation"], responses=ERROR_RESPONSES)
router = admin_router("Operation")


class Erasure(Closed):
    model_config = example(text="someone@example.com", dry_run=True)

    text: Question
    dry_run: bool = Field(False, description="Only count where the text is.")


class Erased(BaseModel):
    places: dict[str, int] = Field(description="How many records held the text, in each place.")


@probes.get("/healthz")
async def health() -> dict[str, str]:
    """Answers once the process is up."""
    return {"status": "ok"}


@probes.get("/readyz")
async def readiness(request: Request) -> dict[str, str]:
    """Answers 503 until the models are loaded, and while the database is down."""
    context = context_of(request)
    context.chats.loaded_bot()
    # Not in the routes' own threads, which may all be waiting for an import.
    await asyncio.to_thread(context.store.ping)
    return {"status": "ready"}


@router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
def metrics(request: Request) -> Response:
    """Metrics in Prometheus's format."""
    return Response(context_of(request).metrics.render(), media_type=CONTENT_TYPE_LATEST)


@router.post("/v1/erasures")
def erase(body: Erasure, store: UsingStore) -> Erased:
    """Erase a person's text for good. This cannot be undone."""
    return Erased(places=store.erasure.find(body.text) if body.dry_run else store.erasure.erase(body.text))
