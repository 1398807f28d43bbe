"""Which records are new to a scope, and where on its pages they go."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator
from datetime import datetime

from lorelog.engine.events import NOTES, REVIEW, Change, Content, Place
from lorelog.engine.items import FORGOTTEN, LOOSE_SECTION, MOVED, REVERTED
from lorelog.engine.phrases import plain
from lorelog.engine.records import Record
from lorelog.engine.secrets import mask
from lorelog.projections.index import Index
from lorelog.store.world import World

_STATE = "(SELECT coalesce(why, '') FROM versions WHERE item = v.item AND current)"


class Admission:
    """One import into one scope. `counts` has its notes, journal lines, and those `present` or `forgotten`.

    `lost` are the notes that were moved out of the scope, and then forgotten.
    """

    def __init__(self, index: Index, world: World, *, revive: bool = False, lost: Container[str] = ()) -> None:
        self.index, self.world, self.revive, self._lost = index, world, revive, lost
        self.counts: Counter[str] = Counter()
        self._known: dict[bool, Counter[int]] = {}
        self._forgotten: set[int] = set()
        self._purged: Counter[float] = Counter()
        self._ends: dict[str, dict[str | None, tuple[str | None, float, float]]] = {}
        self._last_rank = 0.0

    def changes(self, records: Iterable[Record]) -> Iterator[Change]:
        now, new_id = self.world.clock(), self.world.new_id
        blank = not self.index.value("SELECT 1 FROM versions LIMIT 1")
        for record in records:
            at = record.at or now
            page = record.day or (at.date().isoformat() if record.session else NOTES)
            reason = None if blank else self._reason_to_skip(record, page)
            self.counts[reason or ("notes" if page == NOTES else "journal_lines")] += 1
            if not reason:
                place = self._note_place(record.topic) if page == NOTES else self._line_place(record, page, at)
                content = Content("", record.text, record.topic, record.ref, record.session)
                change = Change("put", new_id(), page, None, at, place, None, record.author, content=content)
                if record.outdated and page != NOTES:
                    change.outdates = (change.item,)  # the note that outdated it has stayed behind
                yield change

    def _reason_to_skip(self, record: Record, page: str) -> str | None:
        """Each item that the scope has had accounts for one equal record, so a text given twice is kept twice."""
        dated = bool(record.at or record.day or not record.session)
        if dated not in self._known:
            self._known[dated] = self._read_history(dated)
        known, day = self._known[dated], page if dated else None
        fields: tuple[str | None, ...] = (record.text, record.topic, record.session, record.ref)
        if not known[key := hash((day, *fields))]:
            fields = tuple(field and mask(field)[0] for field in fields)
            key = hash((day, *fields))
        if known[key]:
            known[key] -= 1
            return "present"
        if self._forgotten and hash((plain(fields[0] or ""), fields[2])) in self._forgotten:
            return "forgotten"
        if record.at and self._purged[time := record.at.timestamp()]:  # its time is all that a purge leaves of it
            self._purged[time] -= 1
            return "forgotten"
        return None

    def _read_history(self, dated: bool) -> Counter[int]:
        """Hashes stand for the texts, a million of which would not fit in memory."""
        db, first = self.index.db, not self._known
        columns = f"{'page' if dated else 'NULL'}, text, nullif(topic, ''), nullif(session, ''), ref"
        known = Counter(map(hash, db.execute(f"SELECT {columns} FROM items WHERE page != ?", (REVIEW,))))
        earlier = f"""SELECT {columns}, item, {_STATE} FROM versions AS v WHERE NOT current AND text IS NOT NULL
                      AND page != ? EXCEPT SELECT {columns}, item, '' FROM versions AS v WHERE current
                      AND item IN (SELECT item FROM versions WHERE NOT current)"""
        for *row, id, why in db.execute(earlier, (REVIEW,)):
            state = FORGOTTEN if why == MOVED and id in self._lost else why
            if state == FORGOTTEN and not self.revive:
                self._forgotten.add(hash((plain(row[1]), row[3])))
            elif state not in (FORGOTTEN, REVERTED):  # an import that was undone can be made again
                known[hash(tuple(row))] += 1
        if first and not self.revive:
            purged = "SELECT DISTINCT time, item FROM versions WHERE text IS NULL AND why IS NULL"
            self._purged.update(time for time, _ in db.execute(purged))
        return known

    def _note_place(self, topic: str | None) -> Place:
        ends = self._ends_of(NOTES)
        if topic not in ends:
            self._last_rank += bool(topic)
            ends[topic] = topic, self._last_rank if topic else LOOSE_SECTION, 0
        _, rank, line = ends[topic]
        ends[topic] = topic, rank, line + 1
        return rank, line + 1

    def _line_place(self, record: Record, page: str, at: datetime) -> Place:
        """A line goes on with its session's last entry, or opens one after it, so that their order is kept."""
        ends = self._ends_of(page)
        topic, rank, line = ends.get(record.session) or ("", float("-inf"), 0)
        if record.entry:
            line = line if rank == record.entry.timestamp() else 0
            rank = record.entry.timestamp()
        elif topic != record.topic:
            rank, line = max(at.timestamp(), rank + 0.001), 0
        ends[record.session] = record.topic, rank, line + 1
        return rank, line + 1

    def _ends_of(self, page: str) -> dict[str | None, tuple[str | None, float, float]]:
        """The topic, rank and last line of the last section of each topic of the notes, or session of a journal."""
        if page not in self._ends:
            sql = """SELECT nullif(session, ''), nullif(topic, ''), section, max(line) FROM items WHERE page = ?
                     GROUP BY section, session, topic ORDER BY section"""
            rows = self.index.db.execute(sql, (page,)).fetchall()
            if page == NOTES:
                rows = [row for row in rows if row[1] or row[2] == LOOSE_SECTION]
                self._last_rank = max((row[2] for row in rows if row[2] < LOOSE_SECTION), default=0.0)
            self._ends[page] = {row[page == NOTES]: row[1:] for row in rows}
        return self._ends[page]
