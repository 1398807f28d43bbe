"""How logs lie on the remote: in small files that never change, whose names say which events they end with."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby

from lorelog.engine import codec
from lorelog.engine.ancestry import Past
from lorelog.engine.errors import DamagedLog, NewerFormat, SyncError
from lorelog.engine.events import FORMAT, Event
from lorelog.engine.log import REPAIR, Cursor
from lorelog.projections.index import Index
from lorelog.syncing.git import File

MARKER, MARKER_TEXT = "FORMAT", f"lorelog {FORMAT}\n".encode()
CHUNK_BYTES = 128 * 1024
FOLDER_EVENTS = 1000  # a commit rewrites the list of each folder that it adds to, so those stay short

_CHUNK = re.compile(r"(global|[a-z0-9][a-z0-9-]{0,40}-[0-9a-f]{8})/\w{1,64}/\d+/\d+-[0-9a-f]{64}\.jsonl", re.ASCII)


def check_marker(data: bytes, remote: str) -> None:
    found = re.fullmatch(rb"lorelog (\d{1,9})\s*", data)
    if not found:
        raise SyncError(f"The branch `lorelog` of {remote} holds something else", "Use an empty, private repository.")
    if (version := int(found[1])) > FORMAT:
        raise NewerFormat(f"{remote} has format {version} and this version reads {FORMAT}", "Please upgrade Lorelog.")


def by_folder(files: Iterable[File]) -> tuple[dict[str, list[File]], list[str]]:
    """The chunks of each scope, and the paths of any other files. Those at the top, such as a README, do no harm."""
    folders, strange = defaultdict(list), []
    for file in files:
        if found := file.mode == "100644" and _CHUNK.fullmatch(file.path):
            folders[found[1]].append(file)
        elif file.mode != "040000" and "/" in file.path:
            strange.append(file.path)
    return folders, strange


def chain_of(chunk: File) -> str:
    return chunk.path.split("/")[1]


def last_event(chunk: File) -> str:
    return chunk.path.removesuffix(".jsonl")[-64:]


def beyond(index: Index, past: Past) -> Iterator[tuple[str, Event, bytes]]:
    """The strand, event and line of all that lies outside a past, each checked. Needs the lock."""
    sql = "SELECT segment, offset, min(seq) FROM events WHERE strand = ? AND seq > ?"
    for strand, last in index.everything().items():
        if last > past.get(strand, 0):
            start = Cursor(*index.db.execute(sql, (strand, past.get(strand, 0))).fetchone()[:2])
            for segment, offset, line in index.log.lines(strand, start):
                try:
                    yield strand, codec.decode(line), line
                except codec.BadLine as error:
                    where = index.log.where(strand, segment, offset)
                    raise DamagedLog(f"{where} is damaged: {error}", REPAIR) from None


def cut(folder: str, lines: Iterable[tuple[str, Event, bytes]]) -> Iterator[tuple[str, bytes]]:
    """The path and bytes of each chunk."""

    def chunk(last: Event) -> tuple[str, bytes]:
        return f"{folder}/{last.chain}/{last.seq // FOLDER_EVENTS:04}/{last.seq:07}-{last.hash}.jsonl", bytes(data)

    for _, run in groupby(lines, lambda found: found[0]):
        data = bytearray()
        for _, event, line in run:
            data += line
            if len(data) >= CHUNK_BYTES:
                yield chunk(event)
                data.clear()
        if data:
            yield chunk(event)
