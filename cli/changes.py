"""Events and their changes as lines for a terminal."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import groupby

from lorelog.cli.terminal import ID_DIGITS, local, paint, plural, safe, short
from lorelog.engine.differences import PURGED, Difference
from lorelog.engine.events import REVIEW, Actor
from lorelog.engine.phrases import REDACTED
from lorelog.history.browsing import Logged
from lorelog.projections.files import file_name

GONE = REDACTED
_WIDTH = 100


def who(actor: Actor) -> str:
    return paint(describe(actor), "cyan" if actor.kind == "model" else "blue")


def describe(actor: Actor) -> str:
    """Such as `user via cli`, or `model (claude, opus) via mcp, session 3f2a`."""
    agent = ", ".join(filter(None, (actor.host, actor.model)))
    kind = "hand edit" if actor.kind == "file" else actor.kind
    text = kind + f" ({agent})" * bool(agent) + f" via {actor.via}" * bool(actor.via)
    return text + f", session {actor.session}" * bool(actor.session)


def stamp(id: str, at: datetime, type: str, actor: Actor) -> str:
    return f"{short(id)}  {paint(local(at), 'dim')}  {paint(type, 'bold')}  {who(actor)}"


def headline(event: Logged) -> str:
    scope = paint("  global", "dim") if event.scope == "global" else ""
    return stamp(event.id, event.at, event.type, event.actor) + scope


def _opening(event: Logged) -> list[str]:
    return [headline(event), *(f"    {paint(note, 'dim')}" for note in remarks(event))]


def brief(event: Logged, limit: int = 3) -> Iterator[str]:
    """An event in a few lines."""
    yield from _opening(event)
    for change in event.changes[:limit]:
        yield from (f"    {line}" for line in lines_of(change, clipped=True))
    if event.changed > limit:
        yield paint(f"    and {plural(event.changed - limit, 'more change')}", "dim")


def whole(event: Logged) -> Iterator[str]:
    yield from _opening(event)
    yield from diff(event.changes)
    if event.detail:
        yield f"\n{paint('Raw answer', 'bold')}"
        yield from (f"    {line}" for line in safe(event.detail).split("\n"))


def diff(changes: Iterable[Difference], prefix: str = "") -> Iterator[str]:
    """Changes under the file and heading where each lies."""
    for (page, topic), group in groupby(changes, lambda change: (change.page, change.topic)):
        yield f"\n{paint(prefix + place(page, topic), 'bold')}"
        for change in group:
            yield from lines_of(change, clipped=False)


def place(page: str, topic: str | None) -> str:
    return ("Review" if page == REVIEW else file_name(page)) + f" › {topic}" * bool(topic)


def clip(text: str | None) -> str:
    line = " ".join((GONE if text is None else text).split())
    return line if len(line) <= _WIDTH else f"{line[: _WIDTH - 1]}…"


def lines_of(change: Difference, *, clipped: bool) -> Iterator[str]:
    def line(sign: str, style: str, text: str | None, note: str = "") -> str:
        words = clip(text) if clipped or text is None else text.replace("\n", f"\n{sign}{' ' * (ID_DIGITS + 3)}")
        return f"{paint(sign, style)} {short(change.id)}  {paint(words, style)}{note and paint(f'  ({note})', 'dim')}"

    if change.kind in ("added", "reworded"):
        if change.was is not None:
            yield line("-", "red", change.was)
        yield line("+", "green", change.text, f"waits for review: {change.reason}" if change.reason else "")
    elif change.text is not None:
        moved = f"from {change.was_topic or 'no topic'}" if change.topic != change.was_topic else "reordered"
        yield line("~", "blue", change.text, change.kind if change.kind == "confirmed" else moved)
    elif change.kind == PURGED:
        yield line("·", "dim", None)
    else:
        by = f" by {change.superseded_by[:ID_DIGITS]}" if change.superseded_by else ""
        yield line("-", "red", change.was, change.kind + by)


def remarks(event: Logged) -> Iterator[str]:
    facts, counts = event.facts, event.facts.counts
    if facts.reverts:
        more = f" and {len(facts.reverts) - 3:,} more" if len(facts.reverts) > 3 else ""
        yield f"{'undoes' if facts.undo else 'reverts'} {', '.join(id[:ID_DIGITS] for id in facts.reverts[:3])}{more}"
    if facts.served:
        yield f"served {' '.join(id[:ID_DIGITS] for id in facts.served[:8])}{' …' * (len(facts.served) > 8)}"
    if facts.seals:
        yield f"erased {plural(len(facts.seals), 'part')} of the log"
    if facts.lost:
        yield f"lost {' '.join(id[:ID_DIGITS] for id in facts.lost[:8])}"
    if facts.writer or facts.outcome:
        tokens = counts.get("tokens_in", 0) + counts.get("tokens_out", 0)
        told = facts.writer and f"by {facts.writer}", facts.outcome, tokens and plural(tokens, "token"), facts.prompt
        yield ", ".join(str(part) for part in told if part)
    if event.reason:
        yield clip(event.reason)
    if facts.masked:
        yield f"masked: {', '.join(dict.fromkeys(facts.masked))}"
