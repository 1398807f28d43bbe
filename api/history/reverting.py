"""revert and undo. Each appends the inverse of earlier changes, and rewrites nothing."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain

from msgspec import Struct

from lorelog.engine.differences import Difference, invert
from lorelog.engine.errors import InvalidInput, NotFound
from lorelog.engine.events import REVIEW, Change, Event, Facts
from lorelog.engine.items import MOVED
from lorelog.history.browsing import Logged, described, logged, newest_first
from lorelog.projections.index import NEWEST_FIRST, Index
from lorelog.store.writer import Writer
from lorelog.view import View
from lorelog.workspace import SCOPES, ScopeName, Workspace, scopes_of, use_case

SHOWN = 1000

# The events to take back in each scope, by id, newest first.
Chosen = dict[ScopeName, list[str]]


class Left(Struct, frozen=True):
    """An item that a revert did not touch, and why."""

    id: str
    text: str | None
    reason: str


class Reverted(Struct):
    """`events` are the new ones. Of `reverts`, the `changed` changes and `left`, the first thousand are given."""

    events: list[str] = []
    reverts: list[Logged] = []
    changed: int = 0
    changes: list[Difference] = []
    left: list[Left] = []


class Reverting(Workspace):
    @use_case
    def revert(self, *events: str, session: str | None = None, dry_run: bool = False) -> Reverted:
        """Take back these events, or all that one agent session wrote, as far as their results are still current."""
        if not events and session is None:
            raise InvalidInput("Nothing was named to revert", "Give events from `lorelog log`, or a session.")
        with self._writing_both() as (view, writers):
            chosen: Chosen = defaultdict(list)
            for name, id in map(view.event, events):
                event = view.indexes[name].event(id)
                if event.type == "purged":
                    raise InvalidInput(f"{id[:8]} is a purge, which cannot be undone", "Remember the note anew.")
                for part, ids in _operation(view, name, event).items():
                    chosen[part] += ids
            if session is not None:
                session = view.session(session)
                for name, index in view.indexes.items():
                    chosen[name] += _ids(index, "session = ? AND type != 'purged'", session)
            if _is_foreign(view, chosen):
                raise InvalidInput("That note was moved to or from another project", "Revert that move from there.")
            for name, ids in chosen.items():
                ids[:] = sorted(set(ids), key=lambda id: view.indexes[name].event(id).order, reverse=True)
            done = self._take_back(writers, chosen, undo=False, dry_run=dry_run)
        if not done.changed:
            why = f"{done.left[0].id[:8]}: {done.left[0].reason}" if done.left else "it changed nothing"
            raise NotFound(f"There is nothing left to revert ({why})", "`lorelog blame ID` tells an item's story.")
        return done

    @use_case
    def undo(self, *, scope: ScopeName | None = None, dry_run: bool = False) -> Reverted:
        """Take back the last operation that changed something. Called again, it goes further back.

        With `scope`, it is the last that changed that scope. One that spans both, such as a move, goes as a whole.
        """
        with self._writing_both() as (view, writers):
            undoable = {name: _undoable(view.indexes[name]) for name in scopes_of(scope) if name in writers}
            for event, name in newest_first(undoable):
                if event.type == "purged":
                    hint = "For an earlier event, use `lorelog revert EVENT`."
                    raise NotFound("The last operation is a purge, which cannot be undone", hint)
                if not _is_foreign(view, chosen := _operation(view, name, event)):
                    done = self._take_back(writers, chosen, undo=True, dry_run=dry_run)
                    if done.changed:
                        return done
        raise NotFound("There is nothing to undo", "`lorelog log` shows what has happened.")

    @contextmanager
    def _writing_both(self) -> Iterator[tuple[View, dict[ScopeName, Writer]]]:
        with ExitStack() as stack:
            writers = {name: stack.enter_context(self.writing(name)) for name in SCOPES if self.scope(name).exists()}
            yield View(self.world.clock(), {name: writer.index for name, writer in writers.items()}), writers

    def _take_back(self, writers: dict[ScopeName, Writer], chosen: Chosen, *, undo: bool, dry_run: bool) -> Reverted:
        done, group = Reverted(), self.world.new_id()
        # A moved note is put back before its copy is dropped: a crash in between leaves two, and never none.
        for name in sorted(filter(chosen.get, chosen), key=lambda name: _adds(writers[name].index, chosen[name])):
            writer, index = writers[name], writers[name].index
            ids = chosen[name]
            changes = _inverses(index, name, ids, done)
            if dry_run:
                list(changes)
            elif first := next(changes, None):
                facts = Facts(group=group, reverts=tuple(ids), undo=undo, restores=_restores(index, ids))
                done.events.append(writer.append("reverted", chain([first], changes), facts=facts).hash)
        return done


def _ids(index: Index, where: str, *parameters: object) -> list[str]:
    sql = f"SELECT id FROM events WHERE changes AND {where} ORDER BY {NEWEST_FIRST}"
    return [id for (id,) in index.db.execute(sql, parameters)]


def _operation(view: View, name: ScopeName, event: Event) -> Chosen:
    """The events that make up one operation, in either scope."""
    if not event.facts.group:
        return {name: [event.hash] if event.changes else []}
    return {name: _ids(index, "grouped = ?", event.facts.group) for name, index in view.indexes.items()}


def _is_foreign(view: View, chosen: Chosen) -> bool:
    """Whether another project's move is part of it or has followed it. To take it back would lose or double a note."""

    def moves(event: Event) -> bool:
        return event.type == "moved" or any(moves(shared.event(id)) for id in event.facts.reverts if shared.spot(id))

    if not chosen.get("global"):
        return False
    shared = view.indexes["global"]
    events = [*map(shared.event, chosen["global"])]
    moved = [change.item for event in events if event.type == "moved" for change in event.changes]
    events += [shared.event(story[-1].event) for story in shared.stories(moved) if story[-1].why == MOVED]
    return any(moves(event) and not _operation(view, "global", event).get("workspace") for event in events)


def _undoable(index: Index) -> Iterator[Event]:
    """The last event of each operation that has not been undone, newest first. Merges follow from what they merge."""
    passed: set[str] = set()
    sql = f"""SELECT id, grouped FROM events WHERE changes AND type NOT IN ('merged', 'withdrawn')
              AND (type, actor) != ('purged', 'system') ORDER BY {NEWEST_FIRST}"""
    for id, group in index.db.execute(sql):
        if id not in passed and group not in passed:
            event = index.event(id)
            passed.add(group or id)
            if event.facts.undo:
                passed.update(event.facts.reverts)
            else:
                yield event


def _adds(index: Index, ids: list[str]) -> bool:
    return any(change.op == "put" for change in index.event(ids[0]).changes)


def _inverses(index: Index, name: ScopeName, ids: list[str], done: Reverted) -> Iterator[Change]:
    """The changes that take the events back. Notes in `done` what they do, and what is left."""
    reverted, met = set(ids), set[str]()
    for event in map(index.event, ids):
        if len(done.reverts) < SHOWN and not event.more:
            done.reverts.append(logged(event, name, index))
        for versions in index.stories([change.item for change in event.changes if change.item not in met]):
            met.add(versions[0].id)
            change, reason = invert(versions, reverted)
            if reason and len(done.left) < SHOWN:
                text = next((version.item.text for version in reversed(versions) if version.item), None)
                done.left.append(Left(versions[0].id, text, reason))
            if change:
                done.changed += 1
                if len(done.changes) < SHOWN:
                    done.changes.append(described(change, None, index))
                yield change


def _restores(index: Index, ids: list[str]) -> dict[str, tuple[str, ...]]:
    """The earlier position of each page that nothing else has touched since, so that its very bytes come back."""
    ancestry = index.ancestry()
    positions: dict[str, tuple[str, ...] | None] = {}
    for event in map(index.event, ids):
        if spot := index.spot(event.hash):
            for page in {change.page for change in event.changes} - {REVIEW}:
                now = positions[page] if page in positions else index.position(page)
                untouched = now == index.position(page, ancestry.past([spot]))
                positions[page] = index.position(page, ancestry.before(spot)) if untouched else None
    return {page: position for page, position in sorted(positions.items()) if position is not None}
