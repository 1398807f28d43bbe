"""Blocks gathered under their headings, which give them a topic and, in a journal, a time and a session."""

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct

from lorelog.engine.events import NOTES
from lorelog.engine.items import MAX_LABEL_BYTES, Item
from lorelog.projections.files import is_day
from lorelog.projections.markdown import NO_TOPIC, SESSION_START, heading, title
from lorelog.projections.parsing import Block, own_blocks, unescape


class Section(Struct, gc=False):
    """The blocks under one heading. `minute` is a journal entry's time of day."""

    blocks: list[Block]
    topic: str | None = None
    session: str | None = None
    minute: int | None = None

    @property
    def name(self) -> tuple[str | None, str | None, int | None]:
        return self.topic, self.session, self.minute


def sections(blocks: Sequence[Block], *, titled: bool = True) -> list[Section]:
    """The sections of anyone's Markdown. Nested headings make one topic, and an empty one's words are a block.

    If it may be `titled`, a lone top heading is no part of the topics below it.
    """
    headings = [block for block in blocks if block.level]
    has_title = titled and [block.level == 1 for block in headings] == [True] + [False] * (len(headings) - 1)
    found = []
    for path, under in _under_headings(blocks, headings[0] if has_title else None):
        words = [block.text for block in path]
        if not under:
            under = [Block(words.pop(), path[-1].line)]
        found.append(_fitted(Section(under, " / ".join(words) or None)))
    return found


def own_sections(text: str, page: str, base: Sequence[Item] = ()) -> list[Section]:
    """The sections of a page's file, which was rendered from `base` if that is known."""
    blocks = _without_title(own_blocks(text, (item.text for item in base)), page)
    for block in blocks:
        if block.level == 1:
            block.level = 2  # or it would rename every topic below it
    found = []
    for path, under in _under_headings(blocks):
        section = _named(path[0].text, page) if path else Section([])
        words = filter(None, (section.topic, *(unescape(block.text) for block in path[1:])))
        section.topic = " / ".join(words) or None
        if not under and section.topic and all(section.topic != item.topic for item in base):
            under = [Block(section.topic, path[-1].line)]
        if under:
            section.blocks = under
            found.append(_fitted(section))
    return found


def section_of(item: Item) -> Section:
    """The section that an item is rendered in, as reading its heading gives it back."""
    return _named(heading(item), item.page)


def split_time(text: str) -> tuple[int | None, str]:
    """The minute of the day that a heading starts with, if any, and the rest of it."""
    if time := re.match(r"([01]?[0-9]|2[0-3]):([0-5][0-9])(?: |$)", text):
        return int(time[1]) * 60 + int(time[2]), text[time.end() :]
    return None, text


def _without_title(blocks: list[Block], page: str) -> list[Block]:
    """Our own title says nothing. One that was typed in its place is kept as a block."""
    first = next((block for block in blocks if block.level), None)
    ours = next((block for block in blocks if block.level == 1 and _is_title(block.text, page)), None)
    if first and first.level == 1 and not ours:
        first.level = 0
    return [block for block in blocks if block is not ours]


def _is_title(text: str, page: str) -> bool:
    """A journal whose file was renamed or copied still has the other day at its top."""
    return f"# {text}\n" == title(page) if page == NOTES else is_day(text)


def _under_headings(blocks: Sequence[Block], title: Block | None = None) -> Iterator[tuple[list[Block], list[Block]]]:
    """Each path of headings with its blocks. One with none is left out if a deeper heading carries its words."""
    path: list[Block] = []
    under: list[Block] = []
    for block in blocks:
        if not block.level:
            under.append(block)
            continue
        above = [outer for outer in path if outer.level < block.level and outer is not title]
        if under or (path and not (above and above[-1] is path[-1])):
            yield path, under
        path, under = [*above, block], []
    if path or under:
        yield path, under


def _named(text: str, page: str) -> Section:
    if page == NOTES:
        return Section([], None if text == NO_TOPIC else unescape(text))
    (minute, text), session = split_time(text), None
    if SESSION_START in text and text.endswith(")"):
        text, _, session = text[:-1].rpartition(SESSION_START)
    return Section([], unescape(text.strip()) or None, unescape((session or "").strip()) or None, minute)


def _fitted(section: Section) -> Section:
    """A heading too long to be a topic, such as a paragraph with a rule under it, is a block like any other."""
    if section.topic and len(section.topic.encode()) > MAX_LABEL_BYTES:
        if section.blocks[0].text != section.topic:
            section.blocks.insert(0, Block(section.topic, section.blocks[0].line))
        section.topic = None
    return section
