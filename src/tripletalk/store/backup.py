"""Backups. One is a SQLite file whichever engine it came from, so restoring also moves between engines."""

import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from sqlalchemy import Connection, Table, delete, exc, func, insert, select, tuple_, update

from tripletalk.core.errors import Conflict, InvalidInput, Unavailable
from tripletalk.store.database import Sqlite
from tripletalk.store.migrate import migrate, revision_of
from tripletalk.store.schema import changes, entries, facts, metadata, state, turns, updates, version_parts
from tripletalk.store.store import Store


def back_up(store: Store, path: Path) -> None:
    """Everything but the admin key, as of one moment. The service may keep running."""
    if path.exists():
        raise Conflict(f"{path} exists already. Choose another name.")
    with _scratch_file(path.parent) as partial:
        with closing(Sqlite(partial)) as copy:
            migrate(copy)
            with store.database.snapshot() as source, copy.write() as target:
                _replace_all(source, target)
        partial.chmod(0o600)
        partial.rename(path)


def restore(store: Store, path: Path, replace: bool = False) -> None:
    """All or nothing. Servers on this database must be stopped, because they cache by version and change number."""
    if not path.is_file():
        raise InvalidInput(f"There is no file {path}.")
    with _scratch_file(None) as scratch, closing(Sqlite(shutil.copyfile(path, scratch))) as backup:
        _check_is_backup(backup, path)
        migrate(backup)
        with store.ledger.paused() as write:
            in_use = any(store.database.rows(select(t).limit(1)) for t in (facts, entries, changes, turns, updates))
            if in_use and not replace:
                raise Conflict("The database is not empty. Use --replace to overwrite all that it holds.")
            with suppress(Unavailable):
                store.search.purge()
            with backup.snapshot() as source, write() as target:
                _replace_all(source, target)


def _check_is_backup(backup: Sqlite, path: Path) -> None:
    with suppress(exc.DatabaseError, Unavailable), backup.connect() as connection:
        if connection.exec_driver_sql("PRAGMA quick_check").scalar() == "ok" and revision_of(backup):
            return
    raise InvalidInput(f"{path} is not a whole Tripletalk backup.")


@contextmanager
def _scratch_file(folder: Path | None) -> Iterator[Path]:
    try:
        scratch = tempfile.TemporaryDirectory(dir=folder, prefix=".tripletalk-")
    except OSError as error:
        raise InvalidInput(f"Cannot write in {folder}: {error.strerror}.") from error
    with scratch as name:
        yield Path(name, "backup.db")


def _replace_all(source: Connection, target: Connection) -> None:
    for table in metadata.sorted_tables:
        if table is not state:
            target.execute(delete(table))
            _copy_rows(source, target, table)
    own = {"admin_key": state.c.admin_key, "identity": secrets.token_hex(6)}
    target.execute(update(state).values({**source.execute(select(state)).one()._asdict(), **own}))


def _copy_rows(source: Connection, target: Connection, table: Table) -> None:
    key = list(table.primary_key)
    remaining = first = select(table).order_by(*key).limit(1 if table is version_parts else 5000)
    while rows := source.execute(remaining).all():
        target.execute(insert(table), [row._asdict() for row in rows])
        remaining = first.where(tuple_(*key) > tuple_(*(rows[-1]._mapping[column] for column in key)))
    if target.dialect.name == "postgresql" and (counter := table.autoincrement_column) is not None:
        sequence = func.pg_get_serial_sequence(table.name, counter.name)
        target.execute(select(func.setval(sequence, func.coalesce(func.max(counter), 0) + 1, False)))
