"""The session-end summary."""

from datetime import timedelta

import pytest

from lorelog import sessions

THREE = "Add a retry to the uploader", "Why does the second attempt hang?", "Write the changelog"


def test_a_summary_has_counts_time_and_the_first_five_prompts(memory, chat, texts):
    memory.summarize(chat.say(*THREE, "/compact", "ok", "long\n" + "x" * 200, "sixth"), session="s")
    asked = [f"Asked: {prompt}" for prompt in (*THREE, "ok", "long " + "x" * 95 + "…")]
    assert texts() == ["6 user and 7 assistant messages, until 2027-01-02 09:00", *asked]
    assert {(item.page, item.session, item.author) for item in memory.list()} == {("2027-01-02", "s", "system")}


@pytest.mark.parametrize(("prompts", "lines"), [(THREE[:2], 0), (("a", "b", "c" * 47), 0), (("a", "b", "é" * 24), 4)])
def test_a_summary_takes_three_prompts_and_fifty_bytes(memory, chat, prompts, lines):
    assert len(memory.summarize(chat.say(*prompts))) == len(memory.list()) == lines


def test_save_on_end_turns_it_off(memory, chat, configure, texts):
    configure("[memory.session]\nsave_on_end = false")
    memory.summarize(chat.say(*THREE))
    assert texts() == []


def test_a_resumed_session_updates_its_summary(memory, chat, clock, texts, events):
    for _ in range(2):
        memory.summarize(chat.say(*THREE) if not texts() else chat.path)
    assert len(events("summarized")) == 1
    clock.advance(days=1)
    memory.summarize(chat.say("fourth"))
    asked = [f"Asked: {prompt}" for prompt in (*THREE, "fourth")]
    assert texts() == ["4 user and 4 assistant messages, until 2027-01-03 09:00", *asked]


def test_a_summary_that_was_undone_stays_away(memory, chat, texts):
    memory.summarize(chat.say(*THREE))
    memory.undo()
    memory.summarize(chat.say("fourth"))
    assert texts() == []


def test_a_late_summary_lies_on_the_day_of_the_session(memory, chat, clock):
    with sessions.changing(memory.home, "s") as session:
        session.seen = clock() - timedelta(days=3)
    assert {line.page for line in memory.summarize(chat.say(*THREE), session="s")} == {"2026-12-30"}


@pytest.mark.parametrize("first", ["flush", "summarize"])
def test_what_was_purged_from_one_capture_does_not_return_by_the_other(memory, chat, stored, first):
    chat.say("We always deploy from zqwombat5521.", *THREE)
    getattr(memory, first)(transcript=chat.path)
    memory.purge(matching="zqwombat5521")
    memory.flush(transcript=chat.path)
    memory.summarize(chat.path)
    assert b"zqwombat" not in stored()


def test_a_purge_covers_what_a_running_session_has_said_so_far(memory, chat, clock, texts):
    with sessions.changing(memory.home, "s") as session:
        session.began = clock()
    chat.say("We always deploy from zqwombat5521.", *THREE[:2], at=clock().isoformat())
    clock.advance(minutes=1)
    memory.purge(memory.remember("Deploy from zqwombat5521").id)
    clock.advance(minutes=1)
    chat.say("We always use tabs.", at=clock().isoformat())
    memory.flush(transcript=chat.path, session="s")
    memory.summarize(chat.path, session="s")
    assert sorted(texts())[1:] == ["Asked: We always use tabs.", "We always use tabs."]
