"""Any server that speaks OpenAI's chat completions: xAI, OpenAI, Ollama, llama.cpp."""

import os
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from lorelog.engine.errors import ModelError
from lorelog.models import Answer
from lorelog.models.http import post_json


class _Message(Struct):
    content: str | None = None


class _Choice(Struct):
    message: _Message
    finish_reason: str | None = None


class _Usage(Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Completion(Struct):
    choices: Annotated[list[_Choice], Meta(min_length=1)]
    model: str | None = None
    usage: _Usage | None = None


def ask_server(prompt: str, *, base_url: str, model: str, api_key_env: str | None, timeout: float) -> Answer:
    api_key = os.environ.get(api_key_env) if api_key_env else None
    if api_key_env and not api_key:
        raise ModelError("The variable that `api_key_env` names is not set", "Put the model's key in it.")
    body = {"model": model, "messages": [{"role": "user", "content": prompt}]}
    reply = post_json(f"{base_url.rstrip('/')}/chat/completions", body, api_key=api_key, timeout=timeout)
    try:
        completion = msgspec.json.decode(reply, type=_Completion)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise ModelError(f"The server's reply is no chat completion: {error}", "Check `base_url`.") from None
    choice, usage = completion.choices[0], completion.usage or _Usage()
    text, cut = choice.message.content or "", choice.finish_reason == "length"
    return Answer(text, completion.model or model, usage.prompt_tokens or 0, usage.completion_tokens or 0, cut)
