"""flush."""

from pathlib import Path
from typing import Annotated

import typer

from lorelog.capture.flushing import Capture
from lorelog.cli import terminal
from lorelog.cli.terminal import Global, Json
from lorelog.engine.errors import InvalidInput
from lorelog.engine.items import MAX_TEXT_BYTES


def flush(
    transcript: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A host's transcript, or JSON Lines of role and content.")
    ] = None,
    text: Annotated[
        str | None, typer.Option("--text", metavar="TEXT", help="The agent's own notes, one a line, or - for stdin.")
    ] = None,
    session: Annotated[str | None, typer.Option(metavar="ID", help="The agent session that they belong to.")] = None,
    global_: Global = False,
    json: Json = False,
) -> None:
    """Save a conversation's decisions, conventions, fixes and findings in today's journal.

    With no option, it reads what is new in the running agent session.
    """
    if text is not None and transcript is not None:
        raise typer.BadParameter("give --transcript or --text, not both.")
    memory = terminal.open_memory(Capture)
    if text == "-":
        text = terminal.read_stdin(MAX_TEXT_BYTES)
    flushed = memory.flush(text, transcript=transcript, session=session, scope=terminal.scope_of(global_))
    if flushed.problem:
        raise InvalidInput(flushed.problem, "Nothing was saved; `lorelog remember` takes any text.")
    if json:
        terminal.print_json(flushed)
    else:
        terminal.print_lines(
            [*(terminal.row(line.id, line.text) for line in flushed.lines), terminal.safe(flushed.message)]
        )
