"""`lorelog flush`."""

import json


def test_flush_takes_text_from_stdin_or_a_transcript(cli, project):
    assert "Saved 1 line" in cli("flush", "--text", "-", "--session", "s", stdin="\ufeff- Use uv \x1b[2J\r\n").stdout
    (project / "chat.jsonl").write_text(json.dumps({"role": "user", "content": "We always use tabs."}) + '\n{"ro')
    flushed = cli.json("flush", "--transcript", "chat.jsonl")
    assert (flushed["writer"], flushed["skipped"]) == ("extractor", 1)
    assert [item["text"] for item in cli.json("list")] == ["Use uv \x1b[2J", "We always use tabs."]


def test_flush_fails_on_an_error_message_and_on_two_sources(cli):
    assert "error message" in cli("flush", "--text", "Rate limit exceeded", exits=1).stderr
    assert "not both" in cli("flush", "--text", "a", "--transcript", "b", exits=2).stderr
