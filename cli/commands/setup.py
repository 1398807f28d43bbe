"""inspect, session, hook and mcp."""

from collections.abc import Iterator, Sequence
from enum import StrEnum
from typing import Annotated

import typer
from msgspec.structs import asdict

from lorelog.cli import terminal
from lorelog.cli.hosts import catalog
from lorelog.cli.hosts.checkup import Wired, examine
from lorelog.cli.terminal import Json, local, paint, plural, safe
from lorelog.status import Inspection, Status

SessionId = Annotated[
    str | None, typer.Option("--session", metavar="ID", help="An agent session other than the running one.")
]


class Setting(StrEnum):
    on = "on"
    off = "off"


def inspect(session: SessionId = None, json: Json = False) -> None:
    """Say whether agents get memory here and, if they do not remember, why not and how to fix it."""
    memory = terminal.open_memory(Status)
    found = memory.inspect(session)
    hosts = [examine(host, memory.home) for host in catalog.hosts()]
    found.problems += [problem for host in hosts for problem in host.problems]
    if json:
        terminal.print_json(asdict(found) | {"hosts": hosts})
        return
    terminal.print_lines(f"{paint(f'{label:<13}', 'bold')}{safe(text)}" for label, text in _facts(found, hosts))
    for each in found.problems:
        print(f"\n{paint(each.problem, 'yellow')}.\n  {safe(each.fix)}")
    if not found.problems:
        print(f"\n{paint('No problem found.', 'green')}")


def _facts(found: Inspection, hosts: Sequence[Wired]) -> Iterator[tuple[str, str]]:
    yield "Memory", f"{'on' if found.enabled else 'off'}, by rule {found.rule}: {found.decided_by}"
    if found.session:
        yield "Session", found.session
    yield "Project", found.project
    yield "Folder", str(found.path)
    counts = (found.notes, "note"), (found.journal_lines, "journal line"), (found.global_notes, "global note")
    yield "Holds", ", ".join(plural(*count) for count in counts)
    yield "Reviews", f"{found.pending_reviews} pending"
    yield "Model", found.model
    if dream := found.dream:
        yield "Next dream", "due now" if dream.due else dream.reason
    for host in hosts:
        yield host.host, host.state + (f", last heard {local(host.last_hook)}" if host.last_hook else "")
    heard, failure = found.last_hook, found.last_failure
    yield "Last hook", f"{heard.event} from {heard.host}, {local(heard.at)}" if heard else "none"
    yield "Last failure", f"in {failure.task}, {local(failure.at)}: {failure.problem}" if failure else "none"


def session(
    setting: Annotated[Setting, typer.Argument(help="While off, nothing is served and no turn is ever captured.")],
    session: SessionId = None,
    json: Json = False,
) -> None:
    """Switch memory on or off for the running agent session. The settings are not changed."""
    state = terminal.open_memory(Status).toggle(setting == Setting.on, session)
    if json:
        terminal.print_json({"session": state.id, "host": state.host, "enabled": state.toggle})
    else:
        print(f"Memory is {setting} for the {state.host or 'agent'} session {safe(state.id)}.")
    if not state.began:
        terminal.tell("No hook has come from that session yet. Check the id with `lorelog inspect`.")


def hook(ignored: Annotated[list[str] | None, typer.Argument(hidden=True)] = None) -> None:
    """Answer a host's hook, whose JSON comes on stdin. Hosts call this; it always exits 0."""
    from lorelog.cli.hook import main

    main(ignored or [])


def mcp() -> None:
    """Serve the memory tools over MCP on stdin and stdout. Hosts call this."""
    from lorelog.cli.mcp.server import build

    build(terminal.directory).run()
