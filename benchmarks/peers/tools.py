"""How each memory tool is installed, filled, written to and searched."""

import tempfile
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from typing import ClassVar

from benchmarks.harness import LORELOG, Bed, Cost, write_lines
from benchmarks.peers import environments, stdio
from benchmarks.peers.environments import DRIVERS, MODEL
from benchmarks.peers.stdio import Call

OLD_TOKENIZERS = "tokenizers<1"
OFFLINE = {
    "DO_NOT_TRACK": "1",
    "ANONYMIZED_TELEMETRY": "False",
    "ORT_DISABLE_TELEMETRY": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "HF_HUB_OFFLINE": "1",
}


class Tool(ABC):
    """By default a tool is a server on stdio, which is started, initialised and called once for each piece of work."""

    name: ClassVar[str]
    version: ClassVar[str]
    setup: ClassVar[str]  # how it runs here, and above all how that differs from its defaults
    at_most: ClassVar[float] = 1 / 10
    server: list[str | Path]

    def __init__(self, root: Path, bed: Bed) -> None:
        self.bed, self.folder, self.models = bed, root / self.name, root / "models"
        self.env = OFFLINE | {"HF_HOME": str(self.models)}

    @property
    def label(self) -> str:
        return f"{self.name} {self.version} ({self.setup})"

    @abstractmethod
    def install(self) -> None: ...

    @abstractmethod
    def search(self, query: str) -> tuple[Cost, str]: ...

    @abstractmethod
    def contents(self) -> str:
        """Text in which every stored note appears, from a new process."""

    def saving(self, text: str) -> Call:
        """The call by which its server, if it has one, saves a note."""
        raise NotImplementedError

    def fill(self, texts: list[str]) -> None:
        self.call(*map(self.saving, texts))

    def save(self, text: str) -> Cost:
        return self.call(self.saving(text))[0]

    @contextmanager
    def writer(self) -> Iterator[Callable[[str], bool]]:
        """One agent's way to save notes, which tells whether the tool said that it had."""
        with stdio.connected(self.bed, self.server, self.env) as call:
            yield lambda text: call(self.saving(text))

    def call(self, *calls: Call) -> tuple[Cost, str]:
        return self.run(*self.server, stdin=stdio.script(*calls))

    def run(self, *command: str | Path, stdin: bytes = b"") -> tuple[Cost, str]:
        with tempfile.TemporaryFile("w+", encoding="utf-8") as out:
            cost = self.bed.process(*command, stdin=stdin, env=self.env, stdout=out)
            out.seek(0)
            return cost, out.read()


class Lorelog(Tool):
    name = label = "Lorelog"

    def install(self) -> None:
        self.server = [LORELOG, "mcp"]
        self.bed.home.mkdir()
        # As in the other servers, an agent's note is saved without asking the user.
        (self.bed.home / "config.toml").write_text("[memory.mcp]\ntrust_model = true\n")

    def fill(self, texts: list[str]) -> None:
        self.run(LORELOG, "import", write_lines(self.bed.folder / "notes.jsonl", ({"text": text} for text in texts)))

    def saving(self, text: str) -> Call:
        return "memory_remember", {"text": text}

    def save(self, text: str) -> Cost:
        return self.run(LORELOG, "remember", text)[0]

    def search(self, query: str) -> tuple[Cost, str]:
        return self.run(LORELOG, "search", query)

    def contents(self) -> str:
        return self.run(LORELOG, "export")[1]


class ReferenceServer(Tool):
    name, version, setup = "server-memory", "2026.8.31", "MCP reference server, substring search"
    at_most = 1 / 2

    def install(self) -> None:
        programs = environments.node_package(self.folder, f"@modelcontextprotocol/server-memory@{self.version}")
        self.server = ["node", programs / "mcp-server-memory"]
        self.env["MEMORY_FILE_PATH"] = str(self.bed.folder / "memory.jsonl")

    def fill(self, texts: list[str]) -> None:
        self.call(self.saving(*texts))

    def saving(self, *texts: str) -> Call:
        entities = [{"name": _title(text), "entityType": "note", "observations": [text]} for text in texts]
        return "create_entities", {"entities": entities}

    def search(self, query: str) -> tuple[Cost, str]:
        return self.call(("search_nodes", {"query": query}))

    def contents(self) -> str:
        return self.call(("read_graph", {}))[1]


class Mempalace(Tool):
    name, version, setup = "mempalace", "3.11.0", "MiniLM, its default model"

    def install(self) -> None:
        self.programs = environments.python_packages(self.folder, f"mempalace=={self.version}", OLD_TOKENIZERS)
        self.server = [self.programs / "mempalace-mcp"]
        cache = self.bed.folder / ".cache/chroma/onnx_models/all-MiniLM-L6-v2"
        cache.mkdir(parents=True)
        (cache / "onnx").symlink_to(environments.model(self.models, self.programs / "python"))

    def saving(self, text: str) -> Call:
        return "mempalace_add_drawer", {"wing": "project", "room": "notes", "content": text}

    def search(self, query: str) -> tuple[Cost, str]:
        return self.run(self.programs / "mempalace", "search", query)

    def contents(self) -> str:
        pages = [("mempalace_list_drawers", {"limit": 100, "offset": offset}) for offset in range(0, 600, 100)]
        return self.call(*pages)[1]


class Mem0(Tool):
    name, version, setup = "mem0", "2.2.1", "no LLM or BM25; MiniLM, not its default"

    def install(self) -> None:
        packages = f"mem0ai=={self.version}", "fastembed==0.10.1", OLD_TOKENIZERS
        python = environments.python_packages(self.folder, *packages) / "python"
        environments.model(self.models, python)
        self.server = [python, DRIVERS / "with_mem0.py", MODEL]
        self.env |= {"MEM0_TELEMETRY": "False", "FASTEMBED_CACHE_PATH": str(self.models / "hub")}

    def saving(self, text: str) -> Call:
        return "add", {"text": text}

    def search(self, query: str) -> tuple[Cost, str]:
        return self.call(("search", {"query": query}))

    def contents(self) -> str:
        return self.call(("get_all", {}))[1]


class Memsearch(Tool):
    """It has no server: a note is a Markdown file, which its command indexes."""

    name, version, setup = "memsearch", "0.4.23", "MiniLM, not its default model"

    def install(self) -> None:
        programs = environments.python_packages(self.folder, f"memsearch[onnx]=={self.version}", OLD_TOKENIZERS)
        environments.model(self.models, programs / "python")
        self.program, self.notes = programs / "memsearch", self.bed.folder / "notes"

    def fill(self, texts: list[str]) -> None:
        _write_notes(self.notes, texts)
        self._run("index", self.notes)

    def save(self, text: str) -> Cost:
        return self._run("index", *_write_notes(self.notes, [text]))[0]

    def search(self, query: str) -> tuple[Cost, str]:
        return self._run("search", query)

    def contents(self) -> str:
        return self._run("search", "note", "--top-k", "1000", "--json-output")[1]

    @contextmanager
    def writer(self) -> Iterator[Callable[[str], bool]]:
        def write(text: str) -> bool:
            try:
                return bool(self.save(text))
            except RuntimeError:
                return False

        yield write

    def _run(self, *args: str | Path) -> tuple[Cost, str]:
        return self.run(self.program, *args, "--provider", "onnx", "--model", MODEL)


class BasicMemory(Tool):
    name, version, setup = "basic-memory", "0.24.1", "keyword search, without its default model"

    def install(self) -> None:
        packages = f"basic-memory=={self.version}", OLD_TOKENIZERS
        self.program = environments.python_packages(self.folder, *packages, least=(3, 12)) / "basic-memory"
        self.server, self.notes = [self.program, "mcp"], self.bed.folder / "basic-memory/notes"
        self.env |= {
            "BASIC_MEMORY_NO_PROMOS": "1",
            "BASIC_MEMORY_AUTO_UPDATE": "false",
            "BASIC_MEMORY_DEFAULT_SEARCH_TYPE": "text",
            "LITELLM_LOCAL_MODEL_COST_MAP": "True",
            "FASTMCP_CHECK_FOR_UPDATES": "off",
        }

    def fill(self, texts: list[str]) -> None:
        _write_notes(self.notes, texts)
        self.run(self.program, "reindex", "--search")

    def saving(self, text: str) -> Call:
        return "write_note", {"title": _title(text), "content": text, "directory": "notes"}

    def save(self, text: str) -> Cost:
        return self._tool("write-note", "--title", _title(text), "--folder", "notes", "--content", text)[0]

    def search(self, query: str) -> tuple[Cost, str]:
        return self._tool("search-notes", query)

    def contents(self) -> str:
        return self._tool("search-notes", "--type", "note", "--page-size", "1000")[1]

    def _tool(self, *args: str) -> tuple[Cost, str]:
        return self.run(self.program, "tool", *args)


PEERS = [ReferenceServer, Mempalace, Memsearch, Mem0, BasicMemory]


def _title(text: str) -> str:
    return f"note-{sha256(text.encode()).hexdigest()[:12]}"


def _write_notes(folder: Path, texts: list[str]) -> list[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    paths = [folder / f"{_title(text)}.md" for text in texts]
    for path, text in zip(paths, texts, strict=True):
        path.write_text(f"{text}\n", encoding="utf-8")
    return paths
