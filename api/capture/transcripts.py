"""Stream the turns of a transcript, from its start or from where an earlier read stopped."""

import re
import zlib
from codecs import BOM_UTF8
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime
from hashlib import sha256
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any, BinaryIO

import msgspec
from msgspec import Struct

from lorelog.capture.formats import OFF, Format, format_of
from lorelog.engine.conversation import USER, Turn, spoken
from lorelog.engine.errors import InvalidInput, NotFound
from lorelog.engine.events import Event

MAX_LINE_BYTES = 16 * 1024 * 1024  # longer rows are images or tool output
_HEAD_LINES = 1000
_UNREADABLE = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)

Spans = Sequence[tuple[datetime, datetime | None]]
Ranges = Sequence[tuple[int, int | None]]


class Bookmark(Struct):
    """How far a transcript has been read. It is kept in an event's counts, under these names."""

    offset: int = 0
    check: int = 0  # tells one file from another, and is too short to guess purged words from
    turns: int = 0
    asked: int = 0  # the user's latest turn
    muted: int = 0  # 1 while the replies are to a prompt that was off the record


class Transcript:
    """One host's file, or plain role and content lines. Reading moves `bookmark` and counts `skipped` lines."""

    def __init__(self, path: str | PathLike[str]) -> None:
        self.path = Path(path).expanduser()
        self.bookmark, self.skipped = Bookmark(), 0
        self.reply: Turn | None = None  # the user's first words after the bookmark, once they are read
        self._format = found = self._recognize()
        self.host = found.host if found else None
        named = found.session if found else None
        self.key = int.from_bytes(sha256(bytes(self.path.resolve())).digest()[:6])  # stands for the path in the log
        self.session = named if isinstance(named, str) and 0 < len(named) < 200 else f"{self.key:012x}"

    def last_read(self, events: Iterable[Event]) -> Event | None:
        """The first of these events whose bookmark was made in these very bytes."""
        with self._open() as file:
            for event in events:
                counts = event.facts.counts
                if "offset" in counts and _check(file, counts["offset"]) == counts.get("check"):
                    return event
        return None

    def resume(self, event: Event | None) -> None:
        self.bookmark = msgspec.convert(event.facts.counts, Bookmark) if event else Bookmark()

    @property
    def counts(self) -> dict[str, int]:
        """What an event records of this reading."""
        return {**msgspec.structs.asdict(self.bookmark), "file": self.key, "skipped": self.skipped}

    def turns(self, off: Spans = (), off_bytes: Ranges = ()) -> Iterator[Turn]:
        """What the user and the assistant said after the bookmark, except at the times and offsets that are `off`."""
        if self._format is None or self._format.subagent or self._is_grok_subagent():
            return
        mark = self.bookmark
        for turn in self._format.turns(self._rows(self._format, off_bytes)):
            turn.text = spoken(turn.role, turn.text)
            if not turn.text:
                continue
            turn.number = mark.turns = mark.turns + 1
            hidden = turn.off or (bool(off) and _within(turn.at, off, untimed=len(off) > len(off_bytes)))
            if turn.role == USER:
                mark.asked, mark.muted = turn.number, int(hidden)
                if not (hidden or self.reply):
                    self.reply = turn
            if not (hidden or mark.muted):
                yield turn

    def _rows(self, format: Format, off: Ranges) -> Iterator[Any]:
        decode: Callable[[bytes], Any] = msgspec.json.Decoder(format.row).decode
        mark = self.bookmark
        with self._open() as file:
            file.seek(mark.offset)
            unfinished = 0
            for line in _lines(file):
                try:
                    row = decode(line)
                except _UNREADABLE:
                    self.skipped += not line.isspace()
                    unfinished = 0 if line.endswith(b"\n") else len(line)
                    if unfinished:  # the host is still writing it
                        break
                    continue
                if off and _overlaps(file.tell() - len(line), file.tell(), off):
                    row.timestamp = OFF
                yield row
            mark.offset = file.tell() - unfinished
            mark.check = _check(file, mark.offset) or 0

    def _recognize(self) -> Format | None:
        """None for a file with no whole line yet."""
        foreign = False
        with self._open() as file:
            for line in islice(_lines(file), _HEAD_LINES):
                with suppress(*_UNREADABLE):
                    if found := format_of(msgspec.json.decode(line)):
                        return found
                    foreign = True
                foreign |= not line.isspace() and (line.endswith(b"\n") or not line.startswith(b"{") or b"\r{" in line)
        if foreign:
            raise InvalidInput(
                f"{self.path} is not a transcript",
                'Give the UTF-8 JSON Lines file of a host, or one with a {"role": ..., "content": ...} on each line.',
            )
        return None

    def _is_grok_subagent(self) -> bool:
        """Grok Build says so in a file beside the transcript. A copy shows it only by the hooks that ran."""
        if self.host != "grok":
            return False
        with suppress(OSError, *_UNREADABLE):
            about = msgspec.json.decode(self.path.with_name("summary.json").read_bytes(), type=dict[str, Any])
            return str(about.get("session_kind")).startswith("subagent")
        with self._open() as file:
            head = file.read(1 << 18)
        return bool(re.search(rb'"event_name": ?"subagent_stop"', head)) and b'"subagent_spawned"' not in head

    @contextmanager
    def _open(self) -> Iterator[BinaryIO]:
        try:
            if self.path.exists() and not self.path.is_file():
                raise InvalidInput(f"{self.path} is not a regular file", "Save the transcript and give its path.")
            with self.path.open("rb", buffering=1 << 18) as file:
                yield file
        except FileNotFoundError:
            raise NotFound(f"There is no transcript at {self.path}", "Check the path.") from None
        except OSError as error:
            raise InvalidInput(f"Cannot read {self.path}: {error.strerror}", "Check the file.") from None


def _lines(file: BinaryIO) -> Iterator[bytes]:
    while line := file.readline(MAX_LINE_BYTES):
        if len(line) < MAX_LINE_BYTES:
            yield line.removeprefix(BOM_UTF8)
            continue
        while line and not line.endswith(b"\n"):
            line = file.readline(1 << 20)
        yield b"too long\n"


def _check(file: BinaryIO, offset: int) -> int | None:
    """A checksum of the bytes before `offset`, or None if the file is shorter."""
    size = min(offset, 4096)
    file.seek(offset - size)
    before = file.read(size)
    return zlib.crc32(before) & 0xFFFF if len(before) == size else None


def _within(at: datetime | None, spans: Spans, *, untimed: bool) -> bool:
    return untimed if at is None else any(start <= at and (end is None or at < end) for start, end in spans)


def _overlaps(first: int, last: int, ranges: Ranges) -> bool:
    return any(start < last and (end is None or first < end) for start, end in ranges)
