"""install and uninstall."""

import os
import shutil
from collections.abc import Callable, Sequence
from functools import partial
from typing import Annotated

import typer

from lorelog import settings, switch
from lorelog.cli import terminal
from lorelog.cli.hosts import catalog, wiring
from lorelog.cli.hosts.catalog import Host
from lorelog.cli.hosts.checkup import APPROVAL
from lorelog.cli.hosts.edits import Edit
from lorelog.cli.terminal import DryRun, Json, Yes, plural, tell
from lorelog.engine.errors import LorelogError, NotFound
from lorelog.store.home import default_home
from lorelog.transfer import Transfer

Hosts = Annotated[list[str] | None, typer.Argument(metavar="[HOST]...", help="claude, codex, grok or gemini.")]
_Plans = dict[str, Callable[[], list[Edit]]]


def install(
    hosts: Hosts = None,
    model: Annotated[
        str | None, typer.Option(metavar="HOST", help="Let this host write flushes and dreams, on your account.")
    ] = None,
    import_: Annotated[bool, typer.Option("--import/--no-import", help="Offer to import the hosts' memory.")] = True,
    dry_run: DryRun = False,
    yes: Yes = False,
    json: Json = False,
) -> None:
    """Give your coding agents this memory: add hooks and the MCP server to the hosts named, or to all found."""
    memory, command = terminal.open_memory(Transfer), wiring.own_command()
    chosen = [host for host in catalog.hosts(hosts) if hosts or host.present]
    if not chosen:
        raise NotFound("No coding agent was found", "Install one, or name it: lorelog install claude")
    provider = catalog.hosts([model])[0].name if model else None
    config = memory.home / settings.CONFIG
    plans: _Plans = {host.name: partial(wiring.plan, host, command) for host in chosen}
    plans["lorelog"] = partial(wiring.plan_settings, config, provider)
    tell(f"Hosts will run {command}")
    changed, failed = _carry_out(plans, "+", dry_run, yes)
    wired = [host for host in chosen if host.name not in failed]
    imported = 0
    if not dry_run:
        if import_ and not switch.veto(os.environ):
            imported = sum(_offer_import(memory, host, yes) for host in wired)
        if memory.settings.memory.model.provider == "none" and (agreed := _offer_model(wired, yes)):
            for edit in wiring.plan_settings(config, agreed):
                edit.apply(memory.home)
    approval = any(host.name == "codex" and (dry_run or wiring.awaits_approval(host)) for host in wired)
    if json:
        names, provider = [host.name for host in wired], memory.settings.memory.model.provider
        report = {"hosts": names, "changed": changed, "failed": failed, "imported": imported, "model": provider}
        terminal.print_json(report | {"awaits_approval": approval, "dry_run": dry_run})
    elif wired and not dry_run and "lorelog" not in failed:
        print(f"Memory is on for {', '.join(host.title for host in wired)}. It starts with their next session.")
    if approval:
        (tell if json else print)(f"{APPROVAL.problem}. {APPROVAL.fix}")
    if vetoed := switch.veto(os.environ):
        tell(f"It stays off wherever {vetoed.decided_by}, as in this shell.")
    raise typer.Exit(bool(failed))


def uninstall(hosts: Hosts = None, dry_run: DryRun = False, yes: Yes = False, json: Json = False) -> None:
    """Take Lorelog out of the hosts' settings. The memory is kept."""
    plans: _Plans = {host.name: partial(wiring.plan, host, None) for host in catalog.hosts(hosts)}
    changed, failed = _carry_out(plans, "-", dry_run, yes)
    if json:
        terminal.print_json({"changed": changed, "failed": failed, "dry_run": dry_run})
    elif not dry_run:
        print(f"Took Lorelog out of {plural(len(changed), 'file')}. The memory is kept.")
    raise typer.Exit(bool(failed))


def _carry_out(plans: _Plans, sign: str, dry_run: bool, yes: bool) -> tuple[list[str], dict[str, str]]:
    """Show the edits, ask, and make them. Returns the files, and for each plan that failed the reason."""
    failed: dict[str, str] = {}

    def each_edit(act: Callable[[Edit], None]) -> list[str]:
        done = []
        for name in [name for name in plans if name not in failed]:
            try:
                for edit in plans[name]():
                    act(edit)
                    done.append(str(edit.path))
            except LorelogError as error:
                failed[name] = str(error)
                tell(f"error: {error}")
        return done

    files = each_edit(lambda edit: tell(f"{edit.path}\n  {sign} {edit.what}"))
    if not files or dry_run:
        return files, failed
    terminal.confirm(f"Change {plural(len(files), 'file')}?", yes, default=True)
    # Planned anew, since a running host may have saved its settings meanwhile.
    return each_edit(lambda edit: edit.apply(default_home().expanduser())), failed


def _offer_import(memory: Transfer, host: Host, yes: bool) -> int:
    try:
        found = memory.import_from(host.name, dry_run=True)
        what = f"{plural(found.added, 'item')} of {host.title}'s own memory"
        if not found.added or not (yes or _agrees(f"Import {what}?", default=True)):
            return 0
        added = memory.import_from(host.name).added
    except LorelogError as error:
        tell(f"The memory of {host.title} was not imported. {error}")
        return 0
    tell(f"Imported {what}. `lorelog undo` takes that back.")
    return added


def _offer_model(hosts: Sequence[Host], yes: bool) -> str | None:
    """Only an answer to this very question, or --model, agrees to spending."""
    for host in hosts:
        question = f"Let {host.title} write flushes and dreams in the background? This uses your account with it."
        if not yes and shutil.which(host.name) and _agrees(question, default=False):
            return host.name
    tell("No model is called: flush and dream go by built-in rules. `lorelog install --model HOST` changes that.")
    return None


def _agrees(question: str, *, default: bool) -> bool:
    return terminal.interactive() and typer.confirm(question, default=default, err=True)
