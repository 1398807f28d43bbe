"""The term index of one scope: which live items hold which terms.

An item is known here by a key: its version's number under four bits that give its length class and whether it is a
journal line. A term's keys are only ever appended to, and those of items that have left are listed under `GONE`.
"""

import sqlite3
from array import array
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from itertools import compress, repeat
from operator import eq

import msgspec

from lorelog.engine.events import NOTES

VERSION = 4  # raise it with any change here or in `analysis`

TABLES = """
CREATE TABLE terms(term TEXT PRIMARY KEY, items INTEGER) WITHOUT ROWID;
CREATE TABLE postings(
    term TEXT, block INTEGER,
    keys BLOB,  -- 32 bits for each time that an item holds the term
    again BLOB,  -- the same without each item's first time
    UNIQUE(term, block));
CREATE INDEX items_by_time ON versions(time DESC, item) WHERE current AND text IS NOT NULL;
"""

# No term of a text starts like these.
ANY, GONE, DAY, HEADING = "\t", "\n", "@", ":"

ZONE_SHIFT = 28
NUMBER_MASK = (1 << ZONE_SHIFT) - 1
BLOCK_SHIFT = 13  # bounds the bytes that adding one item rewrites
MAX_LABEL = 32
MAX_GATHERED_BYTES, MAX_GATHERED_CHUNKS = 30_000_000, 150_000

_APPEND = """INSERT INTO postings VALUES (?1, ?2, ?3, ?4)
    ON CONFLICT DO UPDATE SET keys = CAST(keys || ?3 AS BLOB), again = CAST(again || ?4 AS BLOB)"""

# An item's version `n`, then its text, topic, page and time as it was written.
Entry = tuple[int, str, str, str, str]


def key_of(n: int, size: int, journal: bool) -> int:
    """`size` is the text's, in bytes. Each length class is twice as long as the one before."""
    return (min((size >> 6).bit_length(), 7) << 1 | journal) << ZONE_SHIFT | n


def typical_size(key: int) -> int:
    return 45 << (key >> ZONE_SHIFT + 1)


def is_journal_key(key: int) -> bool:
    return bool(key >> ZONE_SHIFT & 1)


def as_json(values: object) -> str:
    """A list as one parameter, for `json_each`."""
    return msgspec.json.encode(values).decode()


class Turnover:
    """Items on their way into and out of the index. Most of the cost is per term, so many go at once."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._gone, self._come = _Gathered(), _Gathered()

    def change(self, gone: Sequence[Entry], come: Sequence[Entry]) -> None:
        """It does not show before `write`, which the same transaction must call."""
        for gathered, entries in ((self._gone, gone), (self._come, come)):
            if entries:
                gathered.add(entries)
        if self._gone.is_full or self._come.is_full:
            self.write()

    def write(self) -> None:
        if come := self._come.keys:
            holders, block, counts = self._come.holders(), _block(come), {ANY: len(come)}

            def rows() -> Iterator[tuple[object, ...]]:
                for term in sorted(holders):
                    keys = holders.pop(term)
                    keys.sort()
                    again = array("I", compress(keys, map(eq, keys, keys[1:])))
                    counts[term] = len(keys) - len(again)
                    yield term, block, bytearray(array("I", keys)), bytearray(again)  # sqlite3 binds these fastest

            self._db.executemany(_APPEND, rows())
            _count(self._db, counts)
        if gone := self._gone.keys:
            _count(self._db, {term: -len(set(keys)) for term, keys in self._gone.holders().items()} | {ANY: -len(gone)})
            self._db.execute(_APPEND, (GONE, _block(gone), array("I", gone), b""))
        self._gone, self._come = _Gathered(), _Gathered()


class _Gathered:
    """The keys of some items, by the pieces of text that they hold."""

    def __init__(self) -> None:
        self.keys: list[int] = []
        self._bytes = 0
        self._by_chunk: dict[bytes, list[int]] = defaultdict(list)
        self._by_day: dict[str, list[int]] = defaultdict(list)
        self._by_heading: dict[tuple[str, str], list[int]] = defaultdict(list)

    @property
    def is_full(self) -> bool:
        return self._bytes > MAX_GATHERED_BYTES or len(self._by_chunk) > MAX_GATHERED_CHUNKS

    def add(self, entries: Sequence[Entry]) -> None:
        from lorelog.projections.search.analysis import chunks

        holders, append, drain = self._by_chunk.__getitem__, list.append, deque[None](maxlen=0).extend
        for n, text, topic, page, at in entries:
            key = key_of(n, size := len(text.encode()), page != NOTES)
            drain(map(append, map(holders, chunks(text)), repeat(key)))  # a loop with no Python in it
            self._by_day[at[:10]].append(key)
            label = text[: text.find(": ", 0, MAX_LABEL) + 1]  # as in "Deploys: never on a Friday"
            if topic or label:
                self._by_heading[topic, label if label.count(" ") < 2 else ""].append(key)
            self._bytes += size + 100
            self.keys.append(key)

    def holders(self) -> dict[str, list[int]]:
        """For each term, an item's key for each time that it holds it."""
        from lorelog.projections.search.analysis import analyse, terms

        holders: dict[str, list[int]] = defaultdict(list, {DAY + day: keys for day, keys in self._by_day.items()})
        while self._by_chunk:
            chunk, keys = self._by_chunk.popitem()
            for term in analyse(chunk):
                holders[term] += keys
        for (topic, label), keys in self._by_heading.items():
            for term in [*terms(topic), *(HEADING + term for term in set(terms(f"{topic} {label}")))]:
                holders[term] += keys
        return holders


def _block(keys: list[int]) -> int:
    return (keys[0] & NUMBER_MASK) >> BLOCK_SHIFT


def _count(db: sqlite3.Connection, changes: dict[str, int]) -> None:
    sql = """INSERT INTO terms SELECT key, value FROM json_each(?) WHERE true
             ON CONFLICT DO UPDATE SET items = items + excluded.items"""
    db.execute(sql, (as_json(changes),))
