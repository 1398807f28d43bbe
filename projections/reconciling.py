"""What a save changes, given what its editor showed before and what has happened to those items since."""

from collections.abc import Iterable, Sequence
from datetime import datetime

from msgspec import Struct
from msgspec.structs import replace

from lorelog.engine import items
from lorelog.engine.events import NOTES, Change, Event
from lorelog.engine.items import MOVED, SUPERSEDED, Item
from lorelog.projections.index import Index

PURGED = "It was typed into a copy of the file from before a purge, and may hold purged text"
FORGOTTEN_MEANWHILE = "It rewords an item that was forgotten while the file was open"


class Buffer(Struct):
    """What an editor showed when it last saved: the rendering that it opened, with its own `saves` applied."""

    known: dict[str, Item]  # by id, with those that its saves have deleted
    deleted: set[str]
    saves: tuple[str, ...] = ()
    purged: bool = False

    def in_order(self) -> list[Item]:
        return sorted(self.known.values(), key=lambda item: item.order) if self.saves else list(self.known.values())

    def after(self, saves: Sequence[Event]) -> "Buffer":
        known, deleted = dict(self.known), set()
        for event in saves:
            for change in event.changes:
                if item := items.item_of(change, event.hash, event.actor.kind):
                    # A move names an author, and carries the words of the time, which this editor may never have seen.
                    seen = known.get(item.id) if change.author else None
                    known[item.id] = replace(item, text=seen.text) if seen else item
                    deleted.discard(item.id)
                elif change.op == "drop":
                    deleted.add(change.item)
        return Buffer(known, deleted, tuple(event.hash for event in saves), self.purged)

    def keeps_a_change(self, base: "Buffer", wanted: dict[str, Item]) -> bool:
        """Whether a file that asks for `wanted` still shows anything that these saves did to `base`."""
        if not self.deleted <= wanted.keys():
            return True
        for id, ours in self.known.items():
            was, now = base.known.get(id), wanted.get(id)
            if ours is not was and now:
                if was is None or was.text not in (ours.text, now.text):
                    return True
                if _spot(was) != _spot(ours) == _spot(now):
                    return True
        return False


class Outcome(Struct):
    changes: list[Change] = []
    held: list[Item] = []  # each with the reason why it must wait for review
    spared: list[Item] = []  # deleted in the file, but reworded meanwhile in words that the editor never showed


def reconcile(buffer: Buffer, wanted: dict[str, Item], index: Index, now: datetime, ids: Iterable[str]) -> Outcome:
    """Apply to the current items only what differs between `buffer` and `wanted`. `ids` gives unused ones."""
    outcome, unused = Outcome(), iter(ids)
    topics = {item.topic for item in buffer.known.values()} if buffer.purged else None
    added = []
    for id, item in wanted.items():
        seen = buffer.known.get(id)
        if seen is None:
            added.append(item)
            continue
        if item == seen and id not in buffer.deleted:
            continue
        last = index.versions(id)[-1]
        restored = id in buffer.deleted and last.event in buffer.saves
        current = replace(seen, version=last.event) if restored else last.item
        is_reworded = item.text not in (seen.text, current and current.text)
        if is_reworded and not current and last.why not in (SUPERSEDED, MOVED):
            outcome.held.append(replace(item, id=next(unused), reason=FORGOTTEN_MEANWHILE))
        elif is_reworded and (not current or current.text != seen.text or buffer.purged):  # both wordings survive
            added.append(Item(next(unused), item.text, now, item.page, item.place, item.topic, None, item.session))
        elif current:
            result = current
            if is_reworded:
                result = items.reworded(result, item.text, now if item.page == NOTES else result.at)
            if _spot(item) != _spot(seen) and (topics is None or item.topic in topics):
                result = replace(result, place=item.place, topic=item.topic, session=item.session)
            if restored or result != current:
                outcome.changes.append(items.put(result))
    outcome.held = _not_yet_there(outcome.held, buffer, index)
    for item in _not_yet_there(added, buffer, index):
        if buffer.purged:
            outcome.held.append(replace(item, reason=PURGED))
        else:
            outcome.changes.append(items.put(item))
    for id in sorted(buffer.known.keys() - wanted.keys()):
        if id not in buffer.deleted and (current := index.item(id)):
            if current.text == buffer.known[id].text:
                outcome.changes.append(items.forget(current))
            else:
                outcome.spared.append(current)
    return outcome


def _not_yet_there(added: list[Item], buffer: Buffer, index: Index) -> list[Item]:
    """A block is no addition if the same words arrived in that section meanwhile: a crash can leave such a file."""
    if not added:
        return []
    rows = index.db.execute("SELECT item, text, topic, session FROM items WHERE page = ?", (added[0].page,))
    arrived = {row[1:] for row in rows if row[0] not in buffer.known}
    return [item for item in added if (item.text, item.topic or "", item.session or "") not in arrived]


def _spot(item: Item) -> object:
    return item.place, item.topic, item.session
