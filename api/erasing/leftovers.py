"""Looking for purged text where a purge has no say."""

import re
from collections.abc import Iterator
from pathlib import Path

from lorelog.engine.errors import InvalidInput
from lorelog.erasing.planning import Test
from lorelog.projections import documents, files
from lorelog.store.erasure import readable
from lorelog.store.scope import Scope

# A scope's own files hold only what its log does, or no text at all.
_OURS = r"log/.*\.jsonl|log/.*/gap|index\.sqlite|chain|lock|.*\.lock|moved-to|spool/.*|vectors.*"
_PAGES = r"MEMORY\.md|journal/\d{4}-\d\d-\d\d\.md"


def leftovers(scope: Scope, holds: Test | None) -> Iterator[str]:
    """What in a scope's folder has the text. With no test, whatever might have any."""
    with scope.read() as index:
        if index.mark("purging"):
            yield str(scope.log.folder)
        unwritten = set(map(files.file_name, {*files.stale(index), *files.touched(scope.folder, index)}))
        sessions = index.db.execute("SELECT DISTINCT session FROM events WHERE session IS NOT NULL").fetchall()
        if holds and any(holds(name) for (name,) in [(index.mark("identity"),), *sessions]):
            yield f"the name of a project or an agent session, which the log of {scope.name} must keep"
    for path in sorted(scope.folder.rglob("*")):
        name = path.relative_to(scope.folder).as_posix()
        test = None if name in unwritten and _is_unreadable(path) else holds
        if (name in unwritten or not re.fullmatch(f"{_OURS}|{_PAGES}", name)) and file_holds(path, test):
            yield str(path)


def file_holds(path: Path, holds: Test | None) -> bool:
    return path.is_file() and (holds is None or holds(readable(path.read_bytes())))


def _is_unreadable(page: Path) -> bool:
    """A page that was saved in another encoding still has its text, where no search would find it."""
    try:
        documents.load(page)
    except (InvalidInput, OSError):
        return True
    return False
