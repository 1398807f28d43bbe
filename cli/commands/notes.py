"""remember, list, forget, clear and move."""

import sys
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Annotated, Literal

import typer

from lorelog.cli import terminal
from lorelog.cli.terminal import At, Global, Json, Yes, open_memory, paint, plural, print_json, row, short, tell
from lorelog.engine.events import REVIEW
from lorelog.engine.items import MAX_TEXT_BYTES, check_text
from lorelog.engine.secrets import mask
from lorelog.notes import Listed, Notes
from lorelog.workspace import ScopeName

_GROUPS = {"global": "Global", "workspace": "Project", "session": "Session history"}
_CLEARED = {"workspace": "this project", "global": "the global scope", "all": "this project and the global scope"}


def remember(
    text: Annotated[str | None, typer.Argument(help="The note, or - to read it from stdin.")] = None,
    topic: Annotated[str | None, typer.Option(metavar="T", help="The heading to file it under.")] = None,
    replaces: Annotated[str | None, typer.Option(metavar="ID", help="The note that this corrects.")] = None,
    global_: Global = False,
    yes: Yes = False,
    json: Json = False,
) -> None:
    """Save a note. At a terminal it is shown first."""
    notes = open_memory(Notes)
    if text and text.startswith("--") and len(text.split()) == 1 and "--" not in sys.argv:
        raise typer.BadParameter(f"no such option: {text}. To remember that text, put -- before it.")
    if text is None and terminal.interactive():
        text = typer.prompt("Note", err=True)
    elif text in (None, "-"):
        text = terminal.read_stdin(MAX_TEXT_BYTES)
    text = check_text(text or "")
    if terminal.interactive() and not yes:
        tell(mask(f"## {topic}\n- {text}" if topic else f"- {text}")[0])
        where = f"in place of {replaces}" if replaces else f"to the {'global' if global_ else 'project'} memory"
        terminal.confirm(f"Save this {where}?", yes, default=True)
    saved = notes.remember(text, topic=topic, replaces=replaces, scope=terminal.scope_of(global_))
    if json:
        print_json(saved)
    else:
        print(f"Remembered {short(saved.id)} in {terminal.safe(str(saved.path))}")


def list_(at: At = None, global_: Global = False, json: Json = False) -> None:
    """Show what is remembered: global notes, the project's, and session history."""
    found = open_memory(Notes).list(scope=terminal.only(global_), at=at)
    if json:
        print_json(found)
    elif found:
        terminal.print_lines(_grouped(found))
    else:
        tell("Nothing was remembered then." if at else 'Nothing is remembered yet. Try: lorelog remember "..."')


def _grouped(found: Sequence[Listed]) -> Iterator[str]:
    for n, (source, group) in enumerate(groupby(found, lambda item: item.source)):
        yield "\n" * bool(n) + paint(_GROUPS[source], "bold")
        for (page, session, topic), section in groupby(group, lambda item: (item.page, item.session, item.topic)):
            if heading := " · ".join(filter(None, (source == "session" and page, session, topic))):
                yield f"  {paint(heading, 'cyan')}"
            for item in section:
                mark = paint("  (by a model)", "dim") if item.author == "model" and not item.confirmed else ""
                yield row(item.id, item.text, "    " if heading else "  ") + mark


def _where(item: Listed) -> str:
    if item.page == REVIEW:
        return "proposed"
    return item.page if item.source == "session" else _GROUPS[item.source].lower()


def forget(
    ids: Annotated[list[str] | None, typer.Argument(metavar="[ID]...", help="The items to forget.")] = None,
    matching: Annotated[str | None, typer.Option(metavar="TEXT", help="Every item that holds this text.")] = None,
    session: Annotated[str | None, typer.Option(metavar="ID", help="Every item from this agent session.")] = None,
    global_: Global = False,
    yes: Yes = False,
    json: Json = False,
) -> None:
    """Drop items from memory. They stay in the history, and undo brings them back."""
    if not ids and matching is None and session is None:
        raise typer.BadParameter("give ids, --matching TEXT or --session ID.")
    notes, scope = open_memory(Notes), terminal.only(global_)
    found = notes.forget(*ids or (), matching=matching, session=session, scope=scope, dry_run=not yes)
    terminal.preview([(item.id, item.text, _where(item), None) for item in found])
    if found and not yes:
        terminal.confirm(f"Forget {plural(len(found), 'item')}?", yes)
        proposed = any(item.page == REVIEW for item in found)
        shown = [item.id for item in found if item.page != REVIEW]
        found = notes.forget(*shown, matching=matching if proposed else None, session=session, scope=scope)
    if json:
        print_json(found)
    else:
        print(f"Forgot {plural(len(found), 'item')}." if found else "Nothing matches.")
    if found:
        tell("The history keeps the text: `lorelog undo` brings it back, and `lorelog purge` erases it for good.")


def clear(
    workspace: Annotated[bool, typer.Option("--workspace", help="This project's memory (the default).")] = False,
    global_: Global = False,
    all_: Annotated[bool, typer.Option("--all", help="This project's memory and the global one.")] = False,
    purge: Annotated[bool, typer.Option("--purge", help="Erase the text from the history too, for good.")] = False,
    yes: Yes = False,
    json: Json = False,
) -> None:
    """Forget everything in this project, the global scope or both."""
    if workspace + global_ + all_ > 1:
        raise typer.BadParameter("give only one of --workspace, --global and --all.")
    scope: ScopeName | Literal["all"] = "all" if all_ else terminal.scope_of(global_)
    what, notes = _CLEARED[scope], open_memory(Notes)
    count = notes.clear(scope, dry_run=True)
    if purge:
        from lorelog.erasing import Erasing

        terminal.confirm(f"Erase {plural(count, 'item')} and all past text of {what}? This cannot be undone.", yes)
        open_memory(Erasing).purge_all(scope)
    elif count:
        terminal.confirm(f"Clear {plural(count, 'item')} from {what}? `lorelog undo` brings them back.", yes)
        count = notes.clear(scope)
    if json:
        print_json({"cleared": count, "purged": purge})
    elif purge:
        print(f"Erased {plural(count, 'item')} and all past text of {what}.")
    else:
        print(f"Cleared {plural(count, 'item')} from {what}.{' `lorelog undo` brings them back.' * bool(count)}")


def move(
    id: Annotated[str, typer.Argument(metavar="ID", help="The note to move.")],
    global_: Annotated[
        bool, typer.Option("--global/--workspace", help="To the global scope, or to this project.")
    ] = False,
    json: Json = False,
) -> None:
    """Move a note between this project and the global scope."""
    saved = open_memory(Notes).move(id, terminal.scope_of(global_))
    if json:
        print_json(saved)
    else:
        print(f"Moved {short(saved.id)} to {terminal.safe(str(saved.path))}")
