"""The project and the global scope held still, and what a shortened id names in them."""

from collections.abc import Mapping
from datetime import datetime
from typing import TYPE_CHECKING, TypeVar

from msgspec import Struct

from lorelog.engine.errors import NotFound
from lorelog.projections.index import Index

if TYPE_CHECKING:
    from lorelog.workspace import ScopeName

MIN_ID_DIGITS = 2

_T = TypeVar("_T")


class View(Struct, frozen=True):
    """Each scope's index as it is at the moment `now`."""

    now: datetime
    indexes: dict["ScopeName", Index]

    def item(self, id: str) -> tuple["ScopeName", str]:
        """The scope and whole id of the one item, current or not, that a shortened id names."""
        found: dict[str, ScopeName] = {}
        for name, index in self.indexes.items():
            for whole in index.item_ids(_digits(id)):
                if whole not in found or index.item(whole):  # a moved note has a past in the other scope
                    found[whole] = name
        if not found and self.has_event(id):
            raise NotFound(f"{id!r} is an event, and not an item", f"`lorelog show {id}` names its items.")
        return _only(found, id, "item", "`lorelog list` and `lorelog search` show ids.")

    def event(self, id: str) -> tuple["ScopeName", str]:
        """The scope and whole id of the one event that a shortened id names."""
        found = {whole: name for name, index in self.indexes.items() for whole in index.event_ids(_digits(id))}
        if not found and self.has_item(id):
            raise NotFound(f"{id!r} is an item, and not an event", f"`lorelog blame {id}` names its events.")
        return _only(found, id, "event", "`lorelog log` shows ids.")

    def has_item(self, id: str) -> bool:
        return any(index.item_ids(_digits(id)) for index in self.indexes.values())

    def has_event(self, id: str) -> bool:
        return any(index.event_ids(_digits(id)) for index in self.indexes.values())

    def has_session(self, name: str) -> bool:
        """Whether an agent session of just this name has an event."""
        return any(index.value("SELECT 1 FROM events WHERE session = ?", name) for index in self.indexes.values())

    def session(self, name: str) -> str:
        """The whole name of the one agent session that starts so."""
        if self.has_session(name):
            return name
        sql = """SELECT session FROM events WHERE session BETWEEN ?1 AND ?1 || x'F48FBFBF'
                 UNION SELECT session FROM versions WHERE substr(session, 1, length(?1)) = ?1"""
        found = {whole for index in self.indexes.values() for (whole,) in index.db.execute(sql, (name,)) if name}
        return name if name in found else _only(dict.fromkeys(found), name, "session", "`lorelog log` shows them.")[1]


def _digits(id: str) -> str:
    digits = id.strip().lower()
    return digits if len(digits) >= MIN_ID_DIGITS and not digits.strip("0123456789abcdef") else "none"


def _only(found: Mapping[str, _T], given: str, what: str, hint: str) -> tuple[_T, str]:
    if len(found) > 1:
        names = ", ".join(whole[: len(given) + 8] for whole in sorted(found)[:5])
        raise NotFound(f"{given!r} is ambiguous: it could be the {what}s {names}", "Give more of the id.")
    for whole, scope in found.items():
        return scope, whole
    if 0 < len(given) < MIN_ID_DIGITS and given.isalnum():
        raise NotFound(f"{given!r} is ambiguous: it is too short to name any {what}", hint)
    raise NotFound(f"There is no {what} {given!r} in this project or the global scope", hint)
