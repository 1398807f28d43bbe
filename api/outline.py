"""Memory and history a screenful at a time: first what there is, then the few rows that are looked at."""

import heapq
from bisect import bisect_left
from collections.abc import Hashable, Sequence
from datetime import UTC, datetime
from itertools import islice, repeat
from pathlib import Path
from weakref import WeakKeyDictionary

from msgspec import Struct

from lorelog.engine import items
from lorelog.engine.ancestry import Past
from lorelog.engine.errors import InvalidInput, LorelogError
from lorelog.engine.events import NOTES, REVIEW
from lorelog.engine.items import Item
from lorelog.engine.phrases import plain
from lorelog.history.browsing import Browsing
from lorelog.moments import moment_of, past_of
from lorelog.notes import with_echoes
from lorelog.projections import files, sifting
from lorelog.projections.index import Index
from lorelog.projections.schema import ITEM_COLUMNS, to_item
from lorelog.projections.search.terms import as_json
from lorelog.projections.sifting import ORDER
from lorelog.store import held
from lorelog.store.scope import Scope
from lorelog.workspace import ScopeName, When, use_case

_PICKED = "json_each(?) CROSS JOIN versions ON n = value WHERE text IS NOT NULL"


class Changed(LorelogError):
    """What was shown is no longer what is there, so nothing was done."""

    def __init__(self) -> None:
        super().__init__("It has changed since it was shown", "Look at it again.")


class Page(Struct, frozen=True):
    """A MEMORY.md or a journal, without its items.

    `picked` names the versions that a filter or an earlier moment leaves, and `count` is how many there are to show.
    `stamp` is its number of items and highest version: a drop lowers the one, and a put raises the other.
    """

    scope: ScopeName
    name: str
    folder: Path
    count: int
    stamp: tuple[int, int] = (0, 0)
    picked: Sequence[int] | None = None

    @property
    def path(self) -> Path:
        return self.folder / files.file_name(self.name)


class Entry(Struct, frozen=True):
    """An event as one line of a list. `text` is that of the first item that it changed."""

    id: str
    scope: ScopeName
    at: datetime
    type: str
    actor: str
    changed: int
    text: str | None


# An event's scope, and its row in that scope's index.
Key = tuple[ScopeName, int]
Stamps = dict[str, tuple[int, int]]

# A filter changes with every key, and reading all the text takes several times as long as looking through it.
_read = WeakKeyDictionary[Scope, tuple[Hashable, Stamps, sifting.Sheet]]()


class Outline(Browsing):
    @use_case
    def position(self) -> tuple[Hashable, int]:
        """A value that changes with every write, and the number of things that wait for review."""
        with self.reading() as view:
            blocks = tuple(item.id for name in view.indexes for item in held.waiting(self.scope(name)))
            ends = tuple(_position(self.scope(name), index) for name, index in view.indexes.items())
            return (ends, blocks), len(blocks) + sum(index.count(REVIEW) for index in view.indexes.values())

    @use_case
    def pages(self, words: str = "", *, at: When | None = None, glance: bool = False) -> list[Page]:
        """The global notes, the project's, then the journals, newest first.

        With `words`, only what holds every one of them, in its text or a name. A `glance` is quick however much is
        stored, and may miss some of that.
        """
        sought, found = sifting.fold(words).split(), list[Page]()
        with self.reading() as view:
            moment = None if at is None else moment_of(view, at)
            for scope, index in reversed(view.indexes.items()):
                past = past_of(index, moment) if moment else None
                found += _pages(index, scope, self.scope(scope), sought, past, glance)
        return sorted(found, key=lambda page: page.name, reverse=True)

    @use_case
    def lines(self, page: Page, start: int, count: int) -> list[Item]:
        """Some of a page's items, in the order of its file. Raises `Changed` if they are no longer all there."""
        with self.scope(page.scope).read() as index:
            if page.picked is None:
                sql = f"SELECT n FROM items WHERE page = ? ORDER BY {ORDER} LIMIT ? OFFSET ?"
                numbers = [n for (n,) in index.db.execute(sql, (page.name, count, start))]
            else:
                numbers = list(page.picked[start : start + count])
            rows = index.db.execute(f"SELECT {ITEM_COLUMNS} FROM {_PICKED} AND page = ?", (as_json(numbers), page.name))
            found = list(map(to_item, rows))
        if len(found) < min(count, page.count - start):
            raise Changed
        return found

    @use_case
    def rank(self, page: Page, item: Item) -> int:
        """How many of a page's items stand before the place where this one is, or was."""
        among = "items WHERE page = ?" if page.picked is None else _PICKED
        sql = f"SELECT count(*) FROM {among} AND ({ORDER}) < (?, ?, ?, ?)"
        with self.scope(page.scope).read() as index:
            place = (index.item(item.id) if page.picked is None else None) or item
            return int(index.value(sql, page.name if page.picked is None else as_json(page.picked), *place.order[:4]))

    @use_case
    def discard(self, page: Page, item: Item | None = None) -> str:
        """Forget an item, or with none a whole journal, unless it has `Changed`. Returns the event."""
        if item is None and page.name == NOTES:
            raise InvalidInput("A MEMORY.md cannot be deleted", "Delete its notes, or run `lorelog clear`.")
        with self.writing(page.scope) as writer:
            index = writer.index
            if (index.item(item.id) != item) if item else (_stamps(index).get(page.name) != page.stamp):
                raise Changed
            gone = [with_echoes(index, item)] if item else list(index.items(page.name))
            return writer.append("forgotten", map(items.forget, gone)).hash

    @use_case
    def reword(self, page: Page, item: Item, text: str, *, anyway: bool = False) -> str:
        """Give a note or a journal line new words, unless it has `Changed`; `anyway`, unless it has gone."""
        items.check_text(text)
        with self.writing(page.scope) as writer:
            current = writer.index.item(item.id)
            if not current or not (anyway or current == item):
                raise Changed
            new = items.reworded(with_echoes(writer.index, current), text, self.world.clock())
            return writer.append("remembered", [items.put(new)]).hash

    @use_case
    def timeline(self, words: str = "", *, actor: str | None = None, limit: int | None = None) -> list[Key]:
        """Events, newest first, but for those that only record what was served. `entries` tells what they are."""
        with self.reading() as view:
            runs = [
                zip(sifting.events(index, plain(words).split(), actor), repeat(scope))
                for scope, index in view.indexes.items()
            ]
            return [(scope, n) for (_, n), scope in islice(heapq.merge(*runs, reverse=True), limit)]

    @use_case
    def written(self, event: str) -> list[Item]:
        """The notes and journal lines as an event wrote them."""
        with self.reading() as view:
            scope, id = view.event(event)
            found = view.indexes[scope].event(id)
        made = (items.item_of(change, id, found.actor.kind) for change in found.changes if change.page != REVIEW)
        return list(filter(None, made))

    @use_case
    def entries(self, keys: Sequence[Key]) -> list[Entry]:
        """Raises `Changed` if the index no longer has them."""
        with self.reading() as view:
            return [_entry(view.indexes[scope], scope, n) for scope, n in keys]


def _pages(
    index: Index, name: ScopeName, scope: Scope, words: list[str], past: Past | None, glance: bool
) -> list[Page]:
    stamps: Stamps = {}
    position = _position(scope, index)
    if scope in _read and _read[scope][0] != position:
        del _read[scope]  # at once, since it may hold what has been purged
    if past is not None:
        picked = sifting.sift(index, sifting.sheet(index, past), words) if words else sifting.versions(index, past)
    elif not words:
        stamps, picked = {NOTES: (0, 0)} | _stamps(index), {}
    elif glance:
        picked = sifting.sift(index, sifting.sheet(index, glancing_for=words), words)
    else:
        if scope not in _read:
            _read[scope] = position, _stamps(index), sifting.sheet(index)
        _, stamps, sheet = _read[scope]
        picked = sifting.sift(index, sheet, words)
    found = [Page(name, page, scope.folder, len(ns), stamps.get(page, (0, 0)), ns) for page, ns in picked.items()]
    for page, stamp in stamps.items():
        title = f"{'project' if name == 'workspace' else name} {files.file_name(page)}".lower()
        if page not in picked and all(word in title for word in words):
            found.append(Page(name, page, scope.folder, stamp[0], stamp))
    return found


def _position(scope: Scope, index: Index) -> Hashable:
    return *index.heads(), files.stamp(scope.database.path)  # a rebuild adds no event, and may number the rows anew


def _stamps(index: Index) -> Stamps:
    rows = index.db.execute("SELECT page, count(*), max(n) FROM items GROUP BY page")
    return {page: (count, newest) for page, count, newest in rows if page != REVIEW}


def _entry(index: Index, scope: ScopeName, n: int) -> Entry:
    row = index.db.execute("SELECT id, time, type, actor, changes FROM events WHERE n = ?", (n,)).fetchone()
    if row is None:
        raise Changed
    id, time, type, actor, changed = row
    # Versions are numbered in the order of their events' rows, so the first of an event can be found by halving.
    numbers = range(1, (index.value("SELECT max(n) FROM versions") or 0) + 1)
    first = 1 + bisect_left(numbers, n, key=lambda v: index.value("SELECT event FROM versions WHERE n = ?", v))
    sql = """SELECT w.text FROM versions AS v CROSS JOIN versions AS w USING (item)
             WHERE v.n = ?1 AND w.n <= ?1 AND w.text IS NOT NULL ORDER BY w.n DESC"""
    text = index.value(sql, first) if changed else None
    return Entry(id, scope, datetime.fromtimestamp(time, UTC), type, actor, changed, text)
