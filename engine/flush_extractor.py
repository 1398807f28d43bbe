"""Quote the lasting statements of a conversation, with no model. In doubt it says nothing."""

import re
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from lorelog.engine import flush_cues as cues
from lorelog.engine.conversation import ASSISTANT, DECISIONS, FIXES, USER, Line, Turn
from lorelog.engine.flush_quoting import abridged, quoted

_SPARE_CHARS = 30_000  # of each speaker's lines, beyond the room: much of the latest may be known already
_BATCH_CHARS = 8_000_000

# A user's turn with the answers to it, and the user's next, which may pass a verdict on them.
Exchange = tuple[list[Turn], Turn | None]


def extract(turns: Iterable[Turn], room: int) -> list[Line]:
    """The lines worth keeping, in the order in which they were said. If they far exceed the `room`, the latest."""
    lines: list[Line] = []
    for batch in _batches(turns):
        lines = _latest(lines, batch, room + _SPARE_CHARS)
    return lines


def _batches(turns: Iterable[Turn]) -> Iterator[list[Exchange]]:
    batch: list[Exchange] = []
    said: list[Turn] = []
    size = 0
    for turn in turns:
        if turn.role == USER:
            batch.append((said, turn))
            said = []
        said.append(turn := abridged(turn))
        if (size := size + len(turn.text) + 200) > _BATCH_CHARS:
            yield batch
            batch, size = [], 0
    yield [*batch, (said, None)]


def _latest(earlier: list[Line], batch: list[Exchange], enough: int) -> list[Line]:
    """Reads backwards, and each speaker's turns only until there are `enough` characters of theirs."""
    wanted = {USER: enough, ASSISTANT: enough}

    def newest_first() -> Iterator[Line]:
        for said, reply in reversed(batch):
            lines = [line for turn in said if wanted[turn.role] > 0 for line in quoted(turn)]
            if said and reply and reply.number != said[-1].number + 1:  # a "yes" may answer what is off the record
                lines = [line for line in lines if line.topic != cues.PROPOSAL]
            yield from reversed([*after_verdict(lines, reply)])
        yield from reversed(earlier)

    kept: dict[tuple[str, str], Line] = {}
    for line in newest_first():
        if wanted[role := USER if line.firsthand else ASSISTANT] > 0:
            last = kept.setdefault((role, line.text), line)
            if last is line:
                wanted[role] -= len(line.text)
            else:  # it stands where it was said last, and points to where it was said first too
                kept[role, line.text] = replace(last, turns=tuple(sorted({line.turns[0], last.turns[-1]})))
    return [*reversed(kept.values())]


def after_verdict(exchange: list[Line], reply: Turn | None) -> Iterator[Line]:
    """The lines of one exchange that stand once the user has replied."""
    opening = reply.text[:160].replace("’", "'") if reply else ""
    said_last = next((line for line in reversed(exchange) if line.firsthand), None)
    for line in exchange:
        if line.topic == cues.PROPOSAL:
            if reply and re.match(cues.AGREES, opening):
                yield Line(line.text, DECISIONS, (*line.turns, reply.number), at=reply.at)
        elif not (
            (line is said_last and re.search(cues.TAKES_BACK, opening))
            or (line.topic == FIXES and re.search(cues.STILL_BROKEN, opening))
        ):
            yield line
