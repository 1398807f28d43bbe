import json

import pytest


class Chat:
    """A plain transcript that grows."""

    def __init__(self, path):
        self.path = path

    def add(self, *rows):
        with self.path.open("a", encoding="utf-8") as file:
            file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
        return self.path

    def say(self, *prompts, reply="Noted.", **fields):
        for prompt in prompts:
            self.add({"role": "user", "content": prompt, **fields}, {"role": "assistant", "content": reply, **fields})
        return self.path


@pytest.fixture
def chat(tmp_path):
    return Chat(tmp_path / "chat.jsonl")


@pytest.fixture
def texts(memory):
    return lambda: [item.text for item in memory.list()]


@pytest.fixture
def events(memory):
    """The events of a type, newest first."""

    def read(type="flushed"):
        with memory.scope().read() as index:
            return list(index.events(type=type))

    return read


@pytest.fixture
def stored(home):
    """Every byte of the store."""
    return lambda: b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())
