"""Syncing through real git."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from replicas import git, killed, pages, stored, texts

from lorelog import NotFound
from lorelog.engine.log import Log
from lorelog.syncing import OwnOrigin
from lorelog.syncing.git import Repository


@pytest.fixture(params=["path", "daemon"])
def remote(request, fleet):
    return request.getfixturevalue("daemon") if request.param == "daemon" else fleet.remote


@pytest.mark.parametrize("order", [1, -1])
def test_case_38_a_copied_store_loses_neither_side(fleet, a, remote, order):
    z = a.remember("Z")
    b = fleet.copy(a, "b", hours=-1)
    a.remember("X")
    a.forget(z.id)
    b.remember("Y")
    for memory in [a, b][::order] * 2:
        memory.sync(remote)
    assert texts(a) == ["X", "Y"]
    assert pages(a) == pages(b)


def test_case_16_a_note_remembered_again_survives_a_sync(fleet, a, b):
    first = a.remember("Use tabs")
    fleet.sync(a, b)
    a.forget(first.id)
    a.remember("Use tabs")
    a.rebuild()
    fleet.sync(a, b, a)
    assert texts(a) == texts(b) == ["Use tabs"]
    assert len(b.log()) == 3


def test_a_purge_reaches_the_remote_and_an_offline_machine_cannot_undo_it(fleet, a, b, c, remote):
    a.remember("Kept", scope="global")
    secret = a.remember("The bucket is zqwombat5521")
    for memory in (a, b, c):
        memory.sync(remote)
    b.remember("The bucket is zqwombat5521, in Oslo", replaces=secret.id)
    b.sync()
    c.remember("Bucket: zqwombat5521", replaces=secret.id)
    a.purge(matching="The bucket is zqwombat5521")
    for memory in (a, c, b, a):
        memory.sync()
        assert b"zqwombat" not in stored(memory) + fleet.reachable()
        assert texts(memory) == ["Kept"] and memory.verify().ok
    assert not os.listdir(fleet.root / "tmp")


def test_one_command_brings_a_new_machine_every_log_and_nothing_else(fleet, a, b):
    (other := fleet.root / "other").mkdir()
    a.remember("Here")
    a.remember("Everywhere", scope="global")
    fleet.machine("a", other).remember("There")
    (a.home / "config.toml").write_text("[memory.model]\nmodel = 'private-model'\n")
    fleet.sync(a)
    assert fleet.sync(b).received == 3
    assert pages(b) == pages(a) and len(pages(b)) == 3
    assert b"private-model" not in fleet.reachable()
    assert not b.sync().scopes


def test_nothing_leaves_until_a_remote_is_set_up_and_then_only_what_was_chosen(fleet, a, b):
    a.remember("Private")
    a.remember("Shared", scope="global")
    with pytest.raises(NotFound, match="No remote"):
        a.sync()
    a.sync(fleet.remote, only=["global"])
    a.remember("Private too")
    a.sync()
    assert b"Private" not in fleet.reachable()
    a.sync(fleet.remote, only=[])
    b.sync(fleet.remote, only=[fleet.project])
    assert texts(b) == ["Private", "Private too"]


def test_the_project_s_origin_needs_consent_and_gets_that_project_alone(fleet, a, daemon):
    git(fleet.project, "init", "-qb", "main")
    git(fleet.project, "commit", "-qm", "Code", "--allow-empty")
    git(fleet.project, "remote", "add", "origin", daemon)
    git(fleet.project, "push", "-q", "origin", "main")
    code = fleet.tip()
    a.remember("For the team")
    a.remember("Personal", scope="global")
    for spelling in (daemon, daemon.removesuffix(".git"), "origin"):
        with pytest.raises(OwnOrigin):
            a.sync(spelling)
    assert fleet.tip() == code
    a.sync(daemon, allow_origin=True)
    a.sync()
    assert b"For the team" in fleet.reachable() and b"Personal" not in fleet.reachable()
    assert code in fleet.tip()


def test_both_machines_are_told_of_a_note_that_both_reworded(fleet, a, b):
    note = a.remember("CI uses Node 18")
    fleet.sync(a, b)
    a.remember("CI uses Node 20", replaces=note.id)
    b.remember("CI uses Node 22", replaces=note.id)
    a.sync()
    for memory in (b, a):
        (conflict,) = memory.sync().conflicts
        assert (conflict.id, sorted(conflict.texts)) == (note.id, ["CI uses Node 20", "CI uses Node 22"])
        assert [proposal.id for proposal in memory.reviews()] == [conflict.proposal]


def test_a_hand_edit_travels_without_another_command(fleet, a, b):
    path = a.remember("Typed").path
    fleet.sync(a)
    path.write_text(path.read_text() + "- Edited\n")
    fleet.sync(a, b)
    assert texts(b) == ["Edited", "Typed"]


def test_a_small_change_moves_little_data(fleet, a, b, remote, monkeypatch):
    (lines := fleet.root / "notes.jsonl").write_text("".join(f'{{"text": "Note {n}"}}\n' for n in range(2500)))
    a.import_path(lines)
    for memory in (a, b):
        memory.sync(remote)
        memory.remember("One more")
    a.sync()
    monkeypatch.setenv("GIT_TRACE_PACKFILE", str(packs := fleet.root / "packs"))
    done = b.sync()
    assert (done.received, done.sent, len(b.list())) == (1, 1, 2502)
    assert 0 < packs.stat().st_size < 5000


def test_a_folder_restored_in_place_keeps_both_branches_of_its_chain(fleet, a, b):
    a.remember("Before the backup")
    shutil.copytree(a.scope().folder, backup := fleet.root / "backup")
    a.remember("After the backup")
    fleet.sync(a)
    a.close()
    shutil.copytree(backup, a.scope().folder, dirs_exist_ok=True)
    a.remember("After the restore")
    fleet.sync(a, b)
    a.remember("Later")
    fleet.sync(a, b)
    assert len(texts(b)) == 4 and pages(a) == pages(b)
    assert len(b.scope().log.strands()) == 3 and a.verify().ok and b.verify().ok


def test_a_machine_that_is_overtaken_tries_again(fleet, a, b, monkeypatch):
    a.remember("A")
    b.remember("B")
    push = Repository.push

    def late(*arguments):
        monkeypatch.setattr(Repository, "push", push)
        fleet.sync(b)
        return push(*arguments)

    monkeypatch.setattr(Repository, "push", late)
    done = fleet.sync(a)
    assert (done.received, done.sent) == (1, 1)
    fleet.sync(b)
    assert texts(b) == ["A", "B"]


def test_machines_that_push_at_once_lose_nothing(fleet, a, b, c):
    def work(memory):
        for n in range(2):
            memory.remember(f"{memory.home.name} {n}")
            fleet.sync(memory)

    with ThreadPoolExecutor() as pool:
        list(pool.map(work, (a, b, c)))
    fleet.sync(a, b, c)
    assert len(texts(a)) == 6 and pages(a) == pages(b) == pages(c)


def test_events_that_a_repair_gave_up_come_back(fleet, a, b):
    for text in ("First", "Second", "Third", "Fourth"):
        a.remember(text)
    fleet.sync(a)
    a.close()
    (path,) = a.scope().log.paths()
    lines = path.read_bytes().splitlines(keepends=True)
    path.write_bytes(lines[0] + b"junk\n" + lines[2].replace(b"Third", b"Thxrd") + lines[3])
    assert a.verify(repair=True).ok and texts(a) == ["First", "Fourth"]
    fleet.sync(a, b)
    assert len(texts(a)) == 4 and pages(a) == pages(b) and a.verify().ok


def test_a_gap_that_nobody_can_fill_travels(fleet, a, b):
    for text in ("First", "Second", "Third"):
        a.remember(text)
    a.close()
    (path,) = a.scope().log.paths()
    path.write_bytes(b"".join(path.read_bytes().splitlines(keepends=True)[::2]))
    a.verify(repair=True)
    fleet.sync(a, b)
    assert texts(b) == ["First", "Third"] and b.verify().ok


def test_an_arrival_that_fills_the_disk_leaves_the_log_as_it_was(fleet, a, b, c, monkeypatch):
    for memory in (a, b):
        memory.remember(memory.home.name)
        fleet.sync(memory)
    append = Log.append

    def once(*arguments):
        monkeypatch.setattr(Log, "append", lambda *_: os.write(-1, b""))
        return append(*arguments)

    monkeypatch.setattr(Log, "append", once)
    with pytest.raises(Exception, match="Cannot use"):
        fleet.sync(c)
    assert not c.scope().log.paths()


@pytest.mark.parametrize("stride", [25, pytest.param(1, marks=pytest.mark.soak)])
def test_a_sync_killed_at_any_point_loses_nothing(fleet, a, b, c, stride):
    note, secret = a.remember("Old"), a.remember("zqwombat5521")
    fleet.sync(a, b, c)
    a.remember("From a", replaces=note.id)
    b.remember("From b", replaces=note.id)
    b.remember("zqwombat5521 again", replaces=secret.id)
    c.remember("From c")
    a.purge(secret.id)
    fleet.sync(a, c)
    shutil.copytree(fleet.remote, original := fleet.root / "original.git")
    for point in range(stride // 2 + 1, 1000, stride):
        victim = fleet.copy(b, f"victim-{point}")
        died = killed(victim, point, "sync")
        assert victim.verify().ok
        victim.sync()
        assert texts(victim) == ["From a", "From b", "From c"]
        assert b"From b" in fleet.reachable() and b"zqwombat" not in stored(victim) + fleet.reachable()
        if not died:
            break
        shutil.rmtree(fleet.remote)
        shutil.copytree(original, fleet.remote)
    assert point > stride and not list((fleet.root / "tmp").glob("*/objects"))


def test_the_automatic_sync_is_opt_in_and_quiet_when_offline(fleet, a):
    fleet.sync(a)
    a.remember("New")
    assert a.sync_if_auto() is None and not fleet.tip()
    with open(a.home / "config.toml", "a") as file:
        file.write("auto = true\n")
    fleet.remote.rename(away := fleet.root / "away")
    assert a.sync_if_auto() is None
    away.rename(fleet.remote)
    assert a.sync_if_auto().sent == 1


def test_the_user_s_git_settings_and_environment_do_not_get_in_the_way(fleet, a, b, tmp_path, monkeypatch):
    (hooks := tmp_path / "hooks").mkdir()
    (hooks / "pre-push").write_text("#!/bin/sh\nexit 1\n")
    (hooks / "pre-push").chmod(0o700)
    settings = {
        "core.hooksPath": hooks, "core.autocrlf": "true", "commit.gpgSign": "true", "push.gpgSign": "true",
        "transfer.fsckObjects": "true", "submodule.recurse": "true", "safe.bareRepository": "explicit",
        "protocol.version": 0, f"url.{fleet.remote}.insteadOf": "mine:memory",
    }  # fmt: skip
    for key, value in settings.items():
        git(tmp_path, "config", "--global", key, value)
    monkeypatch.setenv("GIT_DIR", str(tmp_path / "elsewhere"))
    monkeypatch.setenv("GIT_OBJECT_DIRECTORY", str(tmp_path / "elsewhere"))
    for memory in (a, b, a):
        memory.remember("A note")
        memory.sync("mine:memory")
    assert len(texts(a)) == 3 and not (tmp_path / "elsewhere").exists()


def test_a_purge_by_id_follows_a_note_into_a_scope_that_is_not_synced(fleet, a, b):
    gone, kept = (a.move(a.remember(text).id, "global").id for text in ("The mole is in the garden", "Use tabs"))
    for memory in (a, b):
        memory.sync(fleet.remote, only=[fleet.project])
    b.purge(gone)
    b.purge_all()
    b.sync()
    a.sync()
    assert [note.id for note in a.list()] == [kept] and b"mole" not in stored(a)
