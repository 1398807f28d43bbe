"""When a newer text corrects an older one: it says the same of the same thing, but for one value."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

from lorelog.engine.dream import vocabulary
from lorelog.engine.dream.claims import claim, opposed
from lorelog.engine.dream.sentences import Sentence, Word, is_number, sentences, stems

CHANGING = stems(vocabulary.CHANGING)
_BETWEEN_FACTS = stems("and because since")
_MOST_FACTS, _MOST_CHARS = 20, 2000
_SCOPING = stems(vocabulary.SCOPING)


def corrected(text: str, newer: Iterable[str]) -> str:
    """The text with the values that newer texts give in place of its own."""
    for other in newer:
        for old, new in list(corrections(text, other)):
            changed, count = re.subn(rf"(?<!\w){re.escape(old.shown)}(?!\w)", new.shown.replace("\\", r"\\"), text)
            text = changed if count == 1 else text
    return text


def corrections(text: str, other: str) -> Iterator[tuple[Word, Word]]:
    """Each value of the text to which the other gives a rival, and that rival."""
    rivals = [tuple(word for word in fact if not word.denied) for fact in facts(other)]
    for fact in facts(text):
        for rival in rivals:
            if pair := _correction(fact, rival):
                yield pair
                break


def at_odds(one: str, other: str) -> bool:
    """Whether two texts give one thing different values, or one denies the other."""
    first, second = claim(one), claim(other)
    if first.names == second.names:
        return bool(opposed(first, second))
    return not first.names.isdisjoint(second.names) and any(chain(corrections(one, other), corrections(other, one)))


def facts(text: str) -> list[Sentence]:
    """The parts that can each have a value. A document has too many to correct, and gives none."""
    found: list[Sentence] = []
    for sentence in sentences(text):
        cuts = [n for n, word in enumerate(sentence) if word.key in _BETWEEN_FACTS]
        found += [sentence[start + 1 : end] for start, end in zip([-1, *cuts], [*cuts, None], strict=True)]
    return found if len(found) <= _MOST_FACTS and len(text) <= _MOST_CHARS else []


def value_at(fact: Sentence) -> int | None:
    """Where its value stands: a number that ends it but for a unit or a scope, or else its last name."""
    names = [n for n, word in enumerate(fact) if word.name]
    for n in reversed([n for n in names if is_number(fact[n].key)]):
        rest = [word for word in fact[n + 1 :] if word.key != ","]
        rest = rest[1:] if rest and rest[0].name else rest
        if not any(word.name for word in rest) or rest[0].key in _SCOPING:
            return n
    return names[-1] if names else None


def frame(fact: Sentence) -> frozenset[str]:
    """What its value is the value of: equal for facts of which one may correct the other."""
    fact = tuple(word for word in fact if not word.denied)
    keys, at = [word.key for word in fact], value_at(fact)
    values = [] if at is None else [keys[at]]
    if "from" in keys and "to" in keys[keys.index("from") :]:
        values.append(keys[keys.index("to", keys.index("from")) - 1])
    return frozenset([word.key for word in fact if word.name]).difference(CHANGING, values)


def _correction(old: Sentence, new: Sentence) -> tuple[Word, Word] | None:
    before, after = ({word.key for word in fact if word.name} for fact in (old, new))
    if len(before) < 2 or len(before - after) > 1 or any(word.denied for word in old):
        return None
    if (was_at := value_at(old)) is None or (is_at := value_at(new)) is None:
        return None
    was, now = old[was_at], new[is_at]
    if was.key in after and not {"from", was.key} <= {word.key for word in new[:is_at]}:
        return None
    if not before - {was.key} <= after or after - before - CHANGING != {now.key}:
        return None
    if is_number(was.key) or is_number(now.key):
        return (was, now) if is_number(was.key) and is_number(now.key) else None
    lead = old[was_at - 1].key
    return (was, now) if lead not in _SCOPING and (lead == new[is_at - 1].key or after & CHANGING - before) else None
