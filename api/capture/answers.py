"""Cut what an agent or a model wrote into journal lines."""

import re
from collections.abc import Iterator

from lorelog.engine.conversation import Line, without_harness
from lorelog.engine.flush_answers import says_nothing
from lorelog.projections.parsing import blocks

_TOPIC_CHARS = 80
_BULLET = r"[ \t]*(?:[-*+•]|\d{1,3}[.)])[ \t]+"


def lines_of(text: str) -> list[Line]:
    """One line for each bullet or statement, under the heading or label before it."""
    lines: list[Line] = []
    topic = None
    found = blocks(re.sub(r"\r\n?", "\n", without_harness(text)).replace("\xa0", " "))
    for block in found:
        if block.level and any(not other.level for other in found):
            topic = block.text[:_TOPIC_CHARS]
            continue
        for part in _statements(block.text):
            label = part.strip("*_: ")
            if part.startswith(("```", "~~~")) and lines and lines[-1].text.endswith(":"):
                lines[-1] = Line(f"{lines[-1].text}\n{part}", lines[-1].topic, firsthand=True)
            elif (len(label.split()) <= 3 and part.endswith((":", ":**"))) or (
                part == f"**{label}**" and len(label.split()) <= 3
            ):
                topic = label[:_TOPIC_CHARS]
            elif not (says_nothing(part) or (block.level and len(part.split()) < 3)):
                lines.append(Line(part, topic, firsthand=True))
    return [line for line in lines if not re.fullmatch(r"(?i)(?:sure|here|below|the following)\b.*:", line.text)]


def _statements(text: str) -> Iterator[str]:
    """A block's lines are separate statements unless they are wrapped, nested or code."""
    first, *rest = text.split("\n")
    if "```" in text or "~~~" in text or first.startswith("|"):
        yield text
        return
    statement = re.sub(f"^{_BULLET}", "", first)
    labelled = len(first.split()) <= 3 and first.endswith((":", "**"))
    for before, line in zip([first, *rest], rest, strict=False):
        bullet = re.match(_BULLET, line)
        wrapped = (line[:1].islower() and len(before) >= 30) or (len(before) >= 60 and before[-1] not in ".!?")
        if line.lstrip().startswith("•") or (labelled and bullet) or not (bullet or wrapped or line[:1] in " \t"):
            yield statement.strip()
            statement = line[bullet.end() if bullet else 0 :]
        else:
            statement += f"\n{line}" if bullet else f" {line.strip()}"
    yield statement.strip()
