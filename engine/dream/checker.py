"""The checker: each operation of a plan is applied, held for a person to review, or refused."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime

from msgspec.structs import replace

from lorelog.engine.dream import faults
from lorelog.engine.dream.claims import claim, gist, is_number, opposed, wording
from lorelog.engine.dream.corrections import corrected, corrections, facts
from lorelog.engine.dream.draft import Draft
from lorelog.engine.dream.forgotten import Past
from lorelog.engine.dream.plan import Operation
from lorelog.engine.dream.verdict import APPLIED, HELD, REFUSED, Before, Verdict
from lorelog.engine.events import NOTES, REVIEW
from lorelog.engine.items import Item


class Checker:
    """Works a plan into a draft, one operation at a time, so that each meets what those before it left."""

    def __init__(self, draft: Draft, past: Past, now: datetime) -> None:
        self.draft, self.past, self.now = draft, past, now
        self._topics = {note.topic for note in draft.notes()}
        self._spellings = {topic.casefold(): topic for topic in sorted(filter(None, self._topics))}
        self._waiting = {identity(item) for item in draft.items.values() if item.page == REVIEW}
        self._rejected = set(map(identity, past.rejected))

    def check(self, plan: Iterable[Operation]) -> list[Verdict]:
        return [self._judge(step) for operation in plan for step in _one_note_each(operation)]

    def _judge(self, step: Operation) -> Verdict:
        found = {id: self.draft.find(id) for id in step.ids}
        if missing := [id for id, item in found.items() if not item]:
            shown = missing[0][:16] if missing[0].isalnum() and missing[0].isascii() else "an item"
            return Verdict(REFUSED, step.op, reason=f"It names {shown}, which memory does not hold")
        notes = _each_once(found[id] for id in step.notes)
        cited = [item for item in _each_once(found[id] for id in step.sources) if item not in notes]
        new, replaced, cited = self._asked(step, notes, cited, found.get(step.by))
        # An addition that a note contradicts is held, and to accept it is to correct that note.
        outgoing = replaced or self._opposing(new)
        before = tuple(Before(note.id, note.text, note.topic) for note in outgoing)
        proposal = replace(new, page=REVIEW, at=self.now, replaces=_ids(outgoing), sources=_ids(cited))
        if reason := self._refusal(proposal, new, replaced, cited):
            return Verdict(REFUSED, step.op, reason=reason)
        if reason := self._doubt(step, new, replaced, cited):
            if identity(proposal) in self._waiting:
                return Verdict(REFUSED, step.op, reason="It already waits for review")
            if any(item.id in self.past.purged for item in (*replaced, *cited)):
                return Verdict(REFUSED, step.op, reason="It may hold words that were purged")
            self._waiting.add(identity(proposal))
            proposal = self.draft.write(replace(proposal, reason=reason))
            return Verdict(HELD, step.op, proposal.id, new.text, new.topic, before, reason)
        note = self.draft.settle(new, replaced, cited)
        if new.topic:
            self._topics.add(self._spellings.setdefault(new.topic.casefold(), new.topic))
        return Verdict(APPLIED, step.op, note.id if note else None, new.text, new.topic, before)

    def _asked(
        self, step: Operation, notes: list[Item], cited: list[Item], by: Item | None
    ) -> tuple[Item, list[Item], list[Item]]:
        """Every operation comes to this: new words, the notes that they stand for, and the items that they cite."""
        text = step.text
        if step.op == "add":
            notes, cited = [], [*cited, *notes]
        elif step.op == "supersede" and by:
            text, others = by.text, [note for note in notes if note is not by]
            notes, cited = ([by, *others], []) if by.page == NOTES else (notes, [by])
        elif step.op != "merge":
            text, cited = notes[0].text if step.op == "file" else "", []
        if cited:
            # An item cited for nothing would lend the note its date, and be hushed with it.
            cited = [item for item in cited if _bears_on(item.text, text)] or cited
            # Forgetting the note must hush every line that told of it, cited or not.
            cited = _each_once((*cited, *self.draft.tellings(text)))
        topic = step.topic
        if topic and topic not in self._topics:
            topic = self._spellings.get(topic.casefold(), topic)
        if topic and step.op != "file" and self._odd_topic(topic, [text]):
            topic = None  # a doubtful heading is no reason to hold up a sound fact
        topic = topic or next((note.topic for note in notes if note.topic), None)
        at = max((item.at for item in (*notes, *cited)), default=self.now)
        # Quoting a model's line, even by rule, does not make the words anyone else's.
        author = "model" if any(item.author == "model" for item in (*notes, *cited)) else None
        return Item("", text, at, topic=topic, author=author), notes, cited

    def _refusal(self, proposal: Item, new: Item, replaced: Sequence[Item], cited: Sequence[Item]) -> str | None:
        """What is not even worth a person's look."""
        if any(item.page != NOTES for item in replaced):
            return "Journals are never changed"
        if not (new.text or replaced) or [(note.text, note.topic) for note in replaced] == [(new.text, new.topic)]:
            return "It changes nothing"
        if self._rejected and identity(proposal) in self._rejected:
            return "It was rejected in review"
        if not new.text or any(note.text == new.text for note in replaced):
            return None
        live = (self.past.revived_by(item.text) for item in (*replaced, *cited) if item.page == NOTES)
        if self.past.revived_by(new.text).difference(*live):
            return "It brings back what was forgotten"
        if replaced:
            return None
        for note in (*self.draft.alike(new.text), *self.draft.drawn_from(cited)):
            if note.page == NOTES and not faults.invention(new.text, [note.text]):
                return f"{note.id[:8]} already says so"
        return "It brings back a note that was replaced" if self.past.replaced_since(new.text, new.at) else None

    def _doubt(self, step: Operation, new: Item, replaced: Sequence[Item], cited: Sequence[Item]) -> str | None:
        """Why a person has to decide."""
        if not new.text:
            return "It retires a note and puts nothing in its place"
        same = next((note for note in replaced if note.text == new.text), None)
        others = [note for note in replaced if wording(note.text) != wording(new.text)]
        # Only `supersede` and `sources` say "this is newer". In a merge, the notes are said to agree.
        newer = [*cited, *replaced[:1]] if step.op == "supersede" else cited
        updated = {note.id: corrected(note.text, _newer_than(note, newer)) for note in others}
        texts = [updated.get(item.id, item.text) for item in (*replaced, *cited)]
        losses = (
            faults.loss(new.text, updated[note.id], note.id)
            for note in others
            if updated[note.id] == note.text or not _restates(new.text, note.text)
        )
        joined = replaced if step.op == "merge" else cited if step.op == "add" and _joins(new.text, texts) else ()
        return (
            faults.conflict(joined)
            or (None if same else faults.invention(new.text, texts))
            or next(filter(None, losses), None)
            or (self._odd_topic(new.topic, texts) if new.topic and (step.op == "file" or replaced[1:]) else None)
            or (None if same else self._disputed(new, replaced) or self._echo(new.text))
            or _trespass(new, same, replaced, others)
        )

    def _disputed(self, new: Item, replaced: Sequence[Item]) -> str | None:
        for item, _ in self.contradicting(new.text):
            if item.at > new.at and item not in replaced:
                return f"{item.id[:8]} is newer and says otherwise"
        standing = (note for note in self._opposing(new) if note not in replaced)
        return next((f"The note {note.id[:8]} says otherwise" for note in standing), None)

    def _opposing(self, new: Item) -> list[Item]:
        """The notes that plainly cannot be true beside the new one, or else the one that took its place."""
        plain = (item for item, plainly in self.contradicting(new.text) if plainly)
        found = [item for item in plain if item.page == NOTES and faults.same_subject(item, new)]
        heir = self.draft.items.get(self.past.heir_of(new.text))
        return found or ([heir] if heir and heir.page == NOTES and faults.invention(new.text, [heir.text]) else [])

    def contradicting(self, text: str) -> Iterator[tuple[Item, bool]]:
        """The items that deny a text or give it another value, and whether that is plain: a denial or a number."""
        said = claim(text)
        for item in self.draft.alike(text):
            if claim(item.text).names == said.names and opposed(said, claim(item.text)):
                yield item, True
            elif pairs := [*corrections(text, item.text), *corrections(item.text, text)]:
                yield item, is_number(pairs[0][0].key)

    def _odd_topic(self, topic: str, texts: Sequence[str]) -> str | None:
        return faults.odd_topic(topic, texts, self._topics) or (None if topic in self._topics else self._echo(topic))

    def _echo(self, text: str) -> str | None:
        echoes = self.past.echoed_by(text, lambda name: self.draft.shelf.has(name))
        return f"It may bring back a forgotten note about {claim(text).spell(echoes)}" if echoes else None


def identity(proposal: Item) -> tuple[object, ...]:
    """Equal for a proposal that is made again."""
    said = gist(proposal.text) or wording(proposal.text)
    return said, frozenset(proposal.replaces), proposal.topic if proposal.replaces else None


def _trespass(new: Item, same: Item | None, replaced: Sequence[Item], others: Sequence[Item]) -> str | None:
    """A person's note may get a topic if it has none, and give way to a person's true duplicate. No more."""
    for note in replaced:
        if note.vouched and (note in others or not (same and same.vouched)):
            return f"A person wrote or confirmed {note.id[:8]}"
        if not faults.same_subject(note, new) and (note.vouched or faults.adds_meaning(note.topic, [new.text])):
            return f"It takes {note.id[:8]} out of its topic"
    return None


def _newer_than(note: Item, items: Sequence[Item]) -> list[str]:
    newer = (item for item in items if item.at > note.at and faults.same_subject(item, note))
    return [item.text for item in sorted(newer, key=lambda item: item.at)]


def _restates(text: str, old: str) -> bool:
    """Whether the text gives every fact of the old one a new value, which leaves nothing to lose."""
    return len([*corrections(old, text)]) == len(facts(old))


def _bears_on(source: str, text: str) -> bool:
    theirs, mine = claim(source).names, claim(text).names
    return mine <= theirs or any(mine >= theirs & {word.key for word in fact} > set() for fact in facts(source))


def _joins(text: str, sources: Sequence[str]) -> bool:
    return all(faults.invention(text, [source]) for source in sources) and not faults.invention(text, sources)


def _one_note_each(operation: Operation) -> list[Operation]:
    """So that one doubtful note does not hold up the others that an operation lists."""
    if operation.op in ("add", "merge") or len(operation.notes) == 1:
        return [operation]
    return [replace(operation, notes=(id,)) for id in dict.fromkeys(operation.notes)]


def _each_once(items: Iterable[Item | None]) -> list[Item]:
    return list({item.id: item for item in items if item}.values())


def _ids(items: Iterable[Item]) -> tuple[str, ...]:
    return tuple(item.id for item in items)
