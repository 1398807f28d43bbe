"""After a crash or an accident: setting torn bytes aside, and noticing that the log has lost its end."""

import os
import sqlite3
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING

from lorelog.engine import codec, disk
from lorelog.engine.errors import DamagedLog
from lorelog.engine.events import Actor, Facts
from lorelog.engine.log import REPAIR, Cursor, Log
from lorelog.projections import files, rendering
from lorelog.store.database import transaction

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


def set_aside(scope: "Scope", lines: Iterable[bytes], suffix: str = ".jsonl") -> int:
    """Keep bytes that cannot stay in the log, for a person to look at. Returns how many."""
    path = scope.folder / SET_ASIDE / f"{scope.world.clock():%Y%m%d-%H%M%S}-{os.urandom(4).hex()}{suffix}"
    disk.write_atomically(path, lines)
    if not (size := path.stat().st_size):
        path.unlink()
    return size


def start_over(scope: "Scope", actor: Actor, lost: Iterable[str]) -> "Writer":
    """Index what is left of the log, and record what is lost."""
    from lorelog.store.writer import leave_chain

    leave_chain(scope)  # another machine may hold the lost events, and their places in the chain
    writer = reindex(scope, actor, after_loss=True)
    writer.append("repaired", facts=Facts(lost=tuple(sorted(lost))), actor=Actor("system", actor.via))
    return writer


def reindex(scope: "Scope", actor: Actor, *, after_loss: bool = False) -> "Writer":
    """Make the index anew. A file that is as we wrote it is no hand edit, even if the log now says otherwise.

    `after_loss`, such a file may be the last copy of a note, and is set aside before it is written over.
    """
    from lorelog.store.upkeep import catch_up

    stamps: dict[str, int] = {}
    with suppress(sqlite3.DatabaseError):
        if old := scope.database.open():
            stamps = dict(old.db.execute("SELECT page, stamp FROM pages WHERE stamp IS NOT NULL"))
            if not after_loss and (lost := recover(scope, old.cursors())):  # before the sign of a cut tail is gone
                return start_over(scope, actor, lost)
    scope.database.discard()
    writer = catch_up(scope, actor)
    with transaction(index := writer.index):
        for page, stamp in files.touched(scope.folder, index).items():
            if stamp is not None and stamps.get(page, stamp if after_loss else None) == stamp:
                with open(path := scope.folder / files.file_name(page), "rb") as file:
                    right = rendering.shows(index, page, file)
                if after_loss and not right:
                    set_aside(scope, [path.read_bytes()], f"-{path.name}")
                index.db.execute("REPLACE INTO pages VALUES (?, ?, ?)", (page, stamp, None if right else b"null"))
    return writer
