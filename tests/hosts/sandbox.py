"""Runs one client and the mock model as the first process of namespaces that have only a loopback interface.

The job comes as JSON on stdin, and the outcome leaves as JSON on stdout.
"""

import json
import os
import socket
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path

from mock_model import MockModel


def survivors(patience=30):
    """The command lines of our processes that outlive the client by more than `patience` seconds."""
    deadline = time.monotonic() + patience
    while True:
        lines = []
        for process in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                lines += [(process / "cmdline").read_text()] if process.name != "1" else []
        ours = [line for line in lines if "lorelog" in line]
        if not ours or time.monotonic() > deadline:
            return ours
        time.sleep(0.05)


def main():
    assert os.getpid() == 1 and [name for _, name in socket.if_nameindex()] == ["lo"], "not isolated"
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    job = json.load(sys.stdin)
    model = MockModel(job["calls"], job["answer"], job["full"])
    threading.Thread(target=model.serve_forever, daemon=True).start()
    with tempfile.TemporaryFile("w+") as output:
        streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
        status = subprocess.run(job["argv"], cwd=job["cwd"], env=job["env"], timeout=180, **streams).returncode
        output.seek(0)
        outcome = {"status": status, "output": output.read(), "requests": model.requests, "survivors": survivors()}
    json.dump(outcome, sys.stdout)


if __name__ == "__main__":
    main()
