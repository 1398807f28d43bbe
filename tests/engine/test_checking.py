import pytest
from chains import Chain

from lorelog.engine import codec
from lorelog.engine.checking import check, intact_runs
from lorelog.engine.events import Facts
from lorelog.engine.log import Log


@pytest.fixture
def log(home):
    return Log(home / "log")


def told(log):
    return [str(problem).partition(".jsonl line ")[2] for problem in check(log).problems]


@pytest.mark.parametrize(
    ("order", "problems"),
    [
        ("0123", []),
        ("013", ["3: event 4 follows event 2: some were removed or reordered"]),
        ("123", ["1: the chain begins at event 2: those before it were removed"]),
        ("01123", ["3: this event is in the log twice"]),
        ("0423", ["2: it is not an event"]),
        ("4123", ["1: it is not an event"]),
        ("413", ["1: it is not an event", "3: event 4 follows event 2: some were removed or reordered"]),
    ],
)
def test_each_fault_is_named_once_at_its_line(log, order, problems):
    chain = Chain(*"wxyz")
    log.append("a", [[*chain.lines, b"junk\n"][int(n)] for n in order])
    assert told(log) == problems and check(log).damaged == ({"a"} if problems else set())
    assert check(log).ids == {chain.events[int(n)].hash for n in order if n != "4"}


def test_the_remains_of_an_interrupted_write_are_no_fault_but_a_changed_last_line_is(log):
    first, last = Chain("x", "y").lines
    tails = {last[:40]: 0, last[:-1]: 0, last[:40] + b"\0\0" + last[42:]: 0, last[:-1] + b"?": 1}
    for tail, faults in (tails | {last[:40] + b"\0" + last[41:]: 1}).items():
        log.append(strand := "a", [first, tail])
        assert len(told(log)) == faults, tail
        log.paths()[0].unlink()
    log.append(strand, [b"\0\0\n", first, last[:40]])
    assert told(log) == ["1: it is not an event"]


@pytest.mark.parametrize("excuse", [None, "remembered", "purged", "repaired"])
def test_a_blank_needs_a_purge_or_a_repair(log, excuse):
    chain = Chain()
    seals = tuple(change.seal for change in chain.add("x", "y", "z").changes[:2])
    if excuse:
        chain.add(type=excuse, facts=Facts(lost=seals) if excuse == "repaired" else Facts(seals=seals))
    log.append("a", [codec.blank(line, seals) for line in chain.lines])
    excused = excuse in ("purged", "repaired")
    assert told(log) == ([] if excused else ["1: text was blanked without a purge"])
    assert check(log).missing == (set() if excused else set(seals))


def test_an_event_that_another_knew_of_must_be_there(log):
    ours, theirs = Chain("x", "y"), Chain("v", name="b")
    theirs.add("w", seen=(ours.events[0].hash,))
    log.append("b", theirs.lines)
    log.append("a-branch", ours.lines[1:])
    missed = f"it knew of event {ours.events[0].hash[:8]}, which is not in the log"
    assert told(log) == [f"1: {missed}", f"2: {missed}"]
    log.append("a", ours.lines[:1])
    assert told(log) == []


def test_intact_runs_are_sorted_and_split_at_gaps_and_the_rest_is_handed_over(log):
    chain = Chain(*"vwxyz")
    v, w, x, y, z = chain.lines
    log.append("a", [w, v, v, broken := x.replace(b"user", b"file"), y, z[:-1]])
    runs = list(intact_runs(log, "a", rejected := []))
    assert [[line for _, line in run] for run in runs] == [[v, w], [y, z]] and rejected == [broken, z]
    log.append("b", [b"junk\n"])
    assert list(intact_runs(log, "b", [])) == []
