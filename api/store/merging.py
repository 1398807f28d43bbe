"""Where histories have met: recording, in one `merged` event, what the rules of concurrency call for."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from functools import cached_property

from msgspec.structs import replace

from lorelog.engine.differences import Version
from lorelog.engine.doom import Doom
from lorelog.engine.events import NOTES, Actor, Change
from lorelog.engine.items import FORGOTTEN, MOVED, SUPERSEDED, is_journal, put
from lorelog.engine.merging import MERGED, Merge
from lorelog.projections.index import Index
from lorelog.projections.schema import to_rest
from lorelog.store.scope import Scope
from lorelog.store.union import purge_further
from lorelog.store.writer import Writer


def merge(writer: Writer) -> None:
    """Writes nothing if the last change to each item already says what the rules do."""
    index, history = writer.index, _History(writer.index)
    ancestry = index.ancestry()
    # Whoever wrote a head had merged all that it knew of, so every open question involves a change outside that.
    pasts = [ancestry.past([spot]) for spot in map(index.spot, index.heads()) if spot]
    settled = max(pasts, key=lambda past: sum(past.values()))
    purged = Doom.of(index.events(type="purged")).items
    changed = [*history.load(index.changed_between(settled, index.everything())), *filter(index.item, purged)]
    for step in (Merge(history, ancestry, purged).changes(changed), _join_headings(writer)):
        if changes := list(step):
            writer.append(MERGED, changes, actor=Actor("system", writer.actor.via))


def _join_headings(writer: Writer) -> Iterator[Change]:
    """Put under one heading a topic that two machines opened at once, at different places in the file."""
    index, ancestry = writer.index, writer.index.ancestry()
    section = "page = ? AND section = ? AND items.session = '' AND topic = ?"
    oldest = f"SELECT strand, seq FROM items CROSS JOIN events ON events.n = event WHERE {section} ORDER BY clock, id"
    firsts: dict[str, float] = {}
    for rank, _, topic in writer.sections(NOTES):
        if topic and (first := firsts.setdefault(topic, rank)) != rank:
            one, other = (index.db.execute(oldest, (NOTES, place, topic)).fetchone() for place in (first, rank))
            if one and other and not ancestry.knew(one, other) and not ancestry.knew(other, one):
                for note in index.select(section, NOTES, rank, topic):
                    yield put(replace(note, place=(first, note.place[1])))


def withdraw_copies(scopes: Sequence[Scope], actor: Actor) -> None:
    """Where a move to another scope has lost to a forgetting, a purge or a rewording, take back the copy it made."""
    for source in scopes if len(scopes) > 1 else ():
        with closing(source), source.read() as index:
            lost = {index.event(move.event).facts.group: last for move, last in _lost_moves(index)}
            purges = list(index.events(type="purged"))
            purged = Doom.of(purges).items & {last.id for last in lost.values()}
            # The machine that purged a moved note may not have had the scope that it was in.
            if named := {id for event in purges for id in event.facts.named}:
                purged |= named & index.moved()
        for scope in (scope for scope in scopes if (lost or purged) and scope is not source):
            with closing(scope), scope.write(Actor("system", actor.via)) as writer:
                if any(version.item for story in writer.index.stories(purged) for version in story):
                    purge_further(writer, Doom(set(purged)), (entry.event for entry in scope.log.read()), set())
                drops = [
                    Change("drop", last.id, base=event.hash, why=last.why or MOVED)
                    for group, last in lost.items()
                    for event in writer.index.events_where("grouped = ?", group)
                    if (copy := writer.index.item(last.id)) and copy.version == event.hash
                ]
                if drops:
                    writer.append("withdrawn", drops)


def _lost_moves(index: Index) -> Iterator[tuple[Version, Version]]:
    """Each with the change that now decides its note's state."""
    moved = [id for (id,) in index.db.execute("SELECT DISTINCT item FROM versions WHERE why = ?", (MOVED,))]
    rules = Merge(_History(index), index.ancestry())
    for story in index.stories(moved):
        if (last := story[-1]).item or last.why == FORGOTTEN:
            deeds = [version for version in story if version.type != MERGED]
            for move in (deed for deed in deeds if deed.why == MOVED):
                if any(deed.why == last.why and rules.concurrent(deed, move) for deed in deeds):
                    yield move, last


class _History:
    """The index as `Merge` reads it."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._stories: dict[str, Sequence[Version]] = {}

    def load(self, ids: Iterable[str]) -> Iterator[str]:
        """Read many stories at once. Passes on the items that are more than one plain put, which most are not."""
        for story in self._index.stories(ids):
            if len(story) > 1 or self.sources(story[0]):
                self._stories[story[0].id] = story
                yield story[0].id

    def story(self, id: str) -> Sequence[Version]:
        if id not in self._stories:
            self._stories[id] = self._index.versions(id)
        return self._stories[id]

    def sources(self, version: Version) -> Sequence[str]:
        if version.purged:
            sql = "SELECT rest FROM versions WHERE item = ? AND version = ?"
            return to_rest(self._index.value(sql, version.id, version.event)).sources
        return version.item.sources if version.item else ()

    def derivatives(self, id: str) -> list[str]:
        return self._ids("SELECT item FROM drawn CROSS JOIN versions ON n = drawn.version WHERE source = ?", id)

    def outdating(self, id: str) -> list[str]:
        sql = "SELECT v.item FROM outdated AS o CROSS JOIN versions AS v ON n = o.version WHERE o.item = ?"
        return self._ids(sql, id) if (story := self.story(id)) and is_journal(story[0].page) else []

    def predecessors(self, id: str) -> set[str]:
        return self._superseded[id]

    def originals(self, id: str) -> Iterator[str]:
        met = {id}
        while (id := self._originals.get(id, id)) not in met:
            met.add(id)
            yield id

    def survivors(self, id: str) -> list[str]:
        return self._survivors[id]

    @cached_property
    def _originals(self) -> dict[str, str]:
        return {new: old for event in self._index.events(type="purged") for new, old in event.facts.survivors.items()}

    @cached_property
    def _survivors(self) -> dict[str, list[str]]:
        left = defaultdict(list)
        for new in self._originals:
            for old in self.originals(new):
                left[old].append(new)
        return left

    @cached_property
    def _superseded(self) -> dict[str | None, set[str]]:
        by = defaultdict(set)
        for id, rest in self._index.db.execute("SELECT item, rest FROM versions WHERE why = ?", (SUPERSEDED,)):
            by[to_rest(rest).superseded_by].add(id)
        return by

    def _ids(self, sql: str, id: str) -> list[str]:
        return sorted({found for (found,) in self._index.db.execute(sql, (id,))})
