"""sync: one memory on several machines."""

import os
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from lorelog import settings
from lorelog.engine.errors import DamagedLog, InvalidInput, NotFound, SyncError
from lorelog.engine.events import REVIEW
from lorelog.engine.identity import identify, remote_identity
from lorelog.store.home import GLOBAL
from lorelog.store.scope import Scope
from lorelog.syncing.projects import Linking
from lorelog.workspace import Location, use_case

if TYPE_CHECKING:
    from lorelog.syncing.exchange import Exchange
    from lorelog.syncing.state import State


class OwnOrigin(SyncError):
    """The remote is a project's own repository, which other people may read."""


class Traffic(Struct, frozen=True):
    """How many events of each type came and went in one scope. `project` is its identity, or "global"."""

    project: str
    received: dict[str, int]
    sent: dict[str, int]


class Conflict(Struct, frozen=True):
    """A note that was reworded on several machines. Each of `texts` is a note until `proposal` is reviewed."""

    project: str
    id: str
    proposal: str
    texts: list[str]


class Synced(Struct, frozen=True):
    """`only` names the chosen scopes, unless all are. `conflicts` are all that wait in those which had traffic."""

    remote: str
    only: tuple[str, ...] = ()
    received: int = 0
    sent: int = 0
    scopes: list[Traffic] = []
    conflicts: list[Conflict] = []


class Syncing(Linking):
    @use_case
    def sync(
        self,
        remote: Location | None = None,
        *,
        only: Sequence[Location] | None = None,
        allow_origin: bool = False,
        repair: bool = False,
    ) -> Synced:
        """Exchange events with a git remote. One that is given is used from then on, along with `only`.

        `only` lists "global" and projects, each by path, address or name; an empty list means all. A project's own
        origin needs `allow_origin`, and by default then gets that project alone. `repair` mends a damaged remote.
        A scope that is damaged on this machine raises `DamagedLog`, once all the others have been synced.
        """
        saved = self.settings.memory.sync
        if remote is None and not saved.remote:
            raise NotFound("No remote is set up", "Run `lorelog sync REMOTE` with a private git repository.")
        address = self._address(saved.remote if remote is None else os.fspath(remote))
        names = saved.only if only is None else tuple(map(self._name, [only] if isinstance(only, str) else only))
        state = self._state(address, names, chosen=only is not None, allow_origin=allow_origin)
        done, damage = self._sync(address, state, repair=repair)
        if remote is not None and (address, done.only) != (saved.remote, saved.only):
            settings.store(self.home, {"memory.sync.remote": address, "memory.sync.only": list(done.only)})
        if damage:
            raise damage
        return done

    @use_case
    def sync_if_auto(self) -> Synced | None:
        """Sync without ever prompting, if `[memory.sync] auto` is on. None if it is not, or the machine is offline."""
        saved = self.settings.memory.sync
        if not (saved.auto and saved.remote):
            return None
        from lorelog.syncing.git import Unreachable

        address = self._address(saved.remote)
        try:
            done, damage = self._sync(address, self._state(address, saved.only), unattended=True)
        except Unreachable:
            return None
        if damage:
            raise damage
        return done

    def _state(
        self, address: str, only: tuple[str, ...], *, chosen: bool = False, allow_origin: bool = False
    ) -> "State":
        """What is known of a remote, and which scopes may go to it."""
        from lorelog.syncing import state as states
        from lorelog.syncing.git import shown

        if not (state := states.load(self.store, address)):
            owner = self._owner(address)
            if owner and not allow_origin:
                problem = f"{shown(address)} is the project's own origin, and all who can read it could read the memory"
                raise OwnOrigin(problem, "Use a private repository, or agree with `lorelog sync REMOTE -y`.")
            state = states.State(states.digest(address), origin=owner.name if owner else None)
        if state.origin and not chosen and not (only and address == self.settings.memory.sync.remote):
            only = (state.origin,)  # other people may read it, so nothing else goes there unless it is named
        return state if only == state.only else replace(state, only=only, commit=None)

    def _sync(
        self, address: str, state: "State", *, repair: bool = False, unattended: bool = False
    ) -> tuple[Synced, DamagedLog | None]:
        from lorelog.syncing import state as states
        from lorelog.syncing.git import BRANCH, repository

        with repository(address, self.home, unattended) as git:
            refs = git.refs()
            if refs and BRANCH not in refs and not state.origin:
                problem = f"{git.name} holds something else ({min(refs)})"
                raise SyncError(problem, "Use an empty, private repository.")
            if state.commit and state.commit == refs.get(BRANCH) and not repair and states.is_level(self.store, state):
                return Synced(git.name, state.only), None
            from lorelog.syncing.exchange import Exchange

            exchange = Exchange(self.store, self.actor, state, repair)
            states.save(self.store, exchange.run(git, refs.get(BRANCH), unattended))
        return self._report(git.name, exchange), exchange.damage()

    def _report(self, remote: str, exchange: "Exchange") -> Synced:
        from lorelog.store.linking import identity_of

        scopes, conflicts = [], []
        for name in sorted({*exchange.received, *exchange.sent} - {scope.name for scope in exchange.damaged}):
            received, sent = exchange.received[name], exchange.sent.get(name, Counter())
            if received or sent:
                scopes.append(Traffic(project := identity_of(scope := self.store.scope(name)), received, sent))
                with closing(scope), scope.read() as index:
                    merged = "page = ? AND (SELECT type FROM events WHERE events.n = event) = 'merged'"
                    for proposal in index.select(merged, REVIEW):
                        if len(texts := [note.text for note in map(index.item, proposal.replaces) if note]) > 1:
                            conflicts.append(Conflict(project, proposal.replaces[0], proposal.id, texts))
        came, went = (sum(count.total() for count in way.values()) for way in (exchange.received, exchange.sent))
        return Synced(remote, exchange.state.only, came, went, scopes, conflicts)

    def _address(self, remote: str) -> str:
        """A remote as git can find it from any folder."""
        if not remote.strip() or not remote.isprintable():
            raise InvalidInput(f"{remote!r} is not a remote", "Give the address or the path of a git repository.")
        if remote == "origin" and not os.path.exists(remote):
            return self._origin() or os.path.abspath(remote)
        return remote if _is_url(remote) else os.path.abspath(os.path.expanduser(remote))

    def _origin(self) -> str | None:
        from lorelog.syncing.git import origin_of

        origin = origin_of(self.path)
        return origin if _is_url(origin) else origin and os.path.join(identify(self.path).checkout, origin)

    def _owner(self, address: str) -> Scope | None:
        """The project whose origin this is."""
        if (origin := self._origin()) and _place(origin) == _place(address):
            return self.scope()
        identity = remote_identity(address)
        return scope if identity and (scope := self.store.project(identity)).exists() else None

    def _name(self, chosen: Location) -> str:
        return GLOBAL if chosen == GLOBAL else self._project(os.fspath(chosen)).name


def _is_url(remote: str) -> bool:
    before, colon, _ = remote.partition(":")
    return bool(colon) and len(before) > 1 and "/" not in before


def _place(remote: str) -> str:
    return remote_identity(remote) or os.path.realpath(remote.removeprefix("file://")).removesuffix(".git").rstrip("/")
