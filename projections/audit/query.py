"""A user's query, run where it can change nothing and reach nothing but the views."""

import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import duckdb

from lorelog.engine.errors import InvalidInput
from lorelog.projections.audit.database import Database, Source, check_whole, connected
from lorelog.projections.audit.results import Rows
from lorelog.projections.audit.views import LOG, VIEWS

MAX_ROWS = 1_000_000

_SHUT = """SET enable_external_access = false; SET disabled_filesystems = 'LocalFileSystem';
           SET lock_configuration = true; BEGIN TRANSACTION READ ONLY"""
_READING = (duckdb.StatementType.SELECT, duckdb.StatementType.MULTI)  # the second is a PIVOT
_HINT = "The views are events, changes, items, proposals and recalls; `DESCRIBE items` lists a view's columns."
_AT = "`at` is a keyword in DuckDB, so the column is called `time`."
_ONLY_READS = "`sql` only reads the views", "Give a SELECT. To change memory, use `remember`, `forget` or `revert`."


def run(sources: Sequence[Source], query: str) -> Rows:
    with connected(sources) as db:
        # With the logs copied in, the query needs no access to any file.
        db.execute(f"CREATE TABLE raw.log AS {LOG}")
        check_whole(sources, dict(db.execute("SELECT scope, count(*) FROM raw.log GROUP BY scope").fetchall()))
        db.execute("".join(f"CREATE VIEW {name} AS {view};" for name, view in VIEWS.items()) + _SHUT)
        try:
            return _stoppable(db, query)
        except duckdb.OutOfMemoryException:
            raise
        except (duckdb.PermissionException, duckdb.TransactionException):
            raise InvalidInput(*_ONLY_READS) from None
        except (duckdb.Error, OverflowError, ValueError) as error:
            hint = _AT if isinstance(error, duckdb.ParserException) and re.search(r"(?i)\bat\b", query) else _HINT
            raise InvalidInput(f"The query failed: {_gist(str(error))}", hint) from None


def _stoppable(db: Database, query: str) -> Rows:
    """A thread that is working on a query does not notice Ctrl-C, so another waits for it."""
    with ThreadPoolExecutor(1) as pool:
        try:
            return pool.submit(_answer, db, query).result()
        except KeyboardInterrupt:
            db.interrupt()
            raise


def _answer(db: Database, query: str) -> Rows:
    statements = db.extract_statements(query)
    if any(statement.type not in _READING for statement in statements):
        raise InvalidInput(*_ONLY_READS)
    if len(statements) != 1:
        raise InvalidInput(f"There are {len(statements)} queries, and `sql` takes one", _HINT)
    rows = db.execute(statements[0]).fetchmany(MAX_ROWS + 1)
    if len(rows) > MAX_ROWS:
        raise InvalidInput(
            f"The result is over the limit of {MAX_ROWS:,} rows", "Add a LIMIT, or use `lorelog export`."
        )
    columns: list[str] = []
    for name, *_ in db.description or ():
        columns.append(name if name not in columns else f"{name}_{len(columns) + 1}")
    return Rows(columns, rows)


def _gist(message: str) -> str:
    """DuckDB's message on one line, without its copy of the query or its advice on what cannot be done here."""
    message = re.split(r"\n\nLINE \d|\n+Please try installing|\nDid you mean \"(?:pg|duckdb|sqlite)_", message)[0]
    return " ".join(message.split())[:400].rstrip(".!?")
