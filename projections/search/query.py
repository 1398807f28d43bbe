"""What a query asks for: its words, how much each tells, and the other forms that they may have in the store."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from datetime import date
from math import log

from msgspec import Struct

from lorelog.projections.search import analysis, english
from lorelog.projections.search.analysis import analysed, chunks, is_filler, is_unspaced, terms
from lorelog.projections.search.everyday import is_everyday
from lorelog.projections.search.postings import Postings

MAX_WORDS = 24  # the most telling ones are searched for
MAX_CHARS = 100_000
MAX_KIN = 3
MAX_GUESSES = 3  # misspelled words in one query
MIN_ROOT = 5  # letters that a word must share with a longer one to be its kin

# Rarity is judged as if the store held this many more items, of ordinary text. So it means the same in a tiny one.
UNSEEN_ITEMS = 300
EVERYDAY_SHARE = 0.05  # of those, how many hold an everyday word
DATE_WORD_SHARE = 0.5  # of its weight, what is left to a word that names a date

_DATE_CUES = frozenset(
    (*english.MONTHS, *english.WEEKDAYS, *(month[:3] for month in english.MONTHS), "ago", "today", "yesterday")
) | {"last", "past", "week", "month", "year"}


class Word(Struct):
    term: str
    weight: float
    items: int  # how many hold it
    everyday: bool = False  # alone, it says nothing of a subject
    kin: tuple[str, ...] = ()  # longer, shorter or rightly spelled terms that count in part


class Query(Struct):
    words: list[Word]  # the most telling first
    periods: Sequence[tuple[date, date]] = ()


class Vocabulary:
    """The terms of all the scopes that are searched, so that a word weighs the same in each."""

    def __init__(self, scopes: Iterable[Postings]) -> None:
        self._scopes = [*scopes]
        self._known: dict[str, int] = {}
        self.size = sum(scope.size for scope in self._scopes)
        self.rare_weight = log((self.size + UNSEEN_ITEMS + 1) / 1.5)  # of a word that one item holds

    def counts(self, wanted: Collection[str]) -> dict[str, int]:
        """How many items hold each of these terms that any does."""
        if new := dict.fromkeys((term for term in wanted if term not in self._known), 0):
            for scope in self._scopes:
                for term, items in scope.counts(new).items():
                    new[term] += items
            self._known |= new
        return {term: self._known[term] for term in wanted if self._known[term]}

    def weigh(self, asked: Iterable[str]) -> list[Word]:
        """Terms as words, the most telling first."""
        asked = [*dict.fromkeys(asked)]
        counts, total = self.counts(asked), self.size + UNSEEN_ITEMS
        words = []
        for term in asked:
            everyday, items = is_everyday(term), counts.get(term, 0)
            holding = items + everyday * EVERYDAY_SHARE * UNSEEN_ITEMS + 0.5
            words.append(Word(term, log((total + 1) / holding), items, everyday))
        return sorted(words, key=lambda word: -word.weight)

    def kin(self, word: Word) -> tuple[str, ...]:
        """`postgresql` for `postgres`, and the other way round. `3.11.4` for `3.11`."""
        if _is_version(word.term):
            return _commonest(self.extensions(word.term + "."))
        found = Counter(self.counts([word.term[:end] for end in range(MIN_ROOT, len(word.term))]))
        if len(word.term) >= (MIN_ROOT if word.items else 3):
            found += self.extensions(word.term)
        return _commonest(found)

    def extensions(self, start: str) -> Counter[str]:
        return sum((Counter(scope.extensions(start, MAX_KIN)) for scope in self._scopes), Counter())

    def respelled(self, spelling: str) -> tuple[str, ...]:
        """The terms of the words that are one slip of the hand away. Few slips are in the first letter."""
        letters = sorted({*spelling, *"abcdefghijklmnopqrstuvwxyz"})
        cuts = [(spelling[:at], spelling[at:]) for at in range(1, len(spelling) + 1)]
        guesses = {head + letter + tail[drop:] for head, tail in cuts for letter in ("", *letters) for drop in (0, 1)}
        guesses |= {head + tail[1::-1] + tail[2:] for head, tail in cuts}
        return _commonest(self.counts({term for term in map(analysis.term, guesses) if not is_filler(term)}))


def _is_version(term: str) -> bool:
    return "." in term and term[0].isdigit()


def _commonest(counts: dict[str, int]) -> tuple[str, ...]:
    return tuple(sorted(counts, key=lambda term: (-counts[term], term))[:MAX_KIN])


def telling(found: Iterable[bytes]) -> list[str]:
    """The terms of chunks, without filler, and without the lone letters of an unspaced run that has pairs."""
    kept = []
    for chunk in found:
        whole = analysed(chunk)
        paired = "" if chunk.isascii() else "".join(term for term in whole if len(term) == 2 and is_unspaced(term[0]))
        kept += [term for term in whole if not is_filler(term) and (len(term) > 1 or term not in paired)]
    return kept


def understand(text: str, vocabulary: Vocabulary, today: date, *, guessing: bool) -> Query:
    """With `guessing`, a word that no item holds is taken for a misspelling."""
    text = text[:MAX_CHARS]
    found = chunks(text)
    query = Query(vocabulary.weigh(telling(found) or terms(text)))
    _read_dates(query, text, today)
    if guessing and not any(word.items for word in query.words):
        query.words += vocabulary.weigh(term for term in terms(text) if len(term) == 1 and is_unspaced(term))
    if len(query.words) > MAX_WORDS:
        query.words = [word for word in query.words if word.items][:MAX_WORDS]
    spellings = {analysis.term(word): word for word in analysis.plain_words(found)}
    spellings |= {word.term: word.term for word in query.words if _is_version(word.term)}
    guesses = MAX_GUESSES * guessing
    for word in query.words:
        if (spelling := spellings.get(word.term)) and not word.everyday:
            word.kin = vocabulary.kin(word)
            if not word.items and not word.kin and guesses and spelling.isalpha() and 5 <= len(spelling) <= 24:
                word.kin, guesses = vocabulary.respelled(spelling), guesses - 1
            if word.kin and not word.items:  # it is only as rare as what it stands for
                word.weight = vocabulary.weigh(word.kin)[-1].weight
    query.words.sort(key=lambda word: -word.weight)
    return query


def _read_dates(query: Query, text: str, today: date) -> None:
    opening = text[:2000]
    words = [word.strip(".,;:!?()\"'").removesuffix("'s") for word in opening.lower().split()]
    if any(word in _DATE_CUES or (word[:4].isdecimal() and word[:2] in ("19", "20")) for word in words):
        from lorelog.projections.search.periods import periods

        query.periods, phrase = periods(words, today)
        for word in query.words:
            if word.term in terms(phrase):
                word.weight, word.everyday = word.weight * DATE_WORD_SHARE, True
