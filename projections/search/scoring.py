"""How well the items of one scope match a query: by their own words, their heading, their date and their neighbours."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Protocol

from msgspec import Struct
from pyroaring import BitMap

from lorelog.projections.search import candidates
from lorelog.projections.search.postings import Postings
from lorelog.projections.search.query import Query, Word
from lorelog.projections.search.terms import HEADING, NUMBER_MASK, as_json, is_journal_key, key_of, typical_size

# What a word is worth in an item, as a share of its weight: in a related form, once, twice, and more often.
KIN, ONCE, TWICE, OFTEN = 0.5, 1.0, 1.33, 1.55
PIVOT_BYTES, LENGTH_POWER = 400, 0.65
HEADING_BOOST = 1.3
DATE_WEIGHT = 5.0  # that of a rare word

# A line borrows the words that it lacks from those around it in its entry, by their distance.
NEIGHBOURS = {-1: 0.6, 1: 0.45}
FARTHER, ENTRY_REACH = 0.3, 4
SITTING_SECONDS = 12 * 3600
SELF_CONTAINED_BYTES = 250  # a longer line needs its surroundings less

ENOUGH_MATCHES = 3000  # once rarer words have found so many items, commoner ones only add to their scores
LEADERS = 10  # the best candidates, whose neighbours are candidates too

_SERVED = "NOT EXISTS (SELECT 1 FROM hushed WHERE hushed.item = items.item)"
_LINE = "n, length(CAST(text AS BLOB)), page != 'notes', item, time"


class Likeness(Protocol):
    """How much nearer to a query in meaning than the usual one each item of a scope is, by id."""

    def nearest(self, count: int) -> list[str]: ...
    def of(self, id: str) -> float: ...


class Line(Struct, frozen=True, gc=False):
    key: int
    size: int
    id: str
    time: float


class Match(Struct):
    """An item's score by words, in parts, and its score by meaning."""

    scope: str
    line: Line
    words: dict[str, float]
    context: float
    date: float
    heading: float
    meaning: float
    share: float = 1.0  # what the part of the query that it matched counts for

    @property
    def source(self) -> str:
        return _source(self.scope, self.line.key)

    @property
    def score(self) -> float:
        return (sum(self.words.values()) + self.context + self.date) * self.heading * self.share


def brevity(size: int) -> float:
    """A word says less of a long text. The scale is fixed, so that scores compare between scopes."""
    return float((1 + (size / PIVOT_BYTES) ** 2) ** (-LENGTH_POWER / 2))


def _source(scope: str, key: int) -> str:
    return "session" if is_journal_key(key) else scope


def _line(n: int, size: int, journal: bool, id: str, time: float) -> Line:
    return Line(key_of(n, size, journal), size, id, time)


class Scorer:
    def __init__(self, scope: str, postings: Postings, query: Query, likeness: Likeness | None = None) -> None:
        self._scope, self._db, self.words, self._likeness = scope, postings.db, query.words, likeness
        self._levels: list[list[tuple[BitMap, float]]] = []  # for each word, who has it at least so well
        for word in query.words:
            levels = [*zip(postings.holders(word.term), (ONCE, TWICE, OFTEN), strict=True)]
            if word.kin:
                levels.insert(0, (BitMap.union(levels[0][0], *(postings.holders(kin)[0] for kin in word.kin)), KIN))
            self._levels.append(levels)
        headings = postings.counts([HEADING + word.term for word in query.words if not word.everyday])
        self._headed = BitMap.union(BitMap(), *(postings.holders(term)[0] for term in headings))
        self._dated = postings.dated(query.periods)

    def held(self, line: Line) -> list[tuple[Word, float]]:
        """The words that a line has, each in full or in a related form."""
        return [
            (word, ONCE if line.key in levels[-3][0] else KIN)
            for word, levels in zip(self.words, self._levels, strict=True)
            if line.key in levels[0][0]
        ]

    def is_dated(self, line: Line) -> bool:
        return line.key in self._dated

    def _matching(self) -> BitMap:
        """The items worth scoring. A date alone finds items only for a query that says little else."""
        found = BitMap()
        for levels in self._levels:
            if len(found) < ENOUGH_MATCHES:
                found |= levels[0][0]
        return found | self._dated if all(word.everyday for word in self.words) else found

    def best(self, wanted: int, weights: Mapping[str, float]) -> list[Line]:
        """About the best lines by what they hold themselves, best first."""
        if not (among := self._matching()):
            return []
        weighted = [(self._dated & among, DATE_WEIGHT)]
        for word, levels in zip(self.words, self._levels, strict=True):
            below = 0.0
            for keys, worth in levels:
                weighted.append((keys and keys & among, word.weight * (worth - below)))
                below = worth
        groups = (among & self._headed, HEADING_BOOST), (among - self._headed, 1.0)

        def factor(key: int) -> float:
            return brevity(typical_size(key)) * weights.get(_source(self._scope, key), 1)

        sql = f"SELECT {_LINE} FROM json_each(?) CROSS JOIN items ON n = value & {NUMBER_MASK} WHERE {_SERVED}"
        asked = wanted  # more, if some of those found are not served
        while True:
            keys_found = candidates.best(self._db, weighted, groups, factor, asked)
            lines = [_line(*row) for row in self._db.execute(sql, (as_json(keys_found),))]
            if len(lines) >= wanted or len(keys_found) < asked:
                return lines
            asked *= 2

    def lines(self, ids: Iterable[str]) -> list[Line]:
        sql = f"SELECT {_LINE} FROM json_each(?) CROSS JOIN items ON item = value WHERE page != 'review' AND {_SERVED}"
        return [_line(*row) for row in self._db.execute(sql, (as_json([*ids]),))]

    def score(self, lines: list[Line], *, spread: bool) -> list[Match]:
        """With `spread`, the matching neighbours of the best lines are scored too."""
        worth = self._worth(lines)
        lines = sorted(lines, key=lambda line: (-sum(worth[line.key].values()), -line.time, line.id))
        entries = [self._entry(line) for line in lines]
        worth = self._worth(line for entry in entries for line in entry.values())
        matches = {entry[0].key: self._match(entry, 0, worth) for entry in entries}
        for entry in entries[: LEADERS * spread]:
            for at in -2, -1, 1, 2:
                if at in entry and entry[at].key not in matches and worth[entry[at].key]:
                    matches[entry[at].key] = self._match(entry, at, worth)
        return [*matches.values()]

    def _worth(self, lines: Iterable[Line]) -> dict[int, dict[str, float]]:
        """What each line gains from each word that it has."""
        factors = {line.key: brevity(line.size) for line in lines}
        keys = BitMap(factors)
        worth: dict[int, dict[str, float]] = defaultdict(dict)
        for word, levels in zip(self.words, self._levels, strict=True):
            for holders, share in levels:
                for key in keys & holders:
                    worth[key][word.term] = word.weight * share * factors[key]
        return worth

    def _entry(self, line: Line) -> dict[int, Line]:
        """A line and those around it, by distance: the same journal entry, or notes of one topic and sitting."""
        journal, entry = is_journal_key(line.key), {0: line}
        for step, side, order in (-1, "<", "DESC"), (1, ">", "ASC"):
            sql = f"""SELECT {_LINE} FROM items WHERE (page, section, session, topic) =
                          (SELECT page, section, session, topic FROM versions WHERE n = ?1)
                      AND line {side} (SELECT line FROM versions WHERE n = ?1) AND {_SERVED}
                      ORDER BY line {order}, item {order} LIMIT ?2"""
            rows = self._db.execute(sql, (line.key & NUMBER_MASK, ENTRY_REACH if journal else 2))
            for distance, row in enumerate(rows, 1):
                if journal or abs(row[4] - line.time) < SITTING_SECONDS:
                    entry[step * distance] = _line(*row)
        return entry

    def _match(self, entry: dict[int, Line], at: int, worth: dict[int, dict[str, float]]) -> Match:
        line = entry[at]
        own, need = worth[line.key], min(1, SELF_CONTAINED_BYTES / line.size)
        borrowed: dict[str, float] = {}
        for place, other in entry.items():
            share = NEIGHBOURS.get(place - at, FARTHER) * need
            for term, value in worth[other.key].items():
                if (gain := value * share - own.get(term, 0)) > borrowed.get(term, 0):
                    borrowed[term] = gain
        heading = HEADING_BOOST if line.key in self._headed else 1.0
        meaning = 0.0
        if self._likeness:
            beside = max(
                (self._likeness.of(entry[at + step].id) for step in NEIGHBOURS if at + step in entry), default=0
            )
            meaning = (self._likeness.of(line.id) + FARTHER * beside) * brevity(line.size) * heading
        dated = DATE_WEIGHT * self.is_dated(line)
        return Match(self._scope, line, own, sum(borrowed.values()), dated, heading, meaning)
