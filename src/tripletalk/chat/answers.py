"""What the knowledge has to say to a message, before it is worded."""

from dataclasses import dataclass

from tripletalk.core.records import Attended, Fact, Route, Writer


@dataclass(frozen=True)
class Statement:
    """Facts about one entity, one group per attribute, for the generator to word.

    `question` is the asking part with the entity masked. With `name_entity` the reply must say whom it is about.
    """

    groups: tuple[tuple[Fact, ...], ...]
    question: str
    name_entity: bool = False


@dataclass(frozen=True)
class Worded:
    """Text that code has put together."""

    text: str
    facts: tuple[Fact, ...] = ()
    writer: Writer = "template"
    attention: tuple[Attended, ...] = ()


@dataclass(frozen=True)
class Answer:
    """`confidence` is the probability that the message was understood. With `pages`, "more" goes on from it."""

    parts: tuple[Statement | Worded, ...]
    confidence: float = 1.0
    route: Route = "knowledge"
    pages: bool = False

    @property
    def is_quotation_at_most(self) -> bool:
        return all(isinstance(part, Worded) and part.writer == "verbatim" for part in self.parts)
