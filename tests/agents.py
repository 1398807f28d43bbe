"""Stands where a host would: sends its hook payloads and writes its transcript."""

import json
import os
import time
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import pytest

from lorelog.cli import hook, worker
from lorelog.cli.hosts import payloads

ON = "[memory]\nenabled = true\n"


@pytest.fixture(autouse=True)
def switched_on(configure, monkeypatch):
    """Hooks that run in the test's process wait for their worker there, which saves starting two programs."""
    configure(ON)
    monkeypatch.setattr(worker, "start", worker.main)


class Agent:
    """One Claude Code session. With `cli`, each hook is a process of its own and so is each worker."""

    def __init__(self, id="one", folder=".", cli=None, **fields):
        self.id, self.folder, self.cli, self.fields = id, Path(folder).absolute(), cli, fields
        self.transcript = Path.home() / f"{id}.jsonl"

    def payload(self, event, **fields):
        common = {"session_id": self.id, "cwd": str(self.folder), "transcript_path": str(self.transcript)}
        return json.dumps({"hook_event_name": event} | common | self.fields | fields, ensure_ascii=False).encode()

    def hook(self, event, **fields):
        """The block that the hook gives, or the empty text."""
        if not self.cli:
            return answer(self.payload(event, **fields))
        printed = self.cli("hook", stdin=self.payload(event, **fields)).stdout
        return json.loads(printed)["hookSpecificOutput"]["additionalContext"] if printed else ""

    def start(self, source="startup"):
        return self.hook("SessionStart", source=source)

    def say(self, prompt, at=None):
        block = self.hook("UserPromptSubmit", prompt=prompt)
        with self.transcript.open("a", encoding="utf-8") as file:
            for role, text in (("user", prompt), ("assistant", "Understood.")):
                row = {"type": role, "sessionId": self.id, "uuid": os.urandom(4).hex()}
                row |= {"message": {"role": role, "content": text}, "timestamp": at or datetime.now(UTC).isoformat()}
                print(json.dumps(row), file=file)
        time.sleep(0.002)  # the store's clock counts milliseconds
        return block

    def end(self):
        return self.hook("SessionEnd", reason="other")


def answer(payload):
    call = payloads.parse(payload, os.environ)
    return hook.answer(call) if call else ""


def processes(home):
    """The running programs of ours that use this store."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if f"LORELOG_HOME={home}\0".encode() in (process / "environ").read_bytes():
                found.append((process / "cmdline").read_text())
    return found


def wait_until(condition, patience=60):
    deadline = time.monotonic() + patience
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)
