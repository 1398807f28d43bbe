"""The list and the preview. Each asks only for the rows that are on the screen, so their number costs nothing."""

import re
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from textual import events
from textual.content import Content
from textual.filter import ANSIToTruecolor, LineFilter
from textual.message import Message
from textual.widget import Widget

from lorelog.cli.browser.prose import MUTED, Paragraph, text

_MATCH = "bold underline on $warning 30%"


class Row(NamedTuple):
    """`headings` are lines above it that the cursor passes over."""

    label: Content
    aside: Content
    headings: Sequence[Content] = ()


class Document(NamedTuple):
    """Blocks of paragraphs, made when they are asked for. It keeps its scroll position while `key` stays the same."""

    key: Hashable
    title: str
    size: int
    block: Callable[[int], Sequence[Paragraph]]
    start: int = 0


def short_document(key: Hashable, title: str, paragraphs: Sequence[Paragraph]) -> Document:
    return Document(key, title, 1, lambda _: paragraphs)


@dataclass
class Cursor:
    at: int = 0
    top: int = 0  # the first row on the screen

    def follow(self, row: int) -> None:
        """Its row has a new number. Leave it where it is on the screen, unless that would hide what came above."""
        self.at, self.top = row, self.top and max(self.top + row - self.at, 0)


class Lines(Widget):
    """Shows lines that were made beforehand, so that drawing never reads the store."""

    DEFAULT_CSS = "Lines { height: 1; text-wrap: nowrap; text-overflow: clip; }"
    _lines = Content()

    class Pointed(Message):
        """A click on a line, or with `scroll` a turn of the wheel."""

        def __init__(self, pane: "Lines", line: int = 0, scroll: int = 0) -> None:
            super().__init__()
            self.pane, self.line, self.scroll = pane, line, scroll

    def on_mount(self) -> None:
        self.auto_links = False

    def get_line_filters(self) -> Sequence[LineFilter]:
        """There are no links or ANSI colours here, and looking for them takes a tenth of a frame."""
        return [each for each in super().get_line_filters() if not isinstance(each, ANSIToTruecolor)]

    def show(self, lines: Sequence[Content], words: Sequence[str] = ()) -> None:
        joined = Content("\n").join(lines)
        if words:
            joined = joined.highlight_regex(_finder(words), style=_MATCH)
        if not joined.is_same(self._lines):
            self._lines = joined
            self.refresh()

    def render(self) -> Content:
        return self._lines

    def on_click(self, event: events.Click) -> None:
        if offset := event.get_content_offset(self):
            self.post_message(self.Pointed(self, offset.y if self.size.height > 1 else offset.x))

    def on_mouse_scroll_down(self) -> None:
        self.post_message(self.Pointed(self, scroll=1))

    def on_mouse_scroll_up(self) -> None:
        self.post_message(self.Pointed(self, scroll=-1))


class Pane(Lines):
    """Lines in a frame."""

    _labels = ("", "")

    def label(self, title: str, position: str) -> None:
        if self._labels != (title, position):
            self._labels = title, position
            self.border_title, self.border_subtitle = text(title), text(position)


class Listing(Pane):
    ALLOW_SELECT = False
    rows: Sequence[int | None] = ()  # the row on each line

    def draw(
        self, size: int, row: Callable[[int], Row], cursor: Cursor, room: tuple[int, int], words: list[str]
    ) -> None:
        width, height = room
        made: dict[int, Row] = {}

        def tall(n: int) -> int:
            return 1 + len((made.get(n) or made.setdefault(n, row(n))).headings)

        def first_to_fit(last: int, bound: int) -> int:
            first, used = last, tall(last)
            while first > bound and (used := used + tall(first - 1)) <= height:
                first -= 1
            return first

        cursor.top = first_to_fit(cursor.at, min(cursor.top, cursor.at))
        if cursor.top and cursor.top + height > size:  # leave no room unused below the last row
            cursor.top = min(cursor.top, first_to_fit(size - 1, 0))
        lines: list[tuple[Content, int | None]] = []
        for n in range(cursor.top, size):
            if len(lines) >= height:
                break
            label, aside, headings = made.get(n) or row(n)
            line = Content.assemble(
                ("▌", "$primary") if n == cursor.at else " ",
                label.truncate(max(width - aside.cell_length - 3, 1), ellipsis=True, pad=True), " ", aside, " ",
            )  # fmt: skip
            lines += [(" " + each.truncate(width - 1, ellipsis=True), None) for each in headings if each or lines]
            lines.append((line.stylize_before("on $primary 30%") if n == cursor.at else line, n))
        self.rows = [n for _, n in lines]
        self.show([line for line, _ in lines[:height]], words)


class Preview(Pane):
    """Its position is a block and a line within it, since the height of what lies before is never worked out."""

    _document = short_document(None, "", ())
    _position = (0, 0)
    _room = (1, 1)
    _words: Sequence[str] = ()

    def __init__(self) -> None:
        super().__init__()
        self._wrapped: dict[int, list[Content]] = {}

    def draw(self, document: Document, room: tuple[int, int], words: list[str]) -> None:
        fresh = document.key != self._document.key or words != self._words
        if document is not self._document or room != self._room:
            self._document, self._room, self._wrapped = document, room, {}
        self._words = words
        if fresh:
            self._position = document.start, self._first_match(document.start)
        self._position = min(self._position[0], document.size - 1), self._position[1]
        lines = list(islice(self._from(*self._position), room[1] + 1))
        if len(lines) < room[1] and self._position != (0, 0):
            self.move(len(lines) - room[1])
            lines = list(islice(self._from(*self._position), room[1] + 1))
        self.show(lines[: room[1]], words)
        self.label(document.title, " ".join(["↑"] * (self._position != (0, 0)) + ["↓ more"] * (len(lines) > room[1])))

    def move(self, lines: int) -> None:
        block, line = self._position[0], self._position[1] + lines
        while line < 0 < block:
            block -= 1
            line += len(self._block(block))
        while block < self._document.size - 1 and line >= len(self._block(block)):
            line -= len(self._block(block))
            block += 1
        self._position = block, min(max(line, 0), len(self._block(block)))

    def jump(self, *, end: bool) -> None:
        last = self._document.size - 1
        self._position = (last, len(self._block(last))) if end else (0, 0)

    def _first_match(self, block: int) -> int:
        if not self._words:
            return 0
        finds = _finder(self._words).search
        line = next((n for n, line in enumerate(self._block(block)) if finds(line.plain)), 0)
        return line - self._room[1] // 3 if line >= self._room[1] else 0

    def _from(self, block: int, line: int) -> Iterator[Content]:
        for n in range(block, self._document.size):
            yield from self._block(n)[line if n == block else 0 :]

    def _block(self, n: int) -> list[Content]:
        if n not in self._wrapped:
            if len(self._wrapped) > 500:
                self._wrapped.clear()
            lines = [line for paragraph in self._document.block(n) for line in _wrap(paragraph, self._room[0])]
            self._wrapped[n] = lines[1:] if n == 0 and lines and not lines[0] else lines
        return self._wrapped[n]


def _wrap(paragraph: Paragraph, width: int) -> Iterator[Content]:
    body, lead = paragraph
    room = max(width - lead.cell_length, 4)
    hanging = text(re.sub("[^│]", " ", lead.plain), MUTED)
    for line in [body] if body.cell_length <= room and "\n" not in body.plain else body.wrap(room):
        yield lead + line
        lead = hanging


def _finder(words: Sequence[str]) -> re.Pattern[str]:
    return re.compile("|".join(map(re.escape, words)), re.IGNORECASE)
