"""search."""

from collections.abc import Iterator
from typing import Annotated

import typer

from lorelog.cli import terminal
from lorelog.cli.terminal import MOST, At, Global, Json
from lorelog.projections.search.ranking import Hit
from lorelog.searching import Searching

_FACTORS = ("heading", "source", "age")
_INDENT = " " * (terminal.ID_DIGITS + 2)


def search(
    query: Annotated[list[str], typer.Argument(help="Any text.")],
    limit: Annotated[int | None, typer.Option(min=1, max=MOST, metavar="N", help="How many hits at most.")] = None,
    at: At = None,
    explain: Annotated[bool, typer.Option("--explain", help="Show why each hit scored as it did.")] = False,
    global_: Global = False,
    json: Json = False,
) -> None:
    """Find notes and journal lines in this project and the global scope."""
    hits = terminal.open_memory(Searching).search(" ".join(query), limit, scope=terminal.only(global_), at=at)
    if json:
        terminal.print_json(hits)
    elif hits:
        terminal.print_lines(line for hit in hits for line in _lines(hit, explain))
    else:
        terminal.tell("Nothing matches.")


def _lines(hit: Hit, explain: bool) -> Iterator[str]:
    yield terminal.row(hit.id, hit.snippet)
    kept_in = {"session": f"journal of {hit.page}", "workspace": "project note", "global": "global note"}[hit.source]
    author = hit.author == "model" and not hit.confirmed and "written by a model"
    about = (f"score {hit.score:.2f}", kept_in, hit.topic, author, hit.stale)
    yield _INDENT + terminal.paint(", ".join(part for part in about if part), "dim")
    if explain:
        parts = (f"{name} {'x' if name in _FACTORS else '+'}{value:.2f}" for name, value in hit.explanation.items())
        yield _INDENT + terminal.paint(", ".join(parts).replace("repeat +", "repeat "), "cyan")
