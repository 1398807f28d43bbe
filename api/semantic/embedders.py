"""Turning texts into vectors, with a local ONNX model or a server that speaks OpenAI's embeddings."""

import os
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path

import msgspec
import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from lorelog.engine.errors import ModelError
from lorelog.settings import Embedding

MAX_CHARS = 2000  # of a text; the rest is found by its words alone
MAX_TOKENS = 256  # unless the model's tokenizer has a limit of its own
TIMEOUT_SECONDS = 30
MODEL_FILES = ("onnx/model.onnx", "model.onnx")

Vectors = NDArray[np.float32]


class Embedder(Struct, frozen=True):
    """Vectors compare only if they came from embedders of the same `name`."""

    name: str
    run: Callable[[Sequence[str]], Vectors]

    def embed(self, texts: Sequence[str]) -> Vectors:
        """A row of length 1 for each text."""
        vectors = self.run([text[:MAX_CHARS] for text in texts])
        if vectors.ndim != 2 or len(vectors) != len(texts) or not vectors.size or not np.isfinite(vectors).all():
            raise ModelError("The model did not give one vector for each text", "Check `model` in config.toml.")
        unit: Vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
        return unit


def embedder(settings: Embedding, home: Path, timeout: float) -> Embedder:
    """A local `model` is a folder, which may be relative to `home`, or else a name on the Hugging Face hub."""
    if settings.provider == "api":
        return Embedder(f"{settings.base_url} {settings.model}", lambda texts: _ask(settings, texts, timeout))
    folder = home / os.path.expanduser(settings.model)
    if not folder.is_dir():
        folder = _download(settings.model)
    file = next((folder / name for name in MODEL_FILES if (folder / name).is_file()), None)
    if not file or not (folder / "tokenizer.json").is_file():
        raise ModelError(f"{folder} lacks tokenizer.json or model.onnx", "Name an ONNX model in config.toml.")
    status = file.stat()
    return _load(folder, file, f"{file} {status.st_size} {status.st_mtime_ns}")


@lru_cache(maxsize=1)
def _download(model: str) -> Path:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from huggingface_hub.errors import EntryNotFoundError

    def fetch(name: str) -> str:
        cached = try_to_load_from_cache(model, name)  # which spares every later search the network
        return cached if isinstance(cached, str) else hf_hub_download(model, name)

    try:
        folder = Path(fetch("tokenizer.json")).parent
        if not any((folder / name).exists() for name in MODEL_FILES):
            try:
                fetch(MODEL_FILES[0])
            except EntryNotFoundError:
                fetch(MODEL_FILES[1])
    except Exception as error:  # the hub's client passes on those of its HTTP library
        problem = f"{model} is no folder, and cannot be downloaded: {_first_sentence(error)}"
        raise ModelError(problem, "Check `model` in config.toml, and the network.") from None
    return folder


@lru_cache(maxsize=1)
def _load(folder: Path, file: Path, name: str) -> Embedder:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime
    from tokenizers import Tokenizer, Truncation

    hint = "Name an ONNX model for sentence embeddings in config.toml."
    try:
        rules = Tokenizer.from_file(str(folder / "tokenizer.json"))
        rules.padding, rules.truncation = None, rules.truncation or Truncation(MAX_TOKENS)
        tokenizer = rules.compile()
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4  # failures are raised, and need not be printed too
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        session = onnxruntime.InferenceSession(file, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # neither library's errors share a narrower class
        raise ModelError(f"Cannot load {folder}: {_first_sentence(error)}", hint) from None
    inputs = [each.name for each in session.get_inputs()]

    def run(texts: Sequence[str]) -> Vectors:
        rows = [tokenizer.encode(text).ids for text in texts]
        ids = np.zeros((len(rows), max(map(len, rows))), np.int64)
        mask = np.zeros_like(ids)
        for at, row in enumerate(rows):
            ids[at, : len(row)], mask[at, : len(row)] = row, 1
        given = {"input_ids": ids, "attention_mask": mask}
        try:
            output = session.run(None, {name: given.get(name, np.zeros_like(ids)) for name in inputs})[0]
        except Exception as error:
            raise ModelError(f"Cannot run {file}: {_first_sentence(error)}", hint) from None
        return np.asarray(output if output.ndim == 2 else (output * mask[..., None]).sum(axis=1), np.float32)

    return Embedder(name, run)


def _first_sentence(error: Exception) -> str:
    return str(error).strip().partition("\n")[0].partition(". ")[0][:200].rstrip(".")


class _Datum(Struct):
    embedding: list[float]
    index: int = 0


class _Reply(Struct):
    data: list[_Datum]


def _ask(settings: Embedding, texts: Sequence[str], timeout: float) -> Vectors:
    from lorelog.models.http import post_json

    if not settings.base_url:
        raise ModelError("[memory.embedding] has no `base_url`", 'Set it, or set `provider = "local"`.')
    api_key = os.environ.get(settings.api_key_env)
    if settings.api_key_env and not api_key:
        raise ModelError("The variable that `api_key_env` names is not set", "Put the model's key in it.")
    url, body = f"{settings.base_url.rstrip('/')}/embeddings", {"model": settings.model, "input": texts}
    reply = post_json(url, body, api_key=api_key, timeout=min(timeout, TIMEOUT_SECONDS))
    try:
        data = sorted(msgspec.json.decode(reply, type=_Reply).data, key=lambda datum: datum.index)
        return np.array([datum.embedding for datum in data], np.float32)
    except (msgspec.DecodeError, ValueError) as error:
        raise ModelError(f"The server's reply is no list of embeddings: {error}", "Check `base_url`.") from None
