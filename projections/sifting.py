"""Picking versions and events out of the index, by words and by moment, without reading their text into Python."""

from array import array
from collections.abc import Iterator, Sequence
from itertools import groupby, islice
from operator import itemgetter

from lorelog.engine.ancestry import Past
from lorelog.engine.events import NOTES, REVIEW
from lorelog.engine.phrases import plain
from lorelog.projections.index import Index
from lorelog.projections.search.terms import NUMBER_MASK, as_json

# As `IN_PAGE_ORDER`, less the last tie-break, which would make every skipped row a look-up.
ORDER = "section, session, topic, line"

_GLANCE = 150  # versions of each kind that a glance looks at
_COMMON = 10_000  # a term that more items hold narrows too little to be worth reading

# Every version is in the index, so an earlier moment needs no replay: it is each item's last version in that past.
_THEN = """EXISTS (SELECT 1 FROM events AS e
    WHERE e.n = v.event AND e.seq <= json_extract(:past, '$."' || e.strand || '"') AND (v.current OR NOT EXISTS (
        SELECT 1 FROM versions AS w CROSS JOIN events AS f ON f.n = w.event
        WHERE w.item = v.item AND f.seq <= json_extract(:past, '$."' || f.strand || '"')
            AND (f.clock, f.chain, f.id, w.n) > (e.clock, e.chain, e.id, v.n))))"""


def versions(index: Index, words: Sequence[str], past: Past | None, *, glance: bool) -> dict[str, Sequence[int]]:
    """For each page, its versions that hold every word, in order. A `glance` tries only the likeliest."""
    given = _patterns(index, words) | {"past": as_json(past), "likely": glance and as_json(_likely(index, words))}
    tests = ["current" if past is None else _THEN, *(_in_item(n, word) for n, word in enumerate(words))]
    if glance:
        tests.append("n IN (SELECT value FROM json_each(:likely))")
    sql = f"""SELECT page, n FROM versions AS v NOT INDEXED
              WHERE text IS NOT NULL AND page != '{REVIEW}' AND {" AND ".join(tests)} ORDER BY page, {ORDER}"""
    pages = groupby(index.db.execute(sql, given), itemgetter(0))
    return {page: [n for _, n in rows] for page, rows in pages}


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


def _patterns(index: Index, words: Sequence[str]) -> dict[str, object]:
    if not all(map(str.isascii, words)):
        index.db.create_function("plain", 1, lambda text: plain(text or ""))
    escaped = (word.replace("!", "!!").replace("%", "!%").replace("_", "!_") for word in words)
    return {f"w{n}": f"%{word}%" for n, word in enumerate(escaped)}


def _holds(column: str, n: int, word: str) -> str:
    """SQLite ignores case only in ASCII. Other words take a call to Python for each row."""
    return f"{column if word.isascii() else f'plain({column})'} LIKE :w{n} ESCAPE '!'"


def _in_item(n: int, word: str) -> str:
    columns = ["text", "topic", "session"]
    if not word.strip("0123456789-"):
        columns.append("page")
    if len(word) >= 8 and not word.strip("0123456789abcdef"):
        columns.append("item")
    return f"({' OR '.join(_holds(column, n, word) for column in columns)})"


def _likely(index: Index, words: Sequence[str]) -> list[int]:
    """What stands first on the screen, for common words, and what search has indexed, for rare ones."""
    from lorelog.projections.search.analysis import terms

    sql = f"SELECT n FROM items WHERE page = '{NOTES}' ORDER BY {ORDER} LIMIT {_GLANCE}"
    found = [n for (n,) in index.db.execute(sql)]
    held: set[int] | None = None
    for term in terms(" ".join(words))[:8]:
        begun = "term BETWEEN ?1 AND ?1 || x'F48FBFBF'"  # the last word may be half typed
        if (
            0
            < (index.value(f"SELECT sum(items) FROM (SELECT items FROM terms WHERE {begun} LIMIT 50)", term) or 0)
            < _COMMON
        ):
            rows = index.db.execute(f"SELECT keys FROM postings WHERE {begun} LIMIT 100", (term,))
            keys = array("I", b"".join(blob for (blob,) in rows))
            held = set(keys) if held is None else held.intersection(keys)
    if held is None:
        newest = index.value("SELECT max(n) FROM versions") or 0
        return [*found, *range(newest - _GLANCE, newest + 1)]
    return [*found, *(key & NUMBER_MASK for key in islice(held, _GLANCE))]
