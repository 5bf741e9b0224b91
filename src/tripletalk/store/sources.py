"""Sources: the files and feeds that knowledge comes from, with what each remembers."""

from typing import Any

from sqlalchemy import Connection, Row, func, insert, select, update

from tripletalk.store.checks import check_text
from tripletalk.store.database import Database
from tripletalk.store.records import Page, Source, WriteOptions
from tripletalk.store.schema import sources
from tripletalk.store.sql import page


class Sources:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, name: str) -> Source | None:
        return next(map(_source, self._database.rows(select(sources).where(sources.c.name == name))), None)

    def page(self, limit: int = 100, cursor: str | None = None) -> Page[Source]:
        return page(self._database, select(sources), sources.c.id, _source, limit, cursor)


def source_id_for(connection: Connection, name: str | None) -> int | None:
    """The source's id, or the one it will get. Only for the holder of the knowledge lock."""
    if name is None:
        return None
    check_text("source", name, 4096)
    known = connection.scalar(select(sources.c.id).where(sources.c.name == name))
    return known or (connection.scalar(select(func.max(sources.c.id))) or 0) + 1


def remember_source(connection: Connection, source_id: int | None, options: WriteOptions) -> None:
    if source_id is None:
        return
    values: dict[str, Any] = {"fingerprint": options.fingerprint}
    if options.source_options is not None:
        values["options"] = options.source_options
    if not connection.execute(update(sources).where(sources.c.id == source_id).values(values)).rowcount:
        connection.execute(insert(sources).values({"id": source_id, "name": options.source, "options": {}, **values}))


def _source(row: Row) -> Source:
    return Source(row.name, row.options, row.fingerprint)
