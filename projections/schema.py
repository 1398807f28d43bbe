"""The tables of the index, and how an item is kept in a row."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

import msgspec

from lorelog.engine.events import Change, Event
from lorelog.engine.items import Item

VERSION = 5  # raise it with any change here, and indexes rebuild by themselves

TABLES = """
CREATE TABLE events(  -- where each event lies in the log, and what `log` filters by
    n INTEGER PRIMARY KEY, id TEXT, clock INTEGER, chain TEXT, time REAL, type TEXT,
    actor TEXT, session TEXT, grouped TEXT, changes INTEGER, detailed INTEGER,
    strand TEXT, seq INTEGER, segment INTEGER, offset INTEGER);
CREATE TABLE versions(  -- every change ever made; `text` is NULL for a drop
    n INTEGER PRIMARY KEY, event INTEGER, item TEXT,
    current INTEGER,  -- 1 on the change that decides the item's state
    page TEXT, section REAL, session TEXT, topic TEXT, line REAL,  -- no session or topic is ''
    time REAL, at TEXT, text TEXT, ref TEXT, author TEXT, version TEXT, why TEXT, rest BLOB);
CREATE VIEW items AS SELECT * FROM versions WHERE current AND text IS NOT NULL;
CREATE TABLE drawn(source TEXT, version INTEGER, PRIMARY KEY(source, version)) WITHOUT ROWID;
CREATE TABLE outdated(item TEXT, version INTEGER, PRIMARY KEY(item, version)) WITHOUT ROWID;
CREATE VIEW hushed AS  -- journal lines that search must not serve
    SELECT outdated.item FROM outdated CROSS JOIN versions ON n = outdated.version
    WHERE current AND NOT EXISTS (SELECT 1 FROM items WHERE item = outdated.item AND page = 'notes');
CREATE TABLE served(item TEXT, event INTEGER, PRIMARY KEY(item, event)) WITHOUT ROWID;
CREATE TABLE strands(name TEXT PRIMARY KEY, cursor BLOB) WITHOUT ROWID;  -- the position in the log
CREATE TABLE links(strand TEXT, seq INTEGER, parent_strand TEXT, parent_seq INTEGER);
CREATE TABLE touches(  -- each event that changed a page, and the position that the page's file then names
    page TEXT, strand TEXT, seq INTEGER, position TEXT, PRIMARY KEY(page, strand, seq)) WITHOUT ROWID;
CREATE TABLE pages(
    page TEXT PRIMARY KEY,
    stamp INTEGER,  -- of its file as we last wrote it
    unshown BLOB) WITHOUT ROWID;  -- the versions that came or went since; "null" for many, NULL for a current file
CREATE INDEX stale_pages ON pages(page) WHERE unshown IS NOT NULL;
CREATE TABLE marks(name TEXT PRIMARY KEY, value) WITHOUT ROWID;
CREATE INDEX events_by_id ON events(substr(id, 1, 8));
CREATE INDEX events_in_order ON events(clock);
CREATE INDEX events_by_type ON events(type, clock);
CREATE INDEX events_by_session ON events(session, clock) WHERE session IS NOT NULL;
CREATE INDEX events_by_group ON events(grouped) WHERE grouped IS NOT NULL;
CREATE INDEX versions_by_item ON versions(item);
CREATE INDEX drops ON versions(why) WHERE why IS NOT NULL;
CREATE INDEX notes_by_age ON versions(author = 'model', time) WHERE current AND text IS NOT NULL AND page = 'notes';
CREATE INDEX items_in_order ON versions(page, section, session, topic, line) WHERE current AND text IS NOT NULL;
"""

IN_PAGE_ORDER = "section, session, topic, line, item"
ITEM_COLUMNS = "item, text, at, page, section, line, topic, ref, session, author, version, rest"


class Rest(msgspec.Struct, omit_defaults=True, gc=False):
    """The fields that few versions have and no query filters by."""

    confirmed: bool = False
    sources: tuple[str, ...] = ()
    outdates: tuple[str, ...] = ()
    turns: tuple[int, ...] = ()
    replaces: tuple[str, ...] = ()
    reason: str | None = None
    base: str | None = None
    superseded_by: str | None = None


NO_REST = Rest()


def to_row(n: int, event_n: int, event: Event, change: Change, current: bool) -> tuple[Any, ...]:
    """A row of `versions`."""
    content = change.content if change.op == "put" else None
    at = change.at or event.at
    rest = Rest(
        change.confirmed, change.sources, change.outdates, change.turns, change.replaces,
        content.reason if content else None, change.base, change.superseded_by,
    )  # fmt: skip
    text, session, topic, ref = (content.text, content.session, content.topic, content.ref) if content else (None,) * 4
    return (
        n, event_n, change.item, int(current), change.page, change.place[0], session or "", topic or "",
        change.place[1], at.timestamp(), at.isoformat(), text, ref, change.author or event.actor.kind, event.hash,
        change.why, None if rest == NO_REST else msgspec.json.encode(rest),
    )  # fmt: skip


def to_item(row: Sequence[Any]) -> Item:
    """The item in a row of `ITEM_COLUMNS`."""
    item, text, at, page, section, line, topic, ref, session, author, version, packed = row
    rest = to_rest(packed)
    return Item(
        item, text, datetime.fromisoformat(at), page, (section, line), topic or None, ref, session or None, author,
        version, rest.confirmed, rest.sources, rest.outdates, rest.turns, rest.replaces, rest.reason,
    )  # fmt: skip


def to_rest(packed: bytes | None) -> Rest:
    return msgspec.json.decode(packed, type=Rest) if packed else NO_REST
