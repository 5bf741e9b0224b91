"""A worker's side of an update: claim it, keep the lease, and publish once.

One update runs at a time. A lease names its attempt, so a worker that was given up for dead can write nothing.
"""

import json
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, and_, insert, select, update

from tripletalk.core.updates import Outcome, UpdateOptions
from tripletalk.store.database import Database
from tripletalk.store.schema import examples, state, updates
from tripletalk.store.updates import UNFINISHED, ending, lock_state, options_of, requeued
from tripletalk.store.versions import add_version

LEASE_SECONDS = 15.0
MOST_ATTEMPTS = 3
_HELD = "It was not activated, because an admin chose another version. Activate it to use it."


@dataclass(frozen=True, slots=True)
class Lease:
    update_id: int
    attempt: int
    options: UpdateOptions


class Leases:
    def __init__(self, database: Database) -> None:
        self._database = database

    def next_due(self) -> int | None:
        """The update that could be claimed now: one whose worker went silent, or else the oldest that is due."""
        with self._database.connect() as connection:
            due = _next_due(connection)
        return due.id if due else None

    def claim(self, update_id: int) -> Lease | None:
        """None if it is not this update's turn, for instance because another worker has it or it has ended."""
        with self._database.write() as connection:
            lock_state(connection)
            due = _next_due(connection)
            if due is None or due.id != update_id:
                return None
            this = update(updates).where(updates.c.id == update_id)
            if due.attempts >= MOST_ATTEMPTS:
                connection.execute(this.values(_failure(f"Its worker stopped {MOST_ATTEMPTS} times before it ended.")))
                return None
            start = {"status": "running", "stage": "starting", "progress": 0.0, "losses": []}
            connection.execute(this.values(**start, attempts=due.attempts + 1, due_at=time.time() + LEASE_SECONDS))
        return Lease(update_id, due.attempts + 1, options_of(due))

    def renew(self, lease: Lease) -> bool:
        """False once the update has ended, been cancelled or gone to another worker."""
        return self._change(lease, {"due_at": time.time() + LEASE_SECONDS}, flush=False)

    def report_progress(self, lease: Lease, stage: str, share: float, losses: Sequence[tuple[float, float]]) -> bool:
        return self._change(lease, {"stage": stage, "progress": share, "losses": list(losses)}, flush=False)

    def give_back(self, lease: Lease) -> None:
        """For a worker that is shutting down and has stopped training. The attempt does not count."""
        self._change(lease, {**requeued(), "attempts": lease.attempt - 1})

    def fail(self, lease: Lease, reason: str) -> None:
        self._change(lease, _failure(reason))

    def retry(self, lease: Lease, reason: str) -> None:
        if lease.attempt >= MOST_ATTEMPTS:
            self.fail(lease, f"{reason} It was tried {MOST_ATTEMPTS} times.")
        else:
            self._change(lease, requeued())

    def publish(self, lease: Lease, parent: int, outcome: Outcome) -> None:
        """End the update. Its version, its examples and the swap are one transaction."""
        # JSON has no NaN or infinity, and a diverged candidate's perplexity may be either.
        report = json.loads(json.dumps(outcome.report), parse_constant=lambda _: None)
        with self._database.write() as connection:
            now = lock_state(connection)
            if connection.scalar(select(updates.c.id).where(_held_by(lease))) is None:
                return
            status: str = outcome.verdict
            version = None
            if outcome.verdict == "passed":
                version = add_version(connection, parent, lease.update_id, report, outcome.parts)
                if now.held or now.active_version != parent:
                    status, report = "held", {**report, "summary": [*report.get("summary", []), _HELD]}
                else:
                    status = "activated"
                    connection.execute(update(state).values(active_version=version))
            if outcome.examples:
                made = [{"update_id": lease.update_id, **asdict(example)} for example in outcome.examples]
                connection.execute(insert(examples), made)
            end = {**ending(status, report), "version": version, "progress": 1.0}
            connection.execute(update(updates).where(_held_by(lease)).values(end))

    def _change(self, lease: Lease, values: dict[str, Any], flush: bool = True) -> bool:
        with self._database.write(flush) as connection:
            lock_state(connection)
            return connection.execute(update(updates).where(_held_by(lease)).values(values)).rowcount == 1


def _next_due(connection: Connection) -> Row | None:
    unfinished = connection.execute(select(updates).where(UNFINISHED).order_by(updates.c.id)).all()
    candidates = [row for row in unfinished if row.status == "running"] or unfinished
    return next((row for row in candidates if row.due_at <= time.time()), None)


def _held_by(lease: Lease) -> ColumnElement[bool]:
    return and_(updates.c.id == lease.update_id, updates.c.status == "running", updates.c.attempts == lease.attempt)


def _failure(reason: str) -> dict[str, Any]:
    return ending("failed", {"summary": [reason]})
