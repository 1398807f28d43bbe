"""WHEN as people type it, and the state of a scope at that moment."""

import re
from datetime import date, datetime, time, timedelta

from msgspec import Struct

from lorelog.engine.ancestry import Past
from lorelog.engine.errors import NotFound
from lorelog.engine.log import Log
from lorelog.projections.index import Index
from lorelog.store.world import World
from lorelog.view import View

_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 7 * 86400, "mo": 30 * 86400, "y": 365 * 86400}
# At most five digits, so that a shown event id such as 1234567d is never taken for a number of days.
_AGO = r"(\d{1,5}) ?(mo|[smhdwy])(?:(?:ec|econd|in|inute|our|ay|eek|nth|ear)s?)?( ago)?"
_EXAMPLES = "Give an event id from `lorelog log`, a date or time such as 2027-01-02 or 14:30, `yesterday`, or `3d`."


class Moment(Struct, frozen=True):
    """A time, or the instant just after one event."""

    time: datetime
    event: str | None = None


def moment_of(view: View, when: str | date, *, start: bool = False) -> Moment:
    """What WHEN names: an event, or a time. A day means its end, or with `start` its beginning."""
    if isinstance(when, datetime):
        return Moment(when.astimezone())
    if named := parse_time(when := str(when), view.now, start=start):
        return Moment(named)
    if not view.has_event(when) and not view.has_item(when):
        raise NotFound(f"{when!r} is neither an event nor a time", _EXAMPLES)
    name, id = view.event(when)
    event = view.indexes[name].event(id)
    if event.more:  # an operation counts only as a whole
        event = next(view.indexes[name].events(group=event.facts.group))
    return Moment(event.at, event.hash)


def parse_time(when: str, now: datetime, *, start: bool = False) -> datetime | None:
    """The time that `when` names, or None if it names none."""
    words = when.strip().lower()
    try:
        if words == "now":
            return now
        if words in ("today", "yesterday"):
            return _edge(now.date() - timedelta(days=words == "yesterday"), start)
        if ago := re.fullmatch(_AGO, words):
            return now - timedelta(seconds=int(ago[1]) * _UNITS[ago[2]])
        if re.fullmatch(r"\d{4}-\d\d-\d\d", words):
            return _edge(date.fromisoformat(words), start)
        if re.fullmatch(r"\d\d?:\d\d(:\d\d)?", words):
            return datetime.combine(now.date(), time(*map(int, words.split(":")))).astimezone()  # type: ignore[arg-type]
        if re.match(r"\d{4}-\d\d-\d\d[t ]", words):
            return datetime.fromisoformat(words.upper()).astimezone()
    except (ValueError, OverflowError):
        raise NotFound(f"There is no such time as {when!r}", _EXAMPLES) from None
    return None


def _edge(day: date, start: bool) -> datetime:
    return datetime.combine(day, time.min if start else time.max).astimezone()


def past_of(index: Index, moment: Moment) -> Past:
    """The events of a scope that had happened by a moment."""
    if moment.event and (spot := index.spot(moment.event)):
        return index.ancestry().past([spot])
    sql = "SELECT strand, max(seq) FROM events WHERE time <= ? GROUP BY strand"
    return index.ancestry().past(index.db.execute(sql, (moment.time.timestamp(),)))


def replayed(log: Log, past: Past, world: World, *, searchable: bool) -> Index:
    """A scope as it was, in memory."""
    from lorelog.projections.indexing import in_memory

    return in_memory(log, world.tracking("Replaying", log.read(upto=past), log.size()), searchable=searchable)
