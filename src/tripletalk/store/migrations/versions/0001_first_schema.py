"""The first schema."""

import secrets
import time
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
KEY = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    _create_tables()
    if op.get_bind().dialect.name == "sqlite":
        for kind in ("faq", "description", "reply"):
            _create_fts5_table(kind)
    else:
        op.execute("CREATE INDEX documents_search ON documents USING gin (string_to_array(terms, ' '))")
    first_state = sa.text("INSERT INTO state VALUES (1, 0, 0, 0, 0, 0, 0, FALSE, :key, :identity)")
    op.execute(first_state.bindparams(key=secrets.token_urlsafe(32), identity=secrets.token_hex(6)))
    shipped = sa.text("INSERT INTO versions VALUES (0, NULL, NULL, :report, TRUE, :now)")
    report = {"summary": ["The weights that ship with Tripletalk."]}
    op.execute(shipped.bindparams(sa.bindparam("report", report, sa.JSON()), now=time.time()))


def _create_fts5_table(kind: str) -> None:
    table = f"{kind}_search"
    op.execute(f"CREATE VIRTUAL TABLE {table} USING fts5(terms, content='', tokenize='ascii')")
    op.execute(
        f"CREATE TRIGGER {table}_insert AFTER INSERT ON documents WHEN new.kind = '{kind}' BEGIN "
        f"INSERT INTO {table} (rowid, terms) VALUES (new.id, new.terms); END"
    )
    op.execute(
        f"CREATE TRIGGER {table}_delete AFTER DELETE ON documents WHEN old.kind = '{kind}' BEGIN "
        f"INSERT INTO {table} ({table}, rowid, terms) VALUES ('delete', old.id, old.terms); END"
    )


def _required(name: str, kind: Any, **options: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False, **options)


def _create_tables() -> None:
    op.create_table(
        "changes",
        _required("id", ID, autoincrement=False),
        _required("action", sa.Text()),
        sa.Column("source_id", ID),
        _required("added", ID),
        _required("replaced", ID),
        _required("removed", ID),
        sa.Column("undoes", ID),
        sa.Column("undone_by", ID),
        _required("created_at", sa.Double()),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "documents",
        _required("id", ID),
        _required("kind", KEY),
        _required("owner", ID),
        _required("position", sa.Integer()),
        _required("terms", sa.Text()),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index("documents_by_owner", "documents", ["owner", "kind"])
    op.create_table(
        "entries",
        _required("row", ID, autoincrement=False),
        _required("id", ID),
        _required("kind", KEY),
        _required("digest", KEY),
        _required("body", sa.JSON()),
        sa.Column("source_id", ID),
        _required("shadow", sa.Boolean()),
        _required("origin", ID),
        _required("added_by", ID),
        sa.Column("removed_by", ID),
        sa.PrimaryKeyConstraint("row"),
    )
    op.create_index("entries_by_digest", "entries", ["kind", "digest"])
    op.create_index("entries_by_id", "entries", ["kind", "id"])
    op.create_index(
        "entries_by_removal",
        "entries",
        ["removed_by"],
        sqlite_where=sa.text("removed_by IS NOT NULL"),
        postgresql_where=sa.text("removed_by IS NOT NULL"),
    )
    op.create_table(
        "examples",
        _required("id", ID),
        _required("update_id", ID),
        _required("language", sa.Text()),
        _required("strategy", sa.Text()),
        _required("facts", sa.Text()),
        _required("question", sa.Text()),
        _required("reply", sa.Text()),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index("examples_by_update", "examples", ["update_id"])
    op.create_table(
        "facts",
        _required("id", ID, autoincrement=False),
        _required("domain", KEY),
        _required("entity", KEY),
        _required("attribute", KEY),
        _required("value", sa.Text()),
        sa.Column("value_key", KEY),
        sa.Column("valid_from", KEY),
        sa.Column("valid_until", KEY),
        sa.Column("source_id", ID),
        _required("shadow", sa.Boolean()),
        _required("origin", ID),
        _required("added_by", ID),
        sa.Column("removed_by", ID),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("facts_by_attribute", "facts", ["attribute", "id"])
    op.create_index("facts_by_entity", "facts", ["entity", "domain"])
    op.create_index(
        "facts_by_removal",
        "facts",
        ["removed_by"],
        sqlite_where=sa.text("removed_by IS NOT NULL"),
        postgresql_where=sa.text("removed_by IS NOT NULL"),
    )
    op.create_index("facts_by_value", "facts", ["value_key", "attribute"])
    op.create_table(
        "names",
        _required("key", KEY),
        _required("entity", KEY),
        _required("domain", KEY),
        _required("alias_id", ID, autoincrement=False),
        sa.PrimaryKeyConstraint("key", "entity", "domain", "alias_id"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "removed_facts",
        _required("row", ID),
        _required("id", ID),
        _required("domain", KEY),
        _required("entity", KEY),
        _required("attribute", KEY),
        _required("value", sa.Text()),
        sa.Column("value_key", KEY),
        sa.Column("valid_from", KEY),
        sa.Column("valid_until", KEY),
        sa.Column("source_id", ID),
        _required("shadow", sa.Boolean()),
        _required("origin", ID),
        _required("added_by", ID),
        sa.Column("removed_by", ID),
        sa.PrimaryKeyConstraint("row"),
    )
    op.create_index("removed_facts_by_entity", "removed_facts", ["entity"])
    op.create_table(
        "sources",
        _required("id", ID, autoincrement=False),
        _required("name", sa.Text()),
        _required("options", sa.JSON()),
        sa.Column("fingerprint", sa.Text()),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "state",
        _required("id", ID, autoincrement=False),
        _required("published", ID),
        _required("staged", ID),
        _required("faq_revision", ID),
        _required("last_fact_id", ID),
        _required("last_entry_row", ID),
        _required("active_version", ID),
        _required("held", sa.Boolean()),
        _required("admin_key", sa.Text()),
        _required("identity", sa.Text()),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "turns",
        _required("id", ID),
        _required("conversation_id", KEY),
        _required("message", sa.Text()),
        _required("reply", sa.Text()),
        _required("route", sa.Text()),
        _required("writer", sa.Text()),
        _required("model_version", ID),
        _required("facts", sa.JSON()),
        _required("created_at", sa.Double()),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index("turns_by_age", "turns", ["created_at"])
    op.create_index("turns_by_conversation", "turns", ["conversation_id", "id"])
    op.create_table(
        "unanswered",
        _required("id", ID),
        _required("digest", KEY),
        _required("question", sa.Text()),
        _required("count", ID),
        _required("updated_at", sa.Double()),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index("unanswered_by_digest", "unanswered", ["digest"], unique=True)
    op.create_table(
        "updates",
        _required("id", ID),
        _required("status", KEY),
        _required("stage", sa.Text()),
        _required("progress", sa.Double()),
        _required("options", sa.JSON()),
        _required("losses", sa.JSON()),
        sa.Column("report", sa.JSON(none_as_null=True)),
        sa.Column("version", ID),
        _required("attempts", sa.Integer()),
        _required("due_at", sa.Double()),
        _required("created_at", sa.Double()),
        sa.Column("finished_at", sa.Double()),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index("updates_by_status", "updates", ["status"])
    op.create_table(
        "version_parts",
        _required("version", ID, autoincrement=False),
        _required("name", KEY),
        _required("sha256", sa.Text()),
        _required("data", sa.LargeBinary()),
        sa.PrimaryKeyConstraint("version", "name"),
    )
    op.create_table(
        "versions",
        _required("id", ID, autoincrement=False),
        sa.Column("parent", ID),
        sa.Column("update_id", ID),
        _required("report", sa.JSON()),
        _required("kept", sa.Boolean()),
        _required("created_at", sa.Double()),
        sa.PrimaryKeyConstraint("id"),
    )
