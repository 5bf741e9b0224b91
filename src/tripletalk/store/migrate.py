"""Bringing a database to the current schema, once, however many processes start together."""

import sqlite3
from contextlib import closing
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory

from tripletalk.core.errors import Conflict
from tripletalk.store.database import Database, Sqlite

MIGRATIONS = Path(__file__).with_name("migrations")
_WAIT_SECONDS = 600


def migrate(database: Database, folder: Path = MIGRATIONS) -> None:
    config = Config()
    config.set_main_option("script_location", str(folder).replace("%", "%%"))
    scripts = ScriptDirectory.from_config(config)
    if revision_of(database) == scripts.get_current_head():
        return
    with database.exclusive(_WAIT_SECONDS) as write:
        revision = revision_of(database)
        if revision and revision not in {script.revision for script in scripts.walk_revisions()}:
            raise Conflict("The database was written by a newer Tripletalk. Upgrade, or restore a backup.")
        if revision and revision != scripts.get_current_head() and isinstance(database, Sqlite):
            _copy(database.path, database.path.with_name(f"tripletalk-schema-{revision}.db"))
        with write() as connection:
            config.attributes["connection"] = connection
            command.upgrade(config, "head")


def revision_of(database: Database) -> str | None:
    with database.connect() as connection:
        return MigrationContext.configure(connection).get_current_revision()


def _copy(source: Path, target: Path) -> None:
    target.touch(mode=0o600)
    with closing(sqlite3.connect(source)) as original, closing(sqlite3.connect(target)) as copy:
        original.backup(copy)
