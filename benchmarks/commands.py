"""The everyday commands as whole processes, and as calls, from a hundred items to a million."""

from itertools import cycle

from benchmarks import corpus
from benchmarks.harness import BARE_COMMAND, Bed, Bench, Cost, medians, timed

BARE = "importing sqlite3, msgspec, typer"
SIZES = (100, 100_000, 1_000_000)


def run(bench: Bench) -> None:
    beds = {size: bench.items(size) for size in SIZES}
    texts, queries = cycle(corpus.texts(200, seed=7)), cycle(corpus.queries(200, seed=8))
    commands = {
        "search": lambda bed: bed.lorelog("search", next(queries)),
        "remember": lambda bed: bed.lorelog("remember", next(texts)),
    }
    for name, command in commands.items():
        trials = [lambda bed=bed, command=command: command(bed) for bed in beds.values()]
        bare, small, large, huge = medians(lambda: beds[100].process(*BARE_COMMAND), *trials, runs=31)
        bench.report(f"`{name}`, 100 notes", small, BARE, bare, at_most=1.5, max_mb=40)
        bench.report(f"`{name}`, 100,000 notes", large, BARE, bare, at_most=1.5, max_mb=40)
        bench.report(f"`{name}`, 1,000,000 notes", huge, "the same at 100,000", large, at_most=1.3)

    for size, bed in beds.items():
        _others(bench, bed, f"{size:,} notes", texts, queries)


def _others(bench: Bench, bed: Bed, size: str, texts, queries) -> None:
    """What has no target of its own. Changing the middle of MEMORY.md copies the file, so it grows with that."""
    with bed.open() as memory:

        def forget() -> Cost:
            return bed.lorelog("forget", memory.remember(next(texts), topic="Style").id, "-y")

        trials = {
            "remember --topic": lambda: bed.lorelog("remember", next(texts), "--topic", "Style"),
            "undo": lambda: bed.lorelog("undo"),
            "forget": forget,
            "context": lambda: bed.lorelog("context", next(queries)),
            "inspect": lambda: bed.lorelog("inspect"),
        }
        calls = {
            "remember": lambda: timed(lambda: memory.remember(next(texts))),
            "search": lambda: timed(lambda: memory.search(next(queries))),
            "context": lambda: timed(lambda: memory.context(next(queries))),
        }
        bare, *costs = medians(lambda: bed.process(*BARE_COMMAND), *trials.values(), runs=5)
        for name, cost in zip(trials, costs, strict=True):
            bench.report(f"`{name}`, {size}", cost, BARE, bare)
        for name, cost in zip(calls, medians(*calls.values(), runs=51), strict=True):
            bench.report(f"`Memory.{name}`, {size}", cost, BARE, bare)
