"""What the holder of a scope's lock does before and after it writes, so that nothing ever has to be started."""

import os
import sqlite3
from typing import TYPE_CHECKING

from lorelog.diagnostics import diagnose
from lorelog.engine import disk
from lorelog.engine.errors import Busy, InvalidInput
from lorelog.engine.events import NOTES, Actor
from lorelog.projections import files, rendering
from lorelog.projections.index import Index
from lorelog.projections.indexing import take_in
from lorelog.store import held, spool
from lorelog.store.database import VERSION, is_broken, set_stamps, transaction
from lorelog.store.writer import Writer

if TYPE_CHECKING:
    from lorelog.store.scope import Scope

HURRIED_BYTES = 1024 * 1024  # the most log that a hook catches up on by itself
_SAVES_IN_A_ROW = 5  # after so many, a file that keeps being saved is left for the next command


def settle(scope: "Scope", actor: Actor, *, restore: bool = False) -> Writer:
    """Recover from any crash, take in new events and hand edits, and bring every projection up to date."""
    for folder in (scope.folder, scope.folder / files.JOURNALS):
        for name in disk.names_in(folder):
            if name.endswith(disk.TEMPORARY):
                (folder / name).unlink()
    writer = catch_up(scope, actor)
    held.remove_recorded(writer)
    if writer.index.mark("merging"):
        from lorelog.store.merging import merge

        merge(writer)
        writer.index.set_mark("merging", None)
    unreadable = _take_in_edits(writer, restore)
    return finish(scope, writer, unreadable=unreadable)


def catch_up(scope: "Scope", actor: Actor) -> Writer:
    """Bring the index level with the log."""
    index = scope.database.open()
    cursors = index.cursors() if index else {}
    ends = scope.log.ends()
    if index and ends == {strand: (cursor.segment, cursor.offset) for strand, cursor in cursors.items()}:
        return Writer(scope, index, actor)
    backlog = scope.log.size() - sum(cursor.bytes for cursor in cursors.values())
    if scope.world.hurried and backlog > HURRIED_BYTES:
        raise Busy(f"The index of {scope.name} is far behind its log", "Any lorelog command brings it up to date.")

    from lorelog.store.recovery import recover, shelve_pages, start_over

    if lost := recover(scope, cursors):
        return start_over(scope, actor, lost, shelve_pages(scope))
    anew = index is None
    index = index or scope.database.create()
    with transaction(index):
        take_in(index, scope.world.tracking("Indexing", scope.log.read(cursors), backlog))
        index.db.execute(f"PRAGMA user_version = {VERSION}")
    diagnose("caught up", scope=scope.name, bytes=backlog, anew=anew)
    return Writer(scope, index, actor)


def record_served(writer: Writer) -> None:
    """Turn the notes that hooks and the MCP server have spooled into events."""
    for actor, facts in spool.spooled(writer.scope.folder):
        if not next(writer.index.events(group=facts.group), None):  # a crash may have kept the file
            writer.append("recalled", facts=facts, actor=actor)


def finish(scope: "Scope", writer: Writer, *, unreadable: frozenset[str] = frozenset()) -> Writer:
    """Write the files that are stale, then carry out any purge that the log calls for."""
    try:
        for _ in range(_SAVES_IN_A_ROW):
            if _render(scope, writer.index, [page for page in files.stale(writer.index) if page not in unreadable]):
                break
            unreadable = _take_in_edits(writer, restore=False, quiet=True)
    except (OSError, sqlite3.OperationalError) as error:  # the log has it all, so the operation stands
        if isinstance(error, sqlite3.Error) and is_broken(error):
            scope.database.discard()
            return catch_up(scope, writer.actor)
        scope.world.notify(f"The files of {scope.name} are behind its log ({error}). The next command tries again.")
        return writer
    if writer.index.mark("purging"):
        from lorelog.store.erasure import erase

        if erase(scope, writer.index):
            return settle(scope, writer.actor)
    return writer


def _render(scope: "Scope", index: Index, pages: list[str]) -> bool:
    """Returns False if someone saved one of the files meanwhile."""
    stamps = {}
    try:
        for page in pages:
            was_link = (path := rendering.path_of(scope.folder, page)).is_symlink()
            try:
                stamps[page] = rendering.update(index, scope.folder, page)
            except rendering.SavedMeanwhile:
                continue
            if was_link and not path.is_symlink():  # written through, its text would lie out of a purge's reach
                scope.world.notify(f"{path} was a link, and is now a file of its own. Link to it from the other place.")
    finally:
        # A stamp for a file that a power cut could still take away would read as a deletion.
        for folder in {rendering.path_of(scope.folder, page).parent for page in stamps}:
            if folder.exists():
                disk.sync_folder(folder)
        set_stamps(index, [(page, stamp, None) for page, stamp in stamps.items()])
    return len(stamps) == len(pages)


def _take_in_edits(writer: Writer, restore: bool, quiet: bool = False) -> frozenset[str]:
    """Record what was done to the files. Returns the pages whose files cannot be read, and so stay as they are."""
    scope, index = writer.scope, writer.index
    touched, strays = files.touched(scope.folder, index), files.strays(scope.folder)
    if not touched and not strays:
        return frozenset()
    from lorelog.store import intake

    stale = set(files.stale(index))
    deleted = [page for page, stamp in touched.items() if stamp is None and page != NOTES and page not in stale]
    journals = scope.folder / files.JOURNALS
    if restore or not journals.is_dir() or (len(deleted) > 1 and not any(journals.glob("*.md"))):
        deleted = []  # losing them all at once is an accident or a clean-up, and not a wish to forget
    rows: list[tuple[str, int | None, bytes | None]] = []
    unreadable = set()
    for page, stamp in touched.items():
        try:
            if page in deleted:
                intake.deleted(writer, page)
            rows.append((page, *(_take_in_file(writer, page) if stamp is not None else (None, b"null"))))
        except InvalidInput as error:
            unreadable.add(page)
            if not quiet:
                scope.world.notify(str(error))
    set_stamps(index, rows)
    for path in strays:
        try:
            intake.stray(writer, path)
        except InvalidInput as error:
            if not quiet:
                scope.world.notify(str(error))
    return frozenset(unreadable)


def _take_in_file(writer: Writer, page: str) -> tuple[int | None, bytes | None]:
    """Returns the stamp of the bytes that were read, and whether the file must be written anew."""
    from lorelog.store import intake, recovery

    path = rendering.path_of(writer.scope.folder, page)
    try:
        with open(path, "rb") as file:
            stamp = files.stamp_of(os.fstat(file.fileno()))
            if not files.resized(writer.index, page, stamp) and rendering.shows(writer.index, page, file):
                return stamp, None
            if not recovery.is_half_written(writer.index, page, file):
                file.seek(0)
                intake.edited(writer, page, file)
    except FileNotFoundError:  # an editor is between removing the file and renaming its new one
        return None, b"null"
    except (PermissionError, IsADirectoryError) as error:
        if error.filename != str(path):
            raise
        raise InvalidInput(f"Cannot read {path}: {error.strerror}", "It is left as it is until it can be.") from None
    return stamp, b"null"
