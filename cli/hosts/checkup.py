"""How each host is wired, and what would keep it from remembering."""

import os
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from msgspec import Struct

from lorelog import sessions
from lorelog.cli.hosts import wiring
from lorelog.cli.hosts.catalog import Host
from lorelog.engine.errors import LorelogError
from lorelog.status import Problem

APPROVAL = Problem("Codex skips hooks until you approve them", "Start Codex, type /hooks and approve Lorelog's.")


class Wired(Struct):
    """`state` is not found, not wired, incomplete, unreadable, awaiting approval or wired."""

    host: str
    state: str = "not found"
    command: str | None = None
    last_hook: datetime | None = None
    problems: list[Problem] = []


def examine(host: Host, home: Path) -> Wired:
    found = Wired(host.name)
    try:
        if host.present:
            found.problems += _problems(host, found)
    except LorelogError as error:
        found.state, found.problems = "unreadable", [Problem(error.problem, "Fix it, then run `lorelog install`.")]
    try:
        heard = sessions.latest_of(home, host.name)
    except LorelogError:  # the store's own inspection names it
        heard = None
    found.last_hook = heard.seen if heard else None
    return found


def _problems(host: Host, found: Wired) -> Iterator[Problem]:
    install, found.command = f"Run `lorelog install {host.name}`.", wiring.wired_command(host)
    if not wiring.plan(host, None):
        found.state = "not wired"
        yield Problem(f"{host.title} is not wired", install)
    elif not found.command or wiring.plan(host, found.command):
        found.state = "incomplete"
        yield Problem(f"{host.title} lacks some of Lorelog's hooks or its MCP server", install)
    elif not os.access(found.command, os.X_OK):
        found.state = "incomplete"
        yield Problem(f"{host.title} calls {found.command}, which is gone", install)
    elif wiring.awaits_approval(host):
        found.state = "awaiting approval"
        yield APPROVAL
    else:
        found.state = "wired"
    if setting := wiring.hooks_disabled(host):
        yield Problem(f"{host.title} runs no hooks at all", f"Remove {setting} from {host.hooks_file}.")
    if setting := wiring.server_disabled(host):
        yield Problem(f"{host.title} does not start Lorelog's tools", f"Remove {setting} from {host.servers_file}.")
