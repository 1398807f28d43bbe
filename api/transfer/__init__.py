"""Import and export."""

from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Literal, TypeVar

from msgspec import Struct

from lorelog.engine import disk
from lorelog.engine.errors import InvalidInput, NotFound
from lorelog.engine.events import NOTES, Facts
from lorelog.engine.items import FORGOTTEN
from lorelog.workspace import SCOPES, Location, ScopeName, Workspace, absolute, use_case

if TYPE_CHECKING:
    from lorelog.engine.records import Record

Format = Literal["jsonl", "markdown", "parquet"]
_FORMATS: dict[str, Format] = {
    ".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "jsonl", ".md": "markdown", ".markdown": "markdown",
    ".parquet": "parquet",
}  # fmt: skip
_T = TypeVar("_T")


class Imported(Struct, frozen=True):
    """What an import added or, in a dry run, would add. `present` and `forgotten` count what it left out."""

    files: tuple[Path, ...]
    added: int = 0
    notes: int = 0
    journal_lines: int = 0
    present: int = 0
    forgotten: int = 0
    events: tuple[str, ...] = ()
    dry_run: bool = False


class Exported(Struct, frozen=True):
    path: Path
    format: Format
    notes: int
    journal_lines: int


class Transfer(Workspace):
    @use_case
    def import_path(
        self, path: Location, *, scope: ScopeName = "workspace", dry_run: bool = False, revive: bool = False
    ) -> Imported:
        """Add what is new in a JSON Lines, Parquet or Markdown file, or a folder of Markdown. One `undo` takes it back.

        What was forgotten stays out, unless `revive` is set.
        """
        source = absolute(path)
        if not (source.is_file() or source.is_dir()):
            raise NotFound(f"There is no file or folder {source}", "Name Markdown, JSON Lines or Parquet.")
        format = "markdown" if source.is_dir() else _FORMATS.get(source.suffix.lower()) or _format_within(source)
        if format == "jsonl":
            from lorelog.transfer.lines import read_lines

            return self._import([source], {scope: lambda: read_lines(source)}, dry_run, revive)
        if format == "parquet":
            from lorelog.transfer.parquet import read_parquet

            return self._import([source], {scope: lambda: read_parquet(source)}, dry_run, revive)
        from lorelog.projections.documents import markdown_in, read_document

        if not (files := markdown_in(source) if source.is_dir() else [source]):
            raise NotFound(f"There is no Markdown file in {source}", "Name another folder, or a file.")
        records = [
            record for file in self._tracking("Reading", files, len(files), 50) for record in read_document(file)
        ]
        return self._import(files, {scope: lambda: records}, dry_run, revive)

    @use_case
    def import_from(
        self, host: str, *, scope: ScopeName | None = None, dry_run: bool = False, revive: bool = False
    ) -> Imported:
        """As `import_path`, for a host's own memory of this project and its global one. It may have no `files`."""
        from lorelog.transfer import grok, hosts

        finders = {"grok": grok.grok, "claude": hosts.claude, "codex": hosts.codex, "gemini": hosts.gemini}
        if host not in finders:
            raise InvalidInput(f"There is no host named {host!r}", f"Choose from {', '.join(finders)}.")
        found = [one for one in finders[host](self.path) if scope in (None, one[1])]

        def records_of(name: ScopeName) -> Iterator["Record"]:
            return (record for _, belongs, records in found if belongs == name for record in records)

        files = dict.fromkeys(path for path, _, _ in found)
        return self._import(files, {name: partial(records_of, name) for name in SCOPES}, dry_run, revive)

    @use_case
    def export(self, path: Location, *, format: Format | None = None, scope: ScopeName = "workspace") -> Exported:
        """Write the current notes and journals to a file, by default in the format that its name suggests.

        Markdown goes into a new folder, as MEMORY.md and journal/, unless `path` ends in .md.
        """
        from lorelog.projections.rendering import path_of
        from lorelog.transfer.exporting import as_lines, as_markdown, as_pages, is_export, outdated

        out = self.destination(path).resolve()
        format = format or _FORMATS.get(out.suffix.lower(), "jsonl")
        to_folder = format == "markdown" and _FORMATS.get(out.suffix.lower()) != "markdown"
        if format not in _FORMATS.values():
            raise InvalidInput(f"There is no format {format!r}", "Choose from jsonl, markdown and parquet.")
        if out.exists() and not (out.is_dir() and not any(out.iterdir()) if to_folder else out.is_file()):
            raise InvalidInput(f"{out} is not {'an empty folder' if to_folder else 'a file'}", "Name a new one.")
        if out.is_file() and not is_export(out):
            raise InvalidInput(f"{out} exists, and is not an earlier export", "Name a new file, or remove that one.")
        with self.scope(scope).read() as index:
            left_out = len(outdated(index)) if format == "markdown" else 0
            counts = index.count(NOTES), index.journal_lines() - left_out
            if to_folder:
                for page, chunks in as_pages(index):
                    disk.write_atomically(path_of(out, page), chunks)
            elif format == "parquet":
                from lorelog.transfer.parquet import convert

                disk.make_folder(out.parent)
                with disk.staged(out, as_lines(index)) as lines, disk.staged(out, ()) as converted:
                    convert(lines, converted)
                    converted.replace(out)
            else:
                disk.write_atomically(out, as_lines(index) if format == "jsonl" else as_markdown(index))
        return Exported(out, format, *counts)

    def _import(
        self,
        files: Iterable[Path],
        sources: Mapping[ScopeName, Callable[[], Iterable["Record"]]],
        dry_run: bool,
        revive: bool,
    ) -> Imported:
        from lorelog.store.admission import Admission

        # Reading everything first refuses bad input before a lock is taken or a project is created.
        totals = {name: sum(1 for _ in read()) for name, read in sources.items()}
        facts, counts, events = Facts(group=self.world.new_id()), Counter[str](), []
        for name in filter(totals.get, sources):
            records = self._tracking("Importing", sources[name](), totals[name], 5000)
            lost = self._forgotten_in("global" if name == "workspace" else "workspace")
            if dry_run:
                with self.scope(name).read() as index:
                    admission = Admission(index, self.world, revive=revive, lost=lost)
                    sum(1 for _ in admission.changes(records))
            else:
                with self.writing(name) as writer:
                    admission = Admission(writer.index, self.world, revive=revive, lost=lost)
                    changes = admission.changes(records)
                    if first := next(changes, None):
                        events.append(writer.append("imported", chain([first], changes), facts=facts).hash)
            counts += admission.counts
        added = counts["notes"] + counts["journal_lines"]
        return Imported(tuple(files), added, **counts, events=tuple(events), dry_run=dry_run)

    def _forgotten_in(self, name: ScopeName) -> set[str]:
        """Of the notes that have moved, those that this scope has forgotten."""
        with self.scope(name).read() as index:
            return {story[0].id for story in index.stories(index.moved()) if story[-1].why == FORGOTTEN}

    def _tracking(self, task: str, things: Iterable[_T], total: int, step: int) -> Iterator[_T]:
        for done, thing in enumerate(things, 1):
            if done % step == 0 or done == total:
                self.world.progress(task, done, total)
            yield thing


def _format_within(path: Path) -> Format:
    """For a file whose name does not tell, such as an export that was piped."""
    with open(path, "rb") as file:
        start = file.read(64).removeprefix(BOM_UTF8).lstrip()
    return "parquet" if start.startswith(b"PAR1") else "jsonl" if start.startswith(b"{") else "markdown"
