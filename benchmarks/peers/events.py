"""Appending and replaying, against `eventsourcing` on SQLite. Start-up counts on neither side."""

import subprocess
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from benchmarks import corpus
from benchmarks.harness import Bed, Bench, Cost, medians, timed
from benchmarks.peers import environments
from lorelog import Actor, Event, Item
from lorelog.engine import codec, disk, fold, items
from lorelog.engine.events import FORMAT, NOTES
from lorelog.engine.log import START, Log

VERSION = "9.5.6"
LABEL = f"eventsourcing {VERSION} on SQLite"
CHAIN = "0" * 16


def install(root: Path) -> Path:
    return environments.python_packages(root / "eventsourcing", f"eventsourcing=={VERSION}") / "python"


def run(bench: Bench, python: Path) -> None:
    texts = list(corpus.texts(bench.size(500)))
    costs = medians(
        lambda: _append(bench.empty(), texts), lambda: _theirs(python, "append", bench.empty(), texts),
        lambda: _raw(bench.empty(), texts), lambda: _remember(bench.empty(), texts), runs=5, warm_up=False,
    )  # fmt: skip
    ours, theirs, raw, whole = (Cost(cost.seconds / len(texts), cost.cpu / len(texts)) for cost in costs)
    bench.report("One durable append to the log", ours, LABEL, theirs, at_most=1 / 2)
    bench.report("One durable append to the log", ours, "a bare write and sync of its line", raw)
    bench.report("`Memory.remember`: that append, the index and MEMORY.md", whole, LABEL, theirs)

    texts, bed = list(corpus.texts(bench.size(100_000))), bench.empty()
    (log := Log(bed.home)).append(CHAIN, _lines(texts))
    _theirs(python, "fill", bed, texts)
    ours, theirs = medians(
        lambda: _replay(log, texts), lambda: _theirs(python, "replay", bed, texts), runs=3, warm_up=False
    )
    bench.report(f"Replaying {len(texts):,} events into state", ours, LABEL, theirs, at_most=1 / 5)


def _lines(texts: list[str]) -> Iterator[bytes]:
    previous, actor = None, Actor("user", "api")
    for n, text in enumerate(texts, 1):
        at = datetime.now(UTC)
        changes = [items.put(Item(f"{n:016x}", text, at, NOTES, (items.LOOSE_SECTION, n)))]
        event = Event(
            v=FORMAT, chain=CHAIN, seq=n, clock=n, seen=(), at=at, type="remembered", actor=actor, changes=changes,
            prev=previous,
        )  # fmt: skip
        yield codec.encode(event)
        previous = event.hash


def _append(bed: Bed, texts: list[str]) -> Cost:
    log = Log(bed.home)

    def work() -> None:
        end = START
        for line in _lines(texts):
            end = log.append(CHAIN, [line], end)

    cost = timed(work)
    _replay(log, texts)
    return cost


def _replay(log: Log, texts: list[str]) -> Cost:
    states = []
    cost = timed(lambda: states.append(dict(fold.outcomes(entry.event for entry in log.read()))))
    assert [item.text for item in states[0].values()] == texts
    return cost


def _raw(bed: Bed, texts: list[str]) -> Cost:
    lines = list(_lines(texts))
    with open(bed.folder / "raw", "ab", buffering=0) as file:

        def work() -> None:
            for line in lines:
                file.write(line)
                disk.flush(file)

        return timed(work)


def _remember(bed: Bed, texts: list[str]) -> Cost:
    with bed.open() as memory:
        return timed(lambda: [memory.remember(text) for text in texts])


def _theirs(python: Path, work: str, bed: Bed, texts: list[str]) -> Cost:
    command = [python, environments.DRIVERS / "with_eventsourcing.py", work, bed.folder / "events.sqlite"]
    return Cost(*map(float, subprocess.check_output(command, input="\n".join(texts), text=True, env=bed.env).split()))
