"""From events to state: an item is what the last change to it says.

That is the whole rule, so the result does not depend on the order in which machines met. Where concurrent changes
call for another outcome, a later `merged` event says so in changes of its own.
"""

from collections.abc import Iterable

from lorelog.engine.events import Event
from lorelog.engine.items import Item, item_of


def fold(events: Iterable[Event]) -> dict[str, Item | None]:
    """Each item that events in their one order have touched, or None where they leave it dropped."""
    state: dict[str, Item | None] = {}
    for event in events:
        for change in event.changes:
            if change.op in ("put", "drop"):
                state[change.item] = item_of(change, event.hash, event.actor.kind)
    return state
