"""Whether an item bears on a prompt at all, whatever else the store holds.

A prompt is taken a passage at a time, so that a question is not drowned by the log pasted under it. An item bears on
a passage if it has a fair share of all that the passage says, and if that is more than chance would give.
"""

from collections.abc import Iterator
from datetime import date
from math import log

from lorelog.projections.search import english
from lorelog.projections.search.analysis import chunks, is_unspaced
from lorelog.projections.search.query import Query, Vocabulary, Word, telling, understand
from lorelog.projections.search.scoring import Line, Scorer, brevity

COVER = 0.3  # of a passage's weight
ENOUGH = 2.4  # so many rare words in common are no accident, however much else the passage says
LEAST = 0.55  # of a rare word's weight
PER_PASSAGE = 0.3  # what each doubling of the passages adds to that

LONG_BYTES = 1000

MAX_CHUNKS = 300  # distinct ones that are read of a long prompt
MAX_PASSAGE_CHUNKS = 40
MAX_PASSAGES = 5  # that are searched for

_FILLER = frozenset(english.FILLER.encode().split())
_ENDS = {". ": ".\n", "? ": "?\n", "! ": "!\n", "。": "\n", "？": "?\n", "！": "\n"}


def questions(prompt: str, vocabulary: Vocabulary, today: date) -> Iterator[tuple[Query, float]]:
    """The passages that some item may bear on, each with the weight that such an item must have of it."""
    passages, total = _passages(prompt)
    asked = [telling(passage) for passage in passages]
    vocabulary.counts({term for terms in asked for term in terms})
    rare = vocabulary.rare_weight
    hopeful = []
    for place, (passage, terms) in enumerate(zip(passages, asked, strict=True)):
        words = vocabulary.weigh(terms)
        floor = rare * (LEAST + PER_PASSAGE * log(total if place >= 2 else min(total, 2), 2))
        needed = max(floor, min(COVER * sum(map(_said, words)), ENOUGH * rare))
        known = [word.weight for word in words if word.items]
        if sum(known) >= needed or place < 2:
            hopeful.append((place >= 2, -sum(known[:3]), place, passage, needed))
    for *_, passage, needed in sorted(hopeful)[:MAX_PASSAGES]:
        yield understand(b" ".join(passage).decode(), vocabulary, today, guessing=False), needed


def _said(word: Word) -> float:
    """Most unknown pairs of an unspaced script only straddle two words."""
    return word.weight / 4 if not word.items and is_unspaced(word.term[0]) else word.weight


def _passages(prompt: str) -> tuple[list[list[bytes]], int]:
    """The sentences and lines that are worth reading, the likeliest first, and how many there are in all."""
    for end, broken in _ENDS.items():
        prompt = prompt.replace(end, broken)
    lines = prompt.encode(errors="ignore").split(b"\n")
    # Lines of a log that differ only in their numbers say the same.
    lines = [line for shape, line in {line.translate(None, b"0123456789"): line for line in lines}.items() if shape]
    lines[1:] = lines[-1:0:-1][:1] + sorted(lines[1:-1], key=_promise, reverse=True)
    passages, seen = [], set[bytes]()
    for line in lines:
        found = chunks(line.decode())
        for start in range(0, len(found), MAX_PASSAGE_CHUNKS):
            if len(seen) < MAX_CHUNKS:
                passages.append(found[start : start + MAX_PASSAGE_CHUNKS])
                seen.update(passages[-1])
        if len(seen) >= MAX_CHUNKS:
            break
    return passages, max(len(lines), len(passages))


def _promise(line: bytes) -> int:
    """Questions, failures and prose come before code."""
    trouble = any(map(line.__contains__, english.TROUBLE))
    return 5 * line.endswith(b"?") + 3 * trouble + min(len(_FILLER.intersection(line.split())), 4)


def bears(scorer: Scorer, line: Line, needed: float) -> bool:
    """Whether a line has enough of a passage. A long one has more words by chance, so they count for less."""
    held = scorer.held(line)
    if all(word.everyday for word in scorer.words):
        return scorer.is_dated(line) or (len(held) > 1 and len(held) == len(scorer.words))
    weight = sum(word.weight * share for word, share in held) * min(brevity(line.size) / brevity(LONG_BYTES), 1)
    return weight >= needed and not all(word.everyday for word, _ in held)
