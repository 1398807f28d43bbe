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

if TYPE_CHECKING:
    from lorelog.public import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        """The rest is loaded on first use: every hook imports this package, and needs little of it."""
        if name not in __all__:
            raise AttributeError(f"module 'lorelog' has no attribute {name!r}")
        from lorelog import public

        return getattr(public, name)


__all__ = [
    "Actor", "Audit", "Busy", "Change", "Context", "DamagedLog", "Decision", "Difference", "DreamStatus", "Dreamed",
    "Event", "Exported", "Flushed", "Hit", "Imported", "Inspection", "InvalidInput", "InvalidSetting", "Item",
    "KnownProject", "Line", "Linked", "Listed", "Logged", "LorelogError", "Material", "Memory", "MemoryOff",
    "ModelError", "NewerFormat", "NotFound", "Proposal", "Purged", "Rebuilt", "Reverted", "Reviewed", "Rows", "Saved",
    "Session", "StorageError", "Story", "SyncError", "Synced", "Trace", "Verified",
]  # fmt: skip
