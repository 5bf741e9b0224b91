"""The reads of one chat turn. Each is one indexed statement, built once."""

from collections.abc import Collection, Sequence
from datetime import date
from itertools import groupby
from operator import itemgetter
from typing import Any

from sqlalchemy import Row, Text, and_, bindparam, case, cast, exists, literal_column, or_, select

from tripletalk.core.records import Attribute, Entity, Fact, Faq
from tripletalk.store.database import Database
from tripletalk.store.facts import FACT_FIELDS, fact_of
from tripletalk.store.faqs import Faqs
from tripletalk.store.protocols import Name
from tripletalk.store.schema import Key, facts, live, names, state
from tripletalk.store.sql import each, listed
from tripletalk.store.wordings import Wordings

SAMPLES = 8
_FACTS_SAMPLED = 200
_LAST_CHARACTER = chr(0x10FFFF)

_today = bindparam("today", type_=Text)
IN_FORCE = and_(
    live(facts),
    or_(facts.c.valid_from.is_(None), facts.c.valid_from <= _today),
    or_(facts.c.valid_until.is_(None), facts.c.valid_until >= _today),
)

_REVISION = select(state.c.published)
_FAQ_REVISION = select(state.c.faq_revision)
_FACTS_OF = FACT_FIELDS.where(facts.c.entity == bindparam("name"), facts.c.domain == bindparam("domain"), IN_FORCE)
_FACTS_WITH = FACT_FIELDS.where(facts.c.attribute == bindparam("attribute"), IN_FORCE).order_by(facts.c.id)
_FACTS_WITH_VALUE = _FACTS_WITH.where(facts.c.value_key == bindparam("key"))
_NEXT_SAMPLES = (
    select(facts.c.attribute, facts.c.value)
    .where(facts.c.attribute > bindparam("after"), IN_FORCE)
    .order_by(facts.c.attribute, facts.c.id)
    .limit(_FACTS_SAMPLED)
)

_is_own_name = names.c.alias_id == literal_column("0")
_alias = select(facts.c.value).where(facts.c.id == names.c.alias_id, IN_FORCE)
_NAMES = select(
    names.c.key, case((_is_own_name, names.c.entity), else_=_alias.scalar_subquery()), names.c.domain, names.c.entity
).where(
    case(
        (_is_own_name, exists().where(facts.c.entity == names.c.entity, facts.c.domain == names.c.domain, IN_FORCE)),
        else_=_alias.exists(),
    )
)
_NAMES_WITH_KEYS = _NAMES.where(names.c.key.in_(each("keys")))
_NAMES_BETWEEN = (
    _NAMES.where(names.c.key >= bindparam("start"), names.c.key < bindparam("end"))
    .order_by(names.c.key, names.c.entity, names.c.domain)
    .limit(bindparam("limit"))
)


def _attributes_of_values() -> Any:
    """Hop from one attribute to the next in the index, because a million facts may share the value "yes"."""
    wanted = each("keys").subquery()
    start = select(wanted.c.value.label("key"), cast(literal_column("''"), Key).label("attribute"))
    hops = start.cte("hops", recursive=True)
    following = (
        select(facts.c.attribute)
        .where(facts.c.value_key == hops.c.key, facts.c.attribute > hops.c.attribute, IN_FORCE)
        .order_by(facts.c.attribute)
        .limit(literal_column("1"))
    )
    hops = hops.union_all(select(hops.c.key, following.scalar_subquery()).where(hops.c.attribute.is_not(None)))
    return select(hops).where(hops.c.attribute != literal_column("''"))


_ATTRIBUTES_OF_VALUES = _attributes_of_values()


def today() -> str:
    return date.today().isoformat()


class SqlKnowledge:
    def __init__(self, database: Database, faqs: Faqs, wordings: Wordings) -> None:
        self._database = database
        self._faqs = faqs
        self._wordings = wordings
        self._attributes: tuple[int, list[Attribute]] = (-1, [])

    def revision(self) -> int:
        # The date is part of it, because facts begin and end at midnight without a write.
        return int(self._database.scalar(_REVISION)) * 1_000_000 + date.today().toordinal()

    def faq_revision(self) -> int:
        return int(self._database.scalar(_FAQ_REVISION))

    def names(self, keys: Collection[str]) -> list[Name]:
        return _names(self._database.rows(_NAMES_WITH_KEYS, keys=listed(keys), today=today())) if keys else []

    def names_starting(self, prefixes: Collection[str], limit: int) -> list[Name]:
        found: list[Row] = []
        with self._database.connect() as connection:
            for prefix in prefixes:
                bounds = {"start": prefix, "end": prefix + _LAST_CHARACTER, "limit": limit, "today": today()}
                found += connection.execute(_NAMES_BETWEEN, bounds).all()
        return _names(found)

    def facts_of(self, entity: Entity) -> list[Fact]:
        rows = self._database.rows(_FACTS_OF, domain=entity.domain, name=entity.name, today=today())
        return [fact_of(row) for row in sorted(rows, key=itemgetter(4))]

    def attributes_of_values(self, keys: Collection[str]) -> list[tuple[str, str]]:
        rows = self._database.rows(_ATTRIBUTES_OF_VALUES, keys=listed(set(keys)), today=today()) if keys else []
        return [(key, attribute) for key, attribute in rows]

    def facts_with(self, attribute: str, value_key: str | None = None, limit: int | None = None) -> list[Fact]:
        statement = _FACTS_WITH if value_key is None else _FACTS_WITH_VALUE
        rows = self._database.rows(statement.limit(limit), attribute=attribute, key=value_key, today=today())
        return [fact_of(row) for row in rows]

    def attributes(self) -> list[Attribute]:
        revision, (cached_at, attributes) = self.revision(), self._attributes
        if cached_at != revision:
            attributes = self._read_attributes()
            self._attributes = revision, attributes
        return list(attributes)

    def faqs(self) -> list[Faq]:
        return self._faqs.all()

    def _read_attributes(self) -> list[Attribute]:
        samples: dict[str, tuple[str, ...]] = {}
        after = ""
        while rows := self._database.rows(_NEXT_SAMPLES, after=after, today=today()):
            groups = [(name, [row[1] for row in group]) for name, group in groupby(rows, itemgetter(0))]
            # The limit may have cut the last attribute short, so the next read starts with it.
            for after, values in groups[:-1] or groups:
                samples[after] = tuple(dict.fromkeys(values))[:SAMPLES]
        taught = {one.name: (one.questions, tuple(one.labels.items())) for one in self._wordings.all()}
        return [Attribute(name, values, *taught.get(name, ((), ()))) for name, values in samples.items()]


def _names(rows: Sequence[Row]) -> list[Name]:
    return list(dict.fromkeys(Name(key, text, Entity(domain, entity)) for key, text, domain, entity in rows))
