"""Sixteen processes on two machines write, edit, dream, purge and sync, and are killed at random with SIGKILL."""

import mmap
import os
import re
import signal
import tempfile
import time
import traceback
from collections import Counter, defaultdict
from contextlib import suppress
from itertools import count
from random import Random

import pytest
from replicas import Fleet
from stores import assert_replays, pages, snapshot

from lorelog import Busy, Memory
from lorelog.engine import disk, log
from lorelog.projections import rendering
from lorelog.store import intake
from lorelog.store.world import World

PROCESSES = 16
MACHINES = ("desk", "desk", "desk", "laptop")
TASKS = {"remember": 12, "reword": 3, "forget": 3, "journal": 3, "edit": 4, "dream": 1, "purge": 1, "sync": 1}
WORD = re.compile(r"zq\d+x\d+z")


class Worker:
    """Writes to the ledger what it is about to do, and what has been acknowledged."""

    def __init__(self, memory, remote, ledger, number):
        self.memory, self.remote, self.ledger = memory, remote, ledger
        self.words = (f"zq{number}x{n}z" for n in count())
        self.random = Random(number)

    def run(self):
        while True:
            (task,) = self.random.choices(list(TASKS), list(TASKS.values()))
            with suppress(Busy):  # another dream is running, or the remote keeps changing
                getattr(self, task)(next(self.words))
                self.note("done", task)

    def note(self, kind, what):
        os.write(self.ledger, f"{kind} {what}\n".encode())

    def remember(self, word, **options):
        options = options or {"topic": self.random.choice([None, None, "Build"])}
        saved = self.memory.remember(f"The service {word} is ours", **options)
        self.note("kept", word)
        self.note("event", saved.event)
        return saved.id

    def dropping(self, word, fate, drop):
        id = self.remember(word)
        self.note("doubtful", word)
        drop(id)
        self.note(fate, word)

    def reword(self, word):
        self.dropping(word, "gone", lambda id: self.remember(next(self.words), replaces=id))

    def forget(self, word):
        self.dropping(word, "gone", self.memory.forget)

    def purge(self, word):
        self.dropping(word, "purged", self.memory.purge)

    def journal(self, word):
        self.memory.flush(f"We decided to call the service {word}", session=word[:3])
        self.note("kept", word)

    def edit(self, word):
        with open(path := self.memory.scope().folder / "MEMORY.md", "ab", buffering=0) as file:
            file.write(f"- Typed {word} by hand\n".encode())
            if os.path.samestat(os.fstat(file.fileno()), path.stat()):  # or it went to a file that was replaced
                self.note("kept", word)
        self.memory.list()

    def dream(self, word):
        self.memory.remember("Tests run with pytest")  # said again, so that there is something to merge
        self.memory.dream()

    def sync(self, word):
        self.memory.sync(self.remote)


class Yard:
    """The running workers. `holder` names the one that took a lock last, which is the best one to kill."""

    def __init__(self, folder):
        self.folder, self.remote, self.ledger = folder, Fleet(folder).remote, folder / "ledger"
        self.holder, self.pids, self._numbers = mmap.mmap(-1, 4), {}, count()
        self.ledger.touch()

    def open(self, machine):
        return Memory.open(self.folder / "project", self.folder / machine, world=World(notify=lambda message: None))

    def start(self, machine):
        number = next(self._numbers)
        if pid := os.fork():
            self.pids[pid] = machine
            return
        try:
            Worker(self.open(machine), self.remote, os.open(self.ledger, os.O_WRONLY | os.O_APPEND), number).run()
        except BaseException:
            (self.folder / f"failure-{number}").write_text(traceback.format_exc())
        finally:
            os._exit(1)

    def kill(self, pid):
        os.kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)
        return self.pids.pop(pid)

    def failures(self):
        return [path.read_text() for path in self.folder.glob("failure-*")]

    def wait_for_progress(self):
        size, deadline = self.ledger.stat().st_size, time.monotonic() + 120
        while self.ledger.stat().st_size == size and not self.failures():
            assert time.monotonic() < deadline, "nothing gets done any more"
            time.sleep(0.002)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.parametrize("kills", [32, pytest.param(1000, marks=pytest.mark.soak)])
def test_kills_among_sixteen_processes_lose_nothing(kills, tmp_path, monkeypatch, record_property):
    yard, random, try_lock = Yard(tmp_path), Random(kills), disk._try_lock

    def announced(fd):
        try_lock(fd)
        yard.holder[:] = os.getpid().to_bytes(4)

    monkeypatch.setattr(disk, "_try_lock", announced)
    monkeypatch.setattr(intake, "SAVE_SECONDS", 0)
    monkeypatch.setattr(log, "SEGMENT_BYTES", 50_000)
    monkeypatch.setattr(rendering, "SPLICE_FROM_BYTES", 500)
    monkeypatch.setattr(tempfile, "tempdir", tempfile.mkdtemp(dir=tmp_path))
    for machine in ("desk", "laptop"):
        with yard.open(machine) as memory:  # each task once, so that the workers begin with all of it imported
            worker = Worker(memory, yard.remote, os.open(yard.ledger, os.O_WRONLY | os.O_APPEND), 10**6 + len(machine))
            for task in TASKS:
                getattr(worker, task)(next(worker.words))
            os.close(worker.ledger)
    try:
        for n in range(PROCESSES):
            yard.start(MACHINES[n % len(MACHINES)])
        for _ in range(kills):
            yard.wait_for_progress()
            time.sleep(random.random() * 0.03)
            holder = int.from_bytes(yard.holder)
            yard.start(
                yard.kill(holder if holder in yard.pids and random.random() < 0.8 else random.choice([*yard.pids]))
            )
            assert yard.failures() == []
    finally:
        for pid in list(yard.pids):
            yard.kill(pid)

    ledger = defaultdict(list)
    for kind, what in map(str.split, yard.ledger.read_text().splitlines()):
        ledger[kind].append(what)
    record_property("acknowledged", dict(Counter(ledger["done"])))
    with yard.open("desk") as desk, yard.open("laptop") as laptop:
        for memory in (desk, laptop) * 3:
            memory.sync(yard.remote)
        assert pages(desk.scope().folder) == pages(laptop.scope().folder)
        held = [proposal.text for memory in (desk, laptop) for proposal in memory.reviews()]
        listed = Counter(WORD.findall(" ".join(item.text for item in desk.list())))
        assert set(ledger["kept"]) - set(ledger["doubtful"]) - {*listed, *WORD.findall(" ".join(held))} == set()
        assert [word for word, times in listed.items() if times > 1 or word in ledger["gone"]] == []
        assert set(ledger["event"]) <= {event.id for event in laptop.log()}
        for memory in (desk, laptop):
            stored = b" ".join(snapshot(memory.home).values()).decode(errors="replace")
            assert set(ledger["purged"]).isdisjoint(WORD.findall(stored))
            assert_replays(memory, tmp_path / "out" / memory.home.name)
