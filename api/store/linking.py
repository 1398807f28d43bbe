"""Making two projects one: uniting their chains, and recording that, so that other machines do the same."""

import os
import shutil
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryFile

from lorelog.engine import disk
from lorelog.engine.errors import DamagedLog
from lorelog.engine.events import Actor, Content
from lorelog.engine.identity import folder_name, identify
from lorelog.engine.log import REPAIR
from lorelog.projections.files import JOURNALS
from lorelog.projections.index import Index
from lorelog.store.arrivals import Arrivals
from lorelog.store.erasure import LOOSE_FOLDERS
from lorelog.store.home import Home
from lorelog.store.recovery import SET_ASIDE
from lorelog.store.scope import MOVED_TO, SYSTEM, Scope
from lorelog.store.spool import SPOOL
from lorelog.store.union import remove_pages, unite
from lorelog.store.upkeep import HURRIED_BYTES
from lorelog.store.writer import leave_chain

# A link makes two identities one for good. An adoption takes the memory of a path, and leaves the path free.
LINKED, ADOPTED = "linked", "adopted"


def adopt(former: Scope, scope: Scope, checkout: str) -> Scope:
    """The scope of a repository that has an origin, and whose checkout's path has the memory `former`."""
    direct = former.name == folder_name(checkout)
    if not direct and (scope.exists() or not os.path.isabs(path := identity_of(former)) or os.path.exists(path)):
        return scope  # the path only points to a project in use, and may hold another repository by now
    if former.world.hurried and former.log.size() > HURRIED_BYTES:
        return former
    join(former, scope, ADOPTED if direct else LINKED, SYSTEM)
    return scope


def join(former: Scope, target: Scope, type: str, actor: Actor, identity: str | None = None) -> int:
    """Move every event of `former` to `target`. Returns how many were new there. After a crash, just run it again."""
    with ExitStack() as stack:
        for scope in sorted((former, target), key=lambda scope: scope.name):
            stack.enter_context(scope.lock())
        identity, count = identity or identity_of(former), 0
        if former.exists():
            count = _copy_events(former, target, actor)
        with target.write(actor) as writer:
            if (type, identity) not in links(writer.index):
                own = target.identity or writer.index.mark("identity")
                writer.append(type, detail=Content(identity=own, former=identity))
        _vacate(former, target)
        pointers = [path for path in former.folder.parent.glob(f"*/{MOVED_TO}") if _names(path, former)]
        if type == LINKED or _is_project(identity):
            pointers.append(former.folder / MOVED_TO)
        for path in pointers:
            disk.write_atomically(path, [f"{target.name}\n".encode()])
    return count


def follow(home: Home, scope: Scope) -> None:
    """Make on this machine the links that the scope's log records."""
    with closing(scope), scope.read() as index:
        recorded, own = links(index), scope.log.chains()
    for type, identity in recorded:
        former = home.project(identity)
        if former is scope:
            continue
        if former.name != folder_name(identity):  # it was linked to a third project, which so joins too
            if type == LINKED:
                join(former, scope, LINKED, SYSTEM)
        elif type == LINKED or own & former.log.chains():
            join(former, scope, type, SYSTEM, identity)


def links(index: Index) -> list[tuple[str, str]]:
    """How each other project was joined to this one, and its identity."""
    events = index.events_where("type IN (?, ?)", LINKED, ADOPTED)
    return [(event.type, event.detail.former) for event in events if event.detail and event.detail.former]


def identity_of(scope: Scope) -> str:
    with closing(scope), scope.read() as index:
        return scope.identity or index.mark("identity") or scope.name


def _is_project(path: str) -> bool:
    """Whether a folder here is still known by this path, as it is where the origin has not been added yet."""
    return os.path.isdir(path) and identify(path).identity == path


def _names(pointer: Path, scope: Scope) -> bool:
    return pointer.read_text().strip() == scope.name


def _copy_events(former: Scope, target: Scope, actor: Actor) -> int:
    with former.write(actor), TemporaryFile() as waiting:  # writing takes in its hand edits and what it has served
        arrivals = Arrivals(waiting)
        for path in former.log.paths():
            with open(path, "rb") as file:
                arrivals.add(str(path), file)
        with target.read() as index:
            arrivals.check(index)
        if arrivals.problems:
            raise DamagedLog(arrivals.problems[0], REPAIR)
        return unite(target, arrivals, actor).total()


def _vacate(former: Scope, target: Scope) -> None:
    """Leave no text where a purge would not look. What the log does not hold goes along to the target."""
    if former.exists():
        with former.read() as index:
            remove_pages(former, index)
    former.database.discard()
    leave_chain(former)
    for path in [*former.folder.glob("*"), *former.folder.glob("*/*")]:
        folder = path.parent.name
        if not path.is_file() or folder == former.log.folder.name or path.name.endswith("lock"):
            continue
        if path.name.startswith("vectors") or path.name.endswith(disk.TEMPORARY):
            path.unlink()
            continue
        kept = target.folder / SET_ASIDE / f"{former.name}-{path.name}"
        if folder in (*LOOSE_FOLDERS, SPOOL):
            kept = target.folder / folder / path.name
        else:
            former.world.notify(f"{path} is now {kept}.")
        disk.make_folder(kept.parent)
        path.replace(kept)
    if former.exists():
        former.log.empty()
    for folder in (former.log.folder.name, JOURNALS, SPOOL, *LOOSE_FOLDERS):
        shutil.rmtree(former.folder / folder, ignore_errors=True)
