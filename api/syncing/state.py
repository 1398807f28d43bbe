"""What a machine knows of its remote between syncs. It holds no text, and losing it costs one full fetch."""

from collections.abc import Container, Sequence
from contextlib import closing, suppress
from hashlib import sha256

import msgspec

from lorelog.engine import disk
from lorelog.engine.errors import DamagedLog
from lorelog.engine.identity import folder_name
from lorelog.projections.index import Index
from lorelog.store.home import Home
from lorelog.store.scope import Scope

STATE_FILE = "sync-state"


class State(msgspec.Struct, frozen=True):
    remote: str  # a digest, since an address may hold credentials
    only: tuple[str, ...] = ()
    origin: str | None = None  # the project whose own repository the remote is, to which the user agreed
    commit: str | None = None
    skeleton: bytes = b""
    tips: dict[str, list[str]] = {}  # of each scope, when the remote had all of it


def digest(remote: str) -> str:
    return sha256(remote.encode()).hexdigest()


def load(store: Home, remote: str) -> State | None:
    """None until this machine has synced with that remote."""
    with suppress(FileNotFoundError, ValueError):
        state = msgspec.msgpack.decode((store.folder / STATE_FILE).read_bytes(), type=State)
        return state if state.remote == digest(remote) else None
    return None


def save(store: Home, state: State) -> None:
    disk.write_atomically(store.folder / STATE_FILE, [msgspec.msgpack.encode(state)])


def tips(index: Index) -> list[str]:
    """The last event of each strand."""
    return sorted(cursor.hash or "" for cursor in index.cursors().values())


def is_level(store: Home, state: State) -> bool:
    """Whether no chosen scope has changed since the last sync, be it by a hand edit."""
    now = {}
    with suppress(DamagedLog):
        for scope in chosen(store, state.only):
            with closing(scope), scope.read() as index:
                now[scope.name] = tips(index)
        return now == state.tips
    return False


def chosen(store: Home, only: Sequence[str], but: Container[Scope] = ()) -> list[Scope]:
    """The scopes here that those names cover, or all. A project stays chosen when its memory moves."""
    named, scopes = set(map(store.scope, only)), (scope for scope in store.scopes() if scope not in but)
    return [scope for scope in scopes if not only or scope in named or _was_named(scope, only)]


def _was_named(scope: Scope, only: Sequence[str]) -> bool:
    from lorelog.store.linking import links

    with closing(scope), scope.read() as index:
        return any(folder_name(identity) in only for _, identity in links(index))
