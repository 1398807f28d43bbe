"""Grok Build's memory, in its first layout (`memory/`) and its second (`memory-v2/`)."""

import os
import re
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from blake3 import blake3
from msgspec.structs import replace

from lorelog.engine.items import check_label, check_text
from lorelog.engine.records import Record
from lorelog.projections import documents
from lorelog.projections.outline import sections
from lorelog.projections.parsing import Block, blocks
from lorelog.transfer.hosts import Found, folders_of, host_folder
from lorelog.workspace import ScopeName


def grok(project: Path) -> Iterator[Found]:
    home = host_folder("GROK_HOME", ".grok")
    identities = filter(None, (remote_path(_origin(project)), *map(str, folders_of(project))))
    places: list[tuple[ScopeName, str, str]] = [("global", "memory", "memory-v2/global")]
    places += [("workspace", f"memory/{name}", f"memory-v2/workspaces/{name}") for name in map(folder_name, identities)]
    for scope, first, second in places:
        carried_over = set()  # the second layout begins as a copy of the first
        if (path := home / first / "MEMORY.md").is_file():
            notes = _notes(path)
            carried_over = {record.text for record in notes}
            yield path, scope, notes
        for path in documents.markdown_in(home / first / "sessions"):
            yield path, scope, _log(path)
        for path in documents.markdown_in(home / second / "topics"):
            yield path, scope, [record for record in _topic(path) if record.text not in carried_over]
        for path in documents.markdown_in(home / second / "observations/_inbox"):
            yield path, scope, [record for record in _observation(path) if record.text not in carried_over]


def remote_path(url: str) -> str | None:
    """What Grok Build calls a project with this origin: the URL's path, in its own case."""
    before, colon, after = url.partition(":")
    path = after if "@" in before and "/" not in before else [*url.split("//"), ""][1].partition("/")[2]
    path = re.sub(r"(\.git)+$", "", path).strip("/")
    return path if colon and "/" in path else None


def folder_name(identity: str) -> str:
    slug = re.sub("[^a-z0-9]+", "-", Path(identity).name.lower())[:40].strip("-")
    return f"{slug or 'workspace'}-{blake3(os.fsencode(identity)).hexdigest()[:8]}"


def _origin(project: Path) -> str:
    with suppress(FileNotFoundError):
        done = subprocess.run(["git", "remote", "get-url", "origin"], cwd=project, capture_output=True, check=False)
        return os.fsdecode(done.stdout.strip())
    return ""


def _notes(path: Path) -> list[Record]:
    """A MEMORY.md without the template that it began as: a title, a quoted notice and an empty first section."""
    text, saved = documents.load(path)
    parsed = blocks(text)
    if parsed and parsed[0].level == 1 and parsed[0].text.startswith(("Global Memory", "Project Memory")):
        parsed = parsed[2:] if parsed[1:] and parsed[1].text.startswith(">") else parsed[1:]
        if parsed[1:] and parsed[0].text == "Preferences" and re.fullmatch(r"<!--.*-->", parsed[1].text):
            parsed = [parsed[0], *parsed[2:]] if parsed[2:] and not 0 < parsed[2].level <= 2 else parsed[2:]
    return list(documents.records(sections(parsed), path, None, saved))


def _log(path: Path) -> list[Record]:
    """A session's summary or flushes. Its name ends in the session, and its dates and times are in UTC."""
    text, saved = documents.load(path)
    saved = saved.astimezone(UTC)
    day = documents.day_in(path.name) or saved.date().isoformat()
    flushes: list[tuple[datetime, list[Block]]] = [(datetime.fromisoformat(f"{day}T00:00Z"), [])]
    for block in blocks(text):
        if (flush := re.fullmatch(r"<!-- flush (\S+) UTC -->", block.text)) and (
            at := documents.stated_time(f"{day}T{flush[1]}Z")
        ):
            flushes.append((at, []))
        elif (dated := re.fullmatch(r"\*\*Date:\*\* (.+) UTC", block.text)) and (
            at := documents.stated_time(f"{dated[1]}Z")
        ):
            flushes[-1] = at, flushes[-1][1]
        elif block.text != "Session Summary" and not block.text.startswith("**Messages:** "):
            flushes[-1][1].append(block)
    session = check_label(path.stem.rpartition("-")[2])
    return [
        replace(record, session=session, day=day)
        for at, parsed in flushes
        for record in documents.records(sections(parsed), path, None, at)
    ]


def _topic(path: Path) -> list[Record]:
    text, saved = documents.load(path)
    return list(documents.records(sections(blocks(text), titled=False), path, None, saved))


def _observation(path: Path) -> list[Record]:
    """A captured statement with its body, or what `/remember` saved."""
    text, saved = documents.load(path)
    parsed = blocks(text)
    fields = documents.front_matter(parsed)
    if not fields or not parsed[1:]:
        return documents.read_document(path)
    body = text.split("\n")[parsed[2].line - 1 :] if parsed[2:] else []
    words = check_text("\n".join([parsed[1].text, "", *body]).strip(), str(path))
    topic = None if fields.get("topic_hint") == "null" else check_label(fields.get("topic_hint"))
    return [Record(words, documents.written(fields) or saved, topic, author="model")]
