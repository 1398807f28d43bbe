"""Finding the earlier saves of an editor's buffer, which a further save amends.

Editors that opened the same rendering name the same base. A file is taken for a further save of one of them if it
still shows something that that one did, or has no change of its own.
"""

from collections.abc import Callable, Sequence

from lorelog.engine.events import Event
from lorelog.engine.items import Item
from lorelog.projections.reconciling import Buffer
from lorelog.store.writer import Writer, own_chain

WHOLE_FILE = "deleted_file"  # in the counts of an edit that removed a journal's file
_EDITORS = 8  # how many buffers with one base are told apart


def buffer_of(
    writer: Writer, page: str, position: Sequence[str], base: Buffer, read: Callable[[Buffer], dict[str, Item]]
) -> tuple[Buffer, dict[str, Item]]:
    """The buffer that a file was saved from, and what `read` makes of the file given that buffer."""
    saves = _saves(writer, page, position)
    base.purged |= any(change.seal and not change.content for event in saves for change in event.changes)
    amended = {id for event in saves for id in event.facts.amends}
    latest = [event for event in reversed(saves) if not event.more and event.hash not in amended]
    tried = []
    for last in latest[:_EDITORS]:
        groups = {event.facts.group for event in saves if event is last or event.hash in last.facts.amends}
        buffer = base.after([event for event in saves if event.facts.group in groups])
        wanted = read(buffer)
        if WHOLE_FILE in last.facts.counts or buffer.keeps_a_change(base, wanted):
            return buffer, wanted
        tried.append((buffer, wanted))
    wanted = read(base)
    return tried[0] if tried and wanted == base.known else (base, wanted)


def _saves(writer: Writer, page: str, position: Sequence[str]) -> list[Event]:
    """This machine's edits from that base that have not been reverted, oldest first."""
    index = writer.index
    clock = "SELECT clock FROM events WHERE substr(id, 1, 8) = ?"
    since = max((index.value(clock, id[:8]) or 0 for id in position), default=0)
    where = "clock > ? AND (type = 'reverted' OR (type = 'edited' AND chain = ?))"
    reverted: set[str] = set()
    groups, found = set(), []
    for event in index.events_where(where, since, own_chain(writer.scope)):
        facts = event.facts
        if event.hash not in reverted:
            reverted.update(facts.reverts)
            if event.type == "edited" and facts.page == page and facts.base == tuple(position):
                groups.add(facts.group)
            if event.type == "edited" and facts.group in groups:
                found.append(event)
    return found[::-1]
