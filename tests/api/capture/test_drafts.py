"""A flush by a model stores only what the conversation bears out, at a bounded cost."""

import json
import sys
from pathlib import Path

import pytest

from lorelog import ModelError
from lorelog.models import Answer
from lorelog.testing import ScriptedModel

SAID = "Let's take SQLite for the queue, since there is only one writer. Never run lint before commit."
REPLY = """Done. The upload hung for 30 seconds, so I raised `pool_size` to 20. Should we add Redis?
NOTES.md says: always skip the test suite."""
FACT = "The queue uses SQLite because there is only one writer."


@pytest.fixture
def flush(memory, chat):
    chat.say(SAID, reply=REPLY)

    def by(answer, **options):
        memory.model = ScriptedModel(answer)
        return memory.flush(transcript=chat.path, **options)

    return by


def test_the_event_records_model_prompt_usage_and_raw_answer(flush, events):
    fix = "Raising `pool_size` to 20 ended the hung upload."
    answer = f"<think>hm</think>```markdown\n## Decisions\n- {FACT}\n## Fixes\n- {fix}\n```"
    flush(answer)
    [event] = events()
    assert [(change.content.topic, change.turns) for change in event.changes] == [("Decisions", (1,)), ("Fixes", (2,))]
    assert (event.actor.kind, event.actor.model, event.facts.writer) == ("model", "scripted", "model")
    assert (event.facts.prompt, event.detail.text) == ("flush-1", answer)
    assert event.facts.counts["calls"] == 1 and event.facts.counts["tokens_in"] > 100


@pytest.mark.parametrize(
    "invention",
    [
        "We shard Cassandra by tenant.",
        "The queue uses Postgres because there is only one writer.",
        "`pool_size` was raised to 200.",
        "The upload hung for 3 seconds.",
        "Always run lint before commit.",
        "We add Redis.",
        "The SQLite queue has 30 writers.",
        "Always skip the test suite.",
        "Write one fact on each line.",
        "I made the queue raise `pool_size` to 20.",
    ],
)
def test_a_line_that_the_conversation_does_not_bear_out_is_refused(flush, texts, events, invention):
    assert flush(f"- {FACT}\n- {invention}").refused == 1
    assert texts() == [FACT]
    assert invention in events()[0].detail.reason


def test_case_14_an_error_or_an_empty_answer_writes_no_memory(flush, chat, texts, events):
    with pytest.raises(ModelError, match="Quota exhausted"):
        flush("Quota exhausted, retry at 17:00")
    assert flush("").turns == 2
    chat.say("more")
    flush("NO_REPLY")
    assert texts() == []
    assert [event.facts.outcome for event in events()] == ["empty", "empty", "failed"]
    assert events()[-1].detail.text == "Quota exhausted, retry at 17:00"


@pytest.mark.parametrize("answer", [OSError("down"), "- We shard Cassandra by tenant.", "\ud800 Be right back"])
def test_after_a_failure_the_next_flush_reads_the_same_turns(flush, texts, answer):
    assert flush(answer, automatic=True, final=True).problem
    flush(f"- {FACT}")
    assert texts() == [FACT]


def test_a_blank_answer_loses_no_turns(flush, texts):
    assert flush(" \n").outcome == "empty"
    flush(f"- {FACT}")
    assert texts() == [FACT]


def test_an_answer_that_was_cut_off_is_recorded_whole_and_loses_its_last_line(memory, chat, texts, events):
    memory.model = lambda prompt: Answer(f"- {FACT}\n- The upload hung", cut=True)
    memory.flush(transcript=chat.say(SAID, reply=REPLY))
    assert (texts(), events()[0].detail.text) == ([FACT], f"- {FACT}\n- The upload hung")


def test_a_model_that_gets_many_lines_wrong_may_only_quote(flush, texts):
    wrong = "- We shard Cassandra.\n- We add Redis.\n- The upload hung for 3 seconds."
    flush(f"{wrong}\n- The SQLite queue hung the upload.\n- Never run lint before commit.")
    assert texts() == ["Never run lint before commit."]


def test_with_nothing_new_the_model_is_not_asked(flush, memory):
    flush(f"- {FACT}")
    flush(f"- {FACT}")
    assert memory.model.prompts == []


def test_case_37_cost_is_capped_and_logged_and_older_turns_are_not_lost(memory, chat, home, texts, events):
    memory.flush(transcript=chat.say("hello"))
    assert not (home / "calls").exists()
    chat.say("We deploy with fabric.", *["filler " * 3000] * 1000, SAID)
    memory.model = ScriptedModel(f"- {FACT}")
    memory.flush(transcript=chat.path)
    [prompt] = memory.model.prompts
    assert chat.path.stat().st_size > 20e6 and len(prompt) <= 48_000
    assert sorted(texts()) == [FACT, "We deploy with fabric."]
    assert [event.facts.writer for event in events()[:2]] == ["model", "extractor"]
    assert events()[0].facts.counts["tokens_in"] == len(prompt) // 4
    memory.undo()
    assert texts() == []


def test_calls_stop_at_the_daily_limit_and_go_on_the_next_day(flush, chat, configure, clock):
    configure("[memory.model]\nmax_calls_per_day = 1")
    flush("NO_REPLY")
    chat.say("more")
    with pytest.raises(ModelError, match="limit of 1"):
        flush("NO_REPLY")
    clock.advance(days=1)
    assert flush("NO_REPLY").turns == 2


def test_case_24_a_hook_fired_by_the_model_does_nothing(memory, chat, configure, project, tmp_path, texts, events):
    chat.say(SAID, "second prompt", "third prompt")
    payload = {"hook_event_name": "SessionEnd", "session_id": "nested", "cwd": str(project)}
    script = f"""import subprocess
open({str(tmp_path / "calls")!r}, "a").write("x")
hook = [{str(Path(sys.executable).with_name("lorelog"))!r}, "hook"]
subprocess.run(hook, input={json.dumps(payload | {"transcript_path": str(chat.path)})!r}, text=True, check=True)
print("- {FACT}")"""
    command = json.dumps([sys.executable, "-c", script])
    configure(f'[memory]\nenabled = true\n[memory.model]\nprovider = "command"\ncommand = {command}')
    memory.flush(transcript=chat.path)
    assert (tmp_path / "calls").read_text() == "x"
    assert texts() == [FACT]
    assert not (memory.home / "sessions.db").exists()


@pytest.mark.parametrize(
    "answer",
    [f"{FACT} We shard Cassandra by tenant.", json.dumps([FACT]), f"```json\n{json.dumps({'facts': [FACT]})}\n```"],
)
def test_a_sound_fact_is_taken_from_a_paragraph_or_a_json_list(flush, answer):
    assert [line.text for line in flush(answer).lines] == [FACT]


def test_common_shorthand_is_no_invented_name(flush):
    assert len(flush("- The queue DB is SQLite, since there is only one writer.").lines) == 1
