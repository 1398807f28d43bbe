"""The transcript of each host, read by allow-list: a row counts only if it is known to be a prompt or a reply."""

from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from itertools import groupby
from typing import Any

from msgspec import Raw, Struct, field
from msgspec.structs import replace

from lorelog.engine.conversation import ASSISTANT, USER, Turn

Time = str | float | None
OFF = "off"  # put in place of the time of a row that was written while memory was off


class Part(Struct, gc=False):
    type: str = "text"
    text: str = ""
    thought: bool | str = False


Parts = str | list[Part | str] | None


def _text(parts: Parts) -> str:
    if not isinstance(parts, list):
        return parts or ""
    return "\n".join(part if isinstance(part, str) else part.text for part in parts if _is_text(part))


def _is_text(part: Part | str) -> bool:
    return isinstance(part, str) or (part.type in ("text", "Text", "input_text", "output_text") and not part.thought)


def _turn(role: str, text: str, time: Time, finer: Time = None) -> Turn:
    return Turn(role, text, _time(finer or time), off=time == OFF)


def _time(time: Time) -> datetime | None:
    try:
        if isinstance(time, str):
            at = datetime.fromisoformat(time)
            return at if at.tzinfo else at.astimezone()
        return datetime.fromtimestamp(time / 1000 if time > 1e11 else time, UTC) if time else None
    except (ValueError, OverflowError, OSError):
        return None


class ClaudeMessage(Struct, gc=False):
    content: Parts = None
    model: str | None = None


class ClaudeAttachment(Struct, rename="camel", gc=False):
    type: str = ""
    prompt: Parts = None
    command_mode: str = "prompt"
    is_meta: bool = False


class ClaudeRow(Struct, rename="camel", gc=False):
    type: str
    message: ClaudeMessage | str | None = None
    attachment: ClaudeAttachment | None = None
    timestamp: Time = None
    prompt_source: str | None = None
    tool_use_result: Raw = Raw()
    is_sidechain: bool = False
    is_meta: bool = False
    is_compact_summary: bool = False
    is_api_error_message: bool = False


def claude(rows: Iterator[ClaudeRow]) -> Iterator[Turn]:
    for row in rows:
        if row.is_sidechain or row.is_meta or row.is_compact_summary or row.is_api_error_message:
            continue
        message, extra = row.message, row.attachment
        if row.type in (USER, ASSISTANT) and isinstance(message, ClaudeMessage):
            made_up = row.tool_use_result or row.prompt_source == "system" or message.model == "<synthetic>"
            if not made_up and (text := _text(message.content)):
                yield _turn(row.type, text, row.timestamp)
        elif extra and extra.type == "queued_command" and extra.command_mode == "prompt" and not extra.is_meta:
            yield _turn(USER, _text(extra.prompt), row.timestamp)  # typed while the agent was working


class CodexItem(Struct, gc=False):
    type: str = ""
    content: Parts = None


class CodexPayload(Struct, gc=False):
    type: str = ""
    item: CodexItem | None = None
    message: Parts = None


class CodexRow(Struct, gc=False):
    type: str
    payload: CodexPayload
    timestamp: Time = None


_CODEX_ROLES = {"UserMessage": USER, "AgentMessage": ASSISTANT, "user_message": USER, "agent_message": ASSISTANT}


def codex(rows: Iterator[CodexRow]) -> Iterator[Turn]:
    """Only events are read: the rows that were sent to the model repeat them among harness text."""
    for row in rows:
        if row.type == "event_msg":
            event = row.payload
            done = event.item if event.type == "item_completed" else None
            kind, content = (done.type, done.content) if done else (event.type, event.message)
            if kind in _CODEX_ROLES and content:
                yield _turn(_CODEX_ROLES[kind], _text(content), row.timestamp)


class GrokMeta(Struct, frozen=True, rename="camel", gc=False):
    prompt_index: int | None = None
    host_turn: bool = False
    agent_timestamp_ms: float | None = None


class GrokUpdate(Struct, rename="camel", gc=False):
    session_update: str
    content: Part | list[Raw] | str | None = None
    meta: GrokMeta = field(name="_meta", default=GrokMeta())


class GrokParams(Struct, gc=False):
    update: GrokUpdate
    meta: GrokMeta = field(name="_meta", default=GrokMeta())


class GrokRow(Struct, gc=False):
    params: GrokParams
    timestamp: Time = None


def grok(rows: Iterator[GrokRow]) -> Iterator[Turn]:
    """A message is a run of chunks."""
    for (role, _), run in groupby(rows, _grok_speaker):
        if role:
            chunks = list(run)
            parts = (chunk.params.update.content for chunk in chunks)
            text = "".join(part.text for part in parts if isinstance(part, Part) and _is_text(part))
            time = OFF if any(chunk.timestamp == OFF for chunk in chunks) else chunks[0].timestamp
            yield _turn(role, text, time, chunks[0].params.meta.agent_timestamp_ms)


def _grok_speaker(row: GrokRow) -> tuple[str | None, int | None]:
    update = row.params.update
    if update.session_update == "user_message_chunk" and not update.meta.host_turn:
        return (None if update.meta.prompt_index is None else USER), update.meta.prompt_index
    return (ASSISTANT if update.session_update == "agent_message_chunk" else None), None


class GeminiRow(Struct, rename="camel", gc=False):
    id: str | None = None
    type: str = ""
    timestamp: Time = None
    content: Parts = None
    display_content: Parts = None  # what was typed, without the files that it names
    patch: Raw = field(name="$patch", default=Raw())


_GEMINI_ROLES = {"user": USER, "gemini": ASSISTANT}
_GEMINI_COMPACTED = "Got it. Thanks for the additional context!"


def gemini(rows: Iterator[GeminiRow]) -> Iterator[Turn]:
    """Compaction writes a summary as the user's, a fixed reply, copies of recent turns and then a patch."""
    held: Turn | None = None  # the next row may replace it, or show it to be the summary
    held_id, copying = None, False
    seen: set[str | None] = set()
    for row in rows:
        copying = copying and not row.patch
        if copying or row.type not in _GEMINI_ROLES:
            continue
        turn = _turn(_GEMINI_ROLES[row.type], _text(row.display_content or row.content), row.timestamp)
        if turn.text == _GEMINI_COMPACTED and isinstance(row.content, list):
            held, copying = None, True
        elif row.id == held_id:
            held = replace(turn, off=turn.off or bool(held and held.off))
        elif row.id not in seen:
            if held:
                yield held
            held, held_id = turn, row.id
            seen.add(row.id)
    if held:
        yield held


class PlainRow(Struct, gc=False):
    role: str
    content: Parts = None
    at: Time = None
    timestamp: Time = None


_PLAIN_ROLES = {"user": USER, "human": USER, "assistant": ASSISTANT, "ai": ASSISTANT, "model": ASSISTANT}


def plain(rows: Iterator[PlainRow]) -> Iterator[Turn]:
    for row in rows:
        if role := _PLAIN_ROLES.get(row.role.strip().lower()):
            yield _turn(role, _text(row.content), row.timestamp, row.at)


class Format(Struct, frozen=True):
    """How to read one file, and what its first rows say of it."""

    row: type
    turns: Callable[[Iterator[Any]], Iterator[Turn]]
    host: str | None = None
    session: object = None
    subagent: bool = False


def format_of(row: object) -> Format | None:
    """The format that a row near the top of a file gives away."""
    match row:
        case {"type": "session_meta", "payload": dict(meta)}:
            return Format(CodexRow, codex, "codex", meta.get("id"), "subagent" in str(meta.get("source")))
        case {"type": str(), "payload": dict()}:
            return Format(CodexRow, codex, "codex")
        case {"params": {"update": dict(), **params}}:
            return Format(GrokRow, grok, "grok", params.get("sessionId"))
        case {"projectHash": _, "sessionId": session, **header} if "messages" not in header:
            return Format(GeminiRow, gemini, "gemini", session, header.get("kind") == "subagent")
        case {"role": str(), "content": _}:
            return Format(PlainRow, plain)
        case {"type": "user" | "assistant", "message": dict(), **rest}:
            return Format(ClaudeRow, claude, "claude", rest.get("sessionId"), rest.get("isSidechain") is True)
        case {"type": str(), "sessionId": session}:
            return Format(ClaudeRow, claude, "claude", session)
    return None
