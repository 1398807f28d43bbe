"""The plan that needs no model: merge true duplicates, promote facts that recur, and file loose notes."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator

from lorelog.engine.conversation import SUMMARY
from lorelog.engine.dream import vocabulary
from lorelog.engine.dream.checker import Checker
from lorelog.engine.dream.claims import claim, wording
from lorelog.engine.dream.draft import Draft
from lorelog.engine.dream.plan import Operation
from lorelog.engine.dream.sentences import stems
from lorelog.engine.events import NOTES
from lorelog.engine.items import Item

MAX_FACT_CHARS = 500

_CALLS_FOR = {name: topic for topic, words in vocabulary.TOPICS.items() for name in stems(words)}
_CHATTER = stems(vocabulary.CHATTER)


def plan(checker: Checker, repeated: Collection[str], *, filing: bool) -> Iterator[Operation]:
    """Lazy, so that each step sees what the checker made of those before it.

    `repeated` are the journal lines that another session said again, which a flush does not store twice.
    """
    yield from _duplicates(checker.draft)
    yield from _recurring(checker, repeated)
    if filing:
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


def _recurring(checker: Checker, repeated: Collection[str]) -> Iterator[Operation]:
    """Summaries are left out: a prompt that recurs, such as "run the tests", is no fact."""
    draft = checker.draft
    promoted = {id for note in draft.notes() for id in note.sources}
    for alike in draft.lines_by_gist.values():
        latest = max((line for line in alike if line.topic != SUMMARY), key=lambda line: line.at, default=None)
        if not latest or (len(alike) == 1 and latest.id not in repeated):
            continue
        lines = [line for line in draft.tellings(latest.text) if line.topic != SUMMARY]
        ids = tuple(line.id for line in lines)
        recurs = len({line.session or line.page for line in lines}) > 1 or any(id in repeated for id in ids)
        if recurs and promoted.isdisjoint(ids) and _is_fact(latest):
            stale = (item for item, plainly in checker.contradicting(latest.text) if plainly and item.page == NOTES)
            notes = tuple(item.id for item in stale if item.at < latest.at)[:1]
            yield Operation("merge" if notes else "add", notes, latest.text, sources=ids)


def _is_fact(line: Item) -> bool:
    said = claim(line.text)
    is_statement = len(said.words) > 1 and len(line.text) <= MAX_FACT_CHARS and "?" not in said.words
    return is_statement and not said.names <= _CHATTER and not _is_fragment(line)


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
        affirmed = said.affirmed or said.names
        named = [in_use[names] for word in affirmed for names in by_word.get(word, ()) if names <= affirmed]
        usual = Counter(_CALLS_FOR[key] for key in said.words if key in _CALLS_FOR).most_common(1)
        if len(named) == 1:
            yield Operation("file", (note.id,), topic=named[0])
        elif usual:
            yield Operation("file", (note.id,), topic=in_use.get(claim(usual[0][0]).names, usual[0][0]))


def _is_fragment(note: Item) -> bool:
    """A code block, a table, or the line that leads into one, makes sense only where it stands."""
    return note.text.startswith(("```", "~~~", "|", "---", "    ")) or note.text.rstrip().endswith(":")
