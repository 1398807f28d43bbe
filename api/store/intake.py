"""Hand edits become events. A file that cannot be read raises `InvalidInput`, and is left as it is."""

import os
import time
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from msgspec.structs import replace

from lorelog.engine import disk, items
from lorelog.engine.errors import Busy, InvalidInput
from lorelog.engine.events import NOTES, Actor, Change, Facts
from lorelog.engine.items import REVERTED, Item
from lorelog.engine.records import Record
from lorelog.engine.secrets import mask
from lorelog.projections import documents, files, markdown, rendering
from lorelog.projections.arranging import arranged
from lorelog.projections.outline import Section, own_sections
from lorelog.projections.parsing import read_header
from lorelog.projections.reconciling import PURGED, Buffer, reconcile
from lorelog.store import held
from lorelog.store.saves import WHOLE_FILE, buffer_of
from lorelog.store.writer import Writer

SAVE_SECONDS = 0.1  # how long an editor may take from emptying or removing a file to having written it
HURRIED_BYTES = 1024 * 1024


def edited(writer: Writer, page: str, file: BinaryIO) -> None:
    """A page's file differs from its rendering. It is written anew afterwards."""
    path, status = Path(file.name), os.fstat(file.fileno())
    _refuse_if_hurried(writer, path, status.st_size)
    text = documents.read_text(file, _limit(writer, page, status.st_size))
    if not text.endswith("\n"):
        _let_save_finish(status)
    if files.stamp(path) != files.stamp_of(status):
        return  # rendering notices the later save, and hands it back
    position = read_header(text)
    base = None if position is None else writer.index.page_at(page, position)
    if position is None or base is None:
        _take_additions(writer, page, path, text)
        return
    shown, purged = base
    if not _is_cut_off(writer, page, text, shown):
        _take_changes(writer, page, path, text, position, Buffer({item.id: item for item in shown}, set(), (), purged))
    elif shown:
        writer.world.notify(f"{path} breaks off as after a crash, and is restored. Delete only whole lines.")


def deleted(writer: Writer, page: str) -> None:
    """A journal's file that we wrote has been deleted. If it is saved again, that amends this."""
    path = rendering.path_of(writer.scope.folder, page)
    _let_save_finish(path.parent.stat())
    if not path.exists() and (changes := [items.forget(item) for item in writer.index.items(page)]):
        _record(writer, "edited", changes, page=page, base=writer.index.position(page), counts={WHOLE_FILE: 1})
        writer.world.notify(f"{path} was deleted, so that day is forgotten. `lorelog undo` brings it back.")


def stray(writer: Writer, path: Path) -> None:
    """Some other Markdown file lies in the scope's folder. Its text moves to the pages, where purge can reach it."""
    try:
        status = path.stat()
        _refuse_if_hurried(writer, path, status.st_size)
        _let_save_finish(status)
        records, position = documents.read_document(path), read_header(documents.load(path)[0])
    except FileNotFoundError:
        return
    except PermissionError:
        raise InvalidInput(f"Cannot read {path}", "Check its permissions.") from None
    if files.stamp(path) == files.stamp_of(status):
        pages = {record.day or NOTES for record in records} if position else ()
        bases = filter(None, (writer.index.page_at(page, position or ()) for page in pages))
        _admit(writer, "imported", records, path, purged=any(purged for _, purged in bases))
    if files.stamp(path) == files.stamp_of(status):
        path.unlink()
        disk.sync_folder(path.parent)
        writer.world.notify(f"Imported {path} into the files beside it, and removed it.")


def _take_changes(writer: Writer, page: str, path: Path, text: str, position: tuple[str, ...], base: Buffer) -> None:
    world, now = writer.world, writer.world.clock()
    masked: list[str] = []

    def read(buffer: Buffer) -> dict[str, Item]:
        before = buffer.in_order()
        sections = own_sections(text, page, before)
        masked[:] = _mask(sections, before, path)
        return {item.id: item for item in arranged(before, sections, page, now, world.new_id)}

    buffer, wanted = buffer_of(writer, page, position, base, read)
    outcome = reconcile(buffer, wanted, writer.index, now, iter(world.new_id, None))
    _hold(writer, path, outcome.held)
    if outcome.changes:
        _record(writer, "edited", outcome.changes, page=page, base=position, amends=buffer.saves, masked=tuple(masked))
    if masked:
        world.notify(f"Masked in {path}: {', '.join(dict.fromkeys(masked))}.")
    for item in outcome.spared:
        world.notify(f"{item.id[:8]} was reworded while {path} was open, and so is kept.")


def _take_additions(writer: Writer, page: str, path: Path, text: str) -> None:
    """With no base, a missing line cannot be told from one that came later, nor an old wording from a new one."""
    current = list(writer.index.items(page))
    sections = own_sections(text, page, current)
    sql = """SELECT text FROM versions AS v WHERE page = ? AND NOT current AND text IS NOT NULL
             AND NOT EXISTS (SELECT 1 FROM versions WHERE item = v.item AND current AND why IN (?, ?))"""
    rows = writer.index.db.execute(sql, (page, REVERTED, items.FORGOTTEN))
    known = {item.text for item in current} | {earlier for (earlier,) in rows}
    records = documents.records(sections, path, None if page == NOTES else page, None)
    typed = {block.text for section in sections for block in section.blocks}
    blanked = writer.index.value("SELECT 1 FROM versions WHERE page = ? AND text IS NULL AND why IS NULL", page)
    is_copy = typed & known or markdown.title(page) in text  # of our file, and maybe from before a purge
    new = (record for record in records if record.text not in known)
    _admit(writer, "edited", new, path, purged=bool(blanked and is_copy))
    if current and not sections:
        writer.world.notify(f"{path} was emptied, and is restored. To forget everything, run `lorelog clear`.")
    elif {item.text for item in current} - typed:
        writer.world.notify(f"{path} lacks a first line that Lorelog knows, so only its additions were taken in.")


def _admit(writer: Writer, type: str, records: Iterable[Record], path: Path, *, purged: bool = False) -> None:
    from lorelog.store.admission import Admission

    admission = Admission(writer.index, writer.world)
    changes = admission.changes(records)
    if purged:
        blocks = (items.item_of(change, "", "file") for change in changes)
        _hold(writer, path, [replace(item, reason=PURGED) for item in blocks if item])
    elif first := next(changes, None):
        _record(writer, type, chain([first], changes))
    if count := admission.counts["forgotten"]:
        writer.world.notify(f"Left out of {path}, because they were forgotten earlier: {count:,} of its blocks.")


def _hold(writer: Writer, path: Path, blocks: list[Item]) -> None:
    if count := blocks and held.hold(writer.scope, blocks):
        writer.world.notify(f"{path} was saved from an outdated copy: `lorelog review` has {count:,} of its blocks.")


def _record(writer: Writer, type: str, changes: Iterable[Change], **facts: object) -> None:
    told = Facts(group=writer.world.new_id(), **facts)  # type: ignore[arg-type]
    writer.append(type, changes, facts=told, actor=Actor("file", writer.actor.via))


def _mask(sections: list[Section], before: list[Item], path: Path) -> list[str]:
    """Mask what was typed, so that it can be compared with what an earlier save of it stored. Returns the kinds."""
    stored = {item.text for item in before}
    kinds: list[str] = []

    def masked(text: str) -> str:
        text, found = mask(text)
        kinds.extend(found)
        return text

    for section in sections:
        documents.check_sizes(section, path)
        section.topic = section.topic and masked(section.topic)
        section.session = section.session and masked(section.session)
        for block in section.blocks:
            if block.text not in stored:
                block.text = masked(block.text)
    return kinds


def _is_cut_off(writer: Writer, page: str, text: str, base: list[Item]) -> bool:
    """Whether it is what a crash leaves: the header alone, or our own rendering up to the middle of a line."""
    body = text.partition("\n")[2]
    if not body.strip() or body.endswith("\n"):
        return not body.strip()
    was, now = (markdown.title(page) + "".join(markdown.pieces(of)) for of in (base, writer.index.items(page)))
    if was.startswith(body):
        rest = was[len(body) :]
        return rest[0] != "\n" and rest.count("\n") > 1  # someone may well shorten the very last line
    return now.startswith(body)


def _let_save_finish(status: os.stat_result) -> None:
    time.sleep(min(max(status.st_mtime + SAVE_SECONDS - time.time(), 0), SAVE_SECONDS))


def _limit(writer: Writer, page: str, size: int) -> int:
    """A file that we made large ourselves must stay readable."""
    sql = "SELECT sum(length(CAST(text AS BLOB)) + 8) FROM items WHERE page = ?"
    ours = writer.index.value(sql, page) if size > documents.MAX_BYTES else 0
    return max(documents.MAX_BYTES, 2 * (ours or 0))


def _refuse_if_hurried(writer: Writer, path: Path, size: int) -> None:
    if writer.world.hurried and HURRIED_BYTES < size <= documents.MAX_BYTES:
        raise Busy(f"{path} was edited, and is too large for a hook to take in", "Any lorelog command does so.")
