"""dream."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from lorelog.cli import terminal
from lorelog.cli.terminal import Global, Json, open_memory, paint, print_json, tell
from lorelog.dreaming import Dreaming
from lorelog.engine.errors import InvalidInput

_SHOWN = 200  # lines of a dream that was applied; a dry run shows them all
_COLOURS = {"@": "cyan", "+": "green", "-": "red", " ": "dim"}


def dream(
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the diff and change nothing.")] = False,
    if_due: Annotated[bool, typer.Option("--if-due", help="Only if enough hours and sessions have passed.")] = False,
    no_model: Annotated[bool, typer.Option("--no-model", help="Use the built-in rules, whatever is set.")] = False,
    material: Annotated[
        bool, typer.Option("--material", help="Print what a model would be shown, for an agent to answer.")
    ] = False,
    plan: Annotated[
        str | None, typer.Option(metavar="FILE", help="Check and apply an agent's plan; - reads stdin.")
    ] = None,
    global_: Global = False,
    json: Json = False,
) -> None:
    """Tidy memory: merge duplicates, file notes under topics, promote lasting facts. Undo takes it back."""
    if material + no_model + (plan is not None) > 1:
        raise typer.BadParameter("give only one of --material, --plan and --no-model.")
    memory, scope = open_memory(Dreaming), terminal.scope_of(global_)
    if material:
        found = memory.dream_material(scope)
        if json:
            print_json(found)
        else:
            print(terminal.safe(found.prompt), end="")
            tell("Hand the answer to `lorelog dream --plan -`." if found.items else "Nothing is remembered yet.")
        return
    answer = None if plan is None else _read(plan)
    dreamed = memory.dream(dry_run=dry_run, if_due=if_due, plan=answer, scope=scope, use_model=not no_model)
    if json:
        print_json(dreamed)
        return
    terminal.print_lines(_painted(dreamed.diff, None if dry_run else _SHOWN))
    print(dreamed.summary)
    if dreamed.applied and not dry_run:
        tell("`lorelog undo` takes it back.")
    if dreamed.held and not dry_run:
        tell("`lorelog review` settles what is held.")


def _painted(diff: str, most: int | None) -> Iterator[str]:
    lines = diff.split("\n")[:-1]
    yield from (paint(line, _COLOURS.get(line[:1], "dim")) for line in lines[:most])
    if most and len(lines) > most:
        yield f"... and {len(lines) - most:,} more lines"


def _read(name: str) -> str:
    from lorelog.engine.dream.plan import MAX_PLAN_CHARS

    if name == "-":
        return terminal.read_stdin(MAX_PLAN_CHARS)
    try:
        with Path(name).expanduser().open(encoding="utf-8-sig") as file:
            return file.read(MAX_PLAN_CHARS + 1)
    except UnicodeDecodeError:
        raise InvalidInput(f"{name} is not UTF-8 text", "Save it as UTF-8.") from None
    except OSError as error:
        hint = "Name a file that holds the plan, or pipe it to --plan -."
        raise InvalidInput(f"Cannot read {name[:200]}: {error.strerror}", hint) from None
