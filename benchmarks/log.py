"""verify and rebuild, against the least that such work could cost."""

import sqlite3
from hashlib import sha256
from pathlib import Path

import msgspec

from benchmarks import corpus
from benchmarks.harness import Bench, Cost, medians, timed


def run(bench: Bench) -> None:
    bed = bench.events(100_000)
    with bed.open() as memory:
        paths = memory.scope().log.paths()
        costs = medians(
            lambda: timed(lambda: memory.verify(log_only=True)), lambda: timed(lambda: _decode(paths)), runs=3
        )
    bench.report("verifying a chain of 100,000 events", costs[0], "decoding and hashing its lines", costs[1], at_most=3)

    texts = list(corpus.texts(bench.size(100_000)))
    imported = bench.items(100_000)
    insert, of_items, of_events = medians(
        lambda: _insert(bench.empty().folder, texts), lambda: imported.lorelog("rebuild"),
        lambda: bed.lorelog("rebuild"),
        runs=3, warm_up=False,
    )  # fmt: skip
    bare = "a bare FTS5 insert of the texts"
    bench.report("`rebuild`, 100,000 imported notes", of_items, bare, insert, at_most=5)
    bench.report("`rebuild`, 100,000 events", of_events, bare, insert, at_most=5)
    huge = bench.items(1_000_000).lorelog("rebuild")
    bench.report("`rebuild`, 1,000,000 imported notes", huge, "the same at 100,000", of_items, at_most=12, max_mb=300)


def _decode(paths: list[Path]) -> None:
    decode = msgspec.json.Decoder().decode
    for path in paths:
        with open(path, "rb") as file:
            for line in file:
                decode(line), sha256(line).hexdigest()


def _insert(folder: Path, texts: list[str]) -> Cost:
    def work() -> None:
        with sqlite3.connect(folder / "bare.sqlite") as db:
            db.execute("CREATE VIRTUAL TABLE texts USING fts5(text, tokenize = 'porter unicode61')")
            db.executemany("INSERT INTO texts VALUES (?)", zip(texts, strict=True))
        db.close()

    return timed(work)
