"""Where each host keeps its settings, and the hooks that it needs."""

import shutil
from pathlib import Path
from typing import NamedTuple

from lorelog.engine.errors import InvalidInput
from lorelog.transfer.hosts import host_folder


class Host(NamedTuple):
    name: str
    title: str
    folder: Path
    hooks_file: Path
    servers_file: Path
    events: dict[str, str | None]  # each with its matcher
    timeout: int = 10
    rules_file: Path | None = None

    @property
    def present(self) -> bool:
        return self.folder.is_dir() or shutil.which(self.name) is not None


def hosts(names: list[str] | None = None) -> list[Host]:
    """The hosts of these names, or all."""
    claude = host_folder("CLAUDE_CONFIG_DIR", ".claude")
    claude_state = host_folder("CLAUDE_CONFIG_DIR", "") / ".claude.json"
    codex, grok = host_folder("CODEX_HOME", ".codex"), host_folder("GROK_HOME", ".grok")
    gemini = host_folder("GEMINI_CLI_HOME", "") / ".gemini"
    events: dict[str, str | None] = dict.fromkeys(
        ("SessionStart", "UserPromptSubmit", "Stop", "PreCompact", "SessionEnd")
    )
    claude_events = events | {"PreToolUse": "mcp__lorelog__.*"}
    grok_events = events | dict.fromkeys(("PostToolUse", "PostToolUseFailure", "PostCompact"))
    gemini_events = dict.fromkeys(("SessionStart", "BeforeAgent", "AfterTool", "AfterAgent", "SessionEnd")) | {
        "BeforeTool": "run_shell_command|mcp_lorelog_.*",
        "PreCompress": "manual",
    }
    known = {
        "claude": Host("claude", "Claude Code", claude, claude / "settings.json", claude_state, claude_events),
        "codex": Host("codex", "Codex", codex, codex / "hooks.json", codex / "config.toml", events),
        "grok": Host(
            "grok", "Grok Build", grok, grok / "hooks/lorelog.json", grok / "config.toml", grok_events,
            rules_file=grok / "rules/lorelog.md",
        ),
        "gemini": Host(
            "gemini", "Gemini CLI", gemini, gemini / "settings.json", gemini / "settings.json", gemini_events,
            timeout=10_000,  # milliseconds
        ),
    }  # fmt: skip
    for name in names or ():
        if name not in known:
            raise InvalidInput(f"There is no host named {name!r}", f"Choose from {', '.join(known)}.")
    return [known[name] for name in dict.fromkeys(names or known)]
