"""The Memory tab: the files, opening into their items."""

from bisect import bisect_right
from collections.abc import Callable
from functools import partial
from itertools import accumulate
from typing import TYPE_CHECKING, ClassVar

from textual.content import Content

from lorelog.cli.browser import guide, prose
from lorelog.cli.browser.pages import SCOPE_NAMES, Pages, title
from lorelog.cli.browser.panes import Document, Row, short_document
from lorelog.cli.browser.prose import BLANK, MUTED, Paragraph, field, text
from lorelog.cli.browser.tab import Tab
from lorelog.cli.changes import describe
from lorelog.cli.terminal import ID_DIGITS, local, plural
from lorelog.engine.events import NOTES
from lorelog.engine.items import Item
from lorelog.outline import Changed, Page
from lorelog.projections.files import NOTES_FILE

if TYPE_CHECKING:
    from lorelog.cli.browser.app import Browser
    from lorelog.history.blaming import Story
    from lorelog.memory import Memory


class MemoryTab(Tab):
    NAME = "Memory"
    KEYS: ClassVar = {
        "x": "delete", "e": "edit", "b": "blame", "a": "confirm", "y": "copy_path", " ": "fold",
        "right": "open", "l": "open", "left": "close", "h": "close",
    }  # fmt: skip
    HINTS = "/ filter · ⏎ open · e edit · x delete · u undo · b blame · y path · t on/off"

    def __init__(self, app: "Browser") -> None:
        super().__init__(app)
        self._pages = Pages(self.reader, ())
        self._starts = [0]  # the row of each page
        self.filtered = ""  # the filter that the rows are the result of
        self._folds: dict[tuple[str, str, str], bool] = {}
        self._shown: tuple[Page, Item | None] | None = None
        self._story: Story | None = None
        self._document: Document | None = None  # of what is shown, kept since a long note is slow to wrap

    def glance(self) -> None:
        pages = self.reader.pages(self.filter, glance=bool(self.filter.strip()))
        if pages or not self.loaded:
            self._take(pages, self.filter)

    def load(self, memory: "Memory") -> Callable[[], None]:
        words = self.filter
        return partial(self._take, memory.pages(words), words)

    def row(self, n: int) -> Row:
        at, line = self._locate(n)
        page, now = self._pages.all[at], self.reader.world.clock()
        if line is not None:
            item, section = self._pages.item(page, line), self._pages.section(page, line)
            mark = text("  ◆ ", prose.MODEL) if prose.is_unconfirmed(item) else Content("    ")
            above = [text(f"  {section}", "$text-primary")] if section else []
            return Row(
                mark + prose.one_line(item.text, self.filtered), text(prose.age(item.at, now, short=True), MUTED), above
            )
        group = _group(page)
        above = [] if at and _group(self._pages.all[at - 1]) == group else [Content(), text(group, f"bold {MUTED}")]
        name = NOTES_FILE if page.name == NOTES else page.name + " (global)" * (page.scope == "global")
        arrow = "  " if not page.count else "▾ " if self._is_open(page) else "▸ "
        return Row(text(arrow, MUTED) + text(name, "bold"), text(f"{page.count:,}", MUTED), above)

    def document(self) -> Document:
        if not self.size:
            self._shown = None
            return guide.no_match(self.filtered) if self.filtered.strip() else guide.BEGIN
        if (selected := self._selected()) != self._shown or not self._document:
            self._shown, self._document = selected, self._describe(*selected)
        return self._document

    def open(self) -> bool:
        if self.size and not (chosen := self._selected())[1] and chosen[0].count and not self._is_open(chosen[0]):
            self.fold()
            return True
        return False

    def close(self) -> None:
        if self.size and self._is_open(self._selected()[0]):
            self.fold()

    def fold(self) -> None:
        if self.size:
            at, _ = self._locate(self.cursor.at)
            page = self._pages.all[at]
            self._folds[self.filtered, page.scope, page.name] = not self._is_open(page)
            self._count_rows()
            self.cursor.at = self._starts[at]
            if self._is_open(page):  # bring its items into sight
                self.cursor.top = max(self.cursor.top, self.cursor.at - self.app.size.height // 4)

    def copy_path(self) -> None:
        if self._shown:
            self.app.copy_to_clipboard(str(self._shown[0].path))
            self.app.say(f"Copied {self._shown[0].path}")

    def blame(self) -> None:
        if self._story and self._shown and self._shown[1] and self._shown[1].id == self._story.id:
            self._story = self._document = None
        elif self._shown and (item := self._shown[1]):
            self.app.later(lambda memory: memory.blame(item.id), self._tell, group="preview")
        else:
            self.app.say("Blame tells the story of one note. Open a file and pick one.")

    def confirm(self) -> None:
        item = self._shown[1] if self._shown else None
        if not (item and item.page == NOTES and prose.is_unconfirmed(item)):
            self.app.say("Only a note that is marked ◆ needs confirming.")
            return

        def work(memory: "Memory") -> str | None:
            if memory.blame(item.id).text != item.text:
                raise Changed
            return memory.accept(item.id).event

        self.app.change(work, f"Confirmed {prose.quoted(item.text)}.")

    def edit(self) -> None:
        if not self._shown:
            return
        page, item = self._shown
        if item is None:
            self.app.edit_file(page)
            return

        def save(memory: "Memory", words: str, anyway: bool) -> str:
            return memory.reword(page, item, words, anyway=anyway)

        self.app.edit_text(f"Edit {item.id[:ID_DIGITS]}", item.text, save, "Saved.")

    def delete(self) -> None:
        if not self._shown:
            return
        page, item = self._shown
        if item is None and page.name == NOTES:
            self.app.say("A MEMORY.md cannot be deleted. Open it and delete single notes, or run `lorelog clear`.")
        elif self.app.agreed(*_question(page, item)):

            def ask_again() -> None:
                if self._shown and _identity(*self._shown) == _identity(page, item):
                    self.app.ask(*_question(*self._shown), changed=True)
                else:
                    self.app.say("It has changed or gone since it was shown. Nothing was deleted.")

            done = f"Deleted {_name(page, item)}."
            self.app.change(lambda memory: memory.discard(page, item), done, changed=ask_again)

    def _describe(self, page: Page, item: Item | None) -> Document:
        name = title(page.scope, page.name)
        if item is None:
            key = page.scope, page.name
            return self._pages.document(key, name, [page]) if page.count else guide.no_notes(page.scope)
        about = [field("By", prose.author(item.author, item.confirmed))]
        about.append(field("Written", f"{prose.age(item.at, self.reader.world.clock())}, {local(item.at)}"))
        about += [field(label, value) for label, value in (("Topic", item.topic), ("Session", item.session)) if value]
        about.append(field("Id", item.id[:ID_DIGITS]))
        if self._story and (self._story.id, self._story.history[-1].event) == (item.id, item.version):
            return short_document(("blame", item.id), f"Blame of {item.id[:ID_DIGITS]}", _blamed(self._story))
        body = list(prose.rendered(item.text))
        return short_document(item.id, name, [*about, BLANK, *body] if len(item.text) > 600 else [*body, BLANK, *about])

    def _tell(self, story: "Story") -> None:
        self._story, self._document = story, None
        self.app.reveal()

    def _take(self, pages: list[Page], words: str) -> None:
        """Show another reading, with the cursor on what it was on, or on what follows if that has gone."""
        was, anew = self._shown, words != self.filtered
        same = [n for n, page in enumerate(pages) if was and _identity(page) == _identity(was[0])]
        stays = same and was and not (anew and words.strip()) and (self.cursor.at > 1 or not words.strip())
        rank = self.reader.rank(pages[same[0]], was[1]) if stays and was and was[1] else None
        self._pages, self._document, self.filtered, self.loaded = Pages(self.reader, pages), None, words, True
        if rank is not None and was:
            self._folds[words, was[0].scope, was[0].name] = True
        self._count_rows()
        if stays:
            page = pages[same[0]]
            self.cursor.follow(self._starts[same[0]] + (0 if rank is None else min(rank + 1, page.count)))
        elif anew and words.strip():
            self.cursor.at, self.cursor.top = 1, 0  # the first match, below its file
        elif not was:
            self.cursor.at = next((row for row, page in zip(self._starts, pages, strict=False) if page.count), 0)
        self.cursor.at = max(min(self.cursor.at, self.size - 1), 0)

    def _count_rows(self) -> None:
        self._starts = [0, *accumulate(1 + page.count * self._is_open(page) for page in self._pages.all)]
        self.size = self._starts[-1] if any(page.count for page in self._pages.all) else 0

    def _is_open(self, page: Page) -> bool:
        key = self.filtered, page.scope, page.name
        if page.name == NOTES and page.picked is None:
            # It begins closed if its notes and their headings could push the journals off the screen.
            return self._folds.setdefault(key, 2 * page.count <= self.app.size.height - 12)
        return self._folds.get(key, page.picked is not None)

    def _locate(self, row: int) -> tuple[int, int | None]:
        """The number of a row's page, and of its item within the page."""
        at = bisect_right(self._starts, row) - 1
        return at, row - self._starts[at] - 1 if row > self._starts[at] else None

    def _selected(self) -> tuple[Page, Item | None]:
        at, line = self._locate(self.cursor.at)
        page = self._pages.all[at]
        return page, None if line is None else self._pages.item(page, line)


def _group(page: Page) -> str:
    return (SCOPE_NAMES[page.scope] if page.name == NOTES else "Journals").upper()


def _identity(page: Page, item: Item | None = None) -> tuple[str, str, str | None]:
    return page.scope, page.name, item.id if item else None


def _name(page: Page, item: Item | None) -> str:
    return prose.quoted(item.text) if item else f"the journal of {page.name} (all {plural(page.stamp[0], 'line')})"


def _question(page: Page, item: Item | None) -> tuple[object, str]:
    return item or (_identity(page), page.stamp), f"Press x again to delete {_name(page, item)}"


def _blamed(story: "Story") -> list[Paragraph]:
    found = [*prose.rendered(story.text or ""), BLANK, field("By", describe(story.actor))]
    found.append(field("Event", f"{story.event[:ID_DIGITS]} {story.type}, {local(story.at)}"))
    found.append(field("Given to", ", ".join(story.served_to) or "no agent session yet"))
    if story.sources:
        found += prose.heading("Drawn from")
        found += [paragraph for source in story.sources for paragraph in prose.cited(source.id, source.text)]
    found += prose.heading("History")
    for step in reversed(story.history):
        line = f"{step.event[:ID_DIGITS]}  {local(step.at)}  {step.type} by {describe(step.actor)}"
        found += [prose.said(line), *prose.changed(step.change), BLANK]
    return found[:-1]
