"""What crosses the border in either direction, and reading it from JSON Lines."""

from collections.abc import Iterator
from datetime import date, datetime
from pathlib import Path

import msgspec

from lorelog.engine.errors import InvalidInput
from lorelog.engine.items import check_label, check_text

MAX_FILE_BYTES = 4 * 1024**3
MAX_LINE_CHARACTERS = 1024 * 1024
_SHAPE = 'Each line is one object, such as {"text": "Use tabs", "topic": "Style"}. Nothing was imported.'


class Record(msgspec.Struct, omit_defaults=True, gc=False):
    """An item without its id and history. With a `session` or a `day` it is a journal line, and otherwise a note."""

    text: str
    at: datetime | None = None
    topic: str | None = None
    session: str | None = None
    ref: str | None = None
    day: str | None = None  # its journal, where `session` and `at` do not tell
    entry: datetime | None = None  # it opens a journal entry of this time
    author: str | None = None  # "model", for a model's words that no person has confirmed


class _Line(msgspec.Struct, gc=False):
    text: str
    at: str | None = None
    topic: str | None = None
    session: str | int | None = None
    ref: str | int | None = None
    day: date | None = None
    entry: str | None = None
    author: object = None


_decode = msgspec.json.Decoder(_Line).decode


def read_lines(path: Path) -> Iterator[Record]:
    """The records of a JSON Lines file. The first bad line is named."""
    if path.stat().st_size > MAX_FILE_BYTES:
        raise InvalidInput(f"{path} is over the limit of 4 GiB", "Split it into smaller files.")
    with open(path, encoding="utf-8-sig", errors="surrogateescape") as file:
        for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_CHARACTERS), ""), 1):
            try:
                if len(line) == MAX_LINE_CHARACTERS:
                    raise InvalidInput("It is over the limit of 1 MiB", _SHAPE)
                if not line.isspace():
                    yield _record(_decode(line))
            except UnicodeError:
                raise InvalidInput(f"{path} line {number} is not UTF-8 text", "Save the file as UTF-8.") from None
            except (ValueError, RecursionError) as error:
                raise InvalidInput(f"{path} line {number}: {error}", _SHAPE) from None
            except InvalidInput as error:
                raise InvalidInput(f"{path} line {number}: {error.problem}", error.hint) from None


def parse_time(text: str) -> datetime:
    """An ISO 8601 date or time. One with no offset is local."""
    try:
        at = datetime.fromisoformat(text.strip().upper())
        if 1 < at.year < 9999:  # so that it can be shown in any time zone
            return at if at.tzinfo else at.astimezone()
    except (ValueError, OverflowError, OSError):
        pass
    raise InvalidInput(f"{text[:40]!r} is not a time", "Write it as 2027-01-02 or 2027-01-02T14:30:00Z.")


def _record(line: _Line) -> Record:
    ref = None if line.ref is None else str(line.ref)
    if ref and len(ref) > 256:
        check_label(ref, "The ref")
    return Record(
        check_text(line.text, "The text"),
        parse_time(line.at) if line.at else None,
        check_label(line.topic) if line.topic else None,
        None if line.session is None else check_label(str(line.session), "The session"),
        ref,
        line.day.isoformat() if line.day else None,
        parse_time(line.entry) if line.entry else None,
        "model" if line.author == "model" else None,
    )
