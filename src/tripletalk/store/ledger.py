"""Writing a change to the knowledge: stage it in short transactions, publish it in one step, then tidy up.

Staged rows carry the next change's number, which readers ignore until `state.published` reaches it.
"""

import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from sqlalchemy import ColumnElement, Connection, Row, delete, insert, select, update

from tripletalk.core.errors import Conflict, Unavailable
from tripletalk.store.database import Database, Transactions
from tripletalk.store.indexing import Batch, EntryRow, drop_entry_documents, drop_facts
from tripletalk.store.pairs import FactRow
from tripletalk.store.records import Difference, WriteOptions, WriteResult
from tripletalk.store.schema import changes, entries, facts, removed_facts, state
from tripletalk.store.sources import remember_source, source_id_for
from tripletalk.store.sql import batches
from tripletalk.store.updates import queue_automatic

BATCH_ROWS = 20_000
PREVIEWS_PER_KIND = 10
FACT_COLUMNS = [facts.c[name] for name in FactRow._fields]
ENTRY_COLUMNS = [entries.c[name] for name in EntryRow._fields]
_TIDY_ROWS = 5000


class Draft:
    """A change being written. Nothing here can be seen until it is published."""

    def __init__(self, write: Transactions, now: Row, source_id: int | None, options: WriteOptions) -> None:
        self.id: int = now.published + 1
        self.source_id = source_id
        self.options = options
        self.result = WriteResult()
        self.undoes: int | None = None
        self.last_fact_id: int = now.last_fact_id
        self.last_entry_row: int = now.last_entry_row
        self.facts: list[FactRow] = []
        self.removed_fact_ids: list[int] = []
        self.source_held = 0
        self.source_lost = 0
        self._write = write
        self._entries: list[EntryRow] = []
        self._removed_entry_rows: list[int] = []
        self._touches_faqs = False
        self._staged = False
        self._previews: Counter[tuple[bool, bool]] = Counter()

    def add_entry(self, entry: EntryRow) -> None:
        """Stage the entry under a new row number, which is also its id if it has none."""
        self.last_entry_row += 1
        row = self.last_entry_row
        self._entries.append(entry._replace(row=row, id=entry.id or row, added_by=self.id))
        self._touches_faqs |= entry.kind == "faq"

    def remove_entry(self, entry: EntryRow) -> None:
        self._removed_entry_rows.append(entry.row)
        self._touches_faqs |= entry.kind == "faq"

    def count(self, added: int, removed: int) -> None:
        replaced = min(added, removed)
        self.result.replaced += replaced
        self.result.added += added - replaced
        self.result.removed += removed - replaced

    def wants_preview(self, had_values: bool, has_values: bool) -> bool:
        return self._previews[had_values, has_values] < PREVIEWS_PER_KIND

    def preview(self, difference: Difference) -> None:
        kind = bool(difference.before), bool(difference.after)
        if self.wants_preview(*kind):
            self._previews[kind] += 1
            self.result.preview.append(difference)

    def stage_if_full(self) -> None:
        if self._waiting() >= BATCH_ROWS:
            batch = self._take_batch()
            if not self.options.dry_run:
                with self._write() as connection:
                    self._stage(connection, *batch)

    def publish(self, action: str, queue_update: bool) -> None:
        self._guard_sync()
        if self.options.dry_run:
            return
        changed = self._staged or self._waiting() > 0
        batch = self._take_batch()
        with self._write() as connection:
            remember_source(connection, self.source_id, self.options)
            if changed:
                self._stage(connection, *batch)
                self._record(connection, action)
            if queue_update and self.result.added + self.result.replaced:
                self.result.update_id = queue_automatic(connection)

    def _guard_sync(self) -> None:
        if self.source_lost * 5 > self.source_held and not self.options.force:
            raise Conflict(
                f"Syncing would remove {self.source_lost:,} of this source's {self.source_held:,} items, which is "
                "over a fifth. The file may be cut short. If it is whole, use force (--force)."
            )

    def _waiting(self) -> int:
        return len(self.facts) + len(self._entries) + len(self.removed_fact_ids) + len(self._removed_entry_rows)

    def _take_batch(self) -> tuple[Batch, list[int], list[int]]:
        added = Batch([], []) if self.options.dry_run else Batch(self.facts, self._entries)
        taken = added, self.removed_fact_ids, self._removed_entry_rows
        self.facts, self._entries, self.removed_fact_ids, self._removed_entry_rows = [], [], [], []
        return taken

    def _stage(self, connection: Connection, added: Batch, fact_ids: list[int], entry_rows: list[int]) -> None:
        connection.execute(update(state).values(staged=self.id))
        for column, removed in ((facts.c.id, fact_ids), (entries.c.row, entry_rows)):
            for some in batches(removed, _TIDY_ROWS):
                connection.execute(update(column.table).where(column.in_(some)).values(removed_by=self.id))
        added.insert(connection)
        self._staged = True

    def _record(self, connection: Connection, action: str) -> None:
        counts = {name: getattr(self.result, name) for name in ("added", "replaced", "removed")}
        about = {"action": action, "source_id": self.source_id, "undoes": self.undoes, "created_at": time.time()}
        connection.execute(insert(changes).values(id=self.id, **about, **counts))
        if self.undoes:
            connection.execute(update(changes).where(changes.c.id == self.undoes).values(undone_by=self.id))
        connection.execute(
            update(state).values(
                published=self.id,
                faq_revision=self.id if self._touches_faqs else state.c.faq_revision,
                last_fact_id=self.last_fact_id,
                last_entry_row=self.last_entry_row,
            )
        )
        self.result.change_id = self.id


class Ledger:
    def __init__(self, database: Database, auto_update: bool) -> None:
        self._database = database
        self._auto_update = auto_update

    @contextmanager
    def change(self, action: str, options: WriteOptions | None = None, teaches: bool = True) -> Iterator[Draft]:
        """Published when the block ends, or dropped if it raises. A change that `teaches` queues an update."""
        options = options or WriteOptions()
        try:
            with self._database.exclusive() as write:
                self._tidy(write)
                with self._database.connect() as connection:
                    now = connection.execute(select(state)).one()
                    draft = Draft(write, now, source_id_for(connection, options.source), options)
                yield draft
                draft.publish(action, teaches and self._auto_update)
        finally:
            self.tidy()

    def tidy(self) -> None:
        """If this cannot run now, the next writer does it. Readers see the same either way."""
        with suppress(Unavailable), self._database.exclusive(wait=0) as write:
            self._tidy(write)

    @contextmanager
    def paused(self) -> Iterator[Transactions]:
        """Keep other writers out, with nothing staged."""
        with self._database.exclusive() as write:
            self._tidy(write)
            yield write

    def _tidy(self, write: Transactions) -> None:
        now = self._database.rows(select(state.c.published, state.c.staged))[0]
        if not now.staged:
            return
        if now.staged > now.published:
            self._discard(write, now.staged)
        self._drop(write, facts.c.removed_by.is_not(None), remember=True)
        with write() as connection:
            drop_entry_documents(connection, select(entries.c.row).where(entries.c.removed_by == now.staged))
            connection.execute(update(state).values(staged=0))

    def _discard(self, write: Transactions, change_id: int) -> None:
        with write() as connection:
            drop_entry_documents(connection, select(entries.c.row).where(entries.c.added_by == change_id))
            connection.execute(delete(entries).where(entries.c.added_by == change_id))
            for table in (facts, entries):
                connection.execute(update(table).where(table.c.removed_by == change_id).values(removed_by=None))
        self._drop(write, facts.c.added_by == change_id, remember=False)

    def _drop(self, write: Transactions, condition: ColumnElement[bool], remember: bool) -> None:
        with self._database.connect() as connection:
            ids = connection.scalars(select(facts.c.id).where(condition)).all()
        for some in batches(ids, _TIDY_ROWS):
            chosen = facts.c.id.in_(some)
            rows = list(map(FactRow._make, self._database.rows(select(*FACT_COLUMNS).where(chosen))))
            with write() as connection:
                if remember:
                    connection.execute(insert(removed_facts).from_select(facts.c.keys(), select(facts).where(chosen)))
                drop_facts(connection, rows)
