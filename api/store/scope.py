"""One scope: a log and its projections, read without the lock whenever they are already up to date."""

import os
import sqlite3
import sys
import time
from _thread import RLock
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from lorelog.engine import disk
from lorelog.engine.errors import TryAgain
from lorelog.engine.events import Actor
from lorelog.engine.log import Log
from lorelog.projections import files
from lorelog.projections.index import Index
from lorelog.store.database import Database, hold_still, is_broken
from lorelog.store.world import World

if TYPE_CHECKING:
    from lorelog.store.writer import Writer

MOVED_TO = "moved-to"  # left in a project's folder by a link; names the folder that holds its memory now
SYSTEM = Actor("system")

# With more journals than this, a long-lived reader looks at their stamps once a second, and a hook not at all.
FEW_JOURNALS = 200


class Scope:
    """Safe across threads and processes. Take a project before the global scope, and never write within a read."""

    def __init__(self, folder: Path, world: World) -> None:
        self.folder, self.world = folder, world
        self.identity: str | None = None  # of a project, once a caller has named it
        self.log = Log(folder / "log")
        self.database = Database(folder, self.log, world.patience)
        self._threads = RLock()
        self._locked = False
        self._held: Index | None = None
        self._journals_checked = float("-inf")

    @property
    def name(self) -> str:
        return self.folder.name

    def exists(self) -> bool:
        return os.path.isdir(self.log.folder)

    @contextmanager
    def read(self) -> Iterator[Index]:
        """The current state, hand edits included, which holds still for the block. Keep it short: writers wait."""
        with self._using():
            if self._held:
                yield self._held
                return
            if not self._has_content():
                yield self._empty
                return
            index = self.database.snapshot()
            if index is None or not self._is_current(index):
                self._end_snapshot(index)
                from lorelog.store.upkeep import settle

                with self.lock():
                    index = hold_still(settle(self, SYSTEM).index)
            self._held = index
            try:
                yield index
            finally:
                self._held = None
                self._end_snapshot(index)

    @contextmanager
    def write(self, actor: Actor, *, restore: bool = False) -> Iterator["Writer"]:
        """Lock, catch up, take in hand edits, let the block decide and append, then bring the files up to date.

        With `restore`, a missing file is written again and not taken as deleted.
        """
        from lorelog.store.upkeep import finish, record_served, settle

        is_first = not os.path.exists(self.folder)
        with self._using(), self.lock(), self._removed_on_failure() if is_first else nullcontext():
            if self._held:
                raise RuntimeError("a scope cannot be written within its own read or write")
            writer = settle(self, actor, restore=restore)
            self._held = writer.index
            try:
                record_served(writer)
                yield writer
            finally:
                self._held = None
            finish(self, writer)

    @contextmanager
    def lock(self) -> Iterator[None]:
        """The bare lock, for work on the log's files. Reads and writes may be nested in it."""
        with self._threads, ExitStack() as stack:
            if not self._locked:
                disk.make_folder(self.folder)
                stack.enter_context(disk.locked(self.folder / "lock", self.world.patience))
                self.log.roll_back()
                if (self.folder / MOVED_TO).exists():
                    raise TryAgain("The project was linked to another meanwhile", "Run the command again.")
                self._locked = True
                stack.callback(setattr, self, "_locked", False)
            yield

    def close(self) -> None:
        with self._threads:
            self.database.close()

    @contextmanager
    def _using(self) -> Iterator[None]:
        with self._threads:
            outermost = self._held is None
            try:
                yield
            except sqlite3.Error as error:
                if not (outermost and is_broken(error)):
                    raise
                with self.lock():
                    self.database.discard()
                self.world.notify(f"The index of {self.name} was damaged, and is rebuilt from the log.")
                raise TryAgain(f"{self.database.path} was damaged", "Run the command again.") from None
            finally:
                if outermost and sys.platform == "win32":  # where no other process could replace an open file
                    self.database.close()

    @contextmanager
    def _removed_on_failure(self) -> Iterator[None]:
        """A first write that records nothing leaves no project behind."""
        try:
            yield
        except Exception:
            if not any(map(os.path.getsize, self.log.paths())):
                import shutil

                self.database.close()
                lock = self.folder / "lock"  # it goes last, or a newcomer could begin among the remains
                for path in sorted(self.folder.iterdir(), key=lock.__eq__):
                    with suppress(OSError):
                        shutil.rmtree(path) if path.is_dir() else path.unlink()
                with suppress(OSError):
                    self.folder.rmdir()
            raise

    @cached_property
    def _empty(self) -> Index:
        from lorelog.projections.indexing import in_memory

        return in_memory(self.log)

    def _has_content(self) -> bool:
        """Whether there is a log, or a file that someone wrote by hand to begin one."""
        return self.exists() or any(name.endswith((".md", ".sqlite")) for name in disk.names_in(self.folder))

    @staticmethod
    def _end_snapshot(index: Index | None) -> None:
        if index:
            index.db.rollback()

    def _is_current(self, index: Index) -> bool:
        try:
            cursors = {strand: (cursor.segment, cursor.offset) for strand, cursor in index.cursors().items()}
            if cursors != self.log.ends() or index.mark("purging") or index.mark("merging") or files.stale(index):
                return False
            journals = self.journals_due(index)
            if files.touched(self.folder, index, journals=journals) or files.strays(self.folder, journals=journals):
                self._journals_checked = float("-inf")
                return False
            return True
        except (FileNotFoundError, IndexError):  # a writer is rolling back
            return False
        except BaseException:
            self._end_snapshot(index)
            raise

    def journals_due(self, index: Index) -> bool:
        """Whether to look at every journal's stamp now."""
        if not index.value("SELECT 1 FROM pages LIMIT 1 OFFSET ?", FEW_JOURNALS):
            return True
        if self.world.hurried or time.monotonic() < self._journals_checked + 1:
            return False
        self._journals_checked = time.monotonic()
        return True
