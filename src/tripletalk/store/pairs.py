"""What a write does to one (entity, attribute) pair. No SQL: these are the rules alone."""

import math
from collections.abc import Collection, Sequence
from itertools import islice
from typing import NamedTuple

from tripletalk.core.errors import Conflict
from tripletalk.core.names import is_alias
from tripletalk.store.records import Mode


class Claim(NamedTuple):
    """A value with its inclusive validity dates, in ISO form."""

    value: str
    valid_from: str | None = None
    valid_until: str | None = None

    def overlaps(self, other: "Claim") -> bool:
        start = max(self.valid_from or "", other.valid_from or "")
        return start <= min(self.valid_until or "9999-99", other.valid_until or "9999-99")


class FactRow(NamedTuple):
    id: int
    domain: str
    entity: str
    attribute: str
    value: str
    value_key: str | None
    valid_from: str | None
    valid_until: str | None
    source_id: int | None
    shadow: bool
    origin: int
    added_by: int

    @property
    def claim(self) -> Claim:
        return Claim(self.value, self.valid_from, self.valid_until)


class Plan(NamedTuple):
    """`shadows` are (source id, claim): what a source says but no fact of its own will show."""

    add: list[Claim]
    remove: list[FactRow]
    shadows: list[tuple[int, Claim]]


def plan_write(rows: Sequence[FactRow], claims: Collection[Claim], source_id: int | None, mode: Mode | None) -> Plan:
    """`rows` are the pair's facts and shadows, and `claims` all that this write says about it."""
    facts = [row for row in rows if not row.shadow]
    said_before = [row for row in rows if source_id is not None and row.source_id == source_id]
    old_claims, stored = {row.claim for row in said_before}, {row.claim for row in facts}
    gained = [claim for claim in claims if claim not in old_claims]
    dropped = [] if mode == "add" else [row for row in said_before if row.claim not in claims]
    if not gained and not dropped:
        return Plan([], [], [])

    add = [claim for claim in gained if claim not in stored]
    others = [row for row in facts if row.claim not in claims and (source_id is None or row.source_id != source_id)]
    values = {claim.value for claim in add}
    if mode == "replace":
        displaced = [row for row in others if row.value in values or any(map(row.claim.overlaps, claims))]
    elif mode == "add":
        displaced = []
    else:
        redated = [row for row in others if row.value in values and _overlaps_own_value(row, add)]
        displaced = list(dict.fromkeys(redated + (_stand_ins(others, dropped) if gained else [])))
        if not said_before:
            _refuse_ambiguity(list(set(facts) - set(displaced)), add, claims)

    shadows = [(source_id, claim) for claim in gained if claim in stored] if source_id is not None else []
    return Plan(add, dropped + displaced, shadows + shadows_of(displaced))


def plan_withdrawal(rows: Sequence[FactRow], source_id: int) -> Plan:
    """The source no longer lists the pair. Corrections by hand to what it said go with it."""
    dropped = [row for row in rows if row.source_id == source_id]
    said = {row.claim for row in dropped}
    corrections = _stand_ins([row for row in rows if row.source_id is None and row.claim not in said], dropped)
    return Plan([], dropped + corrections, [])


def heirs(rows: Sequence[FactRow], plan: Plan, source_id: int | None) -> list[FactRow]:
    """Other sources' shadows that become facts, because this source just stops saying what they also say."""
    if plan.add:
        return []
    given_up = {row.claim for row in plan.remove if not row.shadow and source_id and row.source_id == source_id}
    seconded = {row.claim: row for row in rows if row.shadow and row.source_id != source_id and row.claim in given_up}
    return list(seconded.values())


def shadows_of(overridden: Sequence[FactRow]) -> list[tuple[int, Claim]]:
    return [(row.source_id, row.claim) for row in overridden if row.source_id is not None]


def _stand_ins(facts: Sequence[FactRow], dropped: Sequence[FactRow]) -> list[FactRow]:
    """The facts that stand where the source's dropped claims would: they say the same, or came in their place."""
    overridden = {row.claim: row.origin for row in dropped if row.shadow}
    since = min(overridden.values(), default=math.inf)
    return [fact for fact in facts if fact.origin >= since or fact.claim in overridden]


def _overlaps_own_value(fact: FactRow, claims: Sequence[Claim]) -> bool:
    """The same value with other dates corrects the dates."""
    return any(claim.value == fact.value and claim.overlaps(fact.claim) for claim in claims)


def _refuse_ambiguity(facts: Sequence[FactRow], add: Sequence[Claim], claims: Collection[Claim]) -> None:
    for claim in add:
        rivals = list(islice((row for row in facts if row.claim.overlaps(claim)), 2))
        if len(rivals) == 1 and rivals[0].claim not in claims and not is_alias(rivals[0].attribute):
            rival = rivals[0]
            raise Conflict(
                f'"{rival.entity}" already has "{rival.attribute}" = "{rival.value[:80]}". Use mode "replace" to '
                f'correct it to "{claim.value[:80]}", or mode "add" to keep both values.'
            )
