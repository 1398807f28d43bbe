import json
import os
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lorelog import InvalidInput, NotFound
from lorelog.testing import scratch_memory, texts

TOKEN = "ghp_" + "a1B2c3D4e5F6" * 3
LINES = [
    {"text": "Use tabs", "topic": "Style", "ref": "n1", "at": "2025-03-01T10:00:00+09:00"},
    {"text": "Use tabs", "topic": "Style", "ref": 2},
    {"text": f"The key was {TOKEN}"},
    {"text": "Thanks", "session": "s1", "at": "2026-05-03T23:30:00-07:00"},
    {"text": "Why?", "session": "s1", "at": "2026-05-03T08:00:00-07:00", "topic": "Locks"},
    {"text": "Thanks", "session": "s1", "at": "2026-05-03T23:30:00-07:00"},
    {"text": "Thanks", "session": "s2"},
]


def write(path, lines):
    path.write_text("".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines), "utf-8")
    return path


def shown(memory):
    return [item.text for item in memory.list()]


def pages(memory):
    folder = memory.scope().folder
    return {path.name: path.read_bytes().partition(b"\n")[2] for path in folder.rglob("*.md")}


@pytest.fixture
def lines(tmp_path):
    return write(tmp_path / "lines.jsonl", LINES)


def test_lines_become_notes_and_journals_in_file_order_with_their_own_dates(memory, lines):
    done = memory.import_path(lines)
    assert (done.notes, done.journal_lines) == (3, 4)
    found = memory.list()
    assert [(item.ref, item.at.isoformat()) for item in found[:1]] == [("n1", "2025-03-01T10:00:00+09:00")]
    assert found[1].ref == "2" and TOKEN not in found[2].text
    assert [(item.page, item.text) for item in found[3:]] == [
        ("2026-05-03", "Thanks"), ("2026-05-03", "Why?"), ("2026-05-03", "Thanks"), ("2027-01-02", "Thanks"),
    ]  # fmt: skip


def test_a_repeat_adds_nothing_even_days_and_rewordings_later(memory, lines, clock):
    memory.import_path(lines)
    memory.remember("Use spaces", replaces=memory.list()[0].id)
    clock.advance(days=3)
    again = memory.import_path(lines)
    assert (again.added, again.present, again.events) == (0, 7, ())
    assert memory.import_path(write(lines, [*LINES, {"text": "New"}])).added == 1


def test_what_was_forgotten_or_purged_stays_out_unless_it_is_asked_for(memory, lines):
    memory.import_path(lines)
    memory.forget(matching="Use tabs")
    memory.purge(matching="Why?")
    again = memory.import_path(write(lines, [*LINES, {"text": "use  TABS", "topic": "Other"}]))
    assert (again.added, again.forgotten) == (0, 4)
    assert memory.import_path(lines, revive=True).added == 4


def test_one_undo_takes_back_an_import_of_many_events_and_it_can_be_made_again(memory, tmp_path):
    memory.remember("Before")
    before = pages(memory)
    path = write(tmp_path / "many.jsonl", [{"text": f"Line {n}"} for n in range(1100)] + LINES)
    memory.import_path(path)
    memory.undo()
    assert pages(memory) == before
    assert memory.import_path(path, dry_run=True).added == 1107


@pytest.mark.parametrize(
    "bad",
    [
        b"{", b"[]", b'{"topic": "x"}', b'{"text": 5}', b'{"text": " "}', b'{"text": "x", "at": "01/02/2024"}',
        b'{"text": "caf\xe9"}', b'{"text": "\\ud800"}', b'{"text": "x", "at": "0001-01-01T00:00+09:00"}',
        b'{"text": "%s"}' % (b"x" * 70_000), b"x" * 2_000_000, b'{"text": "x", "y": %s' % (b"[" * 9000),
    ],
    ids=lambda bad: repr(bad[:30]),
)  # fmt: skip
def test_a_bad_line_is_named_and_nothing_is_imported(memory, tmp_path, bad):
    (path := tmp_path / "bad.jsonl").write_bytes(b'{"text": "Good"}\n\n' + bad)
    with pytest.raises(InvalidInput, match=r"bad\.jsonl line 3"):
        memory.import_path(path)
    assert not memory.home.exists()


def test_a_dry_run_creates_nothing_and_a_missing_source_is_named(memory, lines, tmp_path):
    assert memory.import_path(lines, dry_run=True).added == 7
    assert not memory.home.exists()
    with pytest.raises(NotFound, match="nowhere"):
        memory.import_path(tmp_path / "nowhere")


def test_a_byte_order_mark_crlf_and_no_final_newline_change_nothing(memory, tmp_path):
    (path := tmp_path / "saved").write_bytes(b'\xef\xbb\xbf{"text": "a"}\r\n \r\n{"text": "b", "topic": null}')
    memory.import_path(path)
    assert shown(memory) == ["a", "b"]


def test_case_33_front_matter_a_fence_and_a_table_come_back_as_written(memory, tmp_path):
    fence, table = "```sh\n# comment\n\nmake  # all\n```", "| a | b |\n|---|---|\n| 1 | #2 |"
    text = f"---\ntitle: fix #12\ndate: 2024-02-03\n---\n## Build\n{fence}\n\n{table}"
    (path := tmp_path / "notes.md").write_bytes(data := text.replace("\n", "\r\n").encode())
    memory.import_path(path)
    memory.remember("Added")
    assert shown(memory) == [fence, table, "title: fix #12\ndate: 2024-02-03", "Added"]
    assert memory.list()[0].at == datetime(2024, 2, 3, tzinfo=UTC)
    assert all(part.encode() in pages(memory)["MEMORY.md"] for part in (fence, table, "title: fix #12"))
    assert path.read_bytes() == data


def test_in_a_folder_dated_files_become_journals_and_others_keep_their_date(memory, tmp_path):
    (folder := tmp_path / "notes/daily").mkdir(parents=True)
    (folder / "2026-02-06.md").write_text("# 2026-02-06\n## Morning\n- Cache\n  - L1\n## 15:10 Review\nMerged\n")
    (folder.parent / "style.md").write_text("Use tabs")
    (folder.parent / "logo.png").write_bytes(b"\x89PNG")
    os.utime(folder.parent / "style.md", (1e9, 1e9))
    memory.import_path(folder.parent)
    assert [(item.page, item.topic, item.text, f"{item.at:%Y %H:%M}") for item in memory.list()] == [
        ("notes", None, "Use tabs", "2001 01:46"),
        ("2026-02-06", "Morning", "Cache\n- L1", "2026 00:00"),
        ("2026-02-06", "Review", "Merged", "2026 15:10"),
    ]
    assert memory.import_path(folder.parent).added == 0
    (folder / "old.md").write_bytes(b"caf\xe9")
    with pytest.raises(InvalidInput, match=r"old\.md is not UTF-8"):
        memory.import_path(folder.parent)


@pytest.mark.parametrize(
    ("name", "format"), [("a.jsonl", None), ("a[1]'.parquet", None), ("2020-01-01.md", None), ("folder", "markdown")]
)
def test_case_27_unicode_separators_survive_export_and_import(memory, lines, tmp_path, name, format):
    text = "one\u2028two\x85three\x0cfour\r\n"
    memory.import_path(lines)
    memory.remember(text)
    journal = memory.scope().folder / "journal/2026-05-03.md"
    journal.write_text(journal.read_text() + "\n## 23:45 (session s1)\n- Again\n\n## 23:50\n- Typed\n")
    done = memory.export(tmp_path / name, format=format)
    assert (done.notes, done.journal_lines) == (4, 6)
    with scratch_memory() as other:
        other.import_path(done.path)
        assert text in shown(other)
        assert pages(other) == pages(memory)
    assert memory.import_path(done.path).added == (2 if done.format == "markdown" else 0)  # Markdown has no refs


records = st.fixed_dictionaries(
    {"text": texts()},
    optional={
        "topic": st.sampled_from(["A", "B #"]),
        "session": st.sampled_from(["s1", "s2"]),
        "at": st.sampled_from(["2026-05-03T09:00Z", "2026-05-03T08:00:00.5+02:00", "2026-05-04"]),
        "author": st.just("model"),
    },
)


@given(st.lists(records, min_size=1, max_size=8))
def test_export_then_import_into_an_empty_store_gives_the_same_memory(lines):
    with scratch_memory() as one, scratch_memory() as other:
        one.import_path(write(one.path / "in.jsonl", lines))
        other.import_path(one.export(one.path / "out.jsonl").path)
        assert sorted(shown(one)) == sorted(line["text"] for line in lines)
        assert pages(other) == pages(one)
        assert other.export(one.path / "again.jsonl").path.read_bytes() == (one.path / "out.jsonl").read_bytes()


def test_export_overwrites_no_folder_and_nothing_in_the_store(memory, project):
    (project / "MEMORY.md").write_text("Mine")
    for out in (project, memory.scope().folder / "copy.md"):
        with pytest.raises(InvalidInput):
            memory.export(out, format="markdown")
    assert (project / "MEMORY.md").read_text() == "Mine"


def test_an_empty_memory_and_a_broken_file_go_through_parquet(memory, tmp_path):
    assert memory.import_path(memory.export(tmp_path / "a.parquet").path).added == 0
    (tmp_path / "a.parquet").write_bytes(b"PAR1 junk")
    with pytest.raises(InvalidInput, match="as Parquet"):
        memory.import_path(tmp_path / "a.parquet")


@pytest.mark.parametrize(("name", "kept"), [("a.jsonl", 2), ("a.parquet", 2), ("a.md", 1), ("folder", 1)])
def test_an_export_does_not_bring_back_the_source_of_a_forgotten_note(memory, tmp_path, name, kept):
    [line, _] = memory.flush("We decided to deploy with fabric\nWe decided to lint with ruff", session="s").lines
    memory.dream(plan=[{"op": "add", "text": line.text, "sources": [line.id]}])
    memory.forget(memory.list()[0].id)
    done = memory.export(tmp_path / name, format="markdown" if name == "folder" else None)
    with scratch_memory() as other:
        assert other.import_path(done.path).journal_lines == done.journal_lines == kept
        assert other.search("fabric") == [] and other.search("ruff")
        other.rebuild()
        assert other.search("fabric") == []


def test_a_note_that_was_moved_and_then_forgotten_counts_as_forgotten(memory, tmp_path):
    (path := tmp_path / "notes.md").write_text("- Use tabs\n")
    memory.import_path(path)
    moved = memory.move(memory.list()[0].id, "global")
    assert memory.import_path(path, revive=True).present == 1
    memory.forget(moved.id)
    assert memory.import_path(path).forgotten == 1
    assert memory.import_path(path, revive=True).added == 1
