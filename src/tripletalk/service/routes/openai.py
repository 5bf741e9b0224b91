import json
import secrets
import time

from fastapi import Request, Response

from tripletalk.service.context import context_of
from tripletalk.service.http.routers import chat_router
from tripletalk.service.schemas.chat import Grounds
from tripletalk.service.schemas.openai import (
    MODEL,
    Choice,
    Completion,
    CompletionMessage,
    CompletionRequest,
    Model,
    ModelList,
)

router = chat_router("OpenAI format")


@router.get("/v1/models")
async def list_models() -> ModelList:
    return ModelList(data=[Model()])


@router.get(f"/v1/models/{MODEL}")
async def get_model() -> Model:
    return Model()


@router.post("/v1/chat/completions", response_model=Completion, responses={200: {"content": {"text/event-stream": {}}}})
async def complete_chat(body: CompletionRequest, request: Request) -> Completion | Response:
    """The same answers as `/v1/chat`. The route and the facts are in the extra field `tripletalk`."""
    reply = await context_of(request).chats.answer(body.dialogue)
    completion = Completion(
        id=f"chatcmpl-{secrets.token_hex(12)}",
        created=int(time.time()),
        choices=[Choice(message=CompletionMessage(role="assistant", content=reply.text))],
        tripletalk=Grounds.of(reply),
    )
    return Response(_events(completion), media_type="text/event-stream") if body.stream else completion


def _events(completion: Completion) -> str:
    """The reply is whole and verified by now, so the stream goes out in one piece and cannot break halfway."""
    head = completion.model_dump(include={"id", "created", "model"}) | {"object": "chat.completion.chunk"}
    text = {"index": 0, "delta": completion.choices[0].message.model_dump(), "finish_reason": None}
    end = {"index": 0, "delta": {}, "finish_reason": "stop"}
    chunks = (head | {"choices": [text]}, head | {"choices": [end], "tripletalk": completion.tripletalk.model_dump()})
    return "".join(f"data: {event}\n\n" for event in (*map(json.dumps, chunks), "[DONE]"))
