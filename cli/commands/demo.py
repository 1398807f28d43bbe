"""demo."""

import io
import os
import shlex
import sys
import tempfile
from contextlib import redirect_stderr
from pathlib import Path
from typing import Annotated

import typer

from lorelog import switch
from lorelog.cli import app, terminal
from lorelog.cli.terminal import paint
from lorelog.engine.errors import InvalidInput


def demo(
    keep: Annotated[Path | None, typer.Option(metavar="DIR", help="Keep the store in this new folder.")] = None,
) -> None:
    """Tour ten days of a project's memory, in a temporary store."""
    from lorelog.demo import build

    if keep and keep.exists() and any(keep.iterdir()):
        raise InvalidInput(f"{keep} is not empty", "Name a new folder.")
    with tempfile.TemporaryDirectory(prefix="lorelog-demo-") as temporary:
        folder = (keep or Path(temporary)).resolve()
        os.environ["LORELOG_HOME"] = str(folder / "home")
        for name in switch.VARIABLES:  # they speak of the user's memory, and this is not it
            os.environ.pop(name, None)
        story, sys.stdin = build(folder), io.StringIO()  # no command of the tour stops to ask
        tour = {
            "Three agents have worked on a web shop for ten days. What one found out, any can find.": [
                ["search", "is it safe to retry a refund?", "--limit", "1"]
            ],
            "This is what an agent is given with its first prompt.": [["context", "add a parcel limit to shipping"]],
            "A dream promoted four facts from the journals. Code checked its plan, and held back an invention.": [
                ["review"]
            ],
            "One note looks wrong. Who wrote it, and who has acted on it?": [
                ["blame", story.planted[:8]],
                ["trace", story.planted[:8]],
            ],
            "Take back all that session wrote. The past stays open to questions.": [
                ["revert", "--session", story.session],
                ["search", "node version in CI", "--limit", "1", "--at", "8d"],
                ["search", "node version in CI", "--limit", "1"],
            ],
            "A customer's name should never have been saved. Erase it everywhere, and the log still verifies.": [
                ["purge", "--matching", story.private, "--yes"],
                ["verify"],
            ],
        }
        for caption, commands in tour.items():
            print(paint(f"# {caption}", "bold"))
            for command in commands:
                print(paint(f"$ lorelog {shlex.join(command)}", "green"))
                with redirect_stderr(sys.stdout):
                    app.build(completion=False)(["-C", str(folder / "project"), *command], standalone_mode=False)
                print()
    if keep:
        where = [shlex.quote(str(folder / name)) for name in ("home", "project")]
        print(terminal.safe(f"Look around: LORELOG_HOME={where[0]} lorelog -C {where[1]} browse"))
    else:
        print("That store is gone now. `lorelog demo --keep DIR` keeps it, and `lorelog install` starts your own.")
