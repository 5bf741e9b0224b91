"""Conversations that the service keeps the history of."""

import time
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Row, bindparam, delete, exists, insert, select

from tripletalk.core.errors import NotFound
from tripletalk.core.records import Fact, Message, Reply
from tripletalk.store.database import Database
from tripletalk.store.records import Conversation, Page, Turn
from tripletalk.store.schema import turns
from tripletalk.store.sql import each, listed, mentions, moment, page, storable

_LATEST = (
    select(turns.c.message, turns.c.reply, turns.c.facts)
    .where(turns.c.conversation_id == bindparam("conversation"))
    .order_by(turns.c.id.desc())
    .limit(bindparam("limit"))
)
_RECORD = insert(turns)
_TURNS_OF = select(turns).where(turns.c.conversation_id.in_(each("conversations"))).order_by(turns.c.id)


class Conversations:
    def __init__(self, database: Database) -> None:
        self._database = database

    def history(self, id: str, turns: int = 10) -> list[Message]:
        """The last turns, oldest first. An unknown conversation has none."""
        messages = []
        for message, reply, facts in reversed(self._database.rows(_LATEST, conversation=storable(id), limit=turns)):
            messages += [Message("user", message), Message("assistant", reply, _facts(facts))]
        return messages

    def record(self, id: str, message: str, reply: Reply) -> None:
        turn = {
            "conversation_id": storable(id),
            "message": storable(message),
            "reply": storable(reply.text),
            "route": reply.route,
            "writer": reply.writer,
            "model_version": reply.model_version,
            "facts": [[fact.entity, fact.attribute, fact.value, fact.domain, fact.id] for fact in reply.facts],
            "created_at": time.time(),
        }
        with self._database.write(flush=False) as connection:
            connection.execute(_RECORD, turn)

    def page(self, limit: int = 100, cursor: str | None = None, q: str | None = None) -> Page[Conversation]:
        """The most recently continued first."""
        other = turns.alias()
        same = other.c.conversation_id == turns.c.conversation_id
        last = select(turns.c.id, turns.c.conversation_id).where(~exists().where(same, other.c.id > turns.c.id))
        if q:
            last = last.where(exists().where(same, mentions(q, other.c.message, other.c.reply)))
        ids = page(self._database, last, turns.c.id, lambda row: row.conversation_id, limit, cursor, newest_first=True)
        return Page(self._read(ids.items), ids.next)

    def get(self, id: str) -> Conversation:
        for conversation in self._read([id]):
            return conversation
        raise NotFound("There is no such conversation.")

    def delete(self, id: str) -> None:
        if not self._delete(turns.c.conversation_id == storable(id)):
            raise NotFound("There is no such conversation.")

    def clear(self) -> int:
        """Gives the number of turns deleted."""
        return self._delete()

    def forget_before(self, seconds: float) -> None:
        old = select(turns.c.id).where(turns.c.created_at < seconds).limit(5000).correlate(None)
        while self._delete(turns.c.id.in_(old)):
            pass

    def _delete(self, *conditions: Any) -> int:
        with self._database.write() as connection:
            return connection.execute(delete(turns).where(*conditions)).rowcount

    def _read(self, ids: Sequence[str]) -> list[Conversation]:
        found: dict[str, list[Turn]] = defaultdict(list)
        for row in self._database.rows(_TURNS_OF, conversations=listed(map(storable, ids))):
            found[row.conversation_id].append(_turn(row))
        return [Conversation(id, found[id][-1].created_at, found[id]) for id in ids if id in found]


def _facts(stored: list[list[Any]]) -> tuple[Fact, ...]:
    return tuple(Fact(*fields) for fields in stored)


def _turn(row: Row) -> Turn:
    facts, created_at = _facts(row.facts), moment(row.created_at)
    return Turn(row.message, row.reply, row.route, row.writer, row.model_version, facts, created_at)
