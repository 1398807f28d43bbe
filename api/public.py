"""`Memory` and the types of its results, which `lorelog` loads when one is first asked for."""

from lorelog.capture.flushing import Flushed
from lorelog.dreaming.gates import DreamStatus
from lorelog.dreaming.results import Dreamed, Material
from lorelog.engine.differences import Difference
from lorelog.engine.events import Actor, Change, Event
from lorelog.engine.items import Item
from lorelog.erasing import Purged
from lorelog.history.blaming import Line, Story, Trace
from lorelog.history.browsing import Logged
from lorelog.history.reverting import Reverted
from lorelog.maintenance import KnownProject, Rebuilt, Verified
from lorelog.memory import Memory
from lorelog.notes import Listed, Saved
from lorelog.projections.audit.results import Audit, Rows
from lorelog.projections.search.ranking import Hit
from lorelog.recall import Context
from lorelog.reviewing import Proposal, Reviewed
from lorelog.sessions import Session
from lorelog.status import Inspection
from lorelog.switch import Decision
from lorelog.syncing import Synced
from lorelog.syncing.projects import Linked
from lorelog.transfer import Exported, Imported

__all__ = [
    "Actor", "Audit", "Change", "Context", "Decision", "Difference", "DreamStatus", "Dreamed", "Event", "Exported",
    "Flushed", "Hit", "Imported", "Inspection", "Item", "KnownProject", "Line", "Linked", "Listed", "Logged",
    "Material", "Memory", "Proposal", "Purged", "Rebuilt", "Reverted", "Reviewed", "Rows", "Saved", "Session", "Story",
    "Synced", "Trace", "Verified",
]  # fmt: skip
