"""A drive that can fail: it watches every change below a folder, knows what of it is durable, and can refuse calls.

It promises only what POSIX does. A file's bytes last once the file is synced, a name once its folder is, and until
then each may be kept or lost whatever becomes of the others. SQLite is trusted to commit whole transactions.
"""

import builtins
import errno
import io
import os
import sqlite3
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

from lorelog.engine.disk import TEMPORARY
from lorelog.projections import rendering

FOLDER = 0  # in place of an inode
FAILURES = FULL, IO_ERROR, INTERRUPT = "a full disk", "an I/O error", "Ctrl-C"


class Data(NamedTuple):
    bytes: bytes
    mtime: int


class Image(NamedTuple):
    """What a crash leaves: each path, parents first, with its inode and data."""

    label: str
    files: tuple[tuple[str, int, Data | None], ...]
    acknowledged: bool = False


class Drive:
    """All that lies below `root` when it is made counts as durable."""

    def __init__(self, root, vault):
        self.root, self._vault = root, vault
        vault.mkdir(exist_ok=True)
        self._names, self._data, self._lasting_names, self._lasting_data = {}, {}, {}, {}
        self._scan()
        self._lasting_names, self._lasting_data = dict(self._names), dict(self._data)
        self.start = Image("the start", self._image(self._names, self._data))
        self._images, self._room, self.needs = None, None, []

    @contextmanager
    def recording(self):
        """Gives a list, which afterwards has every distinct image that a crash within the block could leave."""
        images, self._images = [], {}
        with self._watching():
            yield images
        self._step("the end", acknowledged=True)
        images += self._images.values()
        self._images = None

    @contextmanager
    def failing(self, room, how):
        """Fail once `room` of the calls in `needs` have been made: with a disk that stays FULL, or just that once."""
        self._room, self._how = room, how
        try:
            with self._watching():
                yield
        finally:
            self._room = None

    def restore(self, image):
        """Put an image in place. Files keep their inodes and times, by which Lorelog tells its own from edits."""
        folders = {path for path, inode, _ in image.files if inode == FOLDER}
        for parent, _, names in os.walk(self.root, topdown=False):
            for name in names:
                os.unlink(f"{parent}/{name}")
            if parent not in folders and parent != str(self.root):
                os.rmdir(parent)
        for path, inode, data in image.files:
            if inode == FOLDER:
                Path(path).mkdir(exist_ok=True)
            else:
                os.link(self._vault / str(inode), path)
                Path(path).write_bytes(data.bytes)
                os.utime(path, ns=(data.mtime, data.mtime))

    @contextmanager
    def _watching(self):
        drive, real_open = self, io.open

        class File(io.FileIO):
            def write(self, data):
                if drive._room == 0 and len(data) > 1 and not vars(self).get("cut"):  # the next call tells why
                    self.cut = True
                    return super().write(data[: len(data) // 2])
                with drive._change("write", self.name):
                    return super().write(data)

        class Connection(sqlite3.Connection):
            def commit(self):
                with drive._change("commit", self.path):
                    super().commit()

            def execute(self, sql, *parameters):
                if self.in_transaction or not sql.startswith(("REPLACE", "INSERT", "UPDATE", "DELETE")):
                    return super().execute(sql, *parameters)
                with drive._change("commit", self.path):
                    return super().execute(sql, *parameters)

        def connect(address, *args, real=sqlite3.connect, **options):
            db = real(address, *args, **options, factory=Connection)
            db.path = str(address).removeprefix("file://").partition("?")[0]
            return db

        def opened(path, mode="r", *args, **options):
            if "b" not in mode or mode == "rb" or not self._holds(path):
                return real_open(path, mode, *args, **options)
            with self._change("create", path, needs_room=not os.path.exists(path)):
                raw = File(os.fspath(path), mode, opener=options.get("opener"))
            return io.BufferedRandom(raw) if "+" in mode else io.BufferedWriter(raw)

        def watched(name, real, needs_room=True):
            def call(path, *args, **options):
                with self._change(name, path, needs_room=needs_room):
                    return real(path, *args, **options)

            return call

        with ExitStack() as stack:
            for owner, name, stand_in in [
                (builtins, "open", opened), (io, "open", opened), (sqlite3, "connect", connect),
                (os, "fsync", self._sync), (os, "fdatasync", self._sync),
                (rendering, "_exchange", watched("swap", rendering._exchange, needs_room=False)),
                *((os, name, watched(name, getattr(os, name))) for name in ("mkdir", "rename", "replace")),
                *((os, name, watched(name, getattr(os, name), needs_room=False)) for name in ("unlink", "rmdir")),
            ]:  # fmt: skip
                stack.enter_context(patch.object(owner, name, stand_in))
            yield

    def _holds(self, path):
        return not isinstance(path, int) and os.fspath(path).startswith(str(self.root))

    @contextmanager
    def _change(self, call, path, *, needs_room=True):
        if not self._holds(path):
            yield
            return
        label = f"{call} {os.path.relpath(path, self.root)}"
        if needs_room and self._room is None:
            self.needs.append(label)
        elif needs_room:
            self._room -= 1
            if self._room == -1 or (self._room < 0 and self._how == FULL):
                raise _error(self._how, call)
        self._step(f"before {label}")
        yield
        self._step(f"after {label}")

    def _sync(self, fd):
        inode = os.fstat(fd).st_ino
        paths = [self.root.parent, self.root, *self.root.rglob("*")]
        if path := next((path for path in paths if path.exists() and path.stat().st_ino == inode), None):
            with self._change("sync", max(path, self.root)):
                if path.is_dir():
                    self._keep_names(str(path))
                elif inode in self._data:
                    self._lasting_data[inode] = self._data[inode]

    def _keep_names(self, folder):
        for path in {*self._names, *self._lasting_names}:
            if os.path.dirname(path) == folder:
                self._lasting_names[path] = inode = self._names.get(path)
                if _is_database(path) and inode:  # its commit was the removal of its journal from this folder
                    self._lasting_data[inode] = self._data[inode]

    def _scan(self):
        self._names, commits = {}, {}
        for parent, _, names in os.walk(self.root):
            self._names[parent] = FOLDER
            for name in (name for name in names if not name.endswith("-journal")):
                status = os.stat(path := f"{parent}/{name}")
                self._names[path] = inode = status.st_ino
                if inode not in self._data:  # a second link keeps the inode from being given to another file
                    os.link(path, self._vault / str(inode))
                    self._data[inode] = self._lasting_data[inode] = Data(b"", status.st_mtime_ns)
                if f"{name}-journal" not in names:
                    with io.FileIO(path) as file:
                        data = Data(file.readall(), status.st_mtime_ns)
                    if _is_database(path) and data != self._data[inode]:
                        commits[path] = data
                    else:
                        self._data[inode] = data
        for path, data in commits.items():
            self._keep_names(os.path.dirname(path))  # SQLite syncs the folder when it has made a journal
            self._data[self._names[path]] = data

    def _step(self, label, acknowledged=False):
        if self._images is not None:
            self._scan()
            for what, names, data in self._outcomes():
                files = self._image(names, data)
                key = tuple(_outline(*file) for file in files)
                if acknowledged or key not in self._images:
                    self._images[key] = Image(f"{label}: {what}", files, acknowledged)

    def _outcomes(self):
        """A kill, and power cuts that lose all that is not durable, all but one thing, one thing, or a part of one."""
        now, lasting = (self._names, self._data), (self._lasting_names, self._lasting_data)
        yield "killed", *now
        yield "all that was not synced is lost", *lasting
        for path in sorted({*now[0], *lasting[0]}):
            name, inode, old = os.path.relpath(path, self.root), now[0].get(path), lasting[0].get(path)
            if inode != old:
                yield f"the change to the name {name} is lost", now[0] | {path: old}, now[1]
                yield f"only the change to the name {name} is kept", lasting[0] | {path: inode}, lasting[1]
            if inode and (new := now[1][inode]) != (old := lasting[1][inode]):
                yield f"the writes to {name} are lost", now[0], now[1] | {inode: old}
                yield f"only the writes to {name} are kept", lasting[0], lasting[1] | {inode: new}
                for how, torn in () if _is_database(path) else _tears(old.bytes, new.bytes):
                    yield f"{name} {how}", now[0], now[1] | {inode: Data(torn, new.mtime)}

    def _image(self, names, data):
        present = {str(self.root.parent)}
        for path in sorted(names):
            if names[path] is not None and os.path.dirname(path) in present:
                present.add(path)
        return tuple((path, names[path], data.get(names[path])) for path in sorted(present)[1:])


def _outline(path, inode, data):
    """What tells one image's file from another's. Nothing reads a temporary file, but it may hold text."""
    return (path, bool(data.bytes)) if path.endswith(TEMPORARY) else (path, inode, data)


def _tears(old, new):
    """What may be left of an append: a first part of it, or its whole length with zeros for blocks never written."""
    if len(new) > len(old) + 8 and new.startswith(old):
        start, end = len(old), len(new)
        middle = (start + end) // 2
        yield "is cut in the middle", new[:middle]
        yield "lacks its last byte", new[:-1]
        yield "is cut after a line", new[: new.rfind(b"\n", start, end - 1) + 1 or end]
        yield "is cut within a character", new[: next((n + 1 for n in range(start, end) if new[n] > 127), end)]
        yield "ends in zeros", new[:middle].ljust(end, b"\0")
        yield "has a hole", old.ljust(middle, b"\0") + new[middle:]


def _is_database(path):
    return path.endswith((".sqlite", ".db"))


def _error(how, call):
    if how == INTERRUPT:
        return KeyboardInterrupt()
    if call != "commit":
        return OSError(errno.ENOSPC if how == FULL else errno.EIO, how)
    error = sqlite3.OperationalError(how)
    error.sqlite_errorcode = sqlite3.SQLITE_FULL if how == FULL else sqlite3.SQLITE_IOERR
    return error
