"""The term index of one scope: which live items hold which terms.

An item is known here by a key: its version's number under four bits that give its length class and whether it is a
journal line. A term's keys are only ever appended to, and those of items that have left are listed under `GONE`.
"""

import sqlite3
from array import array
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, compress
from operator import eq

import msgspec

from lorelog.engine.events import NOTES

VERSION = 2  # raise it with any change here or in `analysis`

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

# An item's version `n`, then its text, topic, page, section and session.
Entry = tuple[int, str, str, str, float, str]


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


def add(db: sqlite3.Connection, entries: Sequence[Entry]) -> None:
    _append(db, _count(db, entries, +1), entries[0][0])


def remove(db: sqlite3.Connection, entries: Sequence[Entry]) -> None:
    _count(db, entries, -1)
    keys = [key_of(n, len(text.encode()), page != NOTES) for n, text, _, page, _, _ in entries]
    _append(db, [(GONE, keys, [])], entries[0][0])


def _count(db: sqlite3.Connection, entries: Sequence[Entry], sign: int) -> list[tuple[str, list[int], list[int]]]:
    """Count the entries in or out. Returns each of their terms with its `keys` and `again`."""
    holders = _invert(db, entries)
    postings = [
        (term, keys, [*compress(keys, map(eq, keys, keys[1:]))] if len(keys) > 1 else [])
        for term in sorted(holders)
        for keys in (holders[term],)
    ]
    counts = {term: sign * (len(keys) - len(again)) for term, keys, again in postings} | {ANY: sign * len(entries)}
    db.executemany(
        "INSERT INTO terms VALUES (?1, ?2) ON CONFLICT DO UPDATE SET items = items + ?2",
        counts.items(),
    )
    return postings


def _invert(db: sqlite3.Connection, entries: Sequence[Entry]) -> dict[str, list[int]]:
    from lorelog.projections.search.analysis import chunks, terms, terms_of

    sql = f"SELECT '{DAY}' || substr(at, 1, 10) FROM json_each(?) CROSS JOIN versions ON n = value"
    days = db.execute(sql, (as_json([entry[0] for entry in entries]),))
    keyed = [
        (key_of(n, len(text.encode()), page != NOTES), text, topic, day)
        for (n, text, topic, page, _, _), (day,) in zip(entries, days, strict=True)
    ]
    holders: dict[str, list[int]] = defaultdict(list)
    headed: dict[tuple[str, str], list[int]] = defaultdict(list)
    for key, text, topic, day in sorted(keyed):  # bitmaps are built fastest from keys in order
        for term in chain.from_iterable(map(terms_of, chunks(f"{text} {topic}" if topic else text))):
            holders[term].append(key)
        holders[day].append(key)
        label = text[: max(text.find(": ", 0, MAX_LABEL), 0)]  # as in "Deploys: never on a Friday"
        if topic or label:
            headed[topic, label if label.count(" ") < 2 else ""].append(key)
    for heading, keys in headed.items():
        for term in set(terms(" ".join(heading))):
            holders[HEADING + term] += keys
    return holders


def _append(db: sqlite3.Connection, postings: list[tuple[str, list[int], list[int]]], first: int) -> None:
    db.executemany(
        f"""INSERT INTO postings VALUES (?1, {first >> BLOCK_SHIFT}, ?2, ?3)
            ON CONFLICT DO UPDATE SET keys = CAST(keys || ?2 AS BLOB), again = CAST(again || ?3 AS BLOB)""",
        ((term, array("I", keys), array("I", again)) for term, keys, again in postings),
    )
