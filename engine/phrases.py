"""Finding and removing a phrase as a person means it: in any case, Unicode form and line wrapping."""

import re
from collections.abc import Callable, Iterable
from unicodedata import normalize

from lorelog.engine.errors import InvalidInput

REDACTED = "[purged]"


def plain(text: str) -> str:
    return " ".join(_folded(normalize("NFC", text)).split())


def _folded(text: str) -> str:
    return text.replace("İ", "i").casefold()  # which alone would give İ a second dot


def finder(phrases: Iterable[str]) -> Callable[[str | None], bool]:
    """A test of whether a text holds any of the phrases."""
    sought = {plain(phrase) for phrase in phrases}
    if "" in sought:
        raise InvalidInput("The text to match is empty, and would match everything", "Give a word or a phrase.")

    def holds(text: str | None) -> bool:
        text = plain(text or "")
        return any(phrase in text for phrase in sought)

    return holds


def redact(text: str, phrases: Iterable[str]) -> str:
    """The text with a mark in place of each phrase. What cannot be cut out cleanly takes the whole text with it."""
    phrases = sorted(map(plain, phrases), key=len, reverse=True)
    holds = finder(phrases)
    if not holds(text):
        return text
    pattern = "|".join(r"\s+".join(map(re.escape, phrase.split())) for phrase in phrases)
    text, pieces, end = normalize("NFC", text), [], 0
    origin = [n for n, letter in enumerate(text) for _ in _folded(letter)]  # ß folds to two letters
    for found in re.finditer(pattern, _folded(text)):
        pieces.append(text[end : origin[found.start()]])
        end = origin[found.end() - 1] + 1
    for mark in (REDACTED, "…"):  # the phrase may be part of the first mark
        if not holds(rest := mark.join([*pieces, text[end:]])):
            return rest
    return ""
