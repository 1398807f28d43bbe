"""Why new words may not stand for old ones. Each check gives its reason, or None if it has none."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from itertools import combinations

from lorelog.engine.dream import vocabulary
from lorelog.engine.dream.abridging import QUALIFIERS, abridged
from lorelog.engine.dream.claims import claim, opposed, reordered, rivals, wording
from lorelog.engine.dream.sentences import Sentence, Word, agree, joints, reason_at, sentences, statements, stems, terms
from lorelog.engine.items import Item

MAX_TOPIC_WORDS, MAX_TOPIC_CHARS = 4, 48
_OWN_WORDS = 3
MAX_MERGED = 20
MAX_NEW_CHARS = 2000
_LONGEST_SUBJECT, _LONGEST_RUN, _OPEN_STARTS = 3, 100, 2

_HEADING_WORDS = stems(" ".join([*vocabulary.TOPICS, vocabulary.HEADINGS]).lower())
_CODE = re.compile(r"`+([^`]+)`+")


def invention(text: str, sources: Sequence[str]) -> str | None:
    """Whether the text says anything but statements of its sources, whole or safely abridged."""
    if not sources:
        return "It cites no source"
    if wording(text) in map(wording, sources):
        return None
    if len(text) > MAX_NEW_CHARS:
        return f"It rewords over {MAX_NEW_CHARS:,} characters"
    known = [sentence for source in sources for sentence in sentences(source)]
    if unknown := _names(*sentences(text)).difference(*(claim(source).words for source in sources)):
        return f"It has no source for {claim(text).spell(unknown)}"
    if not sentences(text) or len(text) > 1.5 * sum(map(len, sources)) + 40:
        return "It is mostly words that its sources lack"
    if altered := next((code for code in _CODE.findall(text) if not any(code in old for old in sources)), None):
        return f"It has no source for “{altered[:60]}”"
    quotable = list(dict.fromkeys(statement for sentence in known for statement in statements(sentence)))
    by_names = defaultdict(list)
    for old in quotable:
        by_names[frozenset(_names(old))].append(old)
    unquoted = (new for new in sentences(text) if not (_is_quoted(new, by_names) or _is_abridged(new, quotable)))
    return next((_misquote(new, quotable, text) for new in unquoted), None)


def _is_abridged(new: Sentence, quotable: Sequence[Sentence]) -> bool:
    kept = _names(new)
    return any(kept < _names(old) and agree(new, abridged(old, kept) or ()) for old in quotable)


def _is_quoted(new: Sentence, by_names: Mapping[frozenset[str], Sequence[Sentence]]) -> bool:
    """Whether it is one statement, or several in a row. A later one may leave out the subject of the first."""
    subjects = [new[: n + 1] for n, word in enumerate(new) if word.name][:_LONGEST_SUBJECT]
    starts = [0]
    for end in joints(new):
        recent = starts[1:][-_OPEN_STARTS:]
        runs = [new[start:end] for start in (0, *recent)]
        runs += [subject + new[start + 1 : end] for start in recent for subject in subjects]
        runs = [run for run in runs if len(run) <= _LONGEST_RUN or end == len(new)]
        if any(agree(run, old) for run in runs for old in by_names.get(frozenset(_names(run)), ())):
            starts.append(end)
    return starts[-1] == len(new)


def _misquote(new: Sentence, quotable: Sequence[Sentence], text: str) -> str:
    """How a sentence differs from the statement that is most like it."""
    mine = _names(new)
    old = max(quotable, key=lambda old: (len(mine & _names(old)), -len(old)), default=())
    if turned := opposed(claim(text), claim(" ".join(word.shown for word in old))) & mine:
        return f"It says the opposite of its source about {_spell(new, turned)}"
    if not mine or mine - _names(old):
        return f"No source says {_spell(new, mine or {word.key for word in new})} together"
    if left_out := _names(old) - mine:
        return f"It leaves {_spell(old, left_out)} out of what its source says"
    return "It puts the words of its source together in another way"


def loss(text: str, old: str, id: str) -> str | None:
    """Whether the text no longer says all that the `old` words of a note do."""
    if wording(text) == wording(old):
        return None
    if max(len(text), len(old)) > MAX_NEW_CHARS:
        return f"It is too long to compare with {id[:8]}"
    if turned := opposed(claim(text), claim(old)):
        return f"It says the opposite of {id[:8]} about {claim(old).spell(turned)}"
    if lost := _names(*sentences(old)) - claim(text).words.keys():
        return f"It drops {claim(old).spell(lost)} from {id[:8]}, and no newer item that it cites corrects that"
    kept = all(any(_contains(new, sentence) for new in sentences(text)) for sentence in sentences(old))
    if not (kept and sentences(old)) or any(code not in text for code in _CODE.findall(old)):
        return f"It does not say what {id[:8]} says"
    return None


def _contains(new: Sentence, old: Sentence) -> bool:
    """Whether a sentence says the old one, perhaps with more around it that does not take it back."""
    if not terms(old) or (_names(new) - _names(old)) & QUALIFIERS:
        return False
    if any(agree(old, run) or agree(run, old) for run in statements(new)):
        return True
    if (cause := reason_at(old)) and all(word.key != old[cause].key for word in new):
        return False
    mine, theirs = terms(new), terms(old)
    subject = next((n for n, (one, other) in enumerate(zip(mine, theirs, strict=False)) if one != other), 0)
    return any(mine[n : n + len(part)] == part for part in (theirs, theirs[subject:]) for n in range(len(mine)))


def conflict(items: Sequence[Item]) -> str | None:
    """Whether items that are to become one note give different values, say opposite things or have no link."""
    distinct = {wording(item.text): item for item in items}.values()
    if len(distinct) > MAX_MERGED:
        return f"It merges over {MAX_MERGED} different items"
    for one, other in combinations(distinct, 2):
        first, second, both = claim(one.text), claim(other.text), f"{one.id[:8]} and {other.id[:8]}"
        qualified = (first.words.keys() ^ second.words.keys()) & QUALIFIERS
        if opposed(first, second) or reordered(first, second) or (qualified and first.names == second.names):
            return f"{both} say opposite things"
        if rivals(first, second):
            return f"{both} give different values"
        if not first.names & second.names:
            return f"{both} are about different things"
    return None


def same_subject(one: Item, other: Item) -> bool:
    """Under "Staging" and under "Production", even the same words are two facts."""
    if one.page != other.page or not (one.topic and other.topic):
        return True
    return one.topic.casefold() == other.topic.casefold()


def adds_meaning(topic: str | None, texts: Sequence[str]) -> set[str]:
    """The names in a heading that neither its notes have, nor headings usually do."""
    return _names(*sentences(topic or "")).difference(_HEADING_WORDS, *(claim(text).words for text in texts))


def odd_topic(topic: str, texts: Sequence[str], in_use: Collection[str | None]) -> str | None:
    """A heading is read with its notes. It may sum them up in a few plain words, but must not be a claim."""
    heading, theirs = claim(topic), {key for text in texts for key in claim(text).words}
    odd = heading.words.keys() & QUALIFIERS - theirs - _HEADING_WORDS
    if topic not in in_use:
        if len(topic.split()) > MAX_TOPIC_WORDS or len(topic) > MAX_TOPIC_CHARS:
            return "Its topic is too long for a heading"
        own = adds_meaning(topic, texts)
        odd |= own if len(own) > _OWN_WORDS else {key for key in own if re.search(r"[\d_]|[^\w&/-]", key)}
    return f"Its topic has no source for {heading.spell(odd)}" if odd else None


def _names(*runs: Sequence[Word]) -> set[str]:
    return {word.key for words in runs for word in words if word.name}


def _spell(words: Sequence[Word], keys: Collection[str]) -> str:
    return ", ".join([*dict.fromkeys(f"“{word.shown[:60]}”" for word in words if word.key in keys)][:4])
