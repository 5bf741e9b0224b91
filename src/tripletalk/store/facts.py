"""Listing, exporting, editing and deleting facts."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from typing import Any

from sqlalchemy import ColumnElement, Row, func, select

from tripletalk.core.errors import Conflict, InvalidInput, NotFound
from tripletalk.core.names import value_key
from tripletalk.core.records import Fact
from tripletalk.store.checks import LONGEST_DOMAIN, LONGEST_ENTITY, check_text
from tripletalk.store.database import Database
from tripletalk.store.fact_writer import add_shadows, stored_pairs
from tripletalk.store.ledger import FACT_COLUMNS, Draft, Ledger
from tripletalk.store.pairs import Claim, FactRow, shadows_of
from tripletalk.store.records import Page, StoredFact, WriteResult
from tripletalk.store.schema import current, facts, live, sources
from tripletalk.store.spool import statement_of
from tripletalk.store.sql import batches, has_id, mentions, page, scan

FACT_FIELDS = select(*facts.c["entity", "attribute", "value", "domain", "id", "valid_from", "valid_until"])
_WITH_SOURCE = FACT_FIELDS.add_columns(sources.c.name).outerjoin(sources, sources.c.id == facts.c.source_id)


class Facts:
    """Unlike `Knowledge`, this also shows facts outside their validity dates."""

    def __init__(self, database: Database, ledger: Ledger) -> None:
        self._database = database
        self._ledger = ledger

    def page(
        self, limit: int = 100, cursor: str | None = None, q: str | None = None, **filters: str | None
    ) -> Page[StoredFact]:
        """`filters` are exact: `entity`, `attribute`, `domain` and `source`."""
        text = mentions(q, facts.c.entity, facts.c.attribute, facts.c.value)
        statement = _WITH_SOURCE.where(live(facts), text, *_matching(filters))
        return page(self._database, statement, facts.c.id, _stored_fact, limit, cursor)

    def get(self, id: int) -> StoredFact:
        return _stored_fact(self._one(_WITH_SOURCE, id))

    def by_ids(self, ids: Sequence[int]) -> list[Fact]:
        """In the order asked for. Ids that are gone are skipped."""
        statements = (FACT_FIELDS.where(facts.c.id.in_(some), live(facts)) for some in batches(ids, 5000))
        found = {row.id: fact_of(row) for statement in statements for row in self._database.rows(statement)}
        return [found[id] for id in ids if id in found]

    def export(self, domain: str | None = None) -> Iterator[Fact]:
        """Every fact as of one moment, in the stored order."""
        statement = FACT_FIELDS.where(live(facts), *_matching({"domain": domain}))
        with self._database.snapshot() as connection:
            yield from map(fact_of, scan(connection, statement, facts.c.id))

    def count(self) -> int:
        return int(self._database.scalar(select(func.count()).select_from(facts).where(live(facts))))

    def edit(self, id: int, **fields: Any) -> tuple[WriteResult, StoredFact]:
        """Facts never change under their id, so the edited fact has a new one."""
        with self._ledger.change("edit") as draft:
            old = fact_of(self._one(FACT_FIELDS, id))
            new = replace(old, **fields)
            if new == old:
                draft.result.unchanged = 1
            else:
                _remove(draft, FactRow._make(self._one(select(*FACT_COLUMNS), id)), remember=True)
                id = self._add_by_hand(draft, new)
                draft.count(1, 1)
        stored = StoredFact(id, new.entity, new.attribute, new.value, new.domain, new.valid_from, new.valid_until, None)
        return draft.result, stored if draft.result.change_id else self.get(id)

    def delete(self, id: int) -> WriteResult:
        with self._ledger.change("delete") as draft:
            _remove(draft, FactRow._make(self._one(select(*FACT_COLUMNS), id)), remember=True)
            draft.count(0, 1)
        return draft.result

    def delete_where(self, **filters: str | None) -> WriteResult:
        """Deleting a whole source or domain also forgets what it said, so that it can be imported again."""
        conditions = _matching(filters)
        if not conditions:
            raise InvalidInput("Name the entity, attribute, domain or source whose facts to delete.")
        remember = filters.get("entity") is not None or filters.get("attribute") is not None
        statement = select(*FACT_COLUMNS).where(live(facts) if remember else current(facts), *conditions)
        with self._ledger.change("delete") as draft, self._database.connect() as connection:
            for row in map(FactRow._make, scan(connection, statement, facts.c.id)):
                _remove(draft, row, remember)
                draft.count(0, not row.shadow)
                draft.stage_if_full()
        return draft.result

    def _add_by_hand(self, draft: Draft, fact: Fact) -> int:
        check_text("domain", fact.domain, LONGEST_DOMAIN)
        check_text("entity", fact.entity, LONGEST_ENTITY)
        attribute, value, start, end = statement_of(fact)
        for row in stored_pairs(self._database, [fact.subject])[fact.subject][attribute]:
            if not row.shadow and row.claim == Claim(value, start, end):
                raise Conflict(f"Fact {row.id} already says that. Delete this one instead.")
        draft.last_fact_id = id = draft.last_fact_id + 1
        key = value_key(value)
        draft.facts.append(FactRow(id, *fact.subject, attribute, value, key, start, end, None, False, *[draft.id] * 2))
        return id

    def _one(self, statement: Any, id: int) -> Row:
        for row in self._database.rows(statement.where(has_id(facts.c.id, id), live(facts))):
            return row
        raise NotFound(f"There is no fact {id}.")


def fact_of(row: Sequence[Any]) -> Fact:
    entity, attribute, value, domain, id, start, end = row[:7]
    return Fact(
        entity, attribute, value, domain, id, start and date.fromisoformat(start), end and date.fromisoformat(end)
    )


def _stored_fact(row: Row) -> StoredFact:
    fact = fact_of(row)
    return StoredFact(
        fact.id, fact.entity, fact.attribute, fact.value, fact.domain, fact.valid_from, fact.valid_until, row.name
    )


def _matching(filters: dict[str, str | None]) -> list[ColumnElement[bool]]:
    return [
        facts.c.source_id.in_(select(sources.c.id).where(sources.c.name == wanted).correlate(None))
        if field == "source"
        else facts.c[field] == wanted
        for field, wanted in filters.items()
        if wanted is not None
    ]


def _remove(draft: Draft, row: FactRow, remember: bool) -> None:
    draft.removed_fact_ids.append(row.id)
    if remember:
        add_shadows(draft, (row.domain, row.entity, row.attribute), shadows_of([row]))
