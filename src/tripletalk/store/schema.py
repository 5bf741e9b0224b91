"""The tables. `docs/storage.md` explains how `added_by` and `removed_by` make a write appear in one step."""

from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    ColumnElement,
    Double,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    and_,
    or_,
    select,
    text,
)

metadata = MetaData()

Id = BigInteger().with_variant(Integer(), "sqlite")
# Byte order on both engines, which prefix searches need.
Key = Text().with_variant(Text(collation="C"), "postgresql")


def _required(name: str, kind: Any) -> Column[Any]:
    return Column(name, kind, nullable=False)


def _assigned_id(name: str = "id") -> Column[Any]:
    return Column(name, Id, primary_key=True, autoincrement=False)


def _counted_table(name: str, *parts: Any) -> Table:
    """A table whose ids are never used twice."""
    return Table(name, metadata, Column("id", Id, primary_key=True), *parts, sqlite_autoincrement=True)


def _provenance() -> list[Column[Any]]:
    """A `shadow` is not knowledge. It is what a source last said, where another writer's word stands instead."""
    return [
        Column("source_id", Id),
        _required("shadow", Boolean),
        _required("origin", Id),  # The change that first wrote the row; `added_by` may be an undo.
        _required("added_by", Id),
        Column("removed_by", Id),
    ]


def _fact_columns() -> list[Column[Any]]:
    return [
        *(_required(name, Key) for name in ("domain", "entity", "attribute")),
        _required("value", Text),
        *(Column(name, Key) for name in ("value_key", "valid_from", "valid_until")),
        *_provenance(),
    ]


def _removal_index(table: str) -> Index:
    removed = text("removed_by IS NOT NULL")
    return Index(f"{table}_by_removal", "removed_by", sqlite_where=removed, postgresql_where=removed)


state = Table(
    "state",
    metadata,
    _assigned_id(),
    *(_required(name, Id) for name in ("published", "staged", "faq_revision", "last_fact_id", "last_entry_row")),
    _required("active_version", Id),
    _required("held", Boolean),
    _required("admin_key", Text),
    _required("identity", Text),  # Names the search index, so that two databases never share one.
)

changes = Table(
    "changes",
    metadata,
    _assigned_id(),
    _required("action", Text),
    Column("source_id", Id),
    *(_required(name, Id) for name in ("added", "replaced", "removed")),
    Column("undoes", Id),
    Column("undone_by", Id),
    _required("created_at", Double),
)

sources = Table(
    "sources",
    metadata,
    _assigned_id(),
    _required("name", Text),
    _required("options", JSON),
    Column("fingerprint", Text),
)

facts = Table(
    "facts",
    metadata,
    _assigned_id(),
    *_fact_columns(),
    Index("facts_by_entity", "entity", "domain"),
    Index("facts_by_attribute", "attribute", "id"),
    Index("facts_by_value", "value_key", "attribute"),
    _removal_index("facts"),
)

removed_facts = Table(
    "removed_facts",
    metadata,
    Column("row", Id, primary_key=True),
    _required("id", Id),
    *_fact_columns(),
    Index("removed_facts_by_entity", "entity"),
)

names = Table(
    "names",
    metadata,
    *(Column(name, Key, primary_key=True) for name in ("key", "entity", "domain")),
    _assigned_id("alias_id"),  # The fact that gives the alias, or 0 for the entity's own name.
    sqlite_with_rowid=False,
)

# FAQs, passages, dialogues, gate tests and wordings. An edit adds a `row` and keeps the `id`.
entries = Table(
    "entries",
    metadata,
    _assigned_id("row"),
    _required("id", Id),
    _required("kind", Key),
    _required("digest", Key),
    _required("body", JSON),
    *_provenance(),
    Index("entries_by_id", "kind", "id"),
    Index("entries_by_digest", "kind", "digest"),
    _removal_index("entries"),
)

# Searchable text. `owner` is a fact's id or an entry's row.
documents = _counted_table(
    "documents",
    _required("kind", Key),
    _required("owner", Id),
    _required("position", Integer),
    _required("terms", Text),
    Index("documents_by_owner", "owner", "kind"),
)

turns = _counted_table(
    "turns",
    _required("conversation_id", Key),
    *(_required(name, Text) for name in ("message", "reply", "route", "writer")),
    _required("model_version", Id),
    _required("facts", JSON),
    _required("created_at", Double),
    Index("turns_by_conversation", "conversation_id", "id"),
    Index("turns_by_age", "created_at"),
)

unanswered = _counted_table(
    "unanswered",
    _required("digest", Key),
    _required("question", Text),
    _required("count", Id),
    _required("updated_at", Double),
    Index("unanswered_by_digest", "digest", unique=True),
)

updates = _counted_table(
    "updates",
    _required("status", Key),
    _required("stage", Text),
    _required("progress", Double),
    _required("options", JSON),
    _required("losses", JSON),
    Column("report", JSON(none_as_null=True)),
    Column("version", Id),
    _required("attempts", Integer),
    _required("due_at", Double),  # When a queued update may start, or when a running one's lease ends.
    _required("created_at", Double),
    Column("finished_at", Double),
    Index("updates_by_status", "status"),
)

examples = _counted_table(
    "examples",
    _required("update_id", Id),
    *(_required(name, Text) for name in ("language", "strategy", "facts", "question", "reply")),
    Index("examples_by_update", "update_id"),
)

versions = Table(
    "versions",
    metadata,
    _assigned_id(),
    Column("parent", Id),
    Column("update_id", Id),
    _required("report", JSON),
    _required("kept", Boolean),  # False once its weights are gone. The row stays, to link its descendants.
    _required("created_at", Double),
)

version_parts = Table(
    "version_parts",
    metadata,
    _assigned_id("version"),
    Column("name", Key, primary_key=True),
    _required("sha256", Text),
    _required("data", LargeBinary),
)

published = select(state.c.published).scalar_subquery()


def current(table: Table) -> ColumnElement[bool]:
    """Rows as of the last published change, shadows included."""
    return and_(table.c.added_by <= published, or_(table.c.removed_by.is_(None), table.c.removed_by > published))


def live(table: Table) -> ColumnElement[bool]:
    return and_(current(table), ~table.c.shadow)
