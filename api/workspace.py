"""One project's way into the store: what every use case of `Memory` stands on."""

import os
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from datetime import date
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Literal, ParamSpec, Self, TypeVar

from lorelog import settings, switch
from lorelog.diagnostics import diagnose
from lorelog.engine.errors import Busy, InvalidInput, LorelogError, NotFound, StorageError, TryAgain
from lorelog.engine.events import Actor
from lorelog.engine.identity import identify
from lorelog.projections import files
from lorelog.store.home import GLOBAL, Home, default_home
from lorelog.store.scope import Scope
from lorelog.store.world import World
from lorelog.view import View

if TYPE_CHECKING:
    from lorelog.models import Model
    from lorelog.store.writer import Writer

ScopeName = Literal["workspace", "global"]
When = str | date  # or a datetime
Location = str | os.PathLike[str]
SCOPES: tuple[ScopeName, ...] = ("workspace", "global")

_P = ParamSpec("_P")
_R = TypeVar("_R")


def scopes_of(scope: ScopeName | None) -> tuple[ScopeName, ...]:
    """The scope that a caller has named, or else both."""
    if scope is None:
        return SCOPES
    if scope not in SCOPES:
        raise _no_scope(scope)
    return (scope,)


def _no_scope(name: str) -> InvalidInput:
    return InvalidInput(f"There is no scope {name!r}", "Name 'workspace' or 'global'.")


def absolute(path: Location) -> Path:
    try:
        return Path(os.path.abspath(os.path.expanduser(path)))
    except FileNotFoundError:
        raise NotFound("The working folder has been deleted", "Change to one that exists.") from None


def even_when_off(method: Callable[_P, _R]) -> Callable[_P, _R]:
    """Mark a public call: its failures become `LorelogError`s, and it runs again if the index had to be rebuilt."""

    @wraps(method)
    def call(*args: _P.args, **kwargs: _P.kwargs) -> _R:
        began = time.perf_counter()
        try:
            try:
                result = method(*args, **kwargs)
            except TryAgain:
                result = method(*args, **kwargs)
        except (LorelogError, OSError, sqlite3.Error, UnicodeEncodeError) as error:
            diagnose("failed", call=method.__name__, error=type(error).__name__)
            if isinstance(error, LorelogError):
                raise
            raise explained(error) from error
        diagnose("done", call=method.__name__, ms=round((time.perf_counter() - began) * 1000, 2))
        return result

    return call


def use_case(method: Callable[_P, _R]) -> Callable[_P, _R]:
    """As `even_when_off`, for a call that reads or adds memory and so refuses under `LORELOG_MEMORY=0`."""

    @even_when_off
    @wraps(method)
    def call(*args: _P.args, **kwargs: _P.kwargs) -> _R:
        if vetoed := switch.veto(os.environ):
            vetoed.require()
        return method(*args, **kwargs)

    return call


def explained(error: Exception) -> LorelogError:
    """A refusal by the system, in words with a next step."""
    if isinstance(error, UnicodeEncodeError):
        return InvalidInput("An argument is not valid UTF-8 text", "Convert it to UTF-8 and try again.")
    if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
        return Busy("Another process is using the index", "Try again when it has finished.")
    name = getattr(error, "filename", None)
    reason = getattr(error, "strerror", None) or error
    return StorageError(f"Cannot use {name or 'the disk'}: {reason}", "Check the free space and the permissions.")


class Workspace:
    """Opening one reads the settings and creates nothing."""

    def __init__(self, path: Path, store: Home, actor: Actor, model: "Model | None") -> None:
        self.path, self.store, self.actor, self.model = path, store, actor, model
        self.home, self.world = store.folder, store.world
        self._settings = files.stamp(self.home / settings.CONFIG), settings.load(self.home / settings.CONFIG)

    @classmethod
    @even_when_off
    def open(
        cls,
        path: Location = ".",
        home: Location | None = None,
        *,
        actor: Actor | None = None,
        model: "Model | None" = None,
        world: World | None = None,
    ) -> Self:
        """The memory of the project that `path` lies in. `model` stands in for the one that the settings name."""
        folder = absolute(path)
        if not folder.exists():
            raise NotFound(f"There is no folder {folder}", "Name a folder in the project.")
        store = Home(absolute(home or default_home()), world or World())
        return cls(folder if folder.is_dir() else folder.parent, store, actor or Actor("user", "api"), model)

    def acting_as(self, actor: Actor) -> Self:
        """The same memory, with writes recorded as another actor's."""
        return type(self)(self.path, self.store, actor, self.model)

    def close(self) -> None:
        self.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    @property
    def settings(self) -> settings.Settings:
        """`config.toml` as it is now."""
        if (stamp := files.stamp(f"{self.home}/{settings.CONFIG}")) != self._settings[0]:
            self._settings = stamp, settings.load(self.home / settings.CONFIG)
        return self._settings[1]

    def scope(self, name: ScopeName = "workspace") -> Scope:
        """The global scope, or the project's as it is identified now."""
        if name == GLOBAL:
            return self.store.scope(GLOBAL)
        if name != "workspace":
            raise _no_scope(name)
        project = identify(self.path)
        scope = self.store.project(project.identity)
        former = scope if project.checkout == project.identity else self.store.project(project.checkout)
        if former is not scope and former.exists():  # the repository has gained an origin
            from lorelog.store.linking import adopt

            return adopt(former, scope, project.checkout)
        return scope

    def writing(self, scope: ScopeName = "workspace") -> AbstractContextManager["Writer"]:
        return self.scope(scope).write(self.actor)

    def record_served(self, scopes: Iterable[Scope] | None = None) -> None:
        """Turn what hooks have served so far into events, as the next writer would."""
        from lorelog.store.spool import is_waiting

        for scope in map(self.scope, SCOPES) if scopes is None else scopes:
            if is_waiting(scope.folder):
                with scope.write(self.actor):
                    pass

    def destination(self, path: Location) -> Path:
        """Where a copy of memory may be written. In the store it would count as an edit, or escape a purge."""
        if (target := absolute(path)).resolve().is_relative_to(self.home.resolve()):
            raise InvalidInput(f"{target} is in the store", "Name some other place.")
        return target

    @contextmanager
    def reading(
        self, scope: ScopeName | None = None, at: When | None = None, *, searchable: bool = True
    ) -> Iterator[View]:
        """One scope or both, now or as they were `at` some moment. A past need not be made `searchable`."""
        with ExitStack() as stack:
            wanted = scopes_of(scope)
            names = wanted if at is None else SCOPES  # `at` may be an event of the other scope
            view = View(self.world.clock(), {name: stack.enter_context(self.scope(name).read()) for name in names})
            if at is not None:
                from lorelog.moments import moment_of, past_of, replayed

                moment = moment_of(view, at)
                indexes = {name: view.indexes[name] for name in wanted}
                pasts = {name: past_of(index, moment) for name, index in indexes.items()}
                if any(pasts[name] != index.everything() for name, index in indexes.items()):
                    stack.close()  # a replay takes a while, and writers need not wait for it
                    for name, past in pasts.items():
                        indexes[name] = replayed(indexes[name].log, past, self.world, searchable=searchable)
                view = View(moment.time, indexes)
            yield view
