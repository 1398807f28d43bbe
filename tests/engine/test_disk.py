import os

import pytest
from faults.drive import Drive

from lorelog import Busy
from lorelog.engine import disk


@pytest.mark.parametrize("old", [None, b"The old bytes"])
def test_an_atomic_write_leaves_the_old_or_the_new_and_lasts(home, tmp_path, old):
    home.mkdir()
    path, new, seen = home / "a" / "b" / "file", b"All of the new bytes", set()
    if old:
        disk.write_atomically(path, [old])
    drive = Drive(home, tmp_path / "vault")
    with drive.recording() as images:
        disk.write_atomically(path, [new[:5], new[5:]])
    assert [entry.stat().st_mode & 0o777 for entry in (path, path.parent)] == [0o600, 0o700]
    for image in images:
        drive.restore(image)
        seen.add((path.read_bytes() if path.exists() else None, image.acknowledged))
    assert seen - {(new, False)} == {(old, False), (new, True)}


def test_a_failed_write_leaves_nothing_behind(home):
    with pytest.raises(TypeError):
        disk.write_atomically(home / "file", [b"bytes", None])
    assert disk.names_in(home) == disk.names_in(home / "missing") == []


def test_a_lock_keeps_others_out_until_it_is_given_up(tmp_path, monkeypatch):
    path = tmp_path / "lock"
    first = disk.locked(path, 0)
    first.__enter__()
    with pytest.raises(Busy), disk.locked(path, 0.01):
        pass
    monkeypatch.setattr("time.sleep", lambda seconds: first.__exit__(None, None, None))
    with disk.locked(path, 60), pytest.raises(Busy), disk.locked(path, 0):
        pass


@pytest.mark.parametrize("alone", [True, False])
def test_a_guard_is_shared_unless_it_is_taken_alone(tmp_path, alone):
    fcntl = pytest.importorskip("fcntl")
    fd = os.open(tmp_path, os.O_RDONLY)
    with disk.guarded(tmp_path, alone=alone), pytest.raises(BlockingIOError):
        fcntl.flock(fd, (fcntl.LOCK_SH if alone else fcntl.LOCK_EX) | fcntl.LOCK_NB)
    fcntl.flock(fd, fcntl.LOCK_SH | fcntl.LOCK_NB)
    with disk.guarded(tmp_path, alone=False):
        os.close(fd)
