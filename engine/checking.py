"""Reading a whole log with suspicion: every fault is named, and nothing is changed."""

from collections.abc import Callable, Iterator

from msgspec import Struct

from lorelog.engine import codec
from lorelog.engine.doom import accounted
from lorelog.engine.events import Event
from lorelog.engine.log import Cursor, Log


class Problem(Struct, frozen=True):
    where: str
    what: str

    def __str__(self) -> str:
        return f"{self.where}: {self.what}"


class Findings(Struct):
    """`ids` are those of the intact events. `damaged` names the strands that have a problem of their own."""

    ids: set[str] = set()
    problems: list[Problem] = []
    damaged: set[str] = set()
    missing: set[str] = set()  # events that others knew of, and the seals of parts blanked without a purge


def check(log: Log, progress: Callable[[int], None] = lambda done: None) -> Findings:
    """The remains of an interrupted write are no fault, unless they look like a whole event that was changed."""
    found = Findings()
    absences: list[tuple[str, str, tuple[str, int, int]]] = []  # what is absent, in words, and the line that shows it
    excuses: list[Event] = []

    def fault(what: str, strand: str, segment: int, offset: int) -> None:
        found.problems.append(Problem(log.where(strand, segment, offset), what))
        found.damaged.add(strand)

    for strand in log.strands():
        torn, last, broken = log.unfinished(strand), None, False
        for segment, offset, line in log.lines(strand):
            if torn and (segment, offset) >= (torn.segment, torn.offset) and not _looks_whole(line):
                continue
            try:
                event = codec.decode(line if line.endswith(b"\n") else line + b"\n")
            except codec.BadLine as error:
                fault(str(error), strand, segment, offset)
                broken = True
                continue
            if event.hash in found.ids:
                fault("this event is in the log twice", strand, segment, offset)
            elif last and event.prev != last.hash and not broken:
                fault(
                    f"event {event.seq} follows event {last.seq}: some were removed or reordered",
                    strand,
                    segment,
                    offset,
                )
            elif not last and event.prev and not broken and strand == event.chain:
                fault(f"the chain begins at event {event.seq}: those before it were removed", strand, segment, offset)
            for parent in event.seen if last else event.parents:
                absences.append(
                    (parent, f"it knew of event {parent[:8]}, which is not in the log", (strand, segment, offset))
                )
            if codec.BLANK in line[line.rfind(codec.SEALED_KEY) :]:
                blanks = (seal for seal, _, content in codec.seals(event) if not content)
                absences += [(seal, "text was blanked without a purge", (strand, segment, offset)) for seal in blanks]
            if event.type in ("purged", "repaired"):
                excuses.append(event)
            found.ids.add(event.hash)
            last, broken = event, False
            if not len(found.ids) % 4096:
                progress(Cursor(segment, offset).bytes)

    excused, told = accounted(excuses), set()
    for name, what, place in absences:
        if name not in found.ids and name not in excused:
            found.missing.add(name)
            if place not in told and place[0] not in found.damaged:
                found.problems.append(Problem(log.where(*place), what))
            told.add(place)
    return found


def _looks_whole(line: bytes) -> bool:
    """A torn write is cut short, or has runs of zeros where the disk never got its blocks."""
    return b"\0\0" not in line and (line.endswith(b"\n") or line[:-1].endswith(codec.END[:-1]))


def intact_runs(log: Log, strand: str, rejected: list[bytes]) -> Iterator[list[tuple[Event, bytes]]]:
    """A damaged strand's events in unbroken runs, without any part that fails its seal. Adds the rest to `rejected`."""
    kept: dict[str, tuple[Event, bytes]] = {}
    for _, _, raw in log.lines(strand):
        salvaged = list(codec.salvage(raw))
        if salvaged != [raw]:
            rejected.append(raw if raw.endswith(b"\n") else raw + b"\n")
        for line in salvaged:
            event = codec.decode(line)
            kept.setdefault(event.hash, (event, line))
    run: list[tuple[Event, bytes]] = []
    for event, line in sorted(kept.values(), key=lambda pair: pair[0].order):
        if run and event.prev != run[-1][0].hash:
            yield run
            run = []
        run.append((event, line))
    if run:
        yield run
