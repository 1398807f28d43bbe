"""Which events an event knew of: how concurrent changes are told from successive ones."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable

# An event by its strand and seq. It knew all that precede it in its strand, and what their links lead to.
Spot = tuple[str, int]

# A part of history that includes all that its events knew of: the last seq of each strand in it.
Past = dict[str, int]


class Ancestry:
    """Built from links: an event, and a parent of it that lies in another strand."""

    def __init__(self, links: Iterable[tuple[Spot, Spot]]) -> None:
        self._links: dict[str, list[tuple[int, Spot]]] = defaultdict(list)
        self._pasts: dict[tuple[str, int], Past] = {}
        for (strand, seq), parent in sorted(links):
            self._links[strand].append((seq, parent))

    def past(self, spots: Iterable[Spot]) -> Past:
        """These events and all that they knew of."""
        past: Past = {}
        todo = list(spots)
        while todo:
            strand, seq = todo.pop()
            if seq > (known := past.get(strand, 0)):
                past[strand] = seq
                links = self._links[strand]
                crossed = links[bisect_left(links, (known + 1,)) : bisect_left(links, (seq + 1,))]
                todo.extend(parent for _, parent in crossed)
        return past

    def before(self, spot: Spot) -> Past:
        """All that an event knew of, without itself."""
        return self.past([spot]) | {spot[0]: spot[1] - 1}

    def knew(self, later: Spot, earlier: Spot) -> bool:
        """Whether one event is another, or knew of it."""
        if later[0] == earlier[0]:
            return later[1] >= earlier[1]
        stretch = later[0], bisect_left(self._links[later[0]], (later[1] + 1,))  # between two links, nothing is learnt
        if stretch not in self._pasts:
            self._pasts[stretch] = self.past([later])
        return within(earlier, self._pasts[stretch])

    def heads(self, spots: Iterable[Spot]) -> list[Spot]:
        """Those of these events that none of the others knew of. More than one means that they are concurrent."""
        latest = dict(sorted(spots))
        if len(latest) > 1:
            for spot in list(latest.items()):
                if spot[0] in latest:
                    known = self.before(spot)
                    latest = {strand: seq for strand, seq in latest.items() if seq > known.get(strand, 0)}
        return list(latest.items())


def within(spot: Spot, past: Past) -> bool:
    return spot[1] <= past.get(spot[0], 0)
