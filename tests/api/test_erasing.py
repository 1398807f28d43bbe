import json

import pytest
from stores import assert_replays, holders, import_lines, segments, snapshot, texts

from lorelog import InvalidInput, Memory, NotFound, StorageError
from lorelog.testing import ScriptedModel

SECRET = "zqwombat5521"


def promote(memory, line, text):
    memory.model = ScriptedModel(json.dumps([{"op": "add", "text": text, "sources": [line.id]}]))
    memory.dream()
    for proposal in memory.reviews():
        memory.accept(proposal.id)
    return next(item for item in memory.list() if item.text == text and item.source == "workspace")


def test_case_17_purged_text_is_in_no_file(memory, home, tmp_path):
    memory.remember(f"The staging login is {SECRET}, ask before use")
    memory.forget(memory.remember(SECRET.upper(), scope="global").id)
    memory.remember("Filed under it", topic=f"About {SECRET}")
    line = memory.flush(f"We decided to name the bucket {SECRET} for the archive", session="s").lines[0]
    promote(memory, line, f"The archive bucket is named {SECRET}")
    memory.propose(f"Perhaps {SECRET} again")
    (tmp_path / "other").mkdir()
    Memory.open(tmp_path / "other").remember(f"Elsewhere {SECRET} too")

    memory.purge(matching=SECRET)
    assert holders(home, SECRET) == holders(home, "wombat") == []
    assert "The staging login is [purged], ask before use" in texts(memory)
    assert "Filed under it" in texts(memory)
    assert texts(Memory.open(tmp_path / "other")) == ["Elsewhere [purged] too"]
    assert memory.log(type="purged", scope="workspace")
    assert_replays(memory, tmp_path / "out")


def test_an_id_takes_all_versions_copies_and_derivatives_and_no_neighbour(memory, home):
    import_lines(
        memory, {"text": "We host the archive in Trondheim", "session": "s"}, {"text": "Neighbour", "session": "s"}
    )
    derived = promote(memory, line := memory.list()[0], "The archive is in Trondheim")
    memory.remember("The archive moved north of Trondheim", replaces=derived.id)
    memory.forget(memory.remember("we host the archive in trondheim", scope="global").id)
    memory.purge(line.id)
    assert holders(home, "Trondheim") == []
    assert texts(memory) == ["Neighbour"]
    assert (memory.blame(derived.id).status, memory.blame(derived.id).text) == ("purged", None)


def test_a_phrase_spares_a_derivative_that_lacks_it_and_keeps_outdated_lines_hidden(memory):
    line = memory.flush(f"We decided to deploy with fabric from host {SECRET}", session="s").lines[0]
    derived = promote(memory, line, "We deploy with fabric")
    memory.purge(matching=SECRET)
    assert derived.id in [item.id for item in memory.list()]
    other = memory.flush(f"We decided to build with bazel on host other{SECRET}", session="s").lines[0]
    memory.forget(promote(memory, other, "We build with bazel").id)
    memory.purge(matching=SECRET)
    assert memory.search("bazel") == []
    memory.forget(derived.id)
    assert memory.search("fabric") == []


def test_a_short_note_is_not_cut_out_of_longer_ones(memory):
    note = memory.remember("Use tabs")
    memory.remember("Use tabs in Makefiles", topic="Use tabs")
    memory.purge(note.id)
    assert [(item.text, item.topic) for item in memory.list()] == [("Use tabs in Makefiles", "Use tabs")]


def test_nothing_brings_purged_text_back(memory, home):
    first = memory.remember("Before")
    note = memory.remember(f"Holds {SECRET}")
    memory.forget(note.id)
    forgetting = memory.log()[0].id
    purge = memory.purge(note.id).events[0]
    for call in (memory.undo, lambda: memory.revert(forgetting), lambda: memory.revert(purge)):
        with pytest.raises((NotFound, InvalidInput), match="purge"):
            call()
    assert texts(memory) == texts(memory, at=note.event) == ["Before"]
    assert holders(home, SECRET) == []
    assert memory.revert(first.event).changed == 1


def test_torn_bytes_are_erased_too(memory, home):
    memory.remember("Kept")
    memory.remember(f"Torn with {SECRET} and more")
    (segment,) = segments(memory)
    segment.write_bytes(segment.read_bytes()[:-12])
    assert texts(memory) == ["Kept"] and holders(home, SECRET)
    assert memory.purge(matching=SECRET).parts
    assert holders(home, SECRET) == []


def test_a_copy_that_is_not_ours_makes_it_incomplete(memory, home):
    saved = memory.remember(f"Holds {SECRET}")
    (backup := saved.path.with_name("MEMORY.md~")).write_bytes(saved.path.read_bytes())
    with pytest.raises(StorageError, match=r"incomplete.*MEMORY\.md~"):
        memory.purge(matching=SECRET)
    assert holders(home, SECRET) == [backup]


def test_clearing_with_purge_erases_one_scope_and_keeps_its_identity(memory, home):
    memory.forget(memory.remember(f"Once {SECRET}").id)
    memory.model = ScriptedModel(f"No plan, only {SECRET}")
    memory.remember("Now", topic=SECRET)
    with pytest.raises(Exception, match="plan"):
        memory.dream()
    memory.move(memory.remember("Moved out").id, "global")
    memory.purge_all()
    assert holders(home, SECRET) == holders(memory.scope().folder, "Moved out") == []
    assert texts(memory) == ["Moved out"]
    assert Memory.open(home).projects()[0].project == str(memory.path)
    assert memory.verify().ok


def test_a_dry_run_an_empty_phrase_and_no_match_change_nothing(memory, home):
    memory.remember(f"Holds {SECRET}")
    before = snapshot(home)
    assert memory.purge(matching=SECRET, dry_run=True).items[0].becomes == "Holds [purged]"
    assert memory.purge(matching="seal").parts == 0
    with pytest.raises(InvalidInput):
        memory.purge(matching=" ")
    assert snapshot(home) == before


def test_a_page_in_another_encoding_makes_it_incomplete(memory):
    saved = memory.remember(f"Holds {SECRET}")
    saved.path.write_text(saved.path.read_text("utf-8"), "utf-16")
    with pytest.raises(StorageError, match=r"incomplete.*MEMORY\.md"):
        memory.purge(matching=SECRET)
    saved.path.unlink()
    memory.purge(matching=SECRET)
    assert texts(memory) == ["Holds [purged]"]


def test_clearing_with_purge_follows_a_moved_note_back_and_spares_one_that_moved_on(memory, home, tmp_path):
    memory.move(memory.remember("The login is wombat5521").id, "global")
    kept = memory.move(memory.remember("Use tabs", scope="global").id, "workspace")
    memory.purge_all("global")
    assert holders(home, "wombat5521") == [] and texts(memory) == ["Use tabs"]
    assert memory.move(kept.id, "global").text == "Use tabs"
    assert_replays(memory, tmp_path / "out")


def test_a_turkish_capital_is_matched_in_any_case(memory, home):
    memory.remember("The İstanbul office closes at six")
    memory.purge(matching="istanbul")
    assert texts(memory) == ["The [purged] office closes at six"] and holders(home, "stanbul") == []
