"""sync and link."""

from collections.abc import Iterator
from typing import Annotated

import typer

from lorelog import settings
from lorelog.cli import terminal
from lorelog.cli.terminal import Json, Yes, open_memory, paint, plural, print_json, safe, tell
from lorelog.syncing import OwnOrigin, Synced, Syncing


def sync(
    remote: Annotated[
        str | None, typer.Argument(help="The address or path of a private git repository. It is used from then on.")
    ] = None,
    project: Annotated[
        list[str] | None, typer.Option(metavar="P", help="Only this project, by path, address or name. Repeatable.")
    ] = None,
    global_: Annotated[bool, typer.Option("--global", help="Only the global scope, and any --project.")] = False,
    all_: Annotated[bool, typer.Option("--all", help="Every scope, whatever was chosen before.")] = False,
    auto: Annotated[
        bool | None, typer.Option("--auto/--no-auto", help="Also sync as agent sessions start and end, or stop that.")
    ] = None,
    repair: Annotated[bool, typer.Option("--repair", help="Replace what is damaged on the remote.")] = False,
    yes: Annotated[bool, typer.Option("-y", "--yes", help="Agree to use the project's own origin.")] = False,
    json: Json = False,
) -> None:
    """Exchange memory with your other machines, through a git remote. Scopes chosen with REMOTE are remembered."""
    memory = open_memory(Syncing)
    chosen = [*(_from_here(name) for name in project or ()), *["global"] * global_]
    if all_ and chosen:
        raise typer.BadParameter("give --all, or --project and --global, but not both.")
    only = chosen if chosen or all_ else None
    if auto is False:  # which must work offline too
        settings.store(memory.home, {"memory.sync.auto": False})
        tell("Automatic sync is off.")
        if not (remote or chosen or all_ or repair or json):
            return
    try:
        done = memory.sync(remote, only=only, allow_origin=yes, repair=repair)
    except OwnOrigin as error:
        terminal.confirm(f"{error.problem}. Sync with it?", yes)
        done = memory.sync(remote, only=only, allow_origin=True, repair=repair)
    if auto:
        settings.store(memory.home, {"memory.sync.auto": True})
        tell("Automatic sync is on.")
    if done.only:
        tell(f"Only {' and '.join(done.only)}. `lorelog sync REMOTE --all` would cover every scope.")
    if json:
        print_json(done)
    else:
        terminal.print_lines(_told(done))


def _told(done: Synced) -> Iterator[str]:
    if not done.scopes:
        yield f"Up to date with {safe(done.remote)}: nothing came or went."
        return
    yield f"Received {plural(done.received, 'event')} and sent {done.sent:,}, with {safe(done.remote)}."
    for scope in done.scopes:
        yield f"  {paint(scope.project, 'bold')}"
        for way, counts in (("received", scope.received), ("sent", scope.sent)):
            if counts:
                yield safe(f"    {way} {', '.join(f'{count:,} {type}' for type, count in counts.items())}")
    for conflict in done.conflicts:
        yield f"Changed on both sides, in {safe(conflict.project)} (note {terminal.short(conflict.id)}):"
        yield from ("  - " + safe(text).replace("\n", "\n    ") for text in conflict.texts)
    if done.conflicts:
        yield "Every wording is kept until you choose: run `lorelog review` in that project."


def link(
    other: Annotated[
        str,
        typer.Argument(metavar="PROJECT", help="Its path, even a past one, its address, or the end of its name."),
    ],
    yes: Yes = False,
    json: Json = False,
) -> None:
    """Join another project's memory to this one's, after a rename or across machines."""
    memory, other = open_memory(Syncing), _from_here(other)
    if not yes and not (plan := memory.link(other, dry_run=True)).already:
        question = f"Join {plan.former} ({plural(plan.events, 'event')}) to {plan.project}? This cannot be undone."
        terminal.confirm(question, yes)
    done = memory.link(other)
    if json:
        print_json(done)
    elif done.already:
        print(safe(f"{done.former} is this project already."))
    else:
        print(safe(f"Linked {done.former} to {done.project}, with {plural(done.events, 'event')}."))


def _from_here(name: str) -> str:
    """A relative path starts from the folder that -C names."""
    path = terminal.directory / name
    return str(path.absolute()) if name.startswith(".") or (name and path.is_dir()) else name
