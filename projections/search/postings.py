"""Reading the term index of one scope."""

import sqlite3
from array import array
from collections.abc import Collection
from datetime import date

from pyroaring import BitMap

from lorelog.projections.search.terms import ANY, DAY, GONE, NUMBER_MASK, as_json


class Postings:
    """Good for one search, during which the index holds still."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db
        self._read: dict[str, tuple[BitMap, BitMap, BitMap]] = {}
        self.size = self.counts([ANY]).get(ANY, 0)
        self._gone = BitMap(self._keys("term = ?", GONE)[0] if self.size else None)

    def counts(self, terms: Collection[str]) -> dict[str, int]:
        """How many items hold each term that any does."""
        sql = "SELECT term, items FROM json_each(?) CROSS JOIN terms ON term = value WHERE items"
        return dict(self.db.execute(sql, (as_json(sorted(terms)),)))

    def extensions(self, term: str, limit: int) -> dict[str, int]:
        """The same for the commonest longer terms that start with this one."""
        sql = """SELECT term, items FROM terms WHERE term > ?1 AND term < ?1 || char(1114111) AND items
                 ORDER BY items DESC, term LIMIT ?2"""
        return dict(self.db.execute(sql, (term, limit)))

    def holders(self, term: str) -> tuple[BitMap, BitMap, BitMap]:
        """The keys of the items that hold a term at least once, twice and three times."""
        if term not in self._read:
            keys, again = self._keys("term = ?", term)
            # An item's repeats lie side by side, so that two or more fall on both an even and an odd place.
            self._read[term] = self._live(keys), BitMap(again), BitMap(again[::2]) & BitMap(again[1::2])
        return self._read[term]

    def likely(self, terms: Collection[str]) -> list[int]:
        """The versions that hold the rarest few of these terms, and so may hold all."""
        counts = self.counts(terms)
        rarest = sorted(set(terms), key=lambda term: counts.get(term, 0))[:3]
        keys = BitMap.intersection(*(self.holders(term)[0] for term in rarest)) if rarest else BitMap()
        return [key & NUMBER_MASK for key in keys]

    def dated(self, periods: Collection[tuple[date, date]]) -> BitMap:
        """The keys of the items written in any of the periods."""
        found = (self._keys("term BETWEEN ? AND ?", f"{DAY}{first}", f"{DAY}{last}")[0] for first, last in periods)
        return self._live(sum(found, array("I")))

    def _live(self, keys: "array[int]") -> BitMap:
        found = BitMap(keys, optimize=False)
        found -= self._gone
        return found

    def _keys(self, where: str, *parameters: str) -> "tuple[array[int], array[int]]":
        rows = self.db.execute(f"SELECT keys, again FROM postings WHERE {where}", parameters).fetchall()
        return array("I", b"".join([row[0] for row in rows])), array("I", b"".join([row[1] for row in rows]))
