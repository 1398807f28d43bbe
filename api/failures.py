"""The last failure of a hook or worker, which has no terminal to say it at. It never holds remembered text."""

import os
from binascii import crc32
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import msgspec

from lorelog.diagnostics import diagnose
from lorelog.engine import disk
from lorelog.engine.errors import LorelogError, ModelError
from lorelog.workspace import explained


class Failure(msgspec.Struct, frozen=True):
    at: datetime
    task: str
    problem: str
    fix: str


def record(home: Path, task: str, error: Exception) -> None:
    diagnose("failed", call=task, error=type(error).__name__)
    known = explained(error) if isinstance(error, OSError) else error
    if isinstance(known, ModelError):  # its words may quote the conversation
        problem, fix = "The model gave no usable answer", "`lorelog log` shows why. Check [memory.model]."
    elif isinstance(known, LorelogError):
        problem, fix = known.problem, known.hint
    else:
        problem, fix = f"Unexpected {type(error).__name__}", "Set LORELOG_LOG_FILE, repeat it, and report the fault."
    failure = Failure(datetime.now().astimezone(), task, os.fsencode(problem).decode(errors="replace"), fix)
    for path in _places(home):
        with suppress(OSError):
            disk.write_atomically(path, [msgspec.json.encode(failure)])
            return


def last(home: Path) -> Failure | None:
    found = []
    for path in _places(home):
        with suppress(OSError, ValueError):
            found.append(msgspec.json.decode(path.read_bytes(), type=Failure))
    return max(found, key=lambda failure: failure.at, default=None)


def _places(home: Path) -> tuple[Path, Path]:
    """In the store or, since the failure may be that it cannot be written, in the user's cache."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))
    return home / "last-failure.json", cache / "lorelog" / f"last-failure-{crc32(bytes(home)):08x}.json"
