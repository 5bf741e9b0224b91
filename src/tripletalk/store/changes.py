"""The history of changes to the knowledge, and undoing one.

An undo is itself a change. It leaves alone any pair or entry that a later change has touched.
"""

from collections import defaultdict

from sqlalchemy import ColumnElement, Row, Table, delete, func, or_, select

from tripletalk.core.errors import Conflict, NotFound
from tripletalk.core.records import Entity
from tripletalk.store.database import Database
from tripletalk.store.fact_writer import ENTITIES_PER_READ, stored_pairs
from tripletalk.store.indexing import EntryRow
from tripletalk.store.ledger import ENTRY_COLUMNS, Draft, Ledger
from tripletalk.store.pairs import FactRow
from tripletalk.store.records import Change, Page, WriteResult
from tripletalk.store.schema import changes, current, entries, facts, removed_facts, sources
from tripletalk.store.sql import batches, each, has_id, listed, moment, page

_CHANGES = select(changes, sources.c.name).outerjoin(sources, sources.c.id == changes.c.source_id)
_HISTORY = select(*(removed_facts.c[name] for name in FactRow._fields), removed_facts.c.removed_by)


class Changes:
    def __init__(self, database: Database, ledger: Ledger) -> None:
        self._database = database
        self._ledger = ledger

    def page(self, limit: int = 100, cursor: str | None = None) -> Page[Change]:
        return page(self._database, _CHANGES, changes.c.id, _change, limit, cursor, newest_first=True)

    def undo(self, id: int | None = None) -> WriteResult:
        """Without an id, the latest change that is not an undo and not undone, so that repeating it walks back."""
        with self._ledger.change("undo") as draft:
            draft.undoes = self._undoable(id)
            self._undo_facts(draft, draft.undoes)
            self._undo_entries(draft, draft.undoes)
            if draft.result.unchanged and not draft.result.added + draft.result.replaced + draft.result.removed:
                raise Conflict(f"Later changes have touched all that change {draft.undoes} did. Undo those first.")
        return draft.result

    def forget_before(self, seconds: float) -> None:
        """Drop old changes with what they removed. They can no longer be undone."""
        last = self._database.scalar(select(func.max(changes.c.id)).where(changes.c.created_at < seconds))
        if last is None:
            return
        with self._ledger.paused() as write, write() as connection:
            connection.execute(delete(changes).where(changes.c.id <= last))
            for table in (removed_facts, entries):
                connection.execute(delete(table).where(table.c.removed_by <= last))

    def _undoable(self, id: int | None) -> int:
        standing = changes.c.undoes.is_(None) & changes.c.undone_by.is_(None) & (changes.c.action != "erase")
        statement = select(changes).where(standing if id is None else has_id(changes.c.id, id))
        for change in self._database.rows(statement.order_by(changes.c.id.desc()).limit(1)):
            if change.action == "erase":
                raise Conflict(f"Change {id} erased text for good, so it cannot be undone.")
            if change.undone_by:
                raise Conflict(f"Change {id} was already undone, by change {change.undone_by}.")
            return int(change.id)
        raise NotFound("There is no change to undo." if id is None else f"There is no change {id} in the history.")

    def _undo_facts(self, draft: Draft, id: int) -> None:
        involved = (
            select(facts.c.domain, facts.c.entity)
            .where(_written_by(facts, id))
            .union(select(removed_facts.c.domain, removed_facts.c.entity).where(_involves(removed_facts, id)))
        )
        for batch in batches(map(Entity._make, self._database.rows(involved)), ENTITIES_PER_READ):
            stored = stored_pairs(self._database, batch)
            history: dict[Entity, dict[str, list[Row]]] = defaultdict(lambda: defaultdict(list))
            statement = _HISTORY.where(removed_facts.c.entity.in_(each("entities")), _involves(removed_facts, id))
            for row in self._database.rows(statement, entities=listed({entity.name for entity in batch})):
                history[Entity(row.domain, row.entity)][row.attribute].append(row)
            for entity in batch:
                for attribute in stored[entity].keys() | history[entity].keys():
                    _undo_pair(draft, id, stored[entity][attribute], history[entity][attribute])
            draft.stage_if_full()

    def _undo_entries(self, draft: Draft, id: int) -> None:
        involved = select(entries.c.id).where(_involves(entries, id)).correlate(None)
        statement = select(*ENTRY_COLUMNS, entries.c.removed_by).where(entries.c.id.in_(involved))
        lives: dict[int, list[Row]] = defaultdict(list)
        for row in self._database.rows(statement):
            lives[row.id].append(row)
        others = select(entries.c.kind, entries.c.digest).where(current(entries), ~entries.c.shadow)
        taken = set(map(tuple, self._database.rows(others.where(entries.c.id.not_in(involved))))) if lives else set()
        for rows in lives.values():
            _undo_entry(draft, id, rows, taken)
            draft.stage_if_full()


def _undo_entry(draft: Draft, id: int, rows: list[Row], taken: set[tuple[str, str]]) -> None:
    """`rows` are all that one entry has ever been. `taken` holds the kinds and digests of the other entries."""
    now = [row for row in rows if row.removed_by is None]
    ours = [EntryRow._make(row[:-1]) for row in now if id in (row.origin, row.added_by)]
    before = [EntryRow._make(row[:-1]) for row in rows if row.removed_by == id]
    written = {row.origin for row in rows if id in (row.origin, row.added_by) and not row.shadow}
    restored = {(row.kind, row.digest) for row in before if not row.shadow}
    if (written or restored) and (written != {row.origin for row in now if not row.shadow} or restored & taken):
        draft.result.unchanged += 1
        return
    for row in ours:
        draft.remove_entry(row)
    for row in before:
        draft.add_entry(row)
    draft.count(len(restored), sum(not row.shadow for row in ours))


def _undo_pair(draft: Draft, id: int, now: list[FactRow], history: list[Row]) -> None:
    """Take back what the change added. Bring back what it removed, unless the pair has changed since."""
    present = {row.id for row in now}
    ours = [row for row in now if id in (row.origin, row.added_by)]
    before = [FactRow._make(row[:-1]) for row in history if row.removed_by == id and row.id not in present]
    lost = any(row.removed_by != id and row.id not in present for row in history)
    if lost or (before and any(row.origin > id and not row.shadow for row in now)):
        draft.result.unchanged += 1
        before = []
        ours = [row for row in ours if not row.shadow]
    draft.removed_fact_ids += [row.id for row in ours]
    draft.facts += [row._replace(added_by=draft.id) for row in before]
    draft.count(sum(not row.shadow for row in before), sum(not row.shadow for row in ours))


def _written_by(table: Table, id: int) -> ColumnElement[bool]:
    return or_(table.c.origin == id, table.c.added_by == id)


def _involves(table: Table, id: int) -> ColumnElement[bool]:
    return or_(_written_by(table, id), table.c.removed_by == id)


def _change(row: Row) -> Change:
    return Change(
        row.id,
        row.action,
        row.name,
        row.added,
        row.replaced,
        row.removed,
        row.undoes,
        row.undone_by,
        moment(row.created_at),
    )
