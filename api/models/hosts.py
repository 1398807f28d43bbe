"""An agent host's headless command as the model, run in an empty folder and with its tools taken away."""

import os
import tomllib
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
from msgspec import Struct

from lorelog.engine.errors import ModelError
from lorelog.models import Answer
from lorelog.models.command import run

_ROLE = "You keep notes for a software project. Answer exactly as the message asks, and use no tools."
_CODEX_FEATURES = "hooks shell_tool multi_agent goals view_image apps plugins memories"


class _Usage(Struct):
    input_tokens: int = 0
    cache_creation_input_tokens: int = 0
    cache_read_input_tokens: int = 0
    output_tokens: int = 0


class _Report(Struct):
    """The fields that we need of the JSON that Claude Code, Grok Build and Codex print last."""

    result: str = ""
    text: str = ""
    is_error: bool = False
    usage: _Usage = msgspec.field(default_factory=_Usage)

    def answer(self, text: str, model: str) -> Answer:
        if self.is_error:
            raise ModelError(f"{model} failed: {text}", "Check that the host runs by hand.")
        used = self.usage
        tokens_in = used.input_tokens + used.cache_creation_input_tokens + used.cache_read_input_tokens
        return Answer(text, model, tokens_in, used.output_tokens)


def ask_host(prompt: str, *, host: str, model: str | None, timeout: float) -> Answer:
    with TemporaryDirectory(prefix="lorelog-", ignore_cleanup_errors=True) as folder:
        try:
            return HOSTS[host](prompt, model, timeout, Path(folder))
        except (msgspec.DecodeError, tomllib.TOMLDecodeError, OSError) as error:
            raise ModelError(f"Cannot use {host} as the model: {error}", "Check that it runs by hand.") from None


def _claude(prompt: str, model: str | None, timeout: float, folder: Path) -> Answer:
    model = model or "haiku"
    command = ["claude", "-p", "--safe-mode", "--tools", "", "--no-session-persistence", "--output-format", "json"]
    printed = run([*command, "--model", model, "--system-prompt", _ROLE], prompt, timeout, folder)
    report = msgspec.json.decode(printed, type=_Report)
    return report.answer(report.result, f"claude/{model}")


def _codex(prompt: str, model: str | None, timeout: float, folder: Path) -> Answer:
    command = ["codex", "exec", "--json", "--ephemeral", "--skip-git-repo-check", "-s", "read-only", "-o", "answer"]
    for feature in _CODEX_FEATURES.split():
        command += "--disable", feature
    for setting in ('web_search="disabled"', *(f"mcp_servers.{name}.enabled=false" for name in _codex_servers())):
        command += "-c", setting
    printed = run([*command, *_choose(model), "-"], prompt, timeout, folder)
    report = msgspec.json.decode(printed.rstrip().rpartition("\n")[2], type=_Report)
    return report.answer((folder / "answer").read_text("utf-8", "replace"), _name("codex", model))


def _codex_servers() -> list[str]:
    """Codex has no switch for all MCP servers, and fails on a switch for one that it does not have."""
    config = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex", "config.toml")
    return list(tomllib.loads(config.read_text("utf-8-sig")).get("mcp_servers", ())) if config.is_file() else []


def _grok(prompt: str, model: str | None, timeout: float, folder: Path) -> Answer:
    (folder / "prompt").write_text(prompt, "utf-8", "replace")
    # An empty list of tools means all of them, so one is allowed and then taken away.
    no_tools = ["--tools", "read_file", "--disallowed-tools", "read_file,search_tool,use_tool,Agent"]
    command = ["grok", "--prompt-file", "prompt", "--verbatim", "--output-format", "json", "--max-turns", "1"]
    command += *no_tools, "--disable-web-search", "--system-prompt-override", _ROLE, *_choose(model)
    report = msgspec.json.decode(run(command, "", timeout, folder), type=_Report)
    return report.answer(report.text, _name("grok", model))


def _gemini(prompt: str, model: str | None, timeout: float, folder: Path) -> Answer:
    (folder / ".gemini").mkdir()
    (folder / ".gemini/settings.json").write_text('{"hooksConfig": {"enabled": false}}')
    (folder / "deny.toml").write_text('[[rule]]\ntoolName = "*"\ndecision = "deny"\npriority = 999\n')
    command = ["gemini", "--skip-trust", "--policy", "deny.toml", "--allowed-mcp-server-names", "none", "-e", "none"]
    command += *_choose(model), "-p", _ROLE
    return Answer(run(command, prompt, timeout, folder, {"GEMINI_CLI_TRUST_WORKSPACE": "true"}), _name("gemini", model))


def _choose(model: str | None) -> list[str]:
    return ["-m", model] if model else []


def _name(host: str, model: str | None) -> str:
    return f"{host}/{model}" if model else host


HOSTS: dict[str, Callable[[str, str | None, float, Path], Answer]] = {
    "claude": _claude,
    "codex": _codex,
    "grok": _grok,
    "gemini": _gemini,
}
