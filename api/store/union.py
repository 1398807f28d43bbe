"""Taking another copy's events into a scope: all or none, each once, and never with text that was purged."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import partial

from lorelog.engine import codec, disk
from lorelog.engine.doom import Doom, accounted, outvoted
from lorelog.engine.events import Actor, Change, Event, Facts
from lorelog.engine.items import FORGOTTEN
from lorelog.engine.log import GAP, START
from lorelog.projections import files
from lorelog.projections.index import Index
from lorelog.store.arrivals import Arrival, Arrivals
from lorelog.store.scope import Scope
from lorelog.store.writer import Writer, leave_chain, own_chain


def unite(scope: Scope, arrivals: Arrivals, actor: Actor) -> Counter[str]:
    """Add the checked events that the scope lacks, and merge. Returns how many of each type those were."""
    with scope.lock():
        with scope.write(actor) as writer:
            new = arrivals.missing_from(writer.index)
            if own_chain(scope) in {arrival.chain for arrival in new}:
                leave_chain(scope)  # a copy of this folder writes to it too
            erased = _apply_purges(writer, arrivals, new)
        with scope.read() as index:
            strands, cursors = _strands(index, new), index.cursors()
            lost = accounted(index.events(type="repaired")) - erased
            healing = any(arrival.hash in lost for arrival in new) or arrivals.hold(lost)
            if healing:
                remove_pages(scope, index)
        if healing:
            scope.database.discard()
        for strand, run in strands.items():
            if run[-1].more:
                disk.write_atomically(scope.log.folder / strand / GAP, [])
        line = partial(arrivals.line, erased=erased)
        runs = {name: (map(line, [a.hash for a in run]), cursors.get(name, START)) for name, run in strands.items()}
        if runs:
            scope.log.extend(runs)
        if healing:
            _restore_parts(scope, arrivals, lost, erased)
        with scope.read():
            return Counter(arrival.type for arrival in new)


def remove_pages(scope: Scope, index: Index) -> None:
    """Remove the files that only show the log. Do so before the log changes under them, or they pass for hand edits."""
    touched = files.touched(scope.folder, index)
    pages = [page for (page,) in index.db.execute("SELECT page FROM pages") if page not in touched]
    index.db.execute("UPDATE pages SET stamp = NULL, unshown = CAST('null' AS BLOB)")
    index.db.commit()  # first, since a journal that goes missing with its stamp in place reads as forgotten
    disk.sync_folder(scope.folder)  # only then does SQLite's commit last
    for page in pages:
        (scope.folder / files.file_name(page)).unlink(missing_ok=True)
    if (scope.folder / files.JOURNALS).exists():
        disk.sync_folder(scope.folder / files.JOURNALS)


def purge_further(writer: Writer, doom: Doom, events: Iterable[Event], named: set[str]) -> set[str]:
    """Record a purge of what these events hold of doomed items, beyond the seals already `named`. Returns its seals."""
    seals, holders = set[str](), set[str]()
    for event in events:
        if found := set(doom.seals(event)) - named:
            seals |= found
            holders.update(change.item for change in event.changes if change.seal in found)
    if seals:
        lasts = [story[-1] for story in writer.index.stories(sorted(holders))]
        drops = [Change("drop", last.id, last.page, base=last.event, why=FORGOTTEN) for last in lasts]
        facts = Facts(items=(ids := tuple(sorted(holders))), named=ids, seals=tuple(sorted(seals)))
        writer.append("purged", drops, facts=facts, actor=Actor("system", writer.actor.via))
    return seals


def _apply_purges(writer: Writer, arrivals: Arrivals, new: list[Arrival]) -> set[str]:
    """Carry each side's purges over to what the other wrote unawares. Returns every seal that must be blank."""
    ours = list(writer.index.events(type="purged"))
    theirs = [event for event in arrivals.erasures if event.facts.seals and not writer.index.spot(event.hash)]
    named = {seal for event in ours + theirs for seal in event.facts.seals}
    if not named:
        return named
    events: Iterator[Event] = (codec.decode(arrivals.line(arrival.hash)) for arrival in new)
    doom = Doom.of(ours + theirs)
    if theirs:
        doom.items |= outvoted(ours, theirs)
        held = (entry.event for entry in writer.scope.log.read())
        events = heapq.merge(events, held, key=lambda event: event.order)
    return named | purge_further(writer, doom, events, named)


def _strands(index: Index, new: list[Arrival]) -> dict[str, list[Arrival]]:
    """Each event goes on the strand that its predecessor ends. If there is none, it begins one."""
    cursors = index.cursors()
    ends = {cursor.hash: strand for strand, cursor in cursors.items()}
    strands: dict[str, list[Arrival]] = defaultdict(list)
    for arrival in new:
        if not (strand := ends.pop(arrival.prev, None)):
            forked = arrival.prev or arrival.chain in cursors or arrival.chain in strands
            strand = f"{arrival.chain}-{arrival.hash[:8]}" if forked else arrival.chain
        strands[strand].append(arrival)
        ends[arrival.hash] = strand
    return strands


def _restore_parts(scope: Scope, arrivals: Arrivals, lost: set[str], erased: set[str]) -> None:
    """Put intact copies in place of the lines whose text a repair had to give up."""

    def restored(line: bytes) -> bytes:
        event = codec.decode(line)
        damaged = any(content is None and seal in lost for seal, _, content in codec.seals(event))
        return max(line, arrivals.line(event.hash, erased), key=len) if damaged and event.hash in arrivals else line

    for path in scope.log.paths():
        with open(path, "rb") as file:
            lines = list(file)
        if (mended := list(map(restored, lines))) != lines:
            disk.write_atomically(path, mended)
