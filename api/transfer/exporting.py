"""Writing a scope's current items out, so that importing them gives the same notes and journals."""

from collections.abc import Iterator
from datetime import datetime

import msgspec

from lorelog.engine.events import NOTES
from lorelog.engine.records import Record
from lorelog.projections import rendering
from lorelog.projections.index import Index


def as_lines(index: Index) -> Iterator[bytes]:
    encode = msgspec.json.Encoder().encode
    return (encode(record) + b"\n" for page in (NOTES, *index.days()) for record in _records(index, page))


def as_markdown(index: Index) -> Iterator[bytes]:
    """Every page in one document. Each keeps its first line, which tells `import` where it begins."""
    yield from rendering.render(index, NOTES)
    for day in index.days():
        yield b"\n"
        yield from rendering.render(index, day)


def _records(index: Index, page: str) -> Iterator[Record]:
    last: dict[str | None, tuple[float, str | None]] = {}  # each session's entry so far
    for item in index.items(page):
        record = Record(item.text, item.at, item.topic, item.session, item.ref)
        if item.author == "model" and not item.confirmed:
            record.author = "model"
        if page != NOTES:
            if not item.session or item.at.date().isoformat() != page:
                record.day = page
            rank, before = item.place[0], last.get(item.session)
            if before != (rank, item.topic) and (before or rank != item.at.timestamp()):
                record.entry = datetime.fromtimestamp(rank, item.at.tzinfo)
            last[item.session] = rank, item.topic
        yield record
