"""The audit as one page that needs nothing else, and whose own policy forbids every request."""

from base64 import b64encode
from collections.abc import Iterable, Sequence
from datetime import date, datetime
from hashlib import sha256
from itertools import islice
from pathlib import Path

from lorelog.auditing import entries
from lorelog.auditing.charts import Timeline, chart, short
from lorelog.auditing.entries import LABEL_CHARS, local
from lorelog.auditing.markup import Child, Html, clipped, tag
from lorelog.auditing.stories import Stories
from lorelog.engine.errors import InvalidInput
from lorelog.engine.wording import plural
from lorelog.projections.audit.results import Audit
from lorelog.projections.audit.summary import Auditor
from lorelog.projections.audit.tally import Cell

MAX_ITEMS, MAX_STORIES, MAX_ROWS = 500, 100, 12
SECTION_BYTES = 750_000  # six of these, and the charts, stay under 5 MB

_NAVIGATION = ("Held", "Unconfirmed", "Dreams", "Sessions", "Failures", "Unserved")
_ACTORS = ("user", "model", "file", "system")
_TITLE = "Memory audit: "


def require_report(path: Path) -> None:
    """Refuse a file that a page may not replace."""
    with open(path, "rb") as file:
        if (start := file.read(1024)) and f"<title>{_TITLE}".encode() not in start:
            raise InvalidInput(f"{path} exists, and is not an earlier report", "Name a new file, or remove that one.")


def page(
    title: str, now: datetime, auditor: Auditor, audit: Audit, cells: Sequence[Cell],
    growth: Sequence[tuple[date, bool, int]],
) -> str:  # fmt: skip
    """`audit` should list `MAX_ITEMS` of each kind."""
    style, script = (Path(__file__).with_name(name).read_text("utf-8") for name in ("page.css", "page.js"))
    digest = b64encode(sha256(script.encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{digest}'; base-uri 'none'"
    name = clipped(Path(title).name or title, LABEL_CHARS)
    head = [
        tag("meta", charset="utf-8"),
        tag("meta", http_equiv="Content-Security-Policy", content=policy),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", _TITLE + name),
        tag("style", Html(style)),
    ]
    bar = tag(
        "div",
        tag("a.brand", "Lorelog", href="#top"),
        tag("nav", (tag("a", link, href=f"#{link.lower()}") for link in _NAVIGATION)),
        tag("input", id="filter", type="search", placeholder="Filter by text", aria_label="Filter by text"),
        tag("button", "◐", id="theme", type="button", title="Light or dark", aria_label="Light or dark"),
    )
    period = f"{local(audit.since) if audit.since else 'All history'} to {local(now)} {now.astimezone():%Z}"
    main = [
        tag("p.eyebrow", "Memory audit"),
        tag("h1", name),
        entries.about(title if title != name else None, period, plural(audit.totals.events, "event")),
        tag("div", _tiles(audit), _panels(now, audit, cells, growth), id="overview"),
        tag("p.nothing", "Nothing on this page holds that text.", id="no-match", hidden=""),
        _sections(audit, Stories(auditor)),
        tag(
            "footer.quiet",
            "This file holds copies of your notes, which ",
            tag("code", "lorelog purge"),
            " cannot reach.",
        ),
    ]
    body = tag("body", tag("header", bar), tag("main", main), tag("script", Html(script)), id="top")
    return f"<!doctype html>\n{tag('html', tag('head', head), body, lang='en')}\n"


def _tiles(audit: Audit) -> Html:
    def tile(number: int, name: str, remark: str, link: str = "") -> Html:
        inside = tag("span", name), tag("b", short(number)), tag("small", remark)
        return tag(f"a.card{'.due' if number else ''}", inside, href=link) if link else tag("div.card", inside)

    totals = audit.totals
    return tag(
        "div.tiles",
        tile(totals.notes, "Notes", plural(totals.journal_lines, "journal line")),
        tile(totals.unconfirmed, "Unconfirmed", "notes by models", "#unconfirmed"),
        tile(totals.waiting, "Held", "waiting for review", "#held"),
        tile(totals.mishaps, "Failures", "refused or failed", "#failures"),
        tile(totals.tokens, "Tokens", plural(sum(spent.calls for spent in audit.tokens), "model call")),
        tile(totals.secrets, "Secrets", "masked before saving"),
    )


def _panels(now: datetime, audit: Audit, cells: Sequence[Cell], growth: Sequence[tuple[date, bool, int]]) -> Html:
    days = [now.date(), *(cell.day for cell in cells)]
    timeline = Timeline(min(days), max(days))
    activity = {
        actor: [
            (cell.day, cell.writes) for cell in cells if (cell.actor if cell.actor in _ACTORS else "other") == actor
        ]
        for actor in (*_ACTORS, "other")
    }
    kinds = {"notes": True, "journal lines": False}
    sizes = {name: [(day, by) for day, notes, by in growth if notes == kind] for name, kind in kinds.items()}
    tokens = {"in": [(c.day, c.tokens_in) for c in cells], "out": [(c.day, c.tokens_out) for c in cells]}
    return tag(
        "div.panels",
        chart("Activity", f"Writes per {timeline.unit}, by actor", timeline, activity),
        chart("Growth", "Items remembered", timeline, sizes, running=True),
        chart("Tokens spent", f"Per {timeline.unit}", timeline, tokens),
        _ranking("Writes by host", [(row.name, row.events) for row in audit.by_host]),
        _ranking("Writes by model", [(row.name, row.events) for row in audit.by_model]),
        _ranking("Tokens by model", [(row.model, row.tokens_in + row.tokens_out) for row in audit.tokens]),
        _ranking("Secrets masked", sorted(audit.secrets.items(), key=lambda row: -row[1])),
    )


def _ranking(title: str, rows: Sequence[tuple[str, int]]) -> Html | None:
    lines = [
        tag(
            "li",
            tag("span", clipped(name, LABEL_CHARS)),
            tag("b", short(n)),
            style=f"--share:{n / (rows[0][1] or 1):.0%}",
        )
        for name, n in rows[:MAX_ROWS]
    ]
    more = tag("p.quiet", f"{len(rows) - MAX_ROWS:,} more are left out") if len(rows) > MAX_ROWS else None
    return tag("div.card", tag("h3", title), tag("ul.ranking", lines), more) if rows else None


def _sections(audit: Audit, stories: Stories) -> list[Html]:
    totals, (dreams, each_dream), (sessions, each_session) = audit.totals, stories.dreams(), stories.sessions()
    return [
        _section(
            "held", "Held for review", "None of these takes effect until you accept it",
            totals.waiting, (entries.proposal(item, stories.current(item.replaces)) for item in audit.waiting),
        ),
        _section(
            "unconfirmed", "Unconfirmed notes",
            ["Written by a model. To confirm one: ", tag("code", "lorelog review --accept ID")],
            totals.unconfirmed, map(entries.note, audit.unconfirmed),
        ),
        _section(
            "dreams", "Dreams", "What each consolidation changed, and what it drew on", dreams,
            (entries.dream(dream, n == 0) for n, dream in enumerate(islice(each_dream, MAX_STORIES))),
        ),
        _section(
            "sessions", "Agent sessions", "What each was served, and what it wrote", sessions,
            (entries.session(one, n == 0) for n, one in enumerate(islice(each_session, MAX_STORIES))),
        ),
        _section(
            "failures", "Refused and failed", "Model output that did not become memory", totals.mishaps,
            map(entries.mishap, audit.mishaps),
        ),
        _section(
            "unserved", "Never served", "Notes that no agent has been given, oldest first", totals.never_served,
            map(entries.note, audit.never_served),
        ),
    ]  # fmt: skip


def _section(id: str, title: str, about: Child, total: int, each: Iterable[Html]) -> Html:
    shown, room = [], SECTION_BYTES
    for entry in each:
        if (size := len(entry.encode(errors="backslashreplace"))) <= room:
            shown.append(entry)
            room -= size
    notice = None
    if total > len(shown):
        advice = tag("code", "lorelog audit --since"), " narrows the period, and ", tag("code", "lorelog sql")
        notice = tag("p.left-out", f"{total - len(shown):,} of {total:,} are left out. ", advice, " lists them all.")
    heading = tag("h2", title, " ", tag("span.count", f"{total:,}"))
    body = tag("div.card.list", shown) if shown else None if total else tag("p.nothing", "None")
    return tag("section", heading, tag("p.quiet", about), body, notice, id=id)
