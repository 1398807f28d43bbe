"""The items of one scope that match best by their own words, found without looking at each one that matches.

Every item's rough score is added up at once, in binary: one bitmap of keys for each bit of the sum.
"""

import sqlite3
from collections.abc import Callable, Iterable, Iterator
from heapq import heappop, heappush
from itertools import count, islice

from pyroaring import BitMap

from lorelog.projections.search.terms import NUMBER_MASK, ZONE_SHIFT, as_json

STEPS = 12  # the weight of the most telling word, as a whole number
MANY_TIES = 400


def best(
    db: sqlite3.Connection,
    weighted: list[tuple[BitMap, float]],
    groups: Iterable[tuple[BitMap, float]],
    factor: Callable[[int], float],
    wanted: int,
) -> list[int]:
    """The `wanted` keys of `groups` whose summed weights, times their group's and their zone's factor, are highest."""
    step = max(weight for _, weight in weighted) / STEPS
    bits = _add_up((keys, round(weight / step)) for keys, weight in weighted)
    found: list[int] = []
    for equals in _descending(bits, groups, [factor(zone << ZONE_SHIFT) for zone in range(16)]):
        room = wanted - len(found)
        found += equals if len(equals) <= room else _newest(db, equals, room)
        if len(found) == wanted:
            break
    return found


def _add_up(addends: Iterable[tuple[BitMap, int]]) -> list[BitMap]:
    bits: list[BitMap] = []
    for keys, amount in addends:
        for place in range(amount.bit_length()):
            carry = keys if amount >> place & 1 else None
            while carry:
                bits += [BitMap() for _ in range(len(bits), place + 1)]
                overflow = bits[place] & carry
                bits[place] ^= carry
                carry, place = overflow, place + 1
    return bits


def _descending(bits: list[BitMap], groups: Iterable[tuple[BitMap, float]], factors: list[float]) -> Iterator[BitMap]:
    """Sets of keys with one zone and one score, best first. A set is split only when it may hold the best left."""
    ceilings = [max(factors[zone:]) for zone in range(len(factors))]
    heap: list[tuple[float, int, BitMap, int, int, float]] = []
    turn = count()

    def push(keys: BitMap, unread: int, total: int, boost: float) -> None:
        if keys:
            zone = keys.min() >> ZONE_SHIFT
            most = (total + (1 << unread)) * ceilings[zone] if unread >= 0 else (total + 1) * factors[zone]
            heappush(heap, (-most * boost, next(turn), keys, unread, total, boost))

    for keys, boost in groups:
        push(keys, len(bits), 0, boost)
    while heap:
        _, _, keys, unread, total, boost = heappop(heap)
        if unread > 0:
            high = keys & bits[unread - 1]
            push(high, unread - 1, total + (1 << unread - 1), boost)
            push(keys - high if high else keys, unread - 1, total, boost)
        elif unread == 0:
            rest = keys.copy()
            rest.remove_range(0, (keys.min() | NUMBER_MASK) + 1)
            push(keys - rest, -1, total, boost)
            push(rest, 0, total, boost)
        else:
            yield keys


def _newest(db: sqlite3.Connection, keys: BitMap, wanted: int) -> list[int]:
    """Ties go by time and id, since the numbers in keys depend on the order in which events arrived."""
    zone = keys.min() & ~NUMBER_MASK
    if len(keys) > MANY_TIES:  # then they are likely to be among the newest of all
        latest = db.execute("SELECT n | ? FROM items ORDER BY time DESC, item LIMIT ?", (zone, 2 * len(keys)))
        found = [*islice((key for (key,) in latest if key in keys), wanted)]
        latest.close()
        if len(found) == wanted:
            return found
    sql = f"""SELECT value FROM json_each(?) CROSS JOIN versions ON n = value & {NUMBER_MASK}
              ORDER BY time DESC, item LIMIT ?"""
    return [key for (key,) in db.execute(sql, (as_json([*keys]), wanted))]
