"""Every operation that writes. Each function prepares a store and returns the call that is then interrupted."""

import json
import shutil

from replicas import Fleet, pull
from stores import import_lines, segments

from lorelog import Memory, StorageError
from lorelog.engine import log
from lorelog.projections import rendering
from lorelog.store import spool, writer
from lorelog.workspace import use_case

SECRET = "hunter2-of-the-vault"
BYSTANDER = "Ask Finance first"
SCENARIOS = {}


def scenario(prepare):
    SCENARIOS[prepare.__name__] = prepare
    return prepare


def furnish(memory):
    """A small store with topics, a journal of two days and a global note. Returns the ids of three notes."""
    notes = [("Tests run with pytest", "Build"), ("Deploy on Tuesdays", "Release"), (BYSTANDER, None)]
    ids = [memory.remember(text, topic=topic).id for text, topic in notes]
    import_lines(memory, *({"text": f"On day {n}", "session": f"s{n}", "at": f"2026-12-0{n}T10:00Z"} for n in (1, 2)))
    memory.remember("Answer briefly", scope="global")
    return ids


def enlarge(memory, patch):
    """Make every page count as large, so that it is spliced and appended to in place."""
    patch.setattr(rendering, "SPLICE_FROM_BYTES", 0)
    return furnish(memory)


def edit(memory, old, new, name="MEMORY.md"):
    path = memory.scope().folder / name
    path.write_text(path.read_text().replace(old, new))


def importing(memory, *records):
    path = memory.path / "many.jsonl"
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return lambda memory: memory.import_path(path)


def elsewhere(memory, home=None, project=None):
    (project or memory.path).mkdir(exist_ok=True)
    return Memory.open(project or memory.path, home or memory.home, world=memory.world)


@scenario
def first_note(memory, patch):
    return lambda memory: memory.remember("The very first")


@scenario
def later_note(memory, patch):
    furnish(memory)
    return lambda memory: memory.remember("Lint with ruff", topic="Build")


@scenario
def note_appended_in_place(memory, patch):
    enlarge(memory, patch)
    return lambda memory: memory.remember("Zürich comes first\nand this is its second line\nand its third")


@scenario
def journal_appended_in_place(memory, patch):
    enlarge(memory, patch)
    return importing(memory, *({"text": f"Später {n}", "session": "s9", "at": "2026-12-02T12:00Z"} for n in range(3)))


@scenario
def note_spliced_in(memory, patch):
    enlarge(memory, patch)
    return lambda memory: memory.remember("Lint with ruff", topic="Build")


@scenario
def reword(memory, patch):
    id = furnish(memory)[1]
    return lambda memory: memory.remember("Deploy on Wednesdays", replaces=id)


@scenario
def forget(memory, patch):
    furnish(memory)
    return lambda memory: memory.forget(matching="day")


@scenario
def clear(memory, patch):
    furnish(memory)
    return lambda memory: memory.clear("all")


@scenario
def move(memory, patch):
    id = furnish(memory)[0]
    return lambda memory: memory.move(id, "global")


@scenario
def import_of_many_events(memory, patch):
    furnish(memory)
    patch.setattr(writer, "EVENT_CHANGES", 2)
    return importing(memory, *({"text": f"Imported {n}", "session": "s" if n % 2 else None} for n in range(5)))


@scenario
def import_across_segments(memory, patch):
    furnish(memory)
    patch.setattr(writer, "EVENT_CHANGES", 1)
    patch.setattr(log, "SEGMENT_BYTES", segments(memory)[0].stat().st_size + 1)
    return importing(memory, *({"text": f"Imported {n} " + "at length " * 150} for n in range(4)))


@scenario
def hand_edit(memory, patch):
    furnish(memory)
    edit(memory, "- Tests run with pytest\n", "- Tests run with tox\n- Typed in\n")
    edit(memory, "- Deploy on Tuesdays\n", "")
    return lambda memory: memory.list()


@scenario
def journal_deleted_by_hand(memory, patch):
    furnish(memory)
    (memory.scope().folder / "journal/2026-12-01.md").unlink()
    return lambda memory: memory.list()


@scenario
def file_dropped_in(memory, patch):
    furnish(memory)
    (memory.scope().folder / "more.md").write_text("# Style\n\n- Use tabs\n")
    return lambda memory: memory.list()


@scenario
def flush(memory, patch):
    furnish(memory)
    transcript = memory.path / "talk.jsonl"
    transcript.write_text(json.dumps({"role": "user", "content": "We decided to use PostgreSQL for orders."}) + "\n")
    return lambda memory: memory.flush(transcript=transcript, session="one")


@scenario
def recall(memory, patch):
    ids = furnish(memory)
    spool.note_served(memory.scope(), memory.actor, ids)
    return lambda memory: memory.remember("Lint with ruff")


@scenario
def dream(memory, patch):
    furnish(memory)
    memory.remember("Tests  run with pytest.")
    return lambda memory: memory.dream()


@scenario
def accept(memory, patch):
    id = memory.propose("Deploy on Mondays", replaces=furnish(memory)[1]).id
    return lambda memory: memory.accept(id)


@scenario
def undo(memory, patch):
    furnish(memory)
    memory.clear()
    return lambda memory: memory.undo()


@scenario
def undo_that_only_appends(memory, patch):
    memory.forget(enlarge(memory, patch)[2])
    return lambda memory: memory.undo()


@scenario
def purge(memory, patch):
    id = memory.remember(f"The key is {SECRET}").id
    furnish(memory)
    patch.setattr(log, "SEGMENT_BYTES", 2000)
    import_lines(memory, {"text": SECRET, "session": "s3", "at": "2026-12-03T10:00Z"})
    memory.remember(f"The key is still {SECRET}", replaces=id)
    return lambda memory: memory.purge(matching=SECRET)


@scenario
def purge_in_both_scopes(memory, patch):
    memory.remember(f"Global, with {SECRET}", scope="global")
    id = memory.remember(SECRET).id
    memory.remember("This stays")

    def purge_and_follow_the_hint(memory):
        try:
            memory.purge(id)
        except StorageError:
            memory.purge(matching=SECRET)

    return purge_and_follow_the_hint


@scenario
def purge_of_everything(memory, patch):
    furnish(memory)
    memory.remember(SECRET)
    return lambda memory: memory.purge_all()


@scenario
def release_of_a_held_block(memory, patch):
    ids, path = furnish(memory), memory.scope().folder / "MEMORY.md"
    stale = path.read_text()
    memory.purge(ids[0])
    path.write_text(stale.replace("Tests run with pytest", "Typed into an old copy"))
    (held,) = memory.reviews()
    return lambda memory: memory.accept(held.id)


@scenario
def rebuild(memory, patch):
    furnish(memory)
    (memory.scope().folder / "journal/2026-12-01.md").unlink()
    (memory.scope().folder / "index.sqlite").unlink()
    return lambda memory: memory.rebuild()


@scenario
def recovery_of_a_torn_tail(memory, patch):
    furnish(memory)
    with open(segments(memory)[0], "ab") as file:
        file.write(b'{"v":1,"chain":"')
    return lambda memory: memory.list()


@scenario
def recovery_of_an_unsynced_event(memory, patch):
    """A writer was killed before its sync, and the power fails while the next command is at work."""
    furnish(memory)
    shutil.copytree(memory.home, memory.home.with_name("copy"))
    with elsewhere(memory, memory.home.with_name("copy")) as other:
        other.remember("Written, and never synced")
        (new,) = (path for path in segments(other) if b"never synced" in path.read_bytes())

    @use_case
    def write_and_read(memory):
        shutil.copytree(new.parent, memory.scope().log.folder / new.parent.name, dirs_exist_ok=True)
        memory.list()

    return write_and_read


@scenario
def repair(memory, patch):
    patch.setattr(log, "SEGMENT_BYTES", 1000)
    furnish(memory)
    first = segments(memory)[0]
    first.write_bytes(first.read_bytes().replace(b'"seq":2', b'"seq":7').replace(b"with pytest", b"with pyfest"))
    return lambda memory: memory.verify(repair=True)


@scenario
def repair_of_a_cut_tail(memory, patch):
    furnish(memory)
    (segment,) = segments(memory)
    segment.write_bytes(b"".join(segment.read_bytes().splitlines(keepends=True)[:2]))
    return lambda memory: memory.verify(repair=True)


@scenario
def link(memory, patch):
    memory.remember("Of this project")
    with elsewhere(memory, project=memory.path.with_name("renamed")) as other:
        furnish(other)
    return lambda memory: memory.link(other.path)


@scenario
def arrival_of_a_purge(memory, patch):
    id = furnish(memory)[1]
    memory.remember(SECRET)
    with elsewhere(memory, memory.home.with_name("laptop")) as other:
        pull(other, memory)
        other.purge(matching=SECRET)
        other.remember("Deploy on Fridays", replaces=id)
    memory.remember("Deploy on Mondays", replaces=id)

    @use_case
    def arrive(memory):
        with other:
            pull(memory, other)

    return arrive


@scenario
def sync(memory, patch):
    remote = Fleet(memory.path.parent).remote
    with elsewhere(memory, memory.home.with_name("laptop")) as other:
        furnish(other)
        other.sync(remote)
    memory.remember("From this machine")
    shutil.copytree(remote, before := remote.with_name("before.git"))

    def exchange(memory):
        shutil.copytree(before, remote, dirs_exist_ok=True)  # the remote is not on the drive
        memory.sync(remote)

    return exchange
