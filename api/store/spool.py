"""What agents were served, kept in small files until the next writer records it. Hooks so never wait for the lock."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from lorelog.engine import disk
from lorelog.engine.events import Actor, Facts

if TYPE_CHECKING:
    from lorelog.store.scope import Scope

SPOOL = "spool"


def note_served(scope: "Scope", actor: Actor, items: Iterable[str]) -> None:
    """Note that these items of the scope were given to the agent session that `actor` names."""
    facts = Facts(group=os.urandom(8).hex(), served=tuple(items), served_at=scope.world.clock())
    if facts.served and facts.served_at:
        disk.make_folder(scope.folder / SPOOL)
        path = f"{scope.folder}/{SPOOL}/{facts.served_at.timestamp():017.6f}-{facts.group}"
        with disk.open_private(path + disk.TEMPORARY, "x") as file:
            file.write(msgspec.json.encode((actor, facts)))
        os.rename(path + disk.TEMPORARY, path)


def is_waiting(folder: Path) -> bool:
    return any(not name.endswith(disk.TEMPORARY) for name in disk.names_in(folder / SPOOL))


def spooled(folder: Path) -> Iterator[tuple[Actor, Facts]]:
    """Each note, oldest first. It is removed once the caller asks for the next."""
    for name in disk.names_in(folder / SPOOL):
        if not name.endswith(disk.TEMPORARY):
            path = folder / SPOOL / name
            try:
                note = msgspec.json.decode(path.read_bytes(), type=tuple[Actor, Facts])
            except ValueError:
                pass  # torn by a power cut
            else:
                yield note
            path.unlink()
