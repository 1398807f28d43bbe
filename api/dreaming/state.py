"""What a dream reads from the index: memory as it is, and what it no longer holds."""

from collections.abc import Iterator
from datetime import UTC, datetime

from lorelog.engine.dream.forgotten import Past, Retired
from lorelog.engine.events import NOTES
from lorelog.engine.items import FORGOTTEN, MOVED, SUPERSEDED, Item
from lorelog.projections.index import Index
from lorelog.projections.schema import ITEM_COLUMNS, to_item, to_rest

# `clear` starts afresh, so what it dropped may be learned again.
_FORGOTTEN = f"""SELECT {ITEM_COLUMNS} FROM versions WHERE n IN (
    SELECT (SELECT max(n) FROM versions WHERE item = gone.item AND text IS NOT NULL)
    FROM versions AS gone CROSS JOIN events ON events.n = gone.event
    WHERE gone.current AND gone.why = '{FORGOTTEN}' AND type != 'cleared')"""
_RETIRED = f"""SELECT old.text, events.time, old.item, now.rest FROM versions AS old
    CROSS JOIN versions AS now ON now.item = old.item AND now.current CROSS JOIN events ON events.n = now.event
    WHERE NOT old.current AND old.page = '{NOTES}' AND old.text IS NOT NULL
    AND (now.why IN ('{SUPERSEDED}', '{MOVED}') OR now.text != old.text)"""


def present(index: Index) -> Iterator[Item]:
    """The notes in the order of their file, the proposals, and the journal lines that search serves."""
    return index.select("item NOT IN hushed ORDER BY page, section, session, topic, line, item")


def past(index: Index) -> Past:
    db = index.db
    retired = [
        Retired(text, datetime.fromtimestamp(time, UTC), to_rest(rest).superseded_by or id)
        for text, time, id, rest in db.execute(_RETIRED)
    ]
    return Past(list(map(to_item, db.execute(_FORGOTTEN))), retired, purged(index))


def purged(index: Index) -> set[str]:
    """The items of which some version has been blanked."""
    return {id for (id,) in index.db.execute("SELECT item FROM versions WHERE text IS NULL AND why IS NULL")}


def purges(index: Index) -> int:
    return int(index.value("SELECT count(*) FROM events WHERE type = 'purged'"))


def repeated(index: Index) -> set[str]:
    """The journal lines that another session said again."""
    return {id for event in index.events(type="flushed") for id in event.facts.repeats}


def unseen(index: Index) -> list[str]:
    """The items that no model has answered for since they last changed, newest first."""
    seen: dict[str, int] = {}
    for event in index.events(type="dreamed"):
        for id in event.facts.inputs[: event.facts.counts.get("answered", 0)]:
            seen.setdefault(id, event.clock)
    sql = """SELECT item, clock FROM items CROSS JOIN events ON events.n = event
             WHERE type != 'dreamed' ORDER BY items.time DESC, item"""
    return [id for id, clock in index.db.execute(sql) if seen.get(id, 0) < clock]
