"""Events and items made by hand, for testing the engine with no store around it."""

from lorelog.engine import codec, items
from lorelog.engine.events import FORMAT, Actor, Event
from lorelog.testing import START


def note(text, id=None, **fields):
    return items.Item(id or text, text, START, **fields)


def event(*changes, after=None, **fields):
    """The first event of a chain, or the one that follows `after`. A text stands for putting a note."""
    seq = after.seq + 1 if after else 1
    usual = {"v": FORMAT, "chain": after.chain if after else "a", "seq": seq, "clock": seq, "seen": (), "at": START}
    usual |= {"type": "remembered", "actor": Actor("user"), "prev": after and after.hash}
    changes = [items.put(note(change)) if isinstance(change, str) else change for change in changes]
    return Event(changes=changes, **usual | fields)


class Chain:
    """Encodes events that follow one another, and keeps them and their lines."""

    def __init__(self, *texts, name="a"):
        self.name, self.events, self.lines = name, [], []
        for text in texts:
            self.add(text)

    def add(self, *changes, **fields):
        self.events.append(made := event(*changes, after=(self.events or [None])[-1], chain=self.name, **fields))
        self.lines.append(codec.encode(made))
        return made
