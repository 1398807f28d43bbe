"""import and export."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from shutil import copyfileobj
from tempfile import TemporaryDirectory
from typing import Annotated, Literal

import msgspec
import typer
from msgspec.structs import replace

from lorelog.cli import terminal
from lorelog.cli.terminal import DryRun, Global, Json, NeedlessYes, open_memory, plural, print_json, tell
from lorelog.engine.errors import InvalidInput
from lorelog.transfer import Exported, Format, Imported, Transfer

_SUFFIXES = {"jsonl": ".jsonl", "markdown": ".md", "parquet": ".parquet"}


def import_(
    path: Annotated[
        Path | None, typer.Argument(help="A Markdown file or folder, JSON Lines or Parquet, or - for stdin.")
    ] = None,
    host: Annotated[
        Literal["grok", "claude", "codex", "gemini"] | None,
        typer.Option("--from", help="This host's own memory of the project, and its global memory."),
    ] = None,
    dry_run: DryRun = False,
    revive: Annotated[bool, typer.Option("--revive", help="Also add what was forgotten or cleared earlier.")] = False,
    global_: Global = False,
    yes: NeedlessYes = False,
    json: Json = False,
) -> None:
    """Add notes and journals from files or from another tool. Repeating it adds nothing, and undo takes it back."""
    if (path is None) == (host is None):
        raise typer.BadParameter("give either PATH or --from HOST.")
    transfer, scope = open_memory(Transfer), terminal.scope_of(global_)
    if path is None:
        done = transfer.import_from(str(host), scope=terminal.only(global_), dry_run=dry_run, revive=revive)
    elif str(path) == "-" or path.is_fifo():
        with _spooled(path) as copy:
            done = transfer.import_path(copy, scope=scope, dry_run=dry_run, revive=revive)
        done = replace(done, files=(Path(copy.name),))
    else:
        done = transfer.import_path(path, scope=scope, dry_run=dry_run, revive=revive)
    if json:
        print_json(done)
    elif not done.files:
        print(f"Found no {host} memory for this project. If it lies elsewhere, import its folder by path.")
    else:
        _report(done)


@contextmanager
def _spooled(pipe: Path) -> Iterator[Path]:
    """A file with what a pipe holds, since an import reads twice. Errors call it `stdin`."""
    with TemporaryDirectory() as folder:
        with open(copy := Path(folder, "stdin"), "wb") as file, open(pipe if pipe.is_fifo() else 0, "rb") as source:
            copyfileobj(source, file)
        try:
            yield copy
        except InvalidInput as error:
            raise InvalidInput(error.problem.replace(str(copy), copy.name), error.hint) from None


def _report(done: Imported) -> None:
    source = terminal.safe(str(done.files[0])) if len(done.files) == 1 else plural(len(done.files), "file")
    print(f"{'Would import' if done.dry_run else 'Imported'} {_amount(done)} from {source}.")
    if done.dry_run and len(done.files) > 1:
        terminal.print_lines(f"  {terminal.safe(str(file))}" for file in done.files)
    if done.present:
        print(f"Already in memory: {done.present:,}.")
    if done.forgotten:
        print(f"Left out because they were forgotten: {done.forgotten:,}. --revive adds them.")
    if done.events:
        tell("`lorelog undo` takes it back.")


def export(
    path: Annotated[Path | None, typer.Argument(hidden=True)] = None,
    format: Annotated[Format | None, typer.Option(help="By default what the name of --out suggests, or jsonl.")] = None,
    out: Annotated[
        Path | None, typer.Option("-o", "--out", help="A file, or a new folder for Markdown. By default stdout.")
    ] = None,
    global_: Global = False,
    json: Json = False,
) -> None:
    """Write out the current notes and journals, in a form that import reads back."""
    transfer, scope, out = open_memory(Transfer), terminal.scope_of(global_), out or path
    if out and str(out) != "-":
        done = transfer.export(out, format=format, scope=scope)
        if json:
            print_json(done)
        else:
            print(f"Exported {_amount(done)} to {terminal.safe(str(done.path))}")
        return
    if format == "parquet" and sys.stdout.isatty():
        raise typer.BadParameter("Parquet cannot be shown at a terminal: give --out FILE.")
    if json and format not in (None, "jsonl"):
        raise typer.BadParameter(f"with --format {format}, --json reports on a file: give --out.")
    with TemporaryDirectory() as folder:  # so that a slow reader of stdout keeps no writer waiting
        done = transfer.export(Path(folder, f"export{_SUFFIXES[format or 'jsonl']}"), scope=scope)
        with open(done.path, "rb") as file:
            if json:
                print_json([msgspec.Raw(line.rstrip(b"\n")) for line in file])
            elif sys.stdout.isatty():
                sys.stdout.writelines(terminal.safe(line.decode()) for line in file)
            else:
                copyfileobj(file, sys.stdout.buffer)


def _amount(done: Imported | Exported) -> str:
    return f"{plural(done.notes, 'note')} and {plural(done.journal_lines, 'journal line')}"
