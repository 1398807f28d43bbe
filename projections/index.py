"""Reading the index: current items, their earlier versions, and where events lie in the log."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime
from itertools import islice
from typing import Any

import msgspec

from lorelog.engine.ancestry import Ancestry, Past, Spot, within
from lorelog.engine.differences import Version
from lorelog.engine.events import NOTES, REVIEW, Event
from lorelog.engine.items import Item, is_journal
from lorelog.engine.log import Cursor, Log
from lorelog.projections.schema import IN_PAGE_ORDER, ITEM_COLUMNS, to_item, to_rest

POSITION_DIGITS = 16
_IN_ORDER = "clock, chain, id"
NEWEST_FIRST = "clock DESC, chain DESC, id DESC"
_HOLDING = """n IN (WITH found AS MATERIALIZED (SELECT item, event FROM versions WHERE holds(text))
    SELECT event FROM found
    UNION SELECT event FROM versions WHERE why IS NOT NULL AND item IN (SELECT item FROM found))"""


class Index:
    """One scope at one moment. `db` is there for queries that have no method here; see `schema`."""

    def __init__(self, db: sqlite3.Connection, log: Log) -> None:
        self.db, self.log = db, log

    def value(self, sql: str, *parameters: object) -> Any:
        """The first column of the first row, or None."""
        rows = self.db.execute(sql, parameters).fetchmany(1)
        return rows[0][0] if rows else None

    def select(self, where: str, *parameters: object) -> Iterator[Item]:
        """The current items that an SQL condition picks."""
        return map(to_item, self.db.execute(f"SELECT {ITEM_COLUMNS} FROM items WHERE {where}", parameters))

    def item(self, id: str) -> Item | None:
        return next(self.select("item = ?", id), None)

    def items(self, page: str | None = None) -> Iterator[Item]:
        """The items of a page as its file shows them; by default of every journal, oldest first, and the notes."""
        if page is None:
            return self.select(f"page != ? ORDER BY page, {IN_PAGE_ORDER}", REVIEW)
        return self.select(f"page = ? ORDER BY {IN_PAGE_ORDER}", page)

    def count(self, page: str) -> int:
        if page == NOTES:  # kept as a tally, since every hook asks
            return int(self.mark(NOTES) or 0)
        return int(self.value("SELECT count(*) FROM items WHERE page = ?", page))

    def journal_lines(self) -> int:
        return int(self.mark("lines") or 0)

    def days(self) -> list[str]:
        """The journals that have lines, oldest first."""
        sql = "SELECT page FROM pages WHERE EXISTS (SELECT 1 FROM items WHERE items.page = pages.page)"
        return [page for (page,) in self.db.execute(sql) if is_journal(page)]

    def moved(self) -> set[str]:
        """The items that have ever been moved into this scope, or out of it."""
        return {change.item for event in self.events(type="moved") for change in event.changes}

    def item_ids(self, prefix: str) -> list[str]:
        """A few of the items, current or not, whose ids start so."""
        sql = "SELECT DISTINCT item FROM versions WHERE item BETWEEN ?1 AND ?1 || 'g' LIMIT 5"
        return [id for (id,) in self.db.execute(sql, (prefix,))]

    def event_ids(self, prefix: str) -> list[str]:
        """A few of the events whose ids start so."""
        sql = "SELECT id FROM events WHERE substr(id, 1, 8) BETWEEN ?1 AND ?1 || 'g' AND id BETWEEN ?2 AND ?2 || 'g'"
        return [id for (id,) in self.db.execute(f"{sql} LIMIT 5", (prefix[:8], prefix))]

    def versions(self, id: str) -> list[Version]:
        """Every change to an item, oldest first. The last one decides its state."""
        return list(self._versions("item = ?", id))

    def version(self, id: str, event: str) -> Item | None:
        """An item as that event left it."""
        sql = f"SELECT {ITEM_COLUMNS} FROM versions WHERE item = ? AND version = ? AND text IS NOT NULL"
        return next(map(to_item, self.db.execute(sql, (id, event))), None)

    def stories(self, ids: Iterable[str]) -> Iterator[list[Version]]:
        """`versions` for each of many items."""
        todo = iter(ids)
        while some := list(islice(todo, 5000)):
            stories: dict[str, list[Version]] = {id: [] for id in some}
            for version in self._versions(
                "item IN (SELECT value FROM json_each(?))", msgspec.json.encode(some).decode()
            ):
                stories[version.id].append(version)
            yield from filter(None, stories.values())

    def changed_between(self, one: Past, other: Past) -> set[str]:
        """The items that were changed by an event which lies in only one of two pasts."""
        sql = """SELECT item FROM versions
                 WHERE event IN (SELECT n FROM events WHERE strand = ? AND seq > ? AND seq <= ?)"""
        spans = [(strand, *sorted((one.get(strand, 0), other.get(strand, 0)))) for strand in one | other]
        return {id for span in spans if span[1] != span[2] for (id,) in self.db.execute(sql, span)}

    def _versions(self, where: str, *parameters: object) -> Iterator[Version]:
        sql = f"""SELECT v.*, strand, seq, type, time
                  FROM (SELECT {ITEM_COLUMNS}, why, event, n FROM versions WHERE {where}) AS v
                  CROSS JOIN events ON events.n = event ORDER BY {_IN_ORDER}, v.n"""
        for *row, why, _, _, strand, seq, type, time in self.db.execute(sql, parameters):
            item, rest = None if row[1] is None else to_item(row), to_rest(row[11])
            yield Version(
                row[0], row[10], (strand, seq), row[3], item, why, rest.base, rest.superseded_by, rest.outdates,
                type, time,
            )  # fmt: skip

    def events(
        self,
        *,
        type: str | None = None,
        actor: str | None = None,
        session: str | None = None,
        group: str | None = None,
        since: datetime | None = None,
        changing: bool = False,
        holding: Callable[[str | None], bool] | None = None,
    ) -> Iterator[Event]:
        """Events, newest first, each read from the log only when it is reached.

        `changing` ones have changes. `holding` tests the text of the items that they put or dropped.
        """
        tests = {
            "type = ?": type, "actor = ?": actor, "session = ?": session, "grouped = ?": group,
            "time >= ?": since and since.timestamp(), "changes > ?": 0 if changing else None,
        }  # fmt: skip
        given = {test: value for test, value in tests.items() if value is not None}
        if holding:
            self.db.create_function("holds", 1, holding)
        return self.events_where(" AND ".join([*given, _HOLDING if holding else "1"]), *given.values())

    def events_where(self, where: str, *parameters: object) -> Iterator[Event]:
        sql = f"SELECT strand, segment, offset FROM events WHERE {where} ORDER BY {NEWEST_FIRST}"
        return (self.log.event_at(*row) for row in self.db.execute(sql, parameters))

    def event(self, id: str) -> Event:
        """The event with this whole id."""
        return next(self.events_where("substr(id, 1, 8) = ? AND +id = ?", id[:8], id))  # + keeps the index in use

    def spot(self, id: str) -> Spot | None:
        """Where the event whose id starts with these eight or more digits lies."""
        sql = "SELECT strand, seq FROM events WHERE substr(id, 1, 8) = ?1 AND id BETWEEN ?2 AND ?2 || 'g'"
        spots: list[Spot] = self.db.execute(sql, (id[:8], id)).fetchall()
        return spots[0] if spots else None

    def cursors(self) -> dict[str, Cursor]:
        """How far each strand of the log has been taken in."""
        rows = self.db.execute("SELECT name, cursor FROM strands")
        return {name: msgspec.json.decode(cursor, type=Cursor) for name, cursor in rows}

    def everything(self) -> Past:
        """The whole of history that this index has taken in: what `log.read(upto=...)` may read without the lock."""
        return {strand: cursor.seq for strand, cursor in self.cursors().items()}

    def ancestry(self) -> Ancestry:
        return Ancestry((row[:2], row[2:]) for row in self.db.execute("SELECT * FROM links"))

    def heads(self) -> list[str]:
        """The events that no other knew of. There are several only after histories have met."""
        cursors = self.cursors()
        spots = self._heads((strand, cursor.seq) for strand, cursor in cursors.items())
        return sorted(cursors[strand].hash or "" for strand, _ in spots)

    def _heads(self, spots: Iterable[Spot]) -> list[Spot]:
        spots = list(spots)
        return self.ancestry().heads(spots) if len(spots) > 1 else spots

    def position(self, page: str, past: Past | None = None) -> tuple[str, ...]:
        """What a page's file names at its top: the latest events that changed it."""
        sql = "SELECT seq, position FROM touches WHERE page = ? AND strand = ? AND seq <= ? ORDER BY seq DESC LIMIT 1"
        latest = {
            (strand, seq): position
            for strand, last in (self.everything() if past is None else past).items()
            for seq, position in self.db.execute(sql, (page, strand, last))
        }
        return tuple(sorted({id for spot in self._heads(latest) for id in latest[spot].split()}))

    def page_at(self, page: str, position: Sequence[str]) -> tuple[list[Item], bool] | None:
        """A page's items at a position, and whether any has been purged since. None for an unknown position."""
        if tuple(position) == self.position(page):
            return list(self.items(page)), False
        spots = [self.spot(id) for id in position]
        if not all(spots):
            return None
        past = self.ancestry().past(filter(None, spots))
        last = {version.id: version for version in self._versions("page = ?", page) if within(version.spot, past)}
        items = sorted((version.item for version in last.values() if version.item), key=lambda item: item.order)
        return items, any(version.purged for version in last.values())

    def mark(self, name: str) -> Any:
        """A value kept beside the tables: `identity`, a tally, or work still to do (`purging`, `merging`)."""
        return self.value("SELECT value FROM marks WHERE name = ?", name)

    def set_mark(self, name: str, value: object) -> None:
        self.db.execute("REPLACE INTO marks VALUES (?, ?)", (name, value))
