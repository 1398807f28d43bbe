"""The everyday calls: remember, list, forget, clear and move."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from itertools import islice, starmap
from pathlib import Path
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from lorelog.engine import items
from lorelog.engine.errors import InvalidInput, NotFound
from lorelog.engine.events import NOTES, REVIEW, Change, Facts
from lorelog.engine.items import Item, is_journal
from lorelog.engine.phrases import finder
from lorelog.projections.files import NOTES_FILE
from lorelog.projections.index import Index
from lorelog.store.writer import Writer
from lorelog.view import View
from lorelog.workspace import SCOPES, ScopeName, When, Workspace, even_when_off, use_case


class Saved(Struct, frozen=True):
    """A note as it was stored, the event that stored it, and the kinds of secret that were masked in it."""

    id: str
    text: str
    event: str
    path: Path
    masked: tuple[str, ...] = ()


class Listed(Struct, frozen=True, gc=False):
    """An item, and where it is kept: `source` is global, workspace or session (a journal)."""

    id: str
    text: str
    source: str
    at: datetime
    ref: str | None
    topic: str | None
    session: str | None
    page: str
    author: str | None
    confirmed: bool


def listed(item: Item, scope: ScopeName) -> Listed:
    source = "session" if is_journal(item.page) else scope
    return Listed(
        item.id, item.text, source, item.at, item.ref, item.topic, item.session, item.page, item.author, item.confirmed
    )


class Notes(Workspace):
    @use_case
    def remember(
        self,
        text: str,
        *,
        topic: str | None = None,
        replaces: str | None = None,
        scope: ScopeName = "workspace",
        confirmed: bool = False,
    ) -> Saved:
        """Save a note. One that `replaces` another takes over its id, scope and place.

        `confirmed` says that a person agreed to it, where the actor is a model.
        """
        items.check_text(text)
        topic = items.check_label(topic)
        if replaces is not None:
            with self.reading() as view:
                found, replaces = view.item(replaces)
            if scope == "global" and found != scope:
                hint = f"First run `lorelog move {replaces[:8]} --global`."
                raise InvalidInput(f"{replaces[:8]} is not global", hint)
            scope = found
        with self.writing(scope) as writer:
            topic = topic and _as_spelled(writer, topic)
            old = _current(writer.index, replaces) if replaces else None
            if old and old.page == NOTES:
                note = replace(items.reworded(old, text, self.world.clock()), confirmed=confirmed)
                if topic and topic != old.topic:
                    note = replace(note, topic=topic, place=writer.place(NOTES, topic, None, note.at))
                retired = []
            else:
                note = writer.new(text, topic=topic, confirmed=confirmed)
                retired = [items.supersede(with_echoes(writer.index, old), note.id, corrected=True)] if old else []
            writer.append("remembered", [items.put(note), *retired])
            return _saved(writer, note.id)

    @use_case
    def list(
        self, *, scope: ScopeName | None = None, at: When | None = None, offset: int = 0, limit: int | None = None
    ) -> Sequence[Listed]:
        """What is remembered: the global notes, the project's, then the journals, oldest first."""
        with self.reading(scope, at, searchable=False) as view:
            scopes = [*reversed(view.indexes.items())]
            pages = [(name, index, NOTES) for name, index in scopes]
            pages += [(name, index, day) for name, index in scopes for day in index.days()]
            found = ((item, name) for name, index, page in pages for item in index.items(page))
            return [*starmap(listed, islice(found, offset, None if limit is None else offset + limit))]

    @use_case
    def forget(
        self,
        *ids: str,
        matching: str | None = None,
        session: str | None = None,
        scope: ScopeName | None = None,
        dry_run: bool = False,
    ) -> Sequence[Listed]:
        """Drop items by id, those that hold a phrase, or those of an agent session. `undo` brings them back."""
        if not ids and matching is None and session is None:
            raise InvalidInput("Nothing was named to forget", "Give ids, a phrase to match or a session.")
        with self.reading(scope) as view:
            chosen = {item.id: (name, item) for name, item in _choose(view, ids, matching, session)}
        if not dry_run:
            facts = Facts(group=self.world.new_id())
            for name in {name: None for name, _ in chosen.values()}:
                with self.writing(name) as writer:
                    still = filter(None, (writer.index.item(id) for id, found in chosen.items() if found[0] == name))
                    if changes := [items.forget(with_echoes(writer.index, item)) for item in still]:
                        writer.append("forgotten", changes, facts=facts)
        return [listed(item, name) for name, item in chosen.values()]

    @even_when_off
    def clear(self, scope: ScopeName | Literal["all"] = "workspace", *, dry_run: bool = False) -> int:
        """Forget every item of the project, the global scope or both. Returns how many. `undo` brings them back."""
        facts, total = Facts(group=self.world.new_id()), 0
        for name in SCOPES if scope == "all" else (scope,):
            with self.scope(name).read() as index:
                total += (count := index.value("SELECT count(*) FROM items"))
            if count and not dry_run:
                with self.writing(name) as writer:
                    writer.append("cleared", map(items.forget, writer.index.select("1 ORDER BY item")), facts=facts)
        return total

    @use_case
    def move(self, id: str, to: ScopeName) -> Saved:
        """Move a note between the project and the global scope. It keeps its id, author and date."""
        self.scope(to)  # refuses a name that is none
        with self.reading() as view:
            origin, id = view.item(id)
            # After a crash the note is in both scopes, and the same call finishes the move.
            origin = next((name for name, index in view.indexes.items() if name != to and index.item(id)), origin)
            if _current(view.indexes[origin], id).page != NOTES:
                raise InvalidInput(f"{id[:8]} is a journal line, and only notes move", "Remember its words as a note.")
            if origin == to:
                other = "--workspace" if to == "global" else "--global"
                raise InvalidInput(f"{id[:8]} is in the {to} scope already", f"To move it out, give {other}.")
        with self.writing("workspace") as project, self.writing("global") as shared:
            source, target = (project, shared) if to == "global" else (shared, project)
            note, facts = _current(source.index, id), Facts(group=self.world.new_id())
            past = target.index.versions(id)
            place = target.place(NOTES, note.topic, None, note.at)
            # The copy comes first: a crash in between leaves two, and never none.
            copy = replace(note, place=place, version=past[-1].event if past else None)
            target.append("moved", [items.put(copy)], facts=facts)
            source.append("moved", [Change("drop", id, base=note.version, why=items.MOVED)], facts=facts)
            return _saved(target, id)


def _current(index: Index, id: str) -> Item:
    item = index.item(id)
    if item is None:
        raise NotFound(f"{id[:8]} is no longer remembered", f"`lorelog blame {id[:8]}` tells what became of it.")
    if item.page == REVIEW:
        raise NotFound(f"{id[:8]} is only proposed", "Settle it with `lorelog review`.")
    return item


def with_echoes(index: Index, item: Item) -> Item:
    """The item, outdating also the lines of a session's summary that quote the prompts which it was drawn from."""
    from lorelog.engine.conversation import SUMMARY

    lines = [line for line in (item, *map(index.item, item.sources)) if line and line.turns and line.topic != SUMMARY]
    echoes = [
        echo.id
        for line in lines
        for echo in index.select("page = ? AND session = ? AND topic = ?", line.page, line.session, SUMMARY)
        if not set(echo.turns).isdisjoint(line.turns)
    ]
    return replace(item, outdates=(*item.outdates, *echoes))


def _saved(writer: Writer, id: str) -> Saved:
    note = _current(writer.index, id)
    return Saved(id, note.text, note.version or "", writer.scope.folder / NOTES_FILE, tuple(writer.masked))


def _as_spelled(writer: Writer, topic: str) -> str:
    """The topic as MEMORY.md already spells it, so that `build` does not open a second `Build`."""
    topics = [name for _, _, name in writer.sections(NOTES) if name.casefold() == topic.casefold()]
    return topics[0] if topics and topic not in topics else topic


def _choose(
    view: View, ids: Iterable[str], matching: str | None, session: str | None
) -> Iterator[tuple[ScopeName, Item]]:
    for name, id in map(view.item, ids):
        yield name, _current(view.indexes[name], id)
    for name, index in view.indexes.items():
        if matching is not None:
            holds = finder([matching])
            found = [id for id, text in index.db.execute("SELECT item, text FROM items ORDER BY time") if holds(text)]
            yield from ((name, item) for item in map(index.item, found) if item)
        if session is not None:
            begun_by = """SELECT events.session FROM versions AS v CROSS JOIN events ON events.n = v.event
                          WHERE v.item = items.item ORDER BY clock LIMIT 1"""
            chosen = index.select(f"session = ?1 OR ({begun_by}) = ?1 ORDER BY time", view.session(session))
            yield from ((name, item) for item in chosen)
