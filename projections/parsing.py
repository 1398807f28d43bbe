"""Markdown as people write it, cut into whole blocks. Each keeps its source text, so no word is lost."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING

from msgspec import Struct

from lorelog.engine.events import NOTES
from lorelog.projections.markdown import HEADER_START, NO_TOPIC, REFERENCE_START, shaped, title

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_HEADER = re.compile(rf"^{HEADER_START}v\d+ at ([0-9a-f,]+|start)\b.*-->[ \t]*$", re.MULTILINE)
_PASTED = re.compile(rf"{_HEADER.pattern}\n{title(NOTES)}", re.MULTILINE)  # the top of another MEMORY.md
_KEY_GOES_ON = r"[\s>]*(?:(?:Proc-Type|DEK-Info|Version|Comment): |-----END |[A-Za-z0-9+/=]+[ \t]*(?:\n|$))"
_MAX_DEPTH = 12

# A block's kind, as the parser names it, with its first line and the one after its last.
Span = tuple[str, int, int]


class Block(Struct, gc=False):
    """A heading of `level` 1 to 6, or with level 0 anything else. `line` counts from 1."""

    text: str
    line: int
    level: int = 0
    front_matter: bool = False


def read_header(text: str) -> tuple[str, ...] | None:
    """The position that one of our files was rendered from, or None if it does not say."""
    if found := _HEADER.search(text):
        return () if found[1] == "start" else tuple(found[1].split(","))
    return None


def own_pages(text: str) -> list[str]:
    """The renderings that a text is made of, as a Markdown export is. Empty if it does not begin with one."""
    if not _HEADER.match(text):
        return []
    starts = [*(found.start() for found in _HEADER.finditer(text)), len(text)]
    return [text[start:end] for start, end in pairwise(starts)]


def blocks(text: str) -> list[Block]:
    """The blocks of anyone's Markdown. Lines end in a bare newline."""
    return list(_parse(text.split("\n"), 0))


def own_blocks(text: str, expected: Iterable[str] = ()) -> list[Block]:
    """The blocks of a file that we rendered, and that someone may have edited since.

    The `expected` texts are recognised by their bytes and only the lines between them are parsed. That is
    quick, and a fence left open by hand cannot swallow the notes below it.
    """
    text = _HEADER.sub("", text, count=1)
    lines = (_PASTED.sub(f"\n## {NO_TOPIC}\n", text) if HEADER_START in text else text).split("\n")
    known = _Known(lines, expected)
    found: list[Block] = []
    start = n = 0
    while n < len(lines):
        if not (match := known.at(n)):
            n = _end_of_quotation(lines, n, known)
            continue
        if start < n:
            found += _parse_own(lines[start:n], start)
        found.append(Block(match[0], n + 1))
        start = n = n + match[1]
    return found + _parse_own(lines[start:], start)


def unescape(text: str) -> str:
    """Read the character references that rendering writes."""
    if REFERENCE_START not in text:
        return text
    return re.sub(r"&#x([0-3][0-9A-F]{3}|[0-9A-F]{2});", lambda found: chr(int(found[1], 16)), text)


class _Known:
    """Finds the renderings of given texts among a file's lines."""

    def __init__(self, lines: list[str], texts: Iterable[str]) -> None:
        self.lines = lines
        self.one_liners: dict[str, str] = {}
        self.longer: dict[str, list[tuple[str, list[str]]]] = {}  # by their first line
        for text in dict.fromkeys(texts):
            written = shaped(text)[1][:-1]
            if "\n" not in written:
                self.one_liners[written] = text
            else:
                self.longer.setdefault(written.partition("\n")[0], []).append((text, written.split("\n")))

    def at(self, n: int) -> tuple[str, int] | None:
        """The text that stands whole from line `n` on, and how many lines it takes."""
        line = self.lines[n]
        for text, written in self.longer.get(line, ()):
            end = n + len(written)
            if self.lines[n:end] == written and not self._goes_on(n, end):
                return text, len(written)
        one = self.one_liners.get(line)
        return (one, 1) if one and not self._goes_on(n, n + 1) else None

    def _goes_on(self, start: int, end: int) -> bool:
        lines = self.lines
        if end < len(lines) and lines[end][:1] == lines[start][0] == "-":
            return False
        if lines[start][0] == "|" and any("|" in line for line in lines[start - 1 : start] + lines[end : end + 1]):
            return True
        while end < len(lines) and not lines[end].strip():
            end += 1
        return end < len(lines) and lines[end].startswith(("  ", "\t"))


def _end_of_quotation(lines: list[str], start: int, known: _Known) -> int:
    """The line after the fence or comment that opens at `start`, if it is ever closed, else simply the next."""
    line = lines[start]
    fence = line[: len(line) - len(line.lstrip(line[0]))] if line.startswith(("```", "~~~")) else None
    if fence or (line.startswith("<!--") and "-->" not in line):
        n = start + 1
        while n < len(lines):
            if match := known.at(n):
                n += match[1]
            elif lines[n].startswith(fence) if fence else "-->" in lines[n]:
                return n + 1
            else:
                n += 1
    return start + 1


def _parse_own(lines: list[str], offset: int) -> list[Block]:
    found = list(_parse(lines, offset))
    for block in found:
        if not block.level:  # a heading is unescaped once it has been taken apart
            block.text = unescape(block.text)
    return [block for block in found if block.text.strip()]


def _parse(lines: list[str], offset: int) -> Iterator[Block]:
    if offset == 0 and (span := _front_matter(lines)):
        start, end = span
        yield Block("\n".join(lines[start + 1 : end]).strip(), start + 1, front_matter=True)
        lines, offset = lines[end + 1 :], end + 1
    for kind, start, end in _plain_spans(lines) or _with_keys_whole(_spans(lines), lines):
        if (block := _block(kind, lines[start:end], offset + start + 1)).text:
            yield block


def _front_matter(lines: list[str]) -> tuple[int, int] | None:
    """The lines that open and close front matter, which starts with a key and so differs from a ruled-off text."""
    start = next((n for n, line in enumerate(lines) if line.strip()), 0)
    if len(lines) < start + 3 or lines[start].rstrip() != "---" or not re.match(r"[\w\"'][^:]*:", lines[start + 1]):
        return None
    return next(((start, n) for n in range(start + 2, len(lines)) if lines[n].rstrip() in ("---", "...")), None)


def _plain_spans(lines: list[str]) -> list[Span] | None:
    """Most edits are one-line bullets and headings, and loading a parser would double their cost."""
    spans = [("hr", 0, 0)]
    for n, line in enumerate(lines):
        if line.startswith(("- ", "* ", "+ ")) and line.strip("-* \t"):
            spans.append(("list_item_open", n, n + 1))
        elif line.startswith(("# ", "## ", "### ")):
            spans.append(("heading_open", n, n + 1))
        elif line:
            return None
    return spans


def _spans(lines: list[str]) -> Iterator[Span]:
    """The kind and lines of each outermost block, where a list counts as its items."""
    for token in _commonmark().parse("\n".join(lines)):
        outermost = token.level == 1 if token.type == "list_item_open" else token.level == 0
        if outermost and token.map and not token.type.endswith("list_open"):
            yield token.type, token.map[0], token.map[1]


def _with_keys_whole(spans: Iterable[Span], lines: list[str]) -> list[Span]:
    """A private key may have blank lines in it, and is masked only if it stays in one block."""
    joined: list[Span] = []
    in_key = False
    for kind, start, end in spans:
        text = "\n".join(lines[start:end])
        if in_key and kind != "list_item_open" and re.match(_KEY_GOES_ON, text):
            joined[-1] = (*joined[-1][:2], end)
            in_key = "-----END " not in text
        else:
            joined.append((kind, start, end))
            in_key = False
        in_key |= "PRIVATE KEY" in text and "PRIVATE KEY" in text.rpartition("-----END ")[2].partition("-----BEGIN ")[2]
    return joined


@cache
def _commonmark() -> "MarkdownIt":
    from markdown_it import MarkdownIt
    from markdown_it.rules_block import paragraph

    # Link definitions would vanish, and a table is just as whole when it is read as a paragraph.
    parser = MarkdownIt("commonmark").disable(["reference", "inline", "text_join"])
    # At its own limit of depth the parser would skip the rest of the file.
    parser.block.ruler.before(
        "blockquote", "deep", lambda state, *at: state.level > _MAX_DEPTH and paragraph(state, *at)
    )
    return parser


def _block(kind: str, lines: list[str], line: int) -> Block:
    if kind == "hr":
        return Block("", line)
    if kind == "heading_open":
        return _heading(lines, line)
    first = lines[0].lstrip(" \t")
    if kind == "list_item_open" and first[0] in "-*+":
        first = first[1:].lstrip(" \t")
    indent = len(lines[0].removesuffix(first).expandtabs(4))
    return Block("\n".join([first, *(_dedented(line, indent) for line in lines[1:])]).strip(), line)


def _dedented(line: str, indent: int) -> str:
    if indent and line.startswith("\t"):
        return line[1:]
    return line[:indent].lstrip(" ") + line[indent:]


def _heading(lines: list[str], line: int) -> Block:
    if len(lines) > 1:
        level, text = 1 if "=" in lines[-1] else 2, " ".join(lines[:-1])
    else:
        marked = lines[0].strip()
        text = marked.lstrip("#")
        level = len(marked) - len(text)
        if text.rstrip("#").endswith((" ", "\t")):
            text = text.rstrip("#")
    return Block(" ".join(text.split()), line, level)
