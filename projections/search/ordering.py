"""The last say on the order of the best hits: no copies, variety, and a correction above what it corrects."""

from collections.abc import Sequence

from msgspec import Struct

from lorelog.engine.items import Item
from lorelog.projections.search import english
from lorelog.projections.search.scoring import Match

COMPARED_CHARS = 600
SHORT_CHARS = 200  # in a longer text, a correcting word may be about anything
ALIKE = 0.5  # hits that share less of their words are no repeats
RESTATES, CORRECTS = 0.6, 0.3  # the share of an older hit's words in a newer one, without and with a correcting word
ALL, MOST, SOME = 0.99, 0.65, 0.35  # of what the older hit has of the query, the share that the newer one has too

_FILLER = frozenset(english.FILLER.encode().split())
_CORRECTING = frozenset(english.CORRECTING.encode().split())
_ANNOUNCING = frozenset(english.ANNOUNCING.encode().split())
_LETTERS = bytes(code if code > 127 or chr(code).isalnum() else 32 for code in range(256))


class Ranked(Struct):
    """`relevance` is a share of the best hit's, and `merit` is that after age."""

    item: Item
    match: Match
    relevance: float
    merit: float
    weight: float  # of its source
    explanation: dict[str, float]


def without_copies(hits: Sequence[Ranked]) -> list[Ranked]:
    """A note stands for the journal lines that it was copied from, at the place of the best among them."""
    copies = {(id, hit.item.text): hit for hit in hits for id in hit.item.sources if hit.match.source != "session"}
    kept: dict[str, Ranked] = {}
    for hit in hits:
        note = copies.get((hit.item.id, hit.item.text), hit)
        if hit.match.source != "session" or hit.match.date > note.match.date:  # it tells when, and its copy does not
            note = hit
        note.relevance, note.merit = max(note.relevance, hit.relevance), max(note.merit, hit.merit)
        kept.setdefault(note.item.id, note)
    return [*kept.values()]


def arrange(hits: Sequence[Ranked], mmr_lambda: float) -> list[Ranked]:
    """`hits` come by merit. Takes time by the square of their number."""
    said = [frozenset(_words(hit)) for hit in hits]
    words = [each - _FILLER for each in said]
    waiting, order = dict.fromkeys(range(len(hits)), 0.0), list[int]()  # each with its likeness to a hit above it
    while waiting:
        at = max(waiting, key=lambda at: mmr_lambda * hits[at].merit - (1 - mmr_lambda) * waiting[at])
        outdone = at
        for other in waiting:
            shared = len(words[at] & words[other]) / (len(words[at]) or 1)
            differs = shared >= CORRECTS and not said[other] <= said[at]
            if differs and _corrects(hits[other], hits[at], shared, bool(said[other] & _CORRECTING)):
                at, outdone = other, at
        if outdone != at:
            hits[at].relevance = max(hits[at].relevance, hits[outdone].relevance)
            hits[at].merit = max(hits[at].merit, hits[outdone].merit)
            hits[at].explanation["correction"] = 1.0
        if (repeat := waiting.pop(at)) and mmr_lambda < 1:
            hits[at].explanation["repeat"] = repeat
        order.append(at)
        for other in waiting:
            both = len(words[at] & words[other])
            if (likeness := both / (len(words[at]) + len(words[other]) - both or 1)) > max(ALIKE, waiting[other]):
                waiting[other] = likeness
    return [hits[at] for at in order]


def _corrects(new: Ranked, old: Ranked, shared: float, says_so: bool) -> bool:
    """A later hit that answers to the same words of the query, and says much the same in other ways too."""
    later = (new.item.at, new.item.place[1]) > (old.item.at, old.item.place[1])
    if not later or new.match.date < old.match.date or new.weight < old.weight:
        return False
    asked = old.match.words
    answered = sum(value for term, value in asked.items() if term in new.match.words) / (sum(asked.values()) or 1)
    if says_so and max(len(new.item.text), len(old.item.text)) <= SHORT_CHARS:
        return answered > MOST or (answered > SOME and _names(_words(new), set(_words(old)) - _FILLER))
    return answered > ALL and shared >= RESTATES and len(new.item.text) <= max(SHORT_CHARS, 2 * len(old.item.text))


def _names(new: list[bytes], old: set[bytes]) -> bool:
    """Whether a correction points at an older text, as "Correction: the staging port" and "moved from jest" do."""
    if new[0] in _ANNOUNCING and len(old.intersection(new)) > 1:
        return True
    before = (b" ".join(new[at : at + 2]) for at, word in enumerate(new[2:]) if word in old)
    return any(phrase.decode() in english.RETIRING for phrase in before)


def _words(hit: Ranked) -> list[bytes]:
    return hit.item.text[:COMPARED_CHARS].lower().encode().translate(_LETTERS).split()
