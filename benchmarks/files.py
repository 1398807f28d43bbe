"""Looking for edits, taking one in, and importing."""

import itertools
import shutil

from benchmarks import corpus
from benchmarks.harness import BARE_COMMAND, Bench, Cost, medians, write_lines


def run(bench: Bench) -> None:
    _many_journals(bench)
    _one_edit(bench)
    _imports(bench)


def _many_journals(bench: Bench) -> None:
    days = bench.size(3000)
    bed, queries = bench.items(100_000, notes=5000, days=days), itertools.cycle(corpus.queries(16))
    search, bare = medians(lambda: bed.lorelog("search", next(queries)), lambda: bed.process(*BARE_COMMAND))
    bench.report(f"`search` among {days:,} journal files", search, "bare start-up", bare, at_most=1.5, max_mb=40)


def _one_edit(bench: Bench) -> None:
    bed, words = bench.items(5000), corpus.texts(100, seed=7)
    [path] = bed.home.glob("projects/*/MEMORY.md")

    def edit() -> Cost:
        lines = path.read_text("utf-8").split("\n")
        middle = next(n for n in range(len(lines) // 2, len(lines)) if lines[n].startswith("- "))
        lines[middle] += " again"
        path.write_text("\n".join(lines), "utf-8")
        return bed.lorelog("search", "again")

    edited, remembered = medians(edit, lambda: bed.lorelog("remember", next(words)))
    work = f"`search` that takes in an edit to {bench.size(5000):,} notes"
    bench.report(work, edited, "`remember`", remembered, at_most=2)


def _imports(bench: Bench) -> None:
    for count in map(bench.size, (10_000, 100_000, 1_000_000)):
        bed = bench.empty()
        lines = write_lines(bed.folder / "lines.jsonl", corpus.records(count, notes=count // 2))
        imported, rebuilt = bed.lorelog("import", lines), bed.lorelog("rebuild")
        bench.report(f"`import` of {count:,} lines", imported, "`rebuild`", rebuilt, at_most=2, max_mb=500)
        bench.report("The same `import` again", bed.lorelog("import", lines), "`rebuild`", rebuilt, max_mb=500)
        shutil.rmtree(bed.folder)
