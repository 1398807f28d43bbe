"""Sync over a path, with 100,000 events."""

from itertools import count
from pathlib import Path

from benchmarks.harness import LORELOG, Bed, Bench, Cost, medians

MAX_MB = 400


def run(bench: Bench) -> None:
    laptop, desktop = bench.events(100_000), bench.empty()
    remote = bench.empty().folder / "remote.git"
    laptop.process("git", "init", "--bare", remote)

    rebuild = laptop.lorelog("rebuild")
    bench.report("First sync, sending", laptop.lorelog("sync", remote), "rebuild", rebuild, at_most=2, max_mb=MAX_MB)
    bench.report("First sync, receiving", desktop.lorelog("sync", remote), "rebuild", rebuild, at_most=2, max_mb=MAX_MB)

    def search() -> Cost:
        return laptop.lorelog("search", "how do I run the migrations")

    idle, searched = medians(lambda: laptop.lorelog("sync"), search)
    bench.report("Sync with nothing new", idle, "search", searched, at_most=3, max_mb=MAX_MB)

    numbers, moved = count(), []

    def write_ten(bed: Bed) -> None:
        with bed.open() as memory:
            for _ in range(10):
                memory.remember(f"Service {next(numbers)} is deployed from its own branch")

    def exchange() -> Cost:
        write_ten(laptop)
        write_ten(desktop)
        desktop.lorelog("sync")
        (packs := laptop.folder / "packs").write_bytes(b"")
        before = _size(remote)
        cost = laptop.process(LORELOG, "sync", env={"GIT_TRACE_PACKFILE": str(packs)})
        moved.append(packs.stat().st_size + _size(remote) - before)
        return cost

    busy, searched = medians(exchange, search, runs=7)
    work = f"Sync with 10 new events on each side, moving {max(moved) / 1e3:.0f} kB of {_size(remote) / 1e6:.0f} MB"
    bench.report(work, busy, "search", searched, at_most=10, max_mb=MAX_MB)


def _size(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
