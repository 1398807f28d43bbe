"""Edits to JSON with comments that leave every other character where it was."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

Key = str | int

_STRING_OR_COMMENT = re.compile(r'"(?:[^"\\]|\\.)*"|//[^\r\n]*|/\*.*?\*/', re.DOTALL)
_GAP = re.compile(r"[\s,:]*")
_decode = json.JSONDecoder().raw_decode


class _Member(NamedTuple):
    key: Key
    start: int
    value: int
    end: int


def read(text: str) -> Any:
    return json.loads(_bare(text))


def put(text: str, path: Sequence[Key], value: Any) -> str:
    """Set the value at `path`, making the objects on the way. A new key or index goes last."""
    bare = _bare(text)
    opening = _skip(bare, 0)
    for depth, key in enumerate(path):
        members, closing = _members(bare, opening)
        member = _find(members, key)
        if member is None:
            for inner in reversed(path[depth + 1 :]):
                value = {inner: value} if isinstance(inner, str) else [value]
            return _append(text, opening, members, closing, key, value)
        opening, end = member.value, member.end
    return text[:opening] + _spell(text, value, _margin(text, opening)) + text[end:]


def remove(text: str, path: Sequence[Key]) -> str:
    """Take out the value at `path`, and the containers that this leaves with nothing in them."""
    bare = _bare(text)
    inner = _skip(bare, 0)
    for key in path:
        opening = inner
        members, closing = _members(bare, opening)
        member = _find(members, key)
        assert member, f"nothing at {path}"
        inner = member.value
    assert member
    before, after = text[: member.start], text[member.end :]
    if len(members) == 1 and not (before[opening + 1 :] + text[member.end : closing]).strip():
        return remove(text, path[:-1]) if len(path) > 1 else text[: opening + 1] + text[closing:]
    if member is not members[-1]:
        after = _without(after, bare.index(",", member.end) - member.end)
    elif len(members) > 1:
        before = _without(before, bare.rindex(",", 0, member.start))
    # The line break before the member may end a comment, so it goes only if another takes its place.
    return before.rstrip(" \t\r\n" if after.startswith(("\r", "\n")) else " \t") + after


def _append(text: str, opening: int, members: list[_Member], closing: int, key: Key, value: Any) -> str:
    label = f"{json.dumps(key)}: " if isinstance(key, str) else ""
    head = text[:closing].rstrip()
    tail = text[len(head) :]
    if members:
        head = head[: members[-1].end] + "," + head[members[-1].end :]
        if "\n" not in text[opening:closing]:
            return f"{head} {label}{json.dumps(value, ensure_ascii=False)}{tail}"
        margin = _margin(text, members[-1].start)
    else:
        margin, tail = _margin(text, opening) + _indent(text), _margin(text, opening) + text[closing:]
    return head + margin + label + _spell(text, value, margin) + tail


def _spell(text: str, value: Any, margin: str) -> str:
    return json.dumps(value, ensure_ascii=False, indent=_indent(text)).replace("\n", margin)


def _indent(text: str) -> str:
    found = re.search(r'\n([ \t]+)"', text)
    return found[1] if found else "  "


def _margin(text: str, position: int) -> str:
    """The line break and indentation that start another line like the one at `position`."""
    line = text[text.rfind("\n", 0, position) + 1 : position]
    return ("\r\n" if "\r\n" in text else "\n") + line[: len(line) - len(line.lstrip(" \t"))]


def _members(bare: str, opening: int) -> tuple[list[_Member], int]:
    """The members of the object or array that opens there, and where it closes."""
    members: list[_Member] = []
    start = _skip(bare, opening + 1)
    while bare[start] not in "}]":
        key, after_key = _decode(bare, start) if bare[opening] == "{" else (len(members), start)
        value = _skip(bare, after_key)
        members.append(_Member(key, start, value, _decode(bare, value)[1]))
        start = _skip(bare, members[-1].end)
    return members, start


def _find(members: list[_Member], key: Key) -> _Member | None:
    return next((member for member in reversed(members) if member.key == key), None)


def _bare(text: str) -> str:
    """The same text with blanks for its comments, so that positions agree."""
    return _STRING_OR_COMMENT.sub(lambda found: found[0] if found[0][0] == '"' else re.sub(".", " ", found[0]), text)


def _skip(bare: str, position: int) -> int:
    gap = _GAP.match(bare, position)
    return gap.end() if gap else position


def _without(text: str, position: int) -> str:
    return text[:position] + text[position + 1 :]
