"""The turns of a conversation, and what in them was really said."""

import re
from datetime import datetime

from msgspec import Struct

USER, ASSISTANT = "user", "assistant"

# The topics of journal entries.
SUMMARY = "Session summary"
DECISIONS, CONVENTIONS, FIXES, FINDINGS = "Decisions", "Conventions", "Fixes", "Findings"

# Elements that we, a host or an editor put into a turn.
_HARNESS = (
    r"<(/?)(lorelog-memory|system[-_]reminder|(?:hook|session|loaded|environment|background|untrusted)_context"
    r"|user_(?:info|instructions|shell_command)|project_layout|git_status|fork-context|agent-memory|state_snapshot"
    r"|(?:task-|subagent_)notification|teammate-message|turn_aborted|user-prompt-submit-hook|persisted-output"
    r"|ide_(?:opened_file|selection|diagnostics)|command-(?:name|message|args)|local-command-(?:caveat|std(?:out|err))"
    r"|bash-(?:input|stdout|stderr))(?:\s[^<>]{0,500})?>"
)
_NOT_A_PROMPT = r"/[\w:-]+(?:\s|$)|\[Request interrupted by user|This session is being continued from a previous"


class Turn(Struct, gc=False):
    """One message. `number` counts the messages of both sides from 1, and is what a journal line points to."""

    role: str
    text: str
    at: datetime | None = None
    number: int = 0
    off: bool = False  # it lies in a part of the transcript that is off the record


class Line(Struct, frozen=True, gc=False):
    """What a flush would store. `firsthand` words are the user's or the agent's own, and so no echo of memory."""

    text: str
    topic: str | None = None
    turns: tuple[int, ...] = ()
    firsthand: bool = False
    at: datetime | None = None  # when it was said, if the transcript tells


def spoken(role: str, text: str) -> str:
    """What the speaker wrote: nothing of a slash command, and otherwise the text around any harness elements."""
    if "<" in text:
        text = without_harness(text)
        if role == USER and "<user_query>" in text:
            text = text.partition("<user_query>")[2].partition("</user_query>")[0]
    text = text.strip()
    return "" if role == USER and text.startswith(("/", "[", "This")) and re.match(_NOT_A_PROMPT, text) else text


def without_harness(text: str) -> str:
    spans: list[tuple[int, int]] = []
    opened: dict[str, int] = {}
    for tag in re.finditer(_HARNESS, text):
        if not tag[1]:
            opened[tag[2]] = tag.start()
        elif tag[2] in opened:
            spans.append((opened.pop(tag[2]), tag.end()))
    # An element that opens a line and never closes was cut short by the host. In mid-line it is only spoken of.
    spans += [
        (start, len(text))
        for start in opened.values()
        if text[start - 1 : start] in ("", "\n") and not any(first < start < last for first, last in spans)
    ]
    kept, done = [], 0
    for start, end in sorted(spans):
        kept.append(text[done:start])
        done = max(done, end)
    return "\n".join(filter(None, [*kept, text[done:]]))
