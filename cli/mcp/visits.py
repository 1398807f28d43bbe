"""One call of a tool: which agent makes it, whether it may, and what it is told besides its answer."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError

from lorelog import Actor, LorelogError, Memory, MemoryOff, failures, sessions
from lorelog.models import NESTED
from lorelog.sessions import SHELL_VARIABLES, Session
from lorelog.store.spool import note_served
from lorelog.store.world import World
from lorelog.workspace import ScopeName, explained

Call = Context[Any, Any]

_notices: ContextVar[list[str]] = ContextVar("notices")


class Visit:
    def __init__(self, memory: Memory, noted: set[tuple[str | None, str]]) -> None:
        self.memory, self._noted = memory, noted

    def served(self, scope: ScopeName, ids: Iterable[str]) -> None:
        """Record what the agent was shown, once for each agent session, so that searching does not grow the log."""
        actor = self.memory.actor
        if news := [id for id in ids if (actor.session, id) not in self._noted]:
            try:
                note_served(self.memory.scope(scope), actor, news)
            except OSError as error:
                self.memory.world.notify(f"What you were shown is not recorded. {explained(error)}")
            else:
                self._noted.update((actor.session, id) for id in news)

    def reply(self, *lines: str) -> str:
        return "\n".join([*(line.rstrip("\n") for line in lines), *dict.fromkeys(_notices.get())])


class Door:
    """Opens the project's memory at the first call, so that a wrong setting is an answer and not a dead server."""

    def __init__(self, folder: Path) -> None:
        self._folder = os.path.abspath(folder)
        self._memory: Memory | None = None
        self._acting: dict[Actor, Memory] = {}
        self._noted: set[tuple[str | None, str]] = set()

    @contextmanager
    def visit(self, call: Call, *, writing: bool = False) -> Iterator[Visit]:
        _notices.set([])
        try:
            if os.environ.get(NESTED):
                raise MemoryOff("Memory is off for Lorelog's own model calls", "Answer without it.")
            if self._memory is None:
                self._memory = Memory.open(self._folder, world=World(notify=_tell, patience=20))
            memory = self._memory
            actor, state = _caller(call, memory, writing)
            memory.decide(state, named=actor.session is not None).require()
            if actor not in self._acting:
                self._acting[actor] = memory.acting_as(actor)
            yield Visit(self._acting[actor], self._noted)
        except (LorelogError, OSError) as error:
            raise ToolError(str(error if isinstance(error, LorelogError) else explained(error))) from None
        except Exception as error:  # the SDK tells the agent nothing of it
            if self._memory:
                failures.record(self._memory.home, "an MCP tool", error)
            raise


def _tell(notice: str) -> None:
    _notices.get().append(notice)


def _caller(call: Call, memory: Memory, writing: bool) -> tuple[Actor, Session | None]:
    """The calling agent, and the agent session whose switch holds for it."""
    turn = (call.request_context.meta or {}).get("x-codex-turn-metadata")
    turn = turn if isinstance(turn, dict) else {}
    host = "codex" if turn else _host(call)
    named = turn.get("session_id") or (os.environ.get(SHELL_VARIABLES[host][1]) if host else None)
    state = (sessions.load(memory.home, str(named)) or Session(str(named))) if named else None
    # Gemini CLI names no agent session. Claude Code names one that is over after /clear, and unused after --continue.
    if state is None or (host == "claude" and (state.ended or not (state.began or state.off))):
        beside = sessions.latest_of(memory.home, host, os.getppid()) if host else None
        state = beside or sessions.latest(memory.home, memory.scope().folder, host) or state
    if host is None:  # a client that we have no hooks in is not that agent session, but keeps out while it is off
        return Actor("model", "mcp"), state if state and state.toggle is False else None
    model = turn.get("model") or (state and (state.named_model() if writing else state.model))
    return Actor("model", "mcp", host, str(model) if model else None, state.id if state else None), state


def _host(call: Call) -> str | None:
    """By the client's own name, since an agent that another one started inherits its variables."""
    client = call.session.client_params
    name = client.client_info.name.lower() if client else ""
    by_variable = (host for host, names in SHELL_VARIABLES.items() if any(map(os.environ.get, names)))
    return next((host for host in SHELL_VARIABLES if name.startswith(host)), None) or next(by_variable, None)
