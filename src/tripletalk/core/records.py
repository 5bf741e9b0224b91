"""The records that pass between packages."""

from dataclasses import dataclass, field
from datetime import date
from typing import Literal, NamedTuple

Language = Literal["en", "zh"]
Role = Literal["user", "assistant"]
Route = Literal["knowledge", "faq", "clarify", "unknown", "open"]
Writer = Literal["model", "template", "verbatim"]

LANGUAGES: tuple[Language, ...] = ("en", "zh")
DEFAULT_DOMAIN = "default"


class Entity(NamedTuple):
    """An entity is its domain and its exact name."""

    domain: str
    name: str


@dataclass(frozen=True, slots=True)
class Fact:
    """A triple. `id` is 0 until it is stored. Both validity dates are inclusive."""

    entity: str
    attribute: str
    value: str
    domain: str = DEFAULT_DOMAIN
    id: int = 0
    valid_from: date | None = None
    valid_until: date | None = None

    @property
    def subject(self) -> Entity:
        return Entity(self.domain, self.entity)

    def is_in_force(self) -> bool:
        return (self.valid_from or date.min) <= date.today() <= (self.valid_until or date.max)


@dataclass(frozen=True, slots=True)
class Attribute:
    """An attribute in use, with a few of its values and what an admin taught about it."""

    name: str
    samples: tuple[str, ...] = ()
    questions: tuple[str, ...] = ()
    labels: tuple[tuple[Language, str], ...] = ()


@dataclass(frozen=True, slots=True)
class Faq:
    questions: tuple[str, ...]
    answer: str
    id: int = 0


@dataclass(frozen=True, slots=True)
class Message:
    """One side of a turn, with the facts that it draws on where those are known."""

    role: Role
    content: str
    facts: tuple[Fact, ...] = ()


class Attended(NamedTuple):
    """A sentence that could have been quoted, and its share of the attention."""

    sentence: str
    weight: float


@dataclass(frozen=True, slots=True)
class Reply:
    text: str
    route: Route
    writer: Writer
    model_version: int
    facts: tuple[Fact, ...] = ()
    attention: tuple[Attended, ...] = ()


@dataclass(frozen=True, slots=True)
class GateTest:
    """An admin's own test: `question` must be answered from exactly these (entity, attribute) pairs."""

    question: str
    expected: tuple[tuple[str, str], ...]
    id: int = 0


@dataclass(frozen=True, slots=True)
class Weights:
    """What a version has learned: safetensors files by part name. Missing parts are the shipped ones."""

    version: int = 0
    parts: dict[str, bytes] = field(default_factory=dict)
