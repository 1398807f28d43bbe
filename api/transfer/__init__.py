"""Import and export."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

from lorelog.engine.errors import NotFound
from lorelog.engine.events import Facts
from lorelog.workspace import Location, ScopeName, Workspace, use_case

if TYPE_CHECKING:
    from lorelog.engine.records import Record

_PROGRESS_RECORDS = 5000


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


class Transfer(Workspace):
    @use_case
    def import_path(
        self, path: Location, *, scope: ScopeName = "workspace", dry_run: bool = False, revive: bool = False
    ) -> Imported:
        """Add what is new in a JSON Lines file. One `undo` takes it back.

        What was forgotten stays out, unless `revive` is set.
        """
        from lorelog.transfer.lines import read_lines

        source = Path(os.path.abspath(os.path.expanduser(path)))
        if not source.is_file():
            raise NotFound(f"There is no file {source}", "Name a JSON Lines file.")
        return self._import([source], {scope: lambda: read_lines(source)}, dry_run, revive)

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
            records = self._tracking(sources[name](), totals[name])
            if dry_run:
                with self.scope(name).read() as index:
                    admission = Admission(index, self.world, revive=revive)
                    sum(1 for _ in admission.changes(records))
            else:
                with self.writing(name) as writer:
                    admission = Admission(writer.index, self.world, revive=revive)
                    changes = admission.changes(records)
                    if first := next(changes, None):
                        events.append(writer.append("imported", chain([first], changes), facts=facts).hash)
            counts += admission.counts
        added = counts["notes"] + counts["journal_lines"]
        return Imported(tuple(files), added, **counts, events=tuple(events), dry_run=dry_run)

    def _tracking(self, records: Iterable["Record"], total: int) -> Iterator["Record"]:
        for done, record in enumerate(records, 1):
            if done % _PROGRESS_RECORDS == 0 or done == total:
                self.world.progress("Importing", done, total)
            yield record
