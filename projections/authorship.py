"""An item's history across scopes, and who first wrote its words."""

from collections.abc import Mapping, Sequence
from typing import TypeVar

from lorelog.engine.differences import Version
from lorelog.engine.items import MOVED
from lorelog.projections.index import Index

_Name = TypeVar("_Name", bound=str)


def history_of(id: str, indexes: Mapping[_Name, Index]) -> list[tuple[_Name, Version]]:
    """An item's versions with their scopes, ending with the one that decides its state."""
    runs = [[(name, version) for version in index.versions(id)] for name, index in indexes.items()]
    ranked = sorted(filter(None, runs), key=lambda run: (bool(run[-1][1].item), run[-1][1].why != MOVED))
    return [pair for run in ranked for pair in run]


def first_telling(history: Sequence[tuple[_Name, Version]]) -> tuple[_Name, Version]:
    """The version that gave an item its last words. Undoing, moving or filing only puts the same words again."""
    told = [(name, version, (version.item.text, version.item.author)) for name, version in history if version.item]
    same = [(name, version) for name, version, words in told if words == told[-1][2]]
    return min(same, key=lambda pair: pair[1].type == "moved", default=history[0])
