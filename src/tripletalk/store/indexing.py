"""Writing and deleting rows together with their names and their searchable text."""

import json
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, bindparam, delete, select

from tripletalk.core.names import is_alias, name_keys
from tripletalk.core.values import is_prose
from tripletalk.store.pairs import FactRow
from tripletalk.store.schema import documents, entries, facts, names
from tripletalk.store.sql import each, insert_many, listed
from tripletalk.store.terms import terms_of

_NAME_COLUMNS = ("key", "entity", "domain", "alias_id")
_DOCUMENT_COLUMNS = ("kind", "owner", "position", "terms")


class EntryRow(NamedTuple):
    row: int
    id: int
    kind: str
    digest: str
    body: dict[str, Any]
    source_id: int | None
    shadow: bool
    origin: int
    added_by: int


class Batch:
    """Rows to insert. All computing is done on creation, before the caller takes the write lock."""

    def __init__(self, fact_rows: Sequence[FactRow], entry_rows: Sequence[EntryRow]) -> None:
        self._facts = fact_rows
        self._entries = [row._replace(body=json.dumps(row.body, ensure_ascii=False)) for row in entry_rows]  # type: ignore[arg-type]
        real = [row for row in fact_rows if not row.shadow]
        self._names = sorted(_own_names({(row.entity, row.domain) for row in real}) + _aliases(real))
        texts = [("description", row.id, 0, row.value) for row in real if is_prose(row.value)]
        texts += [text for row in entry_rows if not row.shadow for text in _texts_of(row)]
        self._documents = [(*place, " ".join(terms_of(text))) for *place, text in texts]

    def insert(self, connection: Connection) -> None:
        insert_many(connection, facts, FactRow._fields, self._facts)
        insert_many(connection, entries, EntryRow._fields, self._entries)
        insert_many(connection, names, _NAME_COLUMNS, self._names)
        insert_many(connection, documents, _DOCUMENT_COLUMNS, self._documents)


def drop_facts(connection: Connection, rows: Sequence[FactRow]) -> None:
    connection.execute(delete(facts).where(facts.c.id.in_([row.id for row in rows])))
    described = [row.id for row in rows if is_prose(row.value)]
    connection.execute(delete(documents).where(documents.c.kind == "description", documents.c.owner.in_(described)))

    subjects = {(row.entity, row.domain) for row in rows}
    remaining = select(facts.c.entity, facts.c.domain).where(facts.c.entity.in_(each("entities")), ~facts.c.shadow)
    subjects -= set(map(tuple, connection.execute(remaining, {"entities": listed({name for name, _ in subjects})})))
    if unused := _own_names(subjects) + _aliases(rows):
        one_name = delete(names).where(*(names.c[column] == bindparam(f"{column}_") for column in _NAME_COLUMNS))
        parameters = [f"{column}_" for column in _NAME_COLUMNS]
        connection.execute(one_name, [dict(zip(parameters, name, strict=True)) for name in unused])


def drop_entry_documents(connection: Connection, rows: Any) -> None:
    """`rows` is a list of entry rows, or a query for them."""
    connection.execute(delete(documents).where(documents.c.kind != "description", documents.c.owner.in_(rows)))


def _own_names(subjects: Iterable[tuple[str, str]]) -> list[tuple[str, str, str, int]]:
    return [(key, entity, domain, 0) for entity, domain in subjects for key in name_keys(entity)]


def _aliases(rows: Sequence[FactRow]) -> list[tuple[str, str, str, int]]:
    aliasing = set(filter(is_alias, {row.attribute for row in rows}))
    aliases = (row for row in rows if row.attribute in aliasing)
    return [(key, row.entity, row.domain, row.id) for row in aliases for key in name_keys(row.value)]


def _texts_of(entry: EntryRow) -> list[tuple[str, int, int, str]]:
    if entry.kind == "faq":
        return [("faq", entry.row, place, question) for place, question in enumerate(entry.body["questions"])]
    messages = enumerate(entry.body["messages"]) if entry.kind == "dialogue" else ()
    return [("reply", entry.row, place, one["content"]) for place, one in messages if one["role"] == "assistant"]
