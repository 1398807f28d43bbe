"""dream and review at the command line."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

from lorelog import Actor

PROGRAM = Path(sys.executable).with_name("lorelog")

# Keeps its prompt, and the first time waits until its parent has gone.
MODEL = """
import os, pathlib, sys, time
folder, parent = pathlib.Path(sys.argv[1]), os.getppid()
first = not (folder / "first").exists()
(folder / "prompt").write_text(sys.stdin.read())
(folder / "prompt").rename(folder / ("first" if first else "second"))
while first and os.getppid() == parent:
    time.sleep(0.01)
print('{"operations": []}')
"""


@pytest.mark.skipif(sys.platform == "win32", reason="a process keeps its parent's id there")
def test_case_12_a_killed_dream_is_made_up_for_at_once(memory, cli, configure, tmp_path):
    for n in range(5):
        memory.flush(f"- Service s{n} listens on {7000 + n}", session=f"session-{n}")
    configure(
        f'[memory.model]\nprovider = "command"\ncommand = {json.dumps([sys.executable, "-c", MODEL, str(tmp_path)])}'
    )
    with subprocess.Popen([PROGRAM, "dream", "--if-due"]) as dreaming:
        while not (tmp_path / "first").exists() and dreaming.poll() is None:
            time.sleep(0.01)
        dreaming.kill()
    assert cli.json("dream", "--if-due")["outcome"] == "empty"
    assert (tmp_path / "second").read_text() == (tmp_path / "first").read_text()
    assert cli.json("dream", "--if-due")["outcome"] == "skipped"


def test_an_agent_dreams_and_a_person_reviews_by_id(memory, cli, tmp_path):
    note = memory.remember("CI uses Node 18")
    assert note.id in cli("dream", "--material").stdout
    plan = json.dumps({"operations": [{"op": "merge", "notes": [note.id], "text": "CI uses \x1b[2JNode 22"}]})
    shown = cli("dream", "--dry-run", "--plan", "-", stdin=plan).stdout
    assert "- CI uses Node 18\n+ CI uses \\x1b[2JNode 22\n" in shown
    (tmp_path / "plan.json").write_text(plan, encoding="utf-8-sig")
    (held,) = cli.json("dream", "--plan", tmp_path / "plan.json")["held"]
    listing = cli("review").stdout
    assert held["id"][:8] in listing and "no source" in listing and "\x1b" not in listing
    (settled,) = cli.json("review", "--accept", held["id"][:8], "--text", "CI uses Node 22")
    assert [(item.id, item.text) for item in memory.list()] == [(settled["note"], "CI uses Node 22")]
    assert "holds no plan" in cli("dream", "--plan", "-", stdin="## Build", exits=1).stderr


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_review_at_a_terminal_asks_about_each_proposal(memory, clock):
    for text in ("Accepted", "Edited", "Rejected", "Skipped"):
        memory.acting_as(Actor("model")).propose(text)
        clock.advance(minutes=1)
    keyboard, terminal = os.openpty()
    os.write(keyboard, b"a\nwhat\ne\nr\n\n")
    env = os.environ | {"EDITOR": """sh -c 'echo " by me" >> "$0"'"""}
    subprocess.run(
        [PROGRAM, "review"], stdin=terminal, stdout=terminal, stderr=terminal, env=env, check=True, timeout=60
    )
    os.close(keyboard)
    os.close(terminal)
    assert [item.text for item in memory.list()] == ["Accepted", "Edited by me"]
    assert [proposal.text for proposal in memory.reviews()] == ["Skipped"]
