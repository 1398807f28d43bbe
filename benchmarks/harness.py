"""What every benchmark stands on: filled stores, timed processes and calls, and rows of ratios."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

import msgspec

from benchmarks import corpus
from lorelog import Memory

LORELOG = str(Path(sys.executable).with_name("lorelog"))
BARE_COMMAND = [sys.executable, "-c", "import sqlite3, msgspec, typer"]
BARE_HOOK = [sys.executable, "-c", "import sqlite3, msgspec"]

# A child's peak memory starts at its parent's, so a small process of its own starts each command.
_LAUNCHER = """
import os, sys, time
began = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
with open(sys.argv[1], "w") as file:
    print(time.perf_counter() - began, usage.ru_utime + usage.ru_stime, usage.ru_maxrss, file=file)
sys.exit(os.waitstatus_to_exitcode(status))
"""


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu: float
    mb: float | None = None  # the peak resident size of a whole process

    def __add__(self, other: "Cost") -> "Cost":
        return Cost(self.seconds + other.seconds, self.cpu + other.cpu)


@dataclass(frozen=True)
class Row:
    """`ratio` is the work's time over the baseline's, so a target of "five times faster" is `at_most=1 / 5`."""

    work: str
    cost: Cost
    against: str
    baseline: Cost
    at_most: float | None = None
    max_mb: float | None = None

    @property
    def ratio(self) -> float:
        return self.cost.seconds / self.baseline.seconds

    @property
    def met(self) -> bool:
        return self.ratio <= (self.at_most or self.ratio) and (self.cost.mb or 0) <= (self.max_mb or float("inf"))


@dataclass(frozen=True)
class Bed:
    """A scratch HOME, a store with memory switched on, and a project."""

    folder: Path
    project: Path

    @property
    def home(self) -> Path:
        return self.folder / "home"

    @property
    def env(self) -> dict[str, str]:
        scratch = {"HOME": str(self.folder), "LORELOG_HOME": str(self.home), "LORELOG_MEMORY": "1"}
        return {"PATH": os.environ["PATH"], "LANG": "C.UTF-8", **scratch}

    def open(self) -> Memory:
        return Memory.open(self.project, self.home)

    def process(
        self, *command: str | Path, stdin: bytes = b"", env: dict[str, str] | None = None,
        stdout: IO[str] | int = subprocess.DEVNULL,
    ) -> Cost:  # fmt: skip
        """One run of a whole process, which must succeed."""
        with tempfile.NamedTemporaryFile("r") as report:
            done = subprocess.run(
                [sys.executable, "-ISc", _LAUNCHER, report.name, *command],
                input=stdin, cwd=self.project, env=self.env | (env or {}), stdout=stdout, stderr=subprocess.PIPE,
            )  # fmt: skip
            if done.returncode:
                raise RuntimeError(f"{command} failed: {done.stderr.decode()}")
            seconds, cpu, peak = map(float, report.read().split())
        return Cost(seconds, cpu, peak / (1 << 20 if sys.platform == "darwin" else 1 << 10))

    def lorelog(self, *args: str | Path, stdin: bytes = b"") -> Cost:
        return self.process(LORELOG, *args, stdin=stdin)


def timed(call: Callable[[], object]) -> Cost:
    """One call in this process."""
    began, used = time.perf_counter(), time.process_time()
    call()
    return Cost(time.perf_counter() - began, time.process_time() - used)


def medians(*trials: Callable[[], Cost], runs: int = 15, warm_up: bool = True) -> list[Cost]:
    """The median cost of each trial. They take turns, so that a busy moment slows them all alike."""
    rounds = [[trial() for trial in trials] for _ in range(runs + warm_up)][warm_up:]
    return [
        Cost(
            statistics.median(cost.seconds for cost in costs),
            statistics.median(cost.cpu for cost in costs),
            max(cost.mb or 0 for cost in costs) or None,
        )
        for costs in zip(*rounds, strict=True)
    ]


def write_lines(path: Path, records: Iterable[object]) -> Path:
    with open(path, "wb") as file:
        file.writelines(msgspec.json.encode(record) + b"\n" for record in records)
    return path


@dataclass
class Bench:
    """Each benchmark is a module with `run(bench)`. `scale` shrinks every size, for a quick look."""

    work: Path
    scale: float = 1.0
    rows: list[Row] = field(default_factory=list)
    tallies: list[list[str]] = field(default_factory=list)
    swept: dict[str, dict[int, Cost]] = field(default_factory=dict)
    skipped: list[str] = field(default_factory=list)

    def size(self, count: int) -> int:
        return max(min(count, 100), int(count * self.scale))

    def empty(self) -> Bed:
        (self.work / "project").mkdir(parents=True, exist_ok=True)
        return Bed(Path(tempfile.mkdtemp(prefix="bed-", dir=self.work)), self.work / "project")

    def items(self, count: int, *, notes: int | None = None, days: int = 365) -> Bed:
        """A fresh store with `count` imported items; see `corpus.records`."""
        count, notes = self.size(count), notes and self.size(notes)

        def fill(bed: Bed) -> None:
            lines = write_lines(bed.folder / "lines.jsonl", corpus.records(count, notes=notes, days=days))
            bed.lorelog("import", lines)
            lines.unlink()

        return self._copy(f"items-{count}-{notes}-{days}", fill)

    def events(self, count: int) -> Bed:
        """A fresh store with `count` events of one change each; see `histories.write`."""
        from benchmarks import histories

        return self._copy(f"events-{self.size(count)}", lambda bed: histories.write(bed.open(), self.size(count)))

    def _copy(self, name: str, fill: Callable[[Bed], object]) -> Bed:
        if not (original := self.work / name).exists():
            fill(bed := self.empty())
            bed.folder.rename(original)
        shutil.copytree(original, (bed := self.empty()).folder, dirs_exist_ok=True)
        bed.lorelog("search", "settle")  # the copied files have new stamps
        return bed

    def report(
        self, work: str, cost: Cost, against: str, baseline: Cost, *, at_most: float | None = None,
        max_mb: float | None = None,
    ) -> None:  # fmt: skip
        self.rows.append(row := Row(work, cost, against, baseline, at_most, max_mb))
        print(_line(_cells(row)), f"(CPU {_time(cost.cpu)} against {_time(baseline.cpu)})", flush=True)

    def tally(self, tool: str, stored: int, refused: int, lost: int) -> None:
        """What became of writes that were made at once."""
        self.tallies.append([tool, str(stored), str(refused), str(lost)])
        print(f"{tool}: {stored} stored, {refused} refused, {lost} lost in silence", flush=True)

    def sweep(self, work: str, size: int, cost: Cost) -> None:
        """A time with no baseline, to compare with the same work at other sizes."""
        self.swept.setdefault(work, {})[size] = cost
        print(f"{work}, {size:,} items: {_time(cost.seconds)}, {cost.mb or 0:.0f} MB", flush=True)

    def skip(self, what: str, reason: str) -> None:
        self.skipped.append(f"Skipped {what}: {reason}\n")
        print(self.skipped[-1], end="", flush=True)

    def table(self) -> str:
        """The rows, the tallies and what was skipped, as Markdown."""
        heads = ["Work", "Time", "Memory", "Against", "Its time", "Ratio", "Target"]
        tables = [_table(heads, map(_cells, self.rows))]
        if self.tallies:
            tables.append(_table(["Writers at once", "Stored", "Refused", "Lost in silence"], self.tallies))
        if sizes := sorted({size for costs in self.swept.values() for size in costs}):
            rows = ([work, *(_swept(costs[size]) for size in sizes)] for work, costs in self.swept.items())
            tables.append(_table(["Work", *(f"{size:,} items" for size in sizes)], rows))
        return "\n".join(tables + self.skipped)


def _table(heads: list[str], rows: Iterable[list[str]]) -> str:
    return "".join(f"{_line(cells)}\n" for cells in [heads, ["---"] * len(heads), *rows])


def _cells(row: Row) -> list[str]:
    limits = [row.at_most and f"{row.at_most:.3g}", row.max_mb and f"{row.max_mb:g} MB"]
    target = ", ".join(filter(None, limits)) + ("" if row.met else " **missed**")
    memory = f"{row.cost.mb:.0f} MB" if row.cost.mb else ""
    return [
        row.work,
        _time(row.cost.seconds),
        memory,
        row.against,
        _time(row.baseline.seconds),
        f"{row.ratio:.2f}",
        target,
    ]


def _swept(cost: Cost) -> str:
    return _time(cost.seconds) + (f", {cost.mb:,.0f} MB" if cost.mb else "")


def _line(cells: Sequence[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _time(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"
