import json
from datetime import timedelta

import pytest


@pytest.fixture
def load(memory, clock, tmp_path):
    """Import texts, or records whose `days` is their age. Each has its place in the list as its ref."""

    def write(*records):
        with open(path := tmp_path / "lines.jsonl", "w", encoding="utf-8") as file:
            for ref, record in enumerate(records):
                fields = {"text": record} if isinstance(record, str) else dict(record)
                at = clock() - timedelta(days=fields.pop("days", 0))
                print(json.dumps({"ref": str(ref), "at": at.isoformat(), **fields}), file=file)
        memory.import_path(path)

    return write


@pytest.fixture
def found(memory):
    """The places, in what was loaded, of a query's hits."""
    return lambda query, **options: [int(hit.ref) for hit in memory.search(query, **options)]
