"""The everyday and history commands, as real processes."""

import json
import os
import pty
import resource
import shutil
import subprocess

import pytest
from conftest import PROGRAM
from stores import holders, pages, segments, snapshot, texts

HOSTILE = "bell\a \x1b]0;title\x07\x1b[2J \x9b31m \u202e [bold]x[/bold]\rover"


def at_terminal(*args, typed):
    ours, theirs = pty.openpty()
    os.write(ours, typed.encode())
    done = subprocess.run([PROGRAM, *args], stdin=theirs, capture_output=True, text=True, timeout=60)
    os.close(ours), os.close(theirs)
    return done


def on_a_full_disk(limit, *args, stdout=subprocess.PIPE):
    return subprocess.run(
        [PROGRAM, *args],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
        stdout=stdout,
        stderr=subprocess.PIPE,
        text=True,
    )


def test_json_has_the_documented_fields(cli):
    saved = cli.json("remember", "Migrations run with make", "--topic", "Build")
    cli("remember", "-", "--global", stdin="\ufeffMigrations need review\r\n")
    assert {"id", "event"} <= saved.keys()
    listed, hits, events = cli.json("list"), cli.json("search", "migrations"), cli.json("log")
    assert [(item["source"], item["text"]) for item in listed] == [
        ("global", "Migrations need review"), ("workspace", "Migrations run with make"),
    ]  # fmt: skip
    assert {"id", "text", "source", "at", "ref", "score", "stale"} <= hits[0].keys()
    assert [(event["type"], event["actor"]["kind"]) for event in events] == [("remembered", "user")] * 2
    assert events[1]["id"] == saved["event"]


def test_a_bad_note_is_traced_reverted_and_replayed(cli, memory, tmp_path):
    good = memory.remember("CI uses Node 18")
    then = pages(memory.scope().folder)
    bad = cli.json("remember", "CI uses Node 2", "--replaces", good.id[:8])
    assert f"- {good.id[:8]}  CI uses Node 18\n+ {good.id[:8]}  CI uses Node 2\n" in cli("diff", good.event[:8]).stdout
    assert "Author   user via cli" in cli("blame", good.id[:8]).stdout
    assert cli("replay", "--step", "--out", tmp_path / "out", "--to", good.event).stdout.count("remembered") == 1
    assert pages(tmp_path / "out") == then
    cli("revert", bad["event"][:8])
    assert pages(memory.scope().folder) == then
    cli("undo")
    assert texts(memory) == ["CI uses Node 2"]


def test_a_note_cannot_drive_the_terminal(cli, memory):
    note = memory.remember(HOSTILE, topic="\x1b[1mtopic")
    commands = ["list", "log", "blame", f"blame {note.id}", f"show {note.event}", "diff 2020-01-01", "replay --step",
                "list --json", "undo --dry-run", f"purge {note.id} --dry-run", f"forget {note.id} -y"]  # fmt: skip
    for command in commands:
        done = cli(*command.split())
        shown = done.stdout + done.stderr
        assert "[bold]x[/bold]" in shown and shown.replace("\n", "").isprintable(), command


@pytest.mark.parametrize("command", ["forget --matching kept", "clear", "clear --purge", "purge --matching kept"])
def test_with_no_terminal_a_destructive_command_needs_yes(cli, memory, command):
    memory.remember("Kept for now")
    assert "Add -y" in cli(*command.split(), exits=1).stderr
    assert texts(memory) == ["Kept for now"]
    cli(*command.split(), "--yes")
    assert "Kept for now" not in texts(memory)
    assert bool(holders(memory.home, "Kept")) == ("purge" not in command)


def test_at_a_terminal_it_previews_and_asks(memory):
    assert "- Use tabs" in at_terminal("remember", "Use tabs", typed="n\n").stderr and texts(memory) == []
    at_terminal("remember", "Use tabs", typed="\n")
    assert "undo" in at_terminal("clear", typed="\n").stderr and texts(memory) == ["Use tabs"]


@pytest.mark.parametrize(
    ("args", "stdin", "status", "said"),
    [
        (["remember", " "], "", 1, "empty"),
        (["remember", "-"], "x" * 70_000, 1, "limit"),
        (["remember", "-"], b"\xff\xfe", 1, "UTF-8"),
        (["remember", "--globl"], "", 2, "no such option"),
        (["forget", "ffff", "-y"], "", 1, "no item"),
        (["forget"], "", 2, "give ids"),
        (["list", "--at", "whenever"], "", 1, "yesterday"),
        (["-C", "nowhere", "list"], "", 1, "no folder"),
        (["serach", "x"], "", 2, "search"),
    ],
    ids=range(9),
)
def test_bad_input_gets_a_message_and_changes_nothing(cli, memory, args, stdin, status, said):
    memory.remember("Kept")
    before = snapshot(memory.home)
    done = cli(*args, stdin=stdin, exits=status)
    assert said in done.stderr and not done.stdout
    assert status == 2 or done.stderr.count("\n") == 1
    assert snapshot(memory.home) == before


@pytest.mark.parametrize("limit", [1000, 8000], ids=["in the log", "in the index"])
def test_a_full_disk_leaves_the_store_as_it_was(memory, limit):
    memory.remember("Kept")
    before = snapshot(memory.home)
    done = on_a_full_disk(limit, "remember", "word " * 600)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1) and "free space" in done.stderr
    assert texts(memory) == ["Kept"] and snapshot(memory.home) == before


@pytest.mark.parametrize("limit", [0, 8000, 200_000], ids=["at once", "in the index", "in the log"])
def test_a_first_write_that_fails_leaves_no_project(home, project, limit):
    (project / "notes.jsonl").write_text(f'{{"text": "{"word " * 10_000}"}}\n' * 9)
    assert "free space" in on_a_full_disk(limit, "import", "notes.jsonl").stderr
    assert list(home.glob("projects/*")) == []


def test_a_read_only_store_is_read_and_verified_and_refuses_a_write(memory, home):
    memory.remember("Kept")
    powerless = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    if powerless and not shutil.which("setpriv"):
        pytest.skip("root may write anywhere")
    subprocess.run(["chmod", "-R", "a-w", home], check=True)
    listed, verified, written = (
        subprocess.run([*powerless, PROGRAM, *args], capture_output=True, text=True)
        for args in (["list"], ["verify"], ["remember", "More"])
    )
    subprocess.run(["chmod", "-R", "u+w", home], check=True)
    assert "Kept" in listed.stdout and "OK" in verified.stdout
    assert (written.returncode, written.stderr.count("\n")) == (1, 1) and "permissions" in written.stderr


def test_verify_names_the_place_and_fails(cli, memory):
    memory.remember("One")
    memory.remember("Two")
    (segment,) = segments(memory)
    segment.write_bytes(segment.read_bytes().replace(b"Two", b"Too"))
    assert f"{segment} line 2" in cli("verify", exits=1).stdout
    assert json.loads(cli("verify", "--json", exits=1).stdout)["ok"] is False
    assert "OK" in cli("verify", "--repair").stdout


def test_a_closed_pipe_is_no_error(memory):
    for n in range(3):
        memory.remember(f"{n} " + "long " * 13_000)
    done = subprocess.run(f"'{PROGRAM}' list | head -c 1", shell=True, capture_output=True)
    assert (done.stdout, done.stderr) == (b"P", b"")


def test_short_results_that_cannot_be_written_end_without_a_dump(memory):
    memory.remember("Short")
    assert subprocess.run(f"'{PROGRAM}' list | true", shell=True, capture_output=True).stderr == b""
    with open("listed", "w") as file:
        done = on_a_full_disk(0, "list", stdout=file)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1) and "free space" in done.stderr


def test_a_notice_is_given_once_and_stdin_is_named(cli, memory):
    memory.remember("Kept").path.write_bytes(b"caf\xe9")
    assert cli("forget", "--matching", "kept", "-y").stderr.count("not UTF-8") == 1
    assert "error: stdin line 1" in cli("import", "-", stdin="{}", exits=1).stderr


def test_an_id_may_be_given_with_global(cli, memory):
    note = memory.remember("Everywhere", scope="global")
    assert cli.json("show", note.id, "--global")["text"] == "Everywhere"
    assert cli.json("trace", note.id, "--global")["item"] == note.id


def test_the_demo_tells_its_story_and_touches_no_store(cli, home):
    shown = cli("demo", env={"LORELOG_MEMORY": "0"}).stdout
    for part in ("idempotency key", "no source for", "Reverted", "CI uses Node 18", "[purged]", "OK: "):
        assert part in shown
    assert not home.exists()


@pytest.mark.parametrize(("words", "offered"), [("lorelog re", "remember"), ("lorelog log --gr", "--grep")])
def test_the_shell_completes_commands_and_options(cli, words, offered):
    env = {"_LORELOG_COMPLETE": "complete_bash", "COMP_WORDS": words, "COMP_CWORD": str(words.count(" "))}
    assert offered in cli(env=env).stdout.split()
