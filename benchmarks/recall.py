"""python -m benchmarks.recall SETS: recall on labelled sets, and what each technique adds to it.

Each folder under SETS with a notes.jsonl and a queries.jsonl is one store, and stores are pooled by their parent
folder. fixtures/recall shows the format.
"""

import argparse
import json
import tempfile
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path
from statistics import mean
from typing import Any
from unittest.mock import patch

from lorelog import Memory
from lorelog.projections.search import ordering, query, ranking, scoring

Store = tuple[Memory, list[dict[str, Any]]]

# For each technique, the constants that switch it off.
TECHNIQUES: dict[str, list[tuple[object, str, object]]] = {
    "neighbouring items": [(scoring, "NEIGHBOURS", {}), (scoring, "FARTHER", 0), (scoring, "LEADERS", 0)],
    "topics and labels": [(scoring, "HEADING_BOOST", 1)],
    "dates": [(scoring, "DATE_WEIGHT", 0)],
    "length": [(scoring, "LENGTH_POWER", 0)],
    "repeated words": [(scoring, "TWICE", 1), (scoring, "OFTEN", 1)],
    "related forms and near misses": [(query, "MAX_KIN", 0)],
    "corrections": [(ordering, "CORRECTS", 2)],
    "diversity": [(ordering, "ALIKE", 2)],
    "age": [(ranking, "AGE_SHARE", 0)],
}


def recall(stores: list[Store]) -> str:
    """recall@10, and recall@1 in brackets."""
    asked = [
        (set(case["gold"]), [hit.ref for hit in memory.search(case["query"], 10)])
        for memory, cases in stores
        for case in cases
        if case["gold"]
    ]
    ten, one = (mean(len(gold.intersection(refs[:k])) / len(gold) for gold, refs in asked) for k in (10, 1))
    return f"{ten:.3f} ({one:.3f})"


def injection(stores: list[Store]) -> str:
    """The share of on-topic prompts that are given a gold item, and of off-topic ones that are given any."""
    given = defaultdict(list)
    for memory, cases in stores:
        for case in cases:
            refs = {hit.ref for hit in memory.context(case["query"]).hits}
            given["injected" if case["gold"] else "noise"].append(bool(refs & set(case["gold"] or refs)))
    return ", ".join(f"{name} {mean(flags):.3f}" for name, flags in sorted(given.items()))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.recall", description=__doc__)
    parser.add_argument("sets", type=Path)
    parser.add_argument("--model", help="also search with this local embedding model")
    args = parser.parse_args()
    sets: dict[str, list[Store]] = defaultdict(list)

    def row(*cells: str) -> None:
        print(f"| {' | '.join(cells)} |", flush=True)

    with tempfile.TemporaryDirectory() as scratch, ExitStack() as opened:
        for n, path in enumerate(sorted(args.sets.rglob("queries.jsonl"))):
            memory = opened.enter_context(Memory.open(scratch, Path(scratch, str(n))))
            memory.import_path(path.with_name("notes.jsonl"))
            sets[path.parent.parent.name].append((memory, [*map(json.loads, path.read_bytes().splitlines())]))
        row("Ranking", *sets)
        row(*["---"] * (len(sets) + 1))
        row("Default", *map(recall, sets.values()))
        for name, constants in TECHNIQUES.items():
            with ExitStack() as patches:
                for constant in constants:
                    patches.enter_context(patch.object(*constant))
                row(f"Without {name}", *map(recall, sets.values()))
        row("First prompt", *map(injection, sets.values()))
        if args.model:
            config = f"[memory.embedding]\nprovider = 'local'\nmodel = '{args.model}'\n"
            for memory, _ in (store for stores in sets.values() for store in stores):
                (memory.home / "config.toml").write_text(config, encoding="utf-8")
            row(f"With {args.model}", *map(recall, sets.values()))


if __name__ == "__main__":
    main()
