"""Appending events to a scope whose lock is held."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import chain
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from lorelog.diagnostics import diagnose
from lorelog.engine import codec, disk
from lorelog.engine.events import FORMAT, NO_FACTS, NOTES, Actor, Change, Content, Event, Facts, Place
from lorelog.engine.items import LOOSE_SECTION, Item
from lorelog.engine.log import START
from lorelog.engine.secrets import mask
from lorelog.projections.index import Index
from lorelog.projections.indexing import take_in
from lorelog.store.database import transaction

if TYPE_CHECKING:
    from lorelog.store.scope import Scope

CHAIN_FILE = "chain"
# A larger operation goes on in further events, so that a line stays quick to read.
EVENT_CHANGES, EVENT_CHARACTERS = 1000, 500_000


class Writer:
    """`index` is the current state, and shows each event as soon as it is appended."""

    def __init__(self, scope: "Scope", index: Index, actor: Actor) -> None:
        self.scope, self.index, self.actor, self.world = scope, index, actor, scope.world
        self.masked: list[str] = []
        self._last: dict[tuple[str, str, str], Place] = {}

    def new(
        self,
        text: str,
        *,
        page: str = NOTES,
        topic: str | None = None,
        session: str | None = None,
        at: datetime | None = None,
        **fields: Any,
    ) -> Item:
        """A new item at the end of its section, not yet recorded. `fields` are further fields of `Item`."""
        at = at or self.world.clock()
        place = self.place(page, topic, session, at)
        return Item(self.world.new_id(), text, at, page, place, topic, session=session, **fields)

    def place(self, page: str, topic: str | None, session: str | None, at: datetime) -> Place:
        """The next free place in a section. A new topic follows the others; a new journal entry ranks by `at`."""
        key = page, session or "", topic or ""
        section, line = self._last.get(key) or self._end_of(*key) or (self._new_section(page, topic, at), 0)
        self._last[key] = section, line + 1
        return section, line + 1

    def sections(self, page: str) -> Iterator[tuple[float, str, str]]:
        """The rank, session and topic of a page's sections, in order, without reading their items."""
        sql = """SELECT section, session, topic FROM items WHERE page = ? AND (section, session, topic, line) >
                 (?, ?, ?, 1e999) ORDER BY section, session, topic LIMIT 1"""
        found = (float("-inf"), "", "")
        while found := self.index.db.execute(sql, (page, *found)).fetchone():
            yield found

    def _end_of(self, page: str, session: str, topic: str) -> Place | None:
        if page == NOTES and not topic:
            ranks = [LOOSE_SECTION]
        else:
            ranks = [rank for rank, *name in self.sections(page) if name == [session, topic]]
        if not ranks:
            return None
        sql = "SELECT max(line) FROM items WHERE page = ? AND section = ? AND session = ? AND topic = ?"
        return ranks[-1], self.index.value(sql, page, ranks[-1], session, topic) or 0

    def _new_section(self, page: str, topic: str | None, at: datetime) -> float:
        if page != NOTES:
            return at.timestamp()
        stored = self.index.value("SELECT max(section) FROM items WHERE page = ? AND section < ?", page, LOOSE_SECTION)
        pending = [rank for key, (rank, _) in self._last.items() if key[0] == NOTES and rank < LOOSE_SECTION]
        return max([stored or 0.0, *pending]) + 1

    def append(
        self,
        type: str,
        changes: Iterable[Change] = (),
        *,
        facts: Facts = NO_FACTS,
        detail: Content | None = None,
        actor: Actor | None = None,
    ) -> Event:
        """Record one operation durably, with its secrets masked, and return its last event.

        `changes` may be lazy and of any length, and may read `index`. If it raises, or the disk fills, nothing is
        recorded. Each item may be changed once.
        """
        index, log = self.index, self.scope.log
        cursors, name = index.cursors(), self._chain()
        end = cursors.get(name, START)
        if self.scope.identity and not index.mark("identity") and not (detail and detail.identity):
            detail = replace(detail or Content(), identity=self.scope.identity)
        event = Event(
            v=FORMAT, chain=name, seq=end.seq, clock=index.value("SELECT max(clock) FROM events") or 0,
            seen=tuple(head for head in index.heads() if head != end.hash), at=self.world.clock(), type=type,
            actor=actor or self.actor, changes=[], facts=facts, prev=None, hash=end.hash or "",
        )  # fmt: skip
        masked: list[str] = []

        def lines() -> Iterator[bytes]:
            nonlocal event, facts
            seen = event.seen
            for part, more in _parts(changes):
                last_detail = None if more else detail and replace(detail)
                kinds = _mask([change.content for change in part] + [last_detail])
                masked.extend(kinds)
                if more and not facts.group:
                    facts = replace(facts, group=self.world.new_id())
                told = Facts(group=facts.group) if more else facts
                event = replace(
                    event, seq=event.seq + 1, clock=event.clock + 1, seen=seen, prev=event.hash or None, changes=part,
                    facts=replace(told, masked=(*told.masked, *kinds)), more=more, detail=last_detail,
                )  # fmt: skip
                seen = ()
                yield codec.encode(event)

        written = log.append(name, lines(), end)
        try:
            with transaction(index):
                entries = log.read(cursors, {name: event.seq})
                take_in(index, self.world.tracking("Indexing", entries, written.bytes - end.bytes))
        except Exception:
            log.cut(name, end)  # nobody has seen it: a full disk leaves the store as it was
            raise
        self._last.clear()
        if masked:
            self.masked += masked
            self.world.notify(f"Masked before saving: {', '.join(dict.fromkeys(masked))}.")
        diagnose("appended", scope=self.scope.name, type=type, id=event.hash, seq=event.seq)
        return event

    def _chain(self) -> str:
        """This machine's chain. A copy of the folder has another inode, and so begins a chain of its own."""
        path, inode = self.scope.folder / CHAIN_FILE, str(self.scope.folder.stat().st_ino)
        name, _, owner = (path.read_text(errors="replace") if path.exists() else "").strip().partition(" ")
        if owner != inode:
            name = self.world.new_id()
            disk.write_atomically(path, [f"{name} {inode}\n".encode()])
        return name


def own_chain(scope: "Scope") -> str | None:
    """The chain to which this machine writes, if it has begun one."""
    path = scope.folder / CHAIN_FILE
    return path.read_text(errors="replace").partition(" ")[0] if path.exists() else None


def leave_chain(scope: "Scope") -> None:
    """Go on in a new chain, after this machine's has forked or lost an event."""
    (scope.folder / CHAIN_FILE).unlink(missing_ok=True)


def _parts(changes: Iterable[Change]) -> Iterator[tuple[list[Change], bool]]:
    """The changes of each event, and whether another follows."""
    part: list[Change] = []
    size = 0
    for change in chain(changes, [None]):
        if change is None or len(part) >= EVENT_CHANGES or size >= EVENT_CHARACTERS:
            yield part, change is not None
            part, size = [], 0
        if change:
            part.append(change)
            size += len(change.content.text) if change.content else 0


def _mask(contents: Iterable[Content | None]) -> list[str]:
    found = []
    for content in filter(None, contents):
        for field in ("text", "topic", "ref", "session", "reason"):
            if text := getattr(content, field):
                text, kinds = mask(text)
                if kinds:
                    setattr(content, field, text)
                    found += kinds
    return found
