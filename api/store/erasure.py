"""Carrying out `purged` events: the only code that rewrites a line of the log.

Each step can be repeated, and a rebuilt index calls for them again, so the next command finishes after a crash.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from lorelog.engine import codec, disk
from lorelog.engine.phrases import finder
from lorelog.projections.index import Index
from lorelog.store.recovery import SET_ASIDE

if TYPE_CHECKING:
    from lorelog.store.scope import Scope

LOOSE_FOLDERS = (SET_ASIDE, "held")  # where text may lie outside the log
_SEAL = re.compile(rb'"seal":"([0-9a-f]{64})"')


def erase(scope: "Scope", index: Index) -> bool:
    """Blank every part that a purge names. Returns whether there were any, and so the index is gone."""
    for path in scope.log.folder.glob(f"*/*{disk.TEMPORARY}"):  # a crash leaves such copies of segments
        path.unlink()
        disk.sync_folder(path.parent)
    named = {seal for event in index.events(type="purged") for seal in event.facts.seals}
    segments, texts = [], set[str]()
    for path in scope.log.paths():
        for line, hit in _lines(path, named):
            for seal, _, content in codec.seals(codec.decode(line)) if hit else ():
                if content and seal in named:
                    texts.add(content.text)
                    segments.append(path)
    if not segments:
        index.set_mark("purging", None)
        return False
    if any(loose_files(scope)):
        scrub(scope, finder(filter(str.strip, texts)), named)
    for path in scope.folder.glob("vectors*"):
        path.unlink()
    scope.database.discard()  # first, since its offsets are about to be wrong
    for path in dict.fromkeys(segments):
        disk.write_atomically(path, (codec.blank(line, named) if hit else line for line, hit in _lines(path, named)))
    return True


def _lines(segment: Path, seals: set[str]) -> Iterator[tuple[bytes, bool]]:
    """Each line, and whether it has one of the seals."""
    with open(segment, "rb") as file:
        for line in file:
            yield line, not seals.isdisjoint(map(bytes.decode, _SEAL.findall(line)))


def loose_files(scope: "Scope") -> Iterator[Path]:
    return (scope.folder / name / file for name in LOOSE_FOLDERS for file in disk.names_in(scope.folder / name))


def scrub(scope: "Scope", holds: Callable[[str], bool], seals: Iterable[str] = (), *, dry_run: bool = False) -> int:
    """Remove what was set aside or held back, if it has the text or a seal. Returns how many files that touched."""
    named, touched = set(seals), 0
    for path in list(loose_files(scope)):
        data = path.read_bytes()
        kept = b""
        if path.suffix == ".jsonl":  # a torn line may end in half of the text, which no search would find
            whole = (line for line, hit in _lines(path, named) if not hit and line.endswith(codec.END))
            kept = b"".join(line for line in whole if not holds(readable(line)))
        elif not holds(readable(data)):
            continue
        touched += kept != data
        if kept != data and not dry_run:
            if kept:
                disk.write_atomically(path, [kept])
            else:
                path.unlink()
                disk.sync_folder(path.parent)
    return touched


def readable(data: bytes) -> str:
    """Any file's bytes as text to search: once as they are, and once without JSON's escapes."""
    text = data.decode(errors="replace")
    return text + "\0" + re.sub(r'\\([nrt])|\\(["\\])', lambda match: match[2] or " ", text) if "\\" in text else text
