"""purge: the one operation that cannot be undone."""

from typing import Literal

from msgspec import Struct

from lorelog.engine.errors import DamagedLog, InvalidInput, NewerFormat, StorageError
from lorelog.engine.phrases import finder, plain
from lorelog.erasing.leftovers import file_holds, leftovers
from lorelog.erasing.planning import Erased, Sought, plan
from lorelog.store import erasure
from lorelog.store.scope import Scope
from lorelog.workspace import SCOPES, ScopeName, Workspace, even_when_off

# A purged note's words are also cut out of other notes, unless they are so few that those may hold them by chance.
MIN_QUOTE = 12


class Purged(Struct):
    """`parts` counts what was erased: versions of items, model output, and files that were set aside."""

    items: list[Erased] = []
    parts: int = 0
    events: list[str] = []


class Erasing(Workspace):
    @even_when_off
    def purge(self, *ids: str, matching: str | None = None, dry_run: bool = False) -> Purged:
        """Erase items, or a phrase, from every scope and every file of the store.

        Raises `StorageError`, saying "incomplete", if the text is left somewhere that Lorelog may not change.
        """
        if not ids and matching is None:
            raise InvalidInput("Nothing was named to purge", "Give ids, or a phrase to match.")
        with self.reading() as view:
            named = {id: self.scope(name) for name, id in map(view.item, ids)}
            versions = [v for index in view.indexes.values() for story in index.stories(named) for v in story]
        texts = {plain(version.item.text) for version in versions if version.item}
        quotes = {text for text in texts if len(text) >= MIN_QUOTE}
        phrases = tuple(quotes if matching is None else (*quotes, matching))
        holds, done = finder(phrases), Purged()
        sought = Sought(frozenset(named), phrases, frozenset(texts - quotes))
        left: list[str] = []
        # The named items go last, so that after a crash the same command still knows their text.
        for scope in sorted(self.store.scopes(or_remains=True), key=lambda scope: scope in named.values()):
            try:
                self._purge(scope, sought, done, dry_run)
                left += [] if dry_run else leftovers(scope, holds)
            except (DamagedLog, NewerFormat, OSError) as error:  # one scope's trouble must not shield the others
                left.append(f"{scope.folder} ({error.strerror if isinstance(error, OSError) else error.problem})")
        if not dry_run:
            folders = {scope.folder for scope in self.store.scopes(or_remains=True)}
            others = (path for path in self.home.rglob("*") if folders.isdisjoint(path.parents))
            _require_none([*left, *(str(path) for path in sorted(others) if file_holds(path, holds))])
        return done

    @even_when_off
    def purge_all(self, scope: ScopeName | Literal["all"] = "workspace") -> Purged:
        """Erase every item and all past text of the project, the global scope or both."""
        done, left = Purged(), list[str]()
        for name in SCOPES if scope == "all" else (scope,):
            with (cleared := self.scope(name)).read() as index:
                ids = frozenset(id for (id,) in index.db.execute("SELECT item FROM versions"))
                moved = index.moved()
            others = [other for other in self.store.scopes() if other is not cleared] if moved else []
            traces = {other: _traces(other, moved) for other in others}
            living = frozenset(id for found in traces.values() for id, lives in found.items() if lives)
            for other, found in traces.items():  # first, so that after a crash the same command still finds them
                if gone := frozenset(found) - living:
                    self._purge(other, Sought(gone), done, dry_run=False)
            if cleared.exists():
                self._purge(cleared, Sought(ids, everything=True, elsewhere=living), done, dry_run=False)
                left += leftovers(cleared, None)
        _require_none(left)
        return done

    def _purge(self, scope: Scope, sought: Sought, done: Purged, dry_run: bool) -> None:
        with scope.write(self.actor) as writer:
            found = plan(writer.index, scope.name, sought, self.world.new_id)
            done.items += found.erased
            loose = erasure.scrub(scope, bool if sought.everything else finder(sought.phrases), dry_run=dry_run)
            done.parts += len(found.facts.seals) + loose
            if found.facts.seals and not dry_run:
                done.events.append(writer.append("purged", found.changes, facts=found.facts, detail=found.detail).hash)


def _traces(scope: Scope, ids: set[str]) -> dict[str, bool]:
    """Those of the items that have been in a scope, and whether each is there now."""
    with scope.read() as index:
        return {versions[0].id: bool(versions[-1].item) for versions in index.stories(sorted(ids))}


def _require_none(left: list[str]) -> None:
    if left:
        more = f" and {len(left) - 5} more" if len(left) > 5 else ""
        problem = f"The purge is incomplete: the text may be left in {', '.join(left[:5])}{more}"
        raise StorageError(
            problem, "Mend what is named, or delete your own copy, then run `lorelog purge --matching TEXT`."
        )
