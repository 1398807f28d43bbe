"""The checker: each operation of a plan is applied, held for a person to review, or refused."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from lorelog.engine.dream import faults
from lorelog.engine.dream.claims import Clause, Shelf, claim, corrects, is_number, wording
from lorelog.engine.dream.draft import Draft, identity
from lorelog.engine.dream.plan import Operation
from lorelog.engine.events import NOTES, REVIEW
from lorelog.engine.items import Item

APPLIED, HELD, REFUSED = "applied", "held", "refused"

_SAME_FACT = 0.75  # of the shorter text's names


class Verdict(Struct, frozen=True):
    """What became of one operation. `id` names the note or the proposal that it left."""

    result: str
    op: str
    id: str | None = None
    text: str = ""
    topic: str | None = None
    notes: tuple[str, ...] = ()
    reason: str | None = None


class Checker:
    """Works a plan into a draft, one operation at a time, so that each meets what those before it left."""

    def __init__(self, draft: Draft, now: datetime) -> None:
        self.draft, self.now = draft, now
        self.topics = {note.topic for note in draft.notes()}
        self._waiting = {identity(item) for item in draft.items.values() if item.page == REVIEW}
        self._rejected = {identity(item) for item in draft.past.forgotten if item.page == REVIEW}

    def check(self, plan: Iterable[Operation]) -> list[Verdict]:
        return [self._judge(step) for operation in plan for step in _one_note_each(operation)]

    def _judge(self, step: Operation) -> Verdict:
        found = {id: self.draft.find(id) for id in (*step.notes, *step.sources, *filter(None, [step.by]))}
        if missing := [id for id, item in found.items() if not item]:
            return Verdict(REFUSED, step.op, reason=f"It names {ascii(missing[0][:16])}, which memory does not hold")
        notes = list({item.id: item for id in step.notes if (item := found[id])}.values())
        cited = list({item.id: item for id in step.sources if (item := found[id]) and item not in notes}.values())
        new, replaced, cited = self._asked(step, notes, cited, found.get(step.by))
        proposal = replace(new, page=REVIEW, at=self.now, replaces=_ids(replaced), sources=_ids(cited))
        if reason := self._refusal(proposal, new, replaced, cited):
            return Verdict(REFUSED, step.op, notes=_ids(notes), reason=reason)
        if reason := self._doubt(step, new, replaced, cited):
            if identity(proposal) in self._waiting:
                return Verdict(REFUSED, step.op, notes=_ids(notes), reason="It already waits for review")
            self._waiting.add(identity(proposal))
            proposal = self.draft.write(replace(proposal, reason=reason))
            return Verdict(HELD, step.op, proposal.id, new.text, new.topic, _ids(notes), reason)
        note = self.draft.settle(new, replaced, cited)
        self.topics.add(new.topic)
        return Verdict(APPLIED, step.op, note and note.id, new.text, new.topic, _ids(notes))

    def _asked(
        self, step: Operation, notes: list[Item], cited: list[Item], by: Item | None
    ) -> tuple[Item, list[Item], list[Item]]:
        """Every operation comes to this: new words, the notes that they stand for, and the items that they cite."""
        text = step.text if step.op in ("add", "merge") else ""
        if step.op == "add":
            notes, cited = [], [*cited, *notes]
        elif step.op == "file":
            text, cited = notes[0].text, []
        elif step.op == "supersede" and by:
            text, others = by.text, [note for note in notes if note is not by]
            notes, cited = ([by, *others], []) if by.page == NOTES else (others, [by])
        if step.op == "add" and cited:
            # Forgetting the note must hush every line that told of it, cited or not.
            cited = list({item.id: item for item in (*cited, *self.draft.tellings.get(claim(text).gist, ()))}.values())
        topic = step.topic or next((note.topic for note in notes if note.topic), None)
        at = max((item.at for item in (*notes, *cited)), default=self.now)
        return Item("", text, at, topic=topic), notes, cited

    def _refusal(self, proposal: Item, new: Item, replaced: Sequence[Item], cited: Sequence[Item]) -> str | None:
        """What is not even worth a person's look."""
        if any(item.page != NOTES for item in replaced):
            return "Journals are never changed"
        if not (new.text or replaced) or [(note.text, note.topic) for note in replaced] == [(new.text, new.topic)]:
            return "It changes nothing"
        if identity(proposal) in self._rejected:
            return "It was rejected in review"
        if any(note.text == new.text for note in replaced):
            return None
        if self._revived(new.text).difference(*(self._revived(i.text) for i in (*replaced, *cited) if i.page == NOTES)):
            return "It brings back what was forgotten"
        if replaced:
            return None
        said = claim(new.text)
        for note in filter(None, map(self.draft.items.get, self.draft.shelf.holding(said.names))):
            if not faults.invention(new.text, [note.text]):
                return f"{note.id[:8]} already says so"
        if (retired := self._retired.get(said.gist)) and retired >= new.at:
            return "It brings back a note that was replaced"
        return None

    def _doubt(self, step: Operation, new: Item, replaced: Sequence[Item], cited: Sequence[Item]) -> str | None:
        """Why a person has to decide."""
        if not new.text:
            return "It retires a note and puts nothing in its place"
        texts = [item.text for item in (*replaced, *cited)]
        same = next((note for note in replaced if note.text == new.text), None)
        others = [note for note in replaced if wording(note.text) != wording(new.text)]
        # Only `supersede` and `sources` say "this is newer". In a merge, the notes are said to agree.
        newer = [*cited, *replaced[:1]] if step.op == "supersede" else cited
        return (
            (faults.conflict(replaced) if step.op == "merge" else None)
            or (None if same else faults.invention(new.text, texts))
            or next(filter(None, (faults.loss(new.text, note, newer) for note in others)), None)
            or faults.odd_topic(new.topic, texts, self.topics)
            or (None if same else self._outdated(new, replaced) or self._echo(new.text))
            or _trespass(new, same, replaced, others)
        )

    def _outdated(self, new: Item, replaced: Sequence[Item]) -> str | None:
        for clause in claim(new.text).clauses:
            for item in self.contradicting(clause):
                if item.at > new.at and item not in replaced:
                    return f"{item.id[:8]} is newer and says otherwise"
        return None

    def contradicting(self, clause: Clause) -> Iterator[Item]:
        """The items that deny what a clause says, or give its subject another value."""
        for other, item in self._by_frame.get(clause.frame, ()) if clause.frame else ():
            if other.value == clause.value:
                differs = other.denied != clause.denied
            else:
                differs = not (other.denied or clause.denied) and is_number(other.value) == is_number(clause.value)
            if differs and self.draft.items.get(item.id) is item:
                yield item

    def _revived(self, text: str) -> set[str]:
        """The forgotten texts that this one says again."""
        said = claim(text)
        return {
            old
            for old, shared in self._forgotten.sharing(said.names).items()
            if shared >= _SAME_FACT * min(len(said.names), len(claim(old).names))
            and (shared > 1 or said.names == claim(old).names)
            and not any(clause.value not in said.names and corrects(said, clause) for clause in claim(old).clauses)
        } | (self._forgotten_wordings & {wording(text)})

    def _echo(self, text: str) -> str | None:
        """A loose paraphrase gives itself away by the value of a forgotten note, which no live note has."""
        said = claim(text)
        if echoes := {name for name in said.names & self._forgotten_values if not self.draft.shelf.has(name)}:
            return f"It may bring back a forgotten note about {said.spell(echoes)}"
        return None

    @cached_property
    def _forgotten(self) -> Shelf:
        shelf = Shelf()
        for text in self._forgotten_wordings:
            shelf.add(text, text)
        return shelf

    @cached_property
    def _forgotten_wordings(self) -> set[str]:
        return {wording(item.text) for item in self.draft.past.forgotten if item.page != REVIEW}

    @cached_property
    def _forgotten_values(self) -> set[str]:
        claims = [claim(item.text) for item in self.draft.past.forgotten if item.page == NOTES]
        return {said.clauses[0].value for said in claims if said.clauses}

    @cached_property
    def _retired(self) -> dict[object, datetime]:
        return {claim(text).gist: at for text, at in sorted(self.draft.past.retired, key=lambda old: old[1])}

    @cached_property
    def _by_frame(self) -> dict[frozenset[str], list[tuple[Clause, Item]]]:
        items = defaultdict(list)
        for item in sorted((*self.draft.notes(), *self.draft.lines()), key=lambda item: item.at, reverse=True):
            for clause in claim(item.text).clauses:
                items[clause.frame].append((clause, item))
        return items


def _trespass(new: Item, same: Item | None, replaced: Sequence[Item], others: Sequence[Item]) -> str | None:
    """A person's note may get a topic if it has none, and give way to a person's true duplicate. No more."""
    for note in replaced:
        if note.vouched and (note in others or not (same and same.vouched)):
            return f"A person wrote or confirmed {note.id[:8]}"
        if not faults.same_subject(note, new) and (note.vouched or len(replaced) > 1):
            return f"It takes {note.id[:8]} out of its topic"
    return None


def _one_note_each(operation: Operation) -> list[Operation]:
    """So that one doubtful note does not hold up the others that an operation lists."""
    if operation.op in ("add", "merge"):
        return [operation]
    return [replace(operation, notes=(id,)) for id in dict.fromkeys(operation.notes)]


def _ids(items: Iterable[Item]) -> tuple[str, ...]:
    return tuple(item.id for item in items)
