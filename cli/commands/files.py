"""edit and watch."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from json import dumps
from typing import Annotated

import msgspec
import typer

from lorelog.cli import terminal
from lorelog.cli.terminal import Global, Json, open_memory, paint, print_json, row, tell
from lorelog.editing import Editing
from lorelog.history.browsing import Logged


def edit(
    day: Annotated[str | None, typer.Argument(help="A journal's day, such as 2027-01-02 or yesterday.")] = None,
    global_: Global = False,
    json: Json = False,
) -> None:
    """Open MEMORY.md, or a day's journal, in $EDITOR, and take the changes in."""
    edits = open_memory(Editing).edit(day, scope=terminal.scope_of(global_))
    if json:
        print_json(edits)
    else:
        terminal.print_lines([line for event in edits for line in _lines(event)] or ["Nothing was changed."])


def watch(
    global_: Global = False,
    json: Annotated[bool, typer.Option("--json", help="Print each event as one line of JSON.")] = False,
) -> None:
    """Take edits in as they are saved, and print events as they arrive. Nothing depends on it."""
    events = open_memory(Editing).watch(scope=terminal.only(global_))
    tell("Watching for edits and events. Ctrl-C stops.")
    with suppress(KeyboardInterrupt):
        for event in events:
            terminal.print_lines([dumps(msgspec.to_builtins(event))] if json else _lines(event))
            sys.stdout.flush()


def _lines(event: Logged) -> Iterator[str]:
    where = " (global)" * (event.scope == "global")
    what = terminal.safe(f"{terminal.local(event.at)}  {event.type} by {event.actor.kind}{where}")
    yield f"{paint(event.id[: terminal.ID_DIGITS], 'blue')}  {what}"
    for change in event.changes:
        yield row(change.id, f"{change.kind}: {change.text or change.was or ''}", "  ")
    if more := event.changed - len(event.changes):
        yield f"  and {more:,} more"
