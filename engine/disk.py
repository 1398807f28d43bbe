"""Private files, durable writes and the OS lock."""

import os
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from lorelog.engine.errors import Busy, TryAgain

TEMPORARY = ".lorelog-tmp"

if sys.platform == "win32":
    import msvcrt

    def _try_lock(fd: int) -> None:
        msvcrt.locking(fd, msvcrt.LK_NBLCK, 1)

    def _sync(fd: int) -> None:
        os.fsync(fd)

    def sync_folder(folder: Path) -> None:
        """Windows cannot open a folder, and NTFS journals its entries."""

    @contextmanager
    def guarded(folder: Path, *, alone: bool) -> Iterator[None]:
        """Windows lets nobody remove a file that is open."""
        yield

else:
    import fcntl

    def _try_lock(fd: int) -> None:
        fcntl.flock(fd, fcntl.LOCK_EX | fcntl.LOCK_NB)

    def _sync(fd: int) -> None:
        if sys.platform == "darwin":
            fcntl.fcntl(fd, fcntl.F_FULLFSYNC)  # plain fsync stops at the drive's cache there
        else:
            os.fdatasync(fd)

    def sync_folder(folder: Path) -> None:
        fd = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(fd)
        finally:
            os.close(fd)

    @contextmanager
    def guarded(folder: Path, *, alone: bool) -> Iterator[None]:
        """Keep those who are opening a folder's files apart from one who removes them. Hold it only for a moment."""
        fd = os.open(folder, os.O_RDONLY)
        try:
            fcntl.flock(fd, fcntl.LOCK_EX if alone else fcntl.LOCK_SH)
            yield
        finally:
            os.close(fd)


def flush(file: BinaryIO) -> None:
    """Return once what was written to the file would survive a power cut."""
    file.flush()
    _sync(file.fileno())


def make_folder(folder: Path) -> None:
    """Create a folder and its parents, durably and for the owner alone."""
    if not folder.is_dir():
        make_folder(folder.parent)
        folder.mkdir(0o700, exist_ok=True)
        sync_folder(folder.parent)


def open_private(path: Path | str, mode: str) -> BinaryIO:
    """Open a binary file that, if new, only the owner can read."""
    return open(path, mode + "b", opener=lambda name, flags: os.open(name, flags, 0o600))  # type: ignore[return-value]


def names_in(folder: Path | str) -> list[str]:
    """What a folder holds, sorted; nothing if it does not exist."""
    try:
        return sorted(os.listdir(folder))
    except FileNotFoundError:
        return []


@contextmanager
def staged(path: Path, chunks: Iterable[bytes]) -> Iterator[Path]:
    """A synced temporary file beside `path`, which is removed afterwards unless it was renamed."""
    temporary = path.with_name(f".{path.name}.{os.urandom(4).hex()}{TEMPORARY}")
    try:
        with open_private(temporary, "x") as file:
            file.writelines(chunks)
            flush(file)
        yield temporary
    finally:
        with suppress(FileNotFoundError):
            os.unlink(temporary)


def write_atomically(path: Path, chunks: Iterable[bytes]) -> None:
    """After a crash the file has all of its old bytes or all of the new."""
    make_folder(path.parent)
    with staged(path, chunks) as temporary:
        os.replace(temporary, path)
    sync_folder(path.parent)


@contextmanager
def locked(path: Path, patience: float) -> Iterator[None]:
    """Hold an OS lock, which ends with the process. Raises `Busy` after `patience` seconds of waiting."""
    deadline, pause = time.monotonic() + patience, 0.0005
    with open_private(path, "a") as file:
        while True:
            try:
                _try_lock(file.fileno())
                break
            except (BlockingIOError, PermissionError):
                if time.monotonic() >= deadline:
                    raise Busy(f"Another process holds {path}", "Try again when it has finished.") from None
                time.sleep(pause)
                pause = min(pause * 1.5, 0.01)
        if not os.fstat(file.fileno()).st_nlink:
            raise TryAgain(f"{path} was removed meanwhile", "Run the command again.")
        yield
