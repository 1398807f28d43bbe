"""What can go wrong, said so that the reader knows what to do next."""


class LorelogError(Exception):
    """Base of every error that Lorelog raises on purpose. `hint` is the next step."""

    def __init__(self, problem: str, hint: str) -> None:
        super().__init__(problem, hint)
        self.problem, self.hint = problem, hint

    def __str__(self) -> str:
        return f"{self.problem}. {self.hint}"


class InvalidInput(LorelogError):
    """A note, file, query or argument that cannot be taken as it is."""


class NotFound(LorelogError):
    """An id, moment or path that names nothing, or more than one thing."""


class InvalidSetting(LorelogError):
    """A key or value in a settings file is wrong."""


class MemoryOff(LorelogError):
    """Memory is switched off."""


class StorageError(LorelogError):
    """The disk refused a read or a write."""


class Busy(LorelogError):
    """Another process kept a lock for longer than the caller would wait."""


class DamagedLog(LorelogError):
    """The log holds something that Lorelog did not write."""


class NewerFormat(LorelogError):
    """The log was written by a later version."""


class ModelError(LorelogError):
    """A model could not be reached or gave no usable answer."""


class SyncError(LorelogError):
    """The remote could not be reached, or holds something that cannot be taken."""


class TryAgain(StorageError):
    """The store changed under an operation, which did nothing and can simply be run again."""
