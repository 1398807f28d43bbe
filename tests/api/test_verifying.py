import json
import re
import shutil
import sqlite3

import pytest
from stores import assert_replays, import_lines, segments, snapshot, texts

from lorelog import DamagedLog, NewerFormat
from lorelog.engine import log as engine_log
from lorelog.engine.checking import check

NOTES = ["Note one", "Note two", "Note three", "Note four"]


@pytest.fixture
def segment(memory):
    for text in NOTES:
        memory.remember(text)
    return segments(memory)[0]


def edit(segment, change):
    segment.write_bytes(b"".join(change(segment.read_bytes().splitlines(keepends=True))))


def blanked(line):
    return re.sub(rb'"sealed":\[.*\]', b'"sealed":[null]', line)


DAMAGE = {
    "text": (lambda a: [a[0], a[1].replace(b"two", b"2wo"), *a[2:]], 2, ["Note two"]),
    "actor": (lambda a: [a[0], a[1].replace(b"user", b"file"), *a[2:]], 2, ["Note two"]),
    "removed": (lambda a: [a[0], *a[2:]], 2, ["Note two"]),
    "first removed": (lambda a: a[1:], 1, ["Note one"]),
    "reordered": (lambda a: [a[0], a[2], a[1], a[3]], 2, []),
    "doubled": (lambda a: [*a[:2], *a[1:]], 3, []),
    "joined": (lambda a: [a[0], a[1][:-1] + b" ", *a[2:]], 2, []),
    "blanked": (lambda a: [a[0], blanked(a[1]), *a[2:]], 2, ["Note two"]),
    "junk": (lambda a: [*a[:2], b"junk\n", *a[2:]], 3, []),
    "last": (lambda a: [*a[:3], a[3].replace(b"user", b"file")], 4, ["Note four"]),
    "line ends": (lambda a: [line[:-1] + b"\r\n" for line in a], 1, []),
}


@pytest.mark.parametrize("with_index", [True, False])
@pytest.mark.parametrize("kind", DAMAGE)
def test_damage_is_named_and_repair_keeps_every_intact_event(memory, segment, tmp_path, kind, with_index):
    change, line, lost = DAMAGE[kind]
    ids = {event.id for event in memory.log()}
    edit(segment, change)
    if not with_index:
        (memory.scope().folder / "index.sqlite").unlink()
    found = memory.verify()
    assert not found.ok and found.problems[0].where == f"{segment} line {line}"

    assert memory.verify(repair=True).ok
    assert texts(memory) == [text for text in NOTES if text not in lost]
    assert len(ids - {event.id for event in memory.log()}) <= len(lost)
    aside = b"".join(path.read_bytes() for path in (memory.scope().folder / "set-aside").glob("*"))
    assert all(text.encode() in aside for text in lost)
    memory.remember("Going on")
    memory.rebuild()
    assert_replays(memory, tmp_path / "out")


def test_repair_keeps_the_rest_of_a_large_operation(memory):
    import_lines(memory, *({"text": f"Line {n}."} for n in range(3500)))
    (segment,) = segments(memory)
    edit(segment, lambda a: [a[0].replace(b"Line 7.", b"Line 7!"), a[1], a[3]])
    assert memory.verify(repair=True).ok
    memory.rebuild()
    assert texts(memory) == [f"Line {n}." for n in range(3500) if n != 7 and not 2000 <= n < 3000]


def test_versions_on_both_sides_of_a_gap_are_not_taken_for_concurrent(memory, segment):
    memory.remember("Note one, reworded", replaces=memory.list()[0].id)
    edit(segment, lambda a: [a[0], *a[2:]])
    memory.verify(repair=True)
    assert texts(memory) == ["Note one, reworded", "Note three", "Note four"]


def test_every_single_byte_change_is_caught(memory):
    memory.purge(memory.remember("Gone").id)
    memory.remember("Zürich ✅", topic="T")
    (segment,) = segments(memory)
    log, whole = memory.scope().log, segment.read_bytes()
    assert check(log).problems == []
    with open(segment, "r+b", buffering=0) as file:
        for offset, old in enumerate(whole):
            for new in {old ^ 1, old ^ 0x20, 0, 10} - {old}:
                file.seek(offset), file.write(bytes([new]))
                assert check(log).problems, (offset, new)
            file.seek(offset), file.write(bytes([old]))


def test_a_cut_tail_is_reported_before_anything_can_hide_it(memory, segment):
    edit(segment, lambda a: a[:3])
    for call in (memory.list, memory.rebuild, lambda: memory.remember("More")):
        with pytest.raises(DamagedLog, match="index is ahead"):
            call()
    assert "cut short" in memory.verify().problems[0].what
    assert memory.verify(repair=True).ok and texts(memory) == NOTES[:3]


def test_a_deleted_log_is_reported(memory, segment):
    shutil.rmtree(memory.scope().folder / "log")
    assert not memory.verify().ok


def test_expect_finds_a_cut_that_nothing_else_shows(memory, segment):
    (head,) = memory.verify().heads[memory.scope().name]
    assert memory.verify(expect=head).ok
    edit(segment, lambda a: a[:3])
    for name in ("index.sqlite", "MEMORY.md"):
        (memory.scope().folder / name).unlink()
    assert memory.verify().ok and not memory.verify(expect=head[:8]).ok


def test_an_index_that_differs_from_the_log_is_found_and_mended(memory, segment):
    with sqlite3.connect(memory.scope().folder / "index.sqlite") as db:
        db.execute("UPDATE versions SET text = 'Planted' WHERE text = 'Note two'")
    saved = memory.remember("This puts it in the file")
    assert "differs from a replay" in memory.verify().problems[0].what
    assert memory.verify(repair=True).ok
    assert "Planted" not in saved.path.read_text() and texts(memory)[:4] == NOTES


@pytest.mark.parametrize("with_index", [True, False])
def test_case_26_a_torn_tail_is_set_aside_and_reported(memory, segment, notices, tmp_path, with_index):
    if not with_index:
        before = snapshot(memory.home)
    memory.remember("Torn in ✅")
    data = segment.read_bytes()
    if not with_index:  # as a crash leaves it
        memory.close()
        [path.write_bytes(old) for path, old in before.items()]
    segment.write_bytes(data[: data.rindex("✅".encode()) + 1])
    memory.remember("After")
    assert texts(memory) == [*NOTES, "After"]
    assert f"{segment} line 5 was torn" in notices[0]
    assert_replays(memory, tmp_path / "out")


def test_damage_is_never_skipped_by_a_rebuild(memory, segment):
    edit(segment, DAMAGE["text"][0])
    with pytest.raises(DamagedLog, match="line 2"):
        memory.rebuild()


def test_a_newer_format_is_refused_and_left_alone(memory, segment):
    segment.write_bytes(data := segment.read_bytes() + json.dumps({"v": 2, "future": True}).encode() + b"\n")
    for call in (memory.list, lambda: memory.remember("More"), lambda: memory.verify(repair=True)):
        with pytest.raises(NewerFormat, match="upgrade"):
            call()
    assert segment.read_bytes() == data


def test_segments_roll_and_a_missing_one_is_noticed(memory, monkeypatch, tmp_path):
    monkeypatch.setattr(engine_log, "SEGMENT_BYTES", 1000)
    notes = [memory.remember(f"Note number {n} of many") for n in range(9)]
    memory.purge(notes[4].id)
    assert len(segments(memory)) > 3
    assert_replays(memory, tmp_path / "out")
    segments(memory)[1].unlink()
    assert "removed" in memory.verify().problems[0].what
    assert memory.verify(repair=True).ok and len(memory.list()) == 6
