"""verify, rebuild, purge and projects."""

from typing import TYPE_CHECKING, Annotated

import typer

from lorelog.cli import terminal
from lorelog.cli.terminal import (
    DryRun,
    Global,
    Json,
    NeedlessGlobal,
    NeedlessYes,
    Yes,
    open_memory,
    paint,
    plural,
    print_json,
    row,
    safe,
    tell,
)
from lorelog.engine.errors import DamagedLog
from lorelog.maintenance import Maintenance
from lorelog.store.verification import UNREAD

if TYPE_CHECKING:
    from lorelog.erasing import Purged


def verify(
    expect: Annotated[str | None, typer.Option(metavar="HASH", help="Fail unless the log has this event.")] = None,
    repair: Annotated[bool, typer.Option("--repair", help="Set damage aside, record the gap, and go on.")] = False,
    log_only: Annotated[bool, typer.Option("--log-only", help="Do not compare the projections.")] = False,
    global_: Global = False,
    yes: NeedlessYes = False,
    json: Json = False,
) -> None:
    """Check every log in the store, and compare the index and the files with a replay."""
    done = open_memory(Maintenance).verify(
        expect=expect, repair=repair, log_only=log_only, scope=terminal.only(global_)
    )
    if json:
        print_json(done)
    else:
        terminal.print_lines(f"{paint('repaired', 'yellow')} {safe(str(problem))}" for problem in done.repaired)
        terminal.print_lines(f"{paint('problem', 'red')} {safe(str(problem))}" for problem in done.problems)
        if done.ok:
            print(f"{paint('OK', 'green')}: {plural(done.events, 'event')} verified")
            terminal.print_lines(f"  {head}  {safe(name)}" for name, heads in done.heads.items() for head in heads)
    if done.repaired:
        tell("What could not be kept lies in the scope's set-aside folder.")
    if not done.ok:
        hint = "`lorelog verify --repair` sets damage aside, and goes on with every intact event."
        if done.problems[0].what == UNREAD:
            hint = "Correct that file. The log is sound."
        elif repair or done.problems[0].what.startswith("no log has"):
            hint = "Bring the store back from a backup, or from another machine with `lorelog sync`."
        raise DamagedLog(f"Found {plural(len(done.problems), 'problem')}, first at {done.problems[0]}", hint)


def rebuild(global_: Global = False, json: Json = False) -> None:
    """Make the index, MEMORY.md and the journals anew from the log."""
    done = open_memory(Maintenance).rebuild(terminal.only(global_))
    if json:
        print_json(done)
    elif not done:
        tell("There is nothing to rebuild.")
    for scope in () if json else done:
        print(f"Rebuilt {safe(str(scope.path))}: {plural(scope.items, 'item')} from {plural(scope.events, 'event')}")


def purge(
    ids: Annotated[list[str] | None, typer.Argument(metavar="[ID]...", help="Items, current or not.")] = None,
    matching: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Erase this text everywhere. The rest of each note survives.")
    ] = None,
    dry_run: DryRun = False,
    global_: NeedlessGlobal = False,
    yes: Yes = False,
    json: Json = False,
) -> None:
    """Erase text from every file of the store, history included. This cannot be undone."""
    from lorelog.erasing import Erasing

    if not ids and matching is None:
        raise typer.BadParameter("give ids, or --matching TEXT.")
    memory = open_memory(Erasing)
    if dry_run or not yes:
        done = memory.purge(*ids or (), matching=matching, dry_run=True)
        terminal.preview([(item.id, item.text, item.store, item.becomes) for item in done.items])
        if done.parts and not dry_run:
            terminal.confirm(f"Erase {_amount(done)} for good? This cannot be undone.", yes)
    if not dry_run:
        done = memory.purge(*ids or (), matching=matching)
    if json:  # without the text, which a script or an agent's transcript would only keep anew
        items = [{"id": item.id, "store": item.store, "new_id": item.new_id} for item in done.items]
        print_json({"items": items, "parts": done.parts, "events": done.events})
    elif done.parts:
        print(f"{'Would erase' if dry_run else 'Erased'} {_amount(done)}.")
        for item in done.items[: terminal.SHOWN]:
            if item.new_id and item.becomes and not dry_run:
                print(row(item.new_id, item.becomes, "  "), paint(f"(what is left of {item.id[:8]})", "dim"))
    else:
        print("Nothing in the store holds that.")
    if done.events:
        tell("Other machines follow when they sync. Agents' own transcripts are out of reach.")


def _amount(done: "Purged") -> str:
    ids = {item.id for item in done.items}  # a moved note has a past in both scopes
    return f"{plural(len(ids), 'item')} ({plural(done.parts, 'stored part')})"


def projects(json: Json = False) -> None:
    """List the projects that have a memory."""
    found = open_memory(Maintenance).projects()
    if json:
        print_json(found)
    elif not found:
        tell("No project has a memory yet.")
    for known in () if json else found:
        print(f"{'*' if known.current else ' '} {paint(known.project or known.path.name, 'bold')}")
        changed = f", last changed {terminal.local(known.last_at)}" if known.last_at else ""
        size = f"{plural(known.notes, 'note')}, {plural(known.journal_lines, 'journal line')}{changed}"
        print(f"    {safe(known.problem or size)}\n    {paint(str(known.path), 'dim')}")
