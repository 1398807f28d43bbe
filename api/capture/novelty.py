"""Which of a flush's lines are news: not remembered already, and not forgotten on purpose."""

from collections.abc import Iterable
from datetime import datetime
from functools import partial
from itertools import chain

from msgspec import Struct

from lorelog.engine.conversation import SUMMARY, Line
from lorelog.engine.dream.claims import Shelf, claim, opposed, reordered
from lorelog.engine.dream.corrections import at_odds
from lorelog.engine.dream.faults import invention
from lorelog.engine.flush_answers import key
from lorelog.engine.items import FORGOTTEN, Item
from lorelog.projections.index import Index
from lorelog.projections.search import ranking
from lorelog.projections.search.analysis import terms
from lorelog.projections.search.postings import Postings
from lorelog.projections.search.terms import as_json

_NEIGHBOURS = 8
_FORGOTTEN_REWORDED = 1000  # older forgotten texts are known only by their words

# `clear` starts afresh, so what it dropped may be learned again.
_DROPS = f"""SELECT v.item, v.n FROM versions AS v CROSS JOIN events ON events.n = event
             WHERE why = '{FORGOTTEN}' AND current AND type != 'cleared'"""
_FORGOTTEN = f"""WITH drops AS MATERIALIZED ({_DROPS}) SELECT text FROM versions WHERE text IS NOT NULL AND item IN
                 (SELECT item FROM drops UNION SELECT outdated.item FROM outdated JOIN drops ON version = drops.n)
                 ORDER BY n DESC"""


class Known:
    """What one scope holds and has forgotten."""

    def __init__(self, index: Index, now: datetime) -> None:
        self._index, self._now, self._postings = index, now, Postings(index.db)
        forgotten = [text for (text,) in index.db.execute(_FORGOTTEN)]
        self._forgotten_keys = set(map(key, forgotten))
        self._forgotten = Shelf()
        for text in forgotten[:_FORGOTTEN_REWORDED]:
            self._forgotten.add(text, text)

    def holder(self, line: Line) -> Item | None:
        """The item that says this already."""
        if same := self._same(line.text):
            return same
        return next((self._index.item(hit.id) for hit in self._near(line) if _says(hit.text, line)), None)

    def goes_back(self, line: Line, holder: Item, offered: list[Line], news: list[Line]) -> bool:
        """Whether a line is the last word again, after something else was said since its holder."""
        if not line.firsthand:
            return False
        since = (hit.text for hit in self._near(line) if holder.at < hit.at and not (line.at and line.at <= hit.at))
        later = (other.text for other in offered[offered.index(line) + 1 :] if other.firsthand)
        odds = partial(at_odds, line.text)
        return any(map(odds, chain(since, (new.text for new in news)))) and not any(map(odds, later))

    def _near(self, line: Line) -> list[ranking.Hit]:
        scopes = {"workspace": self._index.db}
        hits = ranking.search(scopes, line.text, now=self._now, limit=_NEIGHBOURS, tuning=ranking.Tuning(mmr_lambda=1))
        return [hit for hit in hits if hit.topic != SUMMARY]

    def _same(self, text: str) -> Item | None:
        """The newest item with this very text, however many others search would rank above it."""
        where = "n IN (SELECT value FROM json_each(?)) AND text = ? AND item NOT IN hushed ORDER BY n DESC"
        return next(self._index.select(where, as_json(self._postings.likely(terms(text))), text), None)

    def has_forgotten(self, line: Line) -> bool:
        if key(line.text) in self._forgotten_keys:
            return True
        names = claim(line.text).names
        within = (text for text, shared in self._forgotten.sharing(names).items() if shared == len(claim(text).names))
        restated = any(not invention(text, [line.text]) for text in within)
        return restated or any(_says(text, line) for text in self._forgotten.holding(names))


class Sorted(Struct):
    """`holders` say some of the lines already. `echoes` are the assistant's, of global memory or of the news."""

    news: list[Line] = []
    holders: list[Item] = []
    echoes: int = 0
    forgotten: int = 0
    left_out: int = 0


def sort_out(lines: Iterable[Line], here: Known, everywhere: Known, room: int) -> Sorted:
    """If room is short, the user's latest lines win."""
    offered, found, said_again = _distinct(lines), Sorted(), []
    for line in sorted(offered, key=lambda line: (line.firsthand, line.turns[-1:]), reverse=True):
        if len(line.text) > room:
            found.left_out += 1
        elif holder := here.holder(line):
            said_again.append((line, holder))
        elif not line.firsthand and (everywhere.holder(line) or any(_says(new.text, line) for new in found.news)):
            found.echoes += 1
        elif here.has_forgotten(line) or everywhere.has_forgotten(line):
            found.forgotten += 1
        else:
            found.news.append(line)
            room -= len(line.text)
    for line, holder in said_again:
        if len(line.text) <= room and here.goes_back(line, holder, offered, found.news):
            found.news.append(line)
            room -= len(line.text)
        else:
            found.holders.append(holder)
    found.news.sort(key=offered.index)
    return found


def _says(text: str, line: Line) -> bool:
    """Whether a text makes the line needless. A firsthand line may narrow a known fact, so it must be equal."""
    if key(text) == key(line.text):
        return True
    if line.firsthand:
        return False
    old, new = claim(text), claim(line.text)
    covered = new.names <= old.names if len(new.names) > 1 else bool(new.names) and new.names == old.names
    return covered and not opposed(old, new) and not reordered(old, new)


def _distinct(lines: Iterable[Line]) -> list[Line]:
    """Each where it was said last."""
    found: dict[str, Line] = {}
    for line in lines:
        first = found.pop(key(line.text), line)
        found[key(line.text)] = line if line.firsthand or not first.firsthand else first
    return list(found.values())
