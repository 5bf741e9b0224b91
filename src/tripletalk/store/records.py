"""What the store takes and gives back, beyond the records in `core`."""

from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any, Generic, Literal, TypeVar

from tripletalk.core.records import Fact, Language, Message, Route, Writer
from tripletalk.core.updates import UpdateOptions, UpdateStatus

T = TypeVar("T")
Mode = Literal["add", "replace"]


@dataclass(frozen=True, slots=True)
class Page(Generic[T]):
    items: list[T]
    next: str | None = None


@dataclass(frozen=True, slots=True)
class WriteOptions:
    """`source_options` and `fingerprint` are remembered for the source, in the same step as its content."""

    mode: Mode | None = None
    source: str | None = None
    sync: bool = False
    force: bool = False
    dry_run: bool = False
    source_options: dict[str, Any] | None = None
    fingerprint: str | None = None


@dataclass(frozen=True, slots=True)
class Difference:
    """What a write does to one (entity, attribute) pair."""

    domain: str
    entity: str
    attribute: str
    before: tuple[str, ...]
    after: tuple[str, ...]


@dataclass(slots=True)
class WriteResult:
    """`change_id` is None when nothing was written. `preview` has the first few differences of each kind."""

    added: int = 0
    replaced: int = 0
    removed: int = 0
    unchanged: int = 0
    change_id: int | None = None
    update_id: int | None = None
    preview: list[Difference] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Change:
    id: int
    action: str
    source: str | None
    added: int
    replaced: int
    removed: int
    undoes: int | None
    undone_by: int | None
    created_at: datetime


@dataclass(frozen=True, slots=True)
class Source:
    name: str
    options: dict[str, Any]
    fingerprint: str | None


@dataclass(frozen=True, slots=True)
class StoredFact:
    id: int
    entity: str
    attribute: str
    value: str
    domain: str
    valid_from: date | None
    valid_until: date | None
    source: str | None


@dataclass(frozen=True, slots=True)
class Passage:
    text: str
    domain: str
    id: int = 0


@dataclass(frozen=True, slots=True)
class Dialogue:
    messages: tuple[Message, ...]
    domain: str
    id: int = 0


@dataclass(frozen=True, slots=True)
class Wording:
    """What an admin taught about an attribute."""

    name: str
    questions: tuple[str, ...] = ()
    labels: dict[Language, str] = field(default_factory=dict)
    id: int = 0


@dataclass(frozen=True, slots=True)
class Turn:
    message: str
    reply: str
    route: Route
    writer: Writer
    model_version: int
    facts: tuple[Fact, ...]
    created_at: datetime


@dataclass(frozen=True, slots=True)
class Conversation:
    id: str
    updated_at: datetime
    turns: list[Turn]


@dataclass(frozen=True, slots=True)
class Unanswered:
    id: int
    question: str
    count: int
    updated_at: datetime


@dataclass(frozen=True, slots=True)
class Update:
    """`losses` are (progress, loss) points."""

    id: int
    status: UpdateStatus
    stage: str
    progress: float
    version: int | None
    report: dict[str, Any] | None
    losses: list[tuple[float, float]]
    options: UpdateOptions
    attempts: int
    created_at: datetime
    finished_at: datetime | None


@dataclass(frozen=True, slots=True)
class Version:
    id: int
    active: bool
    parent: int | None
    created_at: datetime
    report: dict[str, Any]
