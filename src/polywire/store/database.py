"""Opening the file, and transactions that any number of threads and processes may run."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TypeAlias

from filelock import FileLock, Timeout

from polywire.errors import StoreError
from polywire.progress import log
from polywire.store import schema

Transaction: TypeAlias = sqlite3.Connection

_BUSY_SECONDS = 120
_PAGE_BYTES = 8192  # Five 768-wide vectors fill 94% of such a page; two fill 75% of the default.
_CONNECTION_SETTINGS = """
    PRAGMA foreign_keys = ON;
    PRAGMA synchronous = NORMAL;
    PRAGMA cache_size = -16000;
    PRAGMA journal_size_limit = 67108864;
"""
_EXPLANATIONS = {
    sqlite3.SQLITE_FULL: "cannot grow: the disk is full. What was stored before is intact",
    sqlite3.SQLITE_IOERR: "met a disk error: is the disk full? What was stored before is intact",
    sqlite3.SQLITE_BUSY: "is being written by another process that does not let go",
    sqlite3.SQLITE_NOTADB: "is not a polywire newsroom",
    sqlite3.SQLITE_CORRUPT: "is damaged: restore a backup",
    sqlite3.SQLITE_CANTOPEN: "cannot be opened",
    sqlite3.SQLITE_READONLY: "is read-only",
}


class Database:
    """One newsroom file. Each transaction borrows a connection, so threads can share this."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._idle: list[sqlite3.Connection] = []
        self._closed = False
        # SQLite makes a second writer poll, and a busy one can starve it. Threads queue here.
        self._writer = threading.Lock()
        self._create_file()
        if self._version() < len(schema.MIGRATIONS):
            # SQLite does not wait for a rival when it changes the journal mode.
            with self.working_alone(), self._connection() as db:
                db.executescript(f"PRAGMA page_size = {_PAGE_BYTES}; PRAGMA journal_mode = WAL")
                with self.writing() as transaction:
                    schema.migrate(transaction)

    @contextmanager
    def reading(self) -> Iterator[Transaction]:
        """One consistent view. It neither waits for a writer nor holds one up."""
        with self._connection() as db, db:
            db.execute("BEGIN")
            yield db

    @contextmanager
    def writing(self) -> Iterator[Transaction]:
        """All or nothing. Writers take turns, so keep slow work outside, and do not nest."""
        with self._writer, self._connection() as db, db:
            db.execute("BEGIN IMMEDIATE")
            yield db

    @contextmanager
    def working_alone(self) -> Iterator[None]:
        """Keep other threads and processes from the same long job. Reads and writes go on."""
        lock = FileLock(f"{self.path}-lock")
        try:
            lock.acquire(timeout=1)
        except Timeout:
            log.info("waiting for another update of %s to finish", self.path.name)
            lock.acquire()
        except OSError as error:
            raise StoreError(f"cannot lock {self.path}: {error.strerror}") from error
        try:
            yield
        finally:
            lock.release()

    def copy_to(self, target: Path) -> None:
        """Write a consistent, compact copy into a new or empty file, while others keep working."""
        with self._connection(subject=f"the copy of {self.path}") as db:
            db.execute("VACUUM INTO ?", (str(target),))
        with _explained(target), closing(sqlite3.connect(target)) as copy:
            copy.execute("PRAGMA journal_mode = WAL")

    def close(self) -> None:
        self._closed = True
        while self._idle:
            self._idle.pop().close()

    def _create_file(self) -> None:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            # Feed passwords and reading histories live here.
            self.path.touch(mode=0o600, exist_ok=False)
        except OSError as error:
            if not self.path.is_file():
                raise StoreError(f"cannot create {self.path}: {error.strerror}") from error

    def _version(self) -> int:
        if self.path.stat().st_size == 1:  # SQLite takes such a file for an empty one.
            raise StoreError(f"{self.path} {_EXPLANATIONS[sqlite3.SQLITE_NOTADB]}")
        # A writable connection would fold a leftover log into a file that may not be ours; a
        # read-only one would leave a log beside a file that had none.
        mode = "ro" if Path(f"{self.path}-wal").exists() else "rw"
        address = f"{self.path.as_uri()}?mode={mode}"
        with (
            _explained(self.path),
            closing(sqlite3.connect(address, timeout=_BUSY_SECONDS, uri=True)) as db,
        ):
            try:
                return schema.version_of(db)
            except StoreError as error:
                raise StoreError(f"{self.path} {error}") from None

    @contextmanager
    def _connection(self, subject: str = "") -> Iterator[sqlite3.Connection]:
        if self._closed:
            raise StoreError(f"{self.path} has been closed")
        with _explained(subject or self.path):
            try:
                db = self._idle.pop()
            except IndexError:
                db = sqlite3.connect(
                    self.path, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False
                )
                db.executescript(_CONNECTION_SETTINGS)
            try:
                yield db
            finally:
                self._idle.append(db)
                if self._closed:
                    self.close()


@contextmanager
def _explained(subject: Path | str) -> Iterator[None]:
    """Turn the failures that a user can act on into one line. A mistake in SQL stays what it is."""
    try:
        yield
    except sqlite3.Error as error:
        primary_code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if primary_code not in _EXPLANATIONS:
            raise
        raise StoreError(f"{subject} {_EXPLANATIONS[primary_code]}") from error
