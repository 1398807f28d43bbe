"""The part of a long text that shows why it was found."""

from itertools import pairwise

from lorelog.projections.search.analysis import terms
from lorelog.projections.search.query import Word

WIDTH = 300
STRIDE = WIDTH // 3


def snippet(text: str, words: list[Word]) -> str:
    """The stretch of `text` that holds most of the words' weight, with an ellipsis where it is cut."""
    if len(text) <= WIDTH:
        return text
    weights = {term: word.weight / 2 for word in words for term in word.kin} | {w.term: w.weight for w in words}
    cuts = [0, *(_cut(text, at) for at in range(STRIDE, len(text), STRIDE)), len(text)]
    # One letter more, so that no pair of an unspaced script is lost to a cut.
    found = [weights.keys() & terms(text[start : end + 1]) for start, end in pairwise(cuts)]

    def shown(at: int) -> tuple[float, bool]:
        held = set[str]().union(*found[at : at + 3])
        return sum(weight for term, weight in weights.items() if term in held), not at or bool(found[at + 1])

    at = max(range(len(found) - 2), key=shown)
    start, end = cuts[at], cuts[at + 3]
    return "…" * (start > 0) + text[start:end].strip() + "…" * (end < len(text))


def _cut(text: str, at: int) -> int:
    """The nearest space before `at`, if there is one near."""
    space = max(text.rfind(" ", at - STRIDE + 1, at), text.rfind("\n", at - STRIDE + 1, at))
    return at if space < 0 else space
