"""Writing a scope's current items out, so that importing them gives the same notes and journals."""

from collections.abc import Container, Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import msgspec

from lorelog.engine.events import NOTES, REVIEW
from lorelog.engine.records import Record
from lorelog.projections import markdown, rendering
from lorelog.projections.index import Index
from lorelog.transfer.lines import MAX_LINE_CHARACTERS


def is_export(path: Path) -> bool:
    """Whether a file has the look of one of our exports, so that another may replace it."""
    with open(path, "rb") as file:
        first = file.readline(MAX_LINE_CHARACTERS)
    if first.startswith(b"PAR1"):
        from lorelog.transfer.parquet import columns_of

        return columns_of(path) == [*Record.__struct_fields__]
    with suppress(ValueError):
        record = msgspec.json.decode(first, type=Record)
        return bool(record.at) and msgspec.json.encode(record) == first.rstrip()
    return not first or first.startswith(markdown.HEADER_START.encode())


def outdated(index: Index) -> dict[str, str]:
    """The page of each journal line that search no longer serves, since its note was forgotten or corrected."""
    return dict(index.db.execute("SELECT item, page FROM items WHERE item IN hushed AND page != ?", (REVIEW,)))


def as_lines(index: Index) -> Iterator[bytes]:
    encode, hushed = msgspec.json.Encoder().encode, outdated(index)
    return (encode(record) + b"\n" for page in (NOTES, *index.days()) for record in _records(index, page, hushed))


def as_pages(index: Index) -> Iterator[tuple[str, Iterable[bytes]]]:
    """Each page as Markdown. That cannot mark a line as outdated, so such lines stay behind."""
    hushed = outdated(index)
    thinned = set(hushed.values())
    for page in (NOTES, *index.days()):
        if page not in thinned:
            yield page, rendering.render(index, page)
        elif rest := "".join(markdown.pieces(item for item in index.items(page) if item.id not in hushed)):
            yield page, [(markdown.header(index.position(page)) + markdown.title(page) + rest).encode()]


def as_markdown(index: Index) -> Iterator[bytes]:
    """Every page in one document. Each keeps its first line, which tells `import` where it begins."""
    for page, chunks in as_pages(index):
        yield b"" if page == NOTES else b"\n"
        yield from chunks


def _records(index: Index, page: str, hushed: Container[str]) -> Iterator[Record]:
    last: dict[str | None, tuple[float, str | None]] = {}  # each session's entry so far
    for item in index.items(page):
        record = Record(item.text, item.at, item.topic, item.session, item.ref, outdated=item.id in hushed)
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
