"""The browser's work on the store. Whatever could wait or take long is done on one thread, in the order asked."""

import asyncio
import traceback
from abc import abstractmethod
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar, cast

from msgspec.structs import replace
from textual.app import App

from lorelog.cli.browser.prose import quoted
from lorelog.cli.changes import describe
from lorelog.cli.terminal import plural, safe
from lorelog.engine.errors import LorelogError
from lorelog.engine.events import NOTES
from lorelog.outline import Changed, Outline, Page
from lorelog.workspace import Workspace

if TYPE_CHECKING:
    from lorelog.cli.browser.editor import Editor
    from lorelog.history.reverting import Reverted
    from lorelog.memory import Memory

_T = TypeVar("_T")
_KEY_PATIENCE, _WORK_PATIENCE = 0.05, 5  # seconds to wait for another process's lock


class Desk(App[None]):
    """`reader` is for key presses, and gives up at once where `memory` would wait. They share no lock."""

    def __init__(self, opened: Workspace) -> None:
        super().__init__()
        self._notices: list[str] = []
        self._world = replace(opened.world, notify=self._notices.append, progress=lambda *_: None)
        hurried = replace(self._world, patience=_KEY_PATIENCE, hurried=True)
        self.reader = Outline.open(opened.path, opened.home, actor=opened.actor, world=hurried)
        self._thread = ThreadPoolExecutor(1)
        self._own: list[str] = []  # the events written from here

    @cached_property
    def memory(self) -> "Memory":
        from lorelog.memory import Memory

        world = replace(self._world, patience=_WORK_PATIENCE)
        return Memory.open(self.reader.path, self.reader.home, actor=self.reader.actor, world=world)

    @abstractmethod
    def say(self, message: str, style: str = "") -> None: ...

    @abstractmethod
    def draw(self) -> None: ...

    @abstractmethod
    def reload(self, then: Callable[[], None] | None = None) -> None: ...

    def _fatal_error(self) -> None:
        """Textual's own report shows local variables, which hold notes, and people paste such reports in public."""
        from rich.text import Text

        self.panic(Text(safe(traceback.format_exc())))

    def on_unmount(self) -> None:
        self.reader.close()
        if "memory" in vars(self):
            self._thread.submit(self.memory.close)
        self._thread.shutdown(wait=False)

    def later(
        self,
        work: Callable[["Memory"], _T],
        then: Callable[[_T], object],
        *,
        group: str | None = None,
        failed: Callable[[LorelogError], object] | None = None,
    ) -> None:
        """Do `work` in the background. Later work of the same `group` takes its place; other work outlasts a quit."""
        pending = None if group else self._thread.submit(lambda: work(self.memory))

        async def finish() -> None:
            try:
                done = asyncio.wrap_future(pending or self._thread.submit(lambda: work(self.memory)))
                redraw = then(await (asyncio.shield(done) if pending else done)) is not False
            except LorelogError as error:
                redraw = (failed or self.complain)(error) is not False
            if self._notices:
                self.say(" ".join(self._notices), "$text-warning")
                self._notices.clear()
            elif not redraw:
                return
            self.draw()

        self.run_worker(cast("Callable[[], None]", finish), group=group or "default", exclusive=bool(group))

    def complain(self, error: LorelogError) -> None:
        self.say(str(error), "$text-error")

    def change(
        self, work: Callable[["Memory"], str | None], done: str, *, changed: Callable[[], None] | None = None
    ) -> None:
        """Write, where `work` returns its event. `changed` is called, on a fresh screen, if it met something new."""

        def saved(event: str | None) -> None:
            self._report(done + " `u` undoes it." * bool(event))

        def failed(error: LorelogError) -> None:
            self.reload(changed) if changed and isinstance(error, Changed) else self.complain(error)

        self.later(lambda memory: self._noted(work(memory)), saved, failed=failed)

    def take_back(self, work: Callable[["Memory"], "Reverted"], verb: str) -> None:
        def report(done: "Reverted") -> None:
            event, first = done.reverts[0], done.changes[0]
            what = quoted(first.text or first.was) if done.changed == 1 else plural(done.changed, "change")
            left = f" Left {plural(len(done.left), 'item')}: {done.left[0].reason}." if done.left else ""
            self._report(f"{verb} {event.type} by {describe(event.actor)}: {what}.{left}")

        def noted(memory: "Memory") -> "Reverted":
            done = work(memory)
            if verb != "Undid":
                self._noted(done.events[-1])
            return done

        self.later(noted, report)

    def undo(self) -> None:
        """What was done here comes first, even if an agent has written since."""

        def work(memory: "Memory") -> "Reverted":
            own = self._own.pop() if self._own else None
            if own and own not in [event.id for event in memory.undo(dry_run=True).reverts]:
                return memory.revert(own)
            return memory.undo()

        self.take_back(work, "Undid")

    def edit_text(
        self,
        title: str,
        words: str,
        save: Callable[["Memory", str, bool], str | None],
        done: str,
        *,
        always: bool = False,
    ) -> None:
        """`save` is told whether the user was warned of a change. The same words are saved only if `always`."""
        from lorelog.cli.browser.editor import Editor

        def submit(editor: "Editor", edited: str) -> None:
            def saved(_: object) -> None:
                if editor.is_active:
                    editor.dismiss()
                self._report(f"{done} `u` undoes it.")

            def refused(error: LorelogError) -> None:
                message = str(error)
                if isinstance(error, Changed):
                    then = "It has been deleted. Copy your text" if editor.warned else "Ctrl+S again saves yours anyway"
                    message, editor.warned = f"It has changed since you began. {then}.", True
                editor.refuse(message)

            if edited == words and not always:
                editor.dismiss()
            else:
                self.later(lambda memory: self._noted(save(memory, edited, editor.warned)), saved, failed=refused)

        self.push_screen(Editor(title, words, submit))

    def edit_file(self, page: Page) -> None:
        from textual.app import SuspendNotSupported

        try:
            with self.suspend():
                outcome = self._thread.submit(
                    lambda: self.memory.edit(None if page.name == NOTES else page.name, scope=page.scope)
                )
                outcome.exception()  # raised within, it would leave the screen suspended
        except SuspendNotSupported:
            self.say(f"An editor cannot be opened from here. The file is {safe(str(page.path))}")
            return
        self._own += [event.id for event in outcome.result()]
        changes = sum(event.changed for event in outcome.result())
        self._report(f"Took in {plural(changes, 'change')}." if changes else "Nothing was changed.")

    def _noted(self, event: str | None) -> str | None:
        self._own += [event] if event else []
        return event

    def _report(self, message: str) -> None:
        self.say(message)
        self.reload()
