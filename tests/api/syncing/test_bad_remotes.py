"""A remote that is wrong, damaged or rolled back gets a clear message, and takes nothing from a machine."""

import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from msgspec.structs import replace
from replicas import git, pages, texts

from lorelog import DamagedLog, NewerFormat, SyncError
from lorelog.engine import codec


@pytest.fixture
def synced(fleet, a):
    """Three commits of one chunk each."""
    for text in ("First", "Second", "Third"):
        a.remember(text)
        fleet.sync(a)


def chunks(clone):
    return sorted(clone.rglob("*.jsonl"))


def reworded(clone):
    (path := chunks(clone)[1]).write_bytes(path.read_bytes().replace(b"Second", b"Forged"))


def blanked(clone):
    line = (path := chunks(clone)[1]).read_bytes()
    path.write_bytes(codec.blank(line, {codec.decode(line).changes[0].seal}))


def emptied(clone):
    chunks(clone)[2].write_bytes(b"")


def with_a_link(clone):
    (chunks(clone)[0].parent / "000001.jsonl").symlink_to("../../../../elsewhere")


def continued(**fields):
    """Add an event whose hash is right."""

    def edit(clone):
        last = codec.decode((path := chunks(clone)[-1]).read_bytes())
        change = replace(last.changes[0], page=fields.get("page", "notes"))
        own = {name: value for name, value in fields.items() if name != "page"}
        event = replace(last, **{"seq": 4, "clock": 4, "prev": last.hash, "changes": [change]} | own)
        line = codec.encode(event)
        path.with_name(f"0000004-{event.hash}.jsonl").write_bytes(line)

    return edit


@pytest.mark.parametrize(
    "edit",
    [
        reworded, blanked, emptied, with_a_link, continued(page="../../../outside"), continued(more=True),
        continued(chain="../../../outside", seq=1, prev=None), continued(prev="0" * 64), continued(seq=3, clock=3),
    ],
)  # fmt: skip
def test_a_damaged_remote_is_refused_until_a_machine_repairs_it(fleet, a, b, synced, edit):
    with fleet.editing() as clone:
        edit(clone)
    a.remember("Fourth")
    before = pages(a), fleet.tip()
    for memory in (a, b):
        with pytest.raises(SyncError, match=r"tampered with.*--repair"):
            fleet.sync(memory)
    assert (pages(a), fleet.tip()) == before and not b.home.exists()
    a.sync(repair=True)
    fleet.sync(b)
    assert texts(b) == ["First", "Fourth", "Second", "Third"]
    assert not list(fleet.root.rglob("outside*"))


def test_a_missing_chunk_is_sent_again_by_a_machine_that_has_it(fleet, a, b, synced):
    with fleet.editing() as clone:
        chunks(clone)[1].unlink()
    with pytest.raises(SyncError, match="an event before it is missing"):
        fleet.sync(b)
    fleet.sync(a, b)
    assert len(texts(b)) == 3


@pytest.mark.parametrize("command", [("refs/heads/lorelog", "lorelog~2"), ("-d", "refs/heads/lorelog")])
def test_a_remote_that_was_rolled_back_is_filled_again(fleet, a, b, synced, command):
    git(fleet.remote, "update-ref", *command)
    fleet.sync(a, b)
    assert len(texts(a)) == len(texts(b)) == 3
    assert "had lost events" in fleet.notices[-1]


def test_purged_text_that_was_put_back_on_the_remote_is_removed_again(fleet, a, b, synced):
    lines = a.scope().log.paths()[0].read_bytes().splitlines(keepends=True)
    a.purge(matching="Second")
    fleet.sync(a)
    with fleet.editing() as clone:
        (path := chunks(clone)[0]).write_bytes(b"".join(lines + path.read_bytes().splitlines(keepends=True)[3:]))
    fleet.sync(b)
    assert texts(b) == ["First", "Third"] and b"Second" not in fleet.reachable()


@pytest.mark.parametrize("edit", [lambda clone: (clone / "FORMAT").write_text("lorelog 2\n"), continued(v=2)])
def test_a_newer_format_asks_for_an_upgrade(fleet, a, synced, edit):
    with fleet.editing() as clone:
        edit(clone)
    a.remember("Fourth")
    tip = fleet.tip()
    with pytest.raises(NewerFormat, match="upgrade"):
        a.sync(repair=True)
    assert fleet.tip() == tip


@pytest.mark.parametrize("branch", ["main", "lorelog"])
def test_a_repository_that_holds_something_else_is_left_alone(fleet, a, branch):
    git(fleet.root, "init", "-qb", branch, "code")
    git(fleet.root / "code", "commit", "-qm", "Code", "--allow-empty")
    git(fleet.root / "code", "push", "-q", fleet.remote, branch)
    a.remember("Private")
    with pytest.raises(SyncError, match="holds something else"):
        a.sync(fleet.remote, allow_origin=True)
    assert b"Private" not in fleet.reachable() and not a.settings.memory.sync.remote


def test_an_unreachable_remote_is_named_with_git_s_reason(fleet, a):
    with pytest.raises(SyncError, match=r"Cannot reach .*nowhere.*does not appear to be a git repository"):
        a.sync(fleet.root / "nowhere")
    assert not a.home.exists()


def test_a_refused_push_gives_git_s_reason_and_is_made_up_for_later(fleet, a, synced):
    git(fleet.remote, "config", "receive.denyNonFastForwards", "true")
    a.purge(matching="Second")
    with pytest.raises(SyncError, match=r"refused the push.*non-fast-forward"):
        a.sync()
    git(fleet.remote, "config", "receive.denyNonFastForwards", "false")
    a.sync()
    assert b"Second" not in fleet.reachable()


class Refusing(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(401)
        self.send_header("WWW-Authenticate", "Basic")
        self.end_headers()


def test_refused_credentials_are_reported_and_never_shown_or_asked_for_by_the_worker(fleet, a, monkeypatch):
    (ask := fleet.root / "ask").write_text(f"#!/bin/sh\ntouch '{fleet.root}/asked'\n")
    ask.chmod(0o700)
    monkeypatch.setenv("GIT_ASKPASS", str(ask))
    with HTTPServer(("127.0.0.1", 0), Refusing) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        place = f"127.0.0.1:{server.server_port}/memory.git"
        with pytest.raises(SyncError, match=r"refused access.*Authentication failed") as refused:
            a.sync(f"http://me:fakepw991@{place}")
        a.home.mkdir()
        (a.home / "config.toml").write_text(f'[memory.sync]\nauto = true\nremote = "http://{place}"\n')
        with pytest.raises(SyncError, match="refused access"):
            a.sync_if_auto()
        server.shutdown()
    assert "fakepw991" not in str(refused.value) and not (fleet.root / "asked").exists()


@pytest.mark.parametrize("index_is_lost", [False, True])
def test_a_scope_that_is_damaged_here_keeps_no_other_from_syncing(fleet, a, b, synced, index_is_lost):
    fleet.sync(b)
    b.remember("Theirs")
    b.remember("Theirs everywhere", scope="global")
    fleet.sync(b)
    a.remember("Unsent")
    a.remember("Ours everywhere", scope="global")
    [log] = a.scope().log.paths()
    log.write_bytes((sound := log.read_bytes()).replace(b"Unsent", b"Unsend"))
    if index_is_lost:
        a.scope().database.discard()
    for _ in range(2):
        with pytest.raises(DamagedLog, match="left out of the sync"):
            fleet.sync(a)
    fleet.sync(b)
    assert len(a.list(scope="global")) == len(b.list(scope="global")) == 2 and "Unsend" not in texts(b)
    log.write_bytes(sound)
    fleet.sync(a, b)
    assert {"Unsent", "Theirs"} <= set(texts(a)) and pages(a) == pages(b)
