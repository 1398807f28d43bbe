"""Every command, hook, MCP tool and everyday call, at three sizes. A tenth of the items are notes."""

import asyncio
import subprocess
import time
from itertools import cycle

from mcp import Client, StdioServerParameters

from benchmarks import corpus, hosts
from benchmarks.harness import LORELOG, Bed, Bench, Cost, medians, timed, write_lines
from lorelog import Memory

SIZES = (100, 100_000, 1_000_000)
TEXTS, QUERIES = cycle(corpus.texts(500, seed=11)), cycle(corpus.queries(500, seed=12))


def run(bench: Bench) -> None:
    for size in SIZES:
        bed = bench.items(size, notes=size // 10)
        (bed.home / "config.toml").write_text("[memory]\nenabled = true\n[memory.dream]\nenabled = false\n")
        with bed.open() as memory:
            for work, trial in (_quick(bed, memory) | _hooks(bed) | _calls(memory)).items():
                bench.sweep(work, size, medians(trial, runs=3)[0])
            for tool, cost in asyncio.run(_tools(bed, memory)).items():
                bench.sweep(f"MCP `{tool}`", size, cost)
            for work, args in _whole(bed, memory).items():
                bench.sweep(f"`{work}`", size, bed.lorelog(*args))


def _quick(bed: Bed, memory: Memory) -> dict:
    def note() -> str:
        return memory.remember(next(TEXTS), topic="Style").id

    def event() -> str:
        return memory.remember(next(TEXTS)).event

    commands = {
        "remember": lambda: ["remember", next(TEXTS)],
        "remember --topic": lambda: ["remember", next(TEXTS), "--topic", "Style"],
        "search": lambda: ["search", next(QUERIES)],
        "context": lambda: ["context", next(QUERIES)],
        "forget ID": lambda: ["forget", note(), "-y"],
        "move": lambda: ["move", note(), "--global"],
        "flush --text": lambda: ["flush", "--text", next(TEXTS)],
        "import, 10 lines": lambda: [
            "import",
            write_lines(bed.folder / "ten.jsonl", ({"text": next(TEXTS)} for _ in range(10))),
        ],
        "undo": lambda: event() and ["undo"],
        "revert": lambda: ["revert", event()],
        "log --limit 20": lambda: ["log", "--limit", "20"],
        "show": lambda: ["show", event()],
        "blame ID": lambda: ["blame", note()],
        "trace ID": lambda: ["trace", note()],
        "diff EVENT": lambda: ["diff", [event(), event()][0]],
        "review": lambda: ["review"],
        "inspect": lambda: ["inspect"],
        "projects": lambda: ["projects"],
    }
    return {f"`{name}`": lambda args=args: bed.lorelog(*args()) for name, args in commands.items()}


def _hooks(bed: Bed) -> dict:
    events = {"at the start": "SessionStart", "for a prompt": "UserPromptSubmit", "at the end": "SessionEnd"}
    return {f"Hook {when}": hosts.hook(bed, event, lambda: next(QUERIES)) for when, event in events.items()}


def _calls(memory: Memory) -> dict:
    def on_a_note(call) -> Cost:
        id = memory.remember(next(TEXTS)).id
        return timed(lambda: call(id))

    return {
        "`Memory.remember`": lambda: timed(lambda: memory.remember(next(TEXTS))),
        "`Memory.search`": lambda: timed(lambda: memory.search(next(QUERIES))),
        "`Memory.context`": lambda: timed(lambda: memory.context(next(QUERIES))),
        "`Memory.forget`": lambda: on_a_note(memory.forget),
        "`Memory.blame`": lambda: on_a_note(memory.blame),
    }


async def _tools(bed: Bed, memory: Memory) -> dict[str, Cost]:
    tools = {
        "memory_search": lambda: {"query": next(QUERIES)},
        "memory_get": lambda: {"path": "MEMORY.md", "from": 1, "lines": 40},
        "memory_list": dict,
        "memory_remember": lambda: {"text": next(TEXTS)},
        "memory_forget": lambda: {"ids": [memory.remember(next(TEXTS)).id]},
        "memory_flush": lambda: {"text": next(TEXTS)},
        "memory_blame": lambda: {"id": memory.remember(next(TEXTS)).id},
        "memory_dream": dict,
    }
    costs = {}
    async with Client(StdioServerParameters(command=LORELOG, args=["mcp"], env=bed.env, cwd=bed.project)) as server:
        for tool, arguments in tools.items():
            times = []
            for _ in range(1 if tool == "memory_dream" else 3):
                given, began = arguments(), time.perf_counter()
                reply = await server.call_tool(tool, given)
                times.append(time.perf_counter() - began)
                assert not reply.is_error, reply
            costs[tool] = Cost(sorted(times)[len(times) // 2], 0)  # the work is in another process
    return costs


def _whole(bed: Bed, memory: Memory) -> dict:
    """What reads or writes the whole of memory, once each. Its Python call costs the same, less the start-up."""
    subprocess.run(["git", "init", "--quiet", "--bare", remote := bed.folder / "remote.git"], check=True)
    doomed = memory.remember(next(TEXTS))
    memory.remember(next(TEXTS))
    return {
        "list": ["list"],
        "blame": ["blame"],
        "forget --matching": ["forget", "--matching", "no such words", "-y"],
        "search --at": ["search", next(QUERIES), "--at", doomed.event],
        "export": ["export"],
        "audit": ["audit"],
        "sql": ["sql", "SELECT count(*) FROM items"],
        "dream": ["dream"],
        "verify": ["verify"],
        "replay": ["replay", "--out", bed.folder / "out"],
        "sync, first": ["sync", remote],
        "sync, nothing new": ["sync"],
        "rebuild": ["rebuild"],
        "purge ID": ["purge", doomed.id, "-y"],
        "clear": ["clear", "-y"],
    }
