"""What a note was drawn from, and what it outdates, must outlive a dream: forget and purge go by them."""

from chains import note
from msgspec.structs import replace

from lorelog.engine.dream.draft import Draft


def draft(*items):
    return Draft(items, lambda item: replace(item, id=item.id or "new", place=(9, 9)))


def test_a_merged_note_takes_over_the_sources_and_outdates_of_its_parts():
    one = note("Deploy with fabric", "one", sources=("s1",), outdates=("o1",))
    two = note("Deploy on Tuesdays", "two", sources=("s2",), outdates=("o2",))
    merged = (memory := draft(one, two)).settle(note("Deploy with fabric on Tuesdays"), [one, two], [])
    assert (merged.id, set(merged.sources), merged.outdates) == ("one", {"s1", "s2", "two"}, ("o1", "o2"))
    assert [(change.op, change.superseded_by) for change in memory.changes] == [("put", None), ("drop", "one")]


def test_a_correction_outdates_what_the_old_words_were_drawn_from():
    old, line = note("The timeout is 30s", "old", sources=("s",)), note("The timeout is 90s", "line", page="2027-01-02")
    new = draft(old, line).settle(note("The timeout is 90s"), [old], [line])
    assert (new.sources, new.outdates) == (("line",), ("s",))


def test_the_notes_drawn_from_a_line_are_found():
    line, drawn = note("We use pnpm", "line", page="2027-01-02"), note("Use pnpm", sources=("line",))
    assert draft(line, drawn, note("Use tabs")).drawn_from([line]) == [drawn]


def test_a_note_keeps_its_place_unless_its_topic_changes():
    memory = draft(old := note("Use tabs", place=(1, 1), topic="Style"))
    assert memory.write(replace(old, text="Always use tabs")).place == (1, 1)
    assert memory.write(replace(old, topic="Editors")).place == (9, 9)


def test_a_persons_confirmation_stays_with_the_words_that_it_was_given_for():
    old, copy = note("Use tabs", "old", author="model", confirmed=True), note("Use tabs.", "copy")
    assert draft(old, copy).settle(note("Use tabs"), [old, copy], []).confirmed
    assert not draft(old, copy).settle(note("Use tabs everywhere"), [old, copy], []).confirmed
