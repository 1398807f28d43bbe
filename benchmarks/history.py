"""Looking back, going back and erasing, at 100,000 events."""

from benchmarks import corpus
from benchmarks.harness import Bench, medians


def run(bench: Bench) -> None:
    bed, query = bench.events(100_000), corpus.queries(1, seed=5)[0]
    with bed.open() as memory:
        event = memory.log(type="remembered", limit=500)[-1]
        victims = (hit.id for event in memory.log(type="flushed", limit=3000)[::700] for hit in event.changes)
    quick = {
        "log --limit 20": ["log", "--limit", "20"],
        "show": ["show", event.id],
        "blame ID": ["blame", event.changes[0].id],
    }
    trials = [lambda args=args: bed.lorelog(*args) for args in [["search", query], *quick.values()]]
    search, *costs = medians(*trials, runs=21)
    for name, cost in zip(quick, costs, strict=True):
        bench.report(f"`{name}`, 100,000 events", cost, "`search`", search, at_most=1.1, max_mb=400)

    slow = {
        "search --at": (1.5, lambda: bed.lorelog("search", query, "--at", event.id)),
        "purge ID": (1.5, lambda: bed.lorelog("purge", next(victims), "-y")),
        "verify": (None, lambda: bed.lorelog("verify")),
        "replay": (None, lambda: bed.lorelog("replay", "--out", bed.folder / "out")),
        "diff, 30 days": (None, lambda: bed.lorelog("diff", "2026-11-01", "2026-12-01")),
        "list": (None, lambda: bed.lorelog("list")),
    }
    rebuild, *costs = medians(
        lambda: bed.lorelog("rebuild"), *(trial for _, trial in slow.values()), runs=3, warm_up=False
    )
    for (name, (limit, _)), cost in zip(slow.items(), costs, strict=True):
        bench.report(f"`{name}`, 100,000 events", cost, "`rebuild`", rebuild, at_most=limit, max_mb=400)
