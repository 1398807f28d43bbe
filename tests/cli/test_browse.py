"""The browser, by key presses, judged by what is on its screen and in the store."""

import asyncio
import functools
import threading
from datetime import UTC, datetime

import pytest
from stores import import_lines, texts
from textual.worker import WorkerFailed

from lorelog import Actor, Memory, sessions
from lorelog.cli.browser.app import Browser
from lorelog.outline import Outline

BOT = Actor("model", "mcp", "claude", "opus", "session-one")


def driven(test):
    @functools.wraps(test)
    def run(*args, **fixtures):
        asyncio.run(test(*args, **fixtures))

    return run


class Window:
    """It looks for others' writes only when it is told to, so that a test decides what has been shown."""

    def __init__(self, memory, size=(120, 30), poll=3600):
        self.app = Browser(memory, poll=poll)
        self._running = self.app.run_test(size=size)

    async def __aenter__(self):
        self.pilot = await self._running.__aenter__()
        return await self.settle()

    async def __aexit__(self, *error):
        await self._running.__aexit__(None, None, None)

    async def settle(self):
        await self.pilot.pause()
        while self.app.workers:
            await self.pilot.pause(0.01)
        await self.pilot.pause()
        return self

    async def press(self, *keys):
        await self.pilot.press(*keys)
        return (await self.settle()).text

    async def look(self):
        self.app.poll()
        return (await self.settle()).text

    async def shows(self, words):
        async with asyncio.timeout(20):
            while words not in self.text:
                await self.pilot.pause(0.02)

    @property
    def text(self):
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    @property
    def row(self):
        """The row at the cursor."""
        return next(line for line in self.text.split("\n") if "▌" in line).split("│")[1]


@pytest.fixture
def filled(memory, clock):
    memory.remember("Answer briefly", scope="global")
    memory.remember("Migrations run with `make migrate`", topic="Database")
    memory.acting_as(BOT).remember("Staging is reset on Sundays", topic="Database")
    days = {"2026-12-30": "Chose Postgres locks", "2026-12-31": "Fixed the flaky test"}
    lines = [(day, text + more) for day, text in days.items() for more in ("", " again")]
    import_lines(memory, *({"text": text, "session": "s1", "at": f"{day}T10:00:00Z"} for day, text in lines))
    clock.advance(days=3)
    return memory


TO_NOTE, TO_JOURNAL = "jjj", "jjjjj"


@driven
async def test_global_project_and_newest_journals_open_into_notes_with_author_and_age(filled):
    async with Window(filled) as window:
        order = ["GLOBAL", "PROJECT", "Migrations run", "JOURNALS", "2026-12-31", "2026-12-30"]
        assert sorted(order, key=window.text.index) == order
        screen = await window.press(*TO_NOTE)
        assert "Migrations run with make migrate" in screen and "you" in screen and "3 days ago" in screen
        assert "a model, not confirmed" in await window.press("down")
        await window.press("j", "enter", "j")
        assert "Fixed the flaky test" in window.row
        await window.press("left")
        assert "▸ 2026-12-31" in window.row
        await window.press("k", "up")
        assert "Migrations" in window.row


@driven
async def test_a_narrow_terminal_shows_one_pane_at_a_time(filled):
    async with Window(filled, size=(50, 20)) as window:
        assert "Written" not in await window.press(*TO_NOTE)
        screen = await window.press("enter")
        assert "Written" in screen and "JOURNALS" not in screen
        assert "JOURNALS" in await window.press("escape")
        await window.pilot.resize_terminal(120, 20)
        screen = (await window.settle()).text
        assert "Written" in screen and "JOURNALS" in screen
        assert "JOURNALS" not in await window.press("ctrl+f")
        await window.pilot.resize_terminal(5, 3)
        await window.press("escape", "j", "?", "?", "2", "3", "escape")
        assert window.app.return_code == 0


@driven
async def test_the_filter_needs_every_word_in_a_text_or_name_and_its_letters_are_no_commands(filled):
    before = texts(filled)
    async with Window(filled) as window:
        screen = await window.press(*"/AGAIN gres")
        assert "Chose Postgres locks again" in window.row and "flaky" not in screen and "Migrations" not in screen
        screen = await window.press("ctrl+u", *"12-31")
        assert "flaky" in screen and "Postgres" not in screen
        assert "Nothing matches “xxq”" in await window.press("ctrl+w", *"xxq")
        await window.press("escape", *"/datab", "enter", "j")
        assert "Staging" in window.row and "JOURNALS" not in window.text
        assert "JOURNALS" in await window.press("backspace")
        assert "Staging" in window.row
    assert texts(filled) == before


@driven
async def test_a_match_deep_in_a_long_note_is_brought_into_sight(memory):
    memory.remember("\n".join(f"Step {n}" for n in range(100)) + "\nthen find the needle")
    async with Window(memory) as window:
        screen = await window.press(*"/needle")
        assert "needle" in window.row and "then find the needle" in screen and "Step 1 " not in screen


@driven
async def test_x_twice_deletes_a_note_or_a_journal_but_never_a_memory_file_and_u_undoes(filled):
    before = texts(filled)
    async with Window(filled) as window:
        assert "cannot be deleted" in await window.press("x", "x")
        assert "Press x again" in await window.press(*TO_NOTE, "x")
        await window.press("escape", "x", "j", "k")
        assert texts(filled) == before
        await window.press("x", "x")
        assert "Staging" in window.row
        assert "all 2 lines" in await window.press("j", "x")
        await window.press("x")
        assert texts(filled) == [text for text in before if "Migrations" not in text and "flaky" not in text]
        assert not (filled.scope().folder / "journal/2026-12-31.md").exists()
        await window.press("u")
        assert "Migrations" in await window.press("u")
    assert texts(filled) == before


@driven
async def test_undo_takes_back_the_browsers_own_deletion_and_not_what_an_agent_wrote_since(filled):
    async with Window(filled) as window:
        await window.press(*TO_NOTE, "x", "x")
        filled.acting_as(BOT).remember("Written meanwhile")
        await window.press("u")
    assert {"Written meanwhile", "Migrations run with `make migrate`"} <= set(texts(filled))


@pytest.mark.parametrize("noticed", [False, True])
@driven
async def test_deleting_a_note_that_changed_since_it_was_shown_asks_again(filled, noticed):
    async with Window(filled) as window:
        await window.press(*TO_NOTE, "x")
        filled.remember("Migrations run by themselves", replaces=filled.list()[1].id)
        if noticed:
            await window.look()
        screen = await window.press("x")
        assert "changed since it was shown" in screen and "“Migrations run by themselves”" in screen
        assert "Migrations run by themselves" in texts(filled)
        await window.press("x")
    assert not [text for text in texts(filled) if "Migrations" in text]


@driven
async def test_deleting_a_journal_that_has_grown_asks_again_and_one_that_has_gone_spares_its_neighbour(filled):
    async with Window(filled) as window:
        await window.press(*TO_JOURNAL, "x")
        import_lines(filled, {"text": "A late line", "session": "s2", "at": "2026-12-31T12:00:00Z"})
        assert "all 3 lines" in await window.press("x")
        assert "A late line" in texts(filled)
        (filled.scope().folder / "journal/2026-12-31.md").unlink()
        assert "Nothing was deleted" in await window.press("x")
    assert "Chose Postgres locks" in texts(filled)


@driven
async def test_an_empty_store_explains_how_to_begin_and_then_follows_another_process(memory, cli, home):
    async with Window(memory, size=(60, 20), poll=0.05) as window:
        assert "lorelog install" in window.text and "lorelog remember" in window.text
        await window.pilot.press(*"xxebyj2vrr3aex1")
        assert not home.exists()
        cli("remember", "Typed elsewhere")
        await window.shows("Typed elsewhere")
        with open(memory.scope().folder / "MEMORY.md", "a") as file:
            file.write("- Added by hand\n")
        await window.shows("Added by hand")


@driven
async def test_the_cursor_stays_on_its_note_when_others_arrive_above(filled):
    async with Window(filled) as window:
        await window.press(*TO_NOTE)
        filled.remember("Another global note", scope="global")
        assert "Another global" in await window.look()
        assert "Migrations" in window.row


@driven
async def test_notes_stay_text_in_every_tab(memory):
    typed = "<script>{{ x }}[bold]y[/] __init__ **/*.ts &amp; \x1b]0;z\x07"
    shown = typed.replace("\x1b", r"\x1b").replace("\x07", r"\x07")
    note = memory.remember(typed, topic="[red]t\x1b[2J")
    memory.acting_as(BOT).propose(typed + "!")
    async with Window(memory, size=(180, 30)) as window:
        for keys in ("j", "j", "b", "x", "2", "j", "v", "3", "1", "/[bold]"):
            screen = await window.press(*keys)
            assert shown in screen and "\x1b" not in screen, keys
        assert shown in await window.press("enter", "e")
        await window.press("?", "ctrl+s")
    assert memory.blame(note.id).text == typed + "?"


@driven
async def test_editing_keeps_the_id_and_warns_before_overwriting_a_newer_wording(filled):
    id = filled.list()[1].id
    async with Window(filled) as window:
        await window.press(*TO_NOTE, "e", "x", "escape", "e", *" ok")
        filled.remember("Reworded elsewhere", replaces=id)
        assert "changed since you began" in await window.press("ctrl+s")
        assert filled.blame(id).text == "Reworded elsewhere"
        await window.press("ctrl+s")
        assert filled.blame(id).text == "Migrations run with `make migrate` ok"
        assert "make migrate ok" in window.row


@driven
async def test_b_blames_a_confirms_y_copies_the_path_and_help_lists_the_keys(filled):
    async with Window(filled) as window:
        assert "model (claude, opus) via mcp, session session-one" in await window.press(*TO_NOTE, "j", "b")
        await window.press("a")
        assert filled.list()[2].confirmed and "◆" not in window.row
        await window.press("j", "y")
        assert window.app.clipboard == str(filled.scope().folder / "journal/2026-12-31.md")
        assert "copy the file's path" in await window.press("?")
        assert "JOURNALS" in await window.press("escape")


@driven
async def test_t_switches_memory_for_the_running_agent_session_only(filled, configure, home):
    configure("[memory]\nenabled = true\n")
    async with Window(filled) as window:
        assert "No agent session is running" in await window.press("t")
        with sessions.changing(home, "abc") as session:
            session.host, session.project, session.seen = "claude", str(filled.scope().folder), datetime.now(UTC)
        assert "claude abc: off" in await window.press("t")
        assert not filled.decision("abc").enabled and filled.decision("other").enabled
        assert "claude abc: on" in await window.press("t")


@driven
async def test_history_shows_each_diff_and_the_memory_of_that_moment_and_reverts(filled, clock):
    filled.remember("Migrations run by themselves", replaces=filled.list()[1].id)
    async with Window(filled) as window:
        screen = await window.press("2")
        assert "- Migrations run with `make migrate`" in screen and "+ Migrations run by themselves" in screen
        await window.press("m")
        assert "1 of 1" in window.text and "Staging" in window.row
        screen = await window.press("v", "ctrl+f")
        assert "▶ Staging" in screen and "make migrate" in screen and "Answer briefly" in screen
        assert "themselves" not in screen and "flaky" not in screen
        await window.press("escape", "r")
        assert "Staging is reset on Sundays" in texts(filled)
        assert "Reverted remembered by model" in await window.press("r")
        assert "Staging is reset on Sundays" not in texts(filled)
        assert "nothing left to revert" in await window.press("r", "r")
        assert "1 of 2" in await window.press(*"m/sundays")


@driven
async def test_keys_work_while_a_moment_is_replayed(filled, monkeypatch):
    pages, go_on = Memory.pages, threading.Event()
    monkeypatch.setattr(Memory, "pages", lambda *args, **given: go_on.wait(20) and pages(*args, **given))
    async with Window(filled) as window:
        await window.press("2")
        await window.pilot.press("v", "j")
        await window.shows("Replaying…")
        assert "2 of 4" in window.text
        go_on.set()
        await window.shows("Memory at")


@driven
async def test_review_accepts_rewords_and_rejects(filled, clock):
    for words in ("Use pnpm", "Use tabs", "Use spaces"):
        clock.advance(seconds=1)
        filled.acting_as(BOT).propose(words, replaces=filled.list()[2].id if "pnpm" in words else None)
    async with Window(filled) as window:
        assert "Review (3)" in await window.look()
        screen = await window.press("3")
        assert "- Staging is reset on Sundays" in screen and "+ Use pnpm" in screen
        await window.press("a")
        await window.press("x", "x")
        await window.press("e", "!", "ctrl+s")
        assert "Nothing waits for review" in window.text
    assert [text for text in texts(filled) if text.startswith(("Use", "Staging"))] == ["Use pnpm", "Use spaces!"]


@driven
async def test_only_what_is_on_the_screen_is_read_and_writers_never_wait(memory, monkeypatch):
    import_lines(memory, *({"text": f"Note {n} of many"} for n in range(1, 2001)))
    lines, read = Outline.lines, []
    monkeypatch.setattr(Outline, "lines", lambda *args: read.extend(found := lines(*args)) or found)
    async with Window(memory) as window:
        await window.press("j", "enter", "pagedown", "pagedown", "pageup")
        assert "Note 10 of" in window.row
        await window.press("end")
        assert "Note 2000 of" in window.row
        assert "Note 2000 of" in await window.press("left", "enter", "enter", "end", "ctrl+f")
        assert "Note 1999 of" in await window.press("ctrl+f", *"/ote 1999")
        assert len(read) < 800  # of 2,000, over some twenty screens
        with memory.scope().read() as index:
            index.db.rollback()
            index.db.executescript("PRAGMA busy_timeout = 0; BEGIN EXCLUSIVE; ROLLBACK")


@driven
async def test_the_window_answers_while_another_process_holds_the_index_and_catches_up_after(filled):
    async with Window(filled, poll=0.05) as window:
        with filled.writing() as writer:
            writer.index.db.execute("BEGIN EXCLUSIVE")
            await window.pilot.press("end", "?")
            await window.shows("copy the file's path")
            await window.pilot.press("?")
            writer.index.db.rollback()
        await window.shows("Chose Postgres locks")


@driven
async def test_the_mouse_picks_rows_and_tabs(filled):
    async with Window(filled) as window:
        await window.pilot.click(offset=(10, window.text[: window.text.index("Staging")].count("\n")))
        assert "Staging" in (await window.settle()).row
        await window.pilot.click(offset=(window.text.index("History"), 0))
        assert "imported" in (await window.settle()).text


def test_without_a_terminal_or_when_switched_off_it_says_so(cli):
    assert "needs a terminal" in cli("browse", exits=1).stderr
    assert "LORELOG_MEMORY" in cli("browse", env={"LORELOG_MEMORY": "0"}, exits=1).stderr


@pytest.mark.parametrize("where", [(Browser, "_draw_panes"), (Memory, "undo")], ids=["drawing", "working"])
@driven
async def test_a_crash_is_reported_without_the_text_of_notes(filled, monkeypatch, capsys, where):
    def broken(*_, **__):
        note = filled.list()[0].text
        raise ZeroDivisionError(len(note))

    with pytest.raises((ZeroDivisionError, WorkerFailed)):
        async with Window(filled) as window:
            monkeypatch.setattr(*where, broken)
            await window.press("u")
    report = capsys.readouterr().err
    assert "ZeroDivisionError" in report and "Answer briefly" not in report
