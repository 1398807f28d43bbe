"""Items as they are imported and exported: without their ids and history."""

from datetime import datetime

from msgspec import Struct

from lorelog.engine.errors import InvalidInput


class Record(Struct, omit_defaults=True, gc=False):
    """With a `session` or a `day` it is a journal line, and otherwise a note."""

    text: str
    at: datetime | None = None
    topic: str | None = None
    session: str | None = None
    ref: str | None = None
    day: str | None = None  # its journal, where `session` and `at` do not tell
    entry: datetime | None = None  # the time of its journal entry, where the lines before it do not tell
    author: str | None = None  # "model", for a model's words that no person has confirmed
    outdated: bool = False  # a journal line that search must not serve


def read_time(text: str) -> datetime:
    """An ISO 8601 date or time. One with no offset is local."""
    try:
        at = datetime.fromisoformat(text.strip().upper())
        if 1 < at.year < 9999:  # so that it can be shown in any time zone
            return at if at.tzinfo else at.astimezone()
    except (ValueError, OverflowError, OSError):
        pass
    raise InvalidInput(f"{text[:40]!r} is not a time", "Write it as 2027-01-02 or 2027-01-02T14:30:00Z.")
