"""A whole hook, and a warm search through the MCP server, at 100,000 items."""

import asyncio
import itertools
import json
import sys
import time
from collections.abc import Callable

from mcp import Client, StdioServerParameters

from benchmarks import corpus
from benchmarks.harness import BARE_HOOK, LORELOG, Bed, Bench, Cost, medians, timed
from lorelog import sessions

EMPTY_SERVER = """
from mcp.server.mcpserver import MCPServer
server = MCPServer("empty", log_level="WARNING")
server.add_tool(lambda query: "", name="memory_search", structured_output=False)
server.run()
"""


def run(bench: Bench) -> None:
    mixed, notes = bench.items(100_000, notes=2000), bench.items(100_000, notes=100_000)
    queries, long_prompt = corpus.queries(101), " ".join(corpus.texts(300, seed=7))[:20_000]
    for bed in (mixed, notes):
        (bed.home / "config.toml").write_text("[memory]\nenabled = true\n")
    prompts = itertools.cycle(queries)
    trials = {
        "Hook at the start": hook(mixed, "SessionStart"),
        "Hook at the start, all items notes": hook(notes, "SessionStart"),
        "Hook for a prompt": hook(mixed, "UserPromptSubmit", lambda: next(prompts)),
        "Hook for a 20 KB prompt": hook(mixed, "UserPromptSubmit", lambda: long_prompt),
        "Hook for a 20 KB prompt and the standing notes at once": hook(mixed, "BeforeAgent", lambda: long_prompt),
        "Hook at the end": hook(mixed, "SessionEnd"),
    }
    for work, trial in trials.items():
        cost, bare = medians(trial, lambda: mixed.process(*BARE_HOOK), runs=21)
        bench.report(work, cost, "`import sqlite3, msgspec`", bare, at_most=1.5, max_mb=30)
    served, baseline = asyncio.run(_searches(mixed, queries))
    bench.report("Warm MCP search", served, "an empty MCP call and the library's search", baseline, at_most=1.5)


def hook(bed: Bed, event: str, prompt: Callable[[], str] = str) -> Callable[[], Cost]:
    """Each run is of a new agent session, so that nothing has been served to it before."""
    numbers = itertools.count()

    def send(event: str, session: str) -> Cost:
        payload = {"hook_event_name": event, "session_id": session, "cwd": str(bed.project), "prompt": prompt()}
        cost = bed.lorelog("hook", stdin=json.dumps(payload | {"transcript_path": "absent"}).encode())
        if event in ("SessionStart", "SessionEnd"):
            time.sleep(0.7)  # for the worker, which would slow the next process
        return cost

    def trial() -> Cost:
        session = f"{id(numbers)}-{next(numbers)}"
        if event == "UserPromptSubmit":
            send("SessionStart", session)
        cost = send(event, session)
        state = sessions.load(bed.home, session)
        assert state and (state.served.versions or event == "SessionEnd"), "the hook failed"
        return cost

    return trial


async def _searches(bed: Bed, queries: list[str]) -> tuple[Cost, Cost]:
    env = bed.env | {"CLAUDE_CODE_SESSION_ID": "searching"}
    ours = StdioServerParameters(command=LORELOG, args=["mcp"], env=env, cwd=bed.project)
    bare = StdioServerParameters(command=sys.executable, args=["-c", EMPTY_SERVER], env=env)
    payload = {"hook_event_name": "Stop", "session_id": "searching", "cwd": str(bed.project), "transcript_path": ""}
    bed.lorelog("hook", stdin=json.dumps(payload).encode())

    async def call(client: Client, query: str) -> Cost:
        began = time.perf_counter()
        assert not (await client.call_tool("memory_search", {"query": query})).is_error
        return Cost(time.perf_counter() - began, 0)  # the work is in another process

    with bed.open() as memory:
        async with Client(ours) as server, Client(bare) as empty:
            pairs = [
                (await call(server, query), await call(empty, query) + timed(lambda query=query: memory.search(query)))
                for query in queries
            ]
    costs = [iter(each) for each in zip(*pairs, strict=True)]
    served, baseline = medians(*(each.__next__ for each in costs), runs=len(queries) - 1)
    return served, baseline
