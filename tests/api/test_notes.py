import os
import shutil
import subprocess
import sys
import threading
import time
from datetime import UTC, datetime

import pytest
from hypothesis import given
from stores import assert_replays, import_lines, pages, segments, snapshot, texts

from lorelog import Actor, InvalidInput, Memory, MemoryOff, NotFound, testing
from lorelog.testing import scratch_memory


def test_notes_lie_under_their_topics(memory):
    memory.remember("Loose end")
    memory.remember("Use make", topic="Build")
    memory.remember("Four spaces", topic="Style")
    saved = memory.remember("Cache is in .cache", topic="build")
    body = saved.path.read_text().partition("\n")[2]
    assert body == (
        "# Memory\n\n## Build\n\n- Use make\n- Cache is in .cache\n\n## Style\n\n- Four spaces\n\n"
        "## (no topic)\n\n- Loose end\n"
    )


def test_a_large_file_is_spliced_to_the_same_bytes_as_a_replay(memory, tmp_path):
    import_lines(memory, *({"text": f"Note {n} " + "word " * 20 + "end", "topic": f"T{n % 3}"} for n in range(400)))
    ids = [item.id for item in memory.list()]
    for step in (
        lambda: memory.remember("Loose"),
        lambda: memory.remember("Looser"),
        lambda: memory.remember("In the middle", topic="T1"),
        lambda: memory.remember("```\ncode\n```", replaces=ids[5]),
        lambda: memory.forget(ids[0], ids[1], ids[200], ids[-1]),
        lambda: memory.remember("Moved", topic="New", replaces=ids[7]),
        memory.undo,
    ):
        step()
        assert_replays(memory, tmp_path / "out")


def test_reading_creates_nothing(memory, home):
    assert (memory.list(), memory.search("x"), memory.log(), memory.projects()) == ([], [], [], [])
    assert memory.verify().ok and memory.rebuild() == [] and memory.clear("all") == 0
    with pytest.raises(NotFound):
        memory.undo()
    assert not home.exists()


def test_the_store_is_private(memory, home):
    import_lines(memory, {"text": "A line", "session": "s"}, {"text": "A note"})
    modes = {path: path.stat().st_mode & 0o777 for path in [home, *home.rglob("*")]}
    assert modes == {path: 0o700 if path.is_dir() else 0o600 for path in modes}


@pytest.mark.parametrize("text", ["", " \n\t", "x" * (64 * 1024 + 1), "é" * 33_000, "\udcff"], ids=range(5))
def test_a_bad_note_is_refused_and_changes_nothing(memory, home, text):
    memory.remember("Kept")
    before = snapshot(home)
    with pytest.raises(InvalidInput):
        memory.remember(text)
    assert snapshot(home) == before


def test_an_unknown_or_ambiguous_id_forgets_nothing(memory):
    import_lines(memory, *({"text": f"Note {n}"} for n in range(80)))
    ids = [item.id for item in memory.list()]
    shared = next(id[:2] for id in ids if sum(other.startswith(id[:2]) for other in ids) > 1)
    for bad, problem in ((shared, "ambiguous"), ("0123456789abcdef", "no item"), ("", "no item"), ("%", "no item")):
        with pytest.raises(NotFound, match=problem):
            memory.forget(ids[0], bad)
    assert len(memory.list()) == 80


def test_forget_takes_a_phrase_in_any_case_and_a_session(memory):
    memory.remember("Deploy with  Fabric")
    memory.remember("fabric too", scope="global")
    memory.acting_as(Actor("model", session="abc-123")).remember("By an agent")
    memory.remember("100% kept")
    assert len(memory.forget(matching="FABRIC")) == 2
    assert [item.text for item in memory.forget(session="abc")] == ["By an agent"]
    assert memory.forget(matching="1_0%") == []
    assert texts(memory) == ["100% kept"]


def test_a_moved_note_keeps_its_id_and_author(memory):
    note = memory.acting_as(Actor("model", "mcp", "codex")).remember("Prefer rg", topic="Tools")
    memory.move(note.id, "global")
    assert [(item.id, item.source, item.topic) for item in memory.list()] == [(note.id, "global", "Tools")]
    assert memory.blame(note.id).actor.host == "codex"


def test_rule_one_refuses_reading_and_adding_but_not_erasing(memory, monkeypatch):
    note = memory.remember("Private matter")
    monkeypatch.setenv("GROK_MEMORY", "0")
    for call in (memory.list, memory.log, lambda: memory.search("x"), lambda: memory.remember("x")):
        with pytest.raises(MemoryOff, match="GROK_MEMORY"):
            call()
    assert memory.clear() == 1 and memory.purge(note.id).parts == 1 and memory.verify().ok


def test_case_16_a_note_that_is_remembered_again_is_live(memory):
    memory.forget(memory.remember("Use tabs").id)
    memory.remember("Use tabs")
    memory.rebuild()
    assert texts(memory) == ["Use tabs"]
    assert [event.type for event in memory.log()] == ["remembered", "forgotten", "remembered"]


def test_case_25_eight_processes_write_to_a_new_store(memory, tmp_path):
    script = "import sys, lorelog\nfor n in range(25): lorelog.Memory.open().remember(f'{sys.argv[1]} says {n}')"
    writers = [subprocess.Popen([sys.executable, "-W", "error", "-c", script, str(n)]) for n in range(8)]
    assert [writer.wait() for writer in writers] == [0] * 8
    assert sorted(texts(memory)) == sorted(f"{w} says {n}" for w in range(8) for n in range(25))
    assert [entry.event.seq for entry in memory.scope().log.read()] == list(range(1, 201))
    assert_replays(memory, tmp_path / "out")


def test_threads_share_one_memory(tmp_path):
    def work(name):
        for n in range(10):
            note = memory.remember(f"thread{name} note{n}", scope="global" if n % 2 else "workspace")
            found.append(note.id in [hit.id for hit in memory.search(note.text)])

    found = []
    with Memory.open() as memory:
        threads = [threading.Thread(target=work, args=[n]) for n in range(6)]
        [thread.start() for thread in threads]
        [thread.join() for thread in threads]
        assert found == [True] * 60
        assert_replays(memory, tmp_path / "out")


def test_case_27_unicode_separators_stay_in_one_event(memory):
    memory.remember(text := "one\u2028two\x85three\x0cfour\u2029five\r")
    assert segments(memory)[0].read_bytes().count(b"\n") == 1
    memory.rebuild()
    assert texts(memory) == [text]


@pytest.mark.parametrize("junk", [b"junk" * 5000, b""], ids=["junk", "emptied"])
def test_case_28_a_broken_index_is_rebuilt_under_an_open_memory(memory, cli, notices, junk):
    gone, _ = memory.remember("kestrel one"), memory.remember("kestrel two")
    assert len(memory.search("kestrel")) == 2
    cli("forget", gone.id, "-y")
    folder = memory.scope().folder
    names = set(os.listdir(folder))
    (folder / "index.sqlite").write_bytes(junk)
    assert [hit.text for hit in memory.search("kestrel")] == ["kestrel two"]
    assert set(os.listdir(folder)) == names
    assert not junk or "rebuilt" in notices[0]


def test_case_40_the_same_bytes_are_rebuilt_under_another_zone(tmp_path, cli, monkeypatch):
    monkeypatch.setenv("TZ", "Asia/Tokyo")
    time.tzset()
    with testing.scratch_memory(tmp_path, clock=datetime(2026, 5, 3, 21, 30, tzinfo=UTC).astimezone) as memory:
        memory.flush("We decided to pin the compiler, because builds differed", session="s")
        memory.remember("A note")
        folder = memory.scope().folder
    before = pages(folder)
    assert set(before) == {"MEMORY.md", "journal/2026-05-04.md"}
    shutil.rmtree(folder / "journal")
    for name in ("MEMORY.md", "index.sqlite"):
        (folder / name).unlink()
    cli("rebuild", env={"TZ": "America/Los_Angeles", "LC_ALL": "C"})
    assert pages(folder) == before


@given(testing.histories())
def test_any_history_replays_to_the_same_bytes(history):
    with testing.scratch_memory() as memory:
        testing.play(memory, history)
        assert_replays(memory, memory.path / "out")


def test_scratch_memories_give_the_same_ids_and_times():
    def run():
        with testing.scratch_memory() as memory:
            memory.remember("Same")
            return memory.list()

    assert run() == run()


def test_a_deleted_working_folder_is_named(project):
    project.rmdir()
    with pytest.raises(NotFound, match="working folder"):
        Memory.open()


def test_a_scratch_memory_that_is_opened_again_keeps_its_notes(tmp_path):
    for text in ("First", "Second"):
        with scratch_memory(tmp_path / "again") as memory:
            memory.remember(text)
            listed = [note.text for note in memory.list()]
    assert listed == ["First", "Second"]
