"""What this machine knows of each agent session, outside the log: ids, paths and times, never remembered text."""

import os
import re
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from lorelog.engine.errors import StorageError
from lorelog.engine.events import Actor
from lorelog.store.home import default_home

EVER = datetime(1970, 1, 1, tzinfo=UTC)
FILE = "sessions.db"
KEPT_SECONDS = 90 * 86400
_TAIL_BYTES = 256 * 1024
_PATIENCE = 0.7  # seconds, since hooks wait here

# For each host, the variable that marks its agent's shell and the one that names the agent session there.
SHELL_VARIABLES = {
    "grok": ("GROK_AGENT", "GROK_SESSION_ID"),
    "codex": ("CODEX_SESSION_ID", "CODEX_SESSION_ID"),
    "gemini": ("GEMINI_CLI", "GEMINI_SESSION_ID"),
    "claude": ("CLAUDECODE", "CLAUDE_CODE_SESSION_ID"),
}

_SETUP = """
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS sessions(
    id TEXT PRIMARY KEY, host TEXT, project TEXT, pid INTEGER, running INTEGER, pending INTEGER, kept INTEGER,
    seen REAL, state);
CREATE INDEX IF NOT EXISTS by_project ON sessions(project, seen);
CREATE INDEX IF NOT EXISTS by_host ON sessions(host, seen);
CREATE INDEX IF NOT EXISTS by_time ON sessions(seen);
COMMIT;
"""

Span = tuple[datetime, datetime | None]


class Served(msgspec.Struct, omit_defaults=True):
    """What the agent's context holds of memory. A compaction empties it."""

    versions: list[str] = []
    chars: int = 0
    standing: dict[str, float] = {}  # for each project, when it was given the standing notes
    prompted: bool = False  # its first prompt has been searched for
    answered: bool = False  # it has been offered the latest hits


class Session(msgspec.Struct, omit_defaults=True):
    """One conversation with one agent."""

    id: str
    host: str | None = None
    model: str | None = None
    transcript: str | None = None
    cwd: str | None = None  # where it started, which decides the project that captures it
    project: str | None = None  # that project's folder in the store
    pid: int | None = None  # of the host
    began: datetime | None = None  # its first hook
    seen: datetime = EVER  # its latest hook
    size: int = 0  # of its transcript then
    event: str | None = None  # that hook's name
    opened: bool = False  # its start hook has run
    resumed: bool = False  # it has yet to be given the notes that were saved while it was away
    ended: bool = False
    toggle: bool | None = None
    variables: dict[str, str] = {}  # the on/off variables, as its hooks see them
    off: list[Span] = []
    off_bytes: list[tuple[int, int | None]] = []  # the same spans, as offsets in the transcript
    served: Served = msgspec.field(default_factory=Served)
    hits: list[str] = []  # of its latest prompt that had any, for when they cannot be served at once or are lost
    scanned: int = 0  # how far the transcript has been searched for a compaction
    uncaptured: bool = False  # it has turns that no final flush and summary have covered
    chores: set[str] = set()  # what it asks of the next worker
    flushed: datetime = EVER  # when it last asked for a flush
    tended: datetime = EVER  # when it last asked for the dream gates to be checked

    def switch(self, on: bool, at: datetime, offset: int) -> None:
        """Open or close a span of turns that are never captured."""
        is_off = bool(self.off) and self.off[-1][1] is None
        if on and is_off:
            self.off[-1], self.off_bytes[-1] = (self.off[-1][0], at), (self.off_bytes[-1][0], offset)
        elif not on and not is_off:
            self.off.append((at, None))
            self.off_bytes.append((offset, None))

    def transcript_size(self) -> int:
        return os.path.getsize(self.transcript) if self.transcript and os.path.isfile(self.transcript) else 0

    def named_model(self) -> str | None:
        """Grok Build and Gemini CLI tell their hooks of no model, but write it in the transcript."""
        if self.model or not (self.transcript and (size := self.transcript_size())):
            return self.model
        with suppress(OSError), open(self.transcript, "rb") as file:
            file.seek(max(size - _TAIL_BYTES, 0))
            for name in reversed(re.findall(rb'"model(?:Id)?":"([\w./:@-]{1,80})"', file.read())):
                return str(name.decode())
        return None

    def actor(self, kind: str, via: str) -> Actor:
        return Actor(kind, via, self.host, self.model, self.id)


_decode = msgspec.json.Decoder(Session).decode


def can_change(home: Path) -> bool:
    return all(os.access(path, os.W_OK) for path in (home, home / FILE) if os.path.exists(path))


def load(home: Path, session: str) -> Session | None:
    return next(iter(_select(home, "id = ?", session)), None)


def starting_with(home: Path, prefix: str) -> list[Session]:
    return _select(home, "substr(id, 1, ?) = ?", len(prefix), prefix)


def latest(home: Path, project_folder: Path, host: str | None = None) -> Session | None:
    """The running agent session of a project that was last heard from."""
    where = "project = ?1 AND running AND (?2 IS NULL OR host = ?2)"
    return next(iter(_select(home, where, str(project_folder), host, limit=1)), None)


def latest_of(home: Path, host: str | None = None, pid: int | None = None) -> Session | None:
    """The agent session that was last heard from: of any host, of one, or of one of its processes."""
    where = "host = coalesce(?1, host) AND (?2 IS NULL OR pid = ?2 AND running)"
    return next(iter(_select(home, where, host, pid, limit=1)), None)


def pending(home: Path, project_folder: Path) -> list[Session]:
    """The agent sessions of a project that have chores or uncaptured turns."""
    return _select(home, "project = ? AND pending", str(project_folder))


def prune(home: Path, now: datetime) -> None:
    """Drop old agent sessions, except those that say which turns must never be captured."""
    with _database(home) as db:
        db.execute("DELETE FROM sessions WHERE seen < ? AND NOT kept", (now.timestamp() - KEPT_SECONDS,))


def calling_agent(env: Mapping[str, str]) -> Actor | None:
    """The agent in whose shell a command runs, or None at a person's own."""
    home = default_home().expanduser()
    found: dict[Actor, datetime] = {}
    for host, (mark, name) in SHELL_VARIABLES.items():
        if env.get(mark) or env.get(name):
            named, known = env.get(name), None
            with suppress(StorageError):
                known = load(home, named) if named else latest_of(home, host)
            session, model = (known.id, known.named_model()) if known else (named, None)
            found[Actor("model", "cli", host, model, session)] = known.seen if known else EVER
    # An agent that another one started inherits its variables too, and is the one that was heard from last.
    return max(found, key=found.__getitem__, default=None)


@contextmanager
def changing(home: Path, session: str) -> Iterator[Session]:
    """The agent session, new if need be, to change in one short transaction."""
    with _database(home) as db, db:
        db.executescript("PRAGMA synchronous = OFF; BEGIN IMMEDIATE")
        row = db.execute("SELECT state FROM sessions WHERE id = ?", (session,)).fetchone()
        state = _decode(row[0]) if row else Session(session)
        yield state
        flags = not state.ended, state.uncaptured or bool(state.chores), bool(state.off)
        row = state.id, state.host, state.project, state.pid, *flags, state.seen.timestamp(), msgspec.json.encode(state)
        db.execute("REPLACE INTO sessions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", row)


def _select(home: Path, where: str, *values: object, limit: int = -1) -> list[Session]:
    if not os.path.exists(home / FILE):
        return []
    with _database(home) as db:
        rows = db.execute(f"SELECT state FROM sessions WHERE {where} ORDER BY seen DESC LIMIT {limit}", values)
        return [_decode(state) for (state,) in rows]


@contextmanager
def _database(home: Path) -> Iterator[sqlite3.Connection]:
    path = home / FILE
    try:
        if not os.path.exists(path):
            home.mkdir(0o700, parents=True, exist_ok=True)
            path.touch(0o600)
        with closing(sqlite3.connect(path, timeout=_PATIENCE, isolation_level=None)) as db:
            if not os.path.getsize(path):
                db.executescript(_SETUP)
            yield db
    except (OSError, sqlite3.OperationalError) as error:
        reason = getattr(error, "strerror", None) or error
        raise StorageError(f"Cannot use {path}: {reason}", "Check its permissions and the free space.") from error
    except sqlite3.DatabaseError as error:
        # Starting afresh is safe, since the past of an agent session that is resumed unknown counts as off.
        path.unlink(missing_ok=True)
        raise StorageError(f"{path} was damaged and has been reset", "Try again.") from error
