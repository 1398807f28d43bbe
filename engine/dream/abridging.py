"""What a new note may leave out of a statement that it is drawn from, and still be true."""

from collections.abc import Set

from lorelog.engine.dream import vocabulary
from lorelog.engine.dream.sentences import Sentence, is_number, stems

QUALIFIERS = stems(f"{vocabulary.QUALIFYING} {vocabulary.SHUNNING} {vocabulary.RETRACTING} not")

_SCOPING, _SHUNNING = stems(vocabulary.SCOPING), stems(vocabulary.SHUNNING)
_ADDING = _SCOPING | stems("with from via through to by which and so ,")
_OPENING = stems("we i that ,")
_BEING = stems("is are be")
_ARTICLES = stems("a an the")


def abridged(old: Sentence, kept: Set[str]) -> Sentence | None:
    """The statement with only the kept names, if the rest is a lead-in, trailing phrases and single modifiers."""
    places = [n for n, word in enumerate(old) if word.name and word.key in kept]
    left_out = [n for n, word in enumerate(old) if word.name and word.key not in kept]
    if not places or any(word.denied or word.key in _SHUNNING for word in old):
        return None
    if any(old[n].key in QUALIFIERS for n in left_out):
        return None
    start = max((n + 1 for n in left_out if n < places[0]), default=0)
    lead_in, tail = old[start : places[0]], old[places[-1] + 1 :]
    has_number = any(map(is_number, kept))  # a number holds only for exactly what it was said of
    if start and (has_number or _OPENING.isdisjoint(word.key for word in lead_in)):
        return None
    if left_out and left_out[-1] > places[-1] and not _is_an_aside(tail, old, has_number):
        return None
    if any(n + 1 not in places or is_number(old[n].key) for n in left_out if places[0] < n < places[-1]):
        return None
    rest = tuple(word for word in old[start : places[-1] + 1] if not word.name or word.key in kept)
    # Names alone, as in "Redis [on ARM crashes]", may be only the subject.
    return rest if len(places) > 2 or any(not word.name and word.key not in _ARTICLES for word in rest) else None


def _is_an_aside(tail: Sentence, old: Sentence, has_number: bool) -> bool:
    """It is not if it holds the verb, as in "using Redis for the cache is a dead end"."""
    keys = [word.key for word in tail]
    phrase = keys[: next((n for n, key in enumerate(keys) if key in (",", "which", "becaus")), len(keys))]
    if old[0].shown.endswith("ing") or not _BEING.isdisjoint(phrase):
        return False
    return keys[0] in _ADDING and not (has_number and _SCOPING.intersection(phrase))
