"""The plan that needs no model: merge true duplicates, promote facts that recur, and file loose notes."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator

from lorelog.engine.dream import vocabulary
from lorelog.engine.dream.checker import Checker
from lorelog.engine.dream.claims import claim, is_number, wording
from lorelog.engine.dream.draft import Draft
from lorelog.engine.dream.plan import Operation
from lorelog.engine.events import NOTES
from lorelog.engine.items import Item

MIN_SESSIONS = 2
MAX_FACT_CHARS = 500

_CALLS_FOR = {name: topic for topic, words in vocabulary.TOPICS.items() for name in claim(words).names}


def plan(checker: Checker, summaries: Collection[str]) -> Iterator[Operation]:
    """Lazy, so that each step sees what the checker made of those before it."""
    yield from _duplicates(checker.draft)
    yield from _recurring(checker, summaries)
    yield from _filing(checker.draft)


def _duplicates(draft: Draft) -> Iterator[Operation]:
    """Of each set of copies, a person's stays before a model's, then one with a topic, then the newest."""
    copies = defaultdict(list)
    for note in draft.notes():
        copies[wording(note.text)].append(note)
    for notes in copies.values():
        if len(notes) == 1 or _is_fragment(notes[0]):
            continue
        kept: dict[str | None, Item] = {}
        for note in sorted(notes, key=lambda note: (note.vouched, bool(note.topic), note.at), reverse=True):
            topic = note.topic and note.topic.casefold()
            if keeper := kept.get(topic) if topic else next(iter(kept.values()), None):
                yield Operation("supersede", (note.id,), by=keeper.id)
            elif keeper := kept.pop(None, None):
                kept[topic] = keeper
                yield Operation("supersede", (note.id,), by=keeper.id)
            else:
                kept[topic] = note


def _recurring(checker: Checker, summaries: Collection[str]) -> Iterator[Operation]:
    """Summaries are left out: a prompt that recurs, such as "run the tests", is no fact."""
    for tellings in checker.draft.tellings.values():
        lines = [line for line in tellings if line.id not in summaries]
        if len({line.session or line.page for line in lines}) < MIN_SESSIONS:
            continue
        latest = max(lines, key=lambda line: line.at)
        said = claim(latest.text)
        if len(said.names) < 2 or len(latest.text) > MAX_FACT_CHARS or latest.text.rstrip().endswith(("?", ":")):
            continue
        clause = said.clauses[0]
        clashing = checker.contradicting(clause) if is_number(clause.value) else ()
        older = next((item for item in clashing if item.page == NOTES or item.at > latest.at), None)
        notes = (older.id,) if older and older.at < latest.at else ()
        yield Operation("merge" if notes else "add", notes, latest.text, sources=tuple(line.id for line in lines))


def _filing(draft: Draft) -> Iterator[Operation]:
    """Under a heading in use that the note names, or else under the usual heading for its words."""
    notes = draft.notes()
    in_use = {claim(topic).names: topic for topic in sorted({note.topic for note in notes if note.topic})}
    by_word = defaultdict(list)
    for names in filter(None, in_use):
        by_word[min(names)].append(names)
    for note in notes:
        if note.topic or _is_fragment(note):
            continue
        said = claim(note.text)
        affirmed = said.names if len(said.clauses) == 1 else said.stance(False)
        named = [in_use[names] for word in affirmed for names in by_word.get(word, ()) if names <= affirmed]
        usual = Counter(_CALLS_FOR[term] for term in said.words if term in _CALLS_FOR).most_common(1)
        if len(named) == 1:
            yield Operation("file", (note.id,), topic=named[0])
        elif usual:
            yield Operation("file", (note.id,), topic=in_use.get(claim(usual[0][0]).names, usual[0][0]))


def _is_fragment(note: Item) -> bool:
    """A code block, a table, or the line that leads into one, makes sense only where it stands."""
    return note.text.startswith(("```", "~~~", "|", "---", "    ")) or note.text.rstrip().endswith(":")
