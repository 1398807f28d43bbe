"""`lorelog hook`: reads, answers and leaves. Whatever takes time goes to a worker, and whatever fails to `inspect`."""

import os
import sys
import time
from _thread import start_new_thread
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import NoReturn

from lorelog import sessions, switch
from lorelog.cli import worker
from lorelog.cli.hosts import payloads
from lorelog.cli.hosts.payloads import COMPACTING, END, PROMPT, START, STOP, Call
from lorelog.engine.errors import Busy, StorageError
from lorelog.recall import Recall
from lorelog.sessions import EVER, Served, Session
from lorelog.settings import Settings
from lorelog.store.home import default_home
from lorelog.store.world import World

NESTED = "LORELOG_NESTED"  # set for the hosts that we run as a model
DEADLINE = 1.5  # seconds; whatever takes longer is left to a worker
_WORLD = World(notify=lambda message: None, patience=0.2, hurried=True)


def main(argv: list[str]) -> NoReturn:
    """Arguments are ignored, since a usage error would block the user's prompt."""
    call: Call | None = None

    def fail(error: Exception) -> None:
        from lorelog import failures

        with suppress(Exception):
            home = Path(os.path.abspath(os.path.expanduser(default_home())))
            failures.record(home, call.name if call else "a hook", error)
            if call and isinstance(error, Busy):
                worker.start(call.cwd)

    def give_up() -> None:
        time.sleep(DEADLINE)
        fail(Busy("The hook ran out of time", "Any lorelog command brings the store up to date."))
        os._exit(0)

    try:
        start_new_thread(give_up, ())
        data = b"" if sys.stdin.isatty() else sys.stdin.buffer.read(payloads.MAX_BYTES + 1)
        if not os.environ.get(NESTED) and (call := payloads.parse(data, os.environ)) and (block := answer(call)):
            sys.stdout.buffer.write(payloads.reply(call, block))
            sys.stdout.buffer.flush()
    except Exception as error:
        fail(error)
    finally:
        os._exit(0)  # taking the interpreter apart would add a tenth to the host's wait


def answer(call: Call) -> str:
    """Keep track of the agent session, hand out its chores, and return the block to give it, if any."""
    with Recall.open(call.cwd, world=_WORLD) as recall:
        settings, home = recall.settings, recall.home
        if not home.exists() and not switch.decide(os.environ, settings).enabled:
            return ""
        if not sessions.can_change(home):
            return _serve_read_only(recall, call)
        project, now = recall.scope(), recall.world.clock()
        with sessions.changing(home, call.session) as state:
            on = switch.decide(os.environ, settings, state.toggle).enabled
            compacted = _follow(state, call, project.folder, now, on)
            chores = _chores(state, call, settings, now, compacted) if on else set()
            state.chores |= chores
        if chores:
            worker.start(state.cwd if state.cwd and os.path.isdir(state.cwd) else call.cwd)
        if not on:
            return ""
        if state.cwd and not project.exists() and Path(state.cwd) in Path(call.cwd).parents:
            # Outside git each folder is a project, and the agent has only stepped into one.
            with Recall.open(state.cwd, world=_WORLD) as outer:
                return _serve(outer, call, state)
        return _serve(recall, call, state)


def _serve(recall: Recall, call: Call, state: Session) -> str:
    if not recall.settings.memory.initial_injection.enabled or not (call.prompt or call.heard):
        return ""
    hits = recall.related(call.prompt, first=not state.served.prompted) if call.prompt else ()
    # Read anew and changed as one, so that hooks which run side by side serve nothing twice.
    with sessions.changing(recall.home, call.session) as state:
        state.served.prompted |= bool(call.prompt)
        if hits:
            state.hits, state.served.answered = list(hits), False
        return recall.serve(state) if call.heard else ""


def _serve_read_only(recall: Recall, call: Call) -> str:
    """With nowhere to keep what was served, each call stands alone: a start gets the notes, and a prompt its hits."""
    from lorelog import failures

    state = sessions.load(recall.home, call.session) or Session(call.session)
    if not switch.decide(os.environ, recall.settings, state.toggle).enabled:
        return ""
    error = StorageError(f"{recall.home} cannot be written, so nothing is captured", "Check its permissions.")
    failures.record(recall.home, call.name, error)
    if not call.heard:
        return ""
    state.served = Served(standing={} if call.moment == START else {recall.scope().name: 0})
    state.hits, state.resumed = list(recall.related(call.prompt, first=False)), False
    return recall.serve(state)


def _follow(state: Session, call: Call, project: Path, now: datetime, on: bool) -> bool:
    """Bring the session's state up to this call. Returns whether its context has been compacted unannounced."""
    state.host, state.model, state.pid = call.host, call.model or state.model, os.getppid()
    state.transcript, state.began = call.transcript or state.transcript, state.began or now
    if state.cwd in (None, call.cwd) or (call.moment == START and not call.compacted):
        state.cwd, state.project = call.cwd, str(project)
    size = state.transcript_size()
    if call.resumed and not state.opened:  # nothing says that memory was on for its earlier turns
        state.off.insert(0, (EVER, state.began))
        state.off_bytes.insert(0, (0, 0))
    # The change came at some time since the last hook, and what lies between counts as off.
    state.switch(on, *((now, size) if on and not state.ended else (state.seen, state.size)))
    compacted, state.scanned = payloads.unannounced_compaction(call, state.scanned)
    if call.compacted or call.cleared or compacted:
        state.served = Served()
    state.seen, state.size, state.event, state.ended = now, size, call.event, call.moment == END
    state.opened |= call.moment == START
    state.resumed |= call.resumed
    state.uncaptured |= on and call.moment in (PROMPT, STOP, COMPACTING, END)
    state.variables = switch.variables(os.environ)
    return compacted


def _chores(state: Session, call: Call, settings: Settings, now: datetime, compacted: bool) -> set[str]:
    def is_due(last: datetime, interval: float) -> bool:
        return call.moment == STOP and 0 < interval <= (now - last).total_seconds()

    chores, flush = set(), settings.compaction.memory_flush
    if call.moment == END:
        chores.add(worker.CLOSE)
    elif flush.enabled and (call.moment == COMPACTING or compacted or is_due(state.flushed, flush.idle_timeout_secs)):
        chores.add(worker.FLUSH)
        state.flushed = now
    if call.moment == START and not call.compacted:
        chores |= {worker.CATCH_UP, worker.DREAM}
    elif is_due(state.tended, settings.memory.dream.check_interval_secs):
        chores.add(worker.DREAM)
    if worker.DREAM in chores:
        state.tended = now
    return chores
