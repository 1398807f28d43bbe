"""The four real clients: how to point each at the mock model and talk to it."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from hosts.mock_model import URL

SYSTEM_PATH = "/usr/bin:/bin:/usr/sbin:/sbin"


class Client(NamedTuple):
    env: dict
    config: tuple  # its path under the home folder, and its text
    command: str
    resume: str
    prompt_flag: str
    shell: object  # a command line -> the tool call that runs it
    tool: object  # the name and arguments of an MCP tool of ours -> its call


CLIENTS = {
    "claude": Client(
        {"ANTHROPIC_BASE_URL": URL, "ANTHROPIC_API_KEY": "none", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"},
        (".claude/settings.json", '{"permissions": {"defaultMode": "default", "allow": ["Bash", "mcp__lorelog"]}}'),
        "claude",
        "--continue",
        "-p",
        lambda line: ("Bash", {"command": line}),
        lambda name, arguments: (f"mcp__lorelog__{name}", arguments),
    ),
    "codex": Client(
        {"SCRIPTED_KEY": "none"},
        (
            ".codex/config.toml",
            f"""model = "scripted"
model_provider = "scripted"
model_auto_compact_token_limit = 100000
sandbox_mode = "danger-full-access"
analytics.enabled = false
features.plugins = false
model_providers.scripted = {{ name = "scripted", base_url = "{URL}/v1", env_key = "SCRIPTED_KEY" }}
""",
        ),
        "codex exec --dangerously-bypass-hook-trust -c mcp_servers.lorelog.required=true",
        "resume --last",
        "",
        lambda line: ("exec_command", {"cmd": line, "login": False}),
        lambda name, arguments: (f"mcp__lorelog.{name}", arguments),
    ),
    "grok": Client(
        dict.fromkeys(("GROK_XAI_API_BASE_URL", "GROK_CLI_CHAT_PROXY_BASE_URL"), f"{URL}/v1")
        | {"XAI_API_KEY": "none", "GROK_DISABLE_AUTOUPDATER": "1", "GROK_TELEMETRY_ENABLED": "0"},
        (
            ".grok/config.toml",
            f"""models.default = "scripted"
model.scripted = {{ model = "scripted", base_url = "{URL}/v1", env_key = "XAI_API_KEY", context_window = 200000 }}
""",
        ),
        "grok --always-approve",
        "--continue",
        "-p",
        lambda line: ("run_terminal_command", {"command": line, "description": "a step"}),
        lambda name, arguments: ("use_tool", {"tool_name": f"lorelog__{name}", "tool_input": arguments}),
    ),
    "gemini": Client(
        {"GOOGLE_GEMINI_BASE_URL": URL, "GEMINI_API_KEY": "none", "GEMINI_CLI_TRUST_WORKSPACE": "true"},
        (
            ".gemini/settings.json",
            """{
  // Gemini CLI allows comments here.
  "security": {"auth": {"selectedType": "gemini-api-key"}},
  "general": {"enableAutoUpdate": false},
  "privacy": {"usageStatisticsEnabled": false}
}""",
        ),
        "gemini --yolo -m gemini-2.5-flash",
        "--resume latest",
        "-p",
        lambda line: ("run_shell_command", {"command": line}),
        lambda name, arguments: (f"mcp_lorelog_{name}", arguments),
    ),
}


class Machine:
    """A scratch home with every client set up for the mock model, and a project to work in."""

    def __init__(self, folder, commands):
        self.home, self.project = folder / "home", folder / "project"
        path = f"{commands}:{Path(sys.executable).parent}:{SYSTEM_PATH}"
        self.env = {"HOME": str(self.home), "PATH": path, "LANG": "C.UTF-8", "SHELL": "/bin/bash"}
        self.env |= dict.fromkeys(("TMPDIR", "CLAUDE_CODE_TMPDIR", "XDG_RUNTIME_DIR"), str(folder))
        for name, text in (client.config for client in CLIENTS.values()):
            (self.home / name).parent.mkdir(parents=True)
            (self.home / name).write_text(text)
        subprocess.run(["git", "init", "-q", self.project], env=self.env, check=True)

    def lorelog(self, *arguments, cwd=None):
        done = subprocess.run(
            ["lorelog", *arguments], cwd=cwd or self.project, env=self.env, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    def ask(self, host, prompt, *calls, resume=False, answer="Done.", full=False, env=None):
        """Send one prompt and return the requests that the model got, which makes `calls` before it answers."""
        client = CLIENTS[host]
        argv = [*f"{client.command} {client.resume if resume else ''} {client.prompt_flag}".split(), prompt]
        job = {"argv": argv, "cwd": str(self.project), "env": self.env | client.env | (env or {})}
        job |= {"calls": calls, "answer": answer, "full": full}
        unshare = ["unshare", "--net", "--pid", "--fork", "--mount-proc", *(["-r"] if os.getuid() else [])]
        sandbox = [*unshare, sys.executable, Path(__file__).with_name("sandbox.py")]
        done = subprocess.run(sandbox, input=json.dumps(job), env={"PATH": SYSTEM_PATH}, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        outcome = json.loads(done.stdout)
        assert outcome["status"] == 0, outcome["output"]
        assert outcome["survivors"] == []
        return outcome["requests"]
