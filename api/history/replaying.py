"""replay: the files of any moment, and the walk that leads there."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from lorelog.engine.ancestry import Past
from lorelog.engine.errors import InvalidInput
from lorelog.engine.events import NOTES
from lorelog.history.browsing import Logged, logged
from lorelog.moments import moment_of, past_of, replayed
from lorelog.projections import files, markdown, rendering
from lorelog.workspace import Location, ScopeName, When, Workspace, use_case


class Replaying(Workspace):
    @use_case
    def replay(self, out: Location, *, to: When | None = None, scope: ScopeName = "workspace") -> Sequence[Path]:
        """Write MEMORY.md and the journals of a moment into `out`, from the log alone, over any earlier replay."""
        if (folder := self.destination(out)).is_file():
            raise InvalidInput(f"{folder} is a file", "Name an empty folder.")
        index = replayed(self.scope(scope).log, self._past(to, scope), self.world, searchable=False)
        earlier = {path for path in (folder / files.JOURNALS).glob("*.md") if _is_ours(path)}
        for path in (rendering.path_of(folder, page) for page in (NOTES, *index.days())):
            if path.exists() and not _is_ours(path):
                raise InvalidInput(f"{path} exists, and Lorelog did not write it", "Name an empty folder.")
        written = rendering.write_all(index, folder)
        for path in earlier.difference(written):
            path.unlink()
        return written

    @use_case
    def steps(self, *, to: When | None = None, scope: ScopeName = "workspace") -> Iterator[Logged]:
        """Each event up to a moment, oldest first, with all of its changes. Nothing is held between two of them."""
        held, past = self.scope(scope), self._past(to, scope)

        def walk() -> Iterator[Logged]:
            for entry in held.log.read(upto=past):
                with held.read() as index:
                    step = logged(entry.event, scope, index, whole=True)
                yield step

        return walk()

    def _past(self, to: When | None, scope: ScopeName) -> Past:
        with self.reading() as view:
            index = view.indexes[scope]
            return index.everything() if to is None else past_of(index, moment_of(view, to))


def _is_ours(path: Path) -> bool:
    with open(path, "rb") as file:
        return file.read(len(markdown.HEADER_START)) == markdown.HEADER_START.encode()
