"""What the report says, read from its markup. test_chromium.py has how it behaves."""

import json
import re
import stat
from html import unescape

import pytest

from lorelog import Actor, InvalidInput
from lorelog.engine.events import REVIEW, Content, Facts
from lorelog.engine.items import put
from lorelog.store.spool import note_served
from lorelog.testing import ScriptedModel


@pytest.fixture
def report(memory, tmp_path):
    def read(part, **options):
        memory.audit(html=tmp_path / "page.html", **options)
        markup = (tmp_path / "page.html").read_text(encoding="utf-8")
        inside = re.search(rf' id="{part}">(.*?)(<section|<footer)', markup, re.DOTALL)[1]
        return " ".join(unescape(re.sub("<[^>]*>", " ", inside)).split())

    return read


def test_a_dream_is_a_diff_with_its_sources_and_held_operations(report, story):
    dreams, new, port, twin = report("dreams"), story.new[:8], story.port[:8], story.twin[:8]
    assert "2 changes 1 held 2 refused" in dreams
    assert f"Testing + Tests freeze the clock {new} from We froze the clock in tests" in dreams
    assert f"− Staging is on port 5433 {port} − The staging port is 5433 {twin} + Staging listens on 5433" in dreams
    assert re.search(r"held: waiting − Migrations run .* \+ We shard by tenant \w+ No source says so", dreams)
    assert f"lorelog revert {story.dream[:8]}" in dreams


def test_a_real_dream_shows_what_became_of_each_operation(report, memory):
    line = memory.flush("- The linter is ruff", session="s-1").lines[0]
    steps = [
        {"op": "add", "text": "The linter is ruff", "sources": [line.id]},
        {"op": "add", "text": "We shard Cassandra by tenant", "sources": [line.id]},
        {"op": "drop", "notes": ["ffffffff"]},
    ]
    memory.model = ScriptedModel(json.dumps({"operations": steps}))
    memory.dream()
    assert re.search(
        "scripted .* 1 change 1 held 1 refused .* from The linter is ruff .* held: waiting", report("dreams")
    )
    assert "which memory does not hold" in report("failures")
    assert [note.text for note in memory.audit().unconfirmed] == ["The linter is ruff"]
    memory.reject(re.search(r"review --reject (\w+)", report("held"))[1])
    assert "held: rejected" in report("dreams")
    memory.accept(memory.audit().unconfirmed[0].id)
    assert memory.audit().unconfirmed == []


def test_an_undone_dream_says_so_until_that_is_reverted(report, story, memory):
    undoing = memory.revert(story.dream).events[0]
    assert "undone" in report("dreams")
    assert "lorelog revert" not in report("dreams")
    memory.revert(undoing)
    assert "undone" not in report("dreams")


def test_a_session_shows_what_it_was_served_in_the_words_of_that_time(report, story, memory, clock):
    clock.advance(hours=1)
    memory.remember("Migrations run with just migrate", replaces=story.mine)
    sessions = report("sessions")
    assert re.search("s-two 2 served 2 written Served Migrations run with make migrate .* Wrote . Use pnpm", sessions)
    assert "lorelog revert --session s-one" in sessions


def test_the_command_beside_an_unconfirmed_note_removes_it(report, story, memory):
    for id in re.findall(r"lorelog forget (\w+)", report("unconfirmed")):
        memory.forget(id)
    assert memory.audit().totals.notes == 4
    assert report("unconfirmed").endswith("None")


def test_the_charts_add_up_to_what_is_remembered(report, story, memory):
    memory.forget(story.agreed)
    memory.undo()
    memory.forget(story.secret)
    overview = report("overview")
    assert "user 6 model 5" in overview
    assert "notes 5 journal lines 1" in overview
    assert "in 1,150 out 215" in overview
    assert "notes 5 journal lines 1" in report("overview", since="2027-01-04")


def test_purged_text_is_on_no_later_page(report, story, memory, tmp_path):
    memory.purge(story.line)
    assert "[purged]" in report("dreams")
    assert "Items remembered notes 5 journal lines 0" in report("overview")
    assert not re.search("(froze|freeze) the clock", (tmp_path / "page.html").read_text(encoding="utf-8"))


def test_a_session_name_that_a_shell_would_run_is_in_no_command(report, memory):
    memory.acting_as(Actor("model", "mcp", session="x; touch y")).remember("A note")
    assert "x; touch y" in report("sessions")
    assert "lorelog" not in report("sessions")


def test_the_page_stays_under_five_megabytes_and_says_what_it_left_out(report, memory, tmp_path):
    bulky = '"' * 1100  # six times as long once escaped
    for n in range(12):
        with memory.scope().write(agent := Actor("model", "mcp", bulky, bulky, f"session-{n}")) as writer:
            notes = [writer.new(bulky) for _ in range(20)]
            held = [writer.new(bulky, page=REVIEW, reason=bulky, sources=(notes[0].id,)) for _ in range(10)]
            writer.append(
                "dreamed", map(put, notes + held), facts=Facts(outcome="failed"), detail=Content(reason=bulky)
            )
        note_served(memory.scope(), agent, [note.id for note in notes])
    assert re.search(r"100 more characters.* \d+ of 240 are left out", report("unconfirmed"))
    assert 2_500_000 < (tmp_path / "page.html").stat().st_size < 5_000_000


def test_the_page_is_private_and_never_written_into_the_store(memory, story, home, tmp_path):
    memory.audit(html=tmp_path / "page.html")
    assert stat.S_IMODE((tmp_path / "page.html").stat().st_mode) == 0o600
    with pytest.raises(InvalidInput, match="is in the store"):
        memory.audit(html=home / "global" / "MEMORY.md")
    with pytest.raises(InvalidInput, match="Cannot write"):
        memory.audit(html=tmp_path / "missing" / "page.html")
