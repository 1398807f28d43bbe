"""Looking memory over: the audit, its page, and SQL."""

from typing import Literal

from msgspec.structs import replace

from lorelog.engine import disk
from lorelog.engine.errors import InvalidInput
from lorelog.moments import moment_of
from lorelog.projections.audit.results import Audit, Rows
from lorelog.store.home import GLOBAL
from lorelog.workspace import Location, ScopeName, When, Workspace, scopes_of, use_case

LISTED = 100


class Auditing(Workspace):
    @use_case
    def audit(
        self,
        *,
        since: When | None = None,
        scope: ScopeName | None = None,
        limit: int = LISTED,
        html: Location | None = None,
    ) -> Audit:
        """Who wrote what in this project and the global scope, and up to `limit` of each kind of thing to look at.

        With `html`, also write the report to that file, as one self-contained page.
        """
        from lorelog.projections.audit import tally
        from lorelog.projections.audit.database import Source, connected
        from lorelog.projections.audit.summary import Auditor

        if limit < 0:
            raise InvalidInput(f"The limit is {limit}", "Give 0 or more.")
        target = None if html is None else self.destination(html)
        if target and target.is_file():
            from lorelog.auditing.page import require_report

            require_report(target)
        self.record_served()
        with self.reading() as view:
            start = None if since is None else moment_of(view, since, start=True).time
            indexes = {str(name): view.indexes[name] for name in scopes_of(scope)}
            sources, auditor = [Source.of(*pair) for pair in indexes.items()], Auditor(indexes, start)
            with connected(sources) as db:
                cells = tally.cells(db, sources, start)
                growth = tally.growth(db) if target else []
            if not target:
                return auditor.audit(cells, limit)

            from lorelog.auditing.page import MAX_ITEMS, page

            audit = auditor.audit(cells, max(limit, MAX_ITEMS))
            title = "Global scope" if scope == GLOBAL else view.indexes["workspace"].mark("identity") or str(self.path)
            text = page(title, view.now, auditor, audit, cells, growth)
        try:
            with disk.open_private(target, "w") as file:
                file.write(text.encode(errors="backslashreplace"))
        except OSError as error:
            raise InvalidInput(f"Cannot write {target}: {error.strerror}", "Name another file.") from None
        lists = ("unconfirmed", "waiting", "mishaps", "never_served")
        return replace(audit, **{name: getattr(audit, name)[:limit] for name in lists})

    @use_case
    def sql(self, query: str, *, scope: ScopeName | Literal["all"] | None = None) -> Rows:
        """Run one read-only DuckDB query over this project and the global scope, one of them, or `all` projects."""
        from lorelog.projections.audit.database import Source
        from lorelog.projections.audit.query import run

        query.encode()  # DuckDB's own complaint about bad bytes would explain nothing
        sources: dict[str, Source] = {}
        for chosen in self.store.scopes() if scope == "all" else map(self.scope, scopes_of(scope)):
            self.record_served([chosen])
            with chosen.read() as index:
                name = GLOBAL if chosen.name == GLOBAL else index.mark("identity")
                name = name if name and name not in sources else chosen.name
                sources[name] = Source.of(name, index)
            if scope == "all":
                chosen.close()  # there may be more projects than a process may have files open
        return run([*sources.values()], query)
