"""An item's versions, what differs between two of them, and how a change is inverted."""

from collections.abc import Container, Sequence
from datetime import datetime

from msgspec import Struct
from msgspec.structs import replace

from lorelog.engine import items
from lorelog.engine.ancestry import Spot
from lorelog.engine.events import Change
from lorelog.engine.items import Item

PURGED = "purged"


class Version(Struct, frozen=True):
    """One change to an item. `item` is None after a drop, for which `why` is set, and after a purge."""

    id: str
    event: str
    spot: Spot
    page: str
    item: Item | None
    why: str | None
    base: str | None
    superseded_by: str | None
    outdates: tuple[str, ...]
    type: str  # of the event
    time: float  # of the event

    @property
    def purged(self) -> bool:
        return not self.item and not self.why


class Difference(Struct, frozen=True):
    """What became of an item.

    `kind` is added, reworded, refiled, confirmed or purged, or why it was dropped: forgotten, superseded, reverted
    or moved. `text` is what it says afterwards, and `was` what it said before.
    """

    id: str
    kind: str
    page: str
    text: str | None
    was: str | None
    topic: str | None = None
    was_topic: str | None = None
    session: str | None = None
    at: datetime | None = None
    reason: str | None = None
    superseded_by: str | None = None


def difference(id: str, page: str, old: Item | None, new: Item | None, why: str | None, by: str | None) -> Difference:
    """`why` and `by` are those of the drop, if `new` is missing because of one."""
    if not new:
        kind = why or PURGED
    elif not old:
        kind = "added"
    elif old.text != new.text:
        kind = "reworded"
    else:
        kind = "confirmed" if new.confirmed and not old.confirmed else "refiled"
    if not (known := new or old):
        return Difference(id, kind, page, None, None, superseded_by=by)
    was, was_topic = (old.text, old.topic) if old else (None, None)
    text = new.text if new else None
    return Difference(id, kind, page, text, was, known.topic, was_topic, known.session, known.at, known.reason, by)


def between(old: Version | None, new: Version) -> Difference:
    return difference(new.id, new.page, old.item if old else None, new.item, new.why, new.superseded_by)


def invert(versions: Sequence[Version], events: Container[str]) -> tuple[Change | None, str | None]:
    """The change that takes back what `events` did to one item, and why any of that has to be left."""
    last = state = versions[-1]
    left = None
    for n in reversed(range(len(versions))):
        if (made := versions[n]).event in events:
            before = versions[n - 1] if n else replace(made, item=None, why=items.REVERTED, outdates=())
            if made.purged or before.purged:
                left = "it was purged"
            elif restored := _restored(state, made, before):
                state = replace(restored, type=items.REVERTED)
            else:
                left = f"it was {'changed' if state.item else state.why} since"
    if state.item:
        unchanged = last.item and replace(state.item, version=last.event) == last.item
        return None if unchanged else items.put(replace(state.item, version=last.event)), left
    drop = Change(
        "drop", last.id, last.page, base=last.event, why=state.why, superseded_by=state.superseded_by,
        outdates=state.outdates,
    )  # fmt: skip
    return drop if last.item else None, left


def _restored(state: Version, made: Version, before: Version) -> Version | None:
    """`state` without the step from `before` to `made`. None if that step's result is no longer there to take back.

    Results are compared by value, since an undone step leaves the old words in a new version.
    """
    now, new, old = state.item, made.item, before.item
    if not now or not new:  # a later drop that was meant stands on its own
        return before if not now and not new and (state is made or state.type in (items.REVERTED, "merged")) else None
    reworded = not old or old.text != new.text
    refiled = old and (old.place, old.topic, old.session) != (new.place, new.topic, new.session)
    if (reworded and now.text != new.text) or (refiled and now.topic != new.topic):
        return None
    if not old:
        return before
    words, spot = old if now.text == new.text else now, old if refiled else now
    return replace(before, item=replace(words, place=spot.place, topic=spot.topic, session=spot.session))
