"""Opening a page in an editor, and following the files as they are saved."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from lorelog.engine import disk
from lorelog.engine.ancestry import Past
from lorelog.engine.errors import InvalidInput, LorelogError, NotFound
from lorelog.engine.events import NOTES
from lorelog.history.browsing import Logged, logged
from lorelog.moments import parse_time
from lorelog.projections import files
from lorelog.projections.index import Index
from lorelog.workspace import ScopeName, Workspace, use_case

if TYPE_CHECKING:
    import threading

_TICK_MS = 250


class Editing(Workspace):
    @use_case
    def edit(
        self, day: str | None = None, *, scope: ScopeName = "workspace", editor: str | None = None
    ) -> Sequence[Logged]:
        """Open MEMORY.md, or a day's journal, in `editor`, `$VISUAL` or `$EDITOR`. Returns the edits that were made."""
        import subprocess

        named = day and parse_time(day, self.world.clock())
        if day and not named:
            raise InvalidInput(f"{day!r} is not a day", "Give a date such as 2027-01-02, `today` or `yesterday`.")
        command = _editor(editor)
        with self.writing(scope) as writer:
            before = writer.index.everything()
            page, folder = named.date().isoformat() if named else NOTES, writer.scope.folder
            disk.make_folder((path := folder / files.file_name(page)).parent)
        try:
            status = subprocess.run([*command, path], check=False).returncode
        except FileNotFoundError:
            raise NotFound(f"There is no editor {command[0]!r}", "Set EDITOR to one that is installed.") from None
        edits = [event for event in self._events_since(scope, before)[0] if event.actor.kind == "file"]
        with self.scope(scope).read() as index:
            if page in files.touched(folder, index):
                raise InvalidInput(f"{path} could not be taken in", "Run `lorelog edit` again to correct it.")
        if status:
            raise InvalidInput(f"{command[0]} exited with status {status}", "Whatever it saved has been taken in.")
        return edits

    @use_case
    def watch(self, *, scope: ScopeName | None = None, stop: "threading.Event | None" = None) -> Iterator[Logged]:
        """Take edits in as they are saved, and yield every event from now on, until `stop` is set."""
        disk.make_folder(self.home)
        with self.reading(scope) as view:
            seen = {name: index.everything() for name, index in view.indexes.items()}
        return self._follow(seen, stop)

    def _follow(self, seen: dict[ScopeName, Past], stop: "threading.Event | None") -> Iterator[Logged]:
        import watchfiles

        # The whole store is watched, since the project's folder may not exist yet, or be linked to another.
        batches = watchfiles.watch(
            self.home, watch_filter=lambda _, path: _matters(Path(path)), stop_event=stop, debounce=1000,
            rust_timeout=_TICK_MS, yield_on_timeout=True, ignore_permission_denied=True,
        )  # fmt: skip
        unsure = True  # what happened before the watch began, or in a folder just created, is not reported
        for changes in batches:
            for name in seen if changes or unsure else ():
                try:
                    events, seen[name] = self._events_since(name, seen[name])
                except LorelogError as error:
                    self.world.notify(str(error))
                else:
                    yield from events
            unsure = any(os.path.isdir(path) for _, path in changes)

    @use_case
    def _events_since(self, name: ScopeName, seen: Past) -> tuple[list[Logged], Past]:
        scope = self.scope(name)
        # A reader that has many journals looks at them only now and then, and a writer always.
        with scope.write(self.actor) if scope.exists() else nullcontext(), scope.read() as index:
            return _after(index, name, seen), index.everything()


def _after(index: Index, name: ScopeName, seen: Past) -> list[Logged]:
    grown = [strand for strand, seq in index.everything().items() if seq > seen.get(strand, 0)]
    events = [event for one in grown for event in index.events_where("strand = ? AND seq > ?", one, seen.get(one, 0))]
    return [logged(event, name, index) for event in sorted(events, key=lambda event: event.order)]


def _matters(path: Path) -> bool:
    """Pages, the log and folders do. The index, the lock, and editors' swap and backup files do not."""
    return path.name[0] not in ".#" and (
        path.suffix in (".md", ".jsonl") or path.name == files.JOURNALS or path.is_dir()
    )


def _editor(given: str | None) -> list[str]:
    import shlex
    import shutil

    named = (given or os.environ.get("VISUAL") or os.environ.get("EDITOR") or "").strip()
    if not named:
        installed = filter(shutil.which, ("editor", "nano", "vi", "notepad"))
        if not (sys.stdin and sys.stdin.isatty() and (named := next(installed, ""))):
            raise InvalidInput("No editor is set", "Set EDITOR, or open the file that `lorelog inspect` names.")
    if os.path.isfile(named):  # a path with spaces, given without quotes
        return [named]
    try:
        return [word.strip('"') for word in shlex.split(named, posix=os.name != "nt")]
    except ValueError as error:
        raise InvalidInput(f"Cannot read the editor's command {named!r}: {error}", "Correct EDITOR.") from None
