"""review."""

import os
import shlex
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

import typer

from lorelog.cli import terminal
from lorelog.cli.terminal import ID_DIGITS, Global, Json, open_memory, paint, plural, print_json, row, tell
from lorelog.engine.errors import InvalidInput, NotFound
from lorelog.engine.items import MAX_TEXT_BYTES
from lorelog.reviewing import Proposal, Reviewed, Reviewing

_SOURCES_SHOWN = 3


def review(
    accept: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Carry out a proposal, or confirm a model's note.")
    ] = None,
    reject: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Turn down a proposal, or forget a model's note.")
    ] = None,
    text: Annotated[
        str | None, typer.Option("--text", metavar="TEXT", help="With one --accept: your own words; - reads stdin.")
    ] = None,
    global_: Global = False,
    json: Json = False,
) -> None:
    """Accept, edit or reject what waits: a dream's held operations and a model's notes. At a terminal it asks."""
    if text is not None and len(accept or ()) != 1:
        raise typer.BadParameter("--text goes with exactly one --accept ID.")
    memory = open_memory(Reviewing)
    if accept or reject:
        _settle(memory, accept or (), reject or (), terminal.read_stdin(MAX_TEXT_BYTES) if text == "-" else text, json)
        return
    waiting = memory.reviews(terminal.only(global_))
    if json:
        print_json(waiting)
    elif not waiting:
        tell("Nothing waits for review.")
    elif terminal.interactive() and sys.stdout.isatty():
        _go_through(memory, global_)
    else:
        terminal.print_lines(line for proposal in waiting for line in (*_lines(proposal), ""))
        tell(f"{plural(len(waiting), 'proposal')}. Settle each with `lorelog review --accept ID` or `--reject ID`.")


def _settle(memory: Reviewing, accept: Sequence[str], reject: Sequence[str], text: str | None, json: bool) -> None:
    """What was settled before a failure is still told."""
    settled: list[Reviewed] = []
    try:
        settled.extend(memory.accept(id, text) for id in accept)
        settled.extend(map(memory.reject, reject))
    finally:
        if not json:
            terminal.print_lines(map(_told, settled))
        elif settled:
            print_json(settled)


def _go_through(memory: Reviewing, global_: bool) -> None:
    """Each is read anew, since settling one can put another out of date."""
    passed: set[str] = set()
    while left := [each for each in memory.reviews(terminal.only(global_)) if each.id not in passed]:
        proposal = left[0]
        terminal.print_lines(_lines(proposal))
        question = f"{len(left)} left. [a]ccept, [e]dit, [r]eject, [s]kip or [q]uit?"
        while (choice := typer.prompt(question, "s", err=True).strip().lower()[:1]) not in tuple("aersq"):
            tell("Type a, e, r, s or q.")
        try:
            if choice == "q":
                return
            if choice == "s":
                passed.add(proposal.id)
            elif choice == "r":
                print(_told(memory.reject(proposal.id)))
            else:
                print(_told(memory.accept(proposal.id, _edited(proposal) if choice == "e" else None)))
        except (InvalidInput, NotFound, ValueError) as error:
            tell(str(error))
        print()


def _edited(proposal: Proposal) -> str:
    """The text as the user leaves it in their editor, or with none set, as they type it."""
    editor = shlex.split(os.environ.get("VISUAL") or os.environ.get("EDITOR") or "", posix=os.name != "nt")
    if not editor:
        return str(typer.prompt("Your text", err=True))
    import subprocess
    import tempfile

    with tempfile.TemporaryDirectory(prefix="lorelog-") as folder:
        path = Path(folder, "note.md")
        path.write_text(proposal.text or "\n".join(note.text for note in proposal.replaces), encoding="utf-8")
        if subprocess.run([*editor, path]).returncode:
            raise InvalidInput("The editor failed, so nothing was changed", "Choose again.")
        return path.read_text(encoding="utf-8-sig").strip()


def _lines(proposal: Proposal) -> Iterator[str]:
    where = " (global)" if proposal.scope == "global" else ""
    yield row(proposal.id, f"{proposal.reason}{where}")
    changes = [("-", "red", note.topic, note.text) for note in proposal.replaces]
    for sign, colour, topic, text in changes + [("+", "green", proposal.topic, proposal.text)] * bool(proposal.text):
        yield from (paint(f"  {sign} {line}", colour) for line in (f"[{topic}] {text}" if topic else text).split("\n"))
    yield from (row(source.id, source.text, "  from ") for source in proposal.sources[:_SOURCES_SHOWN])
    if proposal.outdated:
        yield paint(f"  Out of date: {proposal.outdated}. Edit it or reject it.", "yellow")


def _told(settled: Reviewed) -> str:
    note = f" as {settled.note[:ID_DIGITS]}" if settled.note and settled.note != settled.id else ""
    return f"{settled.result.capitalize()} {settled.id[:ID_DIGITS]}{note}."
