"""Adding up history in DuckDB, with one pass over the logs for each question."""

from collections import Counter
from collections.abc import Sequence
from datetime import date, datetime

from msgspec import Struct

from lorelog.projections.audit.database import Database, Source, check_whole
from lorelog.projections.audit.views import LOG, VIEWS


class Cell(Struct, frozen=True, gc=False):
    """The sums of one actor on one day. `writes` counts the events that changed something."""

    day: date
    actor: str
    host: str | None
    model: str | None
    events: int
    writes: int
    puts: int
    drops: int
    calls: int
    tokens_in: int
    tokens_out: int
    held: int
    refused: int
    failed: int
    masked: list[str] | None
    mishaps: list[tuple[datetime, str, str]] | None  # time, scope and event


_CELLS = f"""
SELECT scope, count(*), coalesce(time >= $since::TIMESTAMPTZ, true), day, actor, host, model, count(*),
    count(*) FILTER (puts + drops > 0), sum(puts), sum(drops), sum(calls), sum(tokens_in), sum(tokens_out), sum(held),
    sum(greatest(refused, (outcome = 'refused')::INT)), count(*) FILTER (outcome = 'failed'),
    flatten(list(masked) FILTER (len(masked) > 0)),
    list((time, scope, id)) FILTER (outcome IN ('refused', 'failed') OR refused > 0)
FROM ({VIEWS["events"]}) WHERE day IS NOT NULL GROUP BY ALL
"""

# A change counts where it brings an item to life or ends it. Purged text counts until the drop that goes with it.
_GROWTH = """
SELECT day, page = 'notes', sum(alive - coalesce(before, 0)) FROM (
    SELECT day, page, alive, lag(alive) OVER (PARTITION BY scope, item ORDER BY clock, chain) AS before FROM (
        SELECT scope, day, clock, chain, c.item, coalesce(c.page, 'notes') AS page, (c.op = 'put')::INT AS alive
        FROM (SELECT scope, day, clock, chain, unnest(changes) AS c FROM raw.log) WHERE c.op IN ('put', 'drop')
    ) WHERE page != 'review'
) GROUP BY ALL
"""


def cells(db: Database, sources: Sequence[Source], since: datetime | None) -> list[Cell]:
    db.execute(f"CREATE VIEW raw.log AS {LOG}")
    rows = db.execute(_CELLS, {"since": since and since.isoformat()}).fetchall()
    counts = Counter[str]()
    for scope, events, *_ in rows:
        counts[scope] += events
    check_whole(sources, counts)
    return [Cell(*row[3:]) for row in rows if row[2]]


def growth(db: Database) -> list[tuple[date, bool, int]]:
    """By how much the notes (True) and the journal lines (False) grew on each day. Call `cells` first."""
    return db.execute(_GROWTH).fetchall()
