"""What memory no longer holds, and how to tell that new words bring it back."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from lorelog.engine.dream.claims import claim, gist, wording
from lorelog.engine.dream.corrections import corrections, facts, value_at
from lorelog.engine.events import NOTES, REVIEW
from lorelog.engine.items import Item

_SAME_FACT = 0.75  # of the shorter text's names


class Retired(NamedTuple):
    """The earlier words of a note, when they gave way, and the id of the note that they gave way to."""

    text: str
    until: datetime
    heir: str


class Past:
    """`purged` has ids, since no text is left."""

    def __init__(
        self, forgotten: Sequence[Item] = (), retired: Sequence[Retired] = (), purged: Collection[str] = ()
    ) -> None:
        self.rejected = [item for item in forgotten if item.page == REVIEW]
        self.purged = purged
        self._forgotten = [item for item in forgotten if item.page != REVIEW]
        self._retired = retired

    def revived_by(self, text: str) -> set[str]:
        """The forgotten texts that this one says again. To give one of them another value is not to say it."""
        names = claim(text).names
        return {
            old
            for old in self._candidates(names)
            if (shared := len(names & self._names[old])) >= _SAME_FACT * min(len(names), len(self._names[old]))
            and (shared > 1 or names == self._names[old])
            and not any(was.key not in names for was, _ in corrections(old, text))
        } | (self._wordings & {wording(text)})

    def echoed_by(self, text: str, still_known: Callable[[str], bool]) -> set[str]:
        """A loose paraphrase gives itself away by the value of a forgotten note, which no live note has."""
        return {name for name in claim(text).names & self._values if not still_known(name)}

    def replaced_since(self, text: str, at: datetime) -> bool:
        """Whether a note once said this, and gave way to other words after `at`."""
        old = self._last_retired.get(gist(text))
        return old is not None and old.until >= at

    def heir_of(self, text: str) -> str:
        old = self._last_retired.get(gist(text))
        return old.heir if old else ""

    def _candidates(self, names: frozenset[str]) -> set[str]:
        """Texts that overlap so much share one of the shorter one's rarest names."""
        longer = (self._by_name.get(name, ()) for name in self._rarest(names))
        return set().union(*longer, *(self._by_rare_name.get(name, ()) for name in names))

    def _rarest(self, names: frozenset[str]) -> list[str]:
        by_rarity = sorted(names, key=lambda name: len(self._by_name.get(name, ())))
        return by_rarity[: int(len(names) * (1 - _SAME_FACT)) + 1]

    def _index(self, chosen: Callable[[frozenset[str]], Iterable[str]]) -> dict[str, list[str]]:
        texts = defaultdict(list)
        for text, names in self._names.items():
            for name in chosen(names):
                texts[name].append(text)
        return texts

    @cached_property
    def _wordings(self) -> set[str]:
        return {wording(item.text) for item in self._forgotten}

    @cached_property
    def _names(self) -> dict[str, frozenset[str]]:
        return {item.text: claim(item.text).names for item in self._forgotten}

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        return self._index(iter)

    @cached_property
    def _by_rare_name(self) -> dict[str, list[str]]:
        return self._index(self._rarest)

    @cached_property
    def _values(self) -> set[str]:
        firsts = (fact for item in self._forgotten if item.page == NOTES for fact in facts(item.text)[:1])
        return {fact[at].key for fact in firsts if (at := value_at(fact)) is not None}

    @cached_property
    def _last_retired(self) -> dict[object, Retired]:
        return {gist(old.text): old for old in sorted(self._retired, key=lambda old: old.until)}
