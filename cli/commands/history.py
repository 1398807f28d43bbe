"""log, show, diff, blame and trace."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Annotated, Literal

import typer
from msgspec.structs import asdict

from lorelog.cli import changes, terminal
from lorelog.cli.changes import GONE, who
from lorelog.cli.terminal import (
    MOST,
    At,
    Global,
    Json,
    NeedlessGlobal,
    local,
    open_memory,
    paint,
    plural,
    print_json,
    print_lines,
    row,
    short,
    tell,
)
from lorelog.history.blaming import Blaming, Line, Story, Trace
from lorelog.history.browsing import Browsing


def log(
    type: Annotated[str | None, typer.Option("--type", metavar="TYPE", help="Such as remembered or dreamed.")] = None,
    actor: Annotated[
        Literal["user", "model", "system", "file"] | None, typer.Option(help="Only what this kind of actor did.")
    ] = None,
    session: Annotated[str | None, typer.Option(metavar="ID", help="Only this agent session's events.")] = None,
    since: Annotated[str | None, typer.Option(metavar="WHEN", help="Only events since then.")] = None,
    grep: Annotated[str | None, typer.Option(metavar="TEXT", help="Only changes to items that hold this.")] = None,
    limit: Annotated[
        int | None, typer.Option("--limit", "-n", min=0, max=MOST, metavar="N", help="At most this many.")
    ] = None,
    global_: Global = False,
    json: Json = False,
) -> None:
    """Show what has happened, newest first."""
    events = open_memory(Browsing).log(
        type=type, actor=actor, session=session, since=since, grep=grep, limit=limit, scope=terminal.only(global_)
    )
    if json:
        print_json(events)
    elif events:
        print_lines(line for event in events for line in changes.brief(event))
    else:
        tell(
            "No events match." if any((type, actor, session, since, grep, limit == 0)) else "Nothing has happened yet."
        )


def show(
    id: Annotated[str, typer.Argument(metavar="ID", help="An event, or an item.")],
    global_: NeedlessGlobal = False,
    json: Json = False,
) -> None:
    """Show one event in full, or an item with its story."""
    found = open_memory(Blaming).show(id)
    if json:
        print_json(found)
    else:
        print_lines(_story(found) if isinstance(found, Story) else changes.whole(found))


def diff(
    start: Annotated[str, typer.Argument(metavar="WHEN", help="An event, a date, a time, yesterday, 3d.")],
    end: Annotated[str | None, typer.Argument(metavar="[WHEN]", help="By default, now.")] = None,
    global_: Global = False,
    json: Json = False,
) -> None:
    """Show how memory differs between two moments."""
    found = open_memory(Browsing).diff(start, end, scope=terminal.only(global_))
    if json:
        print_json([asdict(change) | {"scope": name} for name, some in found.items() for change in some])
    elif any(found.values()):
        lines = [line for name, some in found.items() for line in changes.diff(some, "Global " * (name == "global"))]
        print_lines([lines[0].lstrip("\n"), *lines[1:]])
    else:
        tell("Nothing differs.")


def blame(
    id: Annotated[str | None, typer.Argument(metavar="[ID]", help="An item. Without one, all of MEMORY.md.")] = None,
    at: At = None,
    global_: Global = False,
    json: Json = False,
) -> None:
    """Tell who wrote an item, when, and from what."""
    memory = open_memory(Blaming)
    found = memory.annotate(scope=terminal.scope_of(global_), at=at) if id is None else memory.blame(id, at=at)
    if json:
        print_json(found)
    elif found:
        print_lines(_story(found) if isinstance(found, Story) else _annotated(found))
    else:
        tell("MEMORY.md has no notes.")


def trace(
    name: Annotated[str, typer.Argument(metavar="SESSION|ID", help="An agent session, or an item.")],
    global_: NeedlessGlobal = False,
    json: Json = False,
) -> None:
    """Show what an agent session was served and wrote, or which sessions were served an item."""
    found = open_memory(Blaming).trace(name)
    if json:
        print_json(found)
    elif found.sessions:
        print_lines(_traced(found))
    else:
        tell("No agent session has been served this item.")


def _story(story: Story) -> Iterator[str]:
    yield row(story.id, GONE if story.text is None else story.text)
    state = "" if story.status == "current" else paint(f", {story.status}", "red")
    where = "global " * (story.scope == "global") + changes.place(story.page, story.topic)
    yield f"\nIn       {terminal.safe(where)}{state}"
    unchecked = ", confirmed by a person" if story.confirmed else ", unconfirmed" * (story.actor.kind == "model")
    yield f"Author   {who(story.actor)}{unchecked}"
    yield f"Written  {local(story.at)}, in {short(story.event)} ({terminal.safe(story.type)})"
    if story.session:
        yield f"Tells of {terminal.safe(_origin(story))}"
    if story.served_to:
        yield f"Served   to {plural(len(story.served_to), 'agent session')}: lorelog trace {story.id[:8]}"
    if story.sources:
        yield f"\n{paint('Drawn from', 'bold')}"
        for source in story.sources:
            where = ", ".join(filter(None, (changes.place(source.page, None), _origin(source), source.status)))
            yield row(source.id, source.text or GONE, "  ") + paint(f"  ({where.removesuffix(', current')})", "dim")
    yield f"\n{paint('History', 'bold')}"
    for step in reversed(story.history):
        yield f"  {changes.stamp(step.event, step.at, step.type, step.actor)}"
        yield from (f"      {line}" for line in changes.lines_of(step.change, clipped=False))


def _origin(line: Line) -> str:
    turns = f", turn{'s' * (len(line.turns) > 1)} {', '.join(map(str, line.turns))}" if line.turns else ""
    return f"session {line.session}{turns}" if line.session else ""


def _annotated(lines: Sequence[Line]) -> Iterator[str]:
    def author(line: Line) -> str:
        return terminal.safe(":".join(filter(None, (line.actor.kind, line.actor.host))))

    width = max(len(author(line)) for line in lines)
    for n, (topic, group) in enumerate(groupby(lines, lambda line: line.topic)):
        if topic or n:
            yield "\n" * bool(n) + paint(f"## {topic or '(no topic)'}", "bold")
        for line in group:
            by = paint(author(line).ljust(width), "cyan" if line.actor.kind == "model" else "blue")
            text = terminal.safe(line.text or GONE).replace("\n", "\n" + " " * (width + 30))
            yield f"{short(line.id)}  {paint(local(line.at), 'dim')}  {by}  {text}"


def _traced(found: Trace) -> Iterator[str]:
    for n, visit in enumerate(found.sessions):
        host = f" ({visit.host})" if visit.host else ""
        yield "\n" * bool(n) + paint(f"Session {visit.session or '(unknown)'}{host}", "bold")
        yield "  Was served:" if visit.served else "  Was served nothing."
        for given in visit.served:
            yield f"    {paint(local(given.at), 'dim')}  {short(given.id)}  {terminal.safe(changes.clip(given.text))}"
        yield f"  Wrote{' afterwards' * bool(found.item)}{':' if visit.wrote else ' nothing.'}"
        yield from (f"    {line}" for event in visit.wrote for line in changes.brief(event, 20))
