"""Every other value of every byte of a log. tests/api/test_verifying.py tries a few values of each."""

import pytest
from stores import import_lines, segments

from lorelog.engine.checking import check
from lorelog.store import writer

PARTS = 8


@pytest.mark.soak
@pytest.mark.parametrize("part", range(PARTS))
def test_every_value_of_every_byte_is_caught(memory, monkeypatch, part, record_property):
    """The log has a blanked part, a purge, text that is not ASCII, and ends in an operation of two events."""
    monkeypatch.setattr(writer, "EVENT_CHANGES", 1)
    memory.purge(memory.remember("Gone").id)
    import_lines(memory, {"text": "Zürich ✅"}, {"text": 'A "b"\n'})
    (segment,) = segments(memory)
    log, whole = memory.scope().log, segment.read_bytes()
    assert check(log).problems == []
    record_property("bytes", len(whole))
    with open(segment, "r+b", buffering=0) as file:
        for offset in range(part, len(whole), PARTS):
            for new in (value for value in range(256) if value != whole[offset]):
                file.seek(offset), file.write(bytes([new]))
                assert check(log).problems, (offset, new)
            assert not memory.verify(log_only=True).ok  # which begins with that check
            file.seek(offset), file.write(whole[offset : offset + 1])
    assert memory.verify().ok
