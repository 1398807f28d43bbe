"""The term index of one scope: which live items hold which terms."""

import sqlite3
from collections.abc import Sequence

VERSION = 1

TABLES = "CREATE VIRTUAL TABLE terms USING fts5(body, content='', tokenize='porter unicode61');"

# An item's version `n`, then its text, topic, page, section and session.
Entry = tuple[int, str, str, str, float, str]


def add(db: sqlite3.Connection, entries: Sequence[Entry]) -> None:
    db.executemany("INSERT INTO terms(rowid, body) VALUES (?, ?)", [(e[0], f"{e[2]} {e[1]}") for e in entries])


def remove(db: sqlite3.Connection, entries: Sequence[Entry]) -> None:
    rows = [(e[0], f"{e[2]} {e[1]}") for e in entries]
    db.executemany("INSERT INTO terms(terms, rowid, body) VALUES ('delete', ?, ?)", rows)
