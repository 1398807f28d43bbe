"""Blocks of a hand edit that wait for review outside the log, since they may hold what was purged or forgotten.

Each is a file of plain text, in which a purge can find a phrase: five lines about it, and then its words.
"""

from collections.abc import Collection, Iterable
from contextlib import suppress
from datetime import datetime
from typing import TYPE_CHECKING

from msgspec.structs import replace

from lorelog.engine import disk, items
from lorelog.engine.events import NOTES
from lorelog.engine.items import Item
from lorelog.engine.secrets import mask
from lorelog.projections.files import is_day

if TYPE_CHECKING:
    from lorelog.store.scope import Scope
    from lorelog.store.writer import Writer

HELD = "held"
_SUFFIX = ".txt"


def waiting(scope: "Scope") -> list[Item]:
    """The held blocks, oldest first. Each has the page that it was typed on, and the `reason` why it waits."""
    found = []
    for name in disk.names_in(scope.folder / HELD):
        if name.endswith(_SUFFIX):
            with suppress(FileNotFoundError, ValueError):  # settled meanwhile, or not one of ours
                page, at, topic, session, reason, text = (
                    (scope.folder / HELD / name).read_bytes().decode().split("\n", 5)
                )
                item = Item(name.removesuffix(_SUFFIX), text, datetime.fromisoformat(at), page, author="file")
                if text.strip() and (page == NOTES or is_day(page)):
                    found.append(replace(item, topic=topic or None, session=session or None, reason=reason))
    return sorted(found, key=lambda item: item.at)


def hold(scope: "Scope", blocks: Iterable[Item]) -> int:
    """Keep blocks with their secrets masked, each once however often it is saved. Returns how many are new."""
    before = len(texts := {item.text for item in waiting(scope)})
    for item in blocks:
        topic, session, text = (mask(part or "")[0] for part in (item.topic, item.session, item.text))
        if text not in texts:
            texts.add(text)
            lines = item.page, item.at.isoformat(), topic, session, item.reason or "", text
            disk.write_atomically(scope.folder / HELD / f"{item.id}{_SUFFIX}", ["\n".join(lines).encode()])
    return len(texts) - before


def release(writer: "Writer", ids: Collection[str], keep: bool) -> list[Item]:
    """Record the held blocks with these ids, or discard them. Returns those that were waiting."""
    chosen = [item for item in waiting(writer.scope) if item.id in ids]
    if chosen and keep:
        places = (writer.place(item.page, item.topic, item.session, item.at) for item in chosen)
        placed = (replace(item, place=place, reason=None) for item, place in zip(chosen, places, strict=True))
        writer.append("edited", [items.put(item) for item in placed])
    _remove(writer.scope, chosen)
    return chosen


def remove_recorded(writer: "Writer") -> None:
    """Finish a `release` that a crash cut short."""
    _remove(writer.scope, [item for item in waiting(writer.scope) if writer.index.versions(item.id)])


def _remove(scope: "Scope", blocks: Iterable[Item]) -> None:
    for item in blocks:
        (scope.folder / HELD / f"{item.id}{_SUFFIX}").unlink()
        disk.sync_folder(scope.folder / HELD)
