"""The index's file: opening it, noticing that it was replaced or broken, and throwing it away.

It uses SQLite's rollback journal. Readers then need no write access, and no old page outlives a transaction.
"""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from lorelog.engine import disk
from lorelog.engine.log import Log
from lorelog.projections import markdown, schema
from lorelog.projections.index import Index
from lorelog.projections.search import terms

INDEX_FILE = "index.sqlite"
VERSION = (schema.VERSION * 1000 + terms.VERSION) * 1000 + markdown.RENDERER


def is_broken(error: sqlite3.Error) -> bool:
    """Whether the file itself is at fault, and not the disk or another process."""
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB) or str(error).startswith(
        ("no such table", "Could not decode", "unsupported file format", "vtable constructor failed")
    )


class Database:
    def __init__(self, folder: Path, log: Log, patience: float) -> None:
        self.path = f"{folder}{os.sep}{INDEX_FILE}"
        self._folder, self._log, self._patience = folder, log, patience
        self._index: Index | None = None
        self._inode = 0

    def open(self) -> Index | None:
        """The index as it is on disk now. None if it is missing, or was made by another version."""
        try:
            inode = os.stat(self.path).st_ino
            if self._index is None or inode != self._inode:
                self._connect(inode)
        except FileNotFoundError:
            self.close()
        return self._index if self._index and self._index.value("PRAGMA user_version") == VERSION else None

    def snapshot(self) -> Index | None:
        """As `open`, for a caller without the scope's lock. It holds still until it is rolled back."""
        # Were it replaced just now, SQLite would take the new file's journal for this one's, and remove it.
        with disk.guarded(self._folder, alone=False):
            return (index := self.open()) and hold_still(index)

    def create(self) -> Index:
        """An empty index in place of any other. It counts once the caller has set its `user_version`."""
        from lorelog.projections.indexing import create_tables

        self.discard()
        with disk.open_private(self.path, "x") as file:
            inode = os.fstat(file.fileno()).st_ino
        index = self._connect(inode)
        create_tables(index.db)
        return index

    def _connect(self, inode: int) -> Index:
        self.close()
        address = Path(self.path).as_uri() + "?mode=rw"  # a reader must never create the file
        try:
            db = sqlite3.connect(address, self._patience, isolation_level=None, check_same_thread=False, uri=True)
        except sqlite3.OperationalError:
            os.stat(self.path)
            raise
        self._index, self._inode = Index(db, self._log), inode
        db.executescript("PRAGMA synchronous = NORMAL; PRAGMA temp_store = MEMORY; PRAGMA cache_size = -65536")
        return self._index

    def discard(self) -> None:
        """Needs the scope's lock. Other processes keep the old file until they next look."""
        self.close()
        with disk.guarded(self._folder, alone=True):
            for path in (self.path, f"{self.path}-journal"):
                with suppress(FileNotFoundError):
                    os.unlink(path)
        disk.sync_folder(self._folder)  # it must not come back after a power cut, over a log that has changed since

    def close(self) -> None:
        if self._index:
            self._index.db.close()
        self._index = None


def hold_still(index: Index) -> Index:
    """Begin a transaction and take SQLite's lock, which BEGIN alone leaves until the first read."""
    index.db.execute("BEGIN")
    try:
        index.value("PRAGMA user_version")
    except BaseException:
        index.db.rollback()
        raise
    return index


@contextmanager
def transaction(index: Index) -> Iterator[None]:
    """All of the block's writes to the index, or none."""
    index.db.execute("BEGIN IMMEDIATE")
    try:
        yield
        index.db.commit()
    except BaseException:
        index.db.rollback()
        raise


def set_stamps(index: Index, rows: list[tuple[str, int | None, bytes | None]]) -> None:
    """Record for each page the stamp of its file, and what that does not show yet."""
    if rows:
        with transaction(index):
            index.db.executemany("REPLACE INTO pages VALUES (?, ?, ?)", rows)
