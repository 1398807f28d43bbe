"""Picking versions and events out of the index, by words and by moment."""

import re
from array import array
from collections.abc import Iterator, Sequence
from itertools import compress, groupby, islice, repeat
from operator import contains, itemgetter
from typing import Any
from unicodedata import normalize

from lorelog.engine.ancestry import Past
from lorelog.engine.events import NOTES, REVIEW
from lorelog.engine.phrases import plain
from lorelog.engine.wording import ID_DIGITS
from lorelog.projections.index import Index
from lorelog.projections.search.terms import NUMBER_MASK, as_json

# As `IN_PAGE_ORDER`, less the last tie-break, which would make every skipped row a look-up.
ORDER = "section, session, topic, line"

_GLANCE = 150  # versions of each kind that a glance looks at
_ENDINGS = 10  # of a half-typed word, that it tries
_COMMON = 10_000  # a term that more items hold narrows too little to be worth reading

# Every version is in the index, so an earlier moment needs no replay: it is each item's last version in that past.
_THEN = """EXISTS (SELECT 1 FROM events AS e
    WHERE e.n = v.event AND e.seq <= json_extract(:past, '$."' || e.strand || '"') AND (v.current OR NOT EXISTS (
        SELECT 1 FROM versions AS w CROSS JOIN events AS f ON f.n = w.event
        WHERE w.item = v.item AND f.seq <= json_extract(:past, '$."' || f.strand || '"')
            AND (f.clock, f.chain, f.id, w.n) > (e.clock, e.chain, e.id, v.n))))"""


# For each page, its versions in order, and the folded words of each.
Sheet = dict[str, tuple[Sequence[int], Sequence[str]]]


def fold(text: str) -> str:
    """Without case and accents."""
    if text.isascii():
        return text.lower()
    return normalize("NFC", re.sub("[\u0300-\u036f]", "", normalize("NFD", text.casefold())))


def versions(index: Index, past: Past) -> dict[str, Sequence[int]]:
    """For each page, its versions at an earlier moment, in order."""
    return {page: [row[1] for row in rows] for page, rows in _by_page(index, "n", past, None)}


def sheet(index: Index, past: Past | None = None, *, glancing_for: Sequence[str] = ()) -> Sheet:
    """All that a filter looks through, or at a glance only the likeliest."""
    among, found = _likely(index, glancing_for) if glancing_for else None, Sheet()
    for page, rows in _by_page(index, "n, text || ' ' || topic || ' ' || session", past, among):
        numbers, texts = found[page] = array("I"), list[str]()
        for _, n, text in rows:
            numbers.append(n)
            texts.append(fold(text))
    return found


def sift(index: Index, sheet: Sheet, words: Sequence[str]) -> dict[str, Sequence[int]]:
    """For each page, its versions that have every folded word in their own words, their day or their id."""
    named, picked = {word: _named(index, word) for word in words}, dict[str, Sequence[int]]()
    for page, (numbers, texts) in sheet.items():
        for word in sorted(words, key=len, reverse=True):  # the longest is likely to leave the least
            if page == NOTES or word not in page:
                kept = [*map(contains, texts, repeat(word))]
                if named[word]:
                    kept = [held or n in named[word] for held, n in zip(kept, numbers, strict=True)]
                numbers, texts = [*compress(numbers, kept)], [*compress(texts, kept)]
        if numbers:
            picked[page] = numbers
    return picked


def events(index: Index, words: Sequence[str], actor: str | None) -> Iterator[tuple[float, int]]:
    """The time and row of each event that holds every word, in its own names or an item's text. Newest first."""
    names = "type || ' ' || actor || ' ' || coalesce(session, '') || ' ' || substr(id, 1, 8)"
    tests = [
        f"""AND ({_holds(names, n, word)} OR n IN (
            SELECT event FROM versions WHERE item IN (SELECT item FROM versions WHERE {_holds("text", n, word)})))"""
        for n, word in enumerate(words)
    ]
    sql = f"""SELECT time, n FROM events WHERE type != 'recalled' AND actor = coalesce(:actor, actor) {" ".join(tests)}
              ORDER BY clock DESC, chain DESC, id DESC"""
    return index.db.execute(sql, _patterns(index, words) | {"actor": actor})


def _by_page(
    index: Index, columns: str, past: Past | None, among: list[int] | None
) -> Iterator[tuple[str, Iterator[tuple[Any, ...]]]]:
    tests = ["current" if past is None else _THEN, f"text IS NOT NULL AND page != '{REVIEW}'"]
    if among is not None:
        tests.append("n IN (SELECT value FROM json_each(:among))")
    table = "versions AS v" + " NOT INDEXED" * (among is not None)
    sql = f"SELECT page, {columns} FROM {table} WHERE {' AND '.join(tests)} ORDER BY page, {ORDER}"
    return groupby(index.db.execute(sql, {"past": as_json(past), "among": as_json(among)}), itemgetter(0))


def _named(index: Index, word: str) -> set[int]:
    """The versions of the items whose id begins with a word."""
    if len(word) < ID_DIGITS or word.strip("0123456789abcdef"):
        return set()
    return {n for (n,) in index.db.execute("SELECT n FROM versions WHERE item BETWEEN ?1 AND ?1 || 'z'", (word,))}


def _patterns(index: Index, words: Sequence[str]) -> dict[str, object]:
    if not all(map(str.isascii, words)):
        index.db.create_function("plain", 1, lambda text: plain(text or ""))
    escaped = (word.replace("!", "!!").replace("%", "!%").replace("_", "!_") for word in words)
    return {f"w{n}": f"%{word}%" for n, word in enumerate(escaped)}


def _holds(column: str, n: int, word: str) -> str:
    """SQLite ignores case only in ASCII. Other words take a call to Python for each row."""
    return f"{column if word.isascii() else f'plain({column})'} LIKE :w{n} ESCAPE '!'"


def _likely(index: Index, words: Sequence[str]) -> list[int]:
    """What stands first on the screen, for common words, and what search has indexed, for rare ones."""
    from pyroaring import BitMap

    from lorelog.projections.search.analysis import terms
    from lorelog.projections.search.postings import Postings

    sql = f"SELECT n FROM items WHERE page = '{NOTES}' ORDER BY {ORDER} LIMIT {_GLANCE}"
    found = [n for (n,) in index.db.execute(sql)]
    postings, held = Postings(index.db), []
    for term in terms(" ".join(words))[:8]:
        begun = postings.counts([term]) | postings.extensions(term, _ENDINGS)  # the last word may be half typed
        if 0 < sum(begun.values()) < _COMMON:
            held.append(BitMap.union(*(postings.holders(each)[0] for each in begun)))
    if not held:
        newest = index.value("SELECT max(n) FROM versions") or 0
        return [*found, *range(newest - _GLANCE, newest + 1)]
    return [*found, *(key & NUMBER_MASK for key in islice(BitMap.intersection(*held), _GLANCE))]
