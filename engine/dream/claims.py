"""What a text is about, loosely: its names and what it denies, for finding the texts that are like it."""

from collections import Counter, defaultdict
from collections.abc import Collection
from functools import lru_cache
from unicodedata import normalize

from msgspec import Struct

from lorelog.engine.dream import vocabulary
from lorelog.engine.dream.sentences import Sentence, Term, sentences, stems, terms
from lorelog.engine.dream.sentences import is_number as is_number

_SHUNNING = stems(vocabulary.SHUNNING)
_UNTELLING = stems(f"{vocabulary.COMMON} {vocabulary.SOFTENING} not ?") | _SHUNNING
_ORDERING = frozenset(vocabulary.ORDERING.split())


class Claim(Struct, frozen=True, gc=False):
    names: frozenset[str]
    denied: frozenset[str]  # the names that it only denies
    affirmed: frozenset[str]
    words: dict[str, str]  # every word's key in order, with its spelling
    ordered: bool

    def spell(self, keys: Collection[str]) -> str:
        return ", ".join([f"“{shown[:60]}”" for key, shown in self.words.items() if key in keys][:4])


def wording(text: str) -> str:
    """Equal for true duplicates, which differ at most in spacing, a capital or a full stop."""
    text = normalize("NFC", text).strip()
    if "\n" not in text and "`" not in text:
        text = " ".join(text.split())
    if text[-1:] in ".!" and (text[-2:-1].isalnum() or text[-2:-1] in ("`", ")")):
        text = text[:-1]
    return text[:1].lower() + text[1:]


def gist(text: str) -> frozenset[Term]:
    """Equal for texts that differ only in plain words and order."""
    return frozenset(term for sentence in sentences(text) for term in terms(sentence))


def about(words: Sentence) -> frozenset[str]:
    """The names that tell what some words are about."""
    return frozenset([word.key for word in words if word.name]) - _UNTELLING


@lru_cache(4096)
def claim(text: str) -> Claim:
    words: dict[str, str] = {}
    denied: set[str] = set()
    affirmed: set[str] = set()
    for sentence in sentences(text):
        shunned = False
        for shown, key, name, is_denied in sentence:
            words.setdefault(key, shown)
            if name and key not in _UNTELLING:
                (denied if is_denied != shunned else affirmed).add(key)
            else:
                shunned = key in _SHUNNING or (shunned and key not in (",", "becaus", "but"))
    names = frozenset(denied | affirmed)
    ordered = not _ORDERING.isdisjoint(text.lower().split()) or sum(map(is_number, names)) > 1
    return Claim(names, names - affirmed, names - denied, words, ordered)


def opposed(one: Claim, other: Claim) -> frozenset[str]:
    """The names that one denies and the other affirms."""
    return one.denied & other.affirmed | one.affirmed & other.denied


def reordered(one: Claim, other: Claim) -> bool:
    """Whether names change places where that matters, as in "lint before test" and "test before lint"."""
    shared = one.names & other.names
    return one.ordered and other.ordered and _in_order(one, shared) != _in_order(other, shared)


def _in_order(said: Claim, names: frozenset[str]) -> list[str]:
    return [key for key in said.words if key in names]


def rivals(one: Claim, other: Claim) -> bool:
    """Whether two texts look like the same statement with different values."""
    mine, theirs = one.names - other.names, other.names - one.names
    if any(map(is_number, mine)) and any(map(is_number, theirs)):
        return True
    return bool(mine and theirs) and max(len(one.names & other.names), 1) >= max(len(mine), len(theirs))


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
