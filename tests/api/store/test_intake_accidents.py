"""A file that is missing, cut off, unreadable or replaced loses nothing."""

import os
import threading

import pytest
from editors import DAY, Buffer, edits, layout
from stores import texts

from lorelog.projections import documents
from lorelog.store import intake


@pytest.mark.parametrize("keep", [None, 0, 1])
def test_case_32_a_missing_or_emptied_file_is_restored(memory, ids, keep):
    buffer = Buffer(memory)
    buffer.path.unlink()
    if keep is not None:
        buffer.path.write_text("".join(buffer.text.splitlines(True)[:keep]) + "\n")
    assert len(texts(memory)) == 4
    assert buffer.path.read_text() == buffer.text


def test_a_crash_between_the_event_and_the_rendering_duplicates_nothing(memory, ids):
    buffer = Buffer(memory)
    found = buffer.save(("Use tabs", "Use hard tabs"), add="- Typed\n")
    memory.close()
    (buffer.path.parent / "index.sqlite").unlink()
    assert buffer.save() == found
    assert len(edits(memory)) == 1


@pytest.mark.parametrize("tail", ["- A late arrival\n", "- A late ar"])
def test_a_crash_while_a_note_was_appended_to_the_file_duplicates_nothing(memory, ids, tail):
    buffer = Buffer(memory)
    memory.remember("A late arrival")
    assert buffer.save(add=tail)[3:] == ["Port 6100", "A late arrival"]


def test_a_save_that_was_cut_off_deletes_nothing(memory, ids):
    buffer = Buffer(memory)
    buffer.path.write_text(buffer.text[: buffer.text.index("lives in")])
    assert [id for _, id in layout(memory)] == ids


def test_a_save_that_is_still_being_written_is_waited_for(memory, ids, monkeypatch):
    monkeypatch.setattr(intake, "SAVE_SECONDS", 0.5)
    buffer = Buffer(memory)
    with open(buffer.path, "wb", buffering=0) as file:
        (editor := threading.Timer(0.05, file.write, [f"{buffer.text}- Typed\n".encode()])).start()
        assert texts(memory)[-1] == "Typed"
        editor.join()


@pytest.mark.parametrize("name", ["MEMORY.md", "extra.md", f"journal/{DAY}.md"])
@pytest.mark.parametrize("data", [b"- caf\xe9\n", "- wide\n".encode("utf-16-le"), b"x" * 70_000, None])
def test_an_unreadable_file_is_named_and_left_while_all_else_works(memory, journal, notices, name, data):
    path = memory.scope().folder / name
    path.write_bytes(data or b"")
    size = len(data or b"") or documents.MAX_BYTES + 1
    os.truncate(path, size)
    memory.remember("Still works")
    memory.rebuild()
    assert texts(memory) == ["Still works", "Fixed the lock", "Lunch"]
    assert path.stat().st_size == size and str(path) in notices[-1]


def test_a_missing_journal_folder_is_restored(memory, journal):
    journal.unlink()
    journal.parent.rmdir()
    assert len(texts(memory)) == 2 and journal.exists()


def test_a_file_that_breaks_off_is_restored_with_a_notice(memory, ids, notices):
    buffer = Buffer(memory)
    buffer.path.write_text(buffer.text[: buffer.text.index(" in tmp")])
    assert len(texts(memory)) == 4 and "is restored" in notices[-1]


def test_a_link_in_the_place_of_the_file_is_taken_in_and_its_end_is_told(memory, ids, notices, tmp_path):
    path = memory.scope().folder / "MEMORY.md"
    elsewhere = path.replace(tmp_path / "vault.md")
    elsewhere.write_text(saved := elsewhere.read_text() + "- Written in the vault\n")
    path.symlink_to(elsewhere)
    assert "Written in the vault" in texts(memory)
    assert not path.is_symlink() and elsewhere.read_text() == saved
    assert sum("was a link" in notice for notice in notices) == 1
