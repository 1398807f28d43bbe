"""replay, revert and undo."""

from pathlib import Path
from typing import Annotated

import typer

from lorelog.cli import changes, terminal
from lorelog.cli.terminal import (
    SHOWN,
    DryRun,
    Global,
    Json,
    NeedlessGlobal,
    NeedlessYes,
    open_memory,
    plural,
    print_json,
    print_lines,
    tell,
)
from lorelog.history.replaying import Replaying
from lorelog.history.reverting import Reverted, Reverting


def replay(
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Write MEMORY.md and journal/ here.")] = None,
    to: Annotated[str | None, typer.Option(metavar="WHEN", help="Stop at this moment. By default, now.")] = None,
    step: Annotated[bool, typer.Option("--step", help="Walk through the events, with the diff of each.")] = False,
    global_: Global = False,
    json: Json = False,
) -> None:
    """Write the files of any moment from the log alone, or walk through its events."""
    if not out and not step:
        raise typer.BadParameter("give --out DIR, --step, or both.")
    memory, scope = open_memory(Replaying), terminal.scope_of(global_)
    if step and json:
        print_json(list(memory.steps(to=to, scope=scope)))
    for event in memory.steps(to=to, scope=scope) if step and not json else ():
        print_lines([*changes.whole(event), ""])
        if terminal.interactive():
            if out:
                memory.replay(out, to=event.id, scope=scope)
            if typer.prompt("Enter for the next event, q to stop", "", show_default=False, err=True).strip() == "q":
                return
    if out:
        written = memory.replay(out, to=to, scope=scope)
        if not json:
            print(f"Wrote {plural(len(written), 'file')} to {terminal.safe(str(out))}")
        elif not step:
            print_json({"files": written})


def revert(
    events: Annotated[list[str] | None, typer.Argument(metavar="[EVENT]...", help="From `lorelog log`.")] = None,
    session: Annotated[str | None, typer.Option(metavar="ID", help="All that this agent session wrote.")] = None,
    dry_run: DryRun = False,
    global_: NeedlessGlobal = False,
    yes: NeedlessYes = False,
    json: Json = False,
) -> None:
    """Take back events, as far as their results are still current. This is itself an event, and can be undone."""
    if not events and session is None:
        raise typer.BadParameter("give events, or --session ID.")
    _report(open_memory(Reverting).revert(*events or (), session=session, dry_run=dry_run), "revert", "Reverted", json)


def undo(dry_run: DryRun = False, global_: Global = False, yes: NeedlessYes = False, json: Json = False) -> None:
    """Take back the last operation. Run it again to go further back."""
    done = open_memory(Reverting).undo(scope=terminal.only(global_), dry_run=dry_run)
    _report(done, "undo", "Undid", json)
    if done.events and not json:
        tell(f"To do it again: lorelog revert {done.events[0][: terminal.ID_DIGITS]}")


def _report(done: Reverted, verb: str, past: str, json: bool) -> None:
    if json:
        print_json(done)
        return
    print_lines(
        f"{past if done.events else f'Would {verb}'} {changes.headline(event)}" for event in done.reverts[:SHOWN]
    )
    print_lines(changes.diff(done.changes[:SHOWN]))
    if done.changed > SHOWN:
        print(f"and {plural(done.changed - SHOWN, 'more change')}")
    if done.left:
        print(f"\n{terminal.paint('Left as it is', 'bold')}")
        for left in done.left:
            print(terminal.row(left.id, f"{changes.clip(left.text)}  ({left.reason})", "  "))
