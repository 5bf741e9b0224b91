"""Questions that the bot could not answer, grouped by their letters and digits and counted."""

import time

from sqlalchemy import delete, select

from tripletalk.core.errors import NotFound
from tripletalk.core.text import key_of
from tripletalk.store.database import Database
from tripletalk.store.records import Page, Unanswered
from tripletalk.store.schema import unanswered
from tripletalk.store.sql import digest_of, has_id, moment, read_cursor, storable, upsert


class UnansweredQuestions:
    def __init__(self, database: Database) -> None:
        self._database = database

    def record(self, question: str) -> None:
        now, digest = time.time(), digest_of(key_of(question) or question)
        with self._database.write(flush=False) as connection:
            first = upsert(connection, unanswered).values(
                digest=digest, question=storable(question), count=1, updated_at=now
            )
            again = {"count": unanswered.c.count + 1, "updated_at": now}
            connection.execute(first.on_conflict_do_update(index_elements=["digest"], set_=again))

    def page(self, limit: int = 100, cursor: str | None = None) -> Page[Unanswered]:
        """The most asked first."""
        start = read_cursor(cursor) if cursor else 0
        statement = select(*unanswered.c["id", "question", "count", "updated_at"])
        ranked = statement.order_by(unanswered.c.count.desc(), unanswered.c.id.desc())
        rows = self._database.rows(ranked.offset(start).limit(limit + 1))
        items = [Unanswered(id, question, count, moment(seconds)) for id, question, count, seconds in rows[:limit]]
        return Page(items, str(start + limit) if len(rows) > limit else None)

    def delete(self, id: int) -> None:
        with self._database.write() as connection:
            if not connection.execute(delete(unanswered).where(has_id(unanswered.c.id, id))).rowcount:
                raise NotFound(f"There is no unanswered question {id}.")

    def forget_before(self, seconds: float) -> None:
        with self._database.write() as connection:
            connection.execute(delete(unanswered).where(unanswered.c.updated_at < seconds))
