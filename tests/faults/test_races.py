"""Two processes at the worst moment, each played by a thread with a `Memory` of its own."""

import threading

from stores import assert_replays, texts

from lorelog import Memory
from lorelog.projections.index import Index
from lorelog.store import writer


def test_a_reader_of_a_replaced_index_leaves_the_journal_of_the_new_one_alone(memory, monkeypatch, tmp_path):
    """SQLite finds a journal by name, and takes one that nobody locks in its own file for the remains of a crash."""
    memory.remember("Before")
    about_to_read, journal_written, seen = threading.Event(), threading.Event(), []
    value, take_in = Index.value, writer.take_in

    def late_value(index, *query):
        if threading.current_thread() is reader and not about_to_read.is_set():
            about_to_read.set()
            journal_written.wait(0.3)
        return value(index, *query)

    def slow_take_in(index, entries):
        index.db.execute("PRAGMA cache_size = 1")  # so that the journal is in use before the commit
        take_in(index, entries)
        journal_written.set()
        reader.join(0.1)

    def read():
        with Memory.open(memory.path, memory.home, world=memory.world) as other:
            seen.extend(texts(other))

    reader = threading.Thread(target=read)
    monkeypatch.setattr(Index, "value", late_value)
    monkeypatch.setattr(writer, "take_in", slow_take_in)
    reader.start()
    about_to_read.wait()
    memory.rebuild()
    memory.remember("After")
    reader.join()
    assert seen[:1] == ["Before"] and texts(memory) == ["Before", "After"]
    assert_replays(memory, tmp_path / "out")
