"""search and remember as whole processes, from a hundred notes to a million."""

from itertools import cycle

from benchmarks import corpus
from benchmarks.harness import BARE_COMMAND, Bench, medians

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
