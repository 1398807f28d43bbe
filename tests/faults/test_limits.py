"""Input far past each stated limit, given to the real command under a cap on its memory and CPU time."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from stores import texts

resource = pytest.importorskip("resource")
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap on memory")

MEMORY, CPU_SECONDS = 400 * 1024**2, 5
GIB = 1024**3


def capped(*args, stdin=os.devnull):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
        resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))

    with open(stdin, "rb") as file:
        command = [Path(sys.executable).with_name("lorelog"), *args]
        return subprocess.run(command, stdin=file, capture_output=True, text=True, preexec_fn=cap, timeout=300)


def huge(name, size=GIB, start=b"word " * 1000):
    """A file that takes no room: all but its start is a hole."""
    with open(name, "wb") as file:
        file.write(start)
        file.truncate(size)
    return name


def assert_refused(done, limit):
    assert (done.returncode, done.stdout) == (1, ""), done.stderr
    assert limit in done.stderr and len(done.stderr) < 600


@pytest.mark.parametrize(
    ("command", "limit"),
    [
        ("remember -", "64 KiB"),
        ("flush --text -", "64 KiB"),
        ("dream --plan -", "1,024 KiB"),
        ("sql -", "1,024 KiB"),
        ("context -", "16,384 KiB"),
    ],
)
def test_endless_input_is_refused(command, limit, home):
    assert_refused(capped(*command.split(), stdin="/dev/zero"), limit)
    assert not home.exists()


@pytest.mark.parametrize(
    ("command", "size", "limit"),
    [
        ("import line.jsonl", GIB, "1 MiB"),
        ("import file.jsonl", 5 * GIB, "4 GiB"),
        ("import notes.md", GIB, "64 MiB"),
        ("import no-suffix", GIB, "64 MiB"),
        ("dream --plan plan.json", GIB, "1 MiB"),
    ],
)
def test_a_huge_file_is_refused(command, size, limit, memory):
    memory.remember("This stays")
    huge(command.split()[-1], size)
    assert_refused(capped(*command.split()), limit)
    assert texts(memory) == ["This stays"]


def test_a_huge_block_or_topic_is_refused():
    Path("notes.md").write_text("word " * 2_000_000)
    assert_refused(capped("import", "notes.md"), "64 KiB")
    assert_refused(capped("remember", "A note", "--topic", "word " * 20_000), "1 KiB")


@pytest.mark.parametrize("name", ["MEMORY.md", "stray.md"])
def test_a_huge_file_in_the_store_is_named_and_left(name, memory):
    memory.remember("This stays")
    path = huge(memory.scope().folder / name)
    done = capped("list")
    assert done.returncode == 0 and "This stays" in done.stdout and "64 MiB" in done.stderr
    assert path.stat().st_size == GIB


def test_a_huge_row_of_a_transcript_is_passed_over(memory):
    row = json.dumps({"role": "user", "content": "We decided to use PostgreSQL for orders."}).encode() + b"\n"
    assert capped("flush", "--transcript", huge("talk.jsonl", GIB // 2, row)).returncode == 0
    assert texts(memory) == ["We decided to use PostgreSQL for orders."]


def test_an_endless_hook_payload_is_refused_and_blocks_nothing(memory, configure, cli):
    configure("[memory]\nenabled = true")
    done = capped("hook", stdin="/dev/zero")
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    assert "over the limit" in cli("inspect").stdout


def test_the_longest_prompt_and_query_are_answered(memory):
    memory.remember("Migrations run with alembic")
    Path("prompt").write_text("alembic migrations " + " ".join(f"w{n:x}" for n in range(2_000_000)))
    assert "Migrations run with alembic" in capped("context", "-", stdin="prompt").stdout
    assert "Migrations run with alembic" in capped("search", "alembic", *["a.b-c " * 20_000] * 10).stdout
