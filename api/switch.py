"""Whether agents get memory. The first of five rules that applies decides."""

from collections.abc import Mapping
from pathlib import Path

from msgspec import Struct

from lorelog.engine.errors import MemoryOff
from lorelog.settings import Settings, load

VARIABLES = ("LORELOG_MEMORY", "GROK_MEMORY")
MANAGED = "/etc/lorelog/managed.toml"

_ON = ("1", "true", "yes", "on", "enabled")
_OFF = ("0", "false", "no", "off", "disabled")


class Decision(Struct, frozen=True):
    """`fix` says how to switch memory on, if it is off."""

    enabled: bool
    rule: int
    decided_by: str
    fix: str = ""

    def require(self) -> None:
        if not self.enabled:
            raise MemoryOff(f"Memory is off ({self.decided_by})", self.fix)


def veto(env: Mapping[str, str]) -> Decision | None:
    """Rule 1, which nothing lifts and which commands obey too."""
    name = _set_to(_OFF, env)
    return Decision(False, 1, f"{name}=0", f"Unset {name}, and start the agent again.") if name else None


def decide(env: Mapping[str, str], settings: Settings, toggle: bool | None = None) -> Decision:
    """`toggle` is what `session on` or `off` last said for the agent session, if either was used."""
    if vetoed := veto(env):
        return vetoed
    if toggle is not None:
        return (
            Decision(True, 2, "session on")
            if toggle
            else Decision(False, 2, "session off", "Run `lorelog session on`.")
        )
    if settings.memory.enabled is False:
        fix = "Set it to true, or run `lorelog session on` for one agent session."
        return Decision(False, 3, "[memory] enabled = false in config.toml", fix)
    if name := _set_to(_ON, env):
        return Decision(True, 4, f"{name}=1")
    if settings.memory.enabled:
        return Decision(True, 4, "[memory] enabled = true in config.toml")
    managed = Path(env.get("LORELOG_MANAGED_CONFIG") or MANAGED)
    if load(managed).memory.enabled:
        return Decision(True, 4, f"the managed file {managed}")
    return Decision(False, 5, "the default", "Run `lorelog install`.")


def variables(env: Mapping[str, str]) -> dict[str, str]:
    """The part of an environment that takes part in rules 1 and 4, in one spelling."""
    return {name: value for value, words in (("0", _OFF), ("1", _ON)) for name in VARIABLES if _says(words, env, name)}


def _set_to(words: tuple[str, ...], env: Mapping[str, str]) -> str | None:
    return next((name for name in VARIABLES if _says(words, env, name)), None)


def _says(words: tuple[str, ...], env: Mapping[str, str], name: str) -> bool:
    return env.get(name, "").strip().lower() in words
