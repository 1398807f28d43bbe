"""verify, rebuild and projects."""

import os
from collections.abc import Sequence
from contextlib import nullcontext
from datetime import datetime
from pathlib import Path

from msgspec import Struct

from lorelog.engine.checking import Problem
from lorelog.engine.errors import DamagedLog, InvalidInput
from lorelog.engine.events import NOTES
from lorelog.store import recovery, verification
from lorelog.store.home import GLOBAL
from lorelog.store.scope import Scope
from lorelog.workspace import ScopeName, Workspace, even_when_off, scopes_of, use_case

MIN_EXPECTED_DIGITS = 8


class Verified(Struct):
    """`heads` are the latest events of each scope: note one elsewhere, and later give it as `expect`."""

    ok: bool = True
    events: int = 0
    problems: list[Problem] = []
    repaired: list[Problem] = []
    heads: dict[str, list[str]] = {}


class Rebuilt(Struct, frozen=True):
    path: Path
    events: int
    items: int


class KnownProject(Struct, frozen=True):
    project: str | None
    path: Path
    current: bool
    notes: int = 0
    journal_lines: int = 0
    events: int = 0
    last_at: datetime | None = None
    problem: str | None = None


class Maintenance(Workspace):
    @even_when_off
    def verify(
        self, *, expect: str | None = None, repair: bool = False, log_only: bool = False, scope: ScopeName | None = None
    ) -> Verified:
        """Check the log of every scope in the store, or of one, and compare its projections with a replay."""
        expect = expect and expect.strip().lower()
        if expect is not None and len(expect) < MIN_EXPECTED_DIGITS:
            raise InvalidInput(
                f"{expect!r} is too short to prove anything", "Give at least 8 digits of the event's id."
            )
        done, met = Verified(), expect is None
        only = self.scope(scope) if scope else None
        for held in (held for held in self.store.scopes(or_remains=True) if only in (None, held)):
            # A read-only copy, such as a backup, cannot be locked and has no writers to keep out.
            with held.lock() if repair or os.access(held.folder, os.W_OK) else nullcontext():
                found = verification.check_log(held)
                problems = found.problems
                if problems and repair:
                    verification.repair_log(held, found, self.actor)
                    done.repaired += problems
                    problems = (found := verification.check_log(held)).problems
                done.problems += problems or self._check_projections(held, done, repair, log_only)
            done.events += len(found.ids)
            met = met or any(id.startswith(expect or "") for id in found.ids)
        if not met:
            done.problems.append(Problem(str(self.home), f"no log has the expected event {expect}"))
        done.ok = not done.problems
        return done

    def _check_projections(self, scope: Scope, done: Verified, repair: bool, log_only: bool) -> list[Problem]:
        with scope.read() as index:
            done.heads[scope.name] = index.heads()
            problems = [] if log_only else verification.check_projections(scope, index)
        if problems and repair:
            self._rebuild(scope)
            left = self._check_projections(scope, done, False, log_only)
            done.repaired += [problem for problem in problems if problem not in left]
            return left
        return problems

    @use_case
    def rebuild(self, scope: ScopeName | None = None) -> Sequence[Rebuilt]:
        """Make the index and every file anew from the log, once any hand edits are taken in."""
        return [self._rebuild(held) for held in map(self.scope, scopes_of(scope)) if held.exists()]

    def _rebuild(self, scope: Scope) -> Rebuilt:
        with scope.lock():
            recovery.reindex(scope, self.actor)
            with scope.write(self.actor, restore=True) as writer:
                counts = (writer.index.value(f"SELECT count(*) FROM {table}") for table in ("events", "items"))
                return Rebuilt(scope.folder, *counts)

    @even_when_off
    def projects(self) -> Sequence[KnownProject]:
        """Every project in the store, the most recently changed first."""
        current, found = self.scope(), []
        for scope in self.store.scopes():
            if scope.name != GLOBAL:
                try:
                    found.append(_described(scope, scope is current))
                except DamagedLog as error:
                    found.append(KnownProject(None, scope.folder, scope is current, problem=str(error)))
        return sorted(found, key=lambda known: -known.last_at.timestamp() if known.last_at else 0)


def _described(scope: Scope, current: bool) -> KnownProject:
    with scope.read() as index:
        events, last = index.value("SELECT count(*) FROM events"), next(index.events(), None)
        identity = scope.identity if current else index.mark("identity")
        counts = index.count(NOTES), index.journal_lines(), events
        return KnownProject(identity, scope.folder, current, *counts, last.at if last else None)
