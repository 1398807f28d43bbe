"""From events to state: an item is what the last change to it says.

That is the whole rule, so the result does not depend on the order in which machines met. Where concurrent changes
call for another outcome, a later `merged` event says so in changes of its own. The index keeps the same state
step by step, and `verify` holds it to this.
"""

from collections.abc import Iterable, Iterator

from lorelog.engine.events import Event
from lorelog.engine.items import Item, item_of


def outcomes(events: Iterable[Event]) -> Iterator[tuple[str, Item | None]]:
    """What each change leaves of its item. For events in their one order, `dict` of this is the state."""
    for event in events:
        for change in event.changes:
            if change.op in ("put", "drop"):
                yield change.item, item_of(change, event.hash, event.actor.kind)
