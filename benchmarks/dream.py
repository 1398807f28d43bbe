"""A dream with no model: against a search at 5,000 notes, and against itself at ten times as many."""

from collections.abc import Iterator
from functools import partial

from benchmarks import corpus
from benchmarks.harness import Bed, Bench, Cost, medians, write_lines

SMALL, LARGE = 5_000, 50_000


def untidy(count: int) -> Iterator[dict[str, str]]:
    """Half the notes are loose and one in ten is a duplicate. A fifth as many journal lines, of which a tenth recur."""
    earlier = ""
    for n, record in enumerate(corpus.records(count + count // 5, notes=count)):
        if n < count and n // 10 % 2:
            del record["topic"]
        if n % 10 == 9:
            record = {"text": f"{earlier}.", "at": record["at"]} | (
                {"session": f"again-{n // 250}"} if n >= count else {}
            )
        earlier = record["text"]
        yield record


def filled(bench: Bench, count: int) -> Bed:
    bed = bench.empty()
    bed.lorelog("import", write_lines(bed.folder / "lines.jsonl", untidy(count)))
    return bed


def run(bench: Bench) -> None:
    few, many = bench.size(SMALL), bench.size(LARGE)
    searching = partial(filled(bench, few).lorelog, "search", corpus.queries(1)[0])

    def dreaming(count: int) -> Cost:
        return filled(bench, count).lorelog("dream")

    search, small = medians(searching, partial(dreaming, few), runs=5)
    bench.report(f"`dream` with no model, {few:,} notes", small, "`search`", search, at_most=20)
    (large,) = medians(partial(dreaming, many), runs=1, warm_up=False)
    bench.report(f"`dream` with no model, {many:,} notes", large, f"{few:,} notes", small, at_most=1.2 * many / few)
