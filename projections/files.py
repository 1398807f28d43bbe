"""Where pages lie on disk, and telling by their stamps which files someone else has touched."""

import os
from datetime import date
from pathlib import Path

from lorelog.engine import disk
from lorelog.engine.events import NOTES
from lorelog.projections.index import Index

NOTES_FILE = "MEMORY.md"
JOURNALS = "journal"
_SIZES = 1 << 16  # a stamp ends in the last bits of its file's size


def file_name(page: str) -> str:
    """A page's file, relative to its scope's folder."""
    return NOTES_FILE if page == NOTES else f"{JOURNALS}/{page}.md"


def is_day(name: str) -> bool:
    try:
        return len(name) == 10 and name[4] == name[7] == "-" and bool(date.fromisoformat(name))
    except ValueError:
        return False


def stamp_of(status: os.stat_result) -> int:
    return hash((status.st_ino, status.st_size, status.st_mtime_ns)) // _SIZES * _SIZES + status.st_size % _SIZES


def resized(index: Index, page: str, stamp: int) -> bool:
    """Whether its size alone proves that a file with this stamp does not show the page."""
    written = index.value("SELECT stamp FROM pages WHERE page = ? AND unshown IS NULL", page)
    return written is not None and bool((stamp - written) % _SIZES)


def stamp(path: Path | str) -> int | None:
    """A number that changes whenever the file is saved. None if there is no file."""
    try:
        return stamp_of(os.stat(path))
    except FileNotFoundError:
        return None


def touched(folder: Path, index: Index, *, journals: bool = True) -> dict[str, int | None]:
    """The pages whose files are not as we wrote them, each with its file's stamp now (None if it is missing)."""
    found = {NOTES: stamp(f"{folder}/{NOTES_FILE}")}
    if not journals:
        return {} if found[NOTES] == index.value("SELECT stamp FROM pages WHERE page = ?", NOTES) else found
    written: dict[str, int | None] = dict(index.db.execute("SELECT page, stamp FROM pages WHERE stamp IS NOT NULL"))
    days = f"{folder}/{JOURNALS}/"
    for name in disk.names_in(days):
        if name[10:] == ".md" and ((day := name[:10]) in written or is_day(day)):
            found[day] = stamp(days + name)
    if found == written:
        return {}
    return {page: found.get(page) for page in sorted(found | written) if found.get(page) != written.get(page)}


def strays(folder: Path, *, journals: bool = True) -> list[Path]:
    """Markdown files that someone has put beside ours. Empty ones and editors' hidden files are not."""
    names = [name for name in disk.names_in(folder) if name != NOTES_FILE]
    if journals:
        names += [f"{JOURNALS}/{name}" for name in disk.names_in(folder / JOURNALS) if not is_day(name[:-3])]
    paths = (folder / name for name in names if name.endswith(".md"))
    return [path for path in paths if path.name[0] not in ".#" and path.is_file() and path.stat().st_size]


def stale(index: Index) -> list[str]:
    """The pages that have changed since their files were written."""
    return [page for (page,) in index.db.execute("SELECT page FROM pages WHERE unshown IS NOT NULL")]
