"""Checking one scope's log and projections, and mending them without rehashing anything."""

import sqlite3
from contextlib import suppress
from typing import TYPE_CHECKING

from lorelog.engine import codec, disk
from lorelog.engine.checking import Findings, Problem, check, intact_runs
from lorelog.engine.events import NOTES, Actor
from lorelog.engine.fold import outcomes
from lorelog.engine.log import GAP, Log
from lorelog.projections import files, rendering
from lorelog.projections.index import Index
from lorelog.store import recovery

if TYPE_CHECKING:
    from lorelog.store.scope import Scope

UNREAD = "it has an edit that cannot be taken in"


def check_log(scope: "Scope") -> Findings:
    """Needs the lock, and comes before any catching up: an index ahead of its log is the one sign of a cut tail."""
    log, size = scope.log, scope.log.size() + 1
    found = check(log, lambda done: scope.world.progress("Verifying", min(done, size - 1), size))
    scope.world.progress("Verifying", size, size)
    with suppress(sqlite3.DatabaseError):  # a broken index proves nothing
        for strand, cursor in index.cursors().items() if (index := scope.database.open()) else ():
            if cursor.hash and cursor.hash not in found.ids:
                found.missing.add(cursor.hash)
                if strand not in found.damaged:
                    what = f"the log was cut short: the index is ahead of it, at event {cursor.seq} ({cursor.hash[:8]})"
                    found.problems.append(Problem(log.path(strand, cursor.segment), what))
            elif not found.problems and not recovery.holds(log, strand, cursor):
                scope.database.discard()  # the event is whole but has moved, as after an editor's change of line ends
                break
    return found


def check_projections(scope: "Scope", index: Index) -> list[Problem]:
    """Compare the index with a plain fold of the log, and the files with the index."""
    entries = scope.world.tracking("Comparing", scope.log.read(), scope.log.size())
    replayed = {id: item and hash(item) for id, item in outcomes(entry.event for entry in entries)}
    wrong = [item.id for item in index.select("1") if replayed.pop(item.id, None) != hash(item)]
    wrong += [id for id, live in replayed.items() if live is not None]
    if wrong:
        return [Problem(scope.database.path, f"it differs from a replay of the log at item {wrong[0][:8]}")]
    if (verdict := index.value("PRAGMA quick_check")) != "ok":
        return [Problem(scope.database.path, " ".join(verdict.split()))]
    problems, unread = [], files.touched(scope.folder, index)
    for page in (NOTES, *index.days()):
        with suppress(OSError), open(scope.folder / files.file_name(page), "rb") as file:
            if rendering.shows(index, page, file):
                continue
        what = UNREAD if page in unread else "it differs from a replay of the log"
        problems.append(Problem(str(scope.folder / files.file_name(page)), what))
    return problems


def repair_log(scope: "Scope", found: Findings, actor: Actor) -> None:
    """Keep every intact event, set the rest aside, and record what is lost. Needs the lock."""
    log, shelved = scope.log, recovery.shelve_pages(scope)
    for strand in sorted(found.damaged):
        rejected: list[bytes] = []
        runs = [[line for _, line in run] for run in intact_runs(log, strand, rejected)]
        recovery.set_aside(scope, rejected)
        _rewrite(log, strand, runs)
    again = check(log)
    recovery.start_over(scope, actor, (found.missing | again.missing) - again.ids, shelved)


def _rewrite(log: Log, strand: str, runs: list[list[bytes]]) -> None:
    """Give each run a strand. The old one is replaced last, so a crash leaves events twice and never loses one."""
    own: list[bytes] = []
    for run in runs:
        first = codec.decode(run[0])
        name = f"{first.chain}-{first.hash[:8]}" if first.prev else first.chain
        if run is not runs[-1]:
            disk.write_atomically(log.folder / name / GAP, [])
        if name == strand:
            own = run
        else:
            disk.write_atomically(log.folder / name / "000001.jsonl", run)
    disk.write_atomically(log.folder / strand / "000001.jsonl", own)
    for segment in log.segments(strand):
        if segment > 1 or not own:
            (log.folder / strand / f"{segment:06}.jsonl").unlink()
    disk.sync_folder(log.folder / strand)
