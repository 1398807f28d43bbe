"""Automatic dream."""

import pytest

from lorelog import ModelError
from lorelog.testing import ScriptedModel


@pytest.fixture
def sessions(told):
    return lambda *numbers: [told(f"Service s{n} listens on {7000 + n}", f"session-{n}") for n in numbers]


def test_a_dream_is_due_after_24_hours_and_5_sessions(memory, sessions, clock):
    sessions(1, 2, 3, 4, 4)
    assert memory.dream(if_due=True).summary == "No dream: 4 of 5 sessions have passed."
    sessions(5)
    assert memory.dream(if_due=True).event
    clock.advance(days=2)
    assert (memory.dream_status().due, memory.dream_status().sessions) == (False, 0)
    memory.dream()
    began = clock.now
    sessions(6, 7, 8, 9, 10)
    clock.advance(hours=23)
    assert "less than 24 hours" in memory.dream(if_due=True).reason
    clock.advance(hours=1)
    memory.rebuild()
    status = memory.dream_status()
    assert (status.due, status.sessions, status.last) == (True, 5, began)


def test_the_gates_are_settings_and_never_stop_a_dream_that_is_asked_for(memory, sessions, configure):
    sessions(1)
    configure("[memory.dream]\nmin_hours = 0\nmin_sessions = 1\nenabled = false")
    assert "switched off" in memory.dream(if_due=True).reason
    assert memory.dream().event
    sessions(2)
    configure("[memory.dream]\nmin_hours = 0\nmin_sessions = 1")
    assert memory.dream(if_due=True).event


def test_a_failed_dream_does_not_count_as_done(memory, sessions):
    sessions(1, 2, 3, 4, 5)
    memory.model = ScriptedModel("Quota exhausted", "NO_REPLY")
    with pytest.raises(ModelError):
        memory.dream(if_due=True)
    assert (memory.dream_status().due, memory.dream_status().last) == (True, None)
    memory.dream(if_due=True)
    assert memory.model.prompts[0] == memory.model.prompts[1]
    assert (memory.dream_status().due, memory.dream_status().failure) == (False, None)


def test_a_due_dream_yields_to_one_that_is_running(memory, sessions):
    sessions(1, 2, 3, 4, 5)
    nested = []
    memory.model = ScriptedModel(lambda prompt: nested.append(memory.dream(if_due=True).reason) or "NO_REPLY")
    memory.dream(if_due=True)
    assert nested == ["Another dream is running"]


def test_an_automatic_dream_makes_no_call_when_nothing_is_new(memory, configure):
    configure("[memory.dream]\nmin_hours = 0\nmin_sessions = 0")
    memory.remember("Use tabs")
    memory.model = ScriptedModel()
    for _ in range(3):
        memory.dream(if_due=True)
    assert len(memory.model.prompts) == 1
