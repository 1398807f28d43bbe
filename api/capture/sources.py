"""Which turns of an agent session may still be captured."""

from collections.abc import Callable, Iterator
from itertools import chain, islice
from pathlib import Path

from lorelog import sessions
from lorelog.capture.transcripts import Transcript
from lorelog.engine.conversation import Line, Turn
from lorelog.engine.events import Event
from lorelog.engine.items import Item
from lorelog.projections.index import Index
from lorelog.workspace import Workspace

_OTHER_FLUSHES = 200
_OF_ONE_EXCHANGE = 10  # flushes that may fall within one long answer


def last_flush(index: Index, transcript: Transcript, session: str) -> Event | None:
    """The flush that read this file last, also if it gave the agent session another name."""
    latest = islice(index.events(type="flushed"), _OTHER_FLUSHES)
    of_file = (event for event in latest if event.facts.counts.get("file") == transcript.key)
    named = (index.events(type="flushed", session=name) for name in dict.fromkeys((session, transcript.session)))
    return transcript.last_read(chain(of_file, *named))


def quotable(workspace: Workspace, session: str, other: str) -> Callable[[Turn], bool]:
    """A test of whether quoting a turn is sure not to bring back what a person took away.

    A flush and a summary quote the same turns, so neither may quote one whose line the `other` has lost. And a purge
    leaves no trace of what it erased, so it covers all that a session had said by then.
    """
    known = sessions.load(workspace.home, session)
    with workspace.reading() as view:
        indexes = view.indexes.values()
        gone = {turn for index in indexes for turn in _withdrawn(index, session, other)}
        began = known and known.began
        purges = [event.at for index in indexes for event in index.events(type="purged", since=began)] if began else []
    purged = max(purges, default=None)
    return lambda turn: turn.number not in gone and not (purged and turn.at and turn.at <= purged)


def _withdrawn(index: Index, session: str, type: str) -> Iterator[int]:
    for event in index.events(type=type, session=session, changing=True):
        for change in event.changes:
            if (item := index.item(change.item)) is None or item.version != event.hash:
                yield from change.turns


def taken_back(index: Index, transcript: Transcript, session: str, asked: int) -> list[Item]:
    """The lines that earlier flushes quoted from the turn `asked` on, and that the user's next words reject."""
    from lorelog.engine.flush_extractor import after_verdict

    latest = islice(index.events(type="flushed", session=session, changing=True), _OF_ONE_EXCHANGE)
    quoted = (e for e in latest if e.facts.writer == "extractor" and e.facts.counts.get("file") == transcript.key)
    open_ = {
        Line(item.text, item.topic, item.turns, item.turns[-1] == asked): item
        for event in reversed([*quoted])
        for change in event.changes
        if change.turns[-1:] >= (asked,) and (item := index.item(change.item)) and item.version == event.hash
    }
    standing = set(after_verdict([*open_], transcript.reply))
    return [item for line, item in open_.items() if line not in standing and not _is_seconded(index, item)]


def _is_seconded(index: Index, line: Item) -> bool:
    return any(line.id in event.facts.repeats for event in index.events(type="flushed", since=line.at))


def turns_on_record(home: Path, transcript: Transcript, session: str) -> Iterator[Turn]:
    """The turns after the bookmark, without those made while memory was off."""
    known = list(filter(None, (sessions.load(home, name) for name in {session, transcript.session})))
    spans = [span for each in known for span in each.off]
    return transcript.turns(spans, [part for each in known if each.transcript for part in each.off_bytes])
