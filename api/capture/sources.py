"""Which turns of an agent session may still be captured."""

from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from lorelog import sessions
from lorelog.capture.transcripts import Transcript
from lorelog.engine.conversation import Turn
from lorelog.engine.events import Event
from lorelog.projections.index import Index

_OTHER_FLUSHES = 200


def last_flush(index: Index, transcript: Transcript, session: str) -> Event | None:
    """The flush that read this file last, also if it gave the agent session another name."""
    latest = islice(index.events(type="flushed"), _OTHER_FLUSHES)
    of_file = (event for event in latest if event.facts.counts.get("file") == transcript.key)
    named = (index.events(type="flushed", session=name) for name in dict.fromkeys((session, transcript.session)))
    return transcript.last_read(chain(of_file, *named))


def withdrawn(index: Index, session: str, type: str) -> set[int]:
    """The turns behind those lines of an agent session that were since forgotten, corrected or purged.

    A flush and a summary quote the same turns, and neither may bring back what was taken from the other.
    """
    changes = (
        (event, change) for event in index.events(type=type, session=session, changing=True) for change in event.changes
    )
    return {
        turn
        for event, change in changes
        if change.turns and ((item := index.item(change.item)) is None or item.version != event.hash)
        for turn in change.turns
    }


def turns_on_record(home: Path, transcript: Transcript, session: str) -> Iterator[Turn]:
    """The turns after the bookmark, without those made while memory was off."""
    known = list(filter(None, (sessions.load(home, name) for name in {session, transcript.session})))
    spans = [span for each in known for span in each.off]
    return transcript.turns(spans, [part for each in known if each.transcript for part in each.off_bytes])
