"""Bringing a page's file up to date, with no more writing than its changes need and never over an unread save."""

import mmap
import os
import sys
import time
from collections.abc import Iterable, Iterator
from itertools import chain, groupby, islice, pairwise
from operator import itemgetter
from pathlib import Path
from typing import BinaryIO

import msgspec

from lorelog.engine import disk
from lorelog.engine.errors import DamagedLog
from lorelog.engine.events import NOTES
from lorelog.engine.items import Item
from lorelog.projections import files, markdown
from lorelog.projections.index import Index
from lorelog.projections.schema import IN_PAGE_ORDER, ITEM_COLUMNS, to_item

SPLICE_FROM_BYTES = 32 * 1024  # smaller files are simply written anew
_CHUNK = 1 << 20

# Replace the bytes from one offset to another.
Splice = tuple[int, int, bytes]


class SavedMeanwhile(Exception):
    """The file is no longer the one that was taken in."""


def render(index: Index, page: str) -> Iterator[bytes]:
    """The bytes of a page's file."""
    yield (markdown.header(index.position(page)) + markdown.title(page)).encode()
    pieces = _pieces(index, page)
    while chunk := "".join(islice(pieces, 1000)):
        yield chunk.encode()


def _pieces(index: Index, page: str) -> Iterator[str]:
    """As `markdown.pieces`, in half the time: of all but the first item of a section, only the text is needed."""
    sql = f"SELECT section, session, topic, text, n FROM items WHERE page = ? ORDER BY {IN_PAGE_ORDER}"
    previous = None
    for _, rows in groupby(index.db.execute(sql, (page,)), itemgetter(0, 1, 2)):
        [first] = index.select("n = ?", next(rows)[4])
        yield markdown.piece(previous, first)
        yield from markdown.run(first.text, map(itemgetter(3), rows))  # noqa: B031
        previous = first


def path_of(folder: Path, page: str) -> Path:
    if page != NOTES and not files.is_day(page):
        raise DamagedLog(f"The log names a page {page!r} that cannot exist", "Run `lorelog verify`.")
    return folder / files.file_name(page)


def write_all(index: Index, folder: Path) -> list[Path]:
    """Write every page into some other folder."""
    paths = {page: path_of(folder, page) for page in (NOTES, *index.days())}
    for page, path in paths.items():
        disk.write_atomically(path, render(index, page))
    return list(paths.values())


def shows(index: Index, page: str, file: BinaryIO) -> bool:
    """Whether the file holds exactly the page's bytes."""
    return all(file.read(len(chunk)) == chunk for chunk in render(index, page)) and not file.read(1)


def update(index: Index, folder: Path, page: str) -> int | None:
    """Make the file show the page, and return its new stamp. The caller syncs the folder before it records that."""
    path = path_of(folder, page)
    expected, packed = index.db.execute("SELECT stamp, unshown FROM pages WHERE page = ?", (page,)).fetchone()
    if files.stamp(path) != expected:
        raise SavedMeanwhile
    if page != NOTES and not next(index.select("page = ? LIMIT 1", page), None):
        path.unlink(missing_ok=True)
        return None
    unshown = msgspec.json.decode(packed)
    if unshown is not None and expected is not None and path.stat().st_size >= SPLICE_FROM_BYTES:
        with open(path, "r+b") as file:
            if files.stamp_of(os.fstat(file.fileno())) != expected:
                raise SavedMeanwhile
            splices = _splices(index, page, unshown, file)
            if splices and _only_appends(splices, file):
                return _append(file, path, *splices)
        if splices:
            return _replace(path, _spliced(path, splices), expected)
    return _replace(path, render(index, page), expected)


def _splices(index: Index, page: str, unshown: list[int], file: BinaryIO) -> list[Splice] | None:
    """The edits that bring the file up to date, header first. None if a place cannot be found for certain."""
    listed = ",".join(map(str, unshown))
    rows = index.db.execute(f"SELECT {ITEM_COLUMNS}, current FROM versions WHERE n IN ({listed})").fetchall()
    gaps: dict[tuple[Item | None, Item | None], tuple[list[Item], list[Item]]] = {}
    for item, current in sorted(((to_item(row[:-1]), row[-1]) for row in rows), key=lambda pair: pair[0].order):
        around = _neighbour(index, item, "<", listed), _neighbour(index, item, ">", listed)
        gaps.setdefault(around, ([], []))[current].append(item)

    splices = [(0, len(file.readline()), markdown.header(index.position(page)).encode())]
    with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        for (before, after), (gone, come) in gaps.items():
            old, new = (_run(before, [*items, after] if after else items) for items in (gone, come))
            start = data.find(old) if after else len(data) - len(old)
            if start < splices[-1][1] or (after and data.find(old, start + 1) >= 0):
                return None
            splices.append((start, start + len(old), new))
    return splices


def _neighbour(index: Index, item: Item, side: str, skipped: str) -> Item | None:
    order = IN_PAGE_ORDER if side == ">" else IN_PAGE_ORDER.replace(",", " DESC,") + " DESC"
    where = f"page = ? AND ({IN_PAGE_ORDER}) {side} (?, ?, ?, ?, ?) AND n NOT IN ({skipped}) ORDER BY {order} LIMIT 1"
    return next(index.select(where, item.page, *item.order), None)


def _run(before: Item | None, items: list[Item]) -> bytes:
    return "".join(markdown.piece(previous, item) for previous, item in pairwise([before, *items]) if item).encode()


def _only_appends(splices: list[Splice], file: BinaryIO) -> bool:
    (_, header_size, header), *rest = splices
    return len(header) == header_size and [start for start, _, _ in rest] == [os.fstat(file.fileno()).st_size]


def _append(file: BinaryIO, path: Path, header: Splice, tail: Splice) -> int:
    """Add to the end in place. The header goes last: naming a note that the file lacks would read as its deletion."""
    end, _, added = tail
    file.seek(0)
    old_header = file.readline()
    try:
        with open(path, "ab") as appender:
            if not os.path.sameopenfile(file.fileno(), appender.fileno()):
                raise SavedMeanwhile
            appender.write(added)
            disk.flush(appender)
    except OSError:
        file.truncate(end)
        raise
    if file.seek(0, os.SEEK_END) != end + len(added) or file.seek(0) or file.readline() != old_header:
        raise SavedMeanwhile
    file.seek(0)
    file.write(header[2])
    disk.flush(file)
    return _stamp_as_ours(file.fileno() if os.utime in os.supports_fd else path, end + len(added))


def _spliced(path: Path, splices: list[Splice]) -> Iterator[bytes]:
    with open(path, "rb") as file:
        for start, end, new in chain(splices, [(size := os.fstat(file.fileno()).st_size, size, b"")]):
            while chunk := file.read(max(0, min(_CHUNK, start - file.tell()))):
                yield chunk
            yield new
            file.seek(end)


def _replace(path: Path, chunks: Iterable[bytes], expected: int | None) -> int:
    disk.make_folder(path.parent)
    with disk.staged(path, chunks) as new:
        stamp = _stamp_as_ours(new, new.stat().st_size)
        if files.stamp(path) != expected:
            raise SavedMeanwhile
        if expected is None or not _exchange(new, path):
            os.replace(new, path)
        elif files.stamp(new) != expected:  # a save slipped in after the check, and we hold it: give it back
            _exchange(new, path)
            raise SavedMeanwhile
    return stamp


def _stamp_as_ours(file: Path | int, size: int) -> int:
    """Date the file a little back, so that even a save within the same clock tick changes its stamp."""
    os.utime(file, ns=(then := time.time_ns() - 50_000_000, then))
    status = os.stat(file)
    if status.st_size != size:
        raise SavedMeanwhile
    return files.stamp_of(status)


def _exchange(one: Path, other: Path) -> bool:
    """Swap two files in one step, where the system can."""
    if sys.platform == "win32":
        return False
    import ctypes

    libc, swap, here = ctypes.CDLL(None), 2, -100  # RENAME_EXCHANGE or RENAME_SWAP, and AT_FDCWD
    if hasattr(libc, "renameat2"):
        return bool(libc.renameat2(here, bytes(one), here, bytes(other), swap) == 0)
    return hasattr(libc, "renamex_np") and libc.renamex_np(bytes(one), bytes(other), swap) == 0
