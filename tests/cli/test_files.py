import json
import shlex
import signal
import subprocess
import sys
import threading
from pathlib import Path

import duckdb
import pytest

from lorelog import InvalidInput, NotFound


def appender(data):
    return shlex.join([sys.executable, "-Sc", f"import sys; open(sys.argv[1], 'ab').write({data!r})"])


def test_edit_opens_the_file_of_a_new_project_and_shows_what_changed(cli, memory):
    assert "Typed" in cli("edit", env={"EDITOR": appender(b"- Typed\n")}).stdout
    memory.edit("yesterday", editor=appender(b"Went well\n"))
    assert [(item.page, item.text) for item in memory.list()] == [("notes", "Typed"), ("2027-01-01", "Went well")]
    assert memory.edit(editor=appender(b"")) == []


def test_edit_says_why_it_cannot_work(memory):
    with pytest.raises(InvalidInput, match="No editor is set"):
        memory.edit()
    with pytest.raises(NotFound, match="no-such-editor"):
        memory.edit(editor="no-such-editor --wait")
    with pytest.raises(InvalidInput, match="could not be taken in"):
        memory.edit(editor=appender(b"caf\xe9\n"))


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_watch_takes_in_a_renamed_save_and_prints_each_event_once(memory):
    command = [Path(sys.executable).with_name("lorelog"), "watch", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as watcher:
        (deadline := threading.Timer(30, watcher.kill)).start()
        try:
            assert "Watching" in watcher.stderr.readline()
            path = memory.remember("First").path
            assert json.loads(watcher.stdout.readline())["type"] == "remembered"
            (swap := path.with_name(".MEMORY.md.swp")).write_text(path.read_text() + "- Typed\n")
            swap.replace(path)
            assert json.loads(watcher.stdout.readline())["changes"][0]["text"] == "Typed"
            memory.remember("Everywhere", scope="global")
            assert json.loads(watcher.stdout.readline())["scope"] == "global"
        finally:
            watcher.send_signal(signal.SIGINT)
            rest = watcher.communicate()
            deadline.cancel()
    assert (watcher.returncode, rest) == (0, ("", ""))


def test_an_export_can_be_piped_into_another_scope(cli, memory):
    memory.remember("Сборка ✅", topic="Build")
    exported = cli("export", env={"PYTHONIOENCODING": "cp1252"}).stdout
    assert cli.json("export") == [json.loads(exported)]
    assert cli.json("import", "-", "--global", stdin=exported)["added"] == 1
    assert "## Build\n\n- Сборка ✅\n" in cli("export", "--global", "--format", "markdown").stdout


def test_import_names_a_bad_line_in_one_line_and_needs_one_source(cli, project):
    (project / "a.jsonl").write_text('{"text": "a"}\nnot json\n')
    [line] = cli("import", "a.jsonl", exits=1).stderr.splitlines()
    assert "a.jsonl line 2" in line
    assert "either PATH or --from" in cli("import", exits=2).stderr


def test_case_31_a_project_imports_nothing_of_a_neighbour_with_a_like_name(memory, tmp_path):
    for name in ("仓库", "商店", "a-b", "a/b"):
        (tmp_path / name).mkdir(parents=True)
        (tmp_path / "user/.codex/memories").mkdir(parents=True, exist_ok=True)
        with open(tmp_path / "user/.codex/memories/MEMORY.md", "a", encoding="utf-8") as file:
            file.write(f"# Task Group: g\napplies_to: cwd={tmp_path / name}\n\n- Of {name}\n")
    for name in ("仓库", "商店", "a-b", "a/b"):
        with memory.open(tmp_path / name) as one:
            one.import_from("codex")
            assert [item.text for item in one.list()] == [f"Of {name}"]


@pytest.mark.parametrize("name", ["out.md", "out.jsonl", "out.parquet"])
def test_an_export_replaces_only_an_earlier_one(cli, project, name):
    cli("remember", "Use tabs")
    (project / name).write_text("precious")
    assert "not an earlier export" in cli("export", "--out", name, exits=None).stderr
    assert "not an earlier report" in cli("audit", "--html", name, exits=None).stderr
    assert (project / name).read_text() == "precious"
    (project / name).unlink()
    assert [cli.json("export", "--out", name)["notes"] for _ in range(2)] == [1, 1]


def test_verify_tells_an_unreadable_edit_from_damage(cli):
    with open(cli.json("remember", "Use tabs")["path"], "ab") as file:
        file.write(b"- caf\xe9\n")
    assert "Correct that file" in cli("verify", "--repair", exits=None).stderr


@pytest.mark.parametrize("command", [["log"], ["search", "tabs"], ["audit"]])
def test_an_absurd_limit_is_refused(cli, command):
    assert "range" in cli(*command, "--limit", 10**20, exits=2).stderr


def test_a_data_set_is_no_export_and_a_report_replaces_a_report(cli, project):
    cli("remember", "Use tabs")
    (project / "data.jsonl").write_text('{"text":"a sample","label":1}\n')
    duckdb.sql("SELECT 'a sample' AS text").write_parquet(str(project / "data.parquet"))
    for name in ("data.jsonl", "data.parquet"):
        assert "not an earlier export" in cli("export", "--out", name, exits=None).stderr
        cli("audit", "--html", "report")
