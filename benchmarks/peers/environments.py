"""Installs each peer once, at its pinned version, in a folder of its own."""

import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

DRIVERS = Path(__file__).with_name("drivers")
MODEL = "Xenova/all-MiniLM-L6-v2"


def python_packages(folder: Path, *requirements: str, least: tuple[int, int] = (3, 11)) -> Path:
    """The folder of programs of a virtual environment that has these packages."""

    def install() -> None:
        _run(_python(least), "-m", "venv", folder)
        _run(folder / "bin/python", "-m", "pip", "install", "--quiet", "--no-compile", *requirements)

    _once(folder, " ".join(requirements), install)
    return folder / "bin"


def node_package(folder: Path, package: str) -> Path:
    """The folder of programs of an npm prefix that has this package."""
    _once(folder, package, lambda: _run("npm", "install", "--prefix", folder, "--no-audit", "--no-fund", package))
    return folder / "node_modules/.bin"


def model(cache: Path, python: Path) -> Path:
    """The files of the one embedding model that the peers share, in a model hub cache."""
    env = {"HF_HOME": str(cache), "HF_HUB_DISABLE_TELEMETRY": "1", "HF_HUB_DISABLE_IMPLICIT_TOKEN": "1"}
    _once(cache, MODEL, lambda: _run(python, DRIVERS / "fetch_model.py", MODEL, env=env))
    return next(cache.glob("hub/models--*/snapshots/*"))


def _python(least: tuple[int, int]) -> str:
    if sys.version_info >= least:
        return sys.executable
    for minor in range(least[1], least[1] + 3):
        if found := shutil.which(f"python3.{minor}"):
            return found
    raise RuntimeError(f"it needs python3.{least[1]} or later on the PATH")


def _once(folder: Path, what: str, install: Callable[[], None]) -> None:
    receipt = folder / "installed"
    if not receipt.exists() or receipt.read_text() != what:
        print(f"Installing {what}", flush=True)
        shutil.rmtree(folder, ignore_errors=True)
        install()
        receipt.write_text(what)


def _run(*command: str | Path, env: dict[str, str] | None = None) -> None:
    done = subprocess.run(command, env=os.environ | (env or {}), capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(done.stderr or f"{command} failed")
