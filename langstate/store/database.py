"""The database file: opening it, and transactions from any thread."""

import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from pathlib import Path
from uuid import uuid4

from langstate.errors import Forbidden, StorageError
from langstate.people import Person, Role, local_user
from langstate.review.settings import Settings
from langstate.store.tables import Tables

APPLICATION_ID = 0x4C535452  # "LSTR", in the file's header
VERSION = 1  # how many migrations there are; kept in the file's user_version

_PATIENCE = 30  # seconds to wait for another writer


class Database:
    def __init__(self, path: Path, in_memory: bool = False) -> None:
        self.path = path
        # Connections share a database in memory by its name, and it goes with the last of them.
        self._address = f"file:/{uuid4().hex}?vfs=memdb" if in_memory else path.as_uri()
        self._idle: list[sqlite3.Connection] = []
        self._turn = threading.Lock()  # this process's writers queue here, and need not poll
        self._settings: dict[int, Settings] = {}
        self._closed = threading.Event()
        self.person = local_user()
        try:
            self._prepare()
        except BaseException:
            self.close()
            raise

    def acting_as(self, person: Person) -> "Database":
        """The same database, within what that person's role allows."""
        limited = copy(self)
        limited.person = person
        return limited

    def require(self, least: Role) -> None:
        """Roles are enforced here, and every write passes through it."""
        if not self.person.may(least):
            raise Forbidden(f"That takes the role of {least}, and yours is {self.person.role}.")

    @contextmanager
    def reading(self) -> Iterator[Tables]:
        """One consistent snapshot, however long it is held."""
        with self._connection() as db:
            db.execute("BEGIN")
            yield Tables(db, self._settings)

    @contextmanager
    def writing(self, least: Role = "admin") -> Iterator[Tables]:
        """A transaction that is on disk when the block ends, or leaves no trace."""
        self.require(least)
        with self._turn, self._connection() as db:
            _when_free(db, "BEGIN IMMEDIATE")
            yield Tables(db, self._settings)
            db.commit()

    def copy_to(self, path: Path) -> None:
        """One consistent snapshot, while others go on writing."""
        self.require("admin")
        with self._connection() as db:
            db.execute("VACUUM INTO ?", [str(path)])

    def erase_remnants(self) -> None:
        """Deleted rows are overwritten in the file, but linger in the write-ahead log."""
        with self._connection() as db:
            db.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        self._closed.set()
        while self._idle:
            self._idle.pop().close()

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        try:
            db = self._take()
            try:
                yield db
            finally:
                db.rollback()
                self._idle.append(db)
                if self._closed.is_set():
                    self.close()
        except sqlite3.DatabaseError as error:
            raise storage_error(self.path, error) from error

    def _take(self) -> sqlite3.Connection:
        try:
            return self._idle.pop()
        except IndexError:
            connection = sqlite3.connect(
                self._address, uri=True, timeout=5, isolation_level=None, check_same_thread=False
            )
        try:
            for pragma in ("synchronous = FULL", "foreign_keys = ON", "secure_delete = ON"):
                connection.execute(f"PRAGMA {pragma}")
        except sqlite3.Error:
            connection.close()
            raise
        return connection

    def _prepare(self) -> None:
        with self._connection() as db:
            application, version, used = db.execute(
                "SELECT *, (SELECT count(*) FROM sqlite_schema)"
                " FROM pragma_application_id, pragma_user_version"
            ).fetchone()
            if used and application != APPLICATION_ID:
                raise StorageError(
                    f"{self.path} is another program's database. Choose another file."
                )
            if version > VERSION:
                raise StorageError(
                    f"{self.path} is from a newer LangState Review. Upgrade to open it."
                )
            _when_free(db, "PRAGMA journal_mode = WAL")
            if version < VERSION:
                from langstate.store.migrations import migrate  # sqlite-utils loads pandas

                _when_free(db, "BEGIN IMMEDIATE")  # also keeps two processes from migrating at once
                migrate(db)
                db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
                db.execute(f"PRAGMA user_version = {VERSION}")
                db.commit()


def storage_error(where: object, error: sqlite3.DatabaseError) -> StorageError:
    full = getattr(error, "sqlite_errorname", "") in ("SQLITE_FULL", "SQLITE_IOERR_WRITE")
    why = "the disk is full, or refuses to be written to. Make room on it" if full else error
    return StorageError(f"{where}: {why}.")


def _when_free(db: sqlite3.Connection, statement: str) -> None:
    """Poll for the lock: SQLite's own wait backs off, and sleeps through the gaps of an import."""
    deadline = time.monotonic() + _PATIENCE
    db.execute("PRAGMA busy_timeout = 0")
    try:
        while True:
            try:
                db.execute(statement)
                return
            except sqlite3.OperationalError as error:
                if (
                    error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY
                    or time.monotonic() > deadline
                ):
                    raise
                time.sleep(0.001)
    finally:
        db.execute("PRAGMA busy_timeout = 5000")
