"""What waits for a person: a model's notes, a dream's held operations, and held blocks of a hand edit."""

from collections.abc import Sequence
from datetime import datetime

from msgspec import Struct
from msgspec.structs import replace

from lorelog.engine import items
from lorelog.engine.ancestry import within
from lorelog.engine.errors import InvalidInput, NotFound
from lorelog.engine.events import NOTES, REVIEW, Change
from lorelog.engine.items import Item
from lorelog.notes import Listed, listed
from lorelog.projections.index import Index
from lorelog.store import held
from lorelog.store.writer import Writer
from lorelog.view import MIN_ID_DIGITS
from lorelog.workspace import SCOPES, ScopeName, Workspace, use_case


class Proposal(Struct, frozen=True):
    """Words that wait for review. With no `text`, it asks only that the notes in `replaces` be retired.

    `outdated` says what has happened since, if that keeps it from being accepted as it is.
    """

    id: str
    text: str
    topic: str | None
    reason: str
    at: datetime
    scope: ScopeName
    author: str | None
    replaces: tuple[Listed, ...] = ()
    sources: tuple[Listed, ...] = ()
    outdated: str | None = None


class Reviewed(Struct, frozen=True):
    """`result` is accepted, rejected or confirmed. `note` is the id of the note that this leaves, if any."""

    id: str
    result: str
    note: str | None = None
    event: str | None = None


class Reviewing(Workspace):
    @use_case
    def propose(
        self,
        text: str,
        *,
        topic: str | None = None,
        replaces: str | None = None,
        scope: ScopeName = "workspace",
        reason: str = "A model wrote it",
    ) -> Proposal:
        """Offer a note, which no agent is served until it is accepted. With no text, offer to retire `replaces`."""
        text = "" if replaces is not None and not text.strip() else items.check_text(text)
        topic = items.check_label(topic)
        if replaces is not None:
            with self.reading() as view:
                scope, replaces = view.item(replaces)
        with self.writing(scope) as writer:
            index, ids = writer.index, (replaces,) if replaces else ()
            if replaces:
                old = index.item(replaces)
                if not old or old.page == REVIEW:
                    raise NotFound(f"{replaces[:8]} is not remembered", "`lorelog list` shows what is.")
                topic = topic or (old.topic if old.page == NOTES else None)
            for waiting in index.select("page = ? AND text = ?", REVIEW, text):
                if (waiting.topic, waiting.replaces) == (topic, ids) and not _outdated(index, waiting):
                    return _shown(index, waiting, scope)
            new = writer.new(text, page=REVIEW, topic=topic, replaces=ids, reason=reason)
            writer.append("proposed", [items.put(new)])
            return _shown(index, index.item(new.id) or new, scope)

    @use_case
    def reviews(self, scope: ScopeName | None = None) -> Sequence[Proposal]:
        """What waits for review, in the project and then the global scope, oldest first."""
        found = []
        with self.reading(scope) as view:
            for name, index in view.indexes.items():
                waiting = sorted((*index.items(REVIEW), *held.waiting(self.scope(name))), key=lambda item: item.at)
                found += [_shown(index, item, name) for item in waiting]
        return found

    @use_case
    def accept(self, id: str, text: str | None = None) -> Reviewed:
        """Carry out a proposal, or confirm a note that a model wrote. `text` puts your own words in their place."""
        text = None if text is None else items.check_text(text)
        scope, id = self._find(id)
        with self.writing(scope) as writer:
            if block := next((item for item in held.waiting(writer.scope) if item.id == id), None):
                return _release(writer, block, text)
            item = _unsettled(writer.index, id)
            text = None if text == item.text else text
            return _carry_out(writer, item, text) if item.page == REVIEW else _confirm(writer, item, text)

    @use_case
    def reject(self, id: str) -> Reviewed:
        """Turn down a proposal, or forget a note that a model wrote. No dream offers it again."""
        scope, id = self._find(id)
        with self.writing(scope) as writer:
            if held.release(writer, [id], keep=False):
                return Reviewed(id, "rejected")
            event = writer.append("rejected", [items.forget(_unsettled(writer.index, id))])
            return Reviewed(id, "rejected", event=event.hash)

    def _find(self, id: str) -> tuple[ScopeName, str]:
        digits = id.strip().lower()
        with self.reading() as view:
            blocks = [(name, item.id) for name in SCOPES for item in held.waiting(self.scope(name))]
            blocks = [block for block in blocks if len(digits) >= MIN_ID_DIGITS and block[1].startswith(digits)]
            if blocks and len(blocks) + sum(len(index.item_ids(digits)) for index in view.indexes.values()) > 1:
                raise NotFound(f"{id!r} is ambiguous", "Give more of the id.")
            return blocks[0] if blocks else view.item(id)


def _unsettled(index: Index, id: str) -> Item:
    item = index.item(id)
    if not item or items.is_journal(item.page) or (item.page == NOTES and item.vouched):
        raise NotFound(f"{id[:8]} does not wait for review", "`lorelog review` shows what does.")
    return item


def _carry_out(writer: Writer, proposal: Item, text: str | None) -> Reviewed:
    from lorelog.engine.dream.draft import Draft

    index, id = writer.index, proposal.id
    if text is None and (change := _outdated(index, proposal)):
        hint = f"Reject it, or accept it in your own words: lorelog review --accept {id[:8]} --text TEXT."
        raise InvalidInput(f"{id[:8]} is out of date: {change}", hint)
    replaced, cited = (list(filter(None, map(index.item, ids))) for ids in (proposal.replaces, proposal.sources))
    lines = [item for item in replaced if item.page != NOTES]
    notes = [item for item in replaced if item.page == NOTES]
    topic = proposal.topic or next((note.topic for note in notes), None)
    new = Item(
        "", text or proposal.text, writer.world.clock(), topic=topic,
        author=None if text else proposal.author, confirmed=not text and writer.actor.kind != "model",
    )  # fmt: skip
    draft = Draft(notes, lambda item: placed(writer, item))
    note = draft.settle(new, notes, [*cited, proposal])
    heir = note.id if note else None
    dropped: list[Change] = [items.supersede(item, heir, corrected=True) for item in (*lines, proposal)]
    return Reviewed(id, "accepted", heir, writer.append("accepted", [*draft.changes, *dropped]).hash)


def _confirm(writer: Writer, note: Item, text: str | None) -> Reviewed:
    if writer.actor.kind == "model":
        raise InvalidInput("An agent cannot confirm a note", "Run this command at your own terminal.")
    note = items.reworded(note, text, writer.world.clock()) if text else replace(note, confirmed=True)
    return Reviewed(note.id, "confirmed", note.id, writer.append("confirmed", [items.put(note)]).hash)


def _release(writer: Writer, block: Item, text: str | None) -> Reviewed:
    """The old words of a block that is reworded never reach the log."""
    note = block
    if text is not None:
        note = writer.new(text, page=block.page, topic=block.topic, session=block.session)
        writer.append("accepted", [items.put(note)])
    held.release(writer, [block.id], keep=text is None)
    return Reviewed(block.id, "accepted", note.id, writer.index.versions(note.id)[-1].event)


def placed(writer: Writer, item: Item) -> Item:
    """The item at the end of its topic, with an id."""
    place = writer.place(item.page, item.topic if item.page == NOTES else None, None, item.at)
    return replace(item, id=item.id or writer.world.new_id(), place=place)


def _outdated(index: Index, proposal: Item) -> str | None:
    """Accepting must neither bring back what was forgotten since, nor lose a rewording made since."""
    ids = (*proposal.replaces, *proposal.sources)
    if not ids:
        return None
    made = next(each.spot for each in index.versions(proposal.id) if each.item and each.item.text == proposal.text)
    known = index.ancestry().past([made])
    for id in ids:
        item = index.item(id)
        if not item or index.value("SELECT 1 FROM hushed WHERE item = ?", id):
            moved = any(last.why == items.MOVED for last in index.versions(id)[-1:])
            return f"{id[:8]} {'has moved to another scope' if moved else 'is no longer remembered'}"
        then = [each.item.text for each in index.versions(id) if each.item and within(each.spot, known)]
        if then and then[-1] != item.text:
            return f"{id[:8]} has been reworded"
    return None


def _shown(index: Index, item: Item, scope: ScopeName) -> Proposal:
    replaces, sources = (
        tuple(listed(found, scope) for found in map(index.item, ids) if found) for ids in (item.replaces, item.sources)
    )
    reason, outdated = item.reason or "", _outdated(index, item)
    return Proposal(item.id, item.text, item.topic, reason, item.at, scope, item.author, replaces, sources, outdated)
