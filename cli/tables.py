"""Rows of any values as aligned text or as CSV, in which a value stays a value."""

import csv
import re
import shutil
import sys
from collections.abc import Iterator, Sequence
from datetime import datetime
from decimal import Decimal
from typing import TextIO

import msgspec

from lorelog.cli.terminal import paint, safe

_NARROWEST = 12
_FORMULA = re.compile(r"[\t\r]|[\s\ufeff]*[-=+@－＝＋＠]")


def plain(value: object) -> object:
    """A value as JSON can hold it."""
    if isinstance(value, dict):
        return {_text(key): plain(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [*map(plain, value)]
    return float(value) if isinstance(value, Decimal) else value


def write_csv(file: TextIO, columns: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""

    def cell(value: object) -> str:
        text = safe(_text(value))
        is_figure = _is_number(value) and text[-1].isdigit()  # and so not -inf
        return f"'{text}" if not is_figure and _FORMULA.match(text) else text

    csv.writer(file, lineterminator="\n").writerows(map(cell, row) for row in (columns, *rows))


def aligned(columns: Sequence[str], rows: Sequence[Sequence[object]], grouping: str = "") -> Iterator[str]:
    """A line for each row. Only at a terminal are long cells cut, to fit its width."""

    def cell(value: object) -> str:
        if type(value) is int:
            return format(value, grouping)
        text = f"{value:%Y-%m-%d %H:%M:%S}" if isinstance(value, datetime) else _text(value)
        return safe(text).replace("\n", "\\n").replace("\t", "\\t")

    lines = [[*map(cell, row)] for row in (columns, *rows)]
    widths = [max(map(_width, column)) for column in zip(*lines, strict=True)]
    numeric = [any(_is_number(row[n]) for row in rows) for n in range(len(columns))]
    if sys.stdout.isatty():
        widths = _fitted(widths, numeric, shutil.get_terminal_size().columns - 2 * len(widths))
    for n, line in enumerate(lines):
        text = "  ".join(map(_padded, line, widths, numeric)).rstrip()
        yield text if n else paint(text, "dim")


def _fitted(widths: list[int], numeric: list[bool], room: int) -> list[int]:
    """The widest columns of text give way first."""
    for cap in range(max(room, _NARROWEST), _NARROWEST - 1, -1):
        fitted = [width if whole else min(width, cap) for width, whole in zip(widths, numeric, strict=True)]
        if sum(fitted) <= room:
            break
    return fitted


def _padded(text: str, width: int, right: bool) -> str:
    if (spare := width - _width(text)) < 0:
        from rich.cells import set_cell_size

        return f"{set_cell_size(text, width - 1)}…"
    return " " * spare + text if right else text + " " * spare


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def _is_number(value: object) -> bool:
    return isinstance(value, int | float | Decimal) and not isinstance(value, bool)


def _text(value: object) -> str:
    if isinstance(value, bool | list | tuple | dict):
        return msgspec.json.encode(plain(value), enc_hook=str).decode()
    return "" if value is None else value.isoformat() if isinstance(value, datetime) else str(value)
