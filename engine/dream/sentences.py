"""A text as sentences of words, and when two of them say the same.

Code cannot tell what is left of a fact once a word is gone: "Redis was a mistake" is not about using Redis. So a
statement is compared whole, and only plain words and a harmless order may differ.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple
from unicodedata import normalize

from Stemmer import Stemmer

from lorelog.engine.dream import vocabulary

_UNSPACED = re.compile("([\u3001\u3002\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uff0c\uff1b])")
_LEAD_IN = re.compile(
    r"\A\W*(?:(?:asked|fix|finding|rule|fact|lesson|gotcha|tip|important|reminder)\W{0,2}:\W{0,2}|today,?|from now on,?"
    r"|(?:it )?turn(?:s|ed) out(?: that)?|(?:we|i|the user|it was) (?:found|learned|said|decided|agreed) that"
    r"|the user(?= prefers| decided| chose)) ",
    re.IGNORECASE,
)
# The sentences of a list, a quotation or a change of mind do not stand alone.
_ONE_PIECE = re.compile(r':\s*(?:\n|1[.)] |- )|the following|["“][^"”]{0,500}\. [^"”]{0,500}["”]')
_SETTLED = r"(?:chosen|decided|agreed|selected|picked|fixed|solved|resolved|caused)\b"  # past, and still true
# Phrases that do not mean what their words do one by one: a word that each has, its pattern, and what it comes to.
_IDIOMS = (
    ("used to", r"(?<!\bis )(?<!\bare )(?<!\bbe )\bused to\b", "formerly"),
    ("rather than", r"rather than", "instead"),
    ("was ", rf"\bwas(?= {_SETTLED})", "is"),
    ("were ", rf"\bwere(?= {_SETTLED})", "are"),
    (" with", r"\b([Ww]e|[Ww]e're|[Ww]e'll|[Ll]et's|decided to) (?:go|going|went) with\b", r"\1 use"),
    (" done ", r"\b(is|are) done(?= (?:with|via|using|through)\b)", r"\1"),
)
_OPENERS, _CLOSERS = "\"'“‘«([*`", "\"'”’»)]*`.,;:!?—、。，；"
_STOPS = {"?": set("?"), ".": set(".;!。；"), ",": set(",:—、，")}
_SHORTENED = ("e.g.", "i.e.", "vs.", "etc.", "approx.")
_CAUSES = ("because", "since", "so")
_LONGEST_PARTED = 100  # words
_FREELY_ORDERED = 3  # names, however they are joined


class Word(NamedTuple):
    """`key` is a word's stem, or an identifier as it is spelled. A `name` is a word that a fact cannot do without."""

    shown: str
    key: str
    name: bool
    denied: bool = False


Sentence = tuple[Word, ...]
Term = tuple[str, str, bool]  # the word that binds a name, the name, and whether it is denied


def stems(words: str) -> frozenset[str]:
    return frozenset(map(_stem, words.split()))


@lru_cache(1 << 16)
def _stem(word: str) -> str:
    # A stemmer is not safe across threads. "Stage" and "product" name no environment, so those two keep their endings.
    return word if word in ("staging", "production") else str(Stemmer("english", 0).stemWord(word))


_FILLER, _DENYING, _LEANING = (set(w.split()) for w in (vocabulary.FILLER, vocabulary.DENYING, vocabulary.LEANING))
_PLAIN, _SOFTENING, _TURNING, _BINDING, _NUMBERS = map(
    stems, (vocabulary.PLAIN, vocabulary.SOFTENING, vocabulary.TURNING, vocabulary.BINDING, vocabulary.NUMBERS)
)
_RETRACTING = stems(vocabulary.RETRACTING)
_HEDGING = _RETRACTING | stems("? if unless maybe perhaps but just")
_VERBS = ("is", "are", "use", "uses", "run", "runs", "need", "needs")
_COMMA, _QUESTION = Word(",", ",", False), Word("?", "?", True)
_NOT, _INSTEAD, _AND = "not", "instead", "and"
_UNPLACED = stems("a an the is are be")


@lru_cache(1 << 16)
def is_number(key: str) -> bool:
    return key in _NUMBERS or any(map(str.isdigit, key))


@lru_cache(4096)
def sentences(text: str) -> tuple[Sentence, ...]:
    if not text.isascii():
        text = _UNSPACED.sub(r" \1 ", normalize("NFC", text).replace("’", "'"))
    text = _LEAD_IN.sub("", text)
    for sign, pattern, meaning in _IDIOMS:
        if sign in text:
            text = re.sub(pattern, meaning, text)
    found: list[list[Word]] = [[]]
    tokens = list(map(_read, text.split()))
    in_code = ended = False
    for word, stop, ticks in tokens:
        if ended:
            if word and word.shown.lower() in _LEANING:
                found[-1].append(_COMMA)
            else:
                found.append([])
        if word:
            found[-1].append(Word("A", "A", True) if word.shown == "A" and found[-1] else word)
        in_code ^= ticks
        ended = stop in (".", "?") and not in_code
        if stop == "?":
            found[-1].append(_QUESTION)
        elif stop and not ended:
            found[-1].append(_COMMA)
    if len(found) > 1 and (_ONE_PIECE.search(text) or any(word and word.key in _RETRACTING for word, _, _ in tokens)):
        found = [[word for words in found for word in (*words, _COMMA)]]
    return tuple(_with_denials(words) for words in found if words)


@lru_cache(1 << 17)
def _read(token: str) -> tuple[Word | None, str, bool]:
    """A token's word, the stop after it, and whether it opens or closes code."""
    if token.isalnum():
        return _word(token), "", False
    body = token.rstrip(_CLOSERS)
    shown, after = body.lstrip(_OPENERS), "" if token.lstrip("(") in _SHORTENED else token[len(body) :]
    if "*." in token[:3] or "/.." in token:  # a pattern of paths
        shown, after = token.strip("`\"'(),"), ""
    stop = next((stop for stop, marks in _STOPS.items() if not marks.isdisjoint(after)), "")
    return None if shown in ("", "-") else _word(shown), stop, token.count("`") % 2 == 1


def _word(shown: str) -> Word:
    lower = shown.lower()
    if lower.endswith("n't") or lower in _DENYING:
        return Word(shown, _NOT, False)
    if lower in _FILLER and (len(shown) == 1 or not shown.isupper() or lower == "ok"):
        return Word(shown, _stem(lower), False)
    if not (bare := lower.removesuffix("'s")).isalpha():
        is_capitalised = shown[0].isalpha() and shown[1:].islower() and shown.replace("-", "").isalnum()
        return Word(shown, lower if is_capitalised else shown, True)
    return Word(shown, key := _stem(bare), key not in _PLAIN and key != _INSTEAD)


def _with_denials(words: list[Word]) -> Sentence:
    """A denial covers its clause and reaches over commas, as in "never use npm, yarn or bower"."""
    if {_NOT, _INSTEAD}.isdisjoint([word.key for word in words]):
        return tuple(words)
    start, denial = 0, None
    for n, word in enumerate([*words, None]):
        following = words[n + 1].key if n + 1 < len(words) else None
        contrast = word is not None and (
            (word.key == _INSTEAD and following not in (",", None)) or (word.shown == _NOT and n and words[n - 1].name)
        )
        if word is None or contrast or word.key in (",", _AND) or word.key in _TURNING:
            if denial is not None:
                _deny(words, start, n, denial)
            start, denial = n, denial if word and word.key not in _TURNING else None
        if word and (contrast or word.key == _NOT):
            if denial is not None and denial >= start:  # twice in one clause, where they may cancel out
                words[n] = word._replace(name=True)
            denial = n
    return tuple(words)


def _deny(words: list[Word], start: int, end: int, denial: int) -> None:
    for n in range(start, end):
        if words[n].key not in _SOFTENING:
            words[n] = words[n]._replace(denied=True)
        elif n > denial:
            words[n] = words[n]._replace(denied=True, name=True)
    if denial >= start and not any(word.name for word in words[start:end]):  # "Use Redis? No."
        words[denial] = words[denial]._replace(name=True)


def terms(words: Sequence[Word]) -> tuple[Term, ...]:
    names = [word for word in words if word.name]
    before = ["", *(word.key if word.key in _BINDING else "" for word in names)]
    return tuple((bond, word.key, word.denied) for bond, word in zip(before, names, strict=False))


def statements(sentence: Sentence) -> Iterator[Sentence]:
    """What may be quoted of a sentence: all of it, what comes before a reason or a further clause, and the reason."""
    yield sentence
    if len(sentence) > _LONGEST_PARTED or any(word.key in _HEDGING for word in sentence):
        return
    for n, word in enumerate(sentence[1:], 1):
        head, tail = sentence[:n], sentence[n + 1 :]
        if word.shown == "because" and not head[-1].denied:
            yield tail
        is_clause = head[-1].key == "," or all(any(each.shown in _VERBS for each in part) for part in (head, tail))
        if word.shown in ("because", "since") or (word.shown in (_AND, "so") and is_clause):
            yield head


def joints(sentence: Sentence) -> list[int]:
    """Where one statement may end and another begin."""
    return [*(n for n, word in enumerate(sentence) if n and word.key in (",", _AND)), len(sentence)]


def agree(new: Sequence[Word], old: Sequence[Word]) -> bool:
    """Whether new words say what the old do, and no more."""
    mine, theirs = terms(new), terms(old)
    if (cut := reason_at(new)) is not None:
        old_cut = reason_at(old)
        if old_cut is None or (new[cut].key == "so") != (old[old_cut].key == "so"):
            return False
        if mine != theirs:
            return agree(new[:cut], old[:old_cut]) and terms(new[cut:]) == terms(old[old_cut:])
    if mine == theirs:
        return bool(mine)
    names = [name for _, name, _ in theirs]
    if sorted(mine) != sorted(theirs) or len(set(names)) < len(names) or sum(map(is_number, names)) > 1:
        return False
    if len(names) > _FREELY_ORDERED and ("," in _skeleton(new) or "," in _skeleton(old)):
        return False
    return reason_at(old) is None and not _swapped(new, old)


def reason_at(words: Sequence[Word]) -> int | None:
    return next((n for n, word in enumerate(words) if word.shown.lower() in _CAUSES), None)


def _skeleton(words: Sequence[Word]) -> list[str]:
    return list(dict.fromkeys("," if word.key == _AND else word.key for word in words if word.key not in _UNPLACED))


def _swapped(new: Sequence[Word], old: Sequence[Word]) -> bool:
    """Whether two words have changed sides around a third, as in "the API uses the worker"."""
    place = {key: n for n, key in enumerate(_skeleton(old))}
    order = [place[key] for key in _skeleton(new) if key in place]
    latest_before, earliest_after = accumulate(order, max), reversed([*accumulate(reversed(order), min)])
    return any(high > n > low for high, n, low in zip(latest_before, order, earliest_after, strict=True))
