"""Writing the index: taking in events, in batches, whether one has arrived or a million."""

import sqlite3
from collections.abc import Iterable, Iterator
from itertools import repeat
from typing import Any

import msgspec

from lorelog.engine.events import NOTES, REVIEW
from lorelog.engine.identity import folder_name
from lorelog.engine.log import Entry, Log
from lorelog.projections import schema
from lorelog.projections.index import POSITION_DIGITS, Index
from lorelog.projections.search import terms

BATCH_CHANGES = 10_000
BATCH_BYTES = 16 * 1024 * 1024
MAX_UNSHOWN = 100  # past this many changes, rendering a page anew is quicker than splicing each in

_encode = msgspec.json.encode


def create_tables(db: sqlite3.Connection) -> None:
    db.executescript(f"""BEGIN; {schema.TABLES}; {terms.TABLES};
        INSERT INTO pages VALUES ('{NOTES}', NULL, CAST('null' AS BLOB)); COMMIT;""")


def in_memory(log: Log, entries: Iterable[Entry] = (), *, searchable: bool = True) -> Index:
    """An index of some of a log's events that touches no disk: the scope as it once was, or an empty one."""
    db = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
    create_tables(db)
    db.executescript("PRAGMA temp_store = MEMORY; BEGIN")
    take_in(index := Index(db, log), entries, searchable=searchable)
    return index


def take_in(index: Index, entries: Iterable[Entry], *, searchable: bool = True) -> None:
    """Apply events within the caller's transaction. They may be older than some that it has already."""
    arrived, from_nothing, words = False, not index.cursors(), terms.Turnover(index.db)
    put_off: list[str] = []
    for batch in _batches(entries):
        if arrived and not put_off and from_nothing:
            put_off = _drop_lookups(index.db)
        gone, come = _add_versions(index, batch, _add_events(index, batch))
        if searchable:
            words.change(gone, come)
        _note_turnover(index, {change.page for entry in batch for change in entry.event.changes}, gone, come)
        arrived = True
    words.write()
    for statement in put_off:
        index.db.execute(statement)
    if arrived and len(index.heads()) > 1:
        index.set_mark("merging", True)


def _drop_lookups(db: sqlite3.Connection) -> list[str]:
    """Drop the indexes that taking in does not use, which are quicker to build at the end. Returns their statements."""
    sql = """SELECT name, sql FROM sqlite_master
             WHERE type = 'index' AND sql IS NOT NULL AND name NOT IN ('events_by_id', 'versions_by_item')"""
    found = db.execute(sql).fetchall()
    for name, _ in found:
        db.execute(f"DROP INDEX {name}")
    return [statement for _, statement in found]


def _batches(entries: Iterable[Entry]) -> Iterator[list[Entry]]:
    batch: list[Entry] = []
    changes = size = 0
    for entry in entries:
        batch.append(entry)
        changes += len(entry.event.changes) or 1
        size += entry.end - entry.offset
        if changes >= BATCH_CHANGES or size >= BATCH_BYTES:
            yield batch
            batch, changes, size = [], 0, 0
    if batch:
        yield batch


def _add_events(index: Index, batch: list[Entry]) -> int:
    """Record where the events lie and what they knew of. Returns the key of the first."""
    db = index.db
    first: int = index.value("SELECT coalesce(max(n), 0) + 1 FROM events")
    begun = set(index.cursors())
    rows: list[tuple[Any, ...]] = []
    touches: list[tuple[Any, ...]] = []
    served: list[tuple[str, int]] = []
    crossings, openers = [], []
    for n, entry in enumerate(batch, first):
        event, strand = entry.event, entry.strand
        facts = event.facts
        rows.append((
            n, event.hash, event.clock, event.chain, event.at.timestamp(), event.type, event.actor.kind,
            event.actor.session, facts.group, len(event.changes), 1 if event.detail else 0, strand, event.seq,
            entry.segment, entry.offset,
        ))  # fmt: skip
        for page in {change.page for change in event.changes}:
            position = " ".join(facts.restores[page]) if page in facts.restores else event.hash[:POSITION_DIGITS]
            touches.append((page, strand, event.seq, position))
        if parents := event.seen if strand in begun else event.parents:
            crossings += [(strand, event.seq, parent) for parent in parents]
        if strand not in begun and event.prev:
            openers.append(entry)
        begun.add(strand)
        served += zip(facts.served, repeat(n))
        if facts.seals:
            index.set_mark("purging", True)
            index.set_mark("merging", True)  # it may name items that are live here, and that its writer saw only blank
        if event.detail and (identity := event.detail.identity):  # after a link, the log holds several
            own = folder_name(identity) == index.log.folder.parent.name
            index.set_mark("identity", identity if own else index.mark("identity") or identity)
    db.executemany(f"INSERT INTO events VALUES ({', '.join('?' * 15)})", rows)
    db.executemany("REPLACE INTO served VALUES (?, ?)", sorted(served))
    db.executemany("REPLACE INTO touches VALUES (?, ?, ?, ?)", touches)
    links = [(strand, seq, *spot) for strand, seq, parent in crossings if (spot := index.spot(parent))]
    links += _across_gaps(index, openers)
    db.executemany("INSERT INTO links VALUES (?, ?, ?, ?)", links)
    last = {entry.strand: entry for entry in batch}
    db.executemany("REPLACE INTO strands VALUES (?, ?)", [(name, _encode(end.cursor)) for name, end in last.items()])
    return first


def _across_gaps(index: Index, openers: list[Entry]) -> Iterator[tuple[str, int, str, int]]:
    """Links for strands that begin after a lost event, which knew of all that came before it in its chain."""
    sql = "SELECT strand, seq FROM events WHERE chain = ? AND seq < ? ORDER BY seq DESC, id LIMIT 1"
    for entry in openers:
        if not index.spot(entry.event.prev or ""):
            for strand, seq in index.db.execute(sql, (entry.event.chain, entry.event.seq)):
                yield entry.strand, entry.event.seq, strand, seq


def _add_versions(index: Index, batch: list[Entry], first_event: int) -> tuple[list[terms.Entry], list[terms.Entry]]:
    """Record the changes, and make the last in order to each item current. Returns the versions that went and came."""
    db = index.db
    first: int = index.value("SELECT coalesce(max(n), 0) + 1 FROM versions")
    changes = [
        (event_n, entry.event, change)
        for event_n, entry in enumerate(batch, first_event)
        for change in entry.event.changes
        if change.op in ("put", "drop")
    ]
    winners = {change.item: n for n, (_, _, change) in enumerate(changes, first)}
    standing = db.execute(
        """SELECT item, clock, chain, events.id, v.n, text, topic, page, at
           FROM json_each(?) CROSS JOIN versions AS v ON item = value CROSS JOIN events ON events.n = event
           WHERE current""",
        (_encode(list(winners)).decode(),),
    ).fetchall()
    beaten = []
    for row in standing:
        if changes[winners[row[0]] - first][1].order > row[1:4]:
            beaten.append(row[4:])
        else:
            del winners[row[0]]
    current = set(winners.values())
    rows = [schema.to_row(n, *found, n in current) for n, found in enumerate(changes, first)]
    db.executemany("UPDATE versions SET current = 0 WHERE n = ?", [row[:1] for row in beaten])
    db.executemany(f"INSERT INTO versions VALUES ({', '.join('?' * 17)})", rows)
    for n, (_, _, change) in enumerate(changes, first):
        if change.sources or change.outdates:
            db.executemany("REPLACE INTO drawn VALUES (?, ?)", [(item, n) for item in change.sources])
            db.executemany("REPLACE INTO outdated VALUES (?, ?)", [(item, n) for item in change.outdates])

    gone = [row for row in beaten if row[1] is not None and row[3] != REVIEW]
    come = [(r[0], r[11], r[7], r[4], r[10]) for r in rows if r[3] and r[11] is not None and r[4] != REVIEW]
    return gone, come


def _note_turnover(index: Index, pages: set[str], gone: list[terms.Entry], come: list[terms.Entry]) -> None:
    """Keep the tallies of notes and journal lines, and for each page what its file does not show yet."""
    if gained := sum(row[3] == NOTES for row in come) - sum(row[3] == NOTES for row in gone):
        index.set_mark(NOTES, index.count(NOTES) + gained)
    if lines := len(come) - len(gone) - gained:
        index.set_mark("lines", index.journal_lines() + lines)
    turnover: dict[str, set[int]] = {page: set() for page in pages}
    for row in gone + come:
        turnover.setdefault(row[3], set()).add(row[0])
    for page, versions in turnover.items():
        if page != REVIEW:
            earlier = msgspec.json.decode(index.value("SELECT unshown FROM pages WHERE page = ?", page) or "[]")
            few = earlier is not None and len(earlier) + len(versions) <= MAX_UNSHOWN
            index.db.execute(
                "INSERT INTO pages VALUES (?1, NULL, ?2) ON CONFLICT DO UPDATE SET unshown = ?2",
                (page, _encode(sorted(versions.symmetric_difference(earlier)) if few else None)),
            )
