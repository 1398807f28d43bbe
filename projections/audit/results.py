"""What `audit` and `sql` return. Importing this does not load DuckDB."""

from datetime import datetime
from typing import Any

from msgspec import Struct


class Rows(Struct, frozen=True):
    """The result of a query. No two columns have the same name."""

    columns: list[str]
    rows: list[tuple[Any, ...]]

    def dicts(self) -> list[dict[str, Any]]:
        return [dict(zip(self.columns, row, strict=True)) for row in self.rows]


class Writes(Struct, frozen=True):
    """The events of one actor, model, host or day that changed something, and how many items they put and dropped."""

    name: str
    events: int
    puts: int
    drops: int


class Spending(Struct, frozen=True):
    model: str
    calls: int
    tokens_in: int
    tokens_out: int


class Flagged(Struct, frozen=True):
    """An item that deserves a look, with who first wrote its words and when. A proposal has a `reason` to wait."""

    id: str
    text: str
    scope: str
    topic: str | None
    at: datetime
    author: str | None
    host: str | None
    model: str | None
    session: str | None
    reason: str | None
    replaces: tuple[str, ...]


class Mishap(Struct, frozen=True):
    """A flush or dream that `failed`, was `refused`, or was `partly refused`. `lorelog show` has the raw answer."""

    event: str
    scope: str
    at: datetime
    type: str
    outcome: str
    model: str | None
    reason: str | None


class Totals(Struct, frozen=True):
    """`notes`, `journal_lines` and `waiting` are of now, and the others of the period."""

    events: int
    notes: int
    journal_lines: int
    unconfirmed: int
    never_served: int
    waiting: int
    held: int  # proposals made, whatever became of them
    refused: int  # whole answers, and single lines or operations of the others
    failed: int
    mishaps: int
    tokens: int
    secrets: int


class Audit(Struct, frozen=True):
    """Who wrote what, and what deserves a look. The last four lists end at the limit, and `totals` counts them all."""

    since: datetime | None
    totals: Totals
    by_actor: list[Writes]
    by_model: list[Writes]
    by_host: list[Writes]
    by_day: list[Writes]
    tokens: list[Spending]
    secrets: dict[str, int]  # how many of each kind were masked
    unconfirmed: list[Flagged]  # notes by models that no person has confirmed, newest first
    waiting: list[Flagged]  # proposals and held operations, newest first
    mishaps: list[Mishap]  # newest first
    never_served: list[Flagged]  # notes that no agent was given, oldest first
