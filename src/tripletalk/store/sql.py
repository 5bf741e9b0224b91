"""Small SQL helpers that work on both engines."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import UTC, datetime
from itertools import chain, islice
from typing import Any, TypeVar

from sqlalchemy import ColumnElement, Connection, Row, Select, Table, Text, bindparam, func, or_, select, true
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.functions import FunctionElement

from tripletalk.core.errors import InvalidInput
from tripletalk.store.database import Database
from tripletalk.store.records import Page

T = TypeVar("T")

_ROWS_PER_STATEMENT = 200
_INSERTS = {
    "sqlite": ("?", "INSERT OR IGNORE INTO {} ({}) VALUES {}"),
    "postgresql": ("%s", "INSERT INTO {} ({}) VALUES {} ON CONFLICT DO NOTHING"),
}
_LARGEST_ID = 2**63 - 1


class _JsonItems(FunctionElement[Any]):
    name = "json_each"
    inherit_cache = True


@compiles(_JsonItems, "sqlite")
def _items_in_sqlite(element: _JsonItems, compiler: Any, **options: Any) -> str:
    return f"json_each({compiler.process(element.clauses, **options)})"


@compiles(_JsonItems, "postgresql")
def _items_in_postgres(element: _JsonItems, compiler: Any, **options: Any) -> str:
    return f"json_array_elements_text(CAST({compiler.process(element.clauses, **options)} AS json))"


def each(parameter: str) -> Select:
    """The texts in a parameter made by `listed`: one statement for any number of them."""
    return select(_JsonItems(bindparam(parameter, type_=Text)).table_valued("value").c.value)


def listed(texts: Iterable[str]) -> str:
    return json.dumps([text for text in texts if "\0" not in text], ensure_ascii=False)


def batches(items: Iterable[T], size: int) -> Iterator[list[T]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


def insert_many(connection: Connection, table: Table, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Insert plain values, skipping rows that are there already. Several times faster than `executemany`."""
    mark, template = _INSERTS[connection.dialect.name]
    quoted = ",".join(f'"{column}"' for column in columns)
    for batch in batches(rows, _ROWS_PER_STATEMENT):
        # sqlite3 is slow to bind None and False, so a column of nothing else is written into the statement.
        cells = list(zip(*batch, strict=True))
        marks = [_keyword_for(column) or mark for column in cells]
        bound = zip(*(column for column, used in zip(cells, marks, strict=True) if used == mark), strict=True)
        values = ",".join([f"({','.join(marks)})"] * len(batch))
        connection.exec_driver_sql(template.format(table.name, quoted, values), tuple(chain.from_iterable(bound)))


def _keyword_for(column: tuple[Any, ...]) -> str | None:
    keyword = "NULL" if column[0] is None else "FALSE" if column[0] is False else None
    return keyword if keyword and column.count(column[0]) == len(column) else None


def upsert(connection: Connection, table: Table) -> Any:
    return {"sqlite": sqlite.insert, "postgresql": postgresql.insert}[connection.dialect.name](table)


def scan(connection: Connection, statement: Select, order: ColumnElement[int]) -> Iterator[Row]:
    """Every row, with bounded memory and no cursor left open between batches."""
    last = -1
    while rows := connection.execute(statement.where(order > last).order_by(order).limit(5000)).all():
        yield from rows
        last = rows[-1]._mapping[order]


def page(
    database: Database,
    statement: Select,
    order: ColumnElement[int],
    build: Callable[[Row], T],
    limit: int,
    cursor: str | None,
    newest_first: bool = False,
) -> Page[T]:
    if cursor:
        position = read_cursor(cursor)
        statement = statement.where(order < position if newest_first else order > position)
    rows = database.rows(statement.order_by(order.desc() if newest_first else order).limit(limit + 1))
    following = str(rows[limit - 1]._mapping[order]) if len(rows) > limit else None
    return Page([build(row) for row in rows[:limit]], following)


def read_cursor(cursor: str) -> int:
    if not (cursor.isascii() and cursor.isdigit() and len(cursor) < 19):
        raise InvalidInput("cursor: use the `next` value of the previous page.")
    return int(cursor)


def has_id(column: ColumnElement[int], id: int) -> ColumnElement[bool]:
    """A match on an id from outside, which may be too large for the database."""
    return column == (id if 0 <= id <= _LARGEST_ID else -1)


def mentions(text: str | None, *columns: ColumnElement[Any]) -> ColumnElement[bool]:
    if not text:
        return true()
    # The engines lower only ASCII alike, so the text is also tried as typed.
    return or_(
        *(column.contains(text, autoescape=True) for column in columns),
        *(func.lower(column).contains(text.lower(), autoescape=True) for column in columns),
    )


def digest_of(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=16).hexdigest()


def storable(text: str) -> str:
    """Chat text with what a database would refuse replaced."""
    return text.encode(errors="replace").decode().replace("\0", "\ufffd")


def moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)
