"""Deciding what a purge takes from one scope, and what survives."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from lorelog.engine import items
from lorelog.engine.doom import Doom
from lorelog.engine.events import REVIEW, Change, Content, Facts
from lorelog.engine.items import Item
from lorelog.engine.phrases import REDACTED, finder, plain, redact
from lorelog.projections.index import Index
from lorelog.projections.schema import to_rest

Test = Callable[[str | None], bool]


class Sought(Struct, frozen=True):
    """`ids` go with all that was drawn from them. Other items lose `phrases`, and go if they are an `exact` text."""

    ids: frozenset[str] = frozenset()
    phrases: tuple[str, ...] = ()
    exact: frozenset[str] = frozenset()
    everything: bool = False  # model output too, whatever it says
    elsewhere: frozenset[str] = frozenset()  # those of `ids` that live on in another scope, and may come back

    def test(self) -> Test:
        if self.everything:
            return bool
        holds = finder(self.phrases)
        return (lambda text: holds(text) or plain(text or "") in self.exact) if self.exact else holds


class Erased(Struct, frozen=True):
    """An item with all of its versions. If the rest of it survives, that is `becomes`, under the id `new_id`."""

    id: str
    store: str  # the name of its scope's folder
    text: str
    becomes: str | None = None
    new_id: str | None = None


class Plan(Struct, frozen=True):
    """The parts of a `purged` event, which is needed if `facts` names any seal."""

    changes: list[Change]
    facts: Facts
    detail: Content | None
    erased: list[Erased]


def plan(index: Index, store: str, sought: Sought, new_id: Callable[[], str]) -> Plan:
    holds = sought.test()
    drawn = _derivatives(index)
    wholly = new = set(sought.ids)
    while new := {id for source in new for id in drawn[source]} - wholly:
        wholly = wholly | new
    doom = Doom(wholly | _holding(index, holds, finder(sought.phrases)))
    doom.spared = dict.fromkeys({id for source in doom.items for id in drawn[source]} - doom.items, doom.items)

    seals, detail = set(), None
    where = "detailed OR n IN (SELECT event FROM json_each(?) CROSS JOIN versions ON item = value)"
    for event in index.events_where(where, msgspec.json.encode(doom.items).decode()):
        seals.update(doom.seals(event))
        if event.seal and event.detail and (holds(event.detail.text) or holds(event.detail.reason)):
            seals.add(event.seal)
        if event.seal in seals and event.detail and event.detail.identity:  # it shares a part with model output
            detail = Content(identity=index.mark("identity"))

    stories = [versions for versions in index.stories(sorted(doom.items)) if any(v.item for v in versions)]
    # What survives gets a new id, since any later copy of the old one, from whichever machine, will be blanked.
    rests = {
        item.id: replace(rest, id=new_id(), version=None)
        for versions in stories
        if (item := versions[-1].item) and item.id not in wholly and (rest := _rest_of(item, sought))
    }

    def renamed(ids: Iterable[str]) -> tuple[str, ...]:
        return tuple(rests[id].id if id in rests else id for id in ids if id in rests or id not in doom.items)

    def relinked(item: Item) -> Change:
        sources, outdates, replaces = map(renamed, (item.sources, item.outdates, item.replaces))
        return items.put(replace(item, sources=sources, outdates=outdates, replaces=replaces))

    followers = sorted({id for old in rests for id in drawn[old]} & doom.spared.keys())
    changes, erased = [relinked(item) for item in map(index.item, followers) if item], []
    for *earlier, last in stories:
        if rest := rests.get(last.id):
            changes.append(relinked(rest))
            hushed = renamed(id for (id,) in index.db.execute("SELECT item FROM hushed WHERE item = ?", (last.id,)))
        else:
            hushed = renamed(items.origins(last.item) if last.item else last.outdates)
        changes.append(Change("drop", last.id, last.page, base=last.event, why=items.FORGOTTEN, outdates=hushed))
        text = next(version.item.text for version in (last, *reversed(earlier)) if version.item)
        erased.append(Erased(last.id, store, text, rest.text, rest.id) if rest else Erased(last.id, store, text))
    gone = tuple(versions[0].id for versions in stories if versions[0].id not in sought.elsewhere)
    facts = Facts(
        items=gone, spared=tuple(sorted(doom.spared)), seals=tuple(sorted(seals)),
        named=() if sought.everything else tuple(id for id in gone if id in sought.ids),
        survivors={rest.id: old for old, rest in rests.items()},
    )  # fmt: skip
    return Plan(changes, facts, detail, erased)


def _derivatives(index: Index) -> dict[str, set[str]]:
    """For each item, those that were drawn from it, and the proposals that it came of or that would replace it."""
    drawn = defaultdict(set)
    for id, page, packed in index.db.execute("SELECT item, page, rest FROM versions WHERE rest IS NOT NULL"):
        rest = to_rest(packed)
        for source in rest.sources + rest.replaces:
            drawn[source].add(id)
        if page == REVIEW and rest.superseded_by:
            drawn[rest.superseded_by].add(id)
    return drawn


def _holding(index: Index, holds: Test, label_holds: Test) -> set[str]:
    """The items that have had the text in any version and any field."""
    label_holds = cache(label_holds)
    rows = index.db.execute("SELECT item, text, topic, session, ref, rest FROM versions WHERE text IS NOT NULL")
    return {
        id
        for id, text, topic, session, ref, rest in rows
        if holds(text) or any(map(label_holds, (topic, session, ref, rest and to_rest(rest).reason)))
    }


def _rest_of(item: Item, sought: Sought) -> Item | None:
    """The item without the phrases, if any word of it is left."""
    text = "" if plain(item.text) in sought.exact else redact(item.text, sought.phrases)
    if text != item.text and not any(map(str.isalnum, text.replace(REDACTED, ""))):
        return None
    labels = {name: getattr(item, name) for name in ("topic", "session", "ref", "reason")}
    return replace(
        item, text=text, **{name: redact(old, sought.phrases) or None for name, old in labels.items() if old}
    )
