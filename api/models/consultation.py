"""The one way to the model: masked, capped in size and in calls a day, and counted."""

import os
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from lorelog.engine.errors import ModelError
from lorelog.engine.secrets import mask
from lorelog.models import NESTED, Answer, Model

if TYPE_CHECKING:
    from lorelog.settings import Model as ModelSettings
    from lorelog.workspace import Workspace


class Consultation:
    """The calls of one flush or dream. `name` and `counts` are what its event records of them."""

    def __init__(self, workspace: "Workspace", model: Model, name: str) -> None:
        self._workspace, self._model = workspace, model
        self.name = name
        self.max_prompt_chars = workspace.settings.memory.model.max_prompt_chars
        self.counts = {"calls": 0, "tokens_in": 0, "tokens_out": 0}

    def ask(self, prompt: str) -> Answer:
        """The model's answer. A prompt is never cut, so the caller makes it fit `max_prompt_chars`."""
        if len(prompt) > self.max_prompt_chars:
            problem = f"The prompt has {len(prompt):,} characters, over the limit of {self.max_prompt_chars:,}"
            raise ModelError(problem, "Raise `max_prompt_chars` under [memory.model].")
        self._spend_a_call()
        prompt = mask(prompt)[0]
        try:
            answer = self._model(prompt)
        except ModelError:
            raise
        except Exception as error:  # a caller's own model may fail in any way
            raise ModelError(f"The model failed: {mask(repr(error))[0][:300]}", "Try again.") from error
        self.name = answer.model[:100] or self.name
        # Where a model reports nothing, an estimate keeps its cost from looking like none.
        self.counts["tokens_in"] += answer.tokens_in or _tokens(prompt)
        self.counts["tokens_out"] += answer.tokens_out or _tokens(answer.text)
        return answer

    def _spend_a_call(self) -> None:
        """Count the call before it is made, so that one which fails or is killed is counted too."""
        workspace = self._workspace
        limit = workspace.settings.memory.model.max_calls_per_day
        if not _take_ticket(workspace.home / "calls", workspace.world.clock().date().isoformat(), limit):
            hint = "Wait until tomorrow, or raise `max_calls_per_day` under [memory.model]."
            raise ModelError(f"Today's limit of {limit} model calls is used up", hint)
        self.counts["calls"] += 1


def consult(workspace: "Workspace", *, model: str | None = None) -> Consultation | None:
    """The workspace's model, or None if it has none. `model` names another of the same provider."""
    if os.environ.get(NESTED):
        return None
    if workspace.model is not None:
        return Consultation(workspace, workspace.model, "custom")
    settings = workspace.settings.memory.model
    if settings.provider == "none":
        return None
    model = model or settings.model
    return Consultation(workspace, partial(_ask_provider, settings, model), model or settings.provider)


def _ask_provider(settings: "ModelSettings", model: str | None, prompt: str) -> Answer:
    timeout = settings.timeout_secs
    if settings.provider == "openai":
        from lorelog.models.openai import ask_server

        if not (settings.base_url and model):
            raise ModelError('The provider "openai" needs `base_url` and `model`', "Set both under [memory.model].")
        return ask_server(
            prompt, base_url=settings.base_url, model=model, api_key_env=settings.api_key_env, timeout=timeout
        )
    if settings.provider == "command":
        from lorelog.models.command import run

        if not settings.command:
            raise ModelError('The provider "command" needs `command`', 'Set command = ["..."] under [memory.model].')
        return Answer(run(settings.command, prompt, timeout), model or Path(settings.command[0]).name)
    from lorelog.models.hosts import ask_host

    return ask_host(prompt, host=settings.provider, model=model, timeout=timeout)


def _take_ticket(folder: Path, day: str, limit: int) -> bool:
    """Each call makes an empty file of its own, which needs no lock to be exact among processes."""
    try:
        folder.parent.mkdir(0o700, parents=True, exist_ok=True)
        folder.mkdir(0o700, exist_ok=True)
        taken = 0
        for ticket in folder.iterdir():
            if ticket.name.startswith(day):
                taken += 1
            elif ticket.name < day:
                ticket.unlink(missing_ok=True)
        for number in range(taken, limit):
            with suppress(FileExistsError):
                (folder / f"{day}.{number}").touch(0o600, exist_ok=False)
                return True
    except OSError as error:
        raise ModelError(f"Cannot count the call in {folder}: {error.strerror}", "Make that folder writable.") from None
    return False


def _tokens(text: str) -> int:
    return (len(text) + 3) // 4
