"""The audit: the sums of history from DuckDB, and from the index the items that deserve a look now."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from functools import lru_cache
from operator import attrgetter

from lorelog.engine.events import NOTES, REVIEW, Actor, Event
from lorelog.engine.items import Item
from lorelog.projections.audit.results import Audit, Flagged, Mishap, Spending, Totals, Writes
from lorelog.projections.audit.tally import Cell
from lorelog.projections.authorship import first_telling, history_of
from lorelog.projections.index import Index

_UNCONFIRMED = f"page = '{NOTES}' AND author = 'model' AND json_extract(CAST(rest AS TEXT), '$.confirmed') IS NULL"


class Auditor:
    """Looks at the scopes, by their names, from `since` on."""

    def __init__(self, indexes: Mapping[str, Index], since: datetime | None) -> None:
        self.indexes, self.since = indexes, since
        self._stamp = lru_cache(None)(self._stamp_of)  # an import's thousand items share one long line

    def audit(self, cells: Sequence[Cell], limit: int) -> Audit:
        # A note keeps its id when it moves, and may have been served from the other scope.
        sql = "SELECT DISTINCT item FROM served"
        served = {id for index in self.indexes.values() for (id,) in index.db.execute(sql)}
        unconfirmed = self._find(_UNCONFIRMED, self.since)[::-1]
        waiting = self._find(f"page = '{REVIEW}'", None)[::-1]
        notes = self._find(f"page = '{NOTES}'", self.since)
        unserved = [note for note in notes if note[2] not in served]
        mishaps = sorted((found for cell in cells for found in cell.mishaps or ()), reverse=True)
        secrets = Counter(kind for cell in cells for kind in cell.masked or ())
        note_count = sum(index.count(NOTES) for index in self.indexes.values())
        items = sum(index.value("SELECT count(*) FROM items") for index in self.indexes.values())
        events, held, refused, failed, *tokens = _sums(cells, "events held refused failed tokens_in tokens_out")
        totals = Totals(
            events, note_count, items - note_count - len(waiting), len(unconfirmed), len(unserved), len(waiting), held,
            refused, failed, len(mishaps), sum(tokens), secrets.total(),
        )  # fmt: skip
        spending = [
            Spending(model or "unknown", *_sums(group, "calls tokens_in tokens_out"))
            for model, group in _grouped((c for c in cells if c.calls or c.tokens_in or c.tokens_out), "model")
        ]
        return Audit(
            self.since, totals, _writes(cells, "actor"), _writes(cells, "model"), _writes(cells, "host"),
            sorted(_writes(cells, "day"), key=attrgetter("name")),
            sorted(spending, key=lambda spent: (-spent.tokens_in - spent.tokens_out, spent.model)),
            dict(sorted(secrets.items())), self._flag(unconfirmed[:limit]), self._flag(waiting[:limit]),
            [_mishap(scope, self.indexes[scope].event(id)) for _, scope, id in mishaps[:limit]],
            self._flag(unserved[:limit]),
        )  # fmt: skip

    def _find(self, where: str, since: datetime | None) -> list[tuple[float, str, str]]:
        """When each item that a condition picks was recorded, its scope and its id, oldest first."""
        sql = f"""SELECT events.time, ?1, item FROM (SELECT item, event, n FROM items WHERE {where}) AS found
                  CROSS JOIN events ON events.n = event WHERE events.time >= ?2 ORDER BY found.n"""
        start = since.timestamp() if since else float("-inf")
        found = (row for scope, index in self.indexes.items() for row in index.db.execute(sql, (scope, start)))
        return sorted(found, key=lambda row: row[0])

    def _flag(self, found: Iterable[tuple[float, str, str]]) -> list[Flagged]:
        return [self._flagged(scope, item) for _, scope, id in found if (item := self.indexes[scope].item(id))]

    def _flagged(self, scope: str, item: Item) -> Flagged:
        name, first = first_telling(history_of(item.id, self.indexes))
        at, actor = self._stamp(name, first.event)
        return Flagged(
            item.id, item.text, scope, item.topic, at, item.author, actor.host, actor.model, actor.session,
            item.reason, item.replaces,
        )  # fmt: skip

    def _stamp_of(self, scope: str, id: str) -> tuple[datetime, Actor]:
        event = self.indexes[scope].event(id)
        return event.at, event.actor


def _mishap(scope: str, event: Event) -> Mishap:
    outcome = event.facts.outcome if event.facts.outcome in ("refused", "failed") else "partly refused"
    reason = event.detail.reason if event.detail else None
    if not reason and (refused := event.facts.counts.get("refused")):
        reason = f"{refused:,} of its {'operations' if event.type == 'dreamed' else 'lines'} did not pass the checks"
    return Mishap(event.hash, scope, event.at, event.type, outcome, event.actor.model, reason)


def _writes(cells: Iterable[Cell], by: str) -> list[Writes]:
    groups = _grouped((cell for cell in cells if cell.writes), by)
    writes = [Writes(name, *_sums(group, "writes puts drops")) for name, group in groups if name]
    return sorted(writes, key=lambda row: (-row.events, row.name))


def _grouped(cells: Iterable[Cell], by: str) -> Iterator[tuple[str, list[Cell]]]:
    groups = defaultdict(list)
    for cell in cells:
        groups[str(getattr(cell, by) or "")].append(cell)
    return iter(groups.items())


def _sums(cells: Sequence[Cell], fields: str) -> list[int]:
    return [sum(map(attrgetter(field), cells)) for field in fields.split()]
