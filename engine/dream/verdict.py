"""What the checker makes of an operation."""

from msgspec import Struct

APPLIED, HELD, REFUSED = "applied", "held", "refused"


class Before(Struct, frozen=True, gc=False):
    """A note as an operation found it."""

    id: str
    text: str
    topic: str | None


class Verdict(Struct, frozen=True, gc=False):
    """What became of one operation. `id` names the note or the proposal that it left."""

    result: str
    op: str
    id: str | None = None
    text: str = ""
    topic: str | None = None
    replaces: tuple[Before, ...] = ()
    reason: str | None = None
