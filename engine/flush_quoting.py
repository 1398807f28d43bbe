"""The sentences of one turn that state something lasting, each with what it needs to be understood."""

import re
from collections.abc import Callable, Iterator
from functools import cache, lru_cache

from msgspec.structs import replace

from lorelog.engine import flush_cues as cues
from lorelog.engine.conversation import ASSISTANT, FINDINGS, FIXES, USER, Line, Turn
from lorelog.engine.secrets import mask

_TURN_CHARS = 20_000  # the middle of a longer turn is pasted or generated matter
_SENTENCE_CHARS, _LINE_CHARS = 450, 700

_WORDS = bytes(byte | 32 if chr(byte).isalpha() and byte < 128 else 32 for byte in range(256))
_RULES = {
    role: [
        (topic, frozenset(words.encode().split()), rule) for roles, topic, words, rule in cues.RULES if role in roles
    ]
    for role in (USER, ASSISTANT)
}
_LEAD_WORDS = b"conventions rules decisions gotchas quirks scratch ignore disregard".split()
_CUES = {role: frozenset(_LEAD_WORDS).union(*(words for _, words, _ in rules)) for role, rules in _RULES.items()}
_EMPTY = frozenset(cues.EMPTY.split())
_FENCES = ("```", "~~~", '"""')
_BULLET = r"(?:[-*+•]|\d{1,2}[.)]) +"
_WRAP = r"\n(?<=[^\n]{50}[\w,]\n) *(?=[a-z]+ )"
_NOT_PROSE = (
    r"[>|$#/{}<\[@+]|\d\d[\d:/-]{3}|(?:ERROR|WARN(?:ING)?|INFO|DEBUG|FATAL|FAILED|TODO)\b"
    r"|\w*(?:Error|Exception|error|[Ww]arning|fatal|hint)\b\S*:|npm (?:ERR|WARN)|E  |at \S+ \("
)
_SENTENCE = (
    r"(?:[^`\"“.!?]++|`[^`]*+`|\"[^\"]*+\"|“[^”]*+”|[`\"“]|[.!?](?![*)]*(?: |$))|(?<=\be\.g|\bi\.e|\betc"
    r"| \bvs)\.)*+[.!?]*[*)]*"
)

_pattern: Callable[[str], re.Pattern[str]] = cache(re.compile)  # each is compiled only if some sentence calls for it


def quoted(turn: Turn) -> list[Line]:
    """The turn's lasting statements, with their secrets masked."""
    if _CUES[turn.role].isdisjoint(_words(turn.text)) or not (lines := _lines(turn.text, turn)):
        return []
    masked, kinds = mask(turn.text)  # as a whole, since a secret may not be known by the part that is quoted
    return _lines(masked, turn) if kinds else lines


def abridged(turn: Turn) -> Turn:
    """The two ends of a long turn, and of its middle the lines that open or close what is not the speaker's prose."""
    if len(text := turn.text) <= _TURN_CHARS:
        return turn
    head, middle, tail = text[: _TURN_CHARS // 2], text[_TURN_CHARS // 2 : -_TURN_CHARS // 2], text[-_TURN_CHARS // 2 :]
    head, _, start = head.rpartition("\n") if "\n" in head else head.rpartition(". ")
    end, _, tail = tail.partition("\n")
    marks = [
        line[:300]
        for line in map(str.strip, (start + middle + end).split("\n"))
        if line.startswith(_FENCES) or (line.endswith(":") and _pattern(cues.PASTES).search(line[:300]))
    ]
    return replace(turn, text="\n\n".join([head, *marks, tail]))


def _words(text: str) -> list[bytes]:
    return text.encode(errors="replace").translate(_WORDS).split()


def _lines(text: str, turn: Turn) -> list[Line]:
    lines, firsthand = list[Line](), turn.role == USER
    for paragraph, lead in _paragraphs(text, turn.role):
        if not lead and _CUES[turn.role].isdisjoint(_words(paragraph)):
            continue
        sentences = [found.strip() for found in _pattern(_SENTENCE).findall(paragraph) if found]
        done = 0
        for n, sentence in enumerate(sentences):
            if lines and turn.role == USER and _pattern(cues.TAKES_BACK).search(sentence):
                lines.pop()
            topic = _topic(sentence, turn.role, None if n else lead) if n >= done else None
            if topic == FINDINGS and turn.role == USER and _pattern(cues.COMPLAINT).search(text):
                continue  # a fault to be mended, and no fact to keep
            if topic and (span := _span(sentences, n, done, topic, turn.role)):
                done = span.stop
                lines.append(Line(_opened(" ".join(sentences[span])), topic, (turn.number,), firsthand, turn.at))
    return _with_fixes_joined(lines)


def _paragraphs(text: str, role: str) -> Iterator[tuple[str, str | None]]:
    """Each paragraph or bullet of the speaker's own prose, and the topic that a lead-in gives it."""
    lead, fenced = None, False
    for raw in _pattern(_WRAP).sub(" ", text.replace("\xa0", " ")).split("\n"):
        line = raw.strip()
        if line.startswith(_FENCES):
            fenced = not fenced
        if fenced or not line:
            continue
        bullet = _pattern(_BULLET).match(line)
        line = line[bullet.end() :] if bullet else line
        if role == USER and ":" in line and (paste := _pattern(cues.PASTES).search(line[:300])):
            yield line[: paste.start()].rpartition(". ")[0], None
            return
        if line.endswith((":", "**")) or line.startswith("##"):
            label = line[-100:].lower().strip("#*: ")
            lead = next((topic for who, topic, rule in cues.LEADS if who == role and re.search(rule, label)), None)
            if lead or line.startswith(("#", "**")):
                continue
        if (bullet or not raw.startswith(("    ", "\t"))) and not (
            line.endswith((";", "{")) or _pattern(_NOT_PROSE).match(line)
        ):
            yield line, lead if bullet or lead == FIXES else None
        lead = lead if bullet else None


@lru_cache(4096)
def _topic(sentence: str, role: str, lead: str | None = None) -> str | None:
    words = _CUES[role].intersection(_words(sentence))
    if len(sentence) > _SENTENCE_CHARS or not (lead or words):
        return None
    plain = _plain(sentence)
    rules = _RULES[role]
    fits = (topic for topic, cue, rule in rules if not cue.isdisjoint(words) and _pattern(rule).search(plain))
    topic = next(fits, lead)
    if topic is None or (plain.endswith("?") and not _pattern(cues.FOR_GOOD).match(plain)):
        return None
    # A firm rule may have a tentative reason, but a cause must be certain.
    claimed = plain if topic == FIXES else _pattern(cues.REASON).split(plain)[0] or plain
    return None if _is_passing(claimed, USER if topic == cues.PROPOSAL else role) else topic


def _is_passing(plain: str, role: str) -> bool:
    if _pattern(cues.FOR_GOOD).match(plain):
        return False
    if plain.rstrip(")").endswith(("?", ":", "...", "…")) or _pattern(cues.PASSING).search(plain):
        return True
    return role == ASSISTANT and bool(_pattern(cues.PLANNING).search(plain))


def _span(sentences: list[str], n: int, earliest: int, topic: str, role: str) -> slice | None:
    """The sentence with those around it that it needs: what "it" is, the reason for a rule, the cure for a cause."""
    start, stop, plain = n, n + 1, _plain(sentences[n])
    before = sentences[n - 1] if n > earliest else ""
    follows = _substance(before) >= 2 and not _is_passing(_plain(before), role)
    if _leans_back(plain):
        if not (follows and _substance(plain)):
            return None
        start -= 1
    elif _substance(sentences[n]) < (2 if topic in (FIXES, FINDINGS) else 1):
        return None
    elif follows and topic == FIXES and _pattern(cues.CURES).search(plain):
        start -= 1
    for following in sentences[stop : stop + 2]:
        plain = _plain(following)
        mends = topic == FIXES and (_pattern(cues.MENDS).match(plain) or _topic(following, role) == FIXES)
        explains = _pattern(cues.EXPLAINS).match(plain) and (role != USER or not _stands_alone(following, plain))
        fits = sum(map(len, sentences[start : stop + 1])) < _LINE_CHARS
        if not ((mends or explains) and fits and _substance(following)) or _is_passing(plain, role):
            break
        stop += 1
    return slice(start, stop)


def _stands_alone(sentence: str, plain: str) -> bool:
    return plain.startswith(("never", "do", "we don't")) and not _leans_back(plain) and bool(_topic(sentence, USER))


def _leans_back(plain: str) -> bool:
    """Whether a sentence cannot be understood without the one before it."""
    points = re.search(r"\b(?:it|them)\b|\bth(?:at|is|ose)\b(?! \w{4})", plain)
    return bool(
        _pattern(cues.LEANS_BACK).match(plain)
        or (points and _substance(plain[: points.start()]) < 2 and _substance(plain) < 4)
    )


def _with_fixes_joined(lines: list[Line]) -> list[Line]:
    """A cause and its cure are one fact, also where a reply gives each a paragraph."""
    joined: list[Line] = []
    for line in lines:
        last = joined[-1] if joined else line
        cures = last is not line and last.topic == line.topic == FIXES and _pattern(cues.MENDS).match(_plain(line.text))
        if cures and len(last.text) + len(line.text) < _LINE_CHARS:
            joined[-1] = replace(line, text=f"{last.text} {line.text}")
        else:
            joined.append(line)
    return joined


def _opened(sentence: str) -> str:
    """Without "OK, so" and its like."""
    opener = _pattern(cues.OPENER).match(sentence)
    return sentence[opener.end() :] if opener else sentence


@lru_cache(256)
def _plain(sentence: str) -> str:
    """As the cues see it: what is quoted or is code is not the speaker's own statement."""
    plain = _opened(sentence).lower().replace("’", "'").replace("**", "")
    return _pattern(r"`[^`]*`|\"[^\"]*\"|“[^”]*”|'(?<!\w')[^']*'(?!\w)").sub("`code`", plain)


@lru_cache(256)
def _substance(sentence: str) -> int:
    return len(set(re.findall(r"\w+", _opened(sentence).lower())) - _EMPTY)
