"""Why new words may not stand for old ones. Each check gives its reason, or None if it has none."""

from collections.abc import Collection, Sequence
from itertools import combinations

from lorelog.engine.dream import vocabulary
from lorelog.engine.dream.claims import Claim, claim, corrects, is_number, opposed, reordered, rivals, statements
from lorelog.engine.items import Item

MAX_TOPIC_WORDS, MAX_TOPIC_CHARS = 4, 48
MAX_MERGED = 20

_HEADING_WORDS = claim(" ".join([*vocabulary.TOPICS, vocabulary.HEADINGS])).names


def invention(text: str, sources: Sequence[str]) -> str | None:
    """Whether the text says what its sources do not."""
    if not sources:
        return "It cites no source"
    new, old = claim(text), list(map(claim, sources))
    if unknown := new.names.difference(*(source.words for source in old)):
        return f"It has no source for {new.spell(unknown)}"
    if not new.names or len(text) > 1.5 * sum(map(len, sources)) + 40:
        return "It is mostly words that its sources lack"
    for denied in (True, False):
        backed = {
            name for source in old for clause in source.clauses if clause.denied == denied for name in clause.names
        }
        if turned := (new.stance(denied) - backed) & frozenset().union(*(source.names for source in old)):
            return f"It says the opposite of its sources about {new.spell(turned)}"
    if any(reordered(new, source) for source in old):
        return "It changes the order that its source gives"
    return _recombination(new, old)


def _recombination(new: Claim, old: Sequence[Claim]) -> str | None:
    """A clause may shorten one statement and take in others whole. Pieces of several would make a new fact."""
    parts = [part for source in old for part in statements(source)]
    for clause in new.clauses:
        names = frozenset(clause.names) & frozenset().union(*parts)
        rest = names.difference(*(part for part in parts if part <= names))
        if rest and not any(rest <= part and (rest == names or not rivals(names, part)) for part in parts):
            return f"No source says {new.spell(names)} together"
    return None


def loss(text: str, note: Item, cited: Sequence[Item]) -> str | None:
    """Whether the text loses something of a note, other than a value that a newer item corrects."""
    new, old = claim(text), claim(note.text)
    if turned := opposed(new, old):
        return f"It says the opposite of {note.id[:8]} about {old.spell(turned)}"
    newer = [claim(item.text) for item in cited if item.at > note.at and same_subject(item, note)]
    lost = set(old.names - new.words.keys())
    for clause in old.clauses:
        if corrects(new, clause) and any(
            corrects(item, clause) and clause.value not in item.stance(False) for item in newer
        ):
            lost.discard(clause.value)
    if lost:
        return f"It drops {old.spell(lost)} from {note.id[:8]}, and no newer item that it cites corrects that"
    if reordered(new, old) or not old.names:
        return f"It does not say what {note.id[:8]} says"
    return None


def conflict(notes: Sequence[Item]) -> str | None:
    """Whether notes that are to become one give different values or say opposite things."""
    texts = {note.text: note for note in notes}.values()
    if len(texts) > MAX_MERGED:
        return f"It merges over {MAX_MERGED} different notes"
    for one, other in combinations(texts, 2):
        first, second = claim(one.text), claim(other.text)
        if opposed(first, second) or reordered(first, second):
            return f"{one.id[:8]} and {other.id[:8]} say opposite things"
        if rivals(first.names, second.names):
            return f"{one.id[:8]} and {other.id[:8]} give different values"
    return None


def same_subject(one: Item, other: Item) -> bool:
    """Under "Staging" and under "Production", even the same words are two facts."""
    if one.page != other.page or not (one.topic and other.topic):
        return True
    return one.topic.casefold() == other.topic.casefold()


def odd_topic(topic: str | None, texts: Sequence[str], existing: Collection[str | None]) -> str | None:
    """A heading may bring one word of its own to sum up its notes, but must not be a claim."""
    if not topic or topic in existing:
        return None
    heading = claim(topic)
    unknown = heading.names.difference(_HEADING_WORDS, *(claim(text).words for text in texts))
    if len(topic.split()) > MAX_TOPIC_WORDS or len(topic) > MAX_TOPIC_CHARS:
        return "Its topic is too long for a heading"
    if len(unknown) > 1 or any(
        is_number(word) or not word.strip("&/").replace("-", "").isalpha() for word in unknown - {"&", "/"}
    ):
        return f"Its topic has no source for {heading.spell(unknown)}"
    return None
