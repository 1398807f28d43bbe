import json

import pytest


@pytest.fixture
def page(memory):
    """The bytes of MEMORY.md."""
    return lambda: (memory.scope().folder / "MEMORY.md").read_bytes()


@pytest.fixture
def notes(memory):
    return lambda: [item.text for item in memory.list() if item.source != "session"]


@pytest.fixture
def plan():
    return lambda *operations: json.dumps({"operations": operations})


@pytest.fixture
def told(memory, clock):
    """A session flushes one line, a minute later. Gives the line's id, unless it was known."""

    def flush(text, session="s1"):
        clock.advance(minutes=1)
        return next((line.id for line in memory.flush(f"- {text}", session=session).lines), None)

    return flush
