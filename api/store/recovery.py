"""After a crash or an accident: setting torn bytes aside, and noticing that the log has lost its end."""

import os
import sqlite3
from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from lorelog.engine import codec, disk
from lorelog.engine.errors import DamagedLog
from lorelog.engine.events import Actor, Facts
from lorelog.engine.log import REPAIR, Cursor, Log
from lorelog.projections import files, markdown, rendering
from lorelog.projections.index import Index
from lorelog.projections.indexing import in_memory
from lorelog.projections.parsing import read_header
from lorelog.store.database import set_stamps

if TYPE_CHECKING:
    from lorelog.store.scope import Scope
    from lorelog.store.writer import Writer

SET_ASIDE = "set-aside"


def recover(scope: "Scope", cursors: Mapping[str, Cursor]) -> list[str]:
    """End each strand at a whole operation. Returns the events that the index had taken in and that were torn."""
    log, lost = scope.log, []
    for strand in sorted({*log.strands(), *cursors}):
        torn, cursor = log.unfinished(strand), cursors.get(strand)
        if torn and _lacks_only_its_newline(log, strand):
            torn = None
        if cursor and cursor.hash and not holds(log, strand, cursor):
            if not (torn and _is_last_read(log, strand, torn, cursor)):
                raise DamagedLog(cut_short(log, strand, cursor), REPAIR)
            lost.append(cursor.hash)
        if torn:
            if size := set_aside(scope, (line for _, _, line in log.lines(strand, torn))):
                where = log.where(strand, torn.segment, torn.offset)
                scope.world.notify(f"{where} was torn by an interrupted write: {size:,} bytes are set aside.")
            log.cut(strand, torn)
        log.secure(strand)
    return lost


def holds(log: Log, strand: str, cursor: Cursor) -> bool:
    """Whether the event before a cursor is still there."""
    try:
        with open(log.path(strand, cursor.segment), "rb") as file:
            read = file.read(cursor.offset)
    except FileNotFoundError:
        return False
    line = read[read.rfind(b"\n", 0, -1) + 1 :]
    return (
        len(read) == cursor.offset and line.endswith(codec.END) and b'"hash":"%s"' % str(cursor.hash).encode() in line
    )


def cut_short(log: Log, strand: str, cursor: Cursor) -> str:
    path = log.path(strand, cursor.segment)
    return f"{path} was cut short or changed: the index is ahead of it, at event {cursor.hash} (seq {cursor.seq})"


def _is_last_read(log: Log, strand: str, torn: Cursor, cursor: Cursor) -> bool:
    """Whether the torn bytes end in a part of the last event that the index took in, so that no whole one is gone."""
    last = b""
    for _, _, last in log.lines(strand, torn):  # noqa: B007
        pass
    seq = last.partition(b',"seq":')[2].partition(b',"clock"')
    return bool(last) and not last.endswith(b"\n") and (not seq[1] or seq[0] == b"%d" % cursor.seq)


def _lacks_only_its_newline(log: Log, strand: str) -> bool:
    """Keep an operation that is whole but for the newline, which some editors strip."""
    segment = log.segments(strand)[-1]
    with open(log.path(strand, segment), "r+b") as file:
        last = file.read().rpartition(b"\n")[2]
        try:
            if codec.decode(last + b"\n").more:
                return False
        except codec.BadLine:
            return False
        file.write(b"\n")
        disk.flush(file)
    return True


def is_half_written(index: Index, page: str, file: BinaryIO) -> bool:
    """Whether a page's file is what an interrupted append of ours leaves, and so no hand edit.

    It still names its earlier position, and goes on past that with a part of the new text, or zeros in place of it.
    """
    file.seek(0)
    first, chunks = file.readline(4096), rendering.render(index, page)
    header, _, title = next(chunks).partition(b"\n")
    if first.rstrip() == header or (position := read_header(first.decode(errors="replace"))) is None:
        return False
    for chunk in chain([title], chunks):
        read = file.read(len(chunk))
        if not chunk.startswith(read) and any(found not in (0, ours) for found, ours in zip(read, chunk, strict=False)):
            return False
    base = None if file.read(1) else index.page_at(page, position)
    return bool(base and file.tell() > len(first + title + "".join(markdown.pieces(base[0])).encode()))


def set_aside(scope: "Scope", lines: Iterable[bytes]) -> int:
    """Keep bytes that cannot stay in the log, for a person to look at. Returns how many."""
    disk.write_atomically(path := _aside(scope, ".jsonl"), lines)
    if not (size := path.stat().st_size):
        path.unlink()
    return size


def _aside(scope: "Scope", suffix: str) -> Path:
    return scope.folder / SET_ASIDE / f"{scope.world.clock():%Y%m%d-%H%M%S}-{os.urandom(4).hex()}{suffix}"


def shelve_pages(scope: "Scope") -> dict[str, Path]:
    """Before the log is found to have lost events, set aside the files that we wrote. Returns where each is now.

    One may be the last copy of a note. Left in place, it would pass for a hand edit after a crash.
    """
    stamps, found = _stamps(scope), files.touched(scope.folder, in_memory(scope.log))
    ours = [page for page, stamp in found.items() if stamp is not None and stamps.get(page, stamp) == stamp]
    if stamps and (index := scope.database.open()):  # first, since a missing journal with a stamp reads as forgotten
        set_stamps(index, [(page, None, b"null") for page in ours])
        disk.sync_folder(scope.folder)
    shelved = {}
    for page in ours:
        path = rendering.path_of(scope.folder, page)
        disk.make_folder(scope.folder / SET_ASIDE)
        shelved[page] = path.replace(_aside(scope, f"-{path.name}"))
    for folder in (SET_ASIDE, files.JOURNALS, ""):
        with suppress(FileNotFoundError):
            disk.sync_folder(scope.folder / folder)
    return shelved


def start_over(scope: "Scope", actor: Actor, lost: Iterable[str], shelved: Mapping[str, Path]) -> "Writer":
    """Index what is left of the log and record what is lost. Of the `shelved` files, those stay that show more."""
    from lorelog.store.upkeep import catch_up
    from lorelog.store.writer import leave_chain

    leave_chain(scope)  # another machine may hold the lost events, and their places in the chain
    scope.database.discard()
    writer = catch_up(scope, actor)
    writer.append("repaired", facts=Facts(lost=tuple(sorted(lost))), actor=Actor("system", actor.via))
    for page, path in shelved.items():
        if _shows(writer.index, page, path):
            path.unlink()
    return writer


def reindex(scope: "Scope", actor: Actor) -> "Writer":
    """Make the index anew. A file that is as we wrote it is no hand edit, even if the log now says otherwise."""
    from lorelog.store.upkeep import catch_up

    with suppress(sqlite3.DatabaseError):  # before the sign of a cut tail is gone
        if (old := scope.database.open()) and (lost := recover(scope, old.cursors())):
            return start_over(scope, actor, lost, shelve_pages(scope))
    stamps = _stamps(scope)
    scope.database.discard()
    index = (writer := catch_up(scope, actor)).index
    ours = [(page, stamp) for page, stamp in files.touched(scope.folder, index).items() if stamps.get(page) == stamp]
    right = {page for page, _ in ours if _shows(index, page, rendering.path_of(scope.folder, page))}
    set_stamps(index, [(page, stamp, None if page in right else b"null") for page, stamp in ours])
    return writer


def _stamps(scope: "Scope") -> dict[str, int]:
    with suppress(sqlite3.DatabaseError):
        if index := scope.database.open():
            return dict(index.db.execute("SELECT page, stamp FROM pages WHERE stamp IS NOT NULL"))
    return {}


def _shows(index: Index, page: str, path: Path) -> bool:
    with open(path, "rb") as file:
        return rendering.shows(index, page, file)
