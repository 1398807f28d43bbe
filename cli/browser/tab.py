"""What the browser asks of each of its tabs."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TYPE_CHECKING, ClassVar

from lorelog.cli.browser.panes import Cursor, Document, Row

if TYPE_CHECKING:
    from lorelog.cli.browser.app import Browser
    from lorelog.memory import Memory


class Tab(ABC):
    """Rows, and a document for the one at the cursor. Its methods read little and never wait, except for `load`."""

    NAME: ClassVar[str]
    KEYS: ClassVar[dict[str, str]]  # the method that each key calls
    HINTS: ClassVar[str]  # for the bottom line, as "key action · key action"

    def __init__(self, app: "Browser") -> None:
        self.app, self.reader = app, app.reader
        self.cursor = Cursor()
        self.size = 0
        self.filter = ""
        self.loaded = False

    @property
    def title(self) -> str:
        return self.NAME

    def glance(self) -> None:  # noqa: B027
        """Show at once what can be had at once, while `load` runs."""

    @abstractmethod
    def load(self, memory: "Memory") -> Callable[[], None]:
        """Read, in the background, what there is now. Returns the call that shows it."""

    @abstractmethod
    def row(self, n: int) -> Row: ...

    @abstractmethod
    def document(self) -> Document:
        """Of the row at the cursor, or else what to say of there being none."""

    def open(self) -> bool:
        """Open the row at the cursor, if it is one that opens."""
        return False
