"""Post JSON to a model's endpoint, patiently but not for ever."""

import time
from http.client import HTTPException, HTTPResponse
from urllib.parse import urlsplit
from urllib.request import HTTPHandler, HTTPSHandler, OpenerDirector, ProxyHandler, Request

import msgspec

from lorelog.engine.errors import ModelError
from lorelog.engine.secrets import mask

PAUSES = (0.5, 2.0)  # before the second try and the third
MAX_REPLY_BYTES = 64 * 1024 * 1024

_CHECK_URL = "Check `base_url` in config.toml, and that the server is running."


def post_json(url: str, body: object, *, api_key: str | None, timeout: float) -> bytes:
    """The reply's bytes. `timeout` covers all tries, and only 429 and 5xx are tried again."""
    deadline = time.monotonic() + timeout
    server = mask(url)[0]
    try:
        for pause in (*PAUSES, timeout):
            with _send(url, body, api_key, max(deadline - time.monotonic(), 0.01)) as response:
                reply = _read(response, deadline)
            if response.status < 300:
                return reply
            asked = response.headers.get("Retry-After", "")
            pause = max(pause, float(asked)) if asked.isdecimal() else pause
            if (response.status != 429 and response.status < 500) or time.monotonic() + pause >= deadline:
                break
            time.sleep(pause)
    except (OSError, HTTPException, ValueError) as error:
        cause = getattr(error, "reason", error)
        if isinstance(cause, TimeoutError):
            raise ModelError(
                f"{server} did not answer in {timeout:g} s", "Try again, or raise `timeout_secs`."
            ) from None
        raise ModelError(f"Cannot reach {server}: {_excerpt(str(cause), api_key)}", _CHECK_URL) from None
    said = _excerpt(reply.decode(errors="replace"), api_key)
    raise ModelError(f"{server} answered {response.status} {said}".rstrip(), _hint(response.status))


def _send(url: str, body: object, api_key: str | None, timeout: float) -> HTTPResponse:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or parts.username:
        raise ValueError("the address must start with http:// or https:// and hold no password")
    headers = {"Content-Type": "application/json", "User-Agent": "lorelog"}
    if api_key:
        headers["Authorization"] = f"Bearer {api_key.strip()}"
    # With no handler for redirects, neither the key nor the prompt can be sent on to another server.
    opener = OpenerDirector()
    local = parts.hostname in ("localhost", "127.0.0.1", "::1")
    for handler in (ProxyHandler({} if local else None), HTTPSHandler() if parts.scheme == "https" else HTTPHandler()):
        opener.add_handler(handler)
    response: HTTPResponse = opener.open(Request(url, msgspec.json.encode(body), headers), timeout=timeout)
    return response


def _read(response: HTTPResponse, deadline: float) -> bytes:
    """A socket's time-out is for each read, so alone it would let a trickle go on for ever."""
    reply = bytearray()
    while chunk := response.read1(1 << 16):
        reply += chunk
        if time.monotonic() > deadline:
            raise TimeoutError
        if len(reply) > MAX_REPLY_BYTES:
            raise ValueError("the reply is over 64 MiB")
    return bytes(reply)


def _excerpt(text: str, api_key: str | None) -> str:
    """Servers like to repeat the key that they refuse."""
    key = (api_key or "").strip()
    return " ".join(mask(text.replace(key, "[masked:api-key]") if key else text)[0][:300].split())


def _hint(status: int) -> str:
    if status in (401, 403):
        return "Check the key in the variable that `api_key_env` names."
    if status < 400:
        return "Redirects are not followed: set `base_url` to the final address."
    return "Try again later." if status == 429 or status >= 500 else "Check `base_url` and `model` in config.toml."
