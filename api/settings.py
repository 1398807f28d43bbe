"""`config.toml`, with Grok Build's tables and keys. docs/settings.md explains each."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from lorelog.engine import disk
from lorelog.engine.errors import InvalidSetting

CONFIG = "config.toml"

Share = Annotated[float, Meta(ge=0, le=1)]
Amount = Annotated[float, Meta(ge=0, le=1e12)]
Count = Annotated[int, Meta(ge=0, le=10**12)]


class Session(Struct, frozen=True):
    save_on_end: bool = True


class Embedding(Struct, frozen=True):
    provider: Literal["api", "local"] = "api"
    model: str = ""  # none: text search alone
    base_url: str = ""
    api_key_env: str = ""


class SourceWeights(Struct, frozen=True, rename={"global_": "global"}):
    workspace: Amount = 1.0
    session: Amount = 1.0
    global_: Amount = 1.0


class TemporalDecay(Struct, frozen=True):
    enabled: bool = True
    half_life_days: float = 30.0


class Diversity(Struct, frozen=True, rename={"lambda_": "lambda"}):
    enabled: bool = True
    lambda_: float = 0.7


class Search(Struct, frozen=True):
    max_results: Annotated[int, Meta(ge=1, le=10**12)] = 6
    min_score: Share = 0.0
    vector_weight: Amount = 0.7
    text_weight: Amount = 0.3
    source_weights: SourceWeights = SourceWeights()
    temporal_decay: TemporalDecay = TemporalDecay()
    mmr: Diversity = Diversity()


class Injection(Struct, frozen=True):
    enabled: bool = True
    min_score: Share = 0.9
    max_chars: Count = 9000
    session_max_chars: Count = 24000


class Dream(Struct, frozen=True):
    enabled: bool = True
    min_hours: Amount = 24
    min_sessions: Count = 5
    check_interval_secs: Amount = 3600


class Model(Struct, frozen=True):
    provider: Literal["none", "claude", "codex", "grok", "gemini", "command", "openai"] = "none"
    command: tuple[str, ...] = ()
    base_url: str = ""
    model: str = ""
    api_key_env: str = ""
    timeout_secs: Annotated[float, Meta(gt=0, le=86400)] = 120
    max_prompt_chars: Annotated[int, Meta(ge=2000, le=10**12)] = 48000
    max_calls_per_day: Count = 50


class Mcp(Struct, frozen=True):
    trust_model: bool = False


class Sync(Struct, frozen=True):
    auto: bool = False
    remote: str = ""
    only: tuple[str, ...] = ()  # "global" and the names of projects' folders; none means all


class MemoryTable(Struct, frozen=True):
    enabled: bool | None = None
    session: Session = Session()
    embedding: Embedding = Embedding()
    search: Search = Search()
    initial_injection: Injection = Injection()
    dream: Dream = Dream()
    model: Model = Model()
    mcp: Mcp = Mcp()
    sync: Sync = Sync()


class Flush(Struct, frozen=True):
    enabled: bool = True
    max_flush_write_chars: Count = 8000
    flush_model: str = ""
    idle_timeout_secs: Amount = 300


class Compaction(Struct, frozen=True):
    memory_flush: Flush = Flush()


class Settings(Struct, frozen=True):
    memory: MemoryTable = MemoryTable()
    compaction: Compaction = Compaction()
    ignored: tuple[str, ...] = ()  # not a key: those of the file that have no meaning here


# Grok Build's keys that have no meaning here, yet are spelled so like ours that they would pass for slips.
_GROK_ONLY = {"memory_v2", "memory.gc", "memory.search.recency_decay", "memory.dream.stale_lock_secs"}
_FIX = "Correct it in that file; docs/settings.md lists every key."


def load(path: Path) -> Settings:
    """The settings in a file, or the defaults if there is none."""
    try:
        data = path.read_bytes()
    except FileNotFoundError:
        return Settings()
    import tomllib

    try:
        table = tomllib.loads(data.decode("utf-8-sig"))
        ignored = tuple(_unknown_keys(table, Settings(), ""))
        return msgspec.convert(table | {"ignored": ignored}, Settings)
    except msgspec.ValidationError as error:
        problem, _, key = str(error).rpartition(" - at `$.")
        raise InvalidSetting(f"{path}: {key.rstrip('`')} is wrong: {problem.replace('`', '')}", _FIX) from None
    except UnicodeDecodeError:
        raise InvalidSetting(f"{path} is not UTF-8 text", "Save it as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise InvalidSetting(f"{path}: {error}", _FIX) from None


def _unknown_keys(table: dict[str, Any], defaults: Struct, prefix: str) -> Iterator[str]:
    known = dict(zip(defaults.__struct_encode_fields__, msgspec.structs.astuple(defaults), strict=True))
    known.pop("ignored", None)
    for key, value in table.items():
        if isinstance(known.get(key), Struct) and isinstance(value, dict):
            yield from _unknown_keys(value, known[key], f"{prefix}{key}.")
        elif key not in known:
            from difflib import get_close_matches

            if prefix + key not in _GROK_ONLY and (meant := get_close_matches(key.lower(), known, 1, 0.8)):
                raise ValueError(f"{prefix}{key} is not a setting; did you mean {prefix}{meant[0]}")
            yield prefix + key


def store(home: Path, values: dict[str, object]) -> None:
    """Set dotted keys in `config.toml`, keeping its other keys and its comments."""
    import tomlkit

    path = Path(os.path.realpath(home / CONFIG))
    load(path)
    document = tomlkit.parse(path.read_bytes().decode("utf-8-sig") if path.exists() else "")
    for dotted, value in values.items():
        *tables, key = dotted.split(".")
        table: Any = document
        for name in tables:
            table = table.setdefault(name, tomlkit.table(is_super_table=name != tables[-1]))
        table[key] = value
    disk.write_atomically(path, [tomlkit.dumps(document).encode()])
