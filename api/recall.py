"""What an agent is given unasked: the standing notes, and the hits for its prompt."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from heapq import merge
from itertools import chain, zip_longest
from operator import attrgetter
from typing import TYPE_CHECKING

from msgspec import Struct

from lorelog.engine.events import NOTES, REVIEW
from lorelog.engine.items import Item
from lorelog.projections.block import Block
from lorelog.projections.index import Index
from lorelog.sessions import Session
from lorelog.store.spool import note_served
from lorelog.view import View
from lorelog.workspace import SCOPES, ScopeName, When, Workspace, use_case

if TYPE_CHECKING:
    from lorelog.projections.search.ranking import Hit

FIRST_HITS, LATER_HITS = 6, 3
STRONG = 0.9  # the least score of a hit for a later prompt
_MISFITS = 200  # after so many notes that were too long for the block, no shorter one is looked for

_EVER = float("-inf")

Given = list[tuple[ScopeName, Item]]


class Context(Struct, frozen=True):
    """`text` is the whole block, `hits` are the search hits in it, and `left_out` counts what found no room."""

    text: str
    hits: "Sequence[Hit]"
    left_out: int


class Recall(Workspace):
    @use_case
    def context(self, prompt: str = "", *, at: When | None = None, scope: ScopeName | None = None) -> Context:
        """What an agent that starts with this prompt is given. Looking is not recorded as serving."""
        settings = self.settings.memory.initial_injection
        if not settings.enabled:
            return Context("", [], 0)
        with self.reading(scope, at, searchable=bool(prompt)) as view:
            hits = self._hits(view, prompt, first=True)
            budget = min(settings.max_chars, settings.session_max_chars)
            text, given, left_out = _compose(view, [hit.id for hit in hits], (), budget, since=_EVER)
        ids = {item.id for _, item in given}
        return Context(text, [hit for hit in hits if hit.id in ids], left_out)

    @use_case
    def related(self, prompt: str, *, first: bool) -> Sequence[str]:
        """The ids of the items that bear on a prompt of an agent session, for `serve`."""
        with self.reading(self._occupied()) as view:
            return [hit.id for hit in self._hits(view, prompt, first=first)]

    @use_case
    def serve(self, session: Session) -> str:
        """The block of what an agent session still lacks. It is added to `session.served`, and recorded."""
        settings, served, project = self.settings.memory.initial_injection, session.served, self.scope().name
        hits = () if served.answered else session.hits
        since = served.standing.get(project, _EVER) if session.resumed or project not in served.standing else None
        if not settings.enabled or (since is None and not hits):
            return ""
        budget = min(settings.max_chars, settings.session_max_chars - served.chars)
        with self.reading(self._occupied()) as view:
            text, given, _ = _compose(view, hits, set(served.versions), budget, since=since)
        self._record_serving(session, given)
        served.versions += [_version(item) for _, item in given]
        served.chars += len(text)
        served.answered, session.resumed = True, False
        if since is not None:
            served.standing[project] = view.now.timestamp()
        return text

    def _record_serving(self, session: Session, given: Given) -> None:
        """A store that is full or read-only still serves."""
        try:
            for name in dict.fromkeys(name for name, _ in given):
                ids = [item.id for scope, item in given if scope == name]
                note_served(self.scope(name), session.actor("system", "hook"), ids)
        except OSError as error:
            from lorelog import failures

            failures.record(self.home, "recording what was served", error)

    def _occupied(self) -> ScopeName | None:
        """The only scope worth reading, if the other has no folder: an empty index takes a hook long to make."""
        present = [name for name in SCOPES if self.scope(name).folder.exists()]
        return present[0] if len(present) == 1 else None

    def _hits(self, view: View, prompt: str, *, first: bool) -> "Sequence[Hit]":
        if not prompt.strip():
            return []
        from lorelog.projections.search import ranking
        from lorelog.searching import tuning

        least = self.settings.memory.initial_injection.min_score
        return ranking.search(
            {name: index.db for name, index in view.indexes.items()},
            prompt,
            now=view.now,
            limit=FIRST_HITS if first else LATER_HITS,
            tuning=tuning(self.settings.memory.search, least if first else max(least, STRONG)),
            relevant=True,
        )


def _compose(
    view: View, hits: Iterable[str], known: Collection[str], budget: int, *, since: float | None
) -> tuple[str, Given, int]:
    """The block, what is in it, and how many items are not. Hits come first, then the notes saved `since` a time."""
    block = Block(budget, view.now)
    found = [(name, item) for id in hits for name, index in view.indexes.items() for item in _servable(index, id)]
    found = [(name, item) for name, item in found if _version(item) not in known]
    given = [(name, item) for name, item in found if block.add("hits", item)]
    left_out = len(found) - len(given)
    if since is not None:
        hit_notes = {item.id for _, item in found if item.page == NOTES and item.at.timestamp() >= since}
        settled, misfits = len(hit_notes), 0
        for name, note in _standing(view, since):
            if note.id in hit_notes:
                continue
            if _version(note) in known:
                settled += 1
            elif block.add(name, note):
                given.append((name, note))
                settled += 1
            elif (misfits := misfits + 1) == _MISFITS or block.nearly_full:
                break
        if misfits:
            left_out += sum(_count(index, since) for index in view.indexes.values()) - settled
    return block.text(left_out), given, left_out


def _count(index: Index, since: float) -> int:
    if since == _EVER:
        return index.count(NOTES)
    sql = "SELECT count(*) FROM items WHERE page = 'notes' AND (author = 'model') IN (0, 1) AND time >= ?"
    return int(index.value(sql, since))


def _servable(index: Index, id: str) -> Iterator[Item]:
    return index.select("item = ?1 AND page != ?2 AND NOT EXISTS (SELECT 1 FROM hushed WHERE item = ?1)", id, REVIEW)


def _standing(view: View, since: float) -> Iterator[tuple[ScopeName, Item]]:
    """Notes that a person wrote or confirmed, then the rest: the newest first, and the scopes by turns."""
    newest = "page = 'notes' AND (author = 'model') = ? AND time >= ? ORDER BY time DESC, n DESC"

    def ranked(name: ScopeName, index: Index) -> Iterator[tuple[ScopeName, Item]]:
        confirmed = index.select(f"instr(rest, '\"confirmed\":true') AND {newest}", True, since)
        yield from (
            (name, note)
            for note in merge(index.select(newest, False, since), confirmed, key=attrgetter("at"), reverse=True)
        )
        yield from ((name, note) for note in index.select(newest, True, since) if not note.confirmed)

    return filter(None, chain.from_iterable(zip_longest(*(ranked(*each) for each in view.indexes.items()))))


def _version(item: Item) -> str:
    """Names these very words, so that a corrected note is served again."""
    return f"{item.id}@{(item.version or '')[:8]}"
