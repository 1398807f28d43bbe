"""Several machines that work on one project, and ways to look into their stores and their remote."""

import shutil
import subprocess
import sys
from contextlib import contextmanager
from io import BytesIO
from random import Random

from msgspec.structs import replace

from lorelog import Actor, Memory
from lorelog.engine import items
from lorelog.store.arrivals import Arrivals
from lorelog.store.merging import withdraw_copies
from lorelog.store.union import unite
from lorelog.store.world import World
from lorelog.testing import Clock

MODEL = Actor("model", "api")
_KILLED = """
import os, signal, subprocess, sys
from lorelog import Memory

left = int(sys.argv[2])

def fatal(call):
    def counted(*arguments, **options):
        global left
        result = call(*arguments, **options)
        if not (left := left - 1):
            os.kill(os.getpid(), signal.SIGKILL)
        return result
    return counted

os.fsync, os.fdatasync, os.unlink = map(fatal, (os.fsync, os.fdatasync, os.unlink))
subprocess.Popen.communicate = fatal(subprocess.Popen.communicate)
getattr(Memory.open(".", sys.argv[1]), sys.argv[3])(*sys.argv[4:])
"""


def killed(memory, step, *call):
    """Make a call in a process that is killed after so many steps on disk or in git. Returns whether it was."""
    run = subprocess.run([sys.executable, "-c", _KILLED, memory.home, str(step), *call])
    assert run.returncode in (0, -9)
    return bool(run.returncode)


def git(folder, *arguments, stdin=None):
    command = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.invalid", *map(str, arguments)]
    return subprocess.run(command, cwd=folder, input=stdin, check=True, capture_output=True).stdout


class Fleet:
    """Each machine is a `Memory` with a store of its own."""

    def __init__(self, root):
        self.root, self.project, self.remote = root, root / "project", root / "remote.git"
        self.notices, self._opened, self._ids = [], [], Random(7)
        self.project.mkdir(exist_ok=True)
        git(root, "init", "-q", "--bare", "--template=", self.remote)

    def machine(self, name, project=None, hours=0):
        clock = Clock()
        clock.advance(hours=hours)
        world = World(clock, lambda: f"{self._ids.getrandbits(64):016x}", self.notices.append)
        self._opened.append(Memory.open(project or self.project, self.root / name, world=world))
        return self._opened[-1]

    def copy(self, memory, name, hours=0):
        shutil.copytree(memory.home, self.root / name)
        return self.machine(name, hours=hours)

    def sync(self, *machines):
        return [memory.sync(self.remote) for memory in machines][-1]

    def reachable(self):
        """The bytes of every object that the remote's refs reach."""
        ids = git(self.remote, "rev-list", "--objects", "--all", "--no-object-names")
        return git(self.remote, "cat-file", "--batch", stdin=ids)

    def tip(self):
        return git(self.remote, "for-each-ref", "--format=%(objectname)").decode().strip()

    @contextmanager
    def editing(self):
        """A checkout of the remote, whose changes are pushed afterwards."""
        git(self.root, "clone", "-q", "-b", "lorelog", self.remote, clone := self.root / "clone")
        yield clone
        git(clone, "add", "-A")
        git(clone, "commit", "-qm", "Edit")
        git(clone, "push", "-q")
        shutil.rmtree(clone)

    def close(self):
        for memory in self._opened:
            memory.close()


def pull(memory, other):
    """Take another machine's events with no remote between them, which lets histories meet in any order."""
    count = 0
    for theirs in other.store.scopes():
        ours = memory.store.scope(theirs.name)
        with BytesIO() as waiting:
            arrivals = Arrivals(waiting)
            for path in theirs.log.paths():
                with open(path, "rb") as file:
                    arrivals.add(path.name, file)
            with ours.read() as index:
                arrivals.check(index)
            assert not arrivals.problems
            count += unite(ours, arrivals, memory.actor).total()
    withdraw_copies(memory.store.scopes(), memory.actor)
    return count


def settle(*machines):
    """Let all pull from all until nothing more comes, which must be soon."""
    for _ in range(5):
        if not sum(pull(memory, other) for memory in machines for other in machines if other is not memory):
            assert all(pages(memory) == pages(machines[0]) for memory in machines)
            return
    raise AssertionError("merging does not end")


def derive(memory, text, sources, retiring=()):
    """What a dream does: a model's note that is drawn from some items and may supersede them."""
    with memory.scope().write(MODEL) as writer:
        note = writer.new(text, sources=tuple(sources))
        retired = [items.supersede(writer.index.item(id), note.id) for id in retiring]
        writer.append("dreamed", [items.put(note), *retired])
    return note.id


def supersede(memory, id, by):
    with memory.scope().write(MODEL) as writer:
        writer.append("dreamed", [items.supersede(writer.index.item(id), by)])


def refile(memory, id, topic):
    with memory.writing() as writer:
        note = writer.index.item(id)
        place = writer.place(note.page, topic, None, note.at)
        writer.append("edited", [items.put(replace(note, topic=topic, place=place))])


def texts(memory):
    return sorted(item.text for item in memory.list())


def pages(memory):
    memory.list()
    paths = (path for path in memory.home.rglob("*.md") if path.parent.name != "set-aside")
    return {path.relative_to(memory.home): path.read_bytes() for path in paths}


def stored(memory):
    """Every byte of a store."""
    return b"".join(path.read_bytes() for path in memory.home.rglob("*") if path.is_file())
