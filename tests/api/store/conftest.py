"""A store with pages to edit."""

import pytest
from editors import DAY

from lorelog.store import intake


@pytest.fixture(autouse=True)
def saves_are_finished(monkeypatch):
    monkeypatch.setattr(intake, "SAVE_SECONDS", 0)


@pytest.fixture
def ids(memory):
    notes = [("Run make first", "Build"), ("Cache lives in tmp", "Build"), ("Use tabs", "Style"), ("Port 6100", None)]
    return [memory.remember(text, topic=topic).id for text, topic in notes]


@pytest.fixture
def journal(memory, tmp_path):
    lines = (
        f'{{"text": "{text}", "session": "s1", "at": "{DAY}T09:30:00Z"}}\n' for text in ("Fixed the lock", "Lunch")
    )
    (tmp_path / "day.jsonl").write_text("".join(lines))
    memory.import_path(tmp_path / "day.jsonl")
    return memory.scope().folder / f"journal/{DAY}.md"
