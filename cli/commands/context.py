"""context."""

from typing import Annotated

import typer

from lorelog.cli import terminal
from lorelog.cli.terminal import At, Json
from lorelog.recall import Recall

_MAX_PROMPT_BYTES = 16 * 1024 * 1024


def context(
    prompt: Annotated[list[str] | None, typer.Argument(help="A first prompt, or - to read it from stdin.")] = None,
    at: At = None,
    global_: Annotated[bool, typer.Option("--global", help="Only what comes from the global scope.")] = False,
    json: Json = False,
) -> None:
    """Print the block that an agent would be given: the standing notes, and the hits for a prompt."""
    text = terminal.read_stdin(_MAX_PROMPT_BYTES) if prompt == ["-"] else " ".join(prompt or ())
    found = terminal.open_memory(Recall).context(text, at=at, scope=terminal.only(global_))
    if json:
        terminal.print_json(found)
    elif found.text:
        print(found.text)
    else:
        terminal.tell("An agent would be given nothing.")
