import socket
import subprocess
import tempfile
import time

import pytest
from replicas import Fleet


@pytest.fixture
def fleet(tmp_path, monkeypatch):
    (tmp_path / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))
    monkeypatch.setattr(tempfile, "tempdir", None)
    yield (fleet := Fleet(tmp_path))
    fleet.close()


@pytest.fixture
def a(fleet):
    return fleet.machine("a")


@pytest.fixture
def b(fleet):
    return fleet.machine("b", hours=-5)


@pytest.fixture
def c(fleet):
    return fleet.machine("c", hours=30)


@pytest.fixture
def daemon(fleet):
    """The remote's address at a `git daemon` on the loopback interface."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    folder = subprocess.run(["git", "--exec-path"], capture_output=True, text=True).stdout.strip()
    options = ["--listen=127.0.0.1", f"--port={port}", "--export-all", "--enable=receive-pack", "--verbose"]
    command = [f"{folder}/git-daemon", *options, f"--base-path={fleet.root}"]
    with open(log := fleet.root / "daemon.log", "wb") as file, subprocess.Popen(command, stderr=file) as server:
        while b"Ready" not in log.read_bytes():
            assert server.poll() is None, log.read_text()
            time.sleep(0.01)
        yield f"git://127.0.0.1:{port}/remote.git"
        server.terminate()
