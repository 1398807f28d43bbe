"""One ranking of the items of several scopes."""

import re
import sqlite3
from collections.abc import Collection
from datetime import datetime

from msgspec import Struct

from lorelog.engine.items import is_journal
from lorelog.projections.schema import ITEM_COLUMNS, to_item


class Hit(Struct):
    """An item that a search found."""

    id: str
    text: str
    source: str  # global, workspace or session
    at: datetime
    ref: str | None
    score: float  # from 0 to 1
    stale: str | None  # of a journal line older than a day: a reminder to check it
    topic: str | None
    page: str
    session: str | None
    author: str | None
    confirmed: bool
    snippet: str
    explanation: dict[str, float] = {}


class Tuning(Struct, frozen=True):
    """The settings that shape a ranking."""

    min_score: float = 0.0
    weights: dict[str, float] = {}  # by source; 1 where absent
    half_life_days: float = 30.0  # 0 turns age off
    mmr_lambda: float = 0.7  # 1 turns diversity off
    vector_weight: float = 0.7
    text_weight: float = 0.3


def search(
    scopes: dict[str, sqlite3.Connection],
    query: str,
    *,
    now: datetime,
    limit: int,
    tuning: Tuning,
    relevant: bool = False,
    exclude: Collection[str] = (),
) -> list[Hit]:
    """The best items for `query`, best first."""
    match = " OR ".join(f'"{word}"' for word in list(dict.fromkeys(re.findall(r"[^\W_]+", query)))[:32])
    sql = f"""SELECT -rank, {ITEM_COLUMNS} FROM terms(?) CROSS JOIN items ON n = terms.rowid
        WHERE item NOT IN hushed ORDER BY rank LIMIT ?"""
    found = [
        (row[0], name, to_item(row[1:]))
        for name, db in scopes.items()
        if match
        for row in db.execute(sql, (match, limit + len(exclude)))
    ]
    found.sort(key=lambda each: (-each[0], -each[2].at.timestamp(), each[2].id))
    hits = []
    for score, name, item in found:
        journal = is_journal(item.page)
        stale = "Check that this still holds." if journal and (now - item.at).days else None
        if item.id not in exclude and score / found[0][0] >= tuning.min_score:
            hits.append(Hit(
                item.id, item.text, "session" if journal else name, item.at, item.ref, score / found[0][0], stale,
                item.topic, item.page, item.session, item.author, item.confirmed, item.text[:300],
            ))  # fmt: skip
    return hits[:limit]
