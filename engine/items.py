"""Items, and the changes that make, reword and drop them."""

from datetime import datetime

from msgspec import Struct
from msgspec.structs import replace

from lorelog.engine.errors import InvalidInput
from lorelog.engine.events import NOTES, REVIEW, Change, Content, Place

MAX_TEXT_BYTES = 64 * 1024
MAX_LABEL_BYTES = 1024

FORGOTTEN, SUPERSEDED, REVERTED, MOVED = "forgotten", "superseded", "reverted", "moved"

# Notes with no topic come last, so that remembering one only appends to the file.
LOOSE_SECTION = 1e12


class Item(Struct, frozen=True, gc=False):
    """One Markdown block: a note, a journal line, or a proposal that waits for review."""

    id: str
    text: str
    at: datetime
    page: str = NOTES
    place: Place = (0, 0)
    topic: str | None = None
    ref: str | None = None  # the importer's own id
    session: str | None = None  # of a journal line: the agent session that it tells of
    author: str | None = None  # the kind of actor that wrote these words; None until it is recorded
    version: str | None = None  # the event that made this version; None until it is recorded
    confirmed: bool = False  # a person agreed to what a model wrote
    sources: tuple[str, ...] = ()  # the items that it was drawn from
    outdates: tuple[str, ...] = ()  # journal lines that search no longer serves, because this corrects them
    turns: tuple[int, ...] = ()  # the turns of the conversation that it was drawn from
    replaces: tuple[str, ...] = ()  # of a proposal: the notes that accepting it would retire
    reason: str | None = None  # of a proposal: why it waits

    @property
    def vouched(self) -> bool:
        """Whether a person wrote or confirmed it."""
        return self.confirmed or self.author in ("user", "file")

    @property
    def order(self) -> tuple[float, str, str, float, str]:
        """Sorts the items of one page as its file shows them. The first three fields name the section."""
        return self.place[0], self.session or "", self.topic or "", self.place[1], self.id


def is_journal(page: str) -> bool:
    return page not in (NOTES, REVIEW)


def put(item: Item) -> Change:
    """Record `item` as its next version, with the author that it names or else the event's."""
    content = Content("", item.text, item.topic, item.ref, item.session, item.reason)
    return Change(
        "put", item.id, item.page, None, item.at, item.place, item.version, item.author, item.confirmed,
        item.sources, item.outdates, item.replaces, item.turns, content=content,
    )  # fmt: skip


def reworded(item: Item, text: str, at: datetime) -> Item:
    """The same item in new words, which are their writer's and correct what the old were drawn from."""
    return replace(item, text=text, at=at, author=None, confirmed=False, outdates=origins(item))


def forget(item: Item) -> Change:
    return Change("drop", item.id, item.page, base=item.version, why=FORGOTTEN, outdates=origins(item))


def supersede(item: Item, by: str | None, *, corrected: bool = False) -> Change:
    """Retire `item` in favour of another. If that corrects it, what it was drawn from is outdated too."""
    outdates = origins(item) if corrected else item.outdates
    return Change("drop", item.id, item.page, base=item.version, why=SUPERSEDED, superseded_by=by, outdates=outdates)


def origins(item: Item) -> tuple[str, ...]:
    """The items to stop serving once this one proves wrong."""
    return () if item.page == REVIEW else tuple(dict.fromkeys(item.outdates + item.sources))


def item_of(change: Change, version: str, actor_kind: str) -> Item | None:
    """What a recorded change leaves of its item: nothing after a drop or a purge."""
    content = change.content
    if change.op != "put" or content is None or change.at is None:
        return None
    return Item(
        change.item, content.text, change.at, change.page, change.place, content.topic, content.ref,
        content.session, change.author or actor_kind, version, change.confirmed, change.sources,
        change.outdates, change.turns, change.replaces, content.reason,
    )  # fmt: skip


def check_text(text: str, what: str = "The note") -> str:
    """Refuse text that is blank, too long or not Unicode."""
    if not text or text.isspace():
        raise InvalidInput(f"{what} is empty", "Give the text to remember.")
    if (size := _size(text, what)) > MAX_TEXT_BYTES:
        raise InvalidInput(f"{what} is {size:,} bytes, over the limit of 64 KiB", "Split it into shorter notes.")
    return text


def check_label(label: str | None, what: str = "The topic") -> str | None:
    """A topic or session name as the one line that a heading can hold, or None if it is blank."""
    if label and _size(label, what) > MAX_LABEL_BYTES:
        raise InvalidInput(f"{what} is over the limit of 1 KiB", "Shorten it.")
    return " ".join((label or "").split()) or None


def _size(text: str, what: str) -> int:
    try:
        return len(text.encode())
    except UnicodeEncodeError:
        raise InvalidInput(f"{what} is not valid UTF-8 text", "Convert it to UTF-8 and try again.") from None
