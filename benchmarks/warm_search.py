"""A warm search: against plain FTS5, at ten times the size, against exhaustive scoring, and with vectors."""

import os
import sqlite3
import statistics
from collections.abc import Callable, Sequence
from contextlib import closing
from itertools import cycle
from random import Random
from unittest.mock import patch

from benchmarks import corpus
from benchmarks.harness import Bench, Cost, medians, timed
from lorelog import Memory
from lorelog.projections.search import ranking, scoring
from lorelog.projections.search.analysis import FILLER

QUERIES = 200
MODEL = os.environ.get("LORELOG_BENCH_MODEL", "Xenova/all-MiniLM-L6-v2")


def run(bench: Bench) -> None:
    count, queries = bench.size(100_000), corpus.queries(QUERIES)
    with bench.items(100_000).open() as memory, closing(sqlite3.connect(":memory:")) as plain:
        plain.execute("CREATE VIRTUAL TABLE f USING fts5(text, tokenize='porter unicode61')")
        plain.executemany("INSERT INTO f VALUES (?)", zip(corpus.texts(count)))

        def fts5(query: str) -> object:
            words = query.lower().split()
            match = " OR ".join(f'"{word}"' for word in [word for word in words if word not in FILLER] or words)
            return plain.execute("SELECT rowid FROM f(?) ORDER BY rank LIMIT 10", (match,)).fetchall()

        def every_word(query: str) -> object:
            match = " OR ".join(f'"{word}"' for word in query.split())
            return plain.execute("SELECT rowid FROM f(?) ORDER BY rank LIMIT 10", (match,)).fetchall()

        ours, theirs, lean = _medians(queries, memory.search, every_word, fts5)
        bench.report(f"Warm search, {count:,} items", ours, "FTS5, words joined by OR", theirs, at_most=1 / 5)
        bench.report(f"Warm search, {count:,} items", ours, "the same without filler words", lean)
        _against_exhaustive(memory, count)
        with bench.items(1_000_000).open() as large:
            slower, ours = _medians(queries, large.search, memory.search)
        bench.report(f"Warm search, {bench.size(1_000_000):,} items", slower, f"{count:,} items", ours, at_most=3)
    _hybrid(bench, queries)


def _medians(queries: Sequence[str], *calls: Callable[[str], object]) -> list[Cost]:
    def trial(call: Callable[[str], object]) -> Callable[[], Cost]:
        turns = cycle(queries)
        return lambda: timed(lambda: call(next(turns)))

    return medians(*map(trial, calls), runs=len(queries))


def _against_exhaustive(memory: Memory, count: int) -> None:
    """Each query has three words of one item, and three that it may not have."""
    random = Random(3)
    sought = random.sample(list(corpus.texts(count)), 100)
    cases = [(" ".join([*random.sample(text.split(), 3), corpus.sentence(random, 3)]), text) for text in sought]

    def recall() -> float:
        return statistics.mean(text in [hit.text for hit in memory.search(query, 10)] for query, text in cases)

    found = recall()
    with patch.object(ranking, "POOL", count), patch.object(scoring, "ENOUGH_MATCHES", count + 1):
        print(f"recall@10 at {count:,} items: {found:.3f}, and {recall():.3f} with every match scored", flush=True)


def _hybrid(bench: Bench, queries: Sequence[str]) -> None:
    from lorelog.semantic.embedders import embedder

    bed = bench.items(6000)
    (bed.home / "config.toml").write_text(f"[memory.embedding]\nprovider = 'local'\nmodel = '{MODEL}'\n", "utf-8")
    with bed.open() as memory:
        model = embedder(memory.settings.memory.embedding, bed.home, 30)
        ours, embedding = _medians(queries, memory.search, lambda query: model.embed([query]))
    bench.report(f"Warm hybrid search, {bench.size(6000):,} items", ours, "embedding the query", embedding, at_most=3)
