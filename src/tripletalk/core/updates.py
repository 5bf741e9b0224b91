"""What an update is asked to do, and what comes of it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

from tripletalk.core.records import Language

Strategy = Literal["template", "continuation", "retrieval", "correction"]
UpdateStatus = Literal["queued", "running", "activated", "rejected", "unchanged", "held", "cancelled", "failed"]

# Called with the stage, the share done (0 to 1) and the latest loss. It raises to stop a cancelled update.
Progress = Callable[[str, float, float | None], None]


@dataclass(frozen=True, slots=True)
class UpdateOptions:
    """`strategies` of None means all that have material. A `forced` update trains even if nothing is new."""

    strategies: tuple[Strategy, ...] | None = None
    replay_ratio: float = 1.0
    forced: bool = False


@dataclass(frozen=True, slots=True)
class Example:
    """A training exchange with slots in place of names and values. `facts` is the prompt's list of slots."""

    language: Language
    strategy: str
    facts: str
    question: str
    reply: str

    @property
    def content(self) -> tuple[str, str, str]:
        return self.facts, self.question, self.reply


@dataclass(frozen=True, slots=True)
class Outcome:
    """`parts` are the candidate's whole weights. `report["summary"]` is a list of plain sentences."""

    verdict: Literal["passed", "rejected", "unchanged"]
    report: dict[str, Any]
    parts: dict[str, bytes] = field(default_factory=dict)
    examples: tuple[Example, ...] = ()
