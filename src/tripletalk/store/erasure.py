"""Finding a person's text wherever it is stored, and erasing it for good."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from sqlalchemy import Column, Row, Table, delete, select, update

from tripletalk.core.errors import InvalidInput
from tripletalk.core.text import fold, has_han
from tripletalk.store.database import Database
from tripletalk.store.indexing import EntryRow
from tripletalk.store.ledger import ENTRY_COLUMNS, Ledger
from tripletalk.store.schema import entries, examples, facts, removed_facts, turns, unanswered, updates, versions
from tripletalk.store.search import SqlSearch
from tripletalk.store.sql import batches, scan
from tripletalk.store.updates import lock_state, requeued

PLACES = (
    *("conversations", "unanswered", "examples", "undo_history", "reports"),
    *("facts", "faqs", "passages", "dialogues", "gate_tests", "wordings"),
)
_TRIPLE = ("entity", "attribute", "value")
# Fields of stored JSON that are structure, not anyone's text.
_STRUCTURE = ("role", "domain")


class Erasure:
    """Text matches anywhere in a field, whatever its case, accents, spacing or Chinese script."""

    def __init__(self, database: Database, ledger: Ledger, search: SqlSearch) -> None:
        self._database = database
        self._ledger = ledger
        self._search = search

    def find(self, text: str) -> dict[str, int]:
        """How many items in each place `erase` would remove."""
        needle = _needle(text)
        counts: Counter[str] = Counter()
        for row in self._holding(needle, facts, *_TRIPLE):
            counts["undo_history" if row.shadow else "facts"] += 1
        for row in self._entries_holding(needle, removed=False):
            counts["undo_history" if row.shadow else f"{row.kind}s"] += 1
        for place, _, keys in self._records(needle):
            counts[place] += len(keys)
        counts["reports"] = sum(len(self._holding(needle, table, "report")) for table in (updates, versions))
        return {place: counts[place] for place in PLACES}

    def erase(self, text: str) -> dict[str, int]:
        """Remove every item that holds the text; of a conversation, all turns. Safe to run again after a failure."""
        found, needle = self.find(text), _needle(text)
        self._withdraw_knowledge(needle)
        with self._ledger.paused() as write:
            for _, column, keys in self._records(needle):
                for some in batches(keys, 5000):
                    with write() as connection:
                        connection.execute(delete(column.table).where(column.in_(some)))
            for table in (updates, versions):
                for row in self._holding(needle, table, "report"):
                    with write() as connection:
                        redacted = _redact(row.report, needle)
                        connection.execute(update(table).where(table.c.id == row.id).values(report=redacted))
        try:
            self._search.purge()
        finally:
            self._database.scrub()
        return found

    def _withdraw_knowledge(self, needle: str) -> None:
        """An ordinary change, so that caches and indexes follow. What it puts in the undo history goes next."""
        with self._ledger.change("erase") as draft:
            for row in self._holding(needle, facts, *_TRIPLE):
                draft.removed_fact_ids.append(row.id)
                draft.count(0, not row.shadow)
            for row in self._entries_holding(needle, removed=False):
                draft.remove_entry(EntryRow._make(row._mapping[column] for column in ENTRY_COLUMNS))
                draft.count(0, not row.shadow)
        # A running update may have read the text, and would store it again in its examples.
        with self._database.write() as connection:
            lock_state(connection)
            connection.execute(update(updates).where(updates.c.status == "running").values(requeued()))

    def _records(self, needle: str) -> Iterator[tuple[str, Column[Any], set[Any]]]:
        """Outside the live knowledge: each place, and the column and values that pick its rows."""
        for place, column, fields in (
            ("conversations", turns.c.conversation_id, ("conversation_id", "message", "reply", "facts")),
            ("unanswered", unanswered.c.id, ("question",)),
            ("examples", examples.c.id, ("facts", "question", "reply")),
            ("undo_history", removed_facts.c.row, _TRIPLE),
        ):
            yield place, column, {row._mapping[column] for row in self._holding(needle, column.table, *fields)}
        yield "undo_history", entries.c.row, {row.row for row in self._entries_holding(needle, removed=True)}

    def _entries_holding(self, needle: str, removed: bool) -> list[Row]:
        return [row for row in self._holding(needle, entries, "body") if bool(row.removed_by) == removed]

    def _holding(self, needle: str, table: Table, *fields: str) -> list[Row]:
        with self._database.snapshot() as connection:
            rows = scan(connection, select(table), next(iter(table.primary_key)))
            return [row for row in rows if any(_holds(getattr(row, field), needle) for field in fields)]


def _needle(text: str) -> str:
    needle = _plain(text)
    if len(needle) < (2 if has_han(needle) else 3):
        raise InvalidInput("text: give at least 3 characters, or 2 in Chinese. Less would match almost everything.")
    return needle


def _plain(text: str) -> str:
    return " ".join(fold(text).split())


def _holds(value: Any, needle: str) -> bool:
    if isinstance(value, str):
        return needle in _plain(value)
    if isinstance(value, dict):
        return any(_holds(item, needle) for key, item in value.items() if key not in _STRUCTURE)
    return isinstance(value, list) and any(_holds(item, needle) for item in value)


def _redact(value: Any, needle: str) -> Any:
    if isinstance(value, dict):
        return {key: _redact(item, needle) for key, item in value.items()}
    if isinstance(value, list):
        return [_redact(item, needle) for item in value]
    return "[erased]" if _holds(value, needle) else value
