"""One sync: check all that the remote has, take what is new, then give it what it lacks."""

import time
from collections import Counter, defaultdict, deque
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from io import BytesIO
from random import random
from tempfile import TemporaryFile

from msgspec.structs import replace

from lorelog.engine.ancestry import Past
from lorelog.engine.errors import Busy, DamagedLog, SyncError
from lorelog.engine.events import Actor, Event
from lorelog.engine.identity import folder_name
from lorelog.store import linking
from lorelog.store.arrivals import Arrivals
from lorelog.store.home import GLOBAL, Home
from lorelog.store.merging import withdraw_copies
from lorelog.store.scope import Scope
from lorelog.store.union import unite
from lorelog.syncing import chunks
from lorelog.syncing.git import BRANCH, File, Incomplete, Repository, repository
from lorelog.syncing.state import State, chosen, tips

ATTEMPTS = 12
# When one of these is sent, the remote's copy of its scope is replaced whole.
_REWRITING = ("purged", "repaired", linking.LINKED, linking.ADOPTED)


class _Overtaken(Exception):
    """The remote or the store changed during an attempt."""


class Exchange:
    """`received` and `sent` count events by scope and type.

    No lock is held while git talks to the remote. Each scope is closed after use, since a store may have more of them
    than a process may have open files.
    """

    def __init__(self, store: Home, actor: Actor, state: State, repair: bool) -> None:
        self.store, self.actor, self.state, self.repair = store, actor, state, repair
        self.received: dict[str, Counter[str]] = defaultdict(Counter)
        self.sent: dict[str, Counter[str]] = {}
        self.damaged: dict[Scope, DamagedLog] = {}  # on this machine; they are left out
        self._whole = repair or not state.commit
        self._flawed: set[Scope] = set()  # the remote's copy of these, and its history, must go

    def run(self, git: Repository, tip: str | None, unattended: bool) -> State:
        """Starts from the remote's `tip` as last seen, and returns what is then known of the remote."""
        for attempt in range(ATTEMPTS):
            try:
                if not attempt:
                    return self._attempt(git, tip)
                with repository(git.remote, self.store.folder, unattended) as fresh:
                    return self._attempt(fresh, fresh.refs().get(BRANCH))
            except Incomplete:
                self._whole = True
            except DamagedLog:
                if not self._find_damage():
                    raise
            except _Overtaken:
                time.sleep(random() * 0.05 * attempt)
        raise Busy(f"Other machines keep changing {git.name}", "Try again in a moment.")

    def damage(self) -> DamagedLog | None:
        for scope, error in self.damaged.items():
            return DamagedLog(f"{scope.name} was left out of the sync: {error.problem}", error.hint)
        return None

    def _sound(self) -> list[Scope]:
        return [scope for scope in self.store.scopes() if scope not in self.damaged]

    def _find_damage(self) -> bool:
        """Read every log whole. Returns whether more scopes turned out to be damaged."""
        before = len(self.damaged)
        for scope in self._sound():
            try:
                with closing(scope), scope.lock(), scope.read() as index:
                    deque(chunks.beyond(index, {}), maxlen=0)
            except DamagedLog as error:
                self.damaged[scope] = error
        return len(self.damaged) > before

    def _attempt(self, git: Repository, tip: str | None) -> State:
        self._whole, self._flawed, self.sent = self._whole or not tip, set(), {}
        tip, files, fresh = self._fetch(git, tip)
        folders, strange = chunks.by_folder(files)
        self._refuse(git, [f"{path!r} is no file that Lorelog writes" for path in strange])
        routes = self._routes(folders)
        self._take(git, {scope: [c for name in names for c in folders[name]] for scope, names in routes.items()}, fresh)
        for scope in routes:
            if scope.name != GLOBAL and scope is self.store.scope(scope.name):  # unless it has just been linked
                linking.follow(self.store, scope)
        withdraw_copies(self._sound(), self.actor)
        if self._routes(folders) != routes:
            raise _Overtaken

        state, replaced = replace(self.state, tips={}), set[str]()

        def offers() -> Generator[tuple[str, bytes]]:
            for scope in chosen(self.store, state.only, but=self.damaged):
                yield from self._offer(scope, {name: folders[name] for name in routes.get(scope, ())}, state, replaced)

        with closing(offers()) as offered:
            added = git.store(offered)
        if added or replaced or strange:
            parent, kept = None if self._flawed or strange else tip, [file for file in files if file.path in folders]
            if replaced or strange:
                kept = [chunk for name in folders.keys() - replaced for chunk in folders[name]]
            marker = git.store([(chunks.MARKER, chunks.MARKER_TEXT)])
            commit = git.commit([*kept, *marker, *added], parent, self.store.world.clock().timestamp())
            if not git.push(commit, tip):
                raise _Overtaken
            tip = commit
        if self.damaged:  # their files were not checked, so the next sync must not take them as known
            tip = None
        return replace(state, commit=tip, skeleton=git.skeleton(tip) if tip else b"")

    def _fetch(self, git: Repository, tip: str | None) -> tuple[str | None, list[File], set[File]]:
        """The remote's commit, its files, and those of them that this machine has not checked before."""
        if not tip:
            return None, [], set()
        known: set[File] = set()
        if not self._whole and self.state.commit:
            try:
                git.remember(self.state.commit, self.state.skeleton)
                known = {file for file in git.files(self.state.commit) if file.mode != "040000"}
            except SyncError:
                raise Incomplete from None
        if self._whole or tip != self.state.commit:
            tip = git.fetch(whole=self._whole)
        files = git.files(tip)
        if not known.issubset(files):
            raise Incomplete  # it was rewritten, rolled back or tampered with, so nothing is taken on trust
        marker = [file for file in files if file.path == chunks.MARKER and file.mode == "100644"]
        if not known:
            chunks.check_marker(b"".join(data for _, data in git.read(marker)), git.name)
        return tip, files, set(files) - known

    def _routes(self, folders: dict[str, list[File]]) -> dict[Scope, list[str]]:
        """The remote's folders that belong to each chosen scope, be it under a name that it had before a link."""
        ours = chosen(self.store, self.state.only, but=self.damaged)
        adopters = defaultdict(list)
        for scope in self._sound():
            with closing(scope), scope.read() as index:
                for _, identity in linking.links(index):
                    adopters[folder_name(identity)].append(scope)
        named = set(map(self.store.scope, self.state.only))
        our_chains = {chain for scope in ours for chain in scope.log.chains()}
        damaged_chains = {chain for scope in self.damaged for chain in scope.log.chains()}
        routes = defaultdict(list)
        for name, found in sorted(folders.items()):
            its = set(map(chunks.chain_of, found))
            scope = next((s for s in adopters[name] if its & s.log.chains()), self.store.scope(name))
            if scope in self.damaged or its & damaged_chains:
                continue
            if not named or scope in named or scope in ours or its & our_chains:
                routes[scope].append(name)
        return routes

    def _take(self, git: Repository, offered: dict[Scope, list[File]], fresh: set[File]) -> None:
        with TemporaryFile() as waiting:
            checked = {}
            for scope, found in offered.items():
                with closing(scope), scope.read() as index:
                    wanted = [chunk for chunk in found if chunk in fresh or not index.spot(chunks.last_event(chunk))]
                if wanted:
                    checked[scope] = self._check(git, scope, wanted, Arrivals(waiting))
            for scope, arrivals in checked.items():
                self.received[scope.name] += unite(scope, arrivals, self.actor)
                with closing(scope), scope.read() as index:
                    if arrivals.hold({seal for event in index.events(type="purged") for seal in event.facts.seals}):
                        self._flawed.add(scope)

    def _check(self, git: Repository, scope: Scope, wanted: list[File], arrivals: Arrivals) -> Arrivals:
        for chunk, data in git.read(wanted):
            arrivals.add(chunk.path, BytesIO(data))
            if chunks.last_event(chunk) not in arrivals:
                arrivals.problems.append(f"{chunk.path} does not end with the event that it is named after")
        with closing(scope), scope.read() as index:
            arrivals.check(index)
        if arrivals.problems and not self._whole:
            raise Incomplete  # this machine may lack what they follow
        self._refuse(git, arrivals.problems)
        if arrivals.problems or (self._whole and arrivals.leaning):
            self._flawed.add(scope)
        return arrivals

    def _refuse(self, git: Repository, problems: list[str]) -> None:
        if problems and not self.repair:
            hint = "Nothing was taken or sent. `lorelog sync --repair` replaces the damage with this machine's copy."
            raise SyncError(f"{git.name} is damaged or was tampered with: {problems[0]}", hint)
        if problems:
            self.store.world.notify(f"Left out of {git.name}: {problems[0]}. A machine that has it sends it again.")

    def _offer(
        self, scope: Scope, folders: dict[str, list[File]], state: State, replaced: set[str]
    ) -> Iterator[tuple[str, bytes]]:
        """The chunks that the remote lacks. Decided and read under one lock, so that no purge comes in between."""
        with closing(scope), scope.lock(), scope.read() as index:
            spots = [index.spot(chunks.last_event(chunk)) for found in folders.values() for chunk in found]
            if not all(spots) and not self.repair:
                raise _Overtaken
            held = index.ancestry().past(filter(None, spots))
            state.tips[scope.name] = tips(index)
            rows = index.db.execute("SELECT type, strand, seq FROM events WHERE type IN (?, ?, ?, ?)", _REWRITING)
            unsent = {type for type, strand, seq in rows if seq > held.get(strand, 0)}
            if "purged" in unsent:
                self._flawed.add(scope)
            name, start = next(iter(folders), scope.name), held
            if scope in self._flawed or len(folders) > 1 or (folders and unsent):
                if not self._whole:
                    raise Incomplete
                replaced.update(folders)
                name, start = scope.name, {}
            yield from chunks.cut(name, self._counted(scope, chunks.beyond(index, start), held))

    def _counted(
        self, scope: Scope, lines: Iterable[tuple[str, Event, bytes]], held: Past
    ) -> Iterator[tuple[str, Event, bytes]]:
        sent = self.sent[scope.name] = Counter()
        had, again = self.state.tips.get(scope.name, ()), False
        for strand, event, line in lines:
            if event.seq > held.get(strand, 0):
                sent[event.type] += 1
                again = again or event.hash in had
            yield strand, event, line
        if again:
            self.store.world.notify(f"The remote had lost events of {scope.name}. They are sent again.")
