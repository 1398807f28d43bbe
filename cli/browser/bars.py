"""The window's top and bottom lines."""

from collections.abc import Hashable, Sequence
from itertools import accumulate
from typing import NamedTuple

from textual.content import Content

from lorelog.cli.browser.prose import ADDED, CODE, MODEL, MUTED, text
from lorelog.cli.browser.review_tab import ReviewTab
from lorelog.cli.browser.tab import Tab

NARROW = 80  # columns: with fewer, one pane at a time


class Pulse(NamedTuple):
    """Enough of the store's state to tell that it has changed, and what the top line says of it."""

    position: Hashable = None
    waiting: int = 0
    agent: str = ""
    enabled: bool = True


def top(tabs: Sequence[Tab], current: Tab, pulse: Pulse, project: str, width: int) -> tuple[Content, list[int]]:
    """The line, and the columns at which the title and each tab end."""
    parts = [text(" Lorelog  " if width >= NARROW else " ", "bold")]
    for n, tab in enumerate(tabs, 1):
        count = f"({pulse.waiting:,}) " if pulse.waiting and isinstance(tab, ReviewTab) else ""
        style = "bold $text on $primary" if tab is current else MODEL if count else MUTED
        parts.append(text(f" {n} {tab.NAME} {count}", style))
    ends = [*accumulate(part.cell_length for part in parts)]
    switch = text("on", ADDED) if pulse.enabled else text("off", MODEL)
    name, state, room = text(project, MUTED), text(f"{pulse.agent or 'agents'}: ", MUTED) + switch, width - ends[-1] - 1
    options = [name + "  " + state, state] if pulse.agent or not pulse.enabled else [name]
    right = next((option for option in options if option.cell_length < room), Content())
    return Content.assemble(*parts, right.pad_left(room - right.cell_length)), ends


def typed(words: str, room: int) -> Content:
    """The end of a filter, with a cursor."""
    return Content.assemble((" / ", f"bold {CODE}"), text(words[4 - room :]), (" ", "reverse"))


def hints(wanted: list[str], room: int) -> Content:
    """As many as fit, each given as "key action"."""
    always = ["? keys", "q quit"]
    while wanted and len("   ".join(wanted + always)) > room:
        wanted = wanted[:-1]
    pairs = (hint.partition(" ") for hint in wanted + always)
    return " " + Content("   ").join(text(key, f"bold {CODE}") + text(f" {does}", MUTED) for key, _, does in pairs)
