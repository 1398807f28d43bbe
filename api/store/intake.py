"""Hand edits become events. Raise `InvalidInput` for a file that cannot be read, and it is left as it is."""

from pathlib import Path
from typing import BinaryIO

from lorelog.store.writer import Writer


def edited(writer: Writer, page: str, file: BinaryIO) -> None:
    """A page's file differs from its rendering. It is written anew afterwards."""


def deleted(writer: Writer, page: str) -> None:
    """A journal's file that we wrote has been deleted."""


def stray(writer: Writer, path: Path) -> None:
    """Some other Markdown file lies in the scope's folder. It must be gone from there afterwards."""
