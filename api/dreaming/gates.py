"""When an automatic dream is due. Only the log decides, so a dream that failed or was killed never counts."""

from datetime import datetime, timedelta

from msgspec import Struct

from lorelog import settings
from lorelog.engine.events import NOTES, REVIEW
from lorelog.projections.index import Index

FINISHED = ("done", "empty")
_LONGEST_WAIT = 1e7  # hours that still give a date

# A flush that only repeated what was known left an event and no line. Lines of no session count as one a day.
_SESSIONS = f"""SELECT count(*) FROM (
    SELECT CASE session WHEN '' THEN page ELSE session END FROM versions
    WHERE n > coalesce((SELECT n FROM versions WHERE event <= ?1 ORDER BY n DESC LIMIT 1), 0)
    AND current AND text IS NOT NULL AND page NOT IN ('{NOTES}', '{REVIEW}')
    UNION SELECT session FROM events WHERE n > ?1 AND +type = 'flushed' AND session IS NOT NULL)"""


class DreamStatus(Struct, frozen=True):
    """`sessions` have been captured since the `last` dream, and `next` is when the hours will have passed.

    `failure` tells of the latest attempt, if it failed. `waiting` is the number of proposals.
    """

    due: bool
    reason: str
    last: datetime | None
    sessions: int
    next: datetime | None
    failure: str | None
    failed_at: datetime | None
    waiting: int


def status(index: Index, gates: settings.Dream, now: datetime) -> DreamStatus:
    last = failed = None
    for event in index.events(type="dreamed"):
        if event.facts.outcome in FINISHED:
            last = event
            break
        failed = failed or (None if event.more else event)
    since = last and index.value(
        "SELECT n FROM events WHERE substr(id, 1, 8) = ? AND +id = ?", last.hash[:8], last.hash
    )
    sessions = index.value(_SESSIONS, since or 0)
    pause = timedelta(hours=min(gates.min_hours, _LONGEST_WAIT))
    if not gates.enabled:
        obstacle = "Automatic dream is switched off under [memory.dream]"
    elif last and abs(now - last.at) < pause:  # a clock that once ran far ahead must not put dreams off for good
        obstacle = f"The last dream was less than {gates.min_hours:g} hours ago"
    elif sessions < gates.min_sessions:
        obstacle = f"{sessions} of {gates.min_sessions} sessions have passed{' since the last dream' * bool(last)}"
    else:
        obstacle = None
    reason = failed and failed.detail and failed.detail.reason
    return DreamStatus(
        not obstacle, obstacle or "A dream is due", last.at if last else None, sessions,
        last.at + pause if last else None, (reason or "It failed").partition("\n")[0] if failed else None,
        failed.at if failed else None, index.count(REVIEW),
    )  # fmt: skip
