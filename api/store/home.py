"""The store's root folder, and finding the scopes in it."""

import os
from _thread import allocate_lock
from pathlib import Path

from lorelog.engine import disk
from lorelog.engine.identity import folder_name
from lorelog.store.scope import MOVED_TO, Scope
from lorelog.store.world import World

GLOBAL, PROJECTS = "global", "projects"


def default_home() -> Path:
    return Path(os.environ.get("LORELOG_HOME") or "~/.lorelog")


class Home:
    """Hands out one `Scope` for each folder. None of them exists on disk until something is written to it."""

    def __init__(self, folder: Path, world: World) -> None:
        self.folder, self.world = folder, world
        self._scopes: dict[str, Scope] = {}
        self._guard = allocate_lock()

    def scope(self, name: str, identity: str | None = None) -> Scope:
        """The scope called `global`, or a project by its folder's name, following links."""
        visited = {name}
        while name != GLOBAL and os.path.exists(pointer := f"{self.folder}/{PROJECTS}/{name}/{MOVED_TO}"):
            name, identity = Path(pointer).read_text().strip(), None
            if name in visited:
                break
            visited.add(name)
        with self._guard:
            if name not in self._scopes:
                folder = self.folder / GLOBAL if name == GLOBAL else self.folder / PROJECTS / name
                self._scopes[name] = Scope(folder, self.world)
            scope = self._scopes[name]
            scope.identity = scope.identity or identity
            return scope

    def project(self, identity: str) -> Scope:
        return self.scope(folder_name(identity), identity)

    def scopes(self, *, or_remains: bool = False) -> list[Scope]:
        """Every scope that has a log, or the remains of one. The global is last: the order in which to lock them."""
        names = [name for name in disk.names_in(self.folder / PROJECTS) if (self.folder / PROJECTS / name).is_dir()]
        found = {scope.folder: scope for scope in map(self.scope, [*names, GLOBAL])}
        return [s for s in found.values() if s.exists() or (or_remains and os.path.exists(s.database.path))]

    def close(self) -> None:
        for scope in list(self._scopes.values()):
            scope.close()
