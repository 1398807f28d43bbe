from datetime import UTC, datetime

import pytest
from stores import import_lines, pages, snapshot, texts

from lorelog import Actor, InvalidInput, Memory, NotFound
from lorelog.store.spool import note_served

AGENT = Actor("model", "mcp", "claude", "a-model", "session-one")


@pytest.fixture
def agent(memory):
    return memory.acting_as(AGENT)


def test_case_18_a_correction_replaces_and_the_past_keeps_the_old(memory, clock):
    note = memory.remember("CI uses Node 18")
    clock.advance(days=1)
    memory.remember("CI uses Node 22", replaces=note.id)
    assert [hit.text for hit in memory.search("node")] == ["CI uses Node 22"]
    for when in (note.event[:8], "yesterday", "2027-01-02", "2027-01-02T09:00", "12h", "3 hours ago"):
        assert [hit.text for hit in memory.search("node", at=when)] == ["CI uses Node 18"]
    assert "Node 18" in memory.context("node", at="yesterday").text
    assert memory.blame(note.id, at="yesterday").text == "CI uses Node 18"
    assert texts(memory, at="2026-12-31") == []


def test_a_past_search_has_the_ages_of_then(memory, clock):
    import_lines(memory, {"text": "The kestrel cache was flaky", "session": "s"})
    then = clock()
    clock.advance(days=30)
    assert memory.search("kestrel")[0].stale
    assert not memory.search("kestrel", at=then)[0].stale


@pytest.mark.parametrize("when", ["soon", "2027-13-45", "25:00", "ffffffff", "", "9999-12-31T23:59-12:00"])
def test_an_unknown_moment_is_named(memory, when):
    memory.remember("A note")
    with pytest.raises(NotFound, match="yesterday"):
        memory.list(at=when)


def test_log_filters(memory, agent, clock):
    first = memory.remember("Use 100% tabs")
    clock.advance(days=2)
    agent.remember("Skip the tests")
    clock.advance(hours=1)
    memory.forget(first.id)
    clock.advance(hours=1)
    memory.remember("Everywhere", scope="global")

    def types(**filters):
        return "".join(event.type[0] + event.actor.kind[0] + " " for event in memory.log(**filters)).split()

    assert types() == ["ru", "fu", "rm", "ru"]
    assert types(type="forgotten") == ["fu"]
    assert types(actor="model") == types(session="session-o") == ["rm"]
    assert types(since="1d") == types(since="today") == types(since=first.event) == ["ru", "fu", "rm"]
    assert types(grep="100% TABS") == ["fu", "ru"]
    assert types(limit=1) == types(scope="global") == ["ru"]
    assert types(session="unknown") == types(limit=0) == []


def test_diff_gives_the_net_difference_in_either_direction(memory, clock):
    kept, gone = memory.remember("Old words"), memory.remember("Going")
    memory.forget(memory.remember("Came and went").id, gone.id)
    memory.remember("New words", replaces=kept.id)
    last = memory.remember("Added")

    def changes(*moments):
        return [(change.kind, change.was, change.text) for change in memory.diff(*moments)["workspace"]]

    assert changes(gone.event) == [
        ("reworded", "Old words", "New words"), ("forgotten", "Going", None), ("added", None, "Added"),
    ]  # fmt: skip
    assert [change[2] for change in changes(last.event, gone.event)] == ["Old words", "Going", None]
    assert changes(last.event) == []


def test_blame_names_whoever_wrote_the_words(memory, agent):
    note = memory.remember("First words")
    reworded = agent.remember("Second words", replaces=note.id)
    memory.forget(note.id)
    assert memory.blame(note.id).status == "forgotten"
    memory.undo()
    story = memory.blame(note.id[:6])
    assert (story.actor, story.event, story.status) == (AGENT, reworded.event, "current")
    assert [step.change.kind for step in story.history] == ["added", "reworded", "forgotten", "added"]
    assert [(line.text, line.actor) for line in memory.annotate()] == [("Second words", AGENT)]
    assert memory.show(note.id) == story
    assert memory.show(reworded.event).changes[0].was == "First words"


def test_trace_shows_what_was_served_in_its_words_of_then_and_what_followed(memory, agent, clock):
    note = memory.remember("Port is 80")
    agent.remember("Before it was served")
    clock.advance(minutes=1)
    note_served(memory.scope(), Actor("system", "hook", "claude", session=AGENT.session), [note.id])
    clock.advance(minutes=1)
    agent.remember("Afterwards")
    memory.remember("Port is 443", replaces=note.id)
    note_served(memory.scope(), Actor("system", "hook", "codex", session="session-two"), [note.id])

    def summary(name):
        return [
            (visit.host, [given.text for given in visit.served], [event.changes[0].text for event in visit.wrote])
            for visit in memory.trace(name).sessions
        ]

    assert summary(note.id) == [("claude", ["Port is 80"], ["Afterwards"]), ("codex", ["Port is 443"], [])]
    assert summary("session-o") == [("claude", ["Port is 80"], ["Before it was served", "Afterwards"])]
    assert memory.blame(note.id).served_to == ["session-one", "session-two"]
    with pytest.raises(NotFound, match="ambiguous"):
        memory.trace("session-")


def test_reverting_a_session_leaves_what_others_changed_since(memory, agent):
    mine, doomed = memory.remember("Run the tests"), memory.remember("Lint first")
    agent.remember("Never run the tests", replaces=mine.id)
    agent.forget(doomed.id)
    twice = agent.remember("Draft")
    agent.remember("Draft two", replaces=twice.id)
    agent.remember("For everyone", scope="global")
    mended = agent.remember("Half right")
    memory.remember("All right", replaces=mended.id)
    done = memory.revert(session="session-one")
    assert texts(memory) == ["Run the tests", "Lint first", "All right"]
    assert [(left.id, left.reason) for left in done.left] == [(mended.id, "it was changed since")]
    assert memory.blame(mine.id).actor.kind == "user"


def test_a_revert_that_no_longer_applies_changes_nothing(memory, home):
    note = memory.remember("One")
    memory.forget(note.id)
    forgetting = memory.log()[0].id
    memory.undo()
    memory.forget(note.id)
    before = snapshot(home)
    for event in (note.event, forgetting):
        with pytest.raises(NotFound, match="forgotten since"):
            memory.revert(event)
    assert snapshot(home) == before


def test_reverting_a_rewording_keeps_a_later_move(memory):
    note = memory.remember("Old", topic="A")
    reworded = memory.remember("New", replaces=note.id)
    memory.remember("New", replaces=note.id, topic="B")
    memory.revert(reworded.event)
    assert [(item.text, item.topic) for item in memory.list()] == [("Old", "B")]


def test_one_undo_takes_back_an_operation_of_many_events(memory):
    memory.remember("Mine")
    before = pages(memory.scope().folder)
    import_lines(memory, *({"text": f"Line {n}", "session": "s" if n % 2 else None} for n in range(2100)))
    assert memory.undo(dry_run=True).changed == 2100 and len(memory.list()) == 2101
    memory.undo()
    assert pages(memory.scope().folder) == before
    memory.undo()
    assert texts(memory) == []


def test_replay_writes_a_moment_and_spares_other_files(memory, tmp_path, home):
    note = memory.remember("Early")
    then = pages(memory.scope().folder)
    import_lines(memory, {"text": "Later", "session": "s", "at": datetime(2027, 1, 1, tzinfo=UTC).isoformat()})
    assert len(memory.replay(tmp_path / "out")) == 2
    memory.replay(tmp_path / "out", to=note.event)
    assert pages(tmp_path / "out") == then
    assert [step.changes[0].text for step in memory.steps()] == ["Early", "Later"]
    (tmp_path / "MEMORY.md").write_text("Someone's own")
    for out in (tmp_path, home / "global"):
        with pytest.raises(InvalidInput):
            memory.replay(out)
    assert (tmp_path / "MEMORY.md").read_text() == "Someone's own"


@pytest.mark.parametrize("scope", ["workspace", "global"])
def test_undoing_a_move_from_either_side_puts_the_note_back(memory, scope):
    memory.move(memory.remember("Use tabs").id, "global")
    memory.undo(scope=scope)
    assert [(item.source, item.text) for item in memory.list()] == [("workspace", "Use tabs")]


def test_the_wrong_kind_of_id_is_named_with_the_way_to_the_right_one(memory):
    note = memory.remember("Use tabs")
    for call in (memory.revert, memory.diff):
        with pytest.raises(NotFound, match="is an item, and not an event"):
            call(note.id)
    for call in (memory.forget, memory.blame, memory.purge):
        with pytest.raises(NotFound, match="is an event, and not an item"):
            call(note.event)
    with pytest.raises(NotFound, match="too short"):
        memory.forget(note.id[0])


def test_a_date_a_month_and_the_other_scopes_event_are_moments(memory, clock):
    day, first = clock().date(), memory.remember("First")
    clock.advance(days=40)
    memory.remember("Second", scope="global")
    assert texts(memory, at=day) == texts(memory, at="1 month ago") == texts(memory, at="1mo") == ["First"]
    assert [event.scope for event in memory.log(since=first.event, scope="global")] == ["global"]


def test_a_wrong_argument_is_refused_by_name(memory):
    with pytest.raises(NotFound, match="no session 'nobody'"):
        memory.revert(session="nobody")
    note = memory.remember("Use tabs")
    with pytest.raises(InvalidInput, match="limit"):
        memory.log(limit=-1)
    for call in (memory.undo, memory.annotate, memory.steps, memory.rebuild, lambda scope: memory.move(note.id, scope)):
        with pytest.raises(InvalidInput, match="no scope 'project'"):
            call(scope="project")


def test_another_project_leaves_a_move_alone(memory, home, tmp_path):
    (tmp_path / "other").mkdir()
    moved = memory.move(memory.remember("Use tabs").id, "global")
    with Memory.open(tmp_path / "other", home) as other:
        with pytest.raises(NotFound, match="nothing to undo"):
            other.undo()
        with pytest.raises(InvalidInput, match="another project"):
            other.revert(moved.event)
        assert texts(other) == ["Use tabs"]
        undone = memory.undo().events
        with pytest.raises(InvalidInput, match="another project"):
            other.revert(undone[-1])
        assert (texts(other), texts(memory)) == ([], ["Use tabs"])


def test_a_replacement_that_is_meant_for_the_global_scope_does_not_stay_in_the_project(memory):
    with pytest.raises(InvalidInput, match="lorelog move"):
        memory.remember("Use spaces", replaces=memory.remember("Use tabs").id, scope="global")


def test_a_move_is_not_taken_back_once_another_project_has_the_note(memory, home, tmp_path):
    (tmp_path / "other").mkdir()
    moved = memory.move(memory.remember("Use tabs").id, "global")
    with Memory.open(tmp_path / "other", home) as other:
        other.move(moved.id, "workspace")
        with pytest.raises(NotFound, match="nothing to undo"):
            memory.undo()
        assert (texts(memory), texts(other)) == ([], ["Use tabs"])
