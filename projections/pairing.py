"""Which block of an edited file is which item of the rendering that it began as."""

from bisect import bisect_left
from collections import defaultdict, deque
from collections.abc import Hashable, Iterable, Sequence
from functools import lru_cache
from itertools import pairwise

# How alike two texts must be to count as one item reworded: in the same spot, and anywhere else.
ALIKE_IN_PLACE, ALIKE = 0.3, 0.7
_COMPARISONS = 20_000

Line = tuple[Hashable, str]  # the name of a section, and a text in it


def pair(before: Sequence[Line], after: Sequence[Line]) -> dict[int, int]:
    """For each index of `after` that continues a line of `before`, that line's index."""
    pairs: dict[int, int] = {}
    _pair_equal_ends(before, after, pairs)
    _pair_equal(before, after, pairs)
    _pair_equal([text for _, text in before], [text for _, text in after], pairs)
    old, new = _unpaired(before, after, pairs)
    if old and new:
        order = sorted(pairs)
        steady = [(order[n], pairs[order[n]]) for n in rising([pairs[n] for n in order])]
        for (new_start, old_start), (new_end, old_end) in pairwise([(-1, -1), *steady, (len(after), len(before))]):
            if new_end - new_start > 1 and old_end - old_start > 1:
                gap = _between(old, old_start, old_end), _between(new, new_start, new_end)
                _pair_alike(before, after, *gap, ALIKE_IN_PLACE, pairs)
        _pair_alike(before, after, *_unpaired(before, after, pairs), ALIKE, pairs)
    return pairs


def likeness(one: str, other: str) -> float:
    """From 0 to 1, by shared runs of letters. A text that was only added to scores at least a half."""
    ours, theirs = _runs(one), _runs(other)
    shared = len(ours & theirs)
    return shared / (len(ours) + len(theirs)) + shared / min(len(ours), len(theirs)) / 2


def rising(values: Sequence[float]) -> list[int]:
    """The indexes of a longest strictly rising subsequence: what stayed put while the rest was moved."""
    tails: list[float] = []
    ends: list[int] = []
    previous = []
    for n, value in enumerate(values):
        length = bisect_left(tails, value)
        previous.append(ends[length - 1] if length else -1)
        tails[length : length + 1], ends[length : length + 1] = [value], [n]
    found, n = [], ends[-1] if ends else -1
    while n >= 0:
        found.append(n)
        n = previous[n]
    return found[::-1]


def _pair_equal_ends(before: Sequence[Line], after: Sequence[Line], pairs: dict[int, int]) -> None:
    """Settling both ends first tells which of two equal lines was deleted."""
    start, old, new = 0, len(before) - 1, len(after) - 1
    while start <= min(old, new) and before[start] == after[start]:
        pairs[start] = start
        start += 1
    while start <= min(old, new) and before[old] == after[new]:
        pairs[new] = old
        old, new = old - 1, new - 1


def _pair_equal(before: Sequence[Hashable], after: Sequence[Hashable], pairs: dict[int, int]) -> None:
    old, new = _unpaired(before, after, pairs)
    waiting: defaultdict[Hashable, deque[int]] = defaultdict(deque)
    for n in old:
        waiting[before[n]].append(n)
    for n in new:
        if equal := waiting.get(after[n]):
            pairs[n] = equal.popleft()


def _pair_alike(
    before: Sequence[Line], after: Sequence[Line], old: list[int], new: list[int], floor: float, pairs: dict[int, int]
) -> None:
    scored = []
    for nth, n in enumerate(new):
        for m in _near(old, nth / len(new), _COMPARISONS // len(new)):
            in_one_section = before[m][0] == after[n][0]
            if (score := likeness(before[m][1], after[n][1])) >= (floor if in_one_section else (floor + ALIKE) / 2):
                scored.append((-score, n, m))
    taken = set()
    for _, n, m in sorted(scored):
        if n not in pairs and m not in taken:
            pairs[n] = m
            taken.add(m)


def _near(candidates: list[int], fraction: float, count: int) -> Iterable[int]:
    """After a search and replace over thousands of notes, each is compared only with its neighbours."""
    middle, reach = round(fraction * len(candidates)), max(count, 3)
    return candidates[max(middle - reach, 0) : middle + reach]


def _unpaired(before: Sequence[object], after: Sequence[object], pairs: dict[int, int]) -> tuple[list[int], list[int]]:
    taken = set(pairs.values())
    return [n for n in range(len(before)) if n not in taken], [n for n in range(len(after)) if n not in pairs]


def _between(indexes: list[int], start: int, end: int) -> list[int]:
    return indexes[bisect_left(indexes, start) : bisect_left(indexes, end)]


@lru_cache(maxsize=1024)
def _runs(text: str) -> frozenset[str]:
    text = f" {' '.join(text.casefold().split())} "
    return frozenset(text[n : n + 3] for n in range(max(len(text) - 2, 1)))
