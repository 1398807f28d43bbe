"""Reading JSON Lines, one record at a time."""

from collections.abc import Iterator
from datetime import date
from pathlib import Path

import msgspec

from lorelog.engine.errors import InvalidInput
from lorelog.engine.items import check_label, check_text
from lorelog.engine.records import Record, read_time

MAX_FILE_BYTES = 4 * 1024**3
MAX_LINE_CHARACTERS = 1024 * 1024
_SHAPE = 'Each line is one object, such as {"text": "Use tabs", "topic": "Style"}. Nothing was imported.'


class _Line(msgspec.Struct, gc=False):
    text: str
    at: str | None = None
    topic: str | None = None
    session: str | int | None = None
    ref: str | int | None = None
    day: date | None = None
    entry: str | None = None
    author: object = None
    outdated: object = None


_decode = msgspec.json.Decoder(_Line).decode


def read_lines(path: Path) -> Iterator[Record]:
    """The records of a JSON Lines file. The first bad line is named."""
    if path.stat().st_size > MAX_FILE_BYTES:
        raise InvalidInput(f"{path} is over the limit of 4 GiB", "Split it into smaller files.")
    with open(path, encoding="utf-8-sig", errors="surrogateescape") as file:
        for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_CHARACTERS), ""), 1):
            if len(line) == MAX_LINE_CHARACTERS:
                raise InvalidInput(f"{path} line {number} is over the limit of 1 MiB", _SHAPE)
            if not line.isspace():
                yield read_record(line, path, "line", number)


def read_record(json: str | bytes, path: Path, unit: str, number: int) -> Record:
    try:
        return _record(_decode(json))
    except UnicodeError:
        raise InvalidInput(f"{path} {unit} {number} is not UTF-8 text", "Save the file as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise InvalidInput(f"{path} {unit} {number}: {error}", _SHAPE) from None
    except InvalidInput as error:
        raise InvalidInput(f"{path} {unit} {number}: {error.problem}", error.hint) from None


def _record(line: _Line) -> Record:
    ref = None if line.ref is None else str(line.ref)
    if ref and len(ref) > 256:
        check_label(ref, "The ref")
    return Record(
        check_text(line.text, "The text"),
        read_time(line.at) if line.at else None,
        check_label(line.topic) if line.topic else None,
        None if line.session is None else check_label(str(line.session), "The session"),
        ref,
        line.day.isoformat() if line.day else None,
        read_time(line.entry) if line.entry else None,
        "model" if line.author == "model" else None,
        line.outdated in (True, "true"),  # Parquet holds it as text
    )
