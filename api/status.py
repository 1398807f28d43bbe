"""Whether an agent gets memory here, switching that for one agent session, and why it might not remember."""

import os
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

from lorelog import failures, sessions, switch
from lorelog.engine.errors import LorelogError, NotFound, StorageError
from lorelog.engine.events import NOTES, REVIEW
from lorelog.engine.identity import identify
from lorelog.failures import Failure
from lorelog.sessions import Session
from lorelog.switch import Decision
from lorelog.workspace import SCOPES, Workspace, even_when_off, use_case

if TYPE_CHECKING:
    from lorelog.dreaming import DreamStatus

_RECENT = timedelta(days=1)  # an older failure is still shown, but no longer as a problem


class Problem(Struct, frozen=True):
    problem: str
    fix: str


class Heard(Struct, frozen=True):
    """A call of our hook."""

    at: datetime
    host: str | None
    event: str | None
    session: str


class Inspection(Struct, kw_only=True):
    """`session` is the agent session that `enabled` holds for, if one runs. `path` is the project's folder."""

    enabled: bool
    decided_by: str
    rule: int
    session: str | None
    project: str
    path: Path
    model: str
    notes: int = 0
    global_notes: int = 0
    journal_lines: int = 0
    pending_reviews: int = 0
    last_hook: Heard | None = None
    last_failure: Failure | None = None
    dream: "DreamStatus | None" = None
    problems: list[Problem] = []


class Status(Workspace):
    @even_when_off
    def agent_session(self, session: str | None = None) -> Session | None:
        """The agent session that an id or its start names; by default the caller's, else the project's running one."""
        session = session or self.actor.session
        if not session:
            return sessions.latest(self.home, self.scope().folder)
        found = sessions.starting_with(self.home, session)
        found = [each for each in found if each.id == session] or found
        if len(found) > 1:
            raise NotFound(f"{session!r} is the start of {len(found)} agent sessions", "Give more of the id.")
        return found[0] if found else Session(session)

    @even_when_off
    def decision(self, session: str | None = None) -> Decision:
        """Whether that agent session gets memory, and by which rule."""
        return self.decide(self.agent_session(session), named=bool(session or self.actor.session))

    @use_case
    def toggle(self, on: bool, session: str | None = None) -> Session:
        """Switch memory on or off for one agent session. Its turns while off are never captured."""
        found = self.agent_session(session)
        if found is None:
            hint = "Name one with --session ID. `lorelog inspect` shows whether the hooks run."
            raise NotFound("No agent session is running in this project", hint)
        if on and (vetoed := switch.veto(found.variables)):
            vetoed.require()
        with sessions.changing(self.home, found.id) as state:
            state.toggle = on
            state.switch(on, self.world.clock(), state.transcript_size())
        return state

    @even_when_off
    def inspect(self, session: str | None = None) -> Inspection:
        """Everything on this side of the hosts that decides whether an agent remembers, each problem with its fix."""
        running, problems = None, list(self._unwritable())
        with suppress(StorageError):  # it is met again, and named, below
            running = self.agent_session(session)
        decision, settings = self.decide(running, named=bool(session or self.actor.session)), self.settings
        found = Inspection(
            enabled=decision.enabled, decided_by=decision.decided_by, rule=decision.rule,
            session=running.id if running else None, project=identify(self.path).identity, path=self.scope().folder,
            model=settings.memory.model.provider, last_failure=failures.last(self.home), problems=problems,
        )  # fmt: skip
        if (failure := found.last_failure) and self.world.clock() - failure.at < _RECENT:
            problems.append(Problem(f"A failure in {failure.task}: {failure.problem}", failure.fix))
        try:
            self._look_in_store(found)
        except LorelogError as error:
            problems.append(Problem(error.problem, error.hint))
        problems += self._problems(found, decision, running)
        return found

    def decide(self, state: Session | None, *, named: bool) -> Decision:
        """The variables of an agent session count only if it is the one that was asked about."""
        toggle, variables = (state.toggle, state.variables if named else {}) if state else (None, {})
        return switch.veto(os.environ) or switch.decide(os.environ | variables, self.settings, toggle)

    @even_when_off
    def _look_in_store(self, found: Inspection) -> None:
        from lorelog.dreaming import Dreaming
        from lorelog.store import held

        if heard := sessions.latest_of(self.home):
            found.last_hook = Heard(heard.seen, heard.host, heard.event, heard.id)
        with self.reading() as view:
            found.notes, found.global_notes = (view.indexes[name].count(NOTES) for name in SCOPES)
            found.journal_lines = view.indexes["workspace"].journal_lines()
            proposed = sum(index.count(REVIEW) for index in view.indexes.values())
            flush = next(view.indexes["workspace"].events(type="flushed"), None)
        found.pending_reviews = proposed + sum(len(held.waiting(self.scope(name))) for name in SCOPES)
        if switch.veto(os.environ):
            return
        if flush and flush.facts.outcome in ("failed", "refused"):
            reason = flush.detail.reason if flush.detail else None
            fix = f"Check [memory.model]; `lorelog show {flush.hash[:8]}` has the answer. Then run `lorelog flush`."
            _add_failure(found, Failure(flush.at, "flush", reason or flush.facts.outcome, fix))
        found.dream = Dreaming(self.path, self.store, self.actor, self.model).dream_status()
        if found.dream.failure and found.dream.failed_at:
            fix = "Check [memory.model], then run `lorelog dream`."
            _add_failure(found, Failure(found.dream.failed_at, "dream", found.dream.failure, fix))

    def _unwritable(self) -> Iterator[Problem]:
        for path in (self.home, self.home / sessions.FILE, self.scope().folder):
            nearest = next(each for each in (path, *path.parents) if os.path.exists(each))
            if not os.access(nearest, os.W_OK):
                yield Problem(f"{nearest} cannot be written", "Check its permissions, or set LORELOG_HOME.")
                return

    def _problems(self, found: Inspection, decision: Decision, running: Session | None) -> Iterator[Problem]:
        if not decision.enabled:
            yield Problem(f"Memory is off ({decision.decided_by})", decision.fix)
        elif running and (vetoed := switch.veto(running.variables)):
            yield Problem(f"The agent session {running.id} was started with {vetoed.decided_by}", vetoed.fix)
        if not self.settings.memory.initial_injection.enabled:
            yield Problem("Agents are given nothing unasked", "Set [memory.initial_injection] enabled = true.")
        if found.pending_reviews:
            yield Problem(
                f"Notes that wait for review are not served: {found.pending_reviews}", "Run `lorelog review`."
            )
        if self.settings.ignored:
            keys = ", ".join(self.settings.ignored)
            yield Problem(f"These settings have no meaning here: {keys}", "You can remove them from config.toml.")


def _add_failure(found: Inspection, failure: Failure) -> None:
    found.problems.append(Problem(f"The last {failure.task} failed: {failure.problem}", failure.fix))
    if not found.last_failure or found.last_failure.at < failure.at:
        found.last_failure = failure
