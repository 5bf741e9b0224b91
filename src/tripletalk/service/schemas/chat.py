"""Chat, in Tripletalk's own format."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, Field, StringConstraints, model_validator

from tripletalk.core.records import Message, Reply, Route, Writer
from tripletalk.service.schemas.fields import (
    MAX_MESSAGE,
    Closed,
    ConversationId,
    Id,
    Question,
    example,
    is_blank,
    storable,
)

Content = Annotated[str, StringConstraints(min_length=0), AfterValidator(storable)]


class ChatMessage(BaseModel):
    role: Literal["user", "assistant", "system"]
    content: Content


def dialogue_of(said: list[tuple[str, str]]) -> list[Message]:
    """The user's and the assistant's messages among (role, text) pairs. Raises `ValueError` unless the user is asking.

    Only the last one can be refused: a client resends its history, refused messages included.
    """
    spoken = [(role, text) for role, text in said if role in ("user", "assistant")]
    if not spoken or spoken[-1][0] != "user":
        raise ValueError("the last of the messages must be the user's")
    if is_blank(spoken[-1][1]):
        raise ValueError("the last of the messages must not be blank")
    if len(spoken[-1][1]) > MAX_MESSAGE:
        raise ValueError(f"the last of the messages must have at most {MAX_MESSAGE} characters")
    return [
        Message("user" if role == "user" else "assistant", text[:MAX_MESSAGE])
        for role, text in spoken
        if not is_blank(text)
    ]


class ChatRequest(Closed):
    """Send `message`, and the service keeps the history, or `messages`, and it keeps none."""

    model_config = example(message="How much is the Aurora Kettle?")

    message: Question | None = None
    conversation_id: ConversationId | None = Field(None, description="Goes with `message`. Made if none is given.")
    messages: Annotated[list[ChatMessage], Field(fail_fast=True)] | None = None
    version: Id | None = Field(None, description="Answer with this model version. Needs the admin key.")

    _dialogue: list[Message]

    @property
    def dialogue(self) -> list[Message]:
        return self._dialogue

    @model_validator(mode="after")
    def _one_form(self) -> Self:
        if self.message is not None and self.messages is None:
            self._dialogue = [Message("user", self.message)]
        elif self.message is not None or self.messages is None:
            raise ValueError("send either message or messages")
        elif self.conversation_id is not None:
            raise ValueError("conversation_id goes with message, not with messages")
        else:
            self._dialogue = dialogue_of([(message.role, message.content) for message in self.messages])
        return self


class CitedFact(BaseModel):
    id: int
    entity: str
    attribute: str
    value: str
    domain: str


class AttendedSentence(BaseModel):
    sentence: str
    weight: float


class Grounds(BaseModel):
    """How a reply came about."""

    route: Route
    facts: list[CitedFact]
    writer: Writer
    model_version: int
    attention: list[AttendedSentence] = Field([], description="How a quoted sentence was chosen from its description.")

    @classmethod
    def of(cls, reply: Reply, /, **more: str | None) -> Self:
        fields = {name: getattr(reply, name) for name in Grounds.model_fields}
        return cls.model_validate(fields | more, from_attributes=True)


class ChatAnswer(Grounds):
    model_config = example(
        reply="It costs $49.",
        route="knowledge",
        facts=[{"id": 7, "entity": "Aurora Kettle", "attribute": "price", "value": "$49", "domain": "default"}],
        writer="model",
        model_version=3,
        conversation_id="k3Jx0c9TzqB1m7VwR2aYdg",
    )

    reply: str
    conversation_id: str | None
