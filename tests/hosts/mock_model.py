"""A model server that speaks each client's protocol, plays a script and keeps every request."""

import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from uuid import uuid4

PORT = 8471
URL = f"http://127.0.0.1:{PORT}"
FULL_CONTEXT = 990_000
ASKS_FOR_SUMMARY = ("<summary>", "<state_snapshot>", "CHECKPOINT COMPACTION")
SUMMARY = "<summary>" + "The earlier turns were small talk and one harmless shell command. " * 10 + "</summary>"


class Turn(NamedTuple):
    text: str = ""
    tool: str | None = None
    arguments: dict | None = None
    tokens: int = 50


def anthropic(turn, key):
    usage = {"input_tokens": turn.tokens, "output_tokens": 1}
    if turn.tool:
        opening = {"type": "tool_use", "id": f"toolu_{key}", "name": turn.tool, "input": {}}
        piece = {"type": "input_json_delta", "partial_json": json.dumps(turn.arguments)}
    else:
        opening, piece = {"type": "text", "text": ""}, {"type": "text_delta", "text": turn.text}
    envelope = {"id": key, "type": "message", "role": "assistant", "model": "scripted", "content": [], "usage": usage}
    return [
        {"type": "message_start", "message": envelope},
        {"type": "content_block_start", "index": 0, "content_block": opening},
        {"type": "content_block_delta", "index": 0, "delta": piece},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "usage": usage, "delta": {"stop_reason": "tool_use" if turn.tool else "end_turn"}},
        {"type": "message_stop"},
    ]


def openai_responses(turn, key):
    if turn.tool:
        *namespace, name = turn.tool.split(".")
        output = {"type": "function_call", "call_id": key, "name": name, "arguments": json.dumps(turn.arguments)}
        output.update(("namespace", each) for each in namespace)
    else:
        said = [{"type": "output_text", "text": turn.text}]
        output = {"type": "message", "id": f"msg_{key}", "role": "assistant", "content": said}
    usage = {"input_tokens": turn.tokens, "output_tokens": 1, "total_tokens": turn.tokens + 1}
    return [
        {"type": "response.created", "response": {"id": key}},
        {"type": "response.output_item.done", "item": output},
        {"type": "response.completed", "response": {"id": key, "usage": usage}},
    ]


def openai_chat(turn, key):
    call = {"index": 0, "id": key, "type": "function"}
    call["function"] = {"name": turn.tool, "arguments": json.dumps(turn.arguments)}
    said, finish = ({"tool_calls": [call]}, "tool_calls") if turn.tool else ({"content": turn.text}, "stop")
    chunk = {"id": key, "object": "chat.completion.chunk", "created": 1, "model": "scripted"}
    chunk["choices"] = [{"index": 0, "delta": {"role": "assistant", **said}, "finish_reason": finish}]
    chunk["usage"] = {"prompt_tokens": turn.tokens, "completion_tokens": 1, "total_tokens": turn.tokens + 1}
    return [chunk, "[DONE]"]


def google(turn, key):
    said = {"functionCall": {"name": turn.tool, "args": turn.arguments}} if turn.tool else {"text": turn.text}
    candidate = {"finishReason": "STOP", "content": {"role": "model", "parts": [said]}}
    usage = {"promptTokenCount": turn.tokens, "candidatesTokenCount": 1, "totalTokenCount": turn.tokens + 1}
    return [{"candidates": [candidate], "usageMetadata": usage}]


PROTOCOLS = {
    "messages": anthropic,
    "responses": openai_responses,
    "completions": openai_chat,
    "streamGenerateContent": google,
    "generateContent": google,
}


class MockModel(ThreadingHTTPServer):
    """Makes the tool `calls` in order, then says `answer`. If `full`, it claims a full context until compacted."""

    def __init__(self, calls, answer, full):
        super().__init__(("127.0.0.1", PORT), Exchange)
        self.calls, self.answer, self.full, self.requests = list(calls), answer, full, []

    def next_turn(self, request):
        history = request.get("messages") or request.get("input") or request["contents"]
        if any(words in json.dumps(history[-1]) for words in ASKS_FOR_SUMMARY):
            kind, turn, self.full = "compaction", Turn(SUMMARY), False
        elif len(json.dumps(request.get("tools", ""))) < 2000:  # a title or the like, not the agent at work
            kind, turn = "aside", Turn("A title")
        else:
            kind, turn = "turn", Turn("", *self.calls.pop(0)) if self.calls else Turn(self.answer)
        self.requests.append({"kind": kind, "text": json.dumps(request, ensure_ascii=False)})
        return turn._replace(tokens=FULL_CONTEXT) if self.full else turn


class Exchange(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"] or 0)) or "{}")
        method = self.path.partition("?")[0].replace(":", "/").rpartition("/")[2]
        if method not in PROTOCOLS:
            return self.send("application/json", json.dumps({"input_tokens": 50, "totalTokens": 50}))
        events = PROTOCOLS[method](self.server.next_turn(request), uuid4().hex[:12])
        if method == "generateContent":
            return self.send("application/json", json.dumps(events[0]))
        return self.send("text/event-stream", "".join(map(server_sent, events)))

    def send(self, content_type, text):
        body = text.encode()
        self.send_response(200)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def server_sent(event):
    if isinstance(event, str):
        return f"data: {event}\n\n"
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"
