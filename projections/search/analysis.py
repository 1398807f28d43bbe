"""From text to terms, in the same way for items and for queries."""

import re
from _thread import allocate_lock
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from itertools import chain, groupby, pairwise
from typing import Any
from unicodedata import category, normalize

from Stemmer import Stemmer

from lorelog.projections.search import english

MAX_TERM = 64

FILLER = frozenset(english.FILLER.split())
_BASE_FORM = {form: forms[0] for forms in map(str.split, english.IRREGULAR.split(",")) for form in forms[1:]}

_JOINERS = "_-./:@'+#"
_BREAKS = bytes(code if code > 127 or chr(code).isalnum() or chr(code) in _JOINERS else 32 for code in range(256))
_PIECE_BREAKS = str.maketrans("-./:@+#", " " * 7)
_THOUSANDS = re.compile(rb",(?<=\d,)(?=\d{3}(?!\d))")
_VERSION = r"(?<!\d)\d+(\.\d+)+"
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
# Thai and Lao, Burmese, Khmer, kana, Han and Hangul: scripts that leave the ends of words to the reader.
_UNSPACED = ("\u0e00\u0eff", "\u1000\u109f", "\u1780\u17ff", "\u3005\u9fff", "\uac00\ud7a3", "\U00020000\U000323af")
_LANGUAGES = {"\u0370": "english", "\u0400": "greek", "\u0530": "russian", "\u0600": "", "\u0700": "arabic"}
_stemming = allocate_lock()  # a stemmer works in a buffer of its own


def chunks(text: str) -> list[bytes]:
    """Words, with names such as `app.config.ts` and `C++` in one piece, and `10,000` as `10_000`."""
    return _THOUSANDS.sub(b"_", text.encode(errors="ignore")).translate(_BREAKS).split()


def analyse(chunk: bytes) -> tuple[str, ...]:
    """The terms of a chunk."""
    bare = chunk.rstrip(b".:")
    if bare.isalpha() and (bare.islower() or bare.istitle()):
        return (term(bare.decode().lower()),)
    return (bare[:MAX_TERM].decode(),) if bare.isdigit() else tuple(_terms(chunk.decode()))


analysed = lru_cache(20_000)(analyse)  # for queries and snippets, whose chunks recur


def terms(text: str) -> list[str]:
    """The terms of a text, in order. That of a filler word starts with a space."""
    return [*chain.from_iterable(map(analysed, chunks(text)))]


def plain_words(found: Iterable[bytes]) -> Iterator[str]:
    """The chunks that are one word of letters or a hash, in lower case."""
    words = (chunk.strip(b".:'").decode(errors="ignore") for chunk in found)
    return (word.lower() for word in words if _is_hash(word) or (word.isalpha() and not is_unspaced(word[0])))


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
    if "++" in name or "#" in name:  # C++ and C#, but not issue#12
        pieces = re.findall(r"[^-./:@+#]+(?:(?<!\d)\+\+(?![^\W\d])|(?<!\d)#(?!\w))?", name)
    else:
        pieces = name.translate(_PIECE_BREAKS).split()
    for piece in pieces:
        parts = _parts(piece)
        yield from map(term, parts)
        if len(parts) > 1:
            yield term("".join(parts))
    if len(pieces) > 1:
        if not (whole := "".join(pieces).replace("_", "")).isalpha() and (version := re.search(_VERSION, name)):
            yield version[0][:MAX_TERM]
        else:
            yield term(whole.casefold())
        if len(pieces) > 2 and "/" in name.strip("/"):  # a file is often named without its folders
            file = name.strip("/").rpartition("/")[2].partition(":")[0].translate(_PIECE_BREAKS).split()
            if len(file) > 1:
                yield term("".join(file).replace("_", "").casefold())
    if name.startswith("-") and name.lstrip("-")[:1].isalpha():  # a flag, whose case matters
        yield name.rstrip(".:")[:MAX_TERM]


def _is_hash(word: str) -> bool:
    return len(word) > 6 and not word.strip("0123456789abcdef") and not word.isdigit()


def _parts(piece: str) -> list[str]:
    """`HTTPServer_v2` as http, server, v, 2. A hash stays whole."""
    letters = piece.replace("_", "")
    if letters.isalpha() and (letters.islower() or letters.isupper()):
        return piece.casefold().replace("_", " ").split()
    if piece[-1] in "+#" or piece.isdecimal() or _is_hash(piece):
        return [piece.casefold()]
    return [part.casefold() for part in re.findall(r"\d+|[A-Z]{2,}s?(?![a-z])|[A-Z]?[^\dA-Z_]+|[A-Z]", piece)]


def term(word: str) -> str:
    """The term of one word in lower case."""
    if word in FILLER or not word:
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
