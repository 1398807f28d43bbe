"""The table of commands. Each is imported and built only when it is asked for."""

import os
import sys
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from lorelog.cli import terminal
from lorelog.engine.errors import LorelogError
from lorelog.workspace import explained

# For each panel of the help, its commands and the module in `commands/` that has each.
PANELS = {
    "Memory": {
        "remember": "notes", "search": "search", "list": "notes", "context": "context", "forget": "notes",
        "clear": "notes", "move": "notes", "edit": "files", "browse": "browse", "review": "review",
    },
    "Capture": {"flush": "capture", "dream": "dream", "import": "transfer", "export": "transfer"},
    "History": {
        "log": "history", "show": "history", "blame": "history", "diff": "history", "trace": "history",
        "replay": "rewind", "revert": "rewind", "undo": "rewind",
    },
    "Audit": {"audit": "audit", "sql": "audit", "verify": "upkeep", "rebuild": "upkeep", "purge": "upkeep"},
    "Set-up": {
        "demo": "demo", "install": "install", "uninstall": "install", "inspect": "setup", "session": "setup",
        "projects": "upkeep", "link": "sync", "sync": "sync", "watch": "files", "hook": "setup", "mcp": "setup",
    },
}  # fmt: skip
COMMANDS = {name: (panel, module) for panel, commands in PANELS.items() for name, module in commands.items()}

# Their text may begin with a dash, as in `lorelog search --force-with-lease`.
_TAKE_ANY_TEXT = ("search", "context", "remember", "hook")


class _Commands(TyperGroup):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.commands = dict.fromkeys(COMMANDS)  # type: ignore[assignment]  # for "did you mean"

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in COMMANDS:
            return None
        panel, name = COMMANDS[cmd_name]
        module = import_module(f"lorelog.cli.commands.{name}")
        single = typer.Typer(add_completion=False)
        settings = {"ignore_unknown_options": True, "help_option_names": ["--help"]}
        add = single.command(
            cmd_name, rich_help_panel=panel, context_settings=settings if cmd_name in _TAKE_ANY_TEXT else None
        )
        add(getattr(module, cmd_name, None) or getattr(module, f"{cmd_name}_"))
        return typer.main.get_command(single)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"lorelog {version('lorelog')}")
        raise typer.Exit


def _root(
    directory: Annotated[Path, typer.Option("-C", metavar="DIR", help="Act on the project in this folder.")] = Path(),
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    """Memory for coding agents, on an event log that you can audit, replay and undo."""
    terminal.directory = directory


def build(*, completion: bool = True) -> Any:
    app = typer.Typer(
        name="lorelog",
        cls=_Commands,
        callback=_root,
        no_args_is_help=True,
        add_completion=completion,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    return typer.main.get_command(app)


def run() -> None:
    lorelog = build(completion=not COMMANDS.keys() & sys.argv[1:4] or "_LORELOG_COMPLETE" in os.environ)
    try:
        try:
            lorelog(prog_name="lorelog")
        finally:
            _flush_results()
    except (LorelogError, OSError) as error:
        terminal.fail(error if isinstance(error, LorelogError) else explained(error))


def _flush_results() -> None:
    """Left to Python's exit, a full disk or a reader that has gone would end in a dump of the exception."""
    try:
        if sys.stdout and not sys.stdout.closed:
            sys.stdout.flush()
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):
            raise
