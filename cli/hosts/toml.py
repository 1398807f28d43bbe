"""Edits to one table of a TOML file, each checked to have changed nothing else."""

import re
import tomllib
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

read = tomllib.loads


def update(text: str, table: tuple[str, ...], values: dict[str, Any]) -> str:
    """Set keys of a table. A new table goes at the end of the file."""

    def change(document: Any) -> None:
        for name in table:
            document = document.setdefault(name, {})
        document.update({key: value for key, value in values.items() if document.get(key) != value})

    newline = "\r\n" if "\r\n" in text else "\n"
    added = f"[{'.'.join(table)}]\n{tomlkit.dumps(values)}".replace("\n", newline)
    if text and not text.endswith("\n"):
        added = newline + added.rstrip()
    return _checked(text, change, text + newline + added if text else added)


def remove(text: str, parent: str, name: str) -> str:
    """Take out a table and those under it, but no comment, which may be about the next one."""

    def change(document: Any) -> None:
        if name in document.get(parent, ()):
            del document[parent][name]
            if not document[parent]:
                del document[parent]

    ours = rf"(?m)(?:^\r?\n)?^[ \t]*\[{parent}\.{name}[].].*\n?(?:(?![ \t]*\[).*\n?)*"

    def rest(found: re.Match[str]) -> str:
        lines = found[0].splitlines(keepends=True)
        last = max(number for number, line in enumerate(lines) if line.strip()[:1] not in ("", "#"))
        return "".join(line for number, line in enumerate(lines) if number > last or line.strip()[:1] == "#")

    kept = re.sub(ours, rest, text)
    return _checked(text, change, kept if text.endswith("\n") else kept.removesuffix("\n").removesuffix("\r"))


def _checked(text: str, change: Callable[[Any], None], by_lines: str) -> str:
    """The first spelling that means the right thing. tomlkit comes last, as it can move keys and drop comments."""
    wanted = read(text)
    change(wanted)
    for candidate in (text, by_lines):
        with suppress(ValueError):
            if _filled(read(candidate)) == _filled(wanted):
                return candidate
    with suppress(ValueError, TOMLKitError):
        document = tomlkit.parse(text)
        change(document)
        if _filled(read(document.as_string())) == _filled(wanted):
            return document.as_string()
    raise ValueError("its tables are written in a way that cannot be edited safely")


def _filled(document: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in document.items() if value != {}}
