"""What comes from outside the log: the time, randomness, and a way to tell the user something."""

import os
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime

from msgspec import Struct

from lorelog.engine.log import Entry

PROGRESS_BYTES = 2 * 1024 * 1024


def _now() -> datetime:
    return datetime.now().astimezone()


def _warn(message: str) -> None:
    import warnings

    warnings.warn(message, stacklevel=2)


class World(Struct, frozen=True):
    """`clock` gives the local time with its offset. `progress` is told a task's name, how much is done, and of what."""

    clock: Callable[[], datetime] = _now
    new_id: Callable[[], str] = lambda: os.urandom(8).hex()
    notify: Callable[[str], None] = _warn
    progress: Callable[[str, int, int], None] = lambda task, done, total: None
    patience: float = 300  # seconds to wait for a lock
    hurried: bool = False  # a hook: raise `Busy` instead of starting long upkeep

    def tracking(self, task: str, entries: Iterable[Entry], size: int) -> Iterator[Entry]:
        """Pass on about `size` bytes of events, and report progress if they are many."""
        done = told = 0
        for entry in entries:
            yield entry
            if (done := done + entry.end - entry.offset) > told + PROGRESS_BYTES:
                self.progress(task, min(told := done, size - 1), size)
        if told:
            self.progress(task, size, size)
