"""A program as the model: the prompt goes to its standard input, and it prints the answer."""

import os
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from lorelog.engine.errors import ModelError
from lorelog.engine.secrets import mask
from lorelog.models import NESTED

MAX_OUTPUT_BYTES = 4 * 1024 * 1024


def run(
    command: Sequence[str], prompt: str, timeout: float, folder: Path | None = None, env: Mapping[str, str] = {}
) -> str:
    """What the program printed. Files stand in for pipes, which a child that it leaves behind would hold open."""
    name = Path(command[0]).name
    program = shutil.which(os.path.expanduser(command[0])) or command[0]
    with TemporaryFile() as given, TemporaryFile() as printed, TemporaryFile() as complaints:
        given.write(prompt.encode(errors="replace"))
        given.seek(0)
        try:
            process = subprocess.Popen(
                [program, *command[1:]], stdin=given, stdout=printed, stderr=complaints, cwd=folder,
                env={**os.environ, **env, NESTED: "1"}, start_new_session=True,
            )  # fmt: skip
        except (OSError, ValueError) as error:
            problem = f"Cannot run `{name}`: {getattr(error, 'strerror', error)}"
            raise ModelError(problem, "Install it, or change [memory.model] in config.toml.") from None
        try:
            _wait(process, name, timeout, (printed, complaints))
        finally:
            _stop(process)
        if process.returncode:
            said = " ".join(mask(_text(complaints) or _text(printed))[0][-300:].split()) or "no message"
            raise ModelError(f"`{name}` failed with status {process.returncode}: {said}", "Check that it runs by hand.")
        return _text(printed)


def _wait(process: subprocess.Popen[bytes], name: str, timeout: float, outputs: Sequence[IO[bytes]]) -> None:
    deadline = time.monotonic() + timeout
    while process.returncode is None:
        if time.monotonic() > deadline:
            raise ModelError(f"`{name}` did not answer in {timeout:g} s", "Try again, or raise `timeout_secs`.")
        with suppress(subprocess.TimeoutExpired):
            process.wait(0.05)
        if any(os.fstat(output.fileno()).st_size > MAX_OUTPUT_BYTES for output in outputs):
            raise ModelError(f"`{name}` printed over 4 MiB", "Check that it prints only the answer.")


def _stop(process: subprocess.Popen[bytes]) -> None:
    """End a program that is still running, with whatever it started."""
    if process.poll() is None:
        if sys.platform == "win32":
            subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True, check=False)
        else:
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def _text(file: IO[bytes]) -> str:
    file.seek(0)
    return file.read().decode("utf-8-sig", "replace")
