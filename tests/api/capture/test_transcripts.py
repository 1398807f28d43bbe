"""Transcripts give what the user and the assistant said, and nothing else."""

import json
from pathlib import Path

import pytest

from lorelog import InvalidInput, NotFound
from lorelog.capture.transcripts import MAX_LINE_BYTES, Transcript

FIXTURES = Path(__file__).parents[3] / "fixtures/transcripts"
HOSTS = ["claude", "codex", "grok", "gemini"]
PROMPTS = {
    "headless": [
        "Prompt one: we always use tabs in this repo.",
        "Prompt two: run echo, then search memory.",
        "Prompt three: delegate a task.",
        "Prompt four: fill the context.",
        "Prompt five: what do you remember?",
    ],
    "tui": ["Typed prompt one.", "Typed prompt two.", "Typed prompt three."],
    "subagent": [],
}


def said(path, **off):
    return [turn.text for turn in Transcript(path).turns(**off)]


@pytest.mark.parametrize("kind", PROMPTS)
@pytest.mark.parametrize("host", HOSTS)
def test_a_real_transcript_gives_only_prompts_and_replies(host, kind):
    transcript = Transcript(FIXTURES / host / f"{kind}.jsonl")
    turns = list(transcript.turns())
    replies = [turn.text for turn in turns if turn.role == "assistant"]
    assert [turn.text for turn in turns if turn.role == "user"] == PROMPTS[kind]
    assert len(replies) >= len(PROMPTS[kind]) and {reply[:-9] for reply in replies} <= {"Mock reply "}
    assert (transcript.host, transcript.skipped) == (host, 0)


@pytest.mark.parametrize("host", ["claude", "codex", "grok"])
def test_reading_a_file_as_it_grows_gives_each_turn_once(host, tmp_path):
    whole, growing = FIXTURES / host / "headless.jsonl", tmp_path / "growing.jsonl"
    data, found, bookmark = whole.read_bytes(), [], None
    for end in [*range(9000, len(data), 3001), len(data)]:
        growing.write_bytes(data[:end])
        transcript = Transcript(growing)
        transcript.bookmark = bookmark = bookmark or transcript.bookmark
        found += [turn.text for turn in transcript.turns()]
    assert found == said(whole)


@pytest.mark.parametrize("host", HOSTS)
def test_turns_at_offsets_that_were_off_the_record_are_never_given(host):
    path = FIXTURES / host / "headless.jsonl"
    data = path.read_bytes()
    start, end = (data.rindex(b"\n", 0, data.index(prompt)) + 1 for prompt in (b"Prompt two", b"Prompt five"))
    kept = said(path, off_bytes=[(start, end)])
    assert kept == said(path)[:2] + said(path)[-2:]


def test_bad_lines_are_passed_over_and_counted(chat):
    chat.say("first")
    with chat.path.open("ab") as file:
        file.write(b'{"role": "us\n\n[1]\n\xff\xfe\n{"unknown": 1}\n' + b"x" * MAX_LINE_BYTES + b"\n")
    transcript = Transcript(chat.say("second"))
    assert [turn.text for turn in transcript.turns()] == ["first", "Noted.", "second", "Noted."]
    assert transcript.skipped == 5


def test_a_byte_order_mark_and_crlf_change_nothing(chat):
    clean = said(chat.say("first", "second"))
    chat.path.write_bytes(b"\xef\xbb\xbf" + chat.path.read_bytes().replace(b"\n", b"\r\n").rstrip())
    assert said(chat.path) == clean


def test_plain_lines_drop_other_roles_and_parts(chat):
    parts = [{"type": "text", "text": "hello"}, {"type": "tool_result", "content": "output"}]
    chat.add(
        {"role": "system", "content": "rules"}, {"role": "User", "content": parts}, {"role": "tool", "content": "x"}
    )
    assert said(chat.path) == ["hello"]


def test_case_27_unicode_separators_do_not_end_a_line(memory, chat, texts):
    fact = "We always use tabs\u2028in Go\x85and in\x0cMakefiles."
    flushed = memory.flush(transcript=chat.say(fact))
    assert (flushed.turns, flushed.skipped) == (2, 0)
    memory.rebuild()
    assert texts() == [fact]


@pytest.mark.parametrize(
    "content", [b"# Notes\nplain text\n", json.dumps({"a": 1}).encode("utf-16"), b'{"a": 1}\r{}\r']
)
def test_a_file_that_is_no_transcript_is_refused(tmp_path, content):
    (tmp_path / "file").write_bytes(content)
    with pytest.raises(InvalidInput, match="is not a transcript"):
        Transcript(tmp_path / "file")


def test_a_missing_file_or_a_folder_is_named(tmp_path):
    with pytest.raises(NotFound, match="nowhere"):
        Transcript(tmp_path / "nowhere")
    with pytest.raises(InvalidInput, match="not a regular file"):
        Transcript(tmp_path)
