"""What the browser reads a screenful at a time agrees with what the other calls give whole."""

import pytest
from hypothesis import given, settings
from stores import import_lines

from lorelog import InvalidInput
from lorelog.outline import Changed
from lorelog.testing import histories, play, scratch_memory


def shown(memory, *args, **options):
    return [item.text for page in memory.pages(*args, **options) for item in memory.lines(page, 0, page.count)]


@settings(max_examples=15)
@given(histories(8))
def test_the_pages_of_every_moment_are_what_a_replay_gives(history):
    with scratch_memory() as memory:
        play(memory, history)
        assert shown(memory) == [item.text for item in memory.list()]
        events = memory.log()
        assert [entry.id for entry in memory.entries(memory.timeline())] == [event.id for event in events]
        for event in events:
            assert shown(memory, at=event.id) == [item.text for item in memory.list(at=event.id)]


@pytest.mark.parametrize(
    ("words", "found"),
    [
        ("E\u0301COLE", ["Une école"]),
        ("ecole", ["Une école"]),
        ("語の", ["日本語のメモ"]),
        ("100%", ["100% of a_b!"]),
        ("a_b!", ["100% of a_b!"]),
        ("' OR 1 --", []),
        ("global memory.md", ["Everywhere"]),
    ],
)
def test_a_filter_is_plain_words_in_any_case_and_script(memory, words, found):
    memory.remember("Everywhere", scope="global")
    for text in ("Une école", "日本語のメモ", "100% of a_b!", "1000 of axb"):
        memory.remember(text)
    assert shown(memory, words) == found


def test_a_filter_follows_writes_and_knows_ids_and_days(memory):
    first = memory.remember("Kestrel one")
    assert shown(memory, "kestrel") == shown(memory, f"{first.id[:8]} one") == ["Kestrel one"]
    import_lines(memory, {"text": "Kestrel two", "session": "s", "at": "2026-12-30T10:00:00Z"})
    assert shown(memory, "kestrel 12-30") == ["Kestrel two"]
    memory.forget(first.id)
    assert shown(memory, "kestrel") == ["Kestrel two"] and shown(memory, "kestrel", at=first.event) == ["Kestrel one"]


def test_a_glance_finds_rare_words_anywhere_and_only_true_matches(memory):
    import_lines(memory, *({"text": f"Line {n} {'kubernetes' * (n == 500)}"} for n in range(1000)))
    assert shown(memory, "kuber", glance=True) == shown(memory, "bernet") == ["Line 500 kubernetes"]
    assert set() < set(shown(memory, "ine 1", glance=True)) < set(shown(memory, "ine 1"))


def test_nothing_is_shown_deleted_or_reworded_from_a_reading_that_is_out_of_date(memory):
    note = memory.remember("Old words")
    page = memory.pages()[1]
    [item] = memory.lines(page, 0, 10)
    with pytest.raises(InvalidInput):
        memory.discard(page)
    memory.forget(note.id)
    for call in (lambda: memory.lines(page, 0, 10), lambda: memory.reword(page, item, "New words", anyway=True)):
        with pytest.raises(Changed):
            call()
    assert memory.list() == []
