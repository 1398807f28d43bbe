"""Any sequence of operations, against a plain dictionary."""

import json
import os
import re
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule
from stores import assert_replays, holders, import_lines, pages

from lorelog import NotFound, testing
from lorelog.engine.secrets import mask

SCOPES = ("workspace", "global")
TEXTS = testing.texts().filter(lambda text: not mask(text)[1])
TOPICS = st.sampled_from([None, "Build", "Style", "(no topic)", "Déploiement #"])
PICKS = st.integers(0, 99)
PLAIN = re.compile(r"[A-Za-z][A-Za-z0-9 ]* zq\d{4}x")


class Machine(RuleBasedStateMachine):
    """`state` maps each id to its source and text. `past` has the states and files that undo must return to."""

    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp(dir=os.getcwd()))
        self.clock = testing.Clock()
        self.opened = testing.scratch_memory(self.folder, clock=self.clock)
        self.memory = self.opened.__enter__()
        self.state, self.past, self.moments, self.serial = {}, [], [], 0
        for scope in SCOPES:
            with self.memory.writing(scope):
                pass

    def teardown(self):
        before = self.files()
        assert_replays(self.memory, self.folder / "replayed")
        self.memory.rebuild()
        assert self.files() == before
        self.opened.__exit__(None, None, None)
        shutil.rmtree(self.folder)

    def files(self):
        return [pages(self.memory.scope(scope).folder) for scope in SCOPES]

    def listed(self, **options):
        return {item.id: (item.source, item.text) for item in self.memory.list(**options)}

    def begin(self):
        """Before an operation that changes something."""
        self.moments.append((self.clock(), dict(self.state)))
        self.past.append((dict(self.state), self.files()))
        self.clock.advance(hours=7)

    def pick(self, n, *sources):
        ids = [id for id, (source, _) in self.state.items() if source in (sources or [source])]
        return ids[n % len(ids)] if ids else None

    def unique(self, text):
        self.serial += 1
        return f"{text} zq{self.serial:04}x"

    def expect_new(self, source, text):
        (id,) = self.listed().keys() - self.state.keys()
        self.state[id] = source, text

    @rule(text=TEXTS, topic=TOPICS, scope=st.sampled_from(SCOPES))
    def remember(self, text, topic, scope):
        self.begin()
        self.state[self.memory.remember(text, topic=topic, scope=scope).id] = scope, text

    @rule(n=PICKS, text=TEXTS, topic=TOPICS)
    def reword(self, n, text, topic):
        if id := self.pick(n, *SCOPES):
            self.begin()
            self.memory.remember(text, topic=topic, replaces=id)
            self.state[id] = self.state[id][0], text

    @rule(n=PICKS)
    def forget(self, n):
        if id := self.pick(n):
            self.begin()
            self.memory.forget(id)
            del self.state[id]

    @rule(n=PICKS)
    def move(self, n):
        if id := self.pick(n, *SCOPES):
            self.begin()
            source, text = self.state[id]
            self.state[id] = SCOPES[source == "workspace"], text
            self.memory.move(id, self.state[id][0])

    @precondition(lambda self: len(self.state) > 3)
    @rule()
    def clear(self):
        self.begin()
        waiting = self.memory.reviews()
        assert self.memory.clear("all") == len(self.state) + len(waiting)
        self.state = {}

    @rule(text=TEXTS, session=st.sampled_from([None, "one", "two"]))
    def import_line(self, text, session):
        self.begin()
        import_lines(self.memory, {"text": (text := self.unique(text)), "session": session})
        self.expect_new("session" if session else "workspace", text)

    @rule()
    def flush(self):
        self.begin()
        self.memory.flush(text := self.unique("We decided to call the new service"), session="one")
        self.expect_new("session", text)

    @rule()
    def add_by_hand(self):
        self.begin()
        with open(self.memory.scope().folder / "MEMORY.md", "a", encoding="utf-8") as file:
            file.write(f"\n- {(text := self.unique('Typed in an editor'))}\n")
        self.expect_new("workspace", text)

    def edit_by_hand(self, old, new):
        path = self.memory.scope().folder / "MEMORY.md"
        path.write_bytes(path.read_bytes().replace(old.encode(), new.encode()))

    def pick_plain(self, n):
        """A note that is one bullet with words of its own, so that an editor's search finds it and nothing else."""
        ids = [id for id, (source, text) in self.state.items() if source == "workspace" and PLAIN.fullmatch(text)]
        return ids[n % len(ids)] if ids else None

    @rule(n=PICKS)
    def reword_by_hand(self, n):
        if id := self.pick_plain(n):
            self.begin()
            old = self.state[id][1]
            self.edit_by_hand(f"- {old}\n", f"- {(text := self.unique(old))}\n")
            self.state[id] = "workspace", text

    @rule(n=PICKS)
    def delete_by_hand(self, n):
        if id := self.pick_plain(n):
            self.begin()
            self.edit_by_hand(f"- {self.state.pop(id)[1]}\n", "")

    @rule()
    def dream(self):
        self.begin()
        self.memory.dream()
        after = self.listed()
        lines = {id: found for id, found in self.state.items() if found[0] != "workspace"}
        assert lines.items() <= after.items()
        if self.memory.log(limit=1, since=self.clock()) and self.memory.log(limit=1)[0].changed:
            self.state = after
        else:
            self.past.pop()

    @rule()
    def propose_and_accept(self):
        self.begin()
        proposal = self.memory.propose(text := self.unique("A model suggests"))
        self.begin()
        self.memory.accept(proposal.id)
        self.expect_new("workspace", text)

    @rule()
    def undo(self):
        self.clock.advance(hours=1)
        if not self.past:
            with pytest.raises(NotFound):
                self.memory.undo()
            return
        self.memory.undo()
        self.state, files = self.past.pop()
        assert self.files() == files

    @precondition(lambda self: self.past)
    @rule()
    def undo_and_revert_that(self):
        wanted = dict(self.state), self.files()
        self.undo()
        self.begin()
        self.memory.revert(self.memory.log(limit=1)[0].id)
        self.state = wanted[0]
        assert self.files() == wanted[1]

    @rule(text=TEXTS, by_id=st.booleans())
    def remember_and_purge(self, text, by_id):
        self.clock.advance(hours=1)
        note = self.memory.remember(secret := self.unique("A secret of some length"))
        self.memory.purge(*[note.id] * by_id, matching=None if by_id else secret)
        self.past = []
        assert holders(self.memory.home, secret.split()[-1]) == []

    @rule(name=st.sampled_from(["index.sqlite", "MEMORY.md", "journal"]))
    def lose_a_projection(self, name):
        before, path = self.files(), self.memory.scope().folder / name
        shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
        self.memory.rebuild() if name == "journal" else self.memory.list()
        assert self.files() == before

    @precondition(lambda self: self.moments)
    @rule(n=PICKS)
    def look_back(self, n):
        time, state = self.moments[n % len(self.moments)]
        assert self.listed(at=time) == state

    @invariant()
    def agrees_with_the_dictionary(self):
        assert self.listed() == self.state, json.dumps(self.state)
        found, sources = self.memory.inspect(), [source for source, _ in self.state.values()]
        counts = [found.global_notes, found.notes, found.journal_lines]
        assert counts == [*map(sources.count, ("global", "workspace", "session"))]


TestMachine = Machine.TestCase
TestMachine.settings = settings(stateful_step_count=25, max_examples=settings().max_examples // 2)
