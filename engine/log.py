"""The log of one scope on disk: strands of segments, read in order and appended to durably.

A strand is a folder with a run of events from one chain, each following the last. A chain is one strand, named after
it, until it forks or loses an event; the branch then gets a strand of its own.
"""

import heapq
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from msgspec import Struct, json

from lorelog.engine import disk
from lorelog.engine.errors import DamagedLog
from lorelog.engine.events import Event

SEGMENT_BYTES = 8 * 1024 * 1024
MORE = b',"more":true,"prev":'  # text cannot imitate this, since its quotes are escaped
GAP = "gap"  # a file in a strand whose next event was lost, so that it may end within an operation
_UNDO = ".undo"  # while it exists, the strands that it names count only up to its cursors
REPAIR = "Run `lorelog verify` for the details, then `lorelog verify --repair`."


class Cursor(Struct, frozen=True, array_like=True, gc=False):
    """A place between two lines of a strand, and the event before it."""

    segment: int = 1
    offset: int = 0
    seq: int = 0
    hash: str | None = None

    @property
    def bytes(self) -> int:
        """About how much of the strand lies before it."""
        return (self.segment - 1) * SEGMENT_BYTES + self.offset


START = Cursor()


class Entry(Struct, gc=False):
    """An event, and where its line lies."""

    event: Event
    strand: str
    segment: int
    offset: int
    end: int

    @property
    def cursor(self) -> Cursor:
        return Cursor(self.segment, self.end, self.event.seq, self.event.hash)


class Log:
    """Writing needs the scope's lock. So does reading past what the index has taken in."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def strands(self) -> list[str]:
        return [name for name in disk.names_in(self.folder) if name[0] != "." and self.segments(name)]

    def chains(self) -> set[str]:
        return {strand.partition("-")[0] for strand in self.strands()}

    def segments(self, strand: str) -> list[int]:
        folder = f"{self.folder}/{strand}"
        names = disk.names_in(folder) if os.path.isdir(folder) else []
        return [int(name[:6]) for name in names if name[6:] == ".jsonl" and name[:6].isdecimal()]

    def path(self, strand: str, segment: int) -> str:
        return f"{self.folder}{os.sep}{strand}{os.sep}{segment:06}.jsonl"

    def paths(self) -> list[Path]:
        return [Path(self.path(strand, segment)) for strand in self.strands() for segment in self.segments(strand)]

    def ends(self) -> dict[str, tuple[int, int]]:
        """The last segment of each strand and its size. Equal to a reader's cursors when it has read everything."""
        ends = {}
        for strand in self.strands():
            last = self.segments(strand)[-1]
            ends[strand] = last, os.stat(self.path(strand, last)).st_size
        return ends

    def size(self) -> int:
        """About how many bytes it has."""
        return sum(Cursor(*end).bytes for end in self.ends().values())

    def lines(self, strand: str, after: Cursor = START) -> Iterator[tuple[int, int, bytes]]:
        """Segment, offset and bytes of each line after a cursor, unchecked."""
        for segment in self.segments(strand):
            if segment >= after.segment:
                offset = after.offset if segment == after.segment else 0
                with open(self.path(strand, segment), "rb", buffering=1 << 16) as file:
                    file.seek(offset)
                    for line in file:
                        yield segment, offset, line
                        offset += len(line)

    def read(self, after: Mapping[str, Cursor] = {}, upto: Mapping[str, int] | None = None) -> Iterator[Entry]:
        """Checked events in their one order: those after each strand's cursor, up to its seq in `upto`."""
        limits = dict.fromkeys(self.strands()) if upto is None else upto
        runs = [self._run(strand, after.get(strand, START), last) for strand, last in limits.items()]
        return runs[0] if len(runs) == 1 else heapq.merge(*runs, key=lambda entry: entry.event.order)

    def _run(self, strand: str, after: Cursor, last_seq: int | None) -> Iterator[Entry]:
        from lorelog.engine.codec import BadLine, decode  # hooks only ask for `ends`, and are spared hashlib

        previous = after.hash
        for segment, offset, line in self.lines(strand, after):
            try:
                event = decode(line)
                if previous and event.prev != previous:
                    raise BadLine("it does not follow the event before it")
                if not previous and event.prev and event.chain == strand:
                    raise BadLine("the events before it are missing")
            except BadLine as error:
                raise DamagedLog(f"{self.where(strand, segment, offset)} is damaged: {error}", REPAIR) from None
            previous = event.hash
            yield Entry(event, strand, segment, offset, offset + len(line))
            if event.seq == last_seq:
                return

    def event_at(self, strand: str, segment: int, offset: int) -> Event:
        """The event whose line starts there."""
        from lorelog.engine.codec import BadLine, decode

        try:
            with open(self.path(strand, segment), "rb") as file:
                file.seek(offset)
                return decode(file.readline())
        except BadLine as error:
            raise DamagedLog(f"{self.where(strand, segment, offset)} is damaged: {error}", REPAIR) from None

    def where(self, strand: str, segment: int, offset: int) -> str:
        """A place as a person would look it up: file and line."""
        path = self.path(strand, segment)
        with open(path, "rb") as file:
            number = file.read(offset).count(b"\n") + 1
        return f"{path} line {number}"

    def append(self, strand: str, lines: Iterable[bytes], end: Cursor = START) -> Cursor:
        """Write whole lines durably at `end`, the end of the strand, or leave it as it was. Returns the new end."""
        segment, size = end.segment, end.offset
        pending = iter(lines)
        try:
            line = next(pending, None)
            while line:
                if size >= SEGMENT_BYTES:
                    segment, size = segment + 1, 0
                line, size = self._fill(strand, segment, size, line, pending)
        except BaseException:
            self.cut(strand, end)
            raise
        return Cursor(segment, size)

    def _fill(
        self, strand: str, segment: int, size: int, first: bytes, rest: Iterator[bytes]
    ) -> tuple[bytes | None, int]:
        """Add lines to a segment until it is full. Returns the next line, if any, and the segment's size."""
        new, within_operation = size == 0, False
        if new:
            disk.make_folder(self.folder / strand)
        line: bytes | None = first
        with disk.open_private(self.path(strand, segment), "a") as file:
            while line and size < SEGMENT_BYTES:
                more = MORE in line
                if within_operation and not more:  # its last line makes it count, and must reach the disk last
                    disk.flush(file)
                size += file.write(line)
                within_operation, line = more, next(rest, None)
            disk.flush(file)
        if new:
            disk.sync_folder(self.folder / strand)
        return line, size

    def secure(self, strand: str) -> None:
        """Make a strand's end durable before anything rests on it. A writer that was killed may not have."""
        for segment in self.segments(strand)[-1:]:
            with open(self.path(strand, segment), "r+b") as file:
                disk.flush(file)
            disk.sync_folder(self.folder / strand)
            disk.sync_folder(self.folder)

    def extend(self, runs: Mapping[str, tuple[Iterable[bytes], Cursor]]) -> None:
        """`append` to several strands, all or none, so that no event is ever there without those it knew of."""
        self._note_ends({strand: end for strand, (_, end) in runs.items()})
        try:
            for strand, (lines, end) in runs.items():
                self.append(strand, lines, end)
        except BaseException:
            self.roll_back()
            raise
        self._forget_ends()

    def empty(self) -> None:
        """Remove every event, all or none, once another log holds them."""
        self._note_ends(dict.fromkeys(self.strands(), START))
        self.roll_back()

    def roll_back(self) -> None:
        """Finish with an `extend` or `empty` that was interrupted. The first thing to do on taking the lock."""
        if os.path.exists(path := f"{self.folder}/{_UNDO}"):
            for strand, end in json.decode(Path(path).read_bytes(), type=dict[str, Cursor]).items():
                self.cut(strand, end)
            self._forget_ends()

    def _note_ends(self, ends: Mapping[str, Cursor]) -> None:
        disk.write_atomically(self.folder / _UNDO, [json.encode(ends)])

    def _forget_ends(self) -> None:
        os.unlink(self.folder / _UNDO)
        disk.sync_folder(self.folder)

    def cut(self, strand: str, end: Cursor) -> None:
        """Remove all after `end`: only ever lines that were not acknowledged, or that were set aside first."""
        for segment in reversed(self.segments(strand)):
            if segment > end.segment or (segment == end.segment and not end.offset):
                os.unlink(self.path(strand, segment))
                disk.sync_folder(self.folder / strand)
            elif segment == end.segment:
                with open(self.path(strand, segment), "r+b") as file:
                    file.truncate(end.offset)
                    disk.flush(file)

    def unfinished(self, strand: str) -> Cursor | None:
        """Where the remains of an interrupted write begin, if the strand ends in any."""
        start, ends_at_gap = None, os.path.exists(self.folder / strand / GAP)
        for segment in reversed(self.segments(strand)):
            with open(self.path(strand, segment), "rb") as file:
                data = file.read()
            end = len(data)
            if not end:
                start = Cursor(segment, 0)
            while end:
                begin = data.rfind(b"\n", 0, end - 1) + 1
                line = data[begin:end]
                if line.endswith(b"\n") and b"\0" not in line and (ends_at_gap or MORE not in line):
                    return start
                start, end = Cursor(segment, begin), begin
        return start
