from pathlib import Path

import pytest
from chains import Chain
from faults.drive import Drive

from lorelog import DamagedLog
from lorelog.engine import log as engine_log
from lorelog.engine.log import GAP, START, Cursor, Log


@pytest.fixture
def log(home):
    return Log(home / "log")


@pytest.fixture
def chain(log, monkeypatch):
    """Five events, two to a segment, of which none is written yet."""
    chain = Chain(*"vwxyz")
    monkeypatch.setattr(engine_log, "SEGMENT_BYTES", len(chain.lines[0]) + len(chain.lines[1]))
    return chain


def read(log, *args):
    return "".join(entry.event.changes[0].item for entry in log.read(*args))


def failing(lines):
    yield from lines
    raise OSError("full")


def test_segments_roll_and_each_event_is_found_where_its_entry_says(log, chain):
    end = log.append("a", chain.lines[3:], log.append("a", chain.lines[:3]))
    assert [len(path.read_bytes().splitlines()) for path in log.paths()] == [2, 2, 1]
    assert log.ends() == {"a": (end.segment, end.offset)} == {"a": (3, len(chain.lines[4]))}
    assert log.size() == 2 * engine_log.SEGMENT_BYTES + end.offset
    for n, entry in enumerate(log.read()):
        assert log.event_at("a", entry.segment, entry.offset) == entry.event == chain.events[n]
        assert log.where("a", entry.segment, entry.offset).endswith(f"00000{n // 2 + 1}.jsonl line {n % 2 + 1}")
        assert read(log, {"a": entry.cursor}) == "vwxyz"[n + 1 :]


def test_strands_are_read_in_one_order_and_up_to_a_past(log):
    for chain in (Chain(*"bd", name="two"), Chain(*"ace", name="one")):
        log.append(chain.name, chain.lines)
    for foreign in (".hidden/000001.jsonl", "one/backup.jsonl", "one/000002.jsonl~", "empty/notes", "file"):
        (log.folder / foreign).parent.mkdir(exist_ok=True)
        (log.folder / foreign).touch()
    assert log.strands() == ["one", "two"] and read(log) == "abcde"
    assert read(log, {}, {"one": 2, "two": 1}) == "abc" and read(log, {}, {"two": 2}) == "bd"


def test_a_break_in_a_chain_is_damage_but_a_branch_may_begin_anywhere(log):
    lines = Chain(*"xyz").lines
    log.append("a-branch", lines[1:])
    assert read(log) == "yz"
    for kept, why in [(lines[::2], "line 2 .* not follow"), (lines[1:], "missing"), ([b"junk\n"], "not an event")]:
        log.cut("a", START)
        log.append("a", kept)
        with pytest.raises(DamagedLog, match=why):
            read(log)
    with pytest.raises(DamagedLog, match="line 1"):
        log.event_at("a", 1, 0)


@pytest.mark.parametrize("kept", range(4))
def test_a_failed_append_or_extend_leaves_the_log_as_it_was(log, chain, kept):
    end, other = log.append("a", chain.lines[:kept]), Chain("b", name="b")
    with pytest.raises(OSError, match="full"):
        log.append("a", failing(chain.lines[kept:]), end)
    assert read(log) == "vwxyz"[:kept]
    with pytest.raises(OSError, match="full"):
        log.extend({"a": (chain.lines[kept:], end), "b": (failing(other.lines), START)})
    assert read(log) == "vwxyz"[:kept] and len(log.paths()) == (kept + 1) // 2
    log.append("a", chain.lines[kept:], end)
    log.roll_back()  # as the next holder of the lock does
    assert read(log) == "vwxyz"


def outcomes(log, operation):
    """What can be read after a crash at any step, and after one that follows the return."""
    log.folder.parent.mkdir(exist_ok=True)
    drive, seen = Drive(log.folder.parent, log.folder.parent.with_name("vault")), {False: set(), True: set()}
    with drive.recording() as images:
        operation()
    for image in images:
        drive.restore(image)
        log.roll_back()
        for strand in log.strands():
            if torn := log.unfinished(strand):
                log.cut(strand, torn)
        seen[image.acknowledged].add(read(log))
    return seen[False] | seen[True], seen[True]


@pytest.mark.parametrize("kept", [0, 1])
def test_an_operation_of_many_events_survives_a_crash_whole_or_not_at_all(log, chain, kept):
    chain = Chain(*"v"[:kept])
    end = log.append("a", chain.lines)
    for text in "wxyz"[kept:]:
        chain.add(text, more=text != "z")
    whole = "v"[:kept] + "wxyz"[kept:]
    assert outcomes(log, lambda: log.append("a", chain.lines[kept:], end)) == ({"v"[:kept], whole}, {whole})


def test_extending_several_strands_survives_a_crash_whole_or_not_at_all(log, chain):
    runs = {"a": (chain.lines[1:3], log.append("a", chain.lines[:1])), "b": (Chain("b", name="b").lines, START)}
    assert outcomes(log, lambda: log.extend(runs)) == ({"v", "vbwx"}, {"vbwx"})


def test_emptying_survives_a_crash_whole_or_not_at_all(log, chain):
    log.append("a", chain.lines)
    assert outcomes(log, log.empty) == ({"vwxyz", ""}, {""})
    log.append("b", Chain("b", name="b").lines)
    log.empty()
    assert log.paths() == []


def test_a_cut_lasts(log, chain):
    end = log.append("a", chain.lines[:1])
    log.append("a", chain.lines[1:], end)
    assert outcomes(log, lambda: log.cut("a", end))[1] == {"v"}


def test_what_a_killed_writer_left_lasts_once_it_is_secured(log, chain):
    log.append("a", chain.lines[:1])

    def write_and_secure():
        (log.folder / "b").mkdir()
        Path(log.path("b", 1)).write_bytes(Chain("b", name="b").lines[0])
        log.secure("b")

    assert outcomes(log, write_and_secure)[1] == {"vb"}


def test_an_operation_may_end_early_only_at_a_recorded_gap(log):
    chain = Chain("x")
    chain.add("y", more=True)
    log.append("a", chain.lines)
    assert log.unfinished("a") == Cursor(1, len(chain.lines[0]))
    (log.folder / "a" / GAP).touch()
    assert log.unfinished("a") is None
    Path(log.path("a", 2)).touch()
    assert log.unfinished("a") == Cursor(2, 0)
