"""`audit` against a bare DuckDB scan of the same files, and its page against `audit`, as whole processes."""

import sys
from pathlib import Path

from benchmarks.harness import Bench, medians

MAX_PAGE_BYTES = 5_000_000

_SCAN = """
import duckdb, sys
print(duckdb.execute("SELECT type, count(*) FROM read_json(?) GROUP BY type", [sys.argv[1]]).fetchall())
"""


def run(bench: Bench) -> None:
    bed = bench.events(100_000)
    scan, audit, page, sql = medians(
        lambda: bed.process(sys.executable, "-c", _SCAN, f"{bed.home}/projects/*/log/*/*.jsonl"),
        lambda: bed.lorelog("audit"),
        lambda: bed.lorelog("audit", "--html", bed.folder / "events.html"),
        lambda: bed.lorelog("sql", "SELECT type, count(*) FROM events GROUP BY type"),
        runs=7,
    )
    events = f"{bench.size(100_000):,} events"
    bench.report(f"`audit`, {events}", audit, "a bare DuckDB scan", scan, at_most=2, max_mb=400)
    bench.report(f"`sql`, {events}", sql, "a bare DuckDB scan", scan, max_mb=400)
    size = _size(bed.folder / "events.html")
    bench.report(f"`audit --html`, {events}, a page of {size}", page, "`audit`", audit, at_most=2, max_mb=400)

    full = bench.items(100_000)
    audit, page = medians(
        lambda: full.lorelog("audit"), lambda: full.lorelog("audit", "--html", full.folder / "items.html"), runs=7
    )
    work = f"`audit --html`, {bench.size(100_000):,} items, a page of {_size(full.folder / 'items.html')}"
    bench.report(work, page, "`audit`", audit, at_most=2, max_mb=400)


def _size(page: Path) -> str:
    size = page.stat().st_size
    return f"{size / 1e6:.2f} MB{'' if size < MAX_PAGE_BYTES else ' (**over 5 MB**)'}"
