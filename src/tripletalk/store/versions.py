"""Model versions: their weights, which one is active, rollback and retention."""

import hashlib
import logging
import time
from collections.abc import Iterator
from typing import Any

from sqlalchemy import Connection, Row, delete, func, insert, select, update

from tripletalk.core.errors import Conflict, NotFound
from tripletalk.core.records import Weights
from tripletalk.store.database import Database
from tripletalk.store.records import Page, Version
from tripletalk.store.schema import examples, state, updates, version_parts, versions
from tripletalk.store.sql import has_id, moment, page
from tripletalk.store.updates import lock_state

logger = logging.getLogger(__name__)

_ACTIVE = select(state.c.active_version)
_KEPT = select(versions, (versions.c.id == _ACTIVE.scalar_subquery()).label("active")).where(versions.c.kept)


class DamagedVersion(Conflict):
    """The version has been withdrawn, and `active_id()` no longer gives it."""


class Versions:
    def __init__(self, database: Database) -> None:
        self._database = database

    def active_id(self) -> int:
        return int(self._database.scalar(_ACTIVE))

    def get(self, id: int) -> Version:
        with self._database.connect() as connection:
            return _version(_kept(connection, id))

    def page(self, limit: int = 100, cursor: str | None = None) -> Page[Version]:
        return page(self._database, _KEPT, versions.c.id, _version, limit, cursor, newest_first=True)

    def weights(self, id: int) -> Weights:
        with self._database.snapshot() as connection:
            _kept(connection, id)
            parts = connection.execute(select(version_parts).where(version_parts.c.version == id)).all()
        for part in parts:
            if hashlib.sha256(part.data).hexdigest() != part.sha256:
                raise self.withdraw(id, f'its part "{part.name}" does not match its checksum')
        return Weights(id, {part.name: part.data for part in parts})

    def rollback(self, to: int | None = None) -> Version:
        """Updates end `held` from now on, until an admin activates a version or starts an update."""
        if to is None:
            with self._database.connect() as connection:
                to = _kept_ancestor(connection, connection.execute(_ACTIVE).scalar_one())
            if to is None:
                raise Conflict("The shipped version is active, so there is nothing to roll back to.")
        return self._switch(to, held=True)

    def activate(self, id: int) -> Version:
        return self._switch(id, held=False)

    def withdraw(self, id: int, reason: str) -> DamagedVersion:
        """Take a version that cannot be loaded out of use. If it is active, its nearest good ancestor takes over."""
        sentence = f"Version {id} is damaged and was withdrawn: {reason}."
        logger.error(sentence)
        with self._database.write() as connection:
            now = lock_state(connection)
            if id and connection.execute(_KEPT.where(versions.c.id == id)).first():
                _drop_weights(connection, [id])
                if now.active_version == id:
                    connection.execute(update(state).values(active_version=_kept_ancestor(connection, id)))
                maker = updates.c.version == id
                report = connection.scalar(select(updates.c.report).where(maker)) or {}
                told = {**report, "summary": [sentence, *report.get("summary", [])]}
                connection.execute(update(updates).where(maker).values(status="failed", report=told))
        return DamagedVersion(sentence)

    def keep_latest(self, count: int) -> None:
        """The shipped version, the active one and the one that a rollback would go to are kept besides."""
        with self._database.write() as connection:
            active = lock_state(connection).active_version
            newest_first = select(versions.c.id).where(versions.c.kept).order_by(versions.c.id.desc())
            old = set(connection.scalars(newest_first.offset(count))) - {0, active, _kept_ancestor(connection, active)}
            _drop_weights(connection, list(old))

    def forget_examples_before(self, seconds: float) -> None:
        """Drop the examples of old updates that made no version. The others show what a version learned from."""
        fruitless = select(updates.c.id).where(updates.c.version.is_(None), updates.c.finished_at < seconds)
        with self._database.write() as connection:
            connection.execute(delete(examples).where(examples.c.update_id.in_(fruitless)))

    def _switch(self, id: int, held: bool) -> Version:
        self.weights(id)
        with self._database.write() as connection:
            lock_state(connection)
            connection.execute(update(state).values(active_version=id, held=held))
            return _version(_kept(connection, id))


def add_version(
    connection: Connection, parent: int, update_id: int, report: dict[str, Any], parts: dict[str, bytes]
) -> int:
    id = int(connection.execute(select(func.max(versions.c.id))).scalar_one()) + 1
    about = {"parent": parent, "update_id": update_id, "report": report, "created_at": time.time()}
    connection.execute(insert(versions).values(id=id, kept=True, **about))
    for name, data in parts.items():
        checksum = hashlib.sha256(data).hexdigest()
        connection.execute(insert(version_parts).values(version=id, name=name, sha256=checksum, data=data))
    return id


def _kept(connection: Connection, id: int) -> Row:
    row = connection.execute(_KEPT.where(has_id(versions.c.id, id))).first()
    if row is None:
        raise NotFound(f"There is no version {id}.")
    return row


def _lineage(connection: Connection, id: int | None) -> Iterator[Row]:
    rows = {row.id: row for row in connection.execute(select(*versions.c["id", "parent", "update_id", "kept"]))}
    while id in rows:
        yield rows[id]
        id = rows[id].parent


def _kept_ancestor(connection: Connection, id: int) -> int | None:
    return next((row.id for row in _lineage(connection, id) if row.kept and row.id != id), None)


def _drop_weights(connection: Connection, ids: list[int]) -> None:
    connection.execute(update(versions).where(versions.c.id.in_(ids)).values(kept=False))
    connection.execute(delete(version_parts).where(version_parts.c.version.in_(ids)))


def _version(row: Row) -> Version:
    return Version(row.id, bool(row.active), row.parent, moment(row.created_at), row.report)
