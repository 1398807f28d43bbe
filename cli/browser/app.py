"""The browser's window: its keys, its layout, and keeping up with other processes."""

from collections.abc import Callable
from pathlib import PurePath
from typing import TYPE_CHECKING

from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.content import Content

from lorelog.cli.browser import bars, guide
from lorelog.cli.browser.bars import NARROW, Pulse
from lorelog.cli.browser.desk import Desk
from lorelog.cli.browser.history_tab import HistoryTab
from lorelog.cli.browser.memory_tab import MemoryTab
from lorelog.cli.browser.panes import Lines, Listing, Preview
from lorelog.cli.browser.prose import MODEL, inline
from lorelog.cli.browser.review_tab import ReviewTab
from lorelog.cli.browser.tab import Tab
from lorelog.cli.terminal import ID_DIGITS
from lorelog.engine.errors import Busy, LorelogError, NotFound
from lorelog.engine.identity import identify
from lorelog.outline import Changed
from lorelog.workspace import Workspace

if TYPE_CHECKING:
    from lorelog.memory import Memory

POLL_SECONDS = 0.4
MAX_FILTER = 200

_STEPS = {"up": -1, "k": -1, "down": 1, "j": 1, "pageup": -10, "pagedown": 10}
_ENDS = {"home": False, "g": False, "end": True, "G": True}


def _pulse(memory: "Memory") -> Pulse:
    position, waiting = memory.position()
    session = memory.agent_session()
    agent = f"{session.host or 'agent'} {session.id[:ID_DIGITS]}" if session else ""
    return Pulse(position, waiting, agent, memory.decide(session, named=True).enabled)


class Browser(Desk):
    """Every key comes to `on_key` and nothing takes the focus, so keys that are typed ahead keep their order."""

    TITLE = "Lorelog"
    ENABLE_COMMAND_PALETTE = False
    CSS = """
    Horizontal { height: 1fr; }
    Pane { height: 1fr; border: round $foreground 25%; border-title-color: $text-muted;
           border-subtitle-color: $text-muted; }
    Pane.active { border: round $primary; border-title-color: $text-primary; border-title-style: bold; }
    Preview { width: 1fr; padding: 0 1; }
    """

    def __init__(self, opened: Workspace, *, poll: float = POLL_SECONDS) -> None:
        super().__init__(opened)
        self.tabs: list[Tab] = [MemoryTab(self), HistoryTab(self), ReviewTab(self)]
        self.tab = self.tabs[0]
        self._top, self._listing, self._preview, self._bottom = Lines(), Listing(), Preview(), Lines()
        identity = identify(self.reader.path).identity
        self._project = PurePath(identity).name if PurePath(identity).is_absolute() else identity
        self._poll_seconds, self._pulse = poll, Pulse()
        self._typing = self._reading = self._zoomed = self._helping = self._behind = False
        self._message = Content()
        self._asked: tuple[str, object] | None = None  # the key that has been pressed once, and for what
        self.key = ""
        self._tab_ends: list[int] = []

    def compose(self) -> ComposeResult:
        yield self._top
        yield Horizontal(self._listing, self._preview)
        yield self._bottom

    def on_mount(self) -> None:
        self._attempt(self.tab.glance)
        self.set_timer(self._poll_seconds, self.poll)

    def on_resize(self) -> None:
        self.call_next(self.draw)

    def on_key(self, event: events.Key) -> None:
        if len(self.screen_stack) > 1 or event.key == "ctrl+q":
            return
        event.prevent_default()
        key = event.character if event.is_printable and event.character else event.key
        cancels = self._asked and key == "escape"
        self.key, self._message = key, Content()
        if self._asked and self._asked[0] != key:
            self._asked = None
        self._attempt(lambda: None if cancels or (self._typing and self._type(key)) else self._press(key))

    def on_paste(self, event: events.Paste) -> None:
        if self._typing and len(self.screen_stack) == 1:
            self._attempt(lambda: self._filter(self.tab.filter + " ".join(event.text.split())))

    def on_text_selected(self) -> None:
        if selected := self.screen.get_selected_text():
            self.copy_to_clipboard(selected)

    def on_lines_pointed(self, event: Lines.Pointed) -> None:
        self._asked, self._message = None, Content()
        self._attempt(lambda: self._point(event))

    def poll(self) -> None:
        """Look for other processes' writes, and again a moment after each look."""

        def take(pulse: Pulse) -> bool:
            self.set_timer(self._poll_seconds, self.poll)
            before, self._pulse = self._pulse, pulse
            if self._behind or pulse.position != before.position:
                self.reload()
            return pulse != before

        def failed(error: LorelogError) -> None:
            self.set_timer(self._poll_seconds, self.poll)
            self._fall_behind(error)

        self.later(_pulse, take, group="poll", failed=failed)

    def reload(self, then: Callable[[], None] | None = None) -> None:
        def show(take: Callable[[], None]) -> None:
            take()
            if then:
                self.draw()
                then()

        self._behind = False
        self.later(self.tab.load, show, group=None if then else "load", failed=self._fall_behind)

    def say(self, message: str, style: str = "") -> None:
        line = " ".join(message.split())
        self._message = inline(line).stylize_before(style) if style else inline(line)

    def ask(self, subject: object, question: str, *, changed: bool = False) -> None:
        self._asked = self.key, subject
        self.say("It has changed since it was shown. " * changed + question, f"bold {MODEL}")

    def agreed(self, subject: object, question: str) -> bool:
        """Whether this key has now been pressed twice for the very same thing. If not, ask for that."""
        asked, self._asked = self._asked, None
        if asked != (self.key, subject):
            self.ask(subject, question, changed=asked is not None)
        return asked == (self.key, subject)

    def reveal(self) -> None:
        """Bring up the preview, where there is no room for it beside the list."""
        self._reading |= self.size.width < NARROW

    def draw(self) -> None:
        self._attempt(lambda: None)

    def _attempt(self, action: Callable[[], object]) -> None:
        """Act, then draw. If the store cannot be read just now, the panes stay as they are until the next poll."""
        try:
            action()
            self._draw_panes()
        except LorelogError as error:
            self._fall_behind(error)
        self._draw_bars()

    def _fall_behind(self, error: LorelogError) -> None:
        if isinstance(error, Busy | Changed):
            self._behind = True
        else:
            self.complain(error)

    def _press(self, key: str) -> None:
        tab = self.tab
        if key in _STEPS or key in _ENDS:
            self._move(key)
        elif key in ("q", "ctrl+c"):
            self.exit()
        elif key == "?" or self._helping:
            self._helping = not self._helping
        elif key == "escape" or (key in ("left", "h") and self._reading):
            self._step_back()
        elif key == "enter":
            self._reading = bool(tab.size) and not self._reading and not tab.open()
        elif key in ("/", "i"):
            self._typing, self._reading, self._zoomed = True, False, False
        elif key == "backspace":
            self._filter("")
        elif key == "ctrl+f":
            self._zoomed = not self._zoomed
        elif key in ("tab", "shift+tab"):
            self._switch((self.tabs.index(tab) + (1 if key == "tab" else -1)) % len(self.tabs))
        elif key in ("1", "2", "3"):
            self._switch(int(key) - 1)
        elif key == "u":
            self.undo()
        elif key == "t":
            self.later(_toggle, self._toggled)
        elif key in tab.KEYS:
            getattr(tab, tab.KEYS[key])()

    def _type(self, key: str) -> bool:
        """Edit the filter, if the key is one that does."""
        words = self.tab.filter
        edits = {"backspace": words[:-1], "ctrl+w": words[: words.rstrip().rfind(" ") + 1], "ctrl+u": "", "escape": ""}
        self._typing = key not in ("enter", "escape")
        if len(key) == 1 or key in edits:
            self._filter(edits.get(key, words + key))
        return len(key) == 1 or key in edits or key == "enter"

    def _filter(self, words: str) -> None:
        if (words := words[:MAX_FILTER]) != self.tab.filter:
            self.tab.filter = words
            self.call_after_refresh(self.reload)
            self.tab.glance()

    def _move(self, key: str) -> None:
        cursor, last = self.tab.cursor, max(self.tab.size - 1, 0)
        if not (self._reading or self._zoomed or self._helping or not self.tab.size):
            cursor.at = last * _ENDS[key] if key in _ENDS else min(max(cursor.at + _STEPS[key], 0), last)
        elif key in _ENDS:
            self._preview.jump(end=_ENDS[key])
        else:
            self._preview.move(_STEPS[key])

    def _step_back(self) -> None:
        if self._reading or self._zoomed:
            self._reading = self._zoomed = False
        elif self.tab.filter:
            self._filter("")
        else:
            self.exit()

    def _switch(self, number: int) -> None:
        self.tab = self.tabs[number]
        self._typing = self._reading = self._zoomed = self._helping = False
        self.reload()
        if not self.tab.loaded:
            self.tab.glance()

    def _point(self, event: Lines.Pointed) -> None:
        tab, rows = self.tab, self._listing.rows
        if event.pane is self._preview:
            self._preview.move(3 * event.scroll)
        elif event.pane is self._top and not event.scroll:
            if 0 < (number := sum(event.line >= end for end in self._tab_ends)) <= len(self.tabs):
                self._switch(number - 1)
        elif event.pane is self._listing and event.scroll:
            tab.cursor.at = max(min(tab.cursor.at + event.scroll, tab.size - 1), 0)
        elif event.pane is self._listing and event.line < len(rows) and (row := rows[event.line]) is not None:
            again, tab.cursor.at, self._reading = row == tab.cursor.at, min(row, tab.size - 1), False
            if again:
                self._press("enter")

    def _toggled(self, pulse: Pulse) -> None:
        self._pulse = pulse._replace(position=self._pulse.position)
        self.say(f"Memory is {'on' if pulse.enabled else 'off'} for {pulse.agent}.")

    def _draw_panes(self) -> None:
        tab, (width, height) = self.tab, self.size
        alone = self._helping or self._zoomed or not tab.size or (width < NARROW and self._reading)
        left = 0 if alone else width if width < NARROW else min(max(width * 2 // 5, 36), 72)
        rows, words = max(height - 3 - len(self._bottom_lines()), 1), tab.filter.split()
        document = guide.keys() if self._helping else tab.document()
        if left:
            self._listing.draw(tab.size, tab.row, tab.cursor, (left - 2, rows), words)
            self._listing.label(tab.title + f" / {tab.filter}" * bool(words), f"{tab.cursor.at + 1:,} of {tab.size:,}")
            self._listing.styles.width = left
        if left < width:
            self._preview.draw(document, (width - left - 4, rows), words if tab.size and not self._helping else [])
        self._listing.display, self._preview.display = bool(left), left < width
        self._listing.set_class(not self._reading, "active")
        self._preview.set_class(self._reading or alone, "active")

    def _draw_bars(self) -> None:
        line, self._tab_ends = bars.top(self.tabs, self.tab, self._pulse, self._project, self.size.width)
        self._top.show([line])
        lines = self._bottom_lines()
        self._bottom.styles.height = len(lines)
        self._bottom.show(lines)

    def _bottom_lines(self) -> list[Content]:
        room = max(self.size.width - 2, 10)
        if self._message:
            return [" " + line for line in self._message.wrap(room)[:3]]
        if self._typing:
            return [bars.typed(self.tab.filter, room)]
        back = ["Esc back", "↑↓ scroll"] if self._reading or self._zoomed or self._helping else []
        return [bars.hints(back if self._helping else back + self.tab.HINTS.split(" · "), room)]


def _toggle(memory: "Memory") -> Pulse:
    if not memory.agent_session():
        raise NotFound("No agent session is running in this project", "`lorelog inspect` shows whether the hooks run.")
    memory.toggle(not _pulse(memory).enabled)
    return _pulse(memory)
