"""A Markdown file as records: notes, or a day's journal if its name or title is dated."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from pathlib import Path
from typing import BinaryIO

from lorelog.engine.errors import InvalidInput
from lorelog.engine.events import NOTES
from lorelog.engine.items import MAX_TEXT_BYTES, check_label, check_text
from lorelog.engine.records import Record, read_time
from lorelog.projections.files import is_day
from lorelog.projections.outline import Section, own_sections, sections, split_time
from lorelog.projections.parsing import Block, blocks, own_pages

MAX_BYTES = 64 * 1024**2
SUFFIXES = (".md", ".markdown")


def markdown_in(folder: Path) -> list[Path]:
    """The Markdown files in a folder and below it, without what is hidden or installed."""
    found = []
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if name[0] != "." and name != "node_modules")
        paths = (Path(parent, name) for name in sorted(names) if name.lower().endswith(SUFFIXES) and name[0] != ".")
        found += [path for path in paths if path.is_file()]
    return found


def read_text(file: BinaryIO, limit: int = MAX_BYTES) -> str:
    """The text of a Markdown file, with bare newlines."""
    if os.fstat(file.fileno()).st_size > limit:
        raise InvalidInput(f"{file.name} is over the limit of {limit >> 20} MiB, and is left as it is", "Split it.")
    with suppress(UnicodeDecodeError):
        if "\0" not in (text := file.read().decode("utf-8-sig")):
            return text.replace("\r\n", "\n").replace("\r", "\n")
    raise InvalidInput(f"{file.name} is not UTF-8 text, and is left as it is", "Save it as UTF-8.")


def load(path: Path) -> tuple[str, datetime]:
    """A file's text, and when it was last saved."""
    with open(path, "rb") as file:
        return read_text(file), datetime.fromtimestamp(os.fstat(file.fileno()).st_mtime).astimezone()


def read_document(path: Path) -> list[Record]:
    """The records of anyone's Markdown file, of one of ours, or of an export with several of ours in a row."""
    text, saved = load(path)
    if pages := own_pages(text):
        found: list[Record] = []
        for page in pages:
            title = re.search(r"^# (.*)", page, re.MULTILINE)
            day = title[1] if title and is_day(title[1]) else None
            found += records(own_sections(page, day or NOTES), path, day, saved)
        return found
    parsed = blocks(text)
    titles = [block.text for block in parsed if block.level == 1]
    day = day_in(path.name) or (titles[0] if len(titles) == 1 and is_day(titles[0]) else None)
    outline = sections([block for block in parsed if not (block.level and block.text == day)])
    for section in outline if day else ():
        section.minute, topic = split_time(section.topic or "")
        section.topic = topic.strip(" /") or None
    return list(records(outline, path, day, written(front_matter(parsed)) or saved))


def records(outline: Iterable[Section], path: Path, day: str | None, at: datetime | None) -> Iterator[Record]:
    """Sections as notes of the time `at`, or as the entries of a `day`."""
    entry = None
    for section in outline:
        check_sizes(section, path)
        if day:
            hour, minute = divmod(section.minute or 0, 60)
            named = datetime.combine(date.fromisoformat(day), time(hour, minute)).astimezone()
            follows = entry and (section.minute is None or named == entry.replace(second=0, microsecond=0))
            at = entry = entry + timedelta(milliseconds=1) if entry and follows else named
        for block in section.blocks:
            yield Record(block.text, at, section.topic, section.session, day=day, entry=entry)


def check_sizes(section: Section, path: Path) -> None:
    for block in section.blocks:
        if len(block.text) > MAX_TEXT_BYTES // 4:
            check_text(block.text, f"The block at {path} line {block.line}")
    check_label(section.session, f"A session's name in {path}")


def day_in(name: str) -> str | None:
    """The date in a file's name, as in 2027-01-02.md, 2027_01_02.md or standup-2027-01-02.md."""
    found = re.search(r"(?<!\d)((?:19|20)\d\d)[-_.]?(\d\d)[-_.]?(\d\d)(?!\d)", name)
    return day if found and is_day(day := "-".join(found.groups())) else None


def front_matter(parsed: list[Block]) -> dict[str, str]:
    """The one-line values of a file's front matter."""
    text = parsed[0].text if parsed and parsed[0].front_matter else ""
    fields = {key.strip(): value.strip() for key, _, value in (line.partition(": ") for line in text.split("\n"))}
    return {key: value[1:-1] if value[:1] == value[-1:] in "\"'" else value for key, value in fields.items()}


def written(fields: dict[str, str]) -> datetime | None:
    """When front matter says that its file was written."""
    times = (stated_time(fields.get(key)) for key in ("date", "created_at", "created", "modified"))
    return next(filter(None, times), None)


def stated_time(value: str | None) -> datetime | None:
    """A time in front matter, which may be in Unix seconds. None if it is not one."""
    if value and re.fullmatch(r"[0-9]{10}", value):
        return datetime.fromtimestamp(int(value)).astimezone()
    with suppress(InvalidInput):
        return read_time(value or "")
    return None
