"""From text to terms, in the same way for items and for queries."""

import re
from _thread import allocate_lock
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain, groupby, pairwise
from typing import Any
from unicodedata import category, normalize

from Stemmer import Stemmer

from lorelog.projections.search import english

MAX_TERM = 64
MAX_CACHED = 200_000

FILLER = frozenset(english.FILLER.split())
_BASE_FORM = {form: forms[0] for forms in map(str.split, english.IRREGULAR.split(",")) for form in forms[1:]}

_JOINERS = "_-./:@'+#"
_BREAKS = bytes(code if code > 127 or chr(code).isalnum() or chr(code) in _JOINERS else 32 for code in range(256))
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
# Thai and Lao, Burmese, Khmer, kana, Han and Hangul: scripts that leave the ends of words to the reader.
_UNSPACED = ("\u0e00\u0eff", "\u1000\u109f", "\u1780\u17ff", "\u3005\u9fff", "\uac00\ud7a3", "\U00020000\U000323af")
_LANGUAGES = {"\u0370": "english", "\u0400": "greek", "\u0530": "russian", "\u0600": "", "\u0700": "arabic"}
_stemming = allocate_lock()  # a stemmer works in a buffer of its own


class _Terms(dict[bytes, tuple[str, ...]]):
    """The terms of each chunk met so far. Most chunks recur, so that analysis is mostly looking them up."""

    def __missing__(self, chunk: bytes) -> tuple[str, ...]:
        if len(self) >= MAX_CACHED:
            self.clear()
        bare = chunk.rstrip(b".:")
        if bare.isdigit():
            found: tuple[str, ...] = (bare[:MAX_TERM].decode(),)
        elif bare.isalpha() and (bare.islower() or bare.istitle()):
            found = (term(bare.decode().lower()),)
        else:
            found = tuple(_terms(chunk.decode()))
        if len(chunk) <= MAX_TERM:
            self[chunk] = found
        return found


terms_of = _Terms().__getitem__


def chunks(text: str) -> list[bytes]:
    """Words, with names such as `app.config.ts` and `C++` in one piece."""
    return text.encode(errors="ignore").translate(_BREAKS).split()


def terms(text: str) -> list[str]:
    """The terms of a text, in order. That of a filler word starts with a space."""
    return [*chain.from_iterable(map(terms_of, chunks(text)))]


def plain_words(found: Iterable[bytes]) -> Iterator[str]:
    """The chunks that are one word of letters, in lower case."""
    words = (chunk.strip(b".:'").decode(errors="ignore") for chunk in found)
    return (word.lower() for word in words if word.isalpha() and not is_unspaced(word[0]))


def is_filler(term: str) -> bool:
    return term[0] == " "


def is_unspaced(letter: str) -> bool:
    return letter >= _UNSPACED[0][0] and _kind(letter) == "unspaced"


def _terms(chunk: str) -> Iterator[str]:
    if chunk.isascii():
        yield from _name_terms(chunk)
        return
    for kind, letters in groupby(normalize("NFKC", chunk.replace("’", "'").replace("\xad", "")), _kind):
        run = "".join(letters)
        if kind == "unspaced":
            yield from run
            yield from map("".join, pairwise(run))
        elif kind == "spaced":
            yield from _name_terms(normalize("NFC", "".join(filter(_is_no_accent, normalize("NFD", run)))))


@cache
def _kind(letter: str) -> str | None:
    if letter in _JOINERS:
        return "spaced"
    if category(letter) == "So":  # an emoji is a word of one letter
        return "unspaced"
    if category(letter)[0] not in "LMN" or "\ufe00" <= letter <= "\ufe0f":
        return None
    return "unspaced" if any(span[0] <= letter <= span[1] for span in _UNSPACED) else "spaced"


def _is_no_accent(letter: str) -> bool:
    """Marks of Latin, Greek, Cyrillic, Hebrew and Arabic are often left out. Those of later scripts are vowels."""
    return not "\u0300" <= letter < "\u0700" or category(letter) != "Mn"


def _name_terms(name: str) -> Iterator[str]:
    """The parts of a name, each piece that has several, and then the whole."""
    if "'" in name:
        name = re.sub(r"(?i)'(s|m|d|re|ve|ll)\b|\b([cdjlmnst]|qu)'(?=\w{3})", "", name).replace("'", "")
    pieces = re.findall(r"[^-./:@+#]+(?:(?<!\d)(?:\+\+|#)(?![^\W\d]))?", name)
    for piece in pieces:
        parts = _parts(piece)
        yield from map(term, parts)
        if len(parts) > 1:
            yield term("".join(parts))
    if len(pieces) > 1:
        if version := re.search(r"\d+(\.\d+)+", name):
            yield version[0][:MAX_TERM]
        else:
            yield term("".join(pieces).replace("_", "").casefold())
        if len(pieces) > 2 and "/" in name.strip("/"):  # a file is often named without its folders
            yield term(re.sub(r"[\W_]", "", name.strip("/").rpartition("/")[2].partition(":")[0]).casefold() or "a")
    if name.startswith("-") and (flag := re.match(r"--?[a-zA-Z][\w-]*", name)):
        yield flag[0][:MAX_TERM]


def _parts(piece: str) -> list[str]:
    """`HTTPServer_v2` as http, server, v, 2. A hash stays whole."""
    if piece[-1] in "+#" or (len(piece) > 6 and not piece.strip("0123456789abcdef")):
        return [piece.casefold()]
    return [part.casefold() for part in re.findall(r"\d+|[A-Z]{2,}s?(?![a-z])|[A-Z]?[^\dA-Z_]+|[A-Z]", piece)]


def term(word: str) -> str:
    """The term of one word in lower case."""
    if word in FILLER:
        return f" {word}"
    language = "english"
    if not word.isascii():
        word = word.translate(_PLAIN_LETTERS)
        language = next((name for end, name in _LANGUAGES.items() if word < end), "")
    if not language or len(word) > MAX_TERM:
        return word[:MAX_TERM]
    with _stemming:
        return _stemmer(language).stemWord(_BASE_FORM.get(word, word)) or word


@cache
def _stemmer(language: str) -> Any:
    return Stemmer(language, 0)
