"""Memory as a dream is leaving it: the state that operations are checked against, and the changes so far."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

from msgspec.structs import replace

from lorelog.engine.conversation import SUMMARY
from lorelog.engine.dream.claims import Shelf, about, claim, gist, opposed
from lorelog.engine.dream.corrections import corrections, facts, frame
from lorelog.engine.dream.faults import invention
from lorelog.engine.events import NOTES, REVIEW, Change
from lorelog.engine.items import Item, is_journal, origins, put, supersede

SHORTEST_ID = 4
_MOST_ALIKE = 30  # the newest of thousands of notes on one pattern, which keeps a dream linear


class Draft:
    """`items` leaves out hushed journal lines. `place` gives an item an id if it has none, and a place."""

    def __init__(self, items: Iterable[Item], place: Callable[[Item], Item]) -> None:
        self.items = {item.id: item for item in items}
        self._place = place
        self._changes: dict[str, Change] = {}

    @property
    def changes(self) -> list[Change]:
        """At most one for each item."""
        return list(self._changes.values())

    def notes(self) -> list[Item]:
        return [item for item in self.items.values() if item.page == NOTES]

    def find(self, prefix: str) -> Item | None:
        """The one note or journal line whose id starts so."""
        item = self.items.get(prefix)
        if not item and len(prefix) >= SHORTEST_ID:
            start = bisect_left(self._ids, prefix)
            ids = [id for id in self._ids[start : start + 2] if id.startswith(prefix)]
            item = self.items.get(ids[0]) if len(ids) == 1 else None
        return item if item and item.page != REVIEW else None

    def alike(self, text: str) -> list[Item]:
        """The notes and journal lines that may repeat, deny or correct a fact of the text."""
        ids = (id for key in _keys(text) for page in self._alike for id in page.get(key, ())[-_MOST_ALIKE:])
        return [self.items[id] for id in dict.fromkeys(ids) if id in self.items]

    def drawn_from(self, sources: Iterable[Item]) -> list[Item]:
        """The notes that earlier dreams drew from these items."""
        return [self.items[id] for source in sources for id in self._drawn.get(source.id, ()) if id in self.items]

    def tellings(self, text: str) -> list[Item]:
        """The journal lines that say the same as a text, and the prompts in summaries that say it among more."""
        prompts = (line for line in self.alike(text) if line.topic == SUMMARY and is_journal(line.page))
        return [
            line for line in (*self.lines_by_gist.get(gist(text), ()), *prompts) if not invention(text, [line.text])
        ]

    def write(self, item: Item) -> Item:
        old = self.items.get(item.id)
        if not old or old.topic != item.topic:
            item = self._place(item)
        self.items[item.id], self._changes[item.id] = item, put(item)
        if "_alike" in vars(self) and item.page == NOTES and (not old or old.text != item.text):
            for key in _keys(item.text):
                self._alike[0][key].append(item.id)
        return item

    def settle(self, new: Item, replaced: Sequence[Item], cited: Sequence[Item]) -> Item | None:
        """Let the words of `new` stand for the `replaced` notes, under the id of one of them if there is one."""
        if not new.text:
            self._retire(replaced, None)
            return None
        wrong = [note for note in replaced if _says_otherwise(new.text, note.text)]
        same = next((note for note in replaced if note.text == new.text), None)
        heir = same or next(iter(replaced), new)
        right = [note for note in replaced if note not in wrong]
        sources = [id for note in right for id in note.sources]
        sources += [item.id for item in (*(() if same else right), *cited) if item.id != heir.id]
        sources += [id for item in cited if item.page == NOTES for id in item.sources]
        outdates = [id for note in wrong for id in origins(note) if id not in sources]
        outdates += [id for note in right for id in note.outdates]
        note = heir if same else replace(heir, text=new.text, at=new.at, author=new.author, confirmed=False)
        note = replace(
            note, topic=new.topic, sources=_each_once(sources), outdates=_each_once(outdates),
            confirmed=note.confirmed or (new.confirmed and not note.vouched),
        )  # fmt: skip
        if note != self.items.get(note.id):
            note = self.write(note)
        self._retire([old for old in replaced if old is not heir], note.id)
        return note

    def _retire(self, notes: Sequence[Item], by: str | None) -> None:
        """An heir takes over what a note was drawn from. With none, that is hushed."""
        for note in notes:
            del self.items[note.id]
            self._changes[note.id] = supersede(note, by, corrected=by is None)

    @cached_property
    def _ids(self) -> list[str]:
        return sorted(self.items)

    @cached_property
    def _drawn(self) -> dict[str, list[str]]:
        drawn = defaultdict(list)
        for note in self.notes():
            for id in note.sources:
                drawn[id].append(note.id)
        return drawn

    @cached_property
    def _alike(self) -> list[defaultdict[int, list[str]]]:
        """The notes, and the journal lines, by key and then by age."""
        pages: list[defaultdict[int, list[str]]] = [defaultdict(list), defaultdict(list)]
        for item in sorted(self.items.values(), key=lambda item: item.at):
            for key in _keys(item.text) if item.page != REVIEW else ():
                pages[item.page != NOTES][key].append(item.id)
        return pages

    @cached_property
    def shelf(self) -> Shelf:
        """The notes as they were when it was first asked for."""
        shelf = Shelf()
        for note in self.notes():
            shelf.add(note.id, note.text)
        return shelf

    @cached_property
    def lines_by_gist(self) -> dict[object, list[Item]]:
        lines: dict[object, list[Item]] = defaultdict(list)
        for item in self.items.values():
            if is_journal(item.page):
                lines[gist(item.text)].append(item)
        return dict(lines)


def _keys(text: str) -> list[int]:
    """Hashes take a fraction of the sets' memory, and a chance match is only one more item to compare."""
    keys = [hash(names) for fact in facts(text) for names in (about(fact), frame(fact)) if names]
    return keys or [hash(text)]


def _says_otherwise(new: str, old: str) -> bool:
    if new == old:
        return False
    was, now = claim(old), claim(new)
    return not was.names <= now.names or bool(opposed(was, now)) or any(corrections(old, new))


def _each_once(ids: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(ids))
