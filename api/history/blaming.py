"""Who wrote a note, from what, and who was given it: blame and trace."""

from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from functools import cache

from msgspec import Struct
from msgspec.structs import asdict, replace

from lorelog.engine.differences import PURGED, Difference, Version, between
from lorelog.engine.errors import NotFound
from lorelog.engine.events import NOTES, Actor, Event
from lorelog.history.browsing import Browsing, Logged, logged, newest_first
from lorelog.projections.authorship import first_telling, history_of
from lorelog.view import View
from lorelog.workspace import ScopeName, When, use_case


class Line(Struct, frozen=True):
    """An item, and the event that first gave it these words. `text` is None once it is purged."""

    id: str
    text: str | None
    scope: ScopeName
    page: str
    topic: str | None
    session: str | None
    turns: tuple[int, ...]
    confirmed: bool
    status: str  # current, or else forgotten, superseded, reverted, moved or purged
    event: str
    type: str
    at: datetime
    actor: Actor


class Step(Struct, frozen=True):
    event: str
    type: str
    at: datetime
    actor: Actor
    change: Difference


class Story(Line, frozen=True):
    """`history` is oldest first. `served_to` names agent sessions."""

    history: list[Step]
    sources: list[Line]
    served_to: list[str]


class Served(Struct, frozen=True):
    """An item in the words that it had when an agent session was given it."""

    id: str
    text: str | None
    at: datetime
    via: str | None


class Visit(Struct, frozen=True):
    """What one agent session was served and what it wrote, oldest first."""

    session: str | None
    host: str | None
    served: list[Served]
    wrote: list[Logged]


class Trace(Struct, frozen=True):
    """`item` is None in the trace of an agent session."""

    item: str | None
    sessions: list[Visit]


class Blaming(Browsing):
    @use_case
    def show(self, id: str) -> Logged | Story:
        """Whichever an id names: an event, or an item."""
        with self.reading() as view:
            is_event, is_item = view.has_event(id), view.has_item(id)
        if not is_event and not is_item:
            raise NotFound(f"There is no event or item {id!r}", "`lorelog log` and `lorelog list` show ids.")
        if is_event and is_item:
            raise NotFound(f"{id!r} is ambiguous: it begins both an event and an item", "Give more of the id.")
        return self.event(id) if is_event else self.blame(id)

    @use_case
    def blame(self, id: str, *, at: When | None = None) -> Story:
        """The whole story of an item, current or not."""
        self.record_served()
        with self.reading(at=at, searchable=False) as view:
            _, id = view.item(id)
            event_of = _events(view)
            steps = []
            for name, index in view.indexes.items():
                versions = index.versions(id)
                for old, new in zip([None, *versions], versions, strict=False):
                    event = event_of(name, new.event)
                    steps.append(Step(event.hash, event.type, event.at, event.actor, between(old, new)))
            if any(step.type == "moved" for step in steps):
                steps.sort(key=lambda step: step.at)
            history = history_of(id, view.indexes)
            drawn_from = {source: None for _, v in history if v.item for source in v.item.sources}
            sources = [_line(found, event_of) for one in drawn_from if (found := history_of(one, view.indexes))]
            sessions = {event.actor.session: None for event in _recalls(view, id)}
            line = _line(history, event_of)
            return Story(**asdict(line), history=steps, sources=sources, served_to=list(filter(None, sessions)))

    @use_case
    def annotate(self, *, scope: ScopeName = "workspace", at: When | None = None) -> Sequence[Line]:
        """Each note of MEMORY.md, with who wrote it."""
        self.scope(scope)  # refuses a name that is none
        with self.reading(at=at, searchable=False) as view:
            index, event_of = view.indexes[scope], _events(view)
            histories = (
                history_of(own[0].id, view.indexes) if own[0].type == "moved" else [(scope, v) for v in own]
                for own in index.stories([note.id for note in index.items(NOTES)])
            )
            return [_line(history, event_of) for history in histories]

    @use_case
    def trace(self, name: str) -> Trace:
        """Of an agent session: what it was served and wrote. Of an item: who was served it, and wrote what after."""
        self.record_served()
        with self.reading() as view:
            session, id = _session_or_item(view, name)
            if session:
                events = list(newest_first({s: index.events(session=session) for s, index in view.indexes.items()}))
                served = [_served(view, item, event) for event, _ in reversed(events) for item in event.facts.served]
                host = next((event.actor.host for event, _ in events if event.actor.host), None)
                return Trace(None, [Visit(session, host, served, _wrote(view, session, None))])
            visits: dict[str | None, Visit] = {}
            for event in _recalls(view, id):
                given, session = _served(view, id, event), event.actor.session
                if session not in visits:
                    wrote = _wrote(view, session, given.at) if session else []
                    visits[session] = Visit(session, event.actor.host, [], wrote)
                visits[session].served.append(given)
            return Trace(id, list(visits.values()))


def _events(view: View) -> Callable[[ScopeName, str], Event]:
    """Reads events without their changes, each once: an import is a thousand notes' event."""
    return cache(lambda name, id: replace(view.indexes[name].event(id), changes=[]))


def _line(history: list[tuple[ScopeName, Version]], event_of: Callable[[ScopeName, str], Event]) -> Line:
    (scope, last), (name, first) = history[-1], first_telling(history)
    item = next((version.item for _, version in reversed(history) if version.item), None)
    event = event_of(name, first.event)
    actor = event.actor
    if item and item.author and item.author != actor.kind:  # carried over, as by a purge or an accepted proposal
        actor = Actor(item.author)
    status = "current" if last.item else (last.why or PURGED) if item else PURGED
    text = item.text if item else None
    details = (item.topic, item.session, item.turns, item.confirmed) if item else (None, None, (), False)
    return Line(last.id, text, scope, last.page, *details, status, event.hash, event.type, event.at, actor)


def _recalls(view: View, id: str) -> Iterator[Event]:
    """The events that record an item being served, oldest first."""
    where = "n IN (SELECT event FROM served WHERE item = ?)"
    found = newest_first({name: index.events_where(where, id) for name, index in view.indexes.items()})
    return (event for event, _ in reversed(list(found)))


def _served(view: View, id: str, event: Event) -> Served:
    at = event.facts.served_at or event.at
    texts = [(v.time, v.item.text) for _, v in history_of(id, view.indexes) if v.item]
    then = [text for time, text in texts if time <= at.timestamp()] or [text for _, text in texts[:1]]
    return Served(id, then[-1] if then else None, at, event.actor.via)


def _wrote(view: View, session: str, since: datetime | None) -> list[Logged]:
    found = {name: index.events(session=session, since=since, changing=True) for name, index in view.indexes.items()}
    return [logged(event, name, view.indexes[name], whole=True) for event, name in newest_first(found)][::-1]


def _session_or_item(view: View, name: str) -> tuple[str | None, str]:
    """A whole session name wins over an item's id, and that over the start of a session name."""
    if not view.has_session(name) and view.has_item(name):
        return None, view.item(name)[1]
    return view.session(name), ""
