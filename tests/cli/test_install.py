import json
import os
import stat
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from agents import Agent
from conftest import PROGRAM
from hypothesis import given
from hypothesis import strategies as st

from lorelog.cli.hosts import catalog, jsonc, wiring
from lorelog.cli.hosts.checkup import examine

THEIRS = {
    ".claude/settings.json": """{
    "model": "opus",
    "hooks": {
        "Stop": [{"hooks": [{"type": "command", "command": "notify-send 'lorelog hook'"}]}]
    }
}
""",
    ".claude.json": '{"numStartups":3,"mcpServers":{"other":{"command":"other"}},"name":"Zoë"}',
    ".codex/config.toml": '# mine\nmodel = "gpt"  # the best\n\n[mcp_servers.other]\ncommand = "other"\n',
    ".grok/config.toml": '[models]\ndefault = "grok"\n# the end\n',
    ".gemini/settings.json": '{\n\t// my theme\n\t"theme": "a//b" /* for now */\n}\n',
}


def files(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def wire(command="/opt/my tools/lorelog"):
    for host in catalog.hosts():
        for edit in wiring.plan(host, command):
            edit.apply(Path(os.environ["LORELOG_HOME"]))


@pytest.fixture
def user(tmp_path, monkeypatch):
    """A home folder with all four hosts' settings, and none of their programs in reach."""
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    for name, text in THEIRS.items():
        (path := tmp_path / "user" / name).parent.mkdir(exist_ok=True)
        path.write_text(text, encoding="utf-8")
    return tmp_path / "user"


def test_install_asks_then_wires_every_host_and_is_safe_to_repeat(cli, user, home, memory):
    before = files(user)
    assert ".codex/hooks.json" in cli("install", exits=1).stderr and files(user) == before and not home.exists()
    assert "/hooks" in cli("install", "-y").stdout
    assert tomllib.loads((home / "config.toml").read_text()) == {"memory": {"enabled": True}}
    assert "trusted_hash" not in (user / ".codex/config.toml").read_text()
    report = cli.json("inspect")
    assert [host["state"] for host in report["hosts"]] == ["wired", "awaiting approval", "wired", "wired"]
    assert (report["enabled"], report["path"]) == (True, str(memory.scope().folder))
    assert cli.json("install", "-y")["changed"] == []
    memory.remember("Use tabs")
    line = json.loads((user / ".claude/settings.json").read_text())["hooks"]["UserPromptSubmit"][0]["hooks"][0]
    payload = Agent().payload("UserPromptSubmit", prompt="hello")
    assert b"Use tabs" in subprocess.run(line["command"], shell=True, input=payload, capture_output=True).stdout
    cli("uninstall", "-y")
    assert files(user) == before and len(memory.list()) == 1


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\ufeff" + text,
        str.rstrip,
        lambda text: f"\n\n{text}\n\n",
    ],
    ids=["crlf", "bom", "no final newline", "blank lines"],
)
def test_uninstall_gives_back_every_byte_however_the_files_were_saved(user, saved):
    for name, text in THEIRS.items():
        (user / name).write_bytes(saved(text).encode())
    before = files(user)
    wire()
    wired = files(user)
    assert b"// my theme" in wired[".gemini/settings.json"] and b"# the best" in wired[".codex/config.toml"]
    wire()
    assert files(user) == wired
    wire(None)
    assert files(user) == before


@pytest.mark.parametrize("blank", ["", "\n", "{}", '{"hooks": {}}\n'])
def test_uninstall_keeps_a_file_that_was_there_with_nothing_in_it(user, blank):
    (user / ".claude/settings.json").write_text(blank)
    (user / ".codex/config.toml").write_text("")
    before = files(user)
    wire()
    wire(None)
    assert files(user) == before


def test_a_moved_program_is_noticed_and_replaced_in_place(user, home):
    wire("/gone/lorelog")
    claude = catalog.hosts(["claude"])[0]
    assert "which is gone" in examine(claude, home).problems[0].problem
    wire(str(PROGRAM))
    assert examine(claude, home).state == "wired" and not any(b"/gone" in text for text in files(user).values())


def test_codex_passes_the_off_switch_to_the_server(user):
    wire()
    server = tomllib.loads((user / ".codex/config.toml").read_text())["mcp_servers"]["lorelog"]
    assert {"LORELOG_MEMORY", "GROK_MEMORY", "LORELOG_HOME"} <= set(server["env_vars"])


@pytest.mark.parametrize(
    ("name", "text"),
    [(".claude.json", '{"a": 1,,}'), (".claude/settings.json", '{"hooks": []}'), (".codex/config.toml", "a = = 1")],
)
def test_a_host_whose_settings_cannot_be_parsed_is_named_and_untouched(cli, user, name, text):
    (user / name).write_text(text)
    before = files(user)
    assert name in cli("install", "-y", exits=1).stderr
    changed = {path for path, data in files(user).items() if data != before.get(path)}
    assert ".gemini/settings.json" in changed and not any(path.startswith(name[:6]) for path in changed)


@pytest.mark.skipif(sys.platform == "win32", reason="links and modes")
def test_a_linked_settings_file_stays_a_link_with_its_mode(user, tmp_path):
    link, target = user / ".claude/settings.json", tmp_path / "dotfiles.json"
    link.rename(target), link.symlink_to(target), target.chmod(0o640)
    wire()
    assert link.is_symlink() and "SessionStart" in target.read_text() and stat.S_IMODE(target.stat().st_mode) == 0o640


def test_yes_imports_the_hosts_memory_and_only_the_option_names_a_model(cli, user, memory):
    (user / ".grok/memory").mkdir()
    (user / ".grok/memory/MEMORY.md").write_text("## Habits\n\n- Answer briefly\n")
    assert cli.json("install", "grok", "-y")["model"] == "none"
    assert [note.text for note in memory.list()] == ["Answer briefly"] and not (user / ".codex/hooks.json").exists()
    assert cli.json("install", "grok", "-y", "--model", "grok")["model"] == "grok"


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
@pytest.mark.parametrize(("typed", "provider"), [(b"\n\n", "none"), (b"\ny\n", "grok")])
def test_at_a_terminal_the_host_is_offered_as_the_model(user, memory, tmp_path, typed, provider):
    (tmp_path / "bin").mkdir(), (tmp_path / "bin/grok").touch(0o755)
    keyboard, terminal = os.openpty()
    os.write(keyboard, typed)
    subprocess.run([PROGRAM, "install", "grok"], stdin=terminal, check=True, capture_output=True, timeout=60)
    os.close(keyboard), os.close(terminal)
    assert memory.settings.memory.model.provider == provider


def test_inspect_tells_of_a_server_that_the_host_is_set_not_to_start(cli, user):
    (user / ".codex/config.toml").write_text('[mcp_servers.lorelog]\ncommand = "lorelog"\nenabled = false\n')
    (user / ".gemini/settings.json").write_text('{"mcp": {"excluded": ["lorelog"]}}')
    assert cli("inspect").stdout.count("does not start") == 2


def test_inspect_gives_each_problem_its_fix(cli, user, memory, configure):
    configure("[memory]\nenabled = false\n[memory.index]\nmax_chunk_chars = 1600")
    memory.propose("Use tabs")
    Path(user / ".claude/settings.json").write_text('{"disableAllHooks": true}')
    shown = cli("inspect").stdout
    for words in ("off, by rule 3", "lorelog install codex", "lorelog review", "disableAllHooks", "Next dream"):
        assert words in shown
    assert shown.count("memory.index") == 1
    assert cli.json("inspect", env={"LORELOG_MEMORY": "0"})["decided_by"] == "LORELOG_MEMORY=0"


values = st.recursive(
    st.integers() | st.text(max_size=4) | st.sampled_from(["//", "/*", "\\", "}"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text("ab/", max_size=2), inner, max_size=2),
    max_leaves=5,
)


@given(st.dictionaries(st.text("ab/", max_size=2), values, max_size=3), values, st.sampled_from([None, 2, "\t"]))
def test_an_edit_of_json_changes_only_its_own_key_and_can_be_taken_back(document, value, indent):
    text = "// mine\n" + json.dumps(document, indent=indent).replace("\n", " // note\n")
    edited = jsonc.put(text, ("new", "key"), value)
    assert jsonc.read(edited) == document | {"new": {"key": value}}
    assert jsonc.remove(edited, ("new", "key")) == text
