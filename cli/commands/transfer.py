"""import and export."""

from pathlib import Path
from typing import Annotated

import typer

from lorelog.cli import terminal
from lorelog.cli.terminal import Global, Json, open_memory, plural, print_json
from lorelog.transfer import Transfer


def import_(
    path: Annotated[Path, typer.Argument(help="A JSON Lines file.")],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Count what would be added, and change nothing.")] = False,
    global_: Global = False,
    json: Json = False,
) -> None:
    """Add notes and journals from a file."""
    done = open_memory(Transfer).import_path(path, scope=terminal.scope_of(global_), dry_run=dry_run)
    if json:
        print_json(done)
    else:
        print(f"Imported {plural(done.notes, 'note')} and {plural(done.journal_lines, 'journal line')}.")
