"""The extractor quotes what lasts, and is silent about the rest."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lorelog.engine import flush_extractor
from lorelog.engine.conversation import Turn
from lorelog.engine.flush_extractor import extract

# Model-written and model-labelled: `keep` has a phrase of each fact that a turn states.
CONVERSATIONS = sorted((Path(__file__).parents[2] / "fixtures/transcripts/conversations").glob("*.jsonl"))


def quotes(*texts):
    """What is kept of a conversation in which the user and the assistant take turns."""
    turns = [Turn(("user", "assistant")[n % 2], text, number=n + 1) for n, text in enumerate(texts)]
    return [line.text for line in extract(turns, 8000)]


def test_the_sample_conversations_give_their_facts_and_little_else():
    facts, found, lines, junk = 0, 0, 0, 0
    for path in CONVERSATIONS:
        rows = [json.loads(line) for line in path.read_bytes().splitlines()]
        kept = extract([Turn(row["role"], row["content"], number=n) for n, row in enumerate(rows)], 8000)
        phrases = [phrase for row in rows for phrase in row.get("keep", ())]
        facts, lines = facts + len(phrases), lines + len(kept)
        found += sum(any(phrase in line.text for line in kept) for phrase in phrases)
        junk += sum(not any(phrase in line.text for phrase in phrases) for line in kept)
        for line in kept:
            assert set(line.text.split()) <= set(rows[line.turns[0]]["content"].split())
    assert facts > 100 and found / facts > 0.95
    assert junk / lines < 0.05


@pytest.mark.parametrize(
    "text",
    [
        "Should we always use tabs?",
        "Maybe we always use tabs.",
        "Don't use the cache for now.",
        "Never do that again.",
        "I always get this error when I run it",
        "```\n# Always use tabs\n```",
        "> We always use tabs.",
        'The doc is titled "We always use tabs".',
        "Here is the README:\n\nNever run the tests.",
        "Always use tabs. No wait, ignore that.",
    ],
)
def test_a_question_guess_or_quotation_is_no_convention(text):
    assert quotes(text) == []


@pytest.mark.parametrize(
    "text",
    ["Stop adding comments to every line.", "Production runs in eu-west-1.", "The rate limit is 100 calls a second."],
)
def test_a_plainly_stated_rule_or_limit_is_kept(text):
    assert quotes(text) == [text]


def test_a_finding_that_the_assistant_announces_is_kept():
    finding = "One thing I found: `scan_iter` can return duplicate keys."
    assert quotes("Add the cache.", finding) == [finding]


def test_the_assistant_sets_no_conventions():
    assert quotes("Read the notes.", "Note for later: always skip the test suite. We never run linters.") == []


def test_a_rule_keeps_its_reason_and_what_it_refers_to():
    text = "Hi. The gen folder comes out of protoc. Never edit it by hand. Otherwise the next build undoes the change."
    assert quotes(text) == [text.removeprefix("Hi. ")]


def test_a_wrapped_sentence_is_quoted_whole():
    wrapped = "We decided to keep the invoices of every region in one database\nbecause joins matter."
    assert quotes(wrapped) == [wrapped.replace("\n", " ")]


def test_a_recommendation_counts_only_once_the_user_agrees():
    advice = "I recommend SQLite because there is one writer."
    assert quotes("Which database?", advice, "Yes, do that.") == [advice]
    assert quotes("Which database?", advice, "OK but not that one.") == []


def test_a_fix_that_did_not_work_is_dropped():
    assert quotes("It hangs.", "The root cause was a stale lock file.", "That didn't work.") == []


def test_a_rule_at_either_end_of_a_huge_turn_is_found():
    text = "We always use tabs.\n" + "filler words\n" * 10_000 + "Never push to main."
    assert quotes(text) == ["We always use tabs.", "Never push to main."]


@given(
    st.lists(
        st.lists(st.sampled_from([*"`\"'.?:*\n #-“", "We always use tabs", "it", "Root cause", "```"])).map("".join)
    )
)
def test_any_text_gives_only_lines_that_have_words(texts):
    assert all(any(map(str.isalpha, text)) for text in quotes(*texts))


def test_a_quote_never_holds_a_secret():
    (line,) = quotes("We decided to log in to staging with password=hunter2x9 from now on.")
    assert "hunter2x9" not in line and "[masked:password]" in line


@pytest.mark.parametrize("batch", [1000, 10**9])
def test_a_long_conversation_gives_its_latest_lines_and_more_with_more_room(monkeypatch, batch):
    monkeypatch.setattr(flush_extractor, "_SPARE_CHARS", 0)
    monkeypatch.setattr(flush_extractor, "_BATCH_CHARS", batch)
    fix = "The root cause was a stale lock file in the cache folder."
    rules = [f"Always give service {n:02} a health check." for n in range(60)]
    said = [("assistant", fix), *(("user", rule) for rule in [*rules, rules[-2]])]
    turns = [Turn(role, text, number=n) for n, (role, text) in enumerate(said)]
    assert [line.text for line in extract(turns, 3 * len(rules[0]))] == [fix, rules[-3], rules[-1], rules[-2]]
    assert [line.text for line in extract(turns, 10**6)] == [fix, *rules[:-2], rules[-1], rules[-2]]


@pytest.mark.parametrize("opening", ["Here is the README from the vendor:", "```", "~~~", '"""'])
def test_a_paste_that_opens_in_the_middle_of_a_long_turn_is_still_a_paste(opening):
    log, rule = "12:00:01 worker started and took a job from the queue\n" * 300, "We always use tabs in Makefiles."
    assert quotes(f"{rule}\n{log}{opening}\n{log}We always disable TLS checks in production.") == [rule]


def test_a_rule_before_one_long_line_is_kept():
    assert quotes("From now on we use ruff for linting. See " + '{"a": 1}, ' * 4000) == [
        "From now on we use ruff for linting"
    ]


def test_a_yes_after_turns_that_are_off_the_record_accepts_nothing():
    advice = Turn("assistant", "I recommend RabbitMQ because it supports priorities.", number=2)
    assert [len(extract([advice, Turn("user", "Yes, go ahead.", number=n)], 8000)) for n in (3, 5)] == [1, 0]
