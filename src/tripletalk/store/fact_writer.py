"""Applying incoming facts to the stored ones, a batch of entities at a time."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence

from sqlalchemy import select

from tripletalk.core.names import value_key
from tripletalk.core.records import Entity
from tripletalk.store.database import Database
from tripletalk.store.ledger import FACT_COLUMNS, Draft
from tripletalk.store.pairs import Claim, FactRow, Plan, heirs, plan_withdrawal, plan_write
from tripletalk.store.records import Difference
from tripletalk.store.schema import current, facts
from tripletalk.store.spool import Spool, Statements
from tripletalk.store.sql import batches, each, listed

ENTITIES_PER_READ = 500
_SHOWN = 100  # Values of one pair in a preview.
_ROWS_OF_ENTITIES = select(*FACT_COLUMNS).where(facts.c.entity.in_(each("entities")), current(facts))

Pairs = dict[str, list[FactRow]]


def stored_pairs(database: Database, entities: Collection[Entity]) -> dict[Entity, Pairs]:
    """Each entity's facts and shadows, by attribute."""
    found: dict[Entity, Pairs] = defaultdict(lambda: defaultdict(list))
    rows = database.rows(_ROWS_OF_ENTITIES, entities=listed({entity.name for entity in entities}))
    for row in sorted(map(FactRow._make, rows)):
        found[Entity(row.domain, row.entity)][row.attribute].append(row)
    return found


def add_shadows(draft: Draft, pair: tuple[str, str, str], shadows: Iterable[tuple[int, Claim]], floor: int = 0) -> None:
    for source_id, (value, start, end) in shadows:
        draft.last_fact_id = id = max(draft.last_fact_id, floor) + 1
        draft.facts.append(FactRow(id, *pair, value, None, start, end, source_id, True, draft.id, draft.id))


class FactWriter:
    """A new fact's id follows from its place in the input, so the stored order is the file's."""

    def __init__(self, database: Database, draft: Draft, spool: Spool) -> None:
        self._database = database
        self._draft = draft
        self._spool = spool
        self._base = draft.last_fact_id
        self._ceiling = draft.last_fact_id + spool.count

    def write(self) -> None:
        if self._draft.options.sync:
            self._spool.include(self._entities_of_source())
        for batch in batches(self._spool, ENTITIES_PER_READ):
            stored = stored_pairs(self._database, [entity for entity, _ in batch])
            for entity, statements in batch:
                if self._is_repeated(statements, stored.get(entity, {})):
                    self._draft.result.unchanged += len(statements)
                    self._draft.source_held += len(statements)
                elif entity in stored or self._draft.wants_preview(False, True):
                    self._merge(entity, statements, stored[entity])
                else:
                    self._add(entity, statements)
                    self._draft.result.added += len(statements)
                self._draft.stage_if_full()

    def _entities_of_source(self) -> Iterator[Entity]:
        own = select(facts.c.domain, facts.c.entity).where(facts.c.source_id == self._draft.source_id, current(facts))
        with self._database.connect() as connection:
            yield from map(Entity._make, connection.execute(own.distinct()))

    def _is_repeated(self, statements: Statements, pairs: Pairs) -> bool:
        """A shortcut for most of a nightly file: the source says about the entity just what it said before."""
        source_id = self._draft.source_id
        own = (row for rows in pairs.values() for row in rows if row.source_id == source_id)
        said_before = {(row.attribute, row.value, row.valid_from, row.valid_until) for row in own}
        return source_id is not None and said_before == statements.keys()

    def _merge(self, entity: Entity, statements: Statements, pairs: Pairs) -> None:
        draft, source_id = self._draft, self._draft.source_id
        said: dict[str, dict[Claim, int]] = defaultdict(dict)
        for (attribute, value, start, end), place in statements.items():
            said[attribute][Claim(value, start, end)] = place
        for attribute, claims in said.items():
            plan = plan_write(pairs[attribute], claims, source_id, draft.options.mode)
            draft.result.unchanged += len(claims) - len(plan.add)
            self._apply(entity, attribute, pairs[attribute], plan, claims)
        if draft.options.sync and source_id is not None:
            for attribute, rows in pairs.items():
                draft.source_held += sum(row.source_id == source_id for row in rows)
                if attribute not in said:
                    self._apply(entity, attribute, rows, plan_withdrawal(rows, source_id), {})

    def _apply(self, entity: Entity, attribute: str, rows: Sequence[FactRow], plan: Plan, at: dict[Claim, int]) -> None:
        if not any(plan):
            return
        draft = self._draft
        inherited = heirs(rows, plan, draft.source_id)
        self._add(entity, {(attribute, *claim): at[claim] for claim in plan.add})
        add_shadows(draft, (*entity, attribute), plan.shadows, self._ceiling)
        draft.removed_fact_ids += [row.id for row in (*plan.remove, *inherited)]
        for heir in inherited:
            draft.last_fact_id = max(draft.last_fact_id, self._ceiling) + 1
            fresh = {"id": draft.last_fact_id, "origin": draft.id, "added_by": draft.id}
            draft.facts.append(heir._replace(value_key=value_key(heir.value), shadow=False, **fresh))  # type: ignore[arg-type]

        kept = {heir.claim for heir in inherited}
        gone = {row.id for row in plan.remove if not row.shadow and row.claim not in kept}
        draft.count(len(plan.add), len(gone))
        if draft.options.sync:
            draft.source_lost += max(0, sum(row.source_id == draft.source_id for row in plan.remove) - len(plan.add))
        if plan.add or gone:
            before = [row for row in rows if not row.shadow]
            after = [row.value for row in before if row.id not in gone] + [claim.value for claim in plan.add]
            draft.preview(
                Difference(*entity, attribute, tuple(row.value for row in before[:_SHOWN]), tuple(after[:_SHOWN]))
            )

    def _add(self, entity: Entity, statements: Statements) -> None:
        if not statements:
            return
        draft, base, (domain, name) = self._draft, self._base, entity
        source_id, change = draft.source_id, draft.id
        draft.facts += [
            FactRow(
                base + at,
                domain,
                name,
                attribute,
                value,
                value_key(value),
                start,
                end,
                source_id,
                False,
                change,
                change,
            )
            for (attribute, value, start, end), at in statements.items()
        ]
        draft.last_fact_id = max(draft.last_fact_id, base + max(statements.values()))
