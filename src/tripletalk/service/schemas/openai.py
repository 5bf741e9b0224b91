"""Chat, in OpenAI's format. Parameters that are not listed here are ignored."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, BeforeValidator, Field, model_validator

from tripletalk.core.records import Message
from tripletalk.service.schemas.chat import Content, Grounds, dialogue_of
from tripletalk.service.schemas.fields import example

MODEL = "tripletalk"


def _text_of(content: object) -> object:
    """Content may be null, or a list of parts of which only some are text."""
    if isinstance(content, list) and all(isinstance(part, dict) for part in content):
        return "\n".join(part["text"] for part in content if isinstance(part.get("text"), str))
    return "" if content is None else content


class CompletionMessage(BaseModel):
    role: Literal["user", "assistant", "system", "developer", "tool", "function"]
    content: Annotated[Content, BeforeValidator(_text_of, json_schema_input_type=str | list[dict] | None)] = ""


class CompletionRequest(BaseModel):
    model_config = example(model=MODEL, messages=[{"role": "user", "content": "How much is the Aurora Kettle?"}])

    messages: Annotated[list[CompletionMessage], Field(fail_fast=True)]
    stream: bool | None = None

    _dialogue: list[Message]

    @property
    def dialogue(self) -> list[Message]:
        return self._dialogue

    @model_validator(mode="after")
    def _asks(self) -> Self:
        self._dialogue = dialogue_of([(message.role, message.content) for message in self.messages])
        return self


class Choice(BaseModel):
    index: int = 0
    message: CompletionMessage
    finish_reason: Literal["stop"] = "stop"


class Completion(BaseModel):
    id: str
    object: Literal["chat.completion"] = "chat.completion"
    created: int
    model: str = MODEL
    choices: list[Choice]
    tripletalk: Grounds


class Model(BaseModel):
    id: str = MODEL
    object: Literal["model"] = "model"
    created: int = 0
    owned_by: str = MODEL


class ModelList(BaseModel):
    object: Literal["list"] = "list"
    data: list[Model]
