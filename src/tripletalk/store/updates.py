"""Updates as an admin sees them. Their rows are also the queue: see `leases.py` for a worker's side."""

import time
from dataclasses import asdict
from typing import Any

from sqlalchemy import Connection, Row, func, insert, select, update

from tripletalk.core.errors import Conflict, NotFound
from tripletalk.core.updates import Example, UpdateOptions
from tripletalk.store.database import Database
from tripletalk.store.records import Page, Update
from tripletalk.store.schema import examples, state, updates
from tripletalk.store.sql import has_id, moment, page

# An automatic update starts once writes have paused this long, or at the latest this long after the first.
QUIET_SECONDS = 2.0
LONGEST_WAIT_SECONDS = 60.0

_STALLED = "Its worker has stopped, or the database's disk is full. It will be tried again once that is mended."

UNFINISHED = updates.c.status.in_(("queued", "running"))
EXAMPLES = select(*examples.c["language", "strategy", "facts", "question", "reply"]).order_by(examples.c.id)


class Updates:
    def __init__(self, database: Database) -> None:
        self._database = database

    def start(self, options: UpdateOptions | None = None) -> Update:
        """An admin's update: it is always trained, and it lifts the hold of a rollback."""
        with self._database.write() as connection:
            connection.execute(update(state).values(held=False))
            id = _queue(connection, {**asdict(options or UpdateOptions()), "forced": True}, time.time())
        return self.get(id)

    def request(self) -> int:
        """Queue an automatic update, or join the one that is waiting."""
        with self._database.write() as connection:
            return queue_automatic(connection)

    def get(self, id: int) -> Update:
        for row in self._database.rows(select(updates).where(has_id(updates.c.id, id))):
            return _update(row)
        raise NotFound(f"There is no update {id}.")

    def page(self, limit: int = 100, cursor: str | None = None) -> Page[Update]:
        return page(self._database, select(updates), updates.c.id, _update, limit, cursor, newest_first=True)

    def cancel(self, id: int) -> Update:
        """It ends at once and can no longer publish. Its worker notices at the next renewal of the lease."""
        with self._database.write() as connection:
            lock_state(connection)
            cancelled = ending("cancelled", {"summary": ["An admin cancelled this update."]})
            connection.execute(update(updates).where(has_id(updates.c.id, id), UNFINISHED).values(cancelled))
        found = self.get(id)
        if found.status != "cancelled":
            raise Conflict(f"Update {id} has already ended: it is {found.status}.")
        return found

    def examples(self, id: int) -> list[Example]:
        self.get(id)
        return [Example(*row) for row in self._database.rows(EXAMPLES.where(examples.c.update_id == id))]

    def waiting(self) -> int:
        return int(self._database.scalar(select(func.count()).where(updates.c.status == "queued")))


def lock_state(connection: Connection) -> Row:
    """Every transaction that moves an update or the active version starts here, so they run one at a time."""
    return connection.execute(select(state).with_for_update()).one()


def ending(status: str, report: dict[str, Any]) -> dict[str, Any]:
    return {"status": status, "stage": "done", "report": report, "finished_at": time.time()}


def requeued() -> dict[str, Any]:
    return {"status": "queued", "stage": "queued", "progress": 0.0, "due_at": time.time()}


def queue_automatic(connection: Connection) -> int:
    lock_state(connection)
    due_at = time.time() + QUIET_SECONDS
    for waiting in connection.execute(select(updates).where(updates.c.status == "queued")).all():
        if not waiting.options["forced"]:
            due_at = min(due_at, waiting.created_at + LONGEST_WAIT_SECONDS)
            connection.execute(update(updates).where(updates.c.id == waiting.id).values(due_at=due_at))
            return int(waiting.id)
    return _queue(connection, asdict(UpdateOptions()), due_at)


def options_of(row: Row) -> UpdateOptions:
    strategies = row.options["strategies"]
    return UpdateOptions(**{**row.options, "strategies": None if strategies is None else tuple(strategies)})


def _queue(connection: Connection, options: dict[str, Any], due_at: float) -> int:
    fresh = {"status": "queued", "stage": "queued", "progress": 0.0, "losses": [], "attempts": 0}
    statement = insert(updates).values(**fresh, options=options, due_at=due_at, created_at=time.time())
    return int(connection.execute(statement.returning(updates.c.id)).scalar_one())


def _update(row: Row) -> Update:
    # Worked out on reading, because on a full disk the worker cannot write down what happened.
    stalled = row.status == "running" and row.due_at < time.time()
    return Update(
        id=row.id,
        status=row.status,
        stage="stalled" if stalled else row.stage,
        progress=row.progress,
        version=row.version,
        report={"summary": [_STALLED]} if stalled else row.report,
        losses=[(progress, loss) for progress, loss in row.losses],
        options=options_of(row),
        attempts=row.attempts,
        created_at=moment(row.created_at),
        finished_at=row.finished_at and moment(row.finished_at),
    )
