"""A prompt as passages, so that a question is not drowned by the code or the log pasted under it."""

from collections.abc import Iterator
from itertools import chain
from typing import TypeVar

from msgspec import Struct

from lorelog.projections.search import english
from lorelog.projections.search.analysis import chunks

TYPED, FAILURE, PASTED = range(3)

MAX_CHARS = 200_000  # half from each end
MAX_WORDS = 180  # about how many distinct ones are read
MAX_CHUNK_BYTES = 240
MAX_PASSAGE_CHUNKS = 40
SHORT_CHARS = 300

_SENTENCE_ENDS = [(end.encode(), f"{end}\n".encode()) for end in (". ", "? ", "! ", "。", "？", "！")]
_T = TypeVar("_T")
_DIGITS = b"0123456789"


class Passage(Struct):
    chunks: list[bytes]
    kind: int
    rivals: int  # how many passages of its kind the prompt has


def passages(prompt: str) -> list[Passage]:
    """Those that are worth reading, the likeliest first: what was typed, then failures, then other pasted lines."""
    if len(prompt) > MAX_CHARS:
        prompt = f"{prompt[: MAX_CHARS // 2]}\n{prompt[-MAX_CHARS // 2 :]}"
    typed, failures, pasted = _sort_lines(prompt.encode(errors="ignore"))
    prose = b"\n".join(typed)
    for end, broken in _SENTENCE_ENDS:
        prose = prose.replace(end, broken)
    sentences = [*filter(bytes.strip, dict.fromkeys(prose.split(b"\n")))]
    found, seen, read = [], set[bytes](), 0
    if len(sentences) > 1 and len(prose) <= SHORT_CHARS:
        found.append(Passage(chunks(prose.decode()), TYPED, 1))
    for kind, lines in (TYPED, sentences), (FAILURE, failures), (PASTED, pasted):
        rivals = max(len(lines), sum(map(len, lines)) // (8 * MAX_PASSAGE_CHUNKS))
        for words in chain.from_iterable(map(_stretches, _from_both_ends(lines))):
            if read >= (MAX_WORDS * 2 // 3 if kind == TYPED else MAX_WORDS):
                break
            # Times, sizes and ids fill a log, and match by chance.
            found.append(Passage([word for word in words if kind == TYPED or not _is_noise(word)], kind, rivals))
            new = set(found[-1].chunks) - seen
            read += sum(1 if word.isascii() else 1 + len(word) // 12 for word in new) or 1
            seen |= new
    return found


def _from_both_ends(things: list[_T]) -> Iterator[_T]:
    return (things[-(at + 1) // 2 if at % 2 else at // 2] for at in range(len(things)))


def _stretches(line: bytes) -> Iterator[list[bytes]]:
    words = chunks(line.decode())
    if max(map(len, words), default=0) > MAX_CHUNK_BYTES:
        words = [word[:MAX_CHUNK_BYTES].decode(errors="ignore").encode() for word in words]
    return _from_both_ends([words[at : at + MAX_PASSAGE_CHUNKS] for at in range(0, len(words), MAX_PASSAGE_CHUNKS)])


def _sort_lines(prompt: bytes) -> tuple[list[bytes], list[bytes], list[bytes]]:
    """Typed lines, failures and other pasted lines. Of those that differ only in numbers and ids, one is kept."""
    typed, pasted = [], {}
    parts = prompt.strip().split(b"```")
    for part_number, part in enumerate(parts):
        fenced, lines = part_number % 2, part.split(b"\n")
        for at, line in enumerate(lines[fenced and len(lines) > 1 :]):  # a fence's first line names its language
            at_an_end = (part_number, at) in ((0, 0), (len(parts) - 1, len(lines) - 1))
            if not fenced and _is_prose(line, at_an_end):
                typed.append(line)
            elif shape := line.translate(None, _DIGITS + b"abcdef \t\r"):
                pasted[shape] = line
    flush_left = (line for line in pasted.values() if not line.startswith((b"  ", b"\t")))  # code is indented
    failures = {line: None for line in flush_left if any(map(line.lower().__contains__, english.TROUBLE))}
    return typed, [*failures], [line for line in pasted.values() if line not in failures]


def _is_prose(line: bytes, at_an_end: bool) -> bool:
    if line.startswith((b"  ", b"\t")) or line[:20].translate(None, b"-:/[T ")[:6].isdigit():
        return False
    return at_an_end or len(line) - len(line.translate(None, b"(){}[]=;<>|\\")) <= len(line) // 20


def _is_noise(chunk: bytes) -> bool:
    letters = len(chunk.translate(None, _DIGITS))
    return chunk[0] in _DIGITS or (letters < len(chunk) > 7 and not chunk.strip(_DIGITS + b"abcdef-"))
