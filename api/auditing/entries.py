"""The entries of the report's lists: a note, a proposal, a failure, a dream and an agent session."""

from collections.abc import Sequence
from datetime import datetime

from lorelog.auditing.markup import Child, Html, clipped, tag
from lorelog.auditing.stories import Dream, Quote, Session, Step
from lorelog.engine.wording import ID_DIGITS, plural
from lorelog.projections.audit.results import Flagged, Mishap

TEXT_CHARS, LABEL_CHARS = 1000, 120

_TONES = {"failed": "bad", "refused": "bad", "partly refused": "warn", "waiting": "warn", "accepted": "good"}


def note(item: Flagged) -> Html:
    return tag("div.entry.row", tag("div", _words(item.text), _byline(item)), _command("forget", item.id))


def proposal(item: Flagged, retires: Sequence[Quote]) -> Html:
    diff = _diff(retires, Quote(item.id, item.text))
    commands = tag("div.commands", (_command(f"review --{verb}", item.id) for verb in ("accept", "reject")))
    return tag("div.entry", diff, tag("div.row", tag("div", _reason(item.reason), _byline(item)), commands))


def mishap(found: Mishap) -> Html:
    byline = about(local(found.at), found.type, found.model, _scope(found.scope))
    reason = tag("p.text", _badge(found.outcome), " ", clipped(found.reason or "No reason is recorded", TEXT_CHARS))
    return tag("div.entry.row", tag("div", reason, byline), _command("show", found.event))


def dream(story: Dream, opened: bool) -> Html:
    event, counts = story.event, story.event.facts.counts
    tokens = counts.get("tokens_in", 0) + counts.get("tokens_out", 0)
    held = story.held
    badges = [
        _badge(plural(story.changes - held, "change"), "good") if story.changes > held else None,
        _badge(f"{held:,} held", "warn") if held else None,
        _badge(f"{counts['refused']:,} refused", "bad") if counts.get("refused") else None,
        _badge(event.facts.outcome) if event.facts.outcome in ("failed", "refused", "empty") else None,
        _badge("undone") if story.undone else None,
    ]
    writer = event.actor.model or event.actor.host or event.facts.writer
    byline = about(writer, plural(tokens, "token") if tokens else None, _scope(story.scope))
    revert = _command("revert", event.hash) if story.changes and not story.undone else None
    inside = [
        [_step(step) for step in story.steps],
        _more(story.changes - len(story.steps), "change"),
        _reason(event.detail.reason if event.detail else None),
        tag("div.commands", _command("show", event.hash), revert),
    ]
    return _folded([tag("b", local(event.at)), byline, tag("span.badges", badges)], inside, opened)


def session(story: Session, opened: bool) -> Html:
    names = dict.fromkeys(name for actor in story.actors for name in (actor.host, actor.model) if name)
    badges = _badge(f"{story.served_count:,} served"), _badge(f"{story.wrote_count:,} written", "good")
    summary = [
        tag("b", local(story.began)),
        about(*[*names][:4], story.name),
        tag("span.badges", badges[: 1 + bool(story.wrote_count)]),
    ]
    served = [_line("", quote) for quote in story.served], _more(story.served_count - len(story.served), "item")
    wrote = (
        [_diff(step.before, step.after) for step in story.wrote],
        _more(story.wrote_count - len(story.wrote), "change"),
    )
    sides = [
        tag("div", tag("h4", title), lines if total else tag("p.quiet", "Nothing"))
        for title, lines, total in (("Served", served, story.served_count), ("Wrote", wrote, story.wrote_count))
    ]
    # A session's name comes from its host, and is offered for pasting only if no shell could read more into it.
    plain = story.name.isascii() and story.name.replace("-", "").replace("_", "").isalnum() and story.name[0] != "-"
    verbs = ["trace", *(["revert --session"] if story.wrote_count else [])] if plain else []
    commands = tag("div.commands", (_command(verb, story.name, LABEL_CHARS) for verb in verbs))
    return _folded(summary, [tag("div.sides", sides), commands], opened)


def local(at: datetime) -> str:
    at = at.astimezone()
    return f"{at.day} {at:%b %Y, %H:%M}"


def _step(step: Step) -> Html:
    fate = _badge(f"held: {step.fate}", _TONES.get(step.fate)) if step.fate else None
    label = tag("h4", clipped(step.topic, LABEL_CHARS) if step.topic else None, " ", fate)
    sources = [_line("from", quote) for quote in step.sources], _more(step.uncited, "source")
    inside = _diff(step.before, step.after), _reason(step.reason), tag("div.sources", sources) if step.sources else None
    return tag(f"div.step{'.held' if step.fate else ''}", label if step.topic or fate else None, inside)


def _diff(before: Sequence[Quote], after: Quote | None) -> Html:
    """Words that stay as they were, as when a note is only filed under a topic, are shown once."""
    old = [quote for quote in before if not (after and (quote.id, quote.text) == (after.id, after.text))]
    mark, kind = ("+", "added") if len(old) == len(before) else ("=", "kept")
    new = _line(mark, after, kind) if after and after.text != "" else None
    return tag("div.diff", (_line("−", quote, "removed") for quote in old), new)


def _line(mark: str, quote: Quote, kind: str = "cited") -> Html:
    gone = _badge("since dropped") if quote.gone and quote.text is not None else None
    words = _words(quote.text, gone)
    return tag(f"div.line.{kind}", tag("span.mark", mark) if mark else None, words, tag("code", quote.id[:ID_DIGITS]))


def _words(text: str | None, badge: Html | None = None) -> Html:
    return tag("p.text.quiet", "[purged]") if text is None else tag("p.text", clipped(text, TEXT_CHARS), badge)


def _byline(item: Flagged) -> Html:
    session = item.session and f"session {item.session}"
    return about(item.topic, item.model or item.author, item.host, session, local(item.at), _scope(item.scope))


def about(*parts: str | None) -> Html:
    return tag("span.about", ((tag("span", clipped(part, LABEL_CHARS)), " ") for part in parts if part))


def _scope(name: str) -> str | None:
    return name if name == "global" else None


def _reason(reason: str | None) -> Html | None:
    return tag("p.reason.text", clipped(reason, TEXT_CHARS)) if reason else None


def _more(number: int, noun: str) -> Html | None:
    return tag("p.quiet", f"{plural(number, f'more {noun}')} left out") if number else None


def _badge(text: str, tone: str | None = None) -> Html:
    return tag(f"span.badge.{tone or _TONES.get(text, 'plain')}", text)


def _command(verb: str, id: str, digits: int = ID_DIGITS) -> Html:
    return tag("button.command", f"lorelog {verb} {id[:digits]}", type="button", title="Copy")


def _folded(summary: Child, inside: Child, opened: bool) -> Html:
    return tag("details.entry", tag("summary", summary), tag("div.inside", inside), **({"open": ""} if opened else {}))
