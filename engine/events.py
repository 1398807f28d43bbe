"""The vocabulary of the log: an event says who and why, and its changes say what."""

from datetime import datetime

from msgspec import Raw, Struct

FORMAT = 1

# An item lives on one page: these two, or a journal, which is named by its day ("2027-01-02").
NOTES = "notes"
REVIEW = "review"

# Where an item stands on its page: the rank of its section, then its rank within the section.
Place = tuple[float, float]


class Actor(Struct, frozen=True, omit_defaults=True, gc=False):
    """Who acted: `kind` is user, model, system or file, and `via` is cli, hook, mcp or api."""

    kind: str
    via: str | None = None
    host: str | None = None
    model: str | None = None
    session: str | None = None


class Content(Struct, omit_defaults=True, gc=False):
    """One sealed part. All free text lies in these, so that a purge can blank it and keep the chain."""

    salt: str = ""
    text: str = ""
    topic: str | None = None
    ref: str | None = None
    session: str | None = None
    reason: str | None = None
    identity: str | None = None  # of a project, in the detail of its first event and of a link
    former: str | None = None  # of a link: the identity whose memory has joined that one


class Change(Struct, omit_defaults=True, gc=False):
    """A `put` of an item's next version, or its `drop`. `Item` explains the fields that they share."""

    op: str
    item: str
    page: str = NOTES
    seal: str | None = None
    at: datetime | None = None
    place: Place = (0, 0)
    base: str | None = None  # the event that made the version which this change replaces
    author: str | None = None  # absent when it is the event's own actor
    confirmed: bool = False
    sources: tuple[str, ...] = ()
    outdates: tuple[str, ...] = ()
    replaces: tuple[str, ...] = ()
    turns: tuple[int, ...] = ()
    why: str | None = None  # of a drop: forgotten, superseded, reverted or moved
    superseded_by: str | None = None
    content: Content | None = None  # in memory only: on disk it lies in `sealed`, and a purge leaves None


class Facts(Struct, frozen=True, omit_defaults=True, gc=False):
    """What an event records beside its changes. Ids, numbers and fixed words only: never free text."""

    group: str | None = None  # shared by the events of one operation, in any scope, which are undone together
    masked: tuple[str, ...] = ()  # the kind of each secret that was masked
    served: tuple[str, ...] = ()  # recalled: the items that an agent session was given
    served_at: datetime | None = None  # recalled: when; the event itself is written by the next writer
    reverts: tuple[str, ...] = ()  # reverted: the events that it inverts
    undo: bool = False  # reverted: made by `undo`, which later undos step past
    restores: dict[str, tuple[str, ...]] = {}  # reverted: the earlier position that each page is back at
    page: str | None = None  # edited: the page whose file was edited
    base: tuple[str, ...] = ()  # edited: the position that the file named
    amends: tuple[str, ...] = ()  # edited: the earlier saves of the same editor buffer
    items: tuple[str, ...] = ()  # purged: the items erased
    spared: tuple[str, ...] = ()  # purged: items drawn from those, which did not hold the text and stay
    named: tuple[str, ...] = ()  # purged: those of the items that go whatever they say, and so in every scope
    survivors: dict[str, str] = {}  # purged: the new id of what is left of an item, and that item
    seals: tuple[str, ...] = ()  # purged: the parts blanked
    lost: tuple[str, ...] = ()  # repaired: the events known to be missing, and the seals of damaged parts
    writer: str | None = None  # flushed, dreamed: agent, model, extractor or rules
    outcome: str | None = None  # flushed, dreamed: done, empty, refused or failed
    prompt: str | None = None  # the version of the prompt that a model was given
    inputs: tuple[str, ...] = ()  # the items that a model was shown
    repeats: tuple[str, ...] = ()  # flushed: journal lines that were said again, and so not stored twice
    counts: dict[str, int] = {}  # tokens_in, tokens_out, calls, held, and how far a transcript was read


NO_FACTS = Facts()


class Event(Struct, omit_defaults=True, kw_only=True, gc=False):
    """One operation, and one line of the log. The fields are in the order of the line."""

    v: int
    chain: str
    seq: int
    clock: int
    seen: tuple[str, ...]  # with `prev`, the heads of history that the writer knew
    at: datetime
    type: str
    actor: Actor
    changes: list[Change]
    facts: Facts = NO_FACTS
    seal: str | None = None  # of `detail`
    more: bool = False  # the operation goes on in the next event, and counts only with its last
    prev: str | None
    hash: str = ""
    sealed: list[Raw] | None = None  # on disk only
    detail: Content | None = None  # in memory only: a model's answer, a reason, a project's identity

    @property
    def order(self) -> tuple[int, str, str]:
        """The one order in which every machine reads history. Wall clocks have no part in it."""
        return self.clock, self.chain, self.hash

    @property
    def parents(self) -> tuple[str, ...]:
        return (self.prev, *self.seen) if self.prev else self.seen
