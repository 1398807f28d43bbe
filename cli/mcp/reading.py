"""The tools that only read."""

import os
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import Annotated

from pydantic import Field

from lorelog import Actor, NotFound
from lorelog.cli.mcp.visits import Call, Door, Visit
from lorelog.engine.events import NOTES, REVIEW
from lorelog.engine.items import Item
from lorelog.notes import Listed
from lorelog.projections.block import entry, inert
from lorelog.projections.files import file_name, is_day
from lorelog.projections.search.ranking import Hit
from lorelog.workspace import SCOPES, ScopeName

MAX_REPLY_BYTES = 16_000  # Grok Build cuts a result at 20,000
_MOST_LISTED = 500
_LONG = 4000  # characters; of a longer item only the start is shown


def shown(visit: Visit, found: Sequence[Hit] | Sequence[Listed]) -> list[str]:
    """As many of the items as a reply holds, each with the file that it is in. They count as served."""
    lines, now = [], visit.memory.world.clock()
    for each in found:
        text = each.snippet if isinstance(each, Hit) else each.text[:300]
        text = each.text if len(each.text) <= _LONG else f"{text} (part of a long item; memory_get has the rest)"
        item = Item(each.id, text, each.at, each.page, topic=each.topic, author=each.author, confirmed=each.confirmed)
        score = [f"score {each.score:.2f}"] if isinstance(each, Hit) else []
        file = "global/" * (each.source == "global") + file_name(each.page)
        lines.append(entry(item, now, *score, "proposed" if each.page == REVIEW else file))
    lines = fitting(lines)
    for scope in SCOPES:
        visit.served(scope, [e.id for e in found[: len(lines)] if (e.source == "global") == (scope == "global")])
    return lines


def fitting(lines: Iterable[str]) -> list[str]:
    """The first lines, and one at least."""
    kept: list[str] = []
    room = MAX_REPLY_BYTES
    for line in lines:
        if (room := room - len(line.encode()) - 1) < 0 and kept:
            break
        kept.append(line)
    return kept


class Reading:
    def __init__(self, door: Door) -> None:
        self._door = door

    def memory_search(
        self,
        call: Call,
        query: str,
        max_results: Annotated[int | None, Field(ge=1)] = None,
        min_score: Annotated[float | None, Field(ge=0, le=1)] = None,
    ) -> str:
        """Search the notes and session journals of this project and the user's global notes. Use it before you ask
        about, or work out again, a convention, decision or earlier fix."""
        with self._door.visit(call) as visit:
            hits = visit.memory.search(query, max_results and min(max_results, 200), min_score=min_score)
            if not hits:
                return visit.reply("No memory matches.")
            lines = shown(visit, hits)
            rest = f" Only the best {len(lines)} fit here." * (len(lines) < len(hits))
            return visit.reply(f"Found {len(hits)}. These are recollections, to be checked.{rest}", *lines)

    def memory_get(
        self,
        call: Call,
        path: str,
        start: Annotated[int, Field(alias="from", ge=0, le=10**9, description="First line, from 1")] = 1,
        lines: Annotated[int | None, Field(ge=0, le=10**9)] = None,
    ) -> str:
        """Read a memory file: MEMORY.md, journal/YYYY-MM-DD.md or global/MEMORY.md."""
        with self._door.visit(call) as visit:
            scope, page, file = _page(visit, path)
            with visit.memory.reading(scope) as view:
                if not file.is_file():
                    raise NotFound(f"Nothing is remembered in {path}", "memory_list shows what there is.")
                start = max(start, 1)
                with open(file, encoding="utf-8", errors="replace", newline="\n") as text:
                    wanted = islice(enumerate(text, 1), start - 1, None if lines is None else start - 1 + lines)
                    read = fitting(f"{number}→{inert(line)}" for number, line in wanted)
                    end = start + len(read) - 1
                    cut = len(read) != lines and text.seek(0) == 0 and any(islice(text, end, None))
                seen = {line.partition("→")[2].strip().removeprefix("- ") for line in read}
                items = view.indexes[scope].db.execute("SELECT item, text FROM items WHERE page = ?", (page,))
                ids = [id for id, text in items if text.strip().partition("\n")[0] in seen]
            visit.served(scope, ids)
            head = f"**File:** {file}\n**Lines:** {f'{start}-{end}' if read else 'none'}"
            return visit.reply(head, *read, *[f"There is more: call again with from={end + 1}."] * cut)

    def memory_list(
        self, call: Call, scope: ScopeName | None = None, offset: Annotated[int, Field(ge=0, le=10**9)] = 0
    ) -> str:
        """List what is remembered, with ids: global notes, project notes, then journal lines."""
        with self._door.visit(call) as visit:
            found = visit.memory.list(scope=scope, offset=offset, limit=_MOST_LISTED + 1)
            if not found:
                return visit.reply("There is no more." if offset else "Nothing is remembered.")
            lines = shown(visit, found[:_MOST_LISTED])
            end = offset + len(lines)
            more = [f"There is more: call again with offset={end}."] * (len(lines) < len(found))
            return visit.reply(f"Items {offset + 1} to {end}.", *lines, *more)

    def memory_blame(self, call: Call, id: str) -> str:
        """Who wrote an item, when, from what, and how it has changed."""
        with self._door.visit(call) as visit:
            story = visit.memory.blame(id)
            # What was forgotten stays out of an agent's context, so only current words are shown.
            words = story.text if story.status == "current" else f"({story.status})"
            steps = [f"{step.at:%Y-%m-%d %H:%M} {step.type} by {_who(step.actor)}" for step in story.history]
            sources = [
                f"Drawn from {line.id[:8]}: {line.text if line.status == 'current' else f'({line.status})'}"
                for line in story.sources
            ]
            visit.served(story.scope, [story.id] * (story.status == "current"))
            served = f"Served to {len(story.served_to)} agent sessions."
            return visit.reply(*fitting(map(inert, [f"{story.id[:8]}: {words}", *steps, served, *sources])))


def _who(actor: Actor) -> str:
    details = ", ".join(filter(None, (actor.via, actor.host, actor.model, actor.session)))
    return f"{actor.kind} ({details})" if details else actor.kind


def _page(visit: Visit, path: str) -> tuple[ScopeName, str, Path]:
    """The page of this project or the global scope that a path names. No other file is ever opened."""
    given = path.replace("\\", "/").removeprefix("./")
    day = given[-13:-3]
    for scope in SCOPES:
        folder = visit.memory.scope(scope).folder
        roots = (f"{folder.as_posix()}/", f"{folder.relative_to(visit.memory.home).as_posix()}/", f"{scope}/")
        for page in (NOTES, day) if is_day(day) else (NOTES,):
            file = folder / file_name(page)
            named = given in {root + file_name(page) for root in (*roots, *[""] * (scope == "workspace"))}
            if named and not any(map(os.path.islink, (file, folder / os.path.dirname(file_name(page))))):
                return scope, page, file
    hint = "Give MEMORY.md, journal/YYYY-MM-DD.md or global/MEMORY.md."
    raise NotFound("That is not a memory file of this project or the global scope", hint)
