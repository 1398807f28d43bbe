"""Every test gets a scratch home, a clean environment, and the product through its real interfaces."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from lorelog.testing import Clock, scratch_memory

settings.register_profile(
    "quick", derandomize=True, database=None, deadline=None, max_examples=40, suppress_health_check=list(HealthCheck)
)
settings.register_profile("soak", settings.get_profile("quick"), derandomize=False, max_examples=600)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))

PROGRAM = Path(sys.executable).with_name("lorelog")
KEPT = ("PATH", "SYSTEMROOT", "HOSTS_BIN", "HF_", "SSL_CERT", "REQUESTS_CA", "OPENBLAS_", "PYTEST_", "MUTANT_")


@pytest.fixture(autouse=True)
def clean_environment(tmp_path, monkeypatch):
    """The store is tmp_path/home, the project and working folder tmp_path/project, and HOME tmp_path/user."""
    for name in list(os.environ):
        if not name.startswith(KEPT):
            monkeypatch.delenv(name)
    for folder in ("user", "project"):
        (tmp_path / folder).mkdir()
    scratch = {"HOME": tmp_path / "user", "USERPROFILE": tmp_path / "user", "LORELOG_HOME": tmp_path / "home"}
    fixed = {"TZ": "UTC", "LANG": "C.UTF-8", "GIT_CONFIG_NOSYSTEM": 1, "LORELOG_MANAGED_CONFIG": tmp_path / "managed"}
    for name, value in (scratch | fixed).items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.chdir(tmp_path / "project")
    if hasattr(time, "tzset"):
        time.tzset()


@pytest.fixture
def home(tmp_path):
    return tmp_path / "home"


@pytest.fixture
def project(tmp_path):
    return tmp_path / "project"


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def notices():
    """What `memory` has told the user."""
    return []


@pytest.fixture
def memory(tmp_path, clock, notices):
    """Shares its store and project with `cli`. Set `memory.model` to script a model."""
    with scratch_memory(tmp_path, clock=clock, notices=notices) as memory:
        yield memory


@pytest.fixture
def configure(home):
    def write(toml):
        home.mkdir(exist_ok=True)
        (home / "config.toml").write_text(toml, encoding="utf-8")

    return write


class Cli:
    """The installed command, in a real process."""

    def __call__(self, *args, stdin="", env=None, cwd=None, exits=0):
        done = subprocess.run(
            [PROGRAM, *map(str, args)],
            input=stdin.encode() if isinstance(stdin, str) else stdin,
            env=os.environ | (env or {}),
            cwd=cwd,
            capture_output=True,
            timeout=300,
        )
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        assert "Traceback" not in done.stderr, done.stderr
        assert exits is None or done.returncode == exits, done.stderr
        return done

    def json(self, *args, **options):
        return json.loads(self(*args, "--json", **options).stdout)


@pytest.fixture
def cli():
    return Cli()


@pytest.fixture
def git():
    def run(*args, cwd="."):
        command = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.invalid", *map(str, args)]
        return subprocess.run(command, cwd=cwd, check=True, capture_output=True, text=True).stdout

    return run
