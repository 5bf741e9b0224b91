"""Connections, transactions and locks. Most of what differs between SQLite and PostgreSQL is here."""

import json
import logging
import sqlite3
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import filelock
from sqlalchemy import URL, Connection, Executable, Row, create_engine, event, exc, make_url

from tripletalk.core.errors import InvalidInput, Unavailable
from tripletalk.core.settings import Settings

logger = logging.getLogger(__name__)

Transactions = Callable[[], AbstractContextManager[Connection]]

BUSY_SECONDS = 30
_IMPORT_RUNNING = "Another change to the knowledge is still being written. Try again when it has finished."
_CACHE_KB = 4000
_IMPORT_CACHE_KB = 64_000  # Each batch of an import rewrites much of the value index.
_PAST_A_LIMIT = "54000"
_LOCK_NUMBER = int.from_bytes(b"triple")


class Database(ABC):
    begin_write: str
    begin_snapshot: str

    def __init__(self, url: URL, **connect_args: Any) -> None:
        # Autocommit makes a read one round trip. Transactions are begun explicitly.
        self.engine = create_engine(
            url,
            isolation_level="AUTOCOMMIT",
            skip_autocommit_rollback=True,
            connect_args=connect_args,
            json_serializer=partial(json.dumps, ensure_ascii=False),
            hide_parameters=True,
            pool_size=10,
            max_overflow=20,
            pool_timeout=10,
        )
        self._local_lock = threading.Lock()

    @contextmanager
    def connect(self) -> Iterator[Connection]:
        try:
            with self.engine.connect() as connection:
                yield connection
        except (exc.DataError, UnicodeEncodeError, OverflowError) as error:
            raise InvalidInput("A number is too large, or text holds a NUL character or broken Unicode.") from error
        except (exc.OperationalError, exc.InterfaceError, exc.TimeoutError) as error:
            if getattr(getattr(error, "orig", None), "sqlstate", None) == _PAST_A_LIMIT:
                raise InvalidInput("A name is too long for the database's index. Shorten it.") from error
            logger.warning("The database failed: %s", getattr(error, "orig", error))
            raise Unavailable(_explain(error)) from error

    def rows(self, statement: Executable, **parameters: Any) -> Sequence[Row]:
        with self.connect() as connection:
            return connection.execute(statement, parameters).all()

    def scalar(self, statement: Executable, **parameters: Any) -> Any:
        with self.connect() as connection:
            return connection.scalar(statement, parameters)

    @contextmanager
    def snapshot(self) -> Iterator[Connection]:
        """Reads that all see the same moment."""
        with self.connect() as connection, _transaction(connection, self.begin_snapshot):
            yield connection

    @contextmanager
    def write(self, flush: bool = True) -> Iterator[Connection]:
        """One transaction. Without `flush`, it survives a crash but perhaps not a power cut."""
        with self.connect() as connection, _transaction(connection, self.begin_write):
            yield connection

    @contextmanager
    def exclusive(self, wait: float = BUSY_SECONDS) -> Iterator[Transactions]:
        """The lock of the one knowledge writer, across processes. Its transactions fail if the lock is lost."""
        with _holding(self._local_lock, wait, _IMPORT_RUNNING), self._shared_lock(wait) as transactions:
            yield transactions

    def close(self) -> None:
        self.engine.dispose()

    @abstractmethod
    def _shared_lock(self, wait: float) -> AbstractContextManager[Transactions]: ...

    @abstractmethod
    def scrub(self) -> None:
        """Rewrite the files, so that deleted text is no longer in them."""


class Sqlite(Database):
    begin_write = "BEGIN IMMEDIATE"
    begin_snapshot = "BEGIN"

    def __init__(self, path: Path) -> None:
        super().__init__(URL.create("sqlite", database=str(path)), timeout=BUSY_SECONDS)
        self.path = path
        # Threads queue here, because SQLite's own waiting polls and would let an import starve them.
        self._writers = threading.Lock()
        event.listen(self.engine, "connect", _configure_sqlite)

    @contextmanager
    def write(self, flush: bool = True) -> Iterator[Connection]:
        with self.connect() as connection, self._write_on(connection, flush):
            yield connection

    @contextmanager
    def _write_on(self, connection: Connection, flush: bool = True) -> Iterator[Connection]:
        with _holding(self._writers, BUSY_SECONDS, "The database is busy. Try again shortly."):
            connection.exec_driver_sql(f"PRAGMA synchronous = {'FULL' if flush else 'NORMAL'}")
            with _transaction(connection, self.begin_write):
                yield connection

    @contextmanager
    def _shared_lock(self, wait: float) -> Iterator[Transactions]:
        try:
            held = filelock.FileLock(f"{self.path}.lock").acquire(timeout=wait)
        except filelock.Timeout:
            raise Unavailable(_IMPORT_RUNNING) from None
        with held, self.connect() as connection:
            connection.exec_driver_sql(f"PRAGMA cache_size = -{_IMPORT_CACHE_KB}")
            try:
                yield partial(self._write_on, connection)
            finally:
                connection.exec_driver_sql(f"PRAGMA cache_size = -{_CACHE_KB}")

    def scrub(self) -> None:
        with self._writers, self.connect() as connection:
            connection.exec_driver_sql("VACUUM")
            if connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").one().busy:
                raise Unavailable("The text is deleted, but a long read keeps it in the log file. Erase it again.")


class Postgres(Database):
    begin_write = "BEGIN"
    begin_snapshot = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"

    def __init__(self, url: URL) -> None:
        super().__init__(
            url.set(drivername="postgresql+psycopg"), connect_timeout=3, tcp_user_timeout=10_000, client_encoding="utf8"
        )

    @contextmanager
    def _shared_lock(self, wait: float) -> Iterator[Transactions]:
        with self.connect() as connection:
            try:
                with _transaction(connection, self.begin_write):
                    connection.exec_driver_sql(f"SET LOCAL lock_timeout = {max(1, int(wait * 1000))}")
                    connection.exec_driver_sql(f"SELECT pg_advisory_lock({_LOCK_NUMBER})")
            except exc.OperationalError as error:
                if error.connection_invalidated:
                    raise
                raise Unavailable(_IMPORT_RUNNING) from None
            try:
                yield partial(_transaction, connection, self.begin_write)
            finally:
                if not connection.invalidated:
                    connection.exec_driver_sql(f"SELECT pg_advisory_unlock({_LOCK_NUMBER})")

    def scrub(self) -> None:
        with self.connect() as connection:
            connection.exec_driver_sql("VACUUM")


def open_database(settings: Settings) -> Database:
    if settings.database_url:
        address = settings.database_url.get_secret_value()
        if not address.startswith(("postgresql://", "postgres://", "postgresql+psycopg://")):
            raise InvalidInput("TRIPLETALK_DATABASE_URL must look like postgresql://user:password@host/database.")
        return Postgres(make_url(address))
    settings.data.mkdir(mode=0o700, parents=True, exist_ok=True)
    return _open_sqlite(settings.data / "tripletalk.db")


def _open_sqlite(path: Path) -> Sqlite:
    database = Sqlite(path)
    # The first connection switches the file to WAL. SQLite fails at once, without waiting, if two do that together.
    with filelock.FileLock(f"{path}.opening.lock").acquire(poll_interval=0.005):
        # Closing any descriptor of an open database would drop this process's locks on it.
        if not path.exists():
            path.touch(mode=0o600)
        with database.connect():
            return database


def _configure_sqlite(connection: sqlite3.Connection, _: object) -> None:
    for pragma in ("journal_mode = WAL", "journal_size_limit = 67108864", f"cache_size = -{_CACHE_KB}"):
        connection.execute(f"PRAGMA {pragma}")


@contextmanager
def _transaction(connection: Connection, begin: str) -> Iterator[Connection]:
    connection.exec_driver_sql(begin)
    try:
        yield connection
        connection.exec_driver_sql("COMMIT")
    except BaseException:
        if not connection.invalidated:
            connection.connection.rollback()
        raise


@contextmanager
def _holding(lock: threading.Lock, wait: float, refusal: str) -> Iterator[None]:
    if not lock.acquire(timeout=wait):
        raise Unavailable(refusal)
    try:
        yield
    finally:
        lock.release()


def _explain(error: Exception) -> str:
    """The cause without the driver's text, which names hosts and users."""
    cause = str(getattr(error, "orig", "")).lower()
    if "disk is full" in cause or "no space left" in cause:
        return "The database's disk is full. Free some space and try again."
    if "disk i/o error" in cause:
        return "The database's disk cannot be written. It may be full."
    return "The database is not available. Try again shortly."
