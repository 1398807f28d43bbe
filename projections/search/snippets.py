"""The part of a long text that shows why it was found."""

from collections.abc import Mapping

from lorelog.projections.search.analysis import terms

WIDTH = 300
STRIDE = WIDTH // 3


def snippet(text: str, weights: Mapping[str, float]) -> str:
    """The stretch of `text` that holds most of the terms' weight, with an ellipsis where it is cut."""
    if len(text) <= WIDTH:
        return text
    cuts = [0, *(_cut(text, at) for at in range(STRIDE, len(text), STRIDE)), len(text)]
    # One letter more, so that no pair of an unspaced script is lost to a cut.
    found = [weights.keys() & terms(text[start : end + 1]) for start, end in zip(cuts, cuts[1:], strict=False)]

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
