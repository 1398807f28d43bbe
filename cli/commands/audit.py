"""audit and sql."""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

import typer

from lorelog.auditing import LISTED, Auditing
from lorelog.cli import tables, terminal
from lorelog.cli.terminal import MOST, Global, Json, paint, plural
from lorelog.projections.audit.results import Audit, Flagged, Writes

SHOWN = 10
MAX_QUERY_BYTES = 1024 * 1024
_LINE_CHARS = 200


def audit(
    since: Annotated[
        str | None, typer.Option(metavar="WHEN", help="Only from then on: an event, a date, a time, yesterday, 3d.")
    ] = None,
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the report as one self-contained page.")
    ] = None,
    limit: Annotated[
        int | None,
        typer.Option(min=0, max=MOST, metavar="N", help=f"Entries in each list: {SHOWN}, or with --json {LISTED}."),
    ] = None,
    global_: Global = False,
    json: Json = False,
) -> None:
    """Who wrote what, what it cost, and which of the models' notes deserve a look."""
    limit = limit if limit is not None else LISTED if json else SHOWN
    found = terminal.open_memory(Auditing).audit(since=since, scope=terminal.only(global_), limit=limit, html=html)
    if html:
        terminal.tell(f"Wrote {html}. It holds copies of your notes, which `purge` cannot reach.")
    if json:
        terminal.print_json(found)
    elif not html:
        terminal.print_lines(_report(found, limit))


def sql(
    query: Annotated[str, typer.Argument(help="One DuckDB query, or - to read it from standard input.")],
    all_: Annotated[bool, typer.Option("--all", help="Cover every project.")] = False,
    global_: Global = False,
    csv: Annotated[bool, typer.Option("--csv", help="Print CSV.")] = False,
    json: Json = False,
) -> None:
    """Query this project and the global scope. The views are events, changes, items, proposals and recalls.

    It only reads. `lorelog sql "DESCRIBE items"` lists a view's columns.
    """
    if (csv and json) or (all_ and global_):
        raise typer.BadParameter("Give only one of them.", param_hint="--csv, --json" if json else "--all, --global")
    query = terminal.read_stdin(MAX_QUERY_BYTES) if query == "-" else query
    result = terminal.open_memory(Auditing).sql(query, scope="all" if all_ else terminal.only(global_))
    if json:
        terminal.print_json([dict(zip(result.columns, map(tables.plain, row), strict=True)) for row in result.rows])
    elif csv:
        tables.write_csv(sys.stdout, result.columns, result.rows)
    else:
        terminal.print_lines(tables.aligned(result.columns, result.rows))


def _report(found: Audit, limit: int) -> Iterator[str]:
    totals = found.totals
    period = f" since {terminal.local(found.since)}" if found.since else ""
    holds = f"{plural(totals.notes, 'note')} and {plural(totals.journal_lines, 'journal line')}"
    yield f"{plural(totals.events, 'event')}{period}. Memory holds {holds}."
    if not (totals.events or totals.waiting):
        return
    days = found.by_day[::-1]
    for by, writes in {"actor": found.by_actor, "model": found.by_model, "host": found.by_host, "day": days}.items():
        yield from _writes(by, writes, limit if by == "day" else len(writes))

    yield from _heading("Tokens spent", totals.tokens)
    spent = [(row.model, row.calls, row.tokens_in, row.tokens_out) for row in found.tokens]
    yield from _table(["model", "calls", "in", "out"], spent)
    yield from _heading("Secrets masked", totals.secrets)
    yield from _table(["kind", "times"], [*found.secrets.items()])

    yield from _heading("Notes by models that no person has confirmed", totals.unconfirmed)
    yield from _items(
        found.unconfirmed, totals.unconfirmed, "`lorelog review --accept ID` confirms, `forget ID` removes."
    )
    yield from _heading("Held for review", totals.waiting)
    yield from _items(found.waiting, totals.waiting, "`lorelog review` settles them.")
    yield from _heading("Model output refused or failed", totals.mishaps)
    for mishap in found.mishaps:
        about = filter(None, [terminal.local(mishap.at), mishap.type, mishap.model])
        yield _entry(mishap.event, ": ".join(filter(None, [mishap.outcome, mishap.reason])), ", ".join(about))
    yield from _rest(len(found.mishaps), totals.mishaps, "`lorelog show ID` has the answer.")
    yield from _heading("Notes never served to an agent", totals.never_served)
    yield from _items(found.never_served, totals.never_served, "")


def _heading(title: str, count: int) -> list[str]:
    return ["", f"{paint(title, 'bold')}: {f'{count:,}' if count else 'none'}"]


def _writes(by: str, writes: Sequence[Writes], limit: int) -> Iterator[str]:
    if writes:
        yield from ("", paint(f"Writes by {by}", "bold"))
        yield from _table(
            [by, "events", "put", "dropped"], [(w.name, w.events, w.puts, w.drops) for w in writes[:limit]]
        )
        yield from _rest(min(limit, len(writes)), len(writes), "")


def _table(columns: list[str], rows: Sequence[Sequence[object]]) -> list[str]:
    return [f"  {line}" for line in tables.aligned(columns, rows, grouping=",")] if rows else []


def _items(items: Sequence[Flagged], total: int, advice: str) -> Iterator[str]:
    for item in items:
        about = [terminal.local(item.at), item.model or item.author, item.host, item.scope == "global" and "global"]
        text = item.text or f"Retire {', '.join(id[: terminal.ID_DIGITS] for id in item.replaces)}"
        yield _entry(item.id, text, ", ".join(part for part in [*about, item.reason] if part))
    yield from _rest(len(items), total, advice)


def _entry(id: str, text: str, about: str) -> str:
    text = " ".join(text.split())
    text = text if len(text) <= _LINE_CHARS else f"{text[:_LINE_CHARS]}…"
    return f"{terminal.row(id, text, '  ')}\n{' ' * (terminal.ID_DIGITS + 4)}{paint(' '.join(about.split()), 'dim')}"


def _rest(shown: int, total: int, advice: str) -> list[str]:
    more = f"{total - shown:,} more: raise --limit to see them. " if total > shown else ""
    return [paint(f"  {more}{advice}".rstrip(), "dim")] if total and (more or advice) else []
