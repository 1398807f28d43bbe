"""Notes and changes as styled paragraphs. Nothing in a note is ever read as markup, HTML or an escape sequence."""

import re
from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from textual.content import Content, Span

from lorelog.cli.changes import GONE, clip
from lorelog.cli.terminal import ID_DIGITS, plural, safe
from lorelog.engine.differences import Difference
from lorelog.engine.items import Item

MUTED, TITLE, MODEL, CODE = "$foreground 58%", "bold $text-primary", "$text-warning", "$text-accent"
ADDED, REMOVED = "$text-success", "$text-error"

_AUTHORS = {"user": "you", "file": "a hand edit", "system": "Lorelog"}
_AGES = (("year", 365 * 86400), ("month", 30 * 86400), ("day", 86400), ("hour", 3600), ("minute", 60))
_INLINE = re.compile(r"(?<!`)`([^`]+)`(?!`)|(?<![\w*/])\*\*(\w[^*]*?)(?<![\s/])\*\*(?![\w*/])")
_MARKER = re.compile(r" {0,12}(?:[-*+]|\d{1,9}[.)]) ")
_ROW_CHARACTERS = 30  # about as many as a row is sure to show
_WORD_DIFF_CHARACTERS = 4000  # comparing is quadratic


class Paragraph(NamedTuple):
    """Wrapped beside its `lead`, which takes the same room on every line."""

    body: Content = Content()
    lead: Content = Content()


BLANK = Paragraph()


def text(words: str, style: str = "") -> Content:
    return Content.styled(safe(words).expandtabs(4), style) if style else Content(safe(words).expandtabs(4))


def said(words: str, style: str = MUTED) -> Paragraph:
    return Paragraph(text(words, style))


def one_line(words: str | None, sought: str = "") -> Content:
    """The start of a text for a row of a list, or the part with a word of `sought` if that lies further on."""
    if words is None:
        return text(GONE, MUTED)
    ends = [at + len(word) for word in sought.lower().split() if (at := words.lower().find(word)) >= 0]
    if ends and min(ends) > _ROW_CHARACTERS:
        before = max(len(word) for word in sought.split()) + _ROW_CHARACTERS // 3
        start = words.find(" ", max(min(ends) - before, 0), min(ends)) + 1 or max(min(ends) - before, 0)
        words = f"…{words[start:]}"
    return inline(" ".join(safe(words[:200]).split()))


def quoted(words: str | None) -> str:
    """The start of a text, for a message."""
    line = clip(words)
    return f"“{line if len(line) <= 48 else line[:47] + '…'}”"


def inline(line: str) -> Content:
    """Code spans and bold. Links, tags, entities and single stars stay as typed: in notes they are mostly code."""
    plain, spans = "", []
    for n, part in enumerate(_INLINE.split(safe(line).expandtabs(4))):
        if part and n % 3:
            spans.append(Span(len(plain), len(plain) + len(part), CODE if n % 3 == 1 else "bold"))
        plain += part or ""
    return Content(plain, spans)


def rendered(markdown: str, lead: Content | None = None) -> Iterator[Paragraph]:
    """A note's Markdown. `lead` stands before its first line."""
    lead, fence, lines = lead or Content(), "", markdown.split("\n")
    for n, line in enumerate(lines):
        opener = re.match(r"`{3,}(?!.*`)|~{3,}", bare := line.strip())
        if fence and bare.startswith(fence) and not bare.strip(fence[0]) and not lines[n - 1].strip().startswith(fence):
            fence = ""
            continue
        if fence:
            yield Paragraph(text(line, CODE), lead + text("│ ", MUTED))
        elif opener and n + 2 < len(lines):
            fence = opener[0]
            if not bare[len(fence) :]:
                continue
            yield Paragraph(text(bare[len(fence) :], f"italic {MUTED}"), lead + text("│ ", MUTED))
        elif marker := _MARKER.match(line):
            yield Paragraph(inline(line[marker.end() :]), lead + text(re.sub("[-*+]", "•", marker[0]), MUTED))
        else:
            yield Paragraph(inline(line).stylize_before("bold") if re.match("#{1,6} ", line) else inline(line), lead)
        lead = Content.blank(lead.cell_length)


def field(name: str, value: Content | str) -> Paragraph:
    return Paragraph(text(value) if isinstance(value, str) else value, text(f"{name:<10}", MUTED))


def heading(words: str) -> list[Paragraph]:
    return [BLANK, said(words, TITLE)]


def cited(id: str, words: str | None) -> Iterator[Paragraph]:
    return rendered(GONE if words is None else words, text(f"{id[:ID_DIGITS]} ", MUTED))


def age(at: datetime, now: datetime, *, short: bool = False) -> str:
    seconds = (now - at).total_seconds()
    for unit, size in _AGES:
        if seconds >= size:
            count = int(seconds // size)
            return f"{count}{'mo' if unit == 'month' else unit[0]}" if short else f"{plural(count, unit)} ago"
    return "now" if short else "just now"


def author(kind: str | None, confirmed: bool = False) -> Content:
    if kind == "model":
        return text("a model, confirmed") if confirmed else text("a model, not confirmed", MODEL)
    return text(_AUTHORS.get(kind or "", "unknown"))


def is_unconfirmed(item: Item) -> bool:
    return item.author == "model" and not item.confirmed


def replaced(old: str | None, new: str | None, remark: str = "") -> list[Paragraph]:
    """A text that went and one that came, exactly as typed, with the words that differ picked out."""
    gone, come = text(old or "", REMOVED), text(new or "", ADDED)
    if old and new and len(old) + len(new) < _WORD_DIFF_CHARACTERS:
        gone, come = _word_diff(gone, come)
    signed = [Paragraph(body, text(*sign)) for body, sign in ((gone, ("- ", REMOVED)), (come, ("+ ", ADDED))) if body]
    return signed + [Paragraph(text(remark, f"italic {MUTED}"), Content("  "))] * bool(remark)


def changed(change: Difference) -> list[Paragraph]:
    if change.text is None and change.was is None:
        return [Paragraph(text(GONE, MUTED), text("· ", MUTED))]
    if change.text is None:
        by = f" by {change.superseded_by[:ID_DIGITS]}" if change.superseded_by else ""
        return replaced(change.was, None, change.kind + by)
    if change.text != change.was:
        return replaced(change.was, change.text, f"waits for review: {change.reason}" if change.reason else "")
    moved = f"from {change.was_topic or 'no topic'}" if change.topic != change.was_topic else "reordered"
    remark = text(f"  {change.kind if change.kind == 'confirmed' else moved}", f"italic {MUTED}")
    return [Paragraph(text(change.text) + remark, text("~ ", TITLE))]


def _word_diff(old: Content, new: Content) -> tuple[Content, Content]:
    from difflib import SequenceMatcher

    before, after = (list(re.finditer(r"\S+", side.plain)) for side in (old, new))
    matcher = SequenceMatcher(None, [word[0] for word in before], [word[0] for word in after], autojunk=False)
    for tag, start, end, new_start, new_end in matcher.get_opcodes() if matcher.ratio() > 0.4 else ():
        if tag in ("replace", "delete"):
            old = old.stylize("bold on $error 25%", before[start].start(), before[end - 1].end())
        if tag in ("replace", "insert"):
            new = new.stylize("bold on $success 25%", after[new_start].start(), after[new_end - 1].end())
    return old, new
