"""Lorelog side by side with other tools, each in an environment of its own, offline and with no account."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.harness import Bed, Bench
from benchmarks.peers import events, processes, writers
from benchmarks.peers.tools import PEERS, Lorelog, Tool


def run(bench: Bench) -> None:
    root, peers, python = bench.work / "peers", [], None
    (ours := Lorelog(root, bench.empty())).install()
    processes.prepare(ours, bench)
    for kind in PEERS:
        with _or_skipped(bench, kind.name):
            peers.append(_ready(bench, root, kind))
    with _or_skipped(bench, "eventsourcing"):
        python = events.install(root)

    processes.run(bench, ours, peers)
    if python:
        events.run(bench, python)
    writers.run(bench, ours)
    for peer in peers:
        with _or_skipped(bench, f"{peer.name} with writers at once"):
            writers.run(bench, peer)


def _ready(bench: Bench, root: Path, kind: type[Tool]) -> Tool:
    """A peer with a filled store. That is kept for the next run, and used at one path, since peers record paths."""
    shutil.rmtree(home := bench.work / f"bed-{kind.name}", ignore_errors=True)
    home.mkdir()
    (tool := kind(root, Bed(home, home))).install()
    filled = tool.folder / f"filled-{bench.size(processes.NOTES)}"
    if filled.exists():
        shutil.rmtree(home)
    else:
        processes.prepare(tool, bench)
        home.rename(filled)
    shutil.copytree(filled, home, symlinks=True)
    return tool


@contextmanager
def _or_skipped(bench: Bench, what: str) -> Iterator[None]:
    try:
        yield
    except (RuntimeError, OSError) as error:
        bench.skip(what, str(error).strip().splitlines()[-1])
