"""A kill, a power cut, a full disk, an I/O error and Ctrl-C at every step of every operation."""

import os
import re
from collections import Counter
from contextlib import suppress
from functools import partial
from random import Random
from typing import NamedTuple

import pytest
from faults.drive import FAILURES, Drive
from faults.scenarios import BYSTANDER, SCENARIOS, SECRET
from stores import holders, pages

from lorelog import DamagedLog, LorelogError, Memory
from lorelog.store import intake
from lorelog.store.world import World
from lorelog.testing import Clock

DAMAGED_BEFOREHAND = ("repair", "repair_of_a_cut_tail")
REPEATABLE = ("link", "sync", "rebuild", "arrival_of_a_purge")
# The quick share always has these crashes, which are the hardest to survive.
HARD = {
    "note_appended_in_place": r"MEMORY.md (is cut|ends in zeros|has a hole)",
    "move": r"after commit global.*killed",
    "purge": r"after write .*jsonl.*tmp: killed",
    "release_of_a_held_block": r"after write .*jsonl: killed|the end: all",
    "recovery_of_an_unsynced_event": r"the end: all",
    "repair": r"after unlink .*index.sqlite: killed",
    "repair_of_a_cut_tail": r"after unlink .*index.sqlite: killed",
    "link": r"01.md: the writes to .*sqlite are lost|01.md: only the change|only the change to the name .*/.undo is",
}


class State(NamedTuple):
    """What a user can see of the project and the global scope, and the type of each event by its id."""

    scopes: list[list[tuple[str, ...]]]
    events: dict[str, str]

    @classmethod
    def of(cls, memory):
        scopes = [
            sorted((item.text, item.topic or "", getattr(item, "page", "review")) for item in shown)
            for name in ("workspace", "global")
            for shown in [(*memory.list(scope=name), *memory.reviews(name))]
        ]
        return cls(scopes, {event.id: event.type for event in memory.log()})

    @property
    def items(self):
        return {item for scope in self.scopes for item in scope}


class Trial:
    """One operation, run once on a recording drive."""

    def __init__(self, name, folder, patch):
        self.name, self.folder, self.home = name, folder, folder / "home"
        patch.setattr(intake, "SAVE_SECONDS", 0)
        for call in ("fsync", "fdatasync"):  # the drive decides what lasts
            patch.setattr(os, call, lambda fd: None)
        self.home.mkdir()
        with self.open() as memory:
            self.operation = SCENARIOS[name](memory, patch)
        self.drive = Drive(self.home, folder / "vault")
        with self.drive.recording() as self.images, self.open() as memory:
            self.operation(memory)
        with self.open() as memory:
            self.after = self.before = State.of(memory)
        self.drive.restore(self.drive.start)
        if name not in DAMAGED_BEFOREHAND:
            with self.open() as memory:
                self.before = State.of(memory)

    def open(self):
        return Memory.open(self.folder / "project", self.home, world=World(Clock(), notify=lambda message: None))

    def crash(self, image):
        self.drive.restore(image)
        with self.open() as memory:
            self.check(memory, image.acknowledged)

    def refuse(self, room, how):
        """The process lives on, and so does its `Memory`."""
        self.drive.restore(self.drive.start)
        with self.open() as memory:
            acknowledged = False
            with self.drive.failing(room, how), suppress(LorelogError, KeyboardInterrupt):
                self.operation(memory)
                acknowledged = True
            self.check(memory, acknowledged)

    def check(self, memory, acknowledged):
        if self.name in DAMAGED_BEFOREHAND and not acknowledged:
            with suppress(DamagedLog):
                memory.list()
            assert self.operation(memory).problems == []
        now = self.check_state(memory, acknowledged)
        if now.scopes != self.after.scopes or self.name in REPEATABLE:
            self.operation(memory)
            assert State.of(memory).scopes == self.after.scopes, "running it again does not finish it"
        if "purged" in self.after.events.values():
            assert holders(self.home, SECRET) == []
        self.check_files(memory)
        memory.purge(matching=BYSTANDER)
        assert holders(self.home, BYSTANDER) == [], "the crash left text where a later purge does not reach"

    def check_state(self, memory, acknowledged):
        now, before, after = State.of(memory), self.before, self.after
        for scope, old, new in zip(now.scopes, before.scopes, after.scopes, strict=True):
            assert scope in ([new] if acknowledged else [old, new]), "it is neither whole nor absent"
        assert before.items & after.items <= now.items
        earlier = {id for id in before.events.keys() & after.events.keys() if after.events[id] != "repaired"}
        assert earlier <= now.events.keys(), "an earlier event is lost"
        assert not Counter(now.events.values()) - Counter([*after.events.values(), "repaired"]), "an event was invented"
        if acknowledged:
            assert not Counter(after.events.values()) - Counter(now.events.values()), "an acknowledged event is lost"
        return now

    def check_files(self, memory):
        assert memory.verify().problems == []
        for name in ("workspace", "global"):
            if memory.scope(name).exists():
                memory.replay(self.folder / name, scope=name)
                assert pages(self.folder / name) == pages(memory.scope(name).folder)


def failures(cases):
    """Each kind of failure, with the cases that show it."""
    found = {}
    for label, check in cases:
        try:
            check()
        except Exception as error:
            found.setdefault(repr(error)[:45], (error, []))[1].append(label)
    return "\n".join(f"{error!r:.900}\n  in {len(labels)}, such as {labels[:3]}" for error, labels in found.values())


@pytest.mark.parametrize("share", ["quick", pytest.param("all", marks=pytest.mark.soak)])
@pytest.mark.parametrize("name", SCENARIOS)
def test_whatever_stops_an_operation_leaves_it_whole_or_absent(name, share, tmp_path, monkeypatch, record_property):
    trial = Trial(name, tmp_path, monkeypatch)
    crashes = [(image.label, partial(trial.crash, image)) for image in trial.images]
    refusals = [
        (f"{how} at call {room}, {label}", partial(trial.refuse, room, how))
        for room, label in enumerate(trial.drive.needs)
        for how in FAILURES
    ]
    if share == "quick":
        hard = [case for case in crashes if name in HARD and re.search(HARD[name], case[0])]
        crashes, refusals = hard[:6] + Random(1).sample(crashes, 2), Random(1).sample(refusals, 1)
    record_property("crashes", len(crashes)), record_property("refusals", len(refusals))
    if found := failures(crashes + refusals):
        pytest.fail(found, pytrace=False)
