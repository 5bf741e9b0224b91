import secrets

from fastapi import Request

from tripletalk.service.context import context_of
from tripletalk.service.http.routers import chat_router
from tripletalk.service.schemas.chat import ChatAnswer, ChatRequest

router = chat_router("Chat")


@router.post("/v1/chat")
async def chat(body: ChatRequest, request: Request) -> ChatAnswer:
    """Answer a message, and say which facts the reply uses."""
    context = context_of(request)
    if body.version is not None:
        context.access.require_admin(request)
    conversation_id = None if body.messages else body.conversation_id or secrets.token_urlsafe(16)
    reply = await context.chats.answer(body.dialogue, conversation_id, body.version)
    return ChatAnswer.of(reply, reply=reply.text, conversation_id=conversation_id)
