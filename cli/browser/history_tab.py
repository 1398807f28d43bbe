"""The History tab: events, each with its diff or with the whole memory of its moment."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, ClassVar

from textual.content import Content

from lorelog.cli.browser import guide, prose
from lorelog.cli.browser.pages import BATCH, SCOPE_NAMES, Pages
from lorelog.cli.browser.panes import Document, Row, short_document
from lorelog.cli.browser.prose import MUTED, Paragraph, field, text
from lorelog.cli.browser.tab import Tab
from lorelog.cli.changes import describe, place, remarks
from lorelog.cli.terminal import ID_DIGITS, local, plural
from lorelog.history.browsing import Logged
from lorelog.outline import Entry, Key

if TYPE_CHECKING:
    from lorelog.cli.browser.app import Browser
    from lorelog.memory import Memory


class HistoryTab(Tab):
    NAME = "History"
    KEYS: ClassVar = {"m": "only_models", "v": "switch_view", "r": "revert", "y": "copy_id"}
    HINTS = "/ filter · v diff/memory · m models only · r revert · u undo · y id"

    def __init__(self, app: "Browser") -> None:
        super().__init__(app)
        self._keys: list[Key] = []
        self._batches: dict[int, list[Entry]] = {}
        self._actor: str | None = None
        self._sifted: tuple[str, str | None] = "", None  # what the rows are the result of
        self._whole = False  # whether to show the memory of the moment, and not the diff
        self._shown = self._moment = short_document(None, "", ())
        self._replaying: str | None = None

    @property
    def title(self) -> str:
        return self.NAME + ", by models" * bool(self._actor)

    def glance(self) -> None:
        if not self.loaded:
            self._take(self.reader.timeline(limit=2 * BATCH), ("", None))

    def load(self, memory: "Memory") -> Callable[[], None]:
        sifted = self.filter, self._actor
        return partial(self._take, memory.timeline(sifted[0], actor=sifted[1]), sifted)

    def row(self, n: int) -> Row:
        entry = self._entry(n)
        at = entry.at.astimezone()
        above = [Content(), text(f"{at:%a %Y-%m-%d}".upper(), f"bold {MUTED}")]
        if n and self._entry(n - 1).at.astimezone().date() == at.date():
            above = []
        mark, style = ("◆", prose.MODEL) if entry.actor == "model" else (" ", "$text-primary")
        kind = text(f"{mark} {entry.type} ", style)
        label = text(f"{at:%H:%M} ", MUTED) + kind + (prose.one_line(entry.text) if entry.changed else "")
        return Row(label, text(f"{entry.changed:,}" * (entry.changed > 1), MUTED), above)

    def document(self) -> Document:
        if not self.size:
            return guide.no_events(*self._sifted)
        entry = self._entry(self.cursor.at)
        if not self._whole:
            if self._shown.key != entry.id:
                self._shown = _diff(self.reader.event(entry.id))
            return self._shown
        if self._replaying != entry.id:
            self._replaying = entry.id
            self.app.later(partial(self._replay, entry), partial(setattr, self, "_moment"), group="moment")
        # The moment before stays up meanwhile, so that the page does not blink at each step.
        return self._moment if self._moment.key == ("then", entry.id) else self._moment._replace(title="Replaying…")

    def only_models(self) -> None:
        self._actor = None if self._actor else "model"
        self.app.reload()

    def switch_view(self) -> None:
        self._whole = not self._whole
        self.app.reveal()

    def copy_id(self) -> None:
        if self.size:
            self.app.copy_to_clipboard(id := self._entry(self.cursor.at).id)
            self.app.say(f"Copied {id}")

    def revert(self) -> None:
        if self.size:
            entry = self._entry(self.cursor.at)
            if self.app.agreed(entry.id, f"Press r again to revert {entry.id[:ID_DIGITS]} ({entry.type})"):
                self.app.take_back(lambda memory: memory.revert(entry.id), "Reverted")

    def _replay(self, entry: Entry, memory: "Memory") -> Document:
        """Opens a little above the first item that the event wrote."""
        key, name = ("then", entry.id), f"Memory at {local(entry.at)}, after {entry.id[:ID_DIGITS]}"
        pages, written = memory.pages(at=entry.id), memory.written(entry.id)
        if not pages:
            return short_document(key, name, [prose.said("Nothing was remembered then.")])
        start = before = 0
        for page in pages:
            if written and (page.scope, page.name) == (entry.scope, written[0].page):
                start = max(before + memory.rank(page, written[0]) - 3, 0)
            before += page.count
        marked = {item.id for item in written}
        return Pages(self.reader, pages).document(key, name, pages, marked=marked)._replace(start=start)

    def _take(self, keys: list[Key], sifted: tuple[str, str | None]) -> None:
        was = self._keys[self.cursor.at] if self._keys and sifted == self._sifted else None
        self._keys, self._batches, self._sifted = keys, {}, sifted
        self._shown, self._replaying = self._shown._replace(key=None), None  # a purge changes even the past
        self.size, self.loaded = len(keys), True
        self.cursor.follow(keys.index(was) if was and was in keys else 0)

    def _entry(self, n: int) -> Entry:
        if (start := n - n % BATCH) not in self._batches:
            self._batches[start] = self.reader.entries(self._keys[start : start + BATCH])
        return self._batches[start][n % BATCH]


def _diff(event: Logged) -> Document:
    def block(n: int) -> list[Paragraph]:
        if n == 0:
            about = [field("By", text(describe(event.actor), prose.MODEL * (event.actor.kind == "model")))]
            about += [field("At", local(event.at)), field("Changed", plural(event.changed, "item"))]
            return about + [field("", text(remark, MUTED)) for remark in remarks(event)]
        if n > len(event.changes):
            return [*prose.heading("Raw answer"), prose.said(event.detail or "")]
        here, before = (place(event.changes[at].page, event.changes[at].topic) for at in (n - 1, max(n - 2, 0)))
        return (prose.heading(here) if n == 1 or here != before else []) + prose.changed(event.changes[n - 1])

    name = f"{SCOPE_NAMES[event.scope]} › {event.type} {event.id[:ID_DIGITS]}"
    return Document(event.id, name, 1 + len(event.changes) + bool(event.detail), block)
