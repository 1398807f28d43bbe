"""What a text claims, as far as its words show: its names and numbers, their order, and what it denies."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple
from unicodedata import normalize

from msgspec import Struct
from Stemmer import Stemmer

from lorelog.engine.dream import vocabulary

_FILLER, _DENYING, _TURNING, _ORDERING, _NUMBERS = (
    frozenset(words.split())
    for words in (vocabulary.FILLER, vocabulary.DENYING, vocabulary.TURNING, vocabulary.ORDERING, vocabulary.NUMBERS)
)
_stem = Stemmer("english").stemWord
_PLAIN = frozenset(map(_stem, vocabulary.PLAIN.split()))
_UNSPACED = re.compile("([\u3001\u3002\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uff0c\uff1b])")
_OPENERS, _CLOSERS = "\"'“‘«([*`", "\"'”’»)]*`.,;:!?—、。，；"
_MOST_CLAUSES_COMPARED = 40


class Word(NamedTuple):
    shown: str
    term: str  # a word's stem, or an identifier as it is spelled; empty for filler
    plain: bool
    denying: bool
    turning: bool
    stop: str  # the punctuation after it: "," or "." or nothing


class Clause(Struct, frozen=True, gc=False):
    names: tuple[str, ...]
    denied: bool

    @property
    def value(self) -> str:
        """What a correction would change: the last number, or else the last name."""
        return next(filter(is_number, reversed(self.names)), self.names[-1])

    @property
    def frame(self) -> frozenset[str]:
        """What the value is the value of."""
        return frozenset(self.names) - {self.value}


class Claim(Struct, frozen=True, gc=False):
    clauses: tuple[Clause, ...]
    names: frozenset[str]
    words: dict[str, str]  # every term in order, plain ones too, with its spelling
    ordered: bool

    @property
    def gist(self) -> object:
        """Equal for texts that differ only in plain words, or in an order that does not matter."""
        return self.clauses if self.ordered else tuple((frozenset(c.names), c.denied) for c in self.clauses)

    def stance(self, denied: bool) -> set[str]:
        """The names that it only denies, or only affirms."""
        return set(self.names).difference(*(c.names for c in self.clauses if c.denied != denied))

    def spell(self, terms: set[str] | frozenset[str]) -> str:
        return ", ".join([f"“{shown}”" for term, shown in self.words.items() if term in terms][:4])


def is_number(term: str) -> bool:
    return term in _NUMBERS or any(map(str.isdigit, term))


def wording(text: str) -> str:
    """Equal for true duplicates, which differ at most in spacing, a capital or a full stop."""
    text = normalize("NFC", text).strip()
    if "\n" in text or "`" in text:
        return text
    text = " ".join(text.split())
    if text[-1:] in ".!" and text[-2:-1].isalnum():
        text = text[:-1]
    return text[:1].lower() + text[1:]


@lru_cache(4096)
def claim(text: str) -> Claim:
    if not text.isascii():
        text = _UNSPACED.sub(r" \1 ", normalize("NFC", text).replace("’", "'"))
    tokens = text.replace("\n", " ; ").split()
    words = list(map(_word, tokens))
    clauses = tuple(_clauses(words))
    names = frozenset(name for clause in clauses for name in clause.names)
    ordered = not _ORDERING.isdisjoint(text.lower().split()) or sum(map(is_number, names)) > 1
    return Claim(clauses, names, {word.term: word.shown for word in words if word.term}, ordered)


@lru_cache(1 << 16)
def _word(token: str) -> Word:
    shown = token.lstrip(_OPENERS).rstrip(_CLOSERS)
    after = token[len(token.rstrip(_CLOSERS)) :]
    stop = "." if any(mark in after for mark in ".;!?。；") else "," if any(mark in after for mark in ",—、，") else ""
    lower = shown.lower()
    if lower.endswith("n't") or lower in _DENYING:
        return Word(shown, "", True, True, False, stop)
    if lower in ("", "-") or (lower in _FILLER and (shown == "I" or not shown.isupper() or token == "A")):
        return Word(shown, "", True, False, lower in _TURNING, stop)
    if not (bare := lower.removesuffix("'s")).isalpha():
        return Word(shown, lower if shown[0].isalpha() and shown[1:].islower() else shown, False, False, False, stop)
    term = bare if bare in _NUMBERS else _stem(bare)
    return Word(shown, term, term in _PLAIN and "`" not in token, False, lower in _TURNING, stop)


def _clauses(words: Sequence[Word]) -> list[Clause]:
    """Cut at punctuation and turns. A denial reaches over commas, as in "never use npm, yarn or bower"."""
    clauses: list[Clause] = []
    names: list[str] = []
    denied = False

    def close() -> None:
        if names:
            clauses.append(Clause(tuple(names), denied))
            names.clear()
        elif denied and clauses:  # "Lint: not needed"
            clauses[-1] = Clause(clauses[-1].names, True)

    last_was_name = False
    for shown, term, plain, denying, turning, stop in words:
        contrast = shown in ("instead", "rather", "without", "except") or (shown == "not" and last_was_name)
        if turning or contrast or (shown == "and" and names):
            close()
            denied = denied and not turning
        denied = denied or denying or (contrast and not stop)
        if last_was_name := not plain:
            names.append(term)
        if stop:
            close()
            denied = denied and stop == ","
    close()
    return clauses


def opposed(one: Claim, other: Claim) -> set[str]:
    """The names that one denies and the other affirms."""
    return one.stance(True) & other.stance(False) | one.stance(False) & other.stance(True)


def reordered(one: Claim, other: Claim) -> bool:
    """Whether names change places where that matters, as in "lint before test" and "test before lint"."""
    shared = one.names & other.names
    return one.ordered and other.ordered and _in_order(one, shared) != _in_order(other, shared)


def _in_order(said: Claim, names: frozenset[str]) -> list[str]:
    return [term for term in said.words if term in names]


def rivals(one: frozenset[str], other: frozenset[str]) -> bool:
    """Whether two sets of names look like the same statement with different values."""
    mine, theirs = one - other, other - one
    if any(map(is_number, mine)) and any(map(is_number, theirs)):
        return True
    return bool(mine and theirs) and max(len(one & other), 1) >= max(len(mine), len(theirs))


def corrects(newer: Claim, old: Clause) -> bool:
    """Whether `newer` is about all that `old` is about, and gives it another value of the same kind."""
    return bool(old.frame) and any(
        old.frame <= set(clause.names)
        and clause.denied == old.denied
        and any(is_number(name) == is_number(old.value) for name in set(clause.names).difference(old.names))
        for clause in newer.clauses
    )


def statements(said: Claim) -> Iterator[frozenset[str]]:
    """The sets of names that belong together: all of them, unless the text itself sets values side by side."""
    parts = [frozenset(clause.names) for clause in said.clauses]
    if len(parts) > _MOST_CLAUSES_COMPARED or any(rivals(*pair) for pair in combinations(parts, 2)):
        yield from parts
    else:
        yield said.names


class Shelf:
    """Texts by the names in them, so that finding those like one text does not mean reading them all."""

    def __init__(self) -> None:
        self._holders: defaultdict[str, set[str]] = defaultdict(set)

    def add(self, key: str, text: str) -> None:
        for name in claim(text).names:
            self._holders[name].add(key)

    def has(self, name: str) -> bool:
        return name in self._holders

    def holding(self, names: frozenset[str]) -> list[str]:
        """The keys of the texts that have all these names."""
        holders = sorted((self._holders.get(name, set()) for name in names), key=len)
        return sorted(set.intersection(*holders)) if holders else []

    def sharing(self, names: frozenset[str], rarer_than: float = float("inf")) -> Counter[str]:
        """How many of these names each text has."""
        shared: Counter[str] = Counter()
        for name in names:
            if len(holders := self._holders.get(name, ())) < rarer_than:
                shared.update(holders)
        return shared
