"""search."""

from typing import Annotated

import typer

from lorelog.cli import terminal
from lorelog.cli.terminal import At, Global, Json
from lorelog.searching import Searching


def search(
    query: Annotated[list[str], typer.Argument(help="Any text.")],
    limit: Annotated[int | None, typer.Option(min=1, metavar="N", help="How many hits at most.")] = None,
    at: At = None,
    global_: Global = False,
    json: Json = False,
) -> None:
    """Find notes and journal lines in this project and the global scope."""
    hits = terminal.open_memory(Searching).search(" ".join(query), limit, scope=terminal.only(global_), at=at)
    if json:
        terminal.print_json(hits)
    else:
        terminal.print_lines(terminal.row(hit.id, hit.snippet) for hit in hits)
