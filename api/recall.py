"""What an agent is given unasked: the standing notes, and the hits for its prompt."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, zip_longest
from typing import TYPE_CHECKING

from msgspec import Struct

from lorelog.engine.events import NOTES, REVIEW
from lorelog.engine.items import Item
from lorelog.projections.block import Block
from lorelog.projections.index import Index
from lorelog.sessions import Served
from lorelog.store.spool import note_served
from lorelog.workspace import ScopeName, View, When, Workspace, use_case

if TYPE_CHECKING:
    from lorelog.projections.search.ranking import Hit

FIRST_HITS, LATER_HITS = 6, 3
STRONG = 0.9  # the least score of a hit for a later prompt
_MISFITS = 8  # after so many notes that found no room, the block counts as full

Given = list[tuple[ScopeName, Item]]


class Context(Struct, frozen=True):
    """`text` is the whole block, `hits` are the search hits in it, and `left_out` counts what found no room."""

    text: str
    hits: "Sequence[Hit]"
    left_out: int


class Recall(Workspace):
    @use_case
    def context(self, prompt: str = "", *, at: When | None = None) -> Context:
        """What an agent that starts with this prompt is given. Looking is not recorded as serving."""
        settings = self.settings.memory.initial_injection
        if not settings.enabled:
            return Context("", [], 0)
        with self.reading(at=at, searchable=bool(prompt)) as view:
            hits = self._hits(view, prompt, first=True)
            budget = min(settings.max_chars, settings.session_max_chars)
            text, given, left_out = _compose(view, [hit.id for hit in hits], (), budget, standing=True)
        ids = {item.id for _, item in given}
        return Context(text, [hit for hit in hits if hit.id in ids], left_out)

    @use_case
    def related(self, prompt: str, *, first: bool) -> Sequence[str]:
        """The ids of the items that bear on a prompt of an agent session, for `serve`."""
        with self.reading() as view:
            return [hit.id for hit in self._hits(view, prompt, first=first)]

    @use_case
    def serve(self, served: Served, hits: Sequence[str]) -> str:
        """The block of what an agent session still lacks, which is then added to `served` and recorded."""
        settings = self.settings.memory.initial_injection
        if not settings.enabled or (served.standing and not hits):
            return ""
        budget = min(settings.max_chars, settings.session_max_chars - served.chars)
        with self.reading() as view:
            text, given, _ = _compose(view, hits, set(served.versions), budget, standing=not served.standing)
        for name in view.indexes:
            note_served(self.scope(name), self.actor, (item.id for scope, item in given if scope == name))
        served.versions += [_version(item) for _, item in given]
        served.chars += len(text)
        served.standing = True
        return text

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
    view: View, hits: Iterable[str], known: Collection[str], budget: int, *, standing: bool
) -> tuple[str, Given, int]:
    """The block, what is in it, and how many items are not. Hits have the first claim on its room."""
    block, given = Block(budget, view.now), Given()
    found = [(name, item) for id in hits for name, index in view.indexes.items() for item in _servable(index, id)]
    found = [(name, item) for name, item in found if _version(item) not in known]
    given += [(name, item) for name, item in found if block.add("hits", item)]
    wanted = len(found)
    if standing:
        hit_notes, misfits = {item.id for _, item in found if item.page == NOTES}, 0
        wanted += sum(index.count(NOTES) for index in view.indexes.values()) - len(hit_notes)
        for name, note in _standing(view):
            if note.id in hit_notes:
                continue
            if block.add(name, note):
                given.append((name, note))
            elif (misfits := misfits + 1) == _MISFITS:
                break
    return block.text(wanted - len(given)), given, wanted - len(given)


def _servable(index: Index, id: str) -> Iterator[Item]:
    return index.select("item = ?1 AND page != ?2 AND NOT EXISTS (SELECT 1 FROM hushed WHERE item = ?1)", id, REVIEW)


def _standing(view: View) -> Iterator[tuple[ScopeName, Item]]:
    """Notes that a person wrote or confirmed, then the rest: the newest first, and the scopes by turns."""
    newest = "page = 'notes' AND (author = 'model') = ? ORDER BY time DESC, n DESC"

    def ranked(name: ScopeName, index: Index) -> Iterator[tuple[ScopeName, Item]]:
        from heapq import merge

        confirmed = index.select(f"instr(rest, '\"confirmed\":true') AND {newest}", True)
        vouched = merge(index.select(newest, False), confirmed, key=lambda note: note.at, reverse=True)
        others = (note for note in index.select(newest, True) if not note.confirmed)
        return ((name, note) for note in chain(vouched, others))

    return filter(None, chain.from_iterable(zip_longest(*(ranked(*each) for each in view.indexes.items()))))


def _version(item: Item) -> str:
    """Names these very words, so that a corrected note is served again."""
    return f"{item.id}@{(item.version or '')[:8]}"
