"""What the hosts' hooks say, in one vocabulary, and where each host listens."""

import os
from codecs import BOM_UTF8
from collections.abc import Mapping

import msgspec
from msgspec import UNSET, Struct, UnsetType

from lorelog.engine.errors import InvalidInput

START, PROMPT, TOOL, STOP, END = "start", "prompt", "tool", "stop", "end"
COMPACTING, COMPACTED = "compacting", "compacted"
MAX_BYTES = 64 * 1024 * 1024  # a payload may hold a tool's whole output

_GEMINI_MOMENTS = {
    "BeforeAgent": PROMPT,
    "BeforeTool": None,
    "AfterTool": TOOL,
    "AfterAgent": STOP,
    "PreCompress": COMPACTING,
}
_MOMENTS = _GEMINI_MOMENTS | {
    "SessionStart": START,
    "UserPromptSubmit": PROMPT,
    "PreToolUse": None,  # as BeforeTool, only tells which agent session is about to call us
    "PostToolUse": TOOL,
    "PostToolUseFailure": TOOL,
    "Stop": STOP,
    "PreCompact": COMPACTING,
    "PostCompact": COMPACTED,
    "SessionEnd": END,
}

# The moments at which a hook's output reaches the model. Gemini CLI can lose a prompt to output at the start.
_HEARD = {"claude": (START, PROMPT), "codex": (START, PROMPT), "grok": (TOOL,), "gemini": (PROMPT, TOOL)}
_GEMINI_COMPACTED = b'"text":"Got it. Thanks for the additional context!"'


class _Payload(Struct):
    hook_event_name: str
    session_id: str
    cwd: str | None = None
    transcript_path: str | UnsetType | None = UNSET
    prompt: str | None = None
    model: object = None
    source: str | None = None
    trigger: str | None = None
    reason: str | None = None
    turn_id: object = None
    timestamp: object = None
    agent_id: object = None
    subagent_type: object = msgspec.field(default=None, name="subagentType")
    grok_event: object = msgspec.field(default=None, name="hookEventName")


class Call(Struct, frozen=True):
    """One call of a hook."""

    host: str
    event: str
    moment: str | None
    session: str
    cwd: str
    transcript: str | None
    model: str | None
    prompt: str  # empty unless a person wrote one
    resumed: bool  # a start with a history behind it
    compacted: bool  # the agent has just lost its context to a summary
    cleared: bool  # or to the user

    @property
    def name(self) -> str:
        return f"the {self.event} hook of {self.host}"

    @property
    def heard(self) -> bool:
        return self.moment in _HEARD[self.host]


def parse(stdin: bytes, env: Mapping[str, str]) -> Call | None:
    """The call that a payload describes, or None if it is none of our business."""
    if len(stdin) > MAX_BYTES:
        raise InvalidInput("The hook's input is over the limit of 64 MiB", "That one call was passed over.")
    try:
        payload = _decode(stdin.removeprefix(BOM_UTF8).decode(errors="replace"))
    except (ValueError, RecursionError) as error:
        hint = "`lorelog hook` is for hosts to call. Run `lorelog install` to wire them."
        raise InvalidInput(f"The hook's input is not a host's JSON payload ({error})", hint) from None
    event, host = payload.hook_event_name, _host(payload, env)
    in_subagent = payload.agent_id or payload.subagent_type
    every_turn = event == "PreCompress" and payload.trigger != "manual"
    after_end = event == "Stop" and payload.reason == "shutdown"
    if event not in _MOMENTS or in_subagent or every_turn or after_end:
        return None
    moment = _MOMENTS[event]
    resumed = moment == START and payload.source in ("resume", "load", "fork")
    # Claude Code and Codex follow a compaction with a start, and Claude Code's comes before PostCompact.
    compacted = (moment == START and payload.source == "compact") or (moment == COMPACTED and host == "grok")
    cleared = moment == START and payload.source == "clear"
    throwaway = resumed and host == "gemini"
    transcript = None if throwaway else payload.transcript_path or None
    model = payload.model if isinstance(payload.model, str) else None
    prompt = _typed(payload.prompt or "") if moment == PROMPT else ""
    cwd = payload.cwd or os.getcwd()
    return Call(host, event, moment, payload.session_id, cwd, transcript, model, prompt, resumed, compacted, cleared)


def reply(call: Call, block: str) -> bytes:
    return msgspec.json.encode({"hookSpecificOutput": {"hookEventName": call.event, "additionalContext": block}})


def unannounced_compaction(call: Call, scanned: int) -> tuple[bool, int]:
    """Whether the transcript shows a compaction past an offset, and the next offset. Gemini CLI has no hook for it."""
    if call.host != "gemini" or not call.transcript or not os.path.isfile(call.transcript):
        return False, scanned
    found = False
    with open(call.transcript, "rb") as file:
        file.seek(scanned)
        for line in file:
            found |= _GEMINI_COMPACTED in line and line.startswith(b'{"id"')
        return found, file.tell()


def _decode(text: str) -> _Payload:
    try:
        return msgspec.json.decode(text, type=_Payload)
    except msgspec.DecodeError:
        import json  # which takes the half of an emoji that JavaScript leaves when it cuts a string

        whole = json.dumps(json.loads(text), ensure_ascii=False).encode(errors="replace")
        return msgspec.json.decode(whole, type=_Payload)


def _host(payload: _Payload, env: Mapping[str, str]) -> str:
    """Told by the payload: Grok Build runs Claude Code's hooks, and a nested agent inherits its parent's variables."""
    folder, name = os.path.split(payload.transcript_path or "")
    if payload.grok_event or (env.get("GROK_HOOK_EVENT") and env.get("GROK_SESSION_ID") == payload.session_id):
        return "grok"
    if payload.hook_event_name in _GEMINI_MOMENTS or env.get("GEMINI_SESSION_ID") == payload.session_id:
        return "gemini"
    if payload.timestamp or os.path.basename(folder) == "chats":
        return "gemini"
    if payload.turn_id or name.startswith("rollout-") or payload.transcript_path is None:
        return "codex"
    return "claude"


def _typed(prompt: str) -> str:
    if prompt.startswith("<hook_context>"):
        return prompt.rpartition("</hook_context>")[2]
    return "" if prompt.startswith("<task-notification>") else prompt
