"""What the report tells at length: each dream with its changes, and each agent session with its reads and writes."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from functools import cache
from itertools import islice
from typing import Any

from msgspec import Struct

from lorelog.engine.events import REVIEW, Actor, Change, Event
from lorelog.projections.audit.summary import Auditor
from lorelog.projections.authorship import history_of

MAX_LINES = 50  # of one dream, or of one side of a session
MAX_CITED = 5


class Quote(Struct, frozen=True):
    """An item's words at some time. `text` is None once they are purged."""

    id: str
    text: str | None
    gone: bool = False  # it is no longer remembered


class Step(Struct, frozen=True):
    """One change as a diff. For a proposal, `before` is what it would retire, and `fate` what became of it."""

    before: list[Quote]
    after: Quote | None
    topic: str | None
    sources: list[Quote]
    uncited: int
    reason: str | None
    fate: str | None


class Dream(Struct, frozen=True):
    event: Event
    scope: str
    undone: bool
    steps: list[Step]
    changes: int
    held: int  # of the changes


class Session(Struct, frozen=True):
    name: str
    began: datetime
    actors: list[Actor]
    served: list[Quote]
    served_count: int
    wrote: list[Step]
    wrote_count: int


class Stories:
    """Each is read only when it is reached, newest first."""

    def __init__(self, auditor: Auditor) -> None:
        self.indexes, self._since = auditor.indexes, auditor.since
        self._start = auditor.since.timestamp() if auditor.since else float("-inf")
        self._versions = cache(lambda id: history_of(id, self.indexes))

    def dreams(self) -> tuple[int, Iterator[Dream]]:
        sql = """SELECT time, ?, id, max(clock) FROM events WHERE type = 'dreamed' AND time >= ?
                 GROUP BY coalesce(grouped, id)"""
        found = sorted(self._rows(sql), key=lambda row: (row[0], row[3]), reverse=True)
        undone = self._undone() if found else set()
        return len(found), (self._dream(scope, id, undone) for _, scope, id, _ in found)

    def sessions(self) -> tuple[int, Iterator[Session]]:
        sql = "SELECT max(time), ?, session FROM events NOT INDEXED WHERE session NOT NULL AND time >= ? GROUP BY 3"
        names = dict.fromkeys(name for _, _, name in sorted(self._rows(sql), reverse=True))
        return len(names), map(self._session, names)

    def current(self, ids: Iterable[str]) -> list[Quote]:
        """Those of the items that are still remembered."""
        found = (index.item(id) for id in islice(ids, MAX_LINES) for index in self.indexes.values())
        return [Quote(item.id, item.text) for item in found if item]

    def _rows(self, sql: str) -> list[Any]:
        return [row for scope, index in self.indexes.items() for row in index.db.execute(sql, (scope, self._start))]

    def _undone(self) -> set[str]:
        undone: set[str] = set()
        for index in self.indexes.values():
            for event in index.events(type="reverted"):
                if event.hash not in undone:  # a revert can be reverted in its turn
                    undone.update(event.facts.reverts)
        return undone

    def _dream(self, scope: str, id: str, undone: set[str]) -> Dream:
        parts = [event := self.indexes[scope].event(id)]
        if event.facts.group:
            parts = [*self.indexes[scope].events(type="dreamed", group=event.facts.group)]
        changes = [(part, change) for part in reversed(parts) for change in part.changes]
        # What a note has superseded belongs with it, and what waits for a person must not be cut off.
        heirs = {change.item for _, change in changes if change.op == "put"}
        retired: dict[str | None, list[Change]] = {}
        for _, change in changes:
            retired.setdefault(change.superseded_by, []).append(change)
        own = sorted(
            (pair for pair in changes if pair[1].superseded_by not in heirs), key=lambda p: p[1].page != REVIEW
        )
        steps = [self._step(part, change, retired.get(change.item, [])) for part, change in own[:MAX_LINES]]
        held = sum(change.page == REVIEW and change.op == "put" for _, change in own)
        return Dream(
            parts[0], scope, parts[0].hash in undone, sorted(steps, key=lambda s: bool(s.fate)), len(own), held
        )

    def _session(self, name: str) -> Session:
        events = [event for index in self.indexes.values() for event in index.events(session=name, since=self._since)]
        events.sort(key=lambda event: (event.facts.served_at or event.at, event.clock))
        served: dict[str, Event] = {}
        for event in events:
            served |= {id: event for id in event.facts.served if id not in served}
        changes = [(event, change) for event in events for change in event.changes]
        return Session(
            name, events[0].facts.served_at or events[0].at, [*dict.fromkeys(event.actor for event in events)],
            [self._quote(id, event) for id, event in islice(served.items(), MAX_LINES)], len(served),
            [self._step(event, change, [], cite=False) for event, change in changes[:MAX_LINES]], len(changes),
        )  # fmt: skip

    def _step(self, event: Event, change: Change, retired: list[Change], *, cite: bool = True) -> Step:
        before = [self._replaced(old) for old in (change, *retired) if old.base]
        before += [self._quote(id, event) for id in change.replaces]
        content, fate = change.content, None
        last = self._versions(change.item)[-1][1] if change.op == "put" and change.page == REVIEW else None
        if last:
            fate = "waiting" if last.item else last.type if last.type in ("accepted", "rejected") else "dropped"
        after = (
            Quote(change.item, content.text if content else None, self._gone(change.item))
            if change.op == "put"
            else None
        )
        shown = {quote.id for quote in before}
        cited = [id for id in change.sources if id not in shown] if cite else []
        return Step(
            before[:MAX_LINES], after, content.topic if content else None,
            [self._quote(id, event) for id in cited[:MAX_CITED]], max(len(cited) - MAX_CITED, 0),
            content.reason if content else None, fate,
        )  # fmt: skip

    def _replaced(self, change: Change) -> Quote:
        old = next((version.item for _, version in self._versions(change.item) if version.event == change.base), None)
        return Quote(change.item, old.text if old else None)

    def _quote(self, id: str, reader: Event) -> Quote:
        """The item as an event found it."""
        then = (reader.facts.served_at or reader.at).timestamp()
        puts = sorted((version for _, version in self._versions(id) if not version.why), key=lambda put: put.time)
        known = [put for put in puts if put.time <= then and put.event != reader.hash] or puts[:1]
        item = known[-1].item if known else None
        return Quote(id, item.text if item else None, self._gone(id))

    def _gone(self, id: str) -> bool:
        return not any(last.item for last in dict(self._versions(id)).values())
