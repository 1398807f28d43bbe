"""Events from elsewhere, checked and kept out of the store until all of them are known to be sound."""

import os
import re
from collections.abc import Container, Iterable
from typing import IO

from msgspec import Struct

from lorelog.engine import codec
from lorelog.engine.doom import accounted
from lorelog.engine.events import Event
from lorelog.engine.items import is_journal
from lorelog.engine.log import MORE
from lorelog.projections.files import is_day
from lorelog.projections.index import Index

# Chains, items and pages come to name files, and positions stand in their first lines.
_is_name = re.compile(r"[0-9A-Za-z_]{1,64}").fullmatch
_MAX_CLOCK = 2**53


class Arrival(Struct, frozen=True, order=True, gc=False):
    """What is kept in memory of an event. These sort as events do."""

    clock: int
    chain: str
    hash: str
    seq: int
    prev: str | None
    seen: tuple[str, ...]
    type: str
    more: bool
    blanks: tuple[str, ...]
    origin: str
    offset: int
    size: int


class Arrivals:
    """The lines wait in `file`, which others may share. It should have no name, so that a kill leaves no text."""

    def __init__(self, file: IO[bytes]) -> None:
        self.problems: list[str] = []
        self.erasures: list[Event] = []  # the purges and repairs among them
        self.leaning = False  # some follow events that only the scope has
        self._file = file
        self._all: dict[str, Arrival] = {}

    def __contains__(self, id: str) -> bool:
        return id in self._all

    def add(self, origin: str, lines: Iterable[bytes]) -> None:
        """Read the lines of one file."""
        end = self._file.seek(0, os.SEEK_END)
        for number, line in enumerate(lines, 1):
            try:
                event = codec.decode(line)
                if not _is_well_formed(event, line):
                    raise codec.BadLine("it holds a name or a number that Lorelog does not write")
            except codec.BadLine as error:
                self.problems.append(f"{origin} line {number}: {error}")
                continue
            blanks = tuple(seal for seal, _, content in codec.seals(event) if content is None)
            self._all[event.hash] = Arrival(
                event.clock, event.chain, event.hash, event.seq, event.prev, event.seen, event.type, event.more, blanks,
                origin, end, len(line),
            )  # fmt: skip
            end += self._file.write(line)
            if event.facts.seals or event.facts.lost:
                self.erasures.append(event)

    def check(self, index: Index) -> None:
        """Leave out, and name in `problems`, each event that does not fit with the others and those of the scope."""
        excused = accounted([*self.erasures, *index.events(type="purged"), *index.events(type="repaired")])
        sound: dict[str, Arrival] = {}
        for arrival in sorted(self._all.values()):
            if problem := self._misfit(arrival, sound, excused, index):
                self.problems.append(f"{arrival.origin}, event {arrival.hash[:8]}: {problem}")
            else:
                sound[arrival.hash] = arrival
        followed = set[str | None]()
        gaps = any(event.facts.lost for event in (*self.erasures, *index.events(type="repaired")))
        for arrival in reversed([*sound.values()]):
            if arrival.more and arrival.hash not in followed and not gaps:
                self.problems.append(f"{arrival.origin}, event {arrival.hash[:8]}: its operation is cut short")
                del sound[arrival.hash]
            else:
                followed.add(arrival.prev)
        self._all = sound
        if len(kept := [event for event in self.erasures if event.hash in sound]) < len(self.erasures):
            self.erasures = kept
            self.check(index)

    def _misfit(self, arrival: Arrival, sound: dict[str, Arrival], excused: set[str], index: Index) -> str | None:
        if not excused.issuperset(arrival.blanks):
            return "its text was removed, and no purge accounts for that"
        for id in filter(None, (arrival.prev, *arrival.seen)):
            parent: Arrival | Event | None = sound.get(id)
            if not parent and len(id) == len(arrival.hash) and index.spot(id):
                parent, self.leaning = index.event(id), True
            if not parent:
                if id not in excused:
                    return "an event before it is missing"
            elif parent.clock >= arrival.clock or (
                id == arrival.prev and (parent.chain, parent.seq + 1) != (arrival.chain, arrival.seq)
            ):
                return "it does not follow the event before it"
        return None

    def missing_from(self, index: Index) -> list[Arrival]:
        """In order, once they are checked."""
        known = index.log.chains()
        return [found for found in self._all.values() if found.chain not in known or not index.spot(found.hash)]

    def line(self, id: str, erased: Container[str] = ()) -> bytes:
        """An event's line, without the parts whose seals are `erased`."""
        arrival = self._all[id]
        self._file.seek(arrival.offset)
        line = self._file.read(arrival.size)
        return codec.blank(line, erased) if erased else line

    def hold(self, seals: Container[str]) -> bool:
        """Whether any still has a part with one of these seals."""
        return bool(seals) and any(self.line(id, seals) != self.line(id) for id in self._all)


def _is_well_formed(event: Event, line: bytes) -> bool:
    if not (0 < event.seq <= event.clock < _MAX_CLOCK and _is_name(event.chain) and event.at.tzinfo):
        return False
    for change in event.changes:
        if not _is_name(change.item) or (change.at and not change.at.tzinfo):
            return False
        if is_journal(change.page) and not is_day(change.page):
            return False
    positions = (id for position in event.facts.restores.values() for id in position)
    return (event.seq == 1) == (not event.prev) and event.more == (MORE in line) and all(map(_is_name, positions))
