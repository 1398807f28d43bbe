"""The least of an MCP client, so that no client's time counts against a server."""

import json
import subprocess
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from benchmarks.harness import Bed

Call = tuple[str, dict[str, object]]  # a tool's name and its arguments

_CLIENT = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "benchmark", "version": "1"}}


def _line(method: str, params: object, **id: int) -> bytes:
    return json.dumps({"jsonrpc": "2.0", **id, "method": method, "params": params}).encode() + b"\n"


def _request(id: int, call: Call) -> bytes:
    return _line("tools/call", {"name": call[0], "arguments": call[1]}, id=id)


_INITIALIZE, _INITIALIZED = _line("initialize", _CLIENT, id=0), _line("notifications/initialized", {})


def script(*calls: Call) -> bytes:
    """All that a server reads in a life of these calls."""
    return b"".join([_INITIALIZE, _INITIALIZED, *(_request(n, call) for n, call in enumerate(calls, 1))])


@contextmanager
def connected(bed: Bed, command: Sequence[str | Path], env: dict[str, str]) -> Iterator[Callable[[Call], bool]]:
    """A running server, as a function that makes a call and tells whether the answer was a success."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, bufsize=0, cwd=bed.project, env=bed.env | env, **pipes) as server:
        id = 0

        def exchange(request: bytes) -> bool:
            with suppress(BrokenPipeError):  # a server that would not start refuses every call
                server.stdin.write(request)
                for line in server.stdout:
                    if (reply := json.loads(line)).get("id") == id:
                        return _succeeded(reply)
            return False

        def call(call: Call) -> bool:
            nonlocal id
            id += 1
            return exchange(_INITIALIZED * (id == 1) + _request(id, call))

        exchange(_INITIALIZE)
        yield call


def _succeeded(reply: dict) -> bool:
    if "error" in reply or reply["result"].get("isError"):
        return False
    # mempalace tells of some failures only in the text of its answer.
    return not any('"success": false' in part.get("text", "") for part in reply["result"].get("content", []))
