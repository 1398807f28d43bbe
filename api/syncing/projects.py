"""link, and the names by which a user may call another project."""

import os
from pathlib import Path

from msgspec import Struct

from lorelog.engine.errors import NotFound
from lorelog.engine.identity import folder_name, path_identity, remote_identity
from lorelog.store.home import GLOBAL
from lorelog.store.scope import Scope
from lorelog.workspace import Location, Workspace, use_case


class Linked(Struct, frozen=True):
    """`events` counts those that `former` brought to `project`. `already` says that the two were one before."""

    project: str
    former: str
    events: int
    already: bool = False


class Linking(Workspace):
    @use_case
    def link(self, other: Location, *, dry_run: bool = False) -> Linked:
        """Join another project's memory to this one's. It is named by its path, even a past one, address or name."""
        from lorelog.store import linking
        from lorelog.store.writer import own_chain

        target, former = self.scope(), self._project(os.fspath(other))
        project, identity = linking.identity_of(target), linking.identity_of(former)
        if former is target:
            return Linked(project, os.fspath(other), 0, already=True)
        if not former.exists() and not (target.exists() and (os.path.isdir(identity) or not os.path.isabs(identity))):
            raise NotFound(f"{identity} has no memory here", "`lorelog projects` lists those that have.")
        if dry_run:
            with former.read() as index:
                return Linked(project, identity, index.value("SELECT count(*) FROM events"))
        renamed = os.path.isabs(identity) and not os.path.exists(identity) and own_chain(former)
        type = linking.ADOPTED if renamed else linking.LINKED
        return Linked(project, identity, linking.join(former, target, type, self.actor))

    def _project(self, name: str) -> Scope:
        """The project that a path, an address, an identity or its end, or a folder in the store stands for."""
        from lorelog.store.linking import identity_of

        if not name.strip():
            raise NotFound("There is no project with a blank name", "`lorelog projects` lists them.")
        path = os.path.realpath(os.path.expanduser(name))
        if os.path.isdir(path):
            return Workspace(Path(path), self.store, self.actor, None).scope()
        known = [scope for scope in self.store.scopes() if scope.name != GLOBAL]
        address = remote_identity(name)
        for identity in filter(None, (address, name, name.casefold(), path_identity(name), path_identity(path))):
            if self.store.scope(folder_name(identity)) in known:
                return self.store.project(identity)
        if address:
            return self.store.project(address)
        ending = "/" + name.casefold().strip("/").removesuffix(".git")
        found = [scope for scope in known if name in (scope.name, scope.name.rpartition("-")[0])]
        found = found or [scope for scope in known if identity_of(scope).casefold().endswith(ending)]
        found = [scope for scope in found if scope is not self.scope()] or found
        if len(found) > 1:
            raise NotFound(f"{name!r} could be {' or '.join(map(identity_of, found))}", "Give one of those.")
        if not found:
            hint = "`lorelog projects` lists them, and `lorelog sync` brings more."
            raise NotFound(f"There is no project {name!r}", hint)
        return found[0]
