"""What a hand edit changes, whatever has happened since the file was opened."""

import pytest
from editors import DAY, Buffer, edits, layout
from hypothesis import given
from hypothesis import strategies as st
from stores import texts

from lorelog.store import held
from lorelog.testing import scratch_memory


def test_case_32_hand_edits_hold_through_remember_and_rebuild(memory, ids, cli):
    buffer = Buffer(memory)
    buffer.path.write_text(buffer.text.replace("- Use tabs\n", "").replace("- Cache", "- Lint twice\n- Cache"))
    cli("remember", "Later")
    cli("rebuild")
    assert texts(memory) == ["Run make first", "Lint twice", "Cache lives in tmp", "Port 6100", "Later"]
    [event] = edits(memory)
    assert (event.actor.kind, [change.kind for change in event.changes]) == ("file", ["added", "forgotten"])


def test_rewording_reordering_moving_and_renaming_keep_ids(memory, ids):
    run, cache, tabs, port = ids
    assert "Run make all first" in Buffer(memory).save(("make first", "make all first"))
    Buffer(memory).save(("- Run make all first\n", ""), ("in tmp\n", "in tmp\n- Run make all first\n"))
    assert layout(memory) == [("Build", cache), ("Build", run), ("Style", tabs), (None, port)]
    Buffer(memory).save(("- Port 6100\n", ""), ("- Use tabs\n", "- Port 6100\n- Use tabs\n"), ("## Build", "## Make"))
    assert layout(memory) == [("Make", cache), ("Make", run), ("Style", port), ("Style", tabs)]
    style = "## Style\n\n- Port 6100\n- Use tabs\n"
    Buffer(memory).save((style, ""), ("## Make", f"{style}\n## Make"))
    assert layout(memory) == [("Style", port), ("Style", tabs), ("Make", cache), ("Make", run)]
    assert [event.changed for event in edits(memory)][-2:] == [1, 1]


def test_a_stale_buffer_neither_deletes_nor_revives_nor_reverts(memory, ids):
    buffer = Buffer(memory)
    memory.remember("Arrived meanwhile")
    memory.forget(ids[2])
    memory.remember("Port 6200", replaces=ids[3])
    found = buffer.save(add="- Typed\n")
    assert sorted(found) == ["Arrived meanwhile", "Cache lives in tmp", "Port 6200", "Run make first", "Typed"]


def test_a_note_reworded_meanwhile_survives_a_rewording_a_move_and_a_deletion(memory, ids):
    buffer = Buffer(memory)
    for id, text in zip(ids, ["Run just first", "Cache lives in var", "Use spaces"], strict=False):
        memory.remember(text, replaces=id)
    changes = ("make first", "make twice"), ("- Use tabs\n", ""), ("- Cache lives in tmp\n", "")
    found = buffer.save(*changes, add="- Cache lives in tmp\n")
    assert sorted(found) == ["Cache lives in var", "Port 6100", "Run just first", "Run make twice", "Use spaces"]
    assert buffer.save() == found
    assert len(edits(memory)) == 1


def test_further_saves_of_one_buffer_amend_the_first(memory, ids):
    buffer, before = Buffer(memory), layout(memory)
    buffer.save(("- Use tabs\n", ""), add="- Deploy on Fridya\n")
    added = memory.list()[-1].id
    assert buffer.save() == texts(memory)
    assert len(edits(memory)) == 1
    assert buffer.save(("Fridya", "Friday"), ("## Style\n\n", "## Style\n\n- Use tabs\n"))[-1] == "Deploy on Friday"
    assert layout(memory) == [*before, (None, added)]
    buffer.save(("- Deploy on Friday\n", ""))
    assert layout(memory) == before


def test_two_editors_that_opened_the_same_file_keep_each_others_work(memory, ids):
    one, other = Buffer(memory), Buffer(memory)
    one.save(("- Use tabs\n", ""), add="- Kestrel is the proxy\n")
    other.save(add="- Releases go out monthly\n")
    one.save(("the proxy", "the edge proxy"))
    assert sorted(other.save(("monthly", "weekly"))) == [
        "Cache lives in tmp", "Kestrel is the edge proxy", "Port 6100", "Releases go out weekly", "Run make first",
    ]  # fmt: skip


def test_a_further_save_does_not_bring_back_what_the_first_added_and_was_forgotten(memory, ids):
    buffer = Buffer(memory)
    buffer.save(add="- Wrong idea\n")
    memory.forget(matching="Wrong idea")
    assert buffer.save(add="- Better plan\n")[-2:] == ["Port 6100", "Better plan"]


def test_undo_takes_an_edit_back_and_the_same_edit_can_be_made_again(memory, ids):
    buffer = Buffer(memory)
    before = buffer.text
    buffer.save(add="- Typed\n")
    memory.undo()
    assert buffer.path.read_text() == before
    assert buffer.save()[-1] == "Typed"


def test_without_its_first_line_a_file_only_adds(memory, ids):
    memory.forget(ids[2])
    memory.remember("Port 6200", replaces=ids[3])
    Buffer(memory).path.write_text("## Other\n- Use tabs\n- Port 6100\n- Run make first\n- Typed\n")
    assert texts(memory) == ["Run make first", "Cache lives in tmp", "Typed", "Port 6200"]


def test_a_file_written_before_there_is_a_log_begins_one(memory):
    (folder := memory.scope("global").folder).mkdir(parents=True)
    (folder / "MEMORY.md").write_text("I prefer short answers")
    assert [(item.source, item.text) for item in memory.list()] == [("global", "I prefer short answers")]


@pytest.mark.parametrize(
    "saved_as",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.rstrip("\n"),
        lambda text: text.replace("\n- ", "\n\n*   "),
        lambda text: text.replace("\n", "  \n"),
    ],
)
def test_an_editors_own_formatting_is_no_edit(memory, ids, saved_as):
    buffer = Buffer(memory)
    buffer.path.write_bytes(saved_as(buffer.text).encode())
    assert edits(memory) == []
    assert buffer.path.read_bytes() == buffer.text.encode()


def test_a_rewording_of_what_was_forgotten_meanwhile_waits_for_review(memory, ids):
    buffer = Buffer(memory)
    memory.forget(ids[3])
    assert len(buffer.save(("6100", "6200"))) == 3
    assert [item.text for item in held.waiting(memory.scope())] == ["Port 6200"]


def test_a_new_markdown_file_is_imported_once(memory, ids):
    folder = memory.scope().folder
    (folder / "extra.md").write_text("## Ops\nPage the owner\n")
    (folder / "MEMORY (conflicted copy).md").write_text(Buffer(memory).text + "- Typed there\n")
    (folder / ".MEMORY.md.swp").write_bytes(b"\0swap")
    assert texts(memory)[3:] == ["Page the owner", "Port 6100", "Typed there"]
    assert [path.name for path in folder.glob("*.md")] == ["MEMORY.md"]


def test_journal_lines_are_reworded_added_and_deleted_by_hand(memory, journal):
    fixed = memory.list()[0]
    Buffer(memory, f"journal/{DAY}.md").save(("the lock", "the lock twice"), ("- Lunch\n", "\n## 14:00 Later\nTea\n"))
    assert (memory.list()[0].id, memory.list()[0].at) == (fixed.id, fixed.at)
    assert journal.read_text().endswith("## 09:30 (session s1)\n\n- Fixed the lock twice\n\n## 14:00 Later\n\n- Tea\n")
    journal.with_name("2026-05-04.md").write_text("A day begun by hand")
    assert [(item.page, item.text) for item in memory.list()][-1] == ("2026-05-04", "A day begun by hand")


def test_a_deleted_journal_forgets_its_day_unless_the_editor_was_only_renaming(memory, journal):
    buffer, before = Buffer(memory, f"journal/{DAY}.md"), layout(memory)
    journal.unlink()
    assert texts(memory) == []
    assert buffer.save(add="- More\n")[-1] == "More"
    assert layout(memory)[:2] == before


ACTIONS = ["open", "save", "save", "type", "type", "delete", "reword", "move", "topic", "remember", "forget", "correct"]


@given(st.lists(st.tuples(st.sampled_from(ACTIONS), st.integers(0, 99), st.integers(0, 99)), min_size=12, max_size=40))
def test_random_edits_among_random_operations_lose_and_duplicate_nothing(steps):
    """Every wording has a mark of its own. It must be remembered from when it is saved until someone removes it."""
    with scratch_memory() as memory:
        wanted = {memory.remember(word * 4, topic=f"T{n % 2}").text for n, word in enumerate("abcd")}
        removed, buffer = set(), Buffer(memory)
        lines = buffer.text.splitlines()
        shown = wanted.copy()
        for n, (action, pick, place) in enumerate([*steps, ("save", 0, 0)]):
            mark, current = chr(0x4E00 + n) * 4, memory.list()
            bullets = [at for at, line in enumerate(lines) if line.startswith("- ")]
            chosen = bullets[pick % len(bullets)] if bullets else None
            if action == "open":
                lines, shown = Buffer(memory).text.splitlines(), {item.text for item in current}
            elif action == "type":
                lines.insert(2 + place % (len(lines) - 1), f"- {mark}")
            elif action == "topic":
                lines[2 + place % (len(lines) - 1) : 0] = [f"## T{place % 3}", f"- {mark}"]
            elif action == "delete" and chosen:
                del lines[chosen]
            elif action == "reword" and chosen:
                lines[chosen] += f" {mark}"
            elif action == "move" and chosen:
                line = lines.pop(chosen)
                lines.insert(2 + place % (len(lines) - 1), line)
            elif action == "remember":
                wanted.add(memory.remember(mark, topic=f"T{place % 3}").text)
            elif action in ("forget", "correct") and current:
                removed.add((item := current[pick % len(current)]).text)
                if action == "forget":
                    memory.forget(item.id)
                else:
                    wanted.add(memory.remember(mark, replaces=item.id).text)
            elif action == "save":
                buffer.path.write_text("\n".join(lines) + "\n", "utf-8")
                saved = {line[2:] for line in lines if line.startswith("- ")}
                wanted, shown = (wanted - (shown - saved)) | (saved - shown), saved
                found = texts(memory)
                kept = [text for text in found if text not in ("T0", "T1", "T2")]
                assert len(kept) == len(set(kept))
                assert wanted - removed <= {*kept, *(item.text for item in held.waiting(memory.scope()))}
                assert not removed & set(kept)


def test_a_renamed_journal_gains_no_line_from_its_old_title(memory):
    memory.flush("We decided to deploy with fabric", session="s")
    [path] = memory.scope().folder.glob("journal/*.md")
    path.rename(path.with_name("2026-01-01.md"))
    assert [(item.page, item.text) for item in memory.list()] == [("2026-01-01", "We decided to deploy with fabric")]


def test_another_memory_file_can_be_pasted_below(memory, ids):
    other = memory.remember("Answer briefly", scope="global").path.read_text()
    Buffer(memory).save(("## (no topic)", "## Ports"), add=other)
    found = [(item.topic, item.text) for item in memory.list(scope="workspace")]
    assert found[3:] == [("Ports", "Port 6100"), (None, "Answer briefly")]
