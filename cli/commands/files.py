"""edit and watch."""

import sys
from contextlib import suppress
from json import dumps
from typing import Annotated

import msgspec
import typer

from lorelog.cli import changes, terminal
from lorelog.cli.terminal import Global, Json, open_memory, print_json, tell
from lorelog.editing import Editing
from lorelog.history.browsing import PREVIEW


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
        terminal.print_lines(
            [line for event in edits for line in changes.brief(event, PREVIEW)] or ["Nothing was changed."]
        )


def watch(
    global_: Global = False,
    json: Annotated[bool, typer.Option("--json", help="Print each event as one line of JSON.")] = False,
) -> None:
    """Take edits in as they are saved, and print events as they arrive. Nothing depends on it."""
    events = open_memory(Editing, lasting=True).watch(scope=terminal.only(global_))
    tell("Watching for edits and events. Ctrl-C stops.")
    with suppress(KeyboardInterrupt):
        for event in events:
            terminal.print_lines([dumps(msgspec.to_builtins(event))] if json else changes.brief(event))
            sys.stdout.flush()
