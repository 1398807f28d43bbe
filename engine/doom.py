"""What a purge takes with it: an item's versions, what was drawn from it, and model output that may repeat it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from msgspec import Struct

from lorelog.engine.events import Event


class Doom(Struct):
    """Each `spared` item was drawn from some doomed ones, and is known not to hold what had to go from those."""

    items: set[str] = set()
    spared: dict[str, set[str]] = {}

    @classmethod
    def of(cls, purges: Iterable[Event]) -> "Doom":
        """What these `purged` events mean for events that arrive later."""
        doom = cls()
        for event in purges:
            doom.items.update(event.facts.items)
            erased = set(event.facts.items)
            for id in event.facts.spared:
                doom.spared[id] = doom.spared[id] | erased if id in doom.spared else erased
        return doom

    def seals(self, event: Event) -> list[str]:
        """The parts of an event that must go and are not blank yet. Give events in order: derivatives join `items`."""
        doomed, found = self.items, []
        for change in event.changes:
            harmless = self.spared.get(change.item, ())
            if any(id in doomed and id not in harmless for id in change.sources + change.replaces):
                doomed.add(change.item)
            if change.item in doomed and change.seal and change.content:
                found.append(change.seal)
        detail = event.detail
        if event.seal and detail and (detail.text or detail.reason):
            shown = (*event.facts.inputs, *event.facts.repeats, *(change.item for change in event.changes))
            if not doomed.isdisjoint(shown):
                found.append(event.seal)
        return found


def outvoted(ours: Sequence[Event], theirs: Sequence[Event]) -> set[str]:
    """What one side's purges left of items that the other's erased too, unless both left the same words.

    Neither knows what the other sought, so anything else may hold it.
    """
    mine, others = _left(ours), _left(theirs)
    both = [mine[id] + others[id] for id in mine.keys() & others.keys()]
    split = (left for left in both if len({text for _, text in left}) > 1 or not left[0][1])
    found = new = {id for left in split for id, _ in left if id}
    survivors = [pair for event in (*ours, *theirs) for pair in event.facts.survivors.items()]
    while new := {id for id, old in survivors if old in new} - found:
        found = found | new
    return found


def _left(purges: Sequence[Event]) -> dict[str, list[tuple[str | None, str | None]]]:
    """For each item, the id and text of what each person's purge left of it."""
    left = defaultdict(list)
    for event in (event for event in purges if event.actor.kind != "system"):
        heirs = {old: id for id, old in event.facts.survivors.items()}
        texts = {change.item: change.content.text for change in event.changes if change.content}
        for id in event.facts.items:
            left[id].append((heirs.get(id), texts.get(heirs.get(id, ""))))
    return left


def accounted(events: Iterable[Event]) -> set[str]:
    """The seals whose parts may be blank: purged, or found damaged by a repair."""
    seals: set[str] = set()
    for event in events:
        if event.type in ("purged", "repaired"):
            seals.update(event.facts.seals, event.facts.lost)
    return seals
