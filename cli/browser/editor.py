"""Editing one note. The text stays on the screen until it is saved, so a refusal loses nothing."""

from collections.abc import Callable
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import ModalScreen
from textual.widgets import Static, TextArea

from lorelog.cli.browser.prose import MUTED, REMOVED, text
from lorelog.cli.terminal import safe


class Editor(ModalScreen[None]):
    DEFAULT_CSS = """
    Editor { align: center middle; background: $background 70%; }
    Editor TextArea, Editor TextArea:focus { height: 50%; min-height: 5; border: round $primary; }
    Editor > * { width: 90%; max-width: 100; }
    Editor Static { padding: 0 2; background: $surface; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+s", "save", priority=True),
        Binding("escape", "dismiss", priority=True),
    ]

    def __init__(self, title: str, words: str, save: Callable[["Editor", str], None]) -> None:
        super().__init__()
        self._save = save
        # Control characters are edited spelled out, as they are shown everywhere else.
        self._spelled = {safe(letter): letter for letter in set(words) if safe(letter) != letter}
        self._area = TextArea(safe(words), highlight_cursor_line=False)
        self._area.border_title = text(title)
        self._hint = Static(text("Ctrl+S save · Esc cancel", MUTED))
        self.saving = self.warned = False

    def compose(self) -> ComposeResult:
        yield self._area
        yield self._hint

    def on_mount(self) -> None:
        self._area.move_cursor(self._area.document.end)

    def action_save(self) -> None:
        words = self._area.text
        for spelled, letter in self._spelled.items():
            words = words.replace(spelled, letter)
        if not self.saving:
            self.saving = True
            self._save(self, words)

    def refuse(self, message: str) -> None:
        self.saving = False
        self._hint.update(text(message, REMOVED))
