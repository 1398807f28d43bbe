"""The short-lived detached process that does what hooks have no time for. A project has one at a time."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from lorelog import sessions

if TYPE_CHECKING:
    from lorelog import Memory

# The chores that a hook can leave in its agent session's state.
FLUSH, CLOSE, CATCH_UP, DREAM = "flush", "close", "catch up", "dream"


def start(folder: str) -> None:
    """Start a worker for the project in `folder`, which outlives the host and holds none of its pipes."""
    command = [sys.executable, "-P", "-m", "lorelog.cli.worker", folder]  # -P: import nothing from the project
    if sys.platform == "linux":  # importing subprocess would take a third of a hook's budget
        quiet = [(os.POSIX_SPAWN_OPEN, fd, os.devnull, os.O_RDWR, 0) for fd in range(3)]
        os.posix_spawn(command[0], command, os.environ, file_actions=quiet, setsid=True)
    else:
        from subprocess import DEVNULL, Popen

        detached = 0x208 if os.name == "nt" else 0  # DETACHED_PROCESS | CREATE_NEW_PROCESS_GROUP
        Popen(command, stdin=DEVNULL, stdout=DEVNULL, stderr=DEVNULL, start_new_session=True, creationflags=detached)


def work(memory: "Memory") -> None:
    """Bring the store up to date and do every chore, unless another worker is at it and so will."""
    from lorelog.engine import disk
    from lorelog.engine.errors import Busy

    lock = memory.home / "workers" / memory.scope().name
    disk.make_folder(lock.parent)
    while True:
        try:
            with disk.locked(lock, patience=0):
                _round(memory)
        except Busy:
            return
        # Only now, with the lock let go, is it sure that no hook's worker has given way to this one in vain.
        if not any(state.chores for state in sessions.pending(memory.home, memory.scope().folder)):
            return


def _round(memory: "Memory") -> None:
    chores: dict[str, set[str]] = {}
    for listed in sessions.pending(memory.home, memory.scope().folder):
        with sessions.changing(memory.home, listed.id) as state:
            chores[state.id], state.chores = state.chores, set()
    asked = set().union(*chores.values())
    for id, own in chores.items():
        # A host that was killed never says that its session has ended, so a start closes all others.
        closing = CLOSE in own or any(CATCH_UP in theirs for other, theirs in chores.items() if other != id)
        if closing or FLUSH in own:
            with _recorded(memory.home, "capture"):
                _capture(memory, id, closing=closing)
    with _recorded(memory.home, "upkeep"):
        with memory.reading():
            pass  # reading recovers the store and brings its index up to date
        if CLOSE in asked:
            memory.record_served()
            sessions.prune(memory.home, memory.world.clock())
    if asked & {CATCH_UP, CLOSE}:
        with _recorded(memory.home, "the automatic sync"):
            memory.sync_if_auto()
    if DREAM in asked and memory.scope().exists():
        with _recorded(memory.home, "the automatic dream"):
            memory.dream(if_due=True)


def _capture(memory: "Memory", id: str, *, closing: bool) -> None:
    from lorelog.engine.errors import ModelError

    before = sessions.load(memory.home, id)
    if not before or not before.uncaptured:
        return
    if before.transcript and os.path.isfile(before.transcript):
        acting = memory.acting_as(before.actor("system", "hook"))
        flushed = acting.flush(transcript=before.transcript, session=id, automatic=True, final=True)
        if closing:
            acting.summarize(before.transcript, session=id)
        if flushed.problem:
            raise ModelError(flushed.problem, "The next start reads the same turns.")
    with sessions.changing(memory.home, id) as state:
        if closing and state.seen == before.seen:
            state.uncaptured = False


@contextmanager
def _recorded(home: Path, task: str) -> Iterator[None]:
    """One chore's failure goes to `inspect`, and does not stop the others."""
    try:
        yield
    except Exception as error:
        from lorelog import failures

        failures.record(home, task, error)


def main(folder: str) -> None:
    from lorelog.engine.events import Actor
    from lorelog.memory import Memory
    from lorelog.store.world import World

    world = World(notify=lambda message: None, patience=60)
    with Memory.open(folder, actor=Actor("system", "hook"), world=world) as memory, _recorded(memory.home, "a worker"):
        work(memory)


if __name__ == "__main__":
    main(sys.argv[1])
