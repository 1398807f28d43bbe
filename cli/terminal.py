"""What all commands share: opening the memory, common options, and talking to a terminal safely."""

import os
import sys
from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NoReturn, TextIO, TypeVar

import msgspec
import typer

from lorelog.engine.errors import InvalidInput, LorelogError
from lorelog.engine.events import Actor
from lorelog.engine.wording import CONTROLS
from lorelog.engine.wording import ID_DIGITS as ID_DIGITS
from lorelog.engine.wording import plural as plural
from lorelog.engine.wording import safe as safe
from lorelog.sessions import calling_agent
from lorelog.store.world import World
from lorelog.workspace import ScopeName, Workspace

if TYPE_CHECKING:
    from rich.progress import Progress

Json = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]
Global = Annotated[bool, typer.Option("--global", help="Act on the global scope, which every project sees.")]
Yes = Annotated[bool, typer.Option("-y", "--yes", help="Do not ask.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show what it would do, and change nothing.")]
# Scripts give these to every command, also to one that never asks, or that finds its scope by an id.
NeedlessYes = Annotated[bool, typer.Option("-y", "--yes", hidden=True)]
NeedlessGlobal = Annotated[bool, typer.Option("--global", hidden=True)]
At = Annotated[
    str | None, typer.Option("--at", metavar="WHEN", help="As it was then: an event, a date, a time, yesterday, 3d.")
]

SHOWN = 50  # of the items that a command changes
MOST = 10**9  # for an option that is a number of things to show
directory = Path()  # as -C names it

_Calls = TypeVar("_Calls", bound=Workspace)
_STYLES = {"bold": "1", "dim": "2", "red": "31", "green": "32", "yellow": "33", "blue": "34", "cyan": "36"}


def open_memory(calls: type[_Calls], *, lasting: bool = False) -> _Calls:
    """`Memory`, or only the group of its calls that a command needs, which starts sooner.

    Each notice is given once, unless the command is a `lasting` one, during which the same thing can happen anew.
    """
    actor = calling_agent(os.environ) or Actor("user", "cli")
    return calls.open(directory, actor=actor, world=World(notify=tell if lasting else cache(tell), progress=_progress))


def scope_of(global_: bool) -> ScopeName:
    return "global" if global_ else "workspace"


def only(global_: bool) -> ScopeName | None:
    """For a command that covers both scopes unless --global is given."""
    return "global" if global_ else None


def paint(text: str, style: str, stream: TextIO | None = None) -> str:
    """Safe text, in a colour if it goes to a terminal."""
    return f"\x1b[{_STYLES[style]}m{safe(text)}\x1b[0m" if _has_colour(stream or sys.stdout) else safe(text)


@cache
def _has_colour(stream: TextIO) -> bool:
    return bool(os.environ.get("FORCE_COLOR")) or (stream.isatty() and not os.environ.get("NO_COLOR"))


def short(id: str, stream: TextIO | None = None) -> str:
    return paint(id[:ID_DIGITS], "yellow", stream)


def row(id: str, text: str, indent: str = "", stream: TextIO | None = None) -> str:
    """An item on a line or more: its short id, then its text."""
    lines = safe(text).replace("\n", f"\n{indent}{' ' * (ID_DIGITS + 2)}")
    return f"{indent}{short(id, stream)}  {lines}"


def local(at: datetime) -> str:
    return f"{at.astimezone():%Y-%m-%d %H:%M}"


def print_lines(lines: Iterable[str]) -> None:
    sys.stdout.writelines(f"{line}\n" for line in lines)


def print_json(value: object) -> None:
    """Structs, paths and times are welcome. Characters that could drive a terminal are escaped."""
    text = msgspec.json.format(msgspec.json.encode(value, enc_hook=str)).decode()
    print(text if text.isascii() and "\x7f" not in text else text.translate({c: f"\\u{c:04x}" for c in CONTROLS}))


def tell(message: str) -> None:
    """Say something that is not the result."""
    print(safe(message), file=sys.stderr)


def preview(items: Sequence[tuple[str, str, str, str | None]]) -> None:
    """Show on stderr what a command is about to remove: each item's id, text and place, and what it will become."""
    for id, text, where, becomes in items[:SHOWN]:
        print(row(id, text, "  ", sys.stderr), paint(f"({where})", "dim", sys.stderr), file=sys.stderr)
        if becomes:
            tell(f"   becomes  {becomes}")
    if len(items) > SHOWN:
        tell(f"  and {len(items) - SHOWN:,} more")


def fail(error: LorelogError) -> NoReturn:
    print(paint("error:", "red", sys.stderr), safe(str(error)).replace("\n", " "), file=sys.stderr)
    sys.exit(1)


def interactive() -> bool:
    return bool(sys.stdin) and sys.stdin.isatty()


def confirm(question: str, yes: bool, *, default: bool = False) -> None:
    """Return if the user agrees. With no terminal to ask at, that takes -y."""
    if not yes and not interactive():
        raise InvalidInput(f"{question} There is no terminal to ask at, so nothing was changed", "Add -y to go ahead.")
    if not yes and not typer.confirm(safe(question), default=default, err=True):
        tell("Nothing was changed.")
        raise typer.Exit(1)


def read_stdin(limit: int) -> str:
    """What is piped in, as a file would hold it: without a byte-order mark or the final line break."""
    data = sys.stdin.buffer.read(limit + 6)  # just enough to be over the limit, whatever is trimmed
    if len(data) > limit + 5:
        raise InvalidInput(f"The input is over the limit of {limit // 1024:,} KiB", "Split it into shorter parts.")
    try:
        return data.decode("utf-8-sig").replace("\r\n", "\n").rstrip("\n")
    except UnicodeDecodeError:
        raise InvalidInput("The input is not UTF-8 text", "Convert it to UTF-8 and try again.") from None


_bars: dict[str, "Progress"] = {}


def _progress(task: str, done: int, total: int) -> None:
    if task not in _bars and done < total and sys.stderr.isatty():
        import atexit

        from rich.console import Console
        from rich.progress import Progress

        _bars[task] = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
        _bars[task].add_task(task)
        _bars[task].start()
        atexit.register(_bars[task].stop)
    if bar := _bars.get(task):
        bar.update(bar.task_ids[0], completed=done, total=total)
        if done >= total:
            _bars.pop(task).stop()
