"""What FAQs, passages, dialogues, gate tests and wordings share: each is a JSON body in one table."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from typing import Any, ClassVar, Generic, TypeVar

from sqlalchemy import ColumnElement, Text, cast, select

from tripletalk.core.errors import Conflict, InvalidInput, NotFound
from tripletalk.store.database import Database
from tripletalk.store.indexing import EntryRow
from tripletalk.store.ledger import ENTRY_COLUMNS, Draft, Ledger
from tripletalk.store.records import Page, WriteResult
from tripletalk.store.schema import current, entries, live
from tripletalk.store.sql import batches, digest_of, each, has_id, listed, mentions, page

T = TypeVar("T")
Body = dict[str, Any]


class Entries(ABC, Generic[T]):
    kind: ClassVar[str]
    noun: ClassVar[str]
    teaches: ClassVar[bool] = True

    def __init__(self, database: Database, ledger: Ledger) -> None:
        self._database = database
        self._ledger = ledger

    @abstractmethod
    def _body(self, item: T) -> Body:
        """The item as JSON values. Raises InvalidInput."""

    @abstractmethod
    def _item(self, body: Body, id: int) -> T: ...

    def _identity(self, body: Body) -> str:
        """Two bodies with one identity are the same entry, and the later replaces the earlier."""
        return json.dumps(body, sort_keys=True)

    def page(self, limit: int = 100, cursor: str | None = None, q: str | None = None) -> Page[T]:
        as_stored = q and json.dumps(q, ensure_ascii=False)[1:-1]
        statement = self._select(live(entries), mentions(as_stored, cast(entries.c.body, Text)))
        return page(self._database, statement, entries.c.id, lambda row: self._item(row.body, row.id), limit, cursor)

    def get(self, id: int) -> T:
        return self._item(self._one(id).body, id)

    def add(self, items: Iterable[T]) -> WriteResult:
        with self._ledger.change("add", teaches=self.teaches) as draft:
            self.write(draft, items)
        return draft.result

    def edit(self, id: int, item: T) -> WriteResult:
        body = self._body(item)
        with self._ledger.change("edit", teaches=self.teaches) as draft:
            old = self._one(id)
            for twin in self._rows(live(entries), entries.c.digest == self._digest(body), entries.c.id != id):
                raise Conflict(f"That would repeat {self.noun} {twin.id}. Edit or delete that one instead.")
            self._put(draft, body, old)
        return draft.result

    def delete(self, id: int) -> WriteResult:
        with self._ledger.change("delete") as draft:
            self._remove(draft, self._one(id))
            draft.count(0, 1)
        return draft.result

    def clear(self) -> WriteResult:
        with self._ledger.change("delete") as draft:
            for row in self._rows(current(entries)):
                draft.remove_entry(row)
                draft.count(0, not row.shadow)
                draft.stage_if_full()
        return draft.result

    def write(self, draft: Draft, items: Iterable[T]) -> None:
        """Make the items part of a change."""
        seen: set[str] = set()
        for batch in batches(self._bodies(items), 1000):
            bodies = {self._digest(body): body for body in batch}
            rows = self._rows(current(entries), entries.c.digest.in_(each("digests")), digests=listed(bodies))
            stored = {row.digest: row for row in rows if not row.shadow}
            overridden = {row.digest for row in rows if row.shadow and row.source_id == draft.source_id}
            for digest, body in bodies.items():
                if digest in overridden:
                    draft.result.unchanged += 1
                elif digest not in seen:
                    self._put(draft, body, stored.get(digest))
            seen.update(bodies)
            draft.stage_if_full()
        if draft.options.sync:
            own = self._rows(current(entries), entries.c.source_id == draft.source_id)
            self._withdraw(draft, len(own), [row for row in own if row.digest not in seen])

    def _all(self) -> list[T]:
        return [self._item(row.body, row.id) for row in self._rows(live(entries))]

    def _bodies(self, items: Iterable[T]) -> Iterator[Body]:
        for place, item in enumerate(items, 1):
            try:
                yield self._body(item)
            except InvalidInput as error:
                raise InvalidInput(f"{self.noun[0].upper()}{self.noun[1:]} {place}: {error}") from None

    def _put(self, draft: Draft, body: Body, old: EntryRow | None) -> None:
        if old and old.body == body:
            draft.result.unchanged += 1
            return
        if old:
            self._remove(draft, old)
        id = old.id if old else 0
        draft.add_entry(EntryRow(0, id, self.kind, self._digest(body), body, draft.source_id, False, draft.id, 0))
        draft.count(1, old is not None)

    def _remove(self, draft: Draft, row: EntryRow) -> None:
        draft.remove_entry(row)
        if row.source_id not in (None, draft.source_id):
            draft.add_entry(row._replace(shadow=True, origin=draft.id))

    def _withdraw(self, draft: Draft, held: int, unlisted: list[EntryRow]) -> None:
        draft.source_held += held
        draft.source_lost += len(unlisted)
        for row in unlisted:
            draft.remove_entry(row)
            draft.count(0, not row.shadow)

    def _digest(self, body: Body) -> str:
        return digest_of(self._identity(body))

    def _one(self, id: int) -> EntryRow:
        for row in self._rows(live(entries), has_id(entries.c.id, id)):
            return row
        raise NotFound(f"There is no {self.noun} {id}.")

    def _rows(self, *conditions: ColumnElement[bool], **parameters: str) -> list[EntryRow]:
        rows = map(EntryRow._make, self._database.rows(self._select(*conditions), **parameters))
        return sorted(rows, key=lambda row: row.id)

    def _select(self, *conditions: ColumnElement[bool]) -> Any:
        return select(*ENTRY_COLUMNS).where(entries.c.kind == self.kind, *conditions)
