"""browse."""

import sys

from lorelog.cli import terminal
from lorelog.engine.errors import InvalidInput
from lorelog.outline import Outline


def browse() -> None:
    """Look over memory and its history, and edit, delete, revert and review. Press ? there for the keys."""
    with terminal.open_memory(Outline) as opened:
        opened.position()  # whatever is wrong or has to be rebuilt is told before the screen is taken
    if not (terminal.interactive() and sys.stdout.isatty()):
        raise InvalidInput("The browser needs a terminal", "Use `lorelog list`, `lorelog log` or `lorelog review`.")

    from lorelog.cli.browser.app import Browser

    browser = Browser(opened)
    browser.run()
    sys.exit(browser.return_code)
