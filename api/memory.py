"""`Memory`, put together from the groups of calls that each have a module."""

from lorelog.auditing import Auditing
from lorelog.capture.flushing import Capture
from lorelog.dreaming import Dreaming
from lorelog.editing import Editing
from lorelog.erasing import Erasing
from lorelog.history.blaming import Blaming
from lorelog.history.replaying import Replaying
from lorelog.history.reverting import Reverting
from lorelog.maintenance import Maintenance
from lorelog.notes import Notes
from lorelog.outline import Outline
from lorelog.recall import Recall
from lorelog.reviewing import Reviewing
from lorelog.searching import Searching
from lorelog.status import Status
from lorelog.syncing import Syncing
from lorelog.transfer import Transfer


class Memory(
    Blaming,
    Replaying,
    Reverting,
    Outline,
    Erasing,
    Maintenance,
    Editing,
    Auditing,
    Capture,
    Dreaming,
    Reviewing,
    Syncing,
    Transfer,
    Notes,
    Recall,
    Status,
    Searching,
):
    """A project's memory and the global one. Get it from `Memory.open`; it is safe across threads and processes."""
