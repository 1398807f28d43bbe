"""Memory for coding agents, on an event log. Start with `Memory.open`."""

from typing import TYPE_CHECKING

from lorelog.engine.errors import (
    Busy,
    DamagedLog,
    InvalidInput,
    InvalidSetting,
    LorelogError,
    MemoryOff,
    ModelError,
    NewerFormat,
    NotFound,
    StorageError,
    SyncError,
)
from lorelog.engine.events import Actor, Change, Event
from lorelog.engine.items import Item

if TYPE_CHECKING:
    from lorelog.memory import Memory
else:

    def __getattr__(name: str) -> object:
        """`Memory` is loaded on first use: every hook imports this package, and needs little of it."""
        if name != "Memory":
            raise AttributeError(f"module 'lorelog' has no attribute {name!r}")
        from lorelog.memory import Memory

        return Memory


__all__ = [
    "Actor",
    "Busy",
    "Change",
    "DamagedLog",
    "Event",
    "InvalidInput",
    "InvalidSetting",
    "Item",
    "LorelogError",
    "Memory",
    "MemoryOff",
    "ModelError",
    "NewerFormat",
    "NotFound",
    "StorageError",
    "SyncError",
]
