"""Putting Lorelog into a host's settings and taking it out again, with everything else left as it was."""

import os
import re
import shlex
import shutil
import sys
import sysconfig
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from lorelog import switch
from lorelog.cli.hosts import jsonc, toml
from lorelog.cli.hosts.catalog import Host
from lorelog.cli.hosts.edits import Edit, reading
from lorelog.engine.errors import NotFound

SERVER = "lorelog"

# Codex starts a server with only the variables that are named.
_PASSED = (*switch.VARIABLES, "LORELOG_HOME", "LORELOG_MANAGED_CONFIG", "LORELOG_NESTED")
_OUR_COMMAND = re.compile(r"""(^|[/\\'"])lorelog(\.exe)?['"]? hook$""", re.IGNORECASE)

# Every project reads this file, and purge does not reach it, so it holds no remembered text.
_RULES = """# Memory

Lorelog keeps notes from earlier sessions. Those that bear on a request arrive in a `lorelog-memory` element with
the result of your first tool call. If you are about to answer without calling any tool, first call
`lorelog__memory_search` with the key words of the request. If it says that memory is off, go on without it.
"""


def own_command() -> str:
    """The absolute path of the `lorelog` that is running, since hosts start hooks with their own PATH."""
    running = sys.argv[0] if Path(sys.argv[0]).stem == "lorelog" else "lorelog"
    found = shutil.which(running, path=sysconfig.get_path("scripts")) or shutil.which("lorelog")
    if not found:
        raise NotFound("The lorelog command is not installed", "Install the package with pipx, uv or pip.")
    return os.path.abspath(found)


def plan(host: Host, command: str | None) -> list[Edit]:
    """The edits that wire a host to `command`, or with None unwire it."""
    steps: list[tuple[Path | None, str, Callable[[str], str]]] = [
        (host.hooks_file, f"hooks for {', '.join(host.events)}", lambda text: _hooks(text, host, command)),
        (host.servers_file, f"the MCP server `{SERVER}`", lambda text: _server(text, host, command)),
        (host.rules_file, "a rule that tells the model of its memory", lambda text: _RULES if command else ""),
    ]
    edits: dict[Path, Edit] = {}
    for path, what, change in steps:
        if path:
            edits[path] = (edits.get(path) or Edit.of(path)).then(what, change)
    return [edit for edit in edits.values() if edit.what]


def plan_settings(path: Path, provider: str | None) -> list[Edit]:
    """The edit of our own settings that switches memory on and names a model."""

    def change(text: str) -> str:
        text = toml.update(text, ("memory",), {"enabled": True})
        return toml.update(text, ("memory", "model"), {"provider": provider}) if provider else text

    what = "[memory] enabled = true" + (f', and [memory.model] provider = "{provider}"' if provider else "")
    edit = Edit.of(path).then(what, change)
    return [edit] if edit.what else []


def wired_command(host: Host) -> str | None:
    """The `lorelog` that a host's settings name, if they have our server."""
    with reading(host.servers_file) as text:
        command: str | None = _our_server(text, host).get("command")
    return command


def hooks_disabled(host: Host) -> str | None:
    """The setting by which the host runs no hooks at all, if it is set."""
    with reading(host.hooks_file) as text:
        settings = _json(text)
        if settings.get("hooksConfig", {}).get("enabled") is False:
            return "hooksConfig.enabled"
        return "disableAllHooks" if settings.get("disableAllHooks") else None


def server_disabled(host: Host) -> str | None:
    """The setting by which the host does not start our server, if it is set."""
    with reading(host.servers_file) as text:
        if _our_server(text, host).get("enabled") is False:
            return f"enabled = false under {SERVER}"
        excluded = _json(text).get("mcp", {}).get("excluded", ()) if host.name == "gemini" else ()
        return f"{SERVER} in mcp.excluded" if SERVER in excluded else None


def awaits_approval(host: Host) -> bool:
    """Whether Codex has yet to be told to trust one of our hooks. Until then it skips them in silence."""
    if host.name != "codex":
        return False
    with reading(host.servers_file) as text:
        trusted = toml.read(text).get("hooks", {}).get("state", {})
    with reading(host.hooks_file) as text:
        ours = list(_our_handlers(_json(text)))
    for _, event, group, _, handler in ours:
        name = re.sub("(?<=.)(?=[A-Z])", "_", str(event)).lower()
        if not any(key.endswith(f"hooks.json:{name}:{group}:{handler}") for key in trusted):
            return True
    return False


def _hooks(text: str, host: Host, command: str | None) -> str:
    wanted = {event: _group(host, event, command) for event in host.events} if command else {}
    edited = text if text.strip() else "{}\n"
    # From the last to the first, so that a removal moves nothing that is still to be visited.
    for path in reversed(list(_our_handlers(_json(edited)))):
        _, event, number, _, _ = path
        group = _json(edited)["hooks"][event][number]
        if len(group["hooks"]) > 1:
            edited = jsonc.remove(edited, path)
        elif event not in wanted:
            edited = jsonc.remove(edited, path[:3])
        elif group != (ours := wanted.pop(str(event))):
            edited = jsonc.put(edited, path[:3], ours)  # in place, as Codex keeps its approvals by position
    for event, ours in wanted.items():
        edited = jsonc.put(edited, ("hooks", event, len(_json(edited).get("hooks", {}).get(event, ()))), ours)
    return _tidied(text, edited)


def _group(host: Host, event: str, command: str) -> dict[str, Any]:
    # Forward slashes suit every shell that a host may use on Windows.
    line = f"{shlex.quote(Path(command).as_posix())} hook"
    timeout = 3 if (host.name, event) == ("codex", "SessionEnd") else host.timeout  # the most that Codex allows
    matcher = {"matcher": host.events[event]} if host.events[event] else {}
    return {**matcher, "hooks": [{"type": "command", "command": line, "timeout": timeout}]}


def _our_handlers(settings: dict[str, Any]) -> Iterator[tuple[jsonc.Key, ...]]:
    for event, groups in settings.get("hooks", {}).items():
        for number, group in enumerate(groups if isinstance(groups, list) else ()):
            for position, handler in enumerate(group.get("hooks", ()) if isinstance(group, dict) else ()):
                if _OUR_COMMAND.search(handler.get("command", "")):
                    yield "hooks", event, number, "hooks", position


def _our_server(text: str, host: Host) -> dict[str, Any]:
    in_toml = host.servers_file.suffix == ".toml"
    servers = toml.read(text).get("mcp_servers", {}) if in_toml else _json(text).get("mcpServers", {})
    return dict(servers.get(SERVER, {}))


def _server(text: str, host: Host, command: str | None) -> str:
    present = _our_server(text, host)
    wanted: dict[str, Any] = {"command": command, "args": ["mcp"]}
    if host.name == "codex":
        wanted["env_vars"] = list(dict.fromkeys([*present.get("env_vars", ()), *_PASSED]))
    if present == (present | wanted if command else {}):
        return text
    if host.servers_file.suffix == ".toml":
        table = ("mcp_servers", SERVER)
        return toml.update(text, table, wanted) if command else toml.remove(text, *table)
    if command:
        return jsonc.put(text if text.strip() else "{}\n", ("mcpServers", SERVER), present | wanted)
    return _tidied(text, jsonc.remove(text, ("mcpServers", SERVER)))


def _tidied(before: str, after: str) -> str:
    """No file in place of one that we have emptied or have nothing to put in."""
    if after.strip() != "{}":
        return after
    return before if before.strip() in ("", "{}") else ""


def _json(text: str) -> dict[str, Any]:
    settings: dict[str, Any] = jsonc.read(text if text.strip() else "{}")
    return settings
