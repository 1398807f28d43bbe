"""Three replicas, with every operation, forks and exchanges in any order."""

import shutil
import tempfile
from contextlib import suppress
from itertools import count
from pathlib import Path

import pytest
import replicas
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test
from replicas import Fleet, pages, stored

from lorelog import InvalidInput, NotFound

UNSHRUNK = settings(phases=[Phase.generate])  # shrinking these takes many minutes
WHO, PICK = st.integers(0, 2), st.integers(0, 3)


class Replicas(RuleBasedStateMachine):
    """Every text is written once. Its family is the note that it began as, and all that was drawn from that."""

    def __init__(self):
        super().__init__()
        self.fleet = Fleet(Path(tempfile.mkdtemp(dir=".")).absolute())
        self.machines = [self.fleet.machine(name, hours=hours) for name, hours in (("a", 0), ("b", -7), ("c", 40))]
        self.numbers = count()
        self.families = {}  # text: the ids of the notes whose fate it may share
        self.replaced = set()  # texts that a machine saw and replaced
        self.dropped = set()  # ids that were forgotten, undone or purged somewhere
        self.forgotten = set()  # ids that must stay gone
        self.purged = set()  # texts

    def words(self, *kin):
        text = "zq{0}wombat zq{0}numbat fact{0}x".format(next(self.numbers))
        self.families[text] = {id for note in kin for id in (note.id, *self.families.get(note.text, ()))}
        return text

    def notes(self, who, *picks):
        listed = self.machines[who].list()
        shared = {note.id for note in listed if note.source == "global"}
        found = [note for note in listed if note.source == "workspace" and note.id not in shared]
        return list({found[pick % len(found)]: None for pick in picks}) if found else []

    @initialize()
    def share_some_notes(self):
        for _ in range(3):
            self.remember(0, None)
        for who in range(3):
            self.exchange(who, 0)

    @rule(who=WHO, topic=st.sampled_from([None, "Build"]))
    def remember(self, who, topic):
        text = self.words()
        self.families[text].add(self.machines[who].remember(text, topic=topic).id)

    @rule(who=WHO)
    def flush(self, who):
        text = self.words()
        lines = self.machines[who].flush(f"## Decisions\n- {text}", session=f"s{who}").lines
        self.families[text].add(lines[0].id)

    @rule(who=WHO, pick=PICK, by_hand=st.booleans())
    def reword(self, who, pick, by_hand):
        for note in self.notes(who, pick):
            memory, text = self.machines[who], self.words(note)
            self.replaced.add(note.text)
            if by_hand:
                path = memory.scope().folder / "MEMORY.md"
                path.write_text(path.read_text().replace(note.text, text, 1))
                self.families[text].update(item.id for item in memory.list() if item.text == text)
            else:
                memory.remember(text, replaces=note.id)

    @rule(pick=PICK, who=WHO)
    def reword_on_two_machines(self, pick, who):
        self.reword(who, pick, by_hand=False)
        self.reword(who - 1, pick, by_hand=False)

    @rule(who=WHO, pick=PICK, topic=st.sampled_from(["Build", "Style"]))
    def refile(self, who, pick, topic):
        for note in self.notes(who, pick):
            replicas.refile(self.machines[who], note.id, topic)

    @rule(who=WHO, pick=PICK)
    def move(self, who, pick):
        for note in self.notes(who, pick):
            self.machines[who].move(note.id, "global")

    @rule(who=WHO, pick=PICK)
    def forget(self, who, pick):
        for note in self.notes(who, pick):
            self.machines[who].forget(note.id, scope="workspace")
            self.dropped.add(note.id)
            self.forgotten.add(note.id)
            self.replaced.add(note.text)

    @rule(who=WHO, pick=PICK)
    def purge(self, who, pick):
        for note in self.notes(who, pick):
            erased = self.machines[who].purge(note.id).items
            self.dropped.update(item.id for item in erased)
            self.replaced.update(item.text for item in erased)
            self.forgotten.add(note.id)
            self.purged.add(note.text)

    @rule(who=WHO, pick=PICK, which=st.integers(0, 1), twice=st.booleans())
    def purge_a_word(self, who, pick, which, twice):
        for note in self.notes(who, pick):
            if (word := note.text.split()[which]).startswith("zq"):
                for item in self.machines[who].purge(matching=word).items:
                    self.dropped.add(item.id)
                    self.replaced.add(item.text)
                    self.families.setdefault(item.becomes, set()).add(item.id)
                self.purged.add(word)
        if twice:
            self.purge_a_word(who - 1, pick, 0, twice=False)

    @rule(who=WHO, picks=st.tuples(PICK, PICK), retire=st.booleans())
    def dream(self, who, picks, retire):
        if notes := self.notes(who, *picks):
            text, ids = self.words(*notes), [note.id for note in notes]
            self.families[text].add(replicas.derive(self.machines[who], text, ids, ids if retire else ()))
            self.replaced.update(note.text for note in notes if retire)

    @rule(who=WHO, picks=st.tuples(PICK, PICK))
    def supersede(self, who, picks):
        if len(notes := self.notes(who, *picks)) == 2:
            replicas.supersede(self.machines[who], notes[0].id, notes[1].id)
            self.replaced.add(notes[0].text)

    @rule(who=WHO, accept=st.booleans())
    def review(self, who, accept):
        memory = self.machines[who]
        for proposal in [proposal for proposal in memory.reviews() if proposal.replaces][:1]:
            with suppress(InvalidInput):  # it is out of date
                (memory.accept if accept else memory.reject)(proposal.id)
                self.replaced.update(note.text for note in proposal.replaces if accept)

    @rule(who=WHO)
    def undo(self, who):
        before = self.machines[who].list()
        with suppress(NotFound):
            changed = {change.id for change in self.machines[who].undo().changes}
            self.forgotten -= changed
            self.dropped |= changed
            self.replaced.update(note.text for note in set(before) - set(self.machines[who].list()))

    @rule(who=WHO)
    def fork(self, who):
        """One machine's folder is restored in place from a backup, after a copy has carried on its chain."""
        memory, backup = self.machines[who], self.fleet.root / "backup"
        memory.list()
        shutil.copytree(memory.home, backup)
        self.remember(who, None)
        self.exchange(who, who)
        self.exchange(who - 1, who)
        memory.close()
        for path in [path for path in memory.home.rglob("*") if path.is_file()]:
            path.unlink()
        shutil.copytree(backup, memory.home, dirs_exist_ok=True)
        shutil.rmtree(backup)

    @rule(who=WHO, other=WHO)
    def sync(self, who, other):
        self.exchange(who, other)

    def exchange(self, who, other):
        return replicas.pull(self.machines[who], self.machines[other])

    def teardown(self):
        try:
            self.converge()
        finally:
            self.fleet.close()
            shutil.rmtree(self.fleet.root)

    def converge(self):
        assert any(not self.exchange_all() for _ in range(5)), "merging does not end"
        first = self.machines[0]
        for memory in self.machines:
            assert pages(memory) == pages(first)
            assert {found.id for found in memory.reviews()} == {found.id for found in first.reviews()}
            assert memory.verify().ok
            assert not [text for text in self.purged if text.encode() in stored(memory)]
        live = {item.text for item in first.list()}
        kept = {text for text, family in self.families.items() if family.isdisjoint(self.dropped)} - self.replaced
        assert kept <= live
        assert self.forgotten.isdisjoint(item.id for item in first.list(scope="workspace"))
        before = pages(first)
        first.rebuild()
        assert pages(first) == before
        assert not self.exchange_all()

    def exchange_all(self):
        return sum(self.exchange(who, other) for who in range(3) for other in range(3) if who != other)


class OverGit(Replicas):
    def exchange(self, who, other):
        done = self.fleet.sync(self.machines[who])
        return done.received + done.sent

    @rule(back=st.integers(1, 3))
    def roll_back_the_remote(self, back):
        commits = replicas.git(self.fleet.remote, "rev-list", "--all").decode().split()
        replicas.git(self.fleet.remote, "update-ref", "refs/heads/lorelog", commits[: back + 1][-1])

    def exchange_all(self):
        return sum(self.exchange(who, who) for who in range(3))

    def converge(self):
        super().converge()
        reachable = self.fleet.reachable()
        assert not [text for text in self.purged if text.encode() in reachable]
        self.fleet.sync(new := self.fleet.machine("new"))
        assert pages(new) == pages(self.machines[0])


@pytest.mark.parametrize(("machine", "examples"), [(Replicas, 8), (OverGit, 2)])
def test_three_replicas_converge_with_nothing_lost_or_resurrected(machine, examples):
    run_state_machine_as_test(machine, settings=settings(UNSHRUNK, max_examples=examples, stateful_step_count=25))


@pytest.mark.soak
@pytest.mark.parametrize(("machine", "examples"), [(Replicas, 300), (OverGit, 60)])
def test_three_replicas_converge_over_long_histories(machine, examples):
    run_state_machine_as_test(
        machine, settings=settings(UNSHRUNK, max_examples=examples, stateful_step_count=50, derandomize=False)
    )
