"""The browser's first frame on a real terminal, and the time from a filter being typed to its frame."""

import asyncio
import subprocess
import sys
import time
from itertools import cycle
from random import Random

from textual import events
from textual.app import App, ComposeResult
from textual.widgets import Static

from benchmarks import corpus
from benchmarks.harness import LORELOG, Bed, Bench, Cost, medians, timed
from lorelog import Memory
from lorelog.cli.browser.app import Browser

COLUMNS, ROWS = 120, 40

_EMPTY_APP = """
from textual.app import App
from textual.widgets import Static
class Empty(App):
    def compose(self):
        yield Static("MEMORY.md")
Empty().run()
"""

# Runs a command on a terminal of its own until the screen says MEMORY.md, and a second longer for its peak memory.
_TERMINAL = f"""
import os, pty, sys, termios, time
began = time.perf_counter()
child, screen = pty.fork()
if not child:
    termios.tcsetwinsize(0, ({ROWS}, {COLUMNS}))
    os.execv(sys.argv[1], sys.argv[1:])
shown = b""
while b"MEMORY.md" not in shown:
    shown += os.read(screen, 1 << 16)
seconds = time.perf_counter() - began
with open(f"/proc/{{child}}/schedstat") as file:
    cpu = int(file.read().split()[0]) / 1e9
time.sleep(1)
os.write(screen, b"\\x11")
try:
    while os.read(screen, 1 << 16):
        pass
except OSError:
    print(seconds, cpu, os.wait4(child, 0)[2].ru_maxrss / 1024)
"""


class _Page(App[None]):
    """The baseline for a frame: a screenful of plain text that changes with each paste."""

    def compose(self) -> ComposeResult:
        yield Static(markup=False)

    def on_paste(self, event: events.Paste) -> None:
        self.query_one(Static).update("\n".join([f"{event.text} " * (COLUMNS // (len(event.text) + 1))] * ROWS))


def run(bench: Bench) -> None:
    size = f"{(count := bench.size(100_000)):,}"
    for kind, notes in (("notes", None), ("journal lines", 200)):
        bed = bench.items(100_000, notes=notes)
        empty, browse = medians(
            lambda bed=bed: _first_frame(bed, sys.executable, "-c", _EMPTY_APP),
            lambda bed=bed: _first_frame(bed, LORELOG, "browse"),
            runs=7,
        )
        work = f"`browse`, first frame, {size} {kind}"
        bench.report(work, browse, "an empty Textual app", empty, at_most=1.5, max_mb=150)

        with bed.open() as memory:
            queries = cycle(corpus.queries(40))
            [search] = medians(
                lambda memory=memory, queries=queries: timed(lambda: memory.search(next(queries))), runs=40
            )
            frame, _ = asyncio.run(_pasting(_Page(), count))
            first, whole = asyncio.run(_pasting(Browser(memory, poll=3600), count))
            [cold] = medians(lambda memory=memory: _after_a_write(memory), runs=5)
        allowed, against = search + search + frame, "two warm searches and a frame"
        bench.report(f"`browse`, first matches of a filter, {size} {kind}", first, against, allowed, at_most=1)
        bench.report(f"`browse`, all matches of a filter, {size} {kind}", whole, against, allowed)
        bench.report(f"`browse`, finding all matches after a write, {size} {kind}", cold, against, allowed)


def _after_a_write(memory: Memory) -> Cost:
    """A filter looks through text that is kept in memory until the next write."""
    memory.forget(memory.remember("A passing note").id)
    return timed(lambda: memory.pages("cache"))


def _first_frame(bed: Bed, *command: str) -> Cost:
    launch = [sys.executable, "-ISc", _TERMINAL, *command]
    printed = subprocess.check_output(launch, cwd=bed.project, env=bed.env | {"TERM": "xterm-256color"}, timeout=60)
    return Cost(*map(float, printed.split()))


async def _pasting(app: App[None], count: int) -> list[Cost]:
    """The medians from pasting a word or two of some item to the first frame of matches, and to having all."""
    random, frames = Random(3), list[tuple[float, float]]()

    def displayed() -> None:
        if not isinstance(app, Browser) or app.tabs[0].filtered == app.tab.filter:  # not the filter's echo alone
            frames.append(_clocks())

    app.post_display_hook = displayed
    firsts, lasts = [], []
    async with app.run_test(size=(COLUMNS, ROWS)) as pilot:
        for text in random.sample(list(corpus.texts(count)), 25):
            await pilot.press("/", "ctrl+u")
            await _settle(app)
            frames.clear()
            began = _clocks()
            app.post_message(events.Paste(" ".join(random.sample(text.split(), random.randint(1, 2)))))
            ended = max(await _settle(app), frames[-1])
            firsts.append(Cost(frames[0][0] - began[0], frames[0][1] - began[1]))
            lasts.append(Cost(ended[0] - began[0], ended[1] - began[1]))
    return medians(iter(firsts).__next__, iter(lasts).__next__, runs=len(firsts) - 1)


async def _settle(app: App[None]) -> tuple[float, float]:
    """Returns when its background work ended."""
    ended = _clocks()
    for _ in range(10):
        await asyncio.sleep(0.01)
        while app.workers:
            await asyncio.sleep(0.005)
            ended = _clocks()
    return ended


def _clocks() -> tuple[float, float]:
    return time.perf_counter(), time.process_time()
