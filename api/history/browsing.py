"""The log of events, and the difference between two moments."""

import heapq
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from itertools import islice, repeat

from msgspec import Struct

from lorelog.engine.ancestry import Past, within
from lorelog.engine.differences import Difference, difference
from lorelog.engine.errors import InvalidInput, NotFound
from lorelog.engine.events import Actor, Change, Content, Event, Facts
from lorelog.engine.items import Item, item_of
from lorelog.engine.phrases import finder
from lorelog.moments import moment_of, past_of
from lorelog.projections.index import Index
from lorelog.workspace import ScopeName, When, Workspace, scopes_of, use_case

PREVIEW = 10


class Logged(Struct, frozen=True):
    """An event. It made `changed` changes, of which a log gives the first ten. `detail` is a model's raw answer."""

    id: str
    type: str
    at: datetime
    actor: Actor
    scope: ScopeName
    changed: int
    changes: list[Difference]
    facts: Facts
    reason: str | None
    detail: str | None


def logged(event: Event, scope: ScopeName, index: Index, *, whole: bool = False) -> Logged:
    changes = [described(change, event, index) for change in event.changes[: None if whole else PREVIEW]]
    detail = event.detail or Content()
    return Logged(
        event.hash, event.type, event.at, event.actor, scope, len(event.changes), changes, event.facts,
        detail.reason, (detail.text or None) if whole else None,
    )  # fmt: skip


def described(change: Change, event: Event | None, index: Index) -> Difference:
    """What a change did, or with no event would do."""
    old = index.version(change.item, change.base) if change.base else None
    new = item_of(change, event.hash, event.actor.kind) if event else item_of(change, "", "")
    return difference(change.item, change.page, old, new, change.why, change.superseded_by)


def newest_first(events: Mapping[ScopeName, Iterable[Event]]) -> Iterator[tuple[Event, ScopeName]]:
    """Interleave the scopes by time, keeping the order of each."""
    runs = [zip(run, repeat(name)) for name, run in events.items()]
    return heapq.merge(*runs, key=lambda pair: pair[0].at, reverse=True)


class Browsing(Workspace):
    @use_case
    def log(
        self,
        *,
        type: str | None = None,
        actor: str | None = None,
        session: str | None = None,
        since: When | None = None,
        grep: str | None = None,
        limit: int | None = None,
        scope: ScopeName | None = None,
    ) -> Sequence[Logged]:
        """Events, newest first. `actor` is a kind of actor, and `grep` a phrase in the items that were changed."""
        if limit is not None and limit < 0:
            raise InvalidInput(f"The limit is {limit}", "Give 0 or more.")
        self.record_served()
        with self.reading(scope if since is None else None) as view:  # `since` may be an event of the other scope
            start = None if since is None else moment_of(view, since, start=True)
            if session:
                with suppress(NotFound):
                    session = view.session(session)
            found = {
                name: index.events(
                    type=type, actor=actor, session=session, since=start.time if start else None,
                    holding=None if grep is None else finder([grep]),
                )
                for name, index in view.indexes.items()
                if name in scopes_of(scope)
            }  # fmt: skip
            later = (pair for pair in newest_first(found) if not start or pair[0].hash != start.event)
            return [logged(event, name, view.indexes[name]) for event, name in islice(later, limit)]

    @use_case
    def event(self, id: str) -> Logged:
        """One event, with all of its changes."""
        with self.reading() as view:
            name, id = view.event(id)
            return logged(view.indexes[name].event(id), name, view.indexes[name], whole=True)

    @use_case
    def diff(
        self, start: When, end: When | None = None, *, scope: ScopeName | None = None
    ) -> dict[ScopeName, list[Difference]]:
        """What differs in each scope between two moments, or between one and now."""
        with self.reading() as view:
            first, last = moment_of(view, start), None if end is None else moment_of(view, end)
            return {
                name: _differences(index, past_of(index, first), past_of(index, last) if last else index.everything())
                for name, index in view.indexes.items()
                if name in scopes_of(scope)
            }


def _differences(index: Index, one: Past, other: Past) -> list[Difference]:
    def shown(item: Item | None) -> object:
        return item and (item.text, item.order)

    found = []
    for versions in index.stories(index.changed_between(one, other)):
        old, new = (next((v for v in reversed(versions) if within(v.spot, past)), None) for past in (one, other))
        before, after = old.item if old else None, new.item if new else None
        if (known := after or before) and shown(before) != shown(after):
            why, by = (new.why, new.superseded_by) if new else ("absent", None)
            found.append(((known.page, known.order), difference(known.id, known.page, before, after, why, by)))
    return [entry for _, entry in sorted(found, key=lambda pair: pair[0])]
