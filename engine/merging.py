"""What becomes of items that were changed on several machines at once.

The outcome follows from who knew of what, and no `merged` event has a say in it. So machines that merge on their own
agree, a merge that was made on partial knowledge is put right by the next, and merging comes to an end.
"""

from collections.abc import Container, Iterable, Iterator, Sequence
from hashlib import sha256
from typing import Protocol

from msgspec.structs import replace

from lorelog.engine import items
from lorelog.engine.ancestry import Ancestry
from lorelog.engine.differences import PURGED, Version
from lorelog.engine.events import NOTES, REVIEW, Change
from lorelog.engine.items import FORGOTTEN, MOVED, REVERTED, SUPERSEDED, Item

MERGED = "merged"
REASON = "It was reworded on more than one machine. Accept to keep only this wording, or reject to keep each."


class History(Protocol):
    def story(self, id: str) -> Sequence[Version]:
        """Every change to an item, in order."""

    def sources(self, version: Version) -> Sequence[str]:
        """What a version was drawn from, even if it has been purged."""

    def derivatives(self, id: str) -> Iterable[str]:
        """The items that were ever drawn from this one."""

    def predecessors(self, id: str) -> Iterable[str]:
        """The items that were ever superseded by this one."""

    def outdating(self, id: str) -> Iterable[str]:
        """The items that ever outdated this journal line."""

    def originals(self, id: str) -> Iterable[str]:
        """The items of which purges have left this one."""

    def survivors(self, id: str) -> Iterable[str]:
        """What purges have left of this item."""


class Merge:
    def __init__(self, history: History, ancestry: Ancestry, purged: Container[str] = ()) -> None:
        """The words of `purged` items may not be blank yet, and must not be written again."""
        self.history, self.ancestry, self.purged = history, ancestry, purged

    def changes(self, changed: Iterable[str]) -> Iterator[Change]:
        """What it takes to put right these items, and any others whose outcome hangs on theirs."""
        todo = sorted(met := set(changed))
        while todo:
            id = todo.pop()
            if self._deeds(id) or id in self.purged:
                kept, rivals = self._outcome(id)
                yield from self._mend(id, kept.item, kept)
                yield from self._mend_offshoots(kept, rivals)
            todo += (new := sorted(set(self._affected(id)) - met))
            met.update(new)

    def _affected(self, id: str) -> Iterator[str]:
        story = self.history.story(id)
        if parent := self._parent(id):
            yield parent
        if any(not version.item or self._is_vetoed(version) for version in story):
            yield from self.history.predecessors(id)
            yield from self.history.survivors(id)
            yield from (version.superseded_by for version in story if version.superseded_by)
            for source in {id, *(line for version in story for line in version.outdates)}:
                yield from self.history.derivatives(source)

    def _mend(self, id: str, wanted: Item | None, drop: Version) -> Iterator[Change]:
        """The change that leaves an item as `wanted`, or else dropped as in `drop`, unless it is so already."""
        story = self.history.story(id)
        last = story[-1] if story else None
        if wanted:
            if last and last.item and last.type == MERGED and last.item.topic == wanted.topic:
                wanted = replace(wanted, place=(last.item.place[0], wanted.place[1]))  # it may have joined two headings
            if (wanted := replace(wanted, version=last.event if last else None)) != (last and last.item):
                yield items.put(wanted)
        elif last and (last.item or (drop.why == FORGOTTEN and last.why not in (FORGOTTEN, None))):
            why, by = drop.why or FORGOTTEN, drop.superseded_by
            yield Change("drop", id, last.page, base=last.event, why=why, superseded_by=by, outdates=drop.outdates)

    # One item

    def _outcome(self, id: str) -> tuple[Version, list[Version]]:
        """What the item should be, and the rewordings that lost to that."""
        deeds = [deed for deed in self._deeds(id) if not self._is_vetoed(deed)]
        while deeds:
            kept, rivals = self._contest(deeds)
            if kept.why == SUPERSEDED and self._is_in_vain(kept):
                deeds.remove(kept)
            elif kept.item and id in self.purged:
                break
            else:
                return kept, rivals
        first = self.history.story(id)[0]
        offshoot = first.type == MERGED and id not in self.purged
        return first if offshoot else replace(first, item=None, why=FORGOTTEN, outdates=()), []

    def _contest(self, deeds: Sequence[Version]) -> tuple[Version, list[Version]]:
        """Forgetting beats a rewording, which beats a supersession or a move out, which beats a refiling."""
        latest = self._latest(deeds)
        if len(latest) == 1:
            return latest[0], []
        if forgettings := [deed for deed in latest if is_forgetting(deed)]:
            return max(reversed(forgettings), key=lambda deed: deed.why == FORGOTTEN), []
        puts = [deed for deed in latest if deed.item]
        worded = [put for put in puts if not any(self._yields(put, other, deeds) for other in latest)]
        if not worded and (drops := [deed for deed in latest if not deed.item]):
            return drops[-1], []
        if moves := [deed for deed in latest if deed.why == MOVED]:
            # Their copies are withdrawn, so the words stay here.
            return self._contest([deed for deed in deeds if deed not in moves])
        # A wording goes by the event that brought it in, so that refiling it later changes neither winner nor ids.
        wordings = {_text(put): put for put in worded or puts}
        ranked = [(self._first(put, wordings.values(), deeds), put) for put in wordings.values()]
        ranked.sort(key=lambda pair: (_is_personal(pair[0]), deeds.index(pair[0])), reverse=True)
        kept, *rivals = (replace(self._filed(put, puts, deeds), event=first.event) for first, put in ranked)
        return kept, rivals

    def _yields(self, put: Version, other: Version, deeds: Sequence[Version]) -> bool:
        """Whether `put` left the words alone while `other` changed or dropped them."""
        return _text(other) != _text(put) and _text(self._base(put, other, deeds)) == _text(put)

    def _base(self, one: Version, other: Version, deeds: Sequence[Version]) -> Version:
        """The item as both last knew it. It has no words if each brought it into the scope."""
        shared = [deed for deed in deeds if self.knew(one, deed) and self.knew(other, deed)]
        if shared:
            return self._contest(shared)[0]
        first = self.history.story(one.id)[0]
        return first if first.type == MERGED else replace(first, item=None)

    def _first(self, put: Version, others: Iterable[Version], deeds: Sequence[Version]) -> Version:
        """The earliest change to give these words of which the other wordings were not all aware."""
        alike = (deed for deed in deeds if _text(deed) == _text(put))
        return next((deed for deed in alike if not all(self.knew(other, deed) for other in others)), put)

    def _filed(self, put: Version, puts: Sequence[Version], deeds: Sequence[Version]) -> Version:
        """A rewording, at the place to which another machine has meanwhile moved the item."""
        for other in reversed(puts):
            moved = other is not put and _filing(self._base(put, other, deeds)) == _filing(put) != _filing(other)
            if moved and put.item and (there := other.item):
                return replace(put, item=replace(put.item, place=there.place, topic=there.topic, session=there.session))
        return put

    # Between items

    def _is_vetoed(self, put: Version) -> bool:
        """Whether it was drawn from something that another machine was forgetting, directly or by way of others."""
        if put.type == PURGED and put.item:
            drops = (drop for id in self.history.originals(put.id) for drop in self._forgettings(id))
            if any(drop.type != PURGED and self.concurrent(drop, put) for drop in drops):
                return True
        todo, met = [[put]], {put.id}
        while todo:
            path = todo.pop()
            for source in sorted(set(self.history.sources(path[-1])) - met):
                met.add(source)
                story = self.history.story(source)
                if _is_personal(path[-1]) and _text(path[-1]) not in map(_text, story):
                    continue  # a person's own words
                if any(self._was_blind(drop, path, source) for drop in self._forgettings(source)):
                    return True
                todo += [[*path, version] for version in story if self.knew(path[-1], version)][-1:]
        return False

    def _was_blind(self, drop: Version, path: Sequence[Version], source: str) -> bool:
        """Whether a forgetting and each step of drawing on `source` were unaware of each other."""
        for put, origin in zip(path, [*(step.id for step in path[1:]), source], strict=True):
            seen = (version for version in self.history.story(put.id) if self.knew(drop, version))
            if self.knew(put, drop) or any(origin in self.history.sources(version) for version in seen):
                return False
        return True

    def _forgettings(self, id: str) -> Iterator[Version]:
        """Those of the item that still stand, and those of notes that took this journal line with them."""
        yield from (deed for deed in self._latest(self._deeds(id)) if deed.why in (FORGOTTEN, REVERTED))
        for note in self.history.outdating(id):
            yield from (
                drop for drop in self._latest(self._deeds(note)) if drop.why == FORGOTTEN and id in drop.outdates
            )

    def _is_in_vain(self, drop: Version) -> bool:
        """Whether the item that was to take its place is lost too, so that the supersession must not stand."""
        for deed in self._deeds(drop.superseded_by):
            if deed.event == drop.event and self._is_vetoed(deed):
                return True
        ring = [drop]
        while deeds := self._deeds(ring[-1].superseded_by):
            fate = self._contest(deeds)[0]
            if fate.why != SUPERSEDED:
                lost = is_forgetting(fate) or all(map(self._is_vetoed, deeds))
                return lost and len(ring) == 1 and (bool(fate.item) or self.concurrent(fate, drop))
            if fate.id in (ids := [step.id for step in ring]):
                return fate.id == drop.id == min(ids)
            ring.append(fate)
        return False

    # What a merge itself makes: a note for each wording that lost, and a proposal to choose among them

    def _mend_offshoots(self, kept: Version, rivals: Sequence[Version]) -> Iterator[Change]:
        wanted = {item.id: item for item in _offshoots(kept, rivals)}
        made = {id for id in self.history.derivatives(kept.id) if self._parent(id) == kept.id}
        retired = replace(kept, why=SUPERSEDED, superseded_by=kept.id, outdates=())
        for id in sorted(made | wanted.keys()):
            if not self._deeds(id) and id not in self.purged:
                yield from self._mend(id, wanted.get(id) or self._tolerated(id, kept), retired)

    def _tolerated(self, id: str, kept: Version) -> Item | None:
        """An offshoot of an earlier contest, if whoever went on to change its parent saw it and let it be."""
        found = None
        for deed in self._latest(self._deeds(kept.id)):
            seen = [version.item for version in self.history.story(id) if self.knew(deed, version)]
            if seen and seen[-1]:
                found = seen[-1]
            elif is_forgetting(deed):
                return None
        return None if found and found.page == REVIEW and found.text != _text(kept) else found

    def _parent(self, id: str) -> str | None:
        """The item from whose contest this one came."""
        story = self.history.story(id)
        born = story[0].item if story and story[0].type == MERGED else None
        return born.sources[-1] if born and born.sources else None

    # Who knew of what

    def _deeds(self, id: str | None) -> list[Version]:
        """The changes that someone meant, as opposed to those that a merge derived."""
        return [version for version in self.history.story(id) if version.type != MERGED] if id else []

    def _latest(self, deeds: Sequence[Version]) -> list[Version]:
        """Those of which no other knew, in order."""
        latest: list[Version] = []
        for deed in reversed(deeds):
            if not any(self.knew(later, deed) for later in latest):
                latest.insert(0, deed)
        return latest

    def knew(self, later: Version, earlier: Version) -> bool:
        return self.ancestry.knew(later.spot, earlier.spot)

    def concurrent(self, one: Version, other: Version) -> bool:
        return not self.knew(one, other) and not self.knew(other, one)


def is_forgetting(version: Version) -> bool:
    return version.why in (FORGOTTEN, REVERTED) or version.purged


def _offshoots(kept: Version, rivals: Sequence[Version]) -> Iterator[Item]:
    """Each names its parent as its last source, by which a purge of the parent reaches it."""
    ids = tuple(_derived_id(kept.id, rival.event) for rival in rivals)
    for id, rival in zip(ids, rivals, strict=True):
        if rival.item:
            yield replace(rival.item, id=id, sources=(*rival.item.sources, kept.id))
    if rivals and (note := kept.item) and note.page == NOTES:
        yield Item(
            _derived_id(kept.id, kept.event, *ids), note.text, note.at, REVIEW, topic=note.topic, author=note.author,
            sources=(*ids, kept.id), replaces=(kept.id, *ids), reason=REASON,
        )  # fmt: skip


def _derived_id(*parts: str) -> str:
    return sha256(" ".join(parts).encode()).hexdigest()[:16]


def _text(version: Version) -> str | None:
    return version.item.text if version.item else None


def _filing(version: Version) -> object:
    return version.item and (version.item.place, version.item.topic, version.item.session)


def _is_personal(version: Version) -> bool:
    return bool(version.item and version.item.author in ("user", "file"))
