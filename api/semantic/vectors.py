"""The vectors of a scope's items: a cache, by model and text, that is filled when a search needs it."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from hashlib import sha256
from weakref import WeakKeyDictionary

import numpy as np
from msgspec import Struct

from lorelog.engine import disk
from lorelog.engine.errors import ModelError, TryAgain
from lorelog.engine.secrets import mask
from lorelog.projections.index import Index
from lorelog.semantic.embedders import MAX_CHARS, Embedder, Vectors, embedder
from lorelog.store.database import is_broken
from lorelog.store.scope import Scope
from lorelog.workspace import ScopeName, When, Workspace

FILE = "vectors.sqlite"  # purge deletes whatever starts with "vectors"
BATCH = 32
FEW_ITEMS = 20  # the mean of fewer says little about what is usual

_PURGES = "SELECT count(*) FROM events WHERE type = 'purged'"
_TEXTS = "SELECT item, ltrim(topic || ': ', ': ') || text FROM items WHERE page != 'review' ORDER BY item"


class _Table(Struct, frozen=True):
    """The vector of each item, and what it was made from: the model and the state of the scope."""

    made_from: tuple[object, ...]
    ids: list[str]
    rows: dict[str, int]
    vectors: Vectors
    usual: Vectors  # what the items have in common, and so tells none from another


_tables = WeakKeyDictionary[Scope, _Table]()


class Nearness:
    """How near each item of a scope is to one query."""

    def __init__(self, table: _Table, query: Vectors) -> None:
        self._table, own = table, query - table.usual
        self._cosines = np.einsum("ij,j->i", table.vectors, own) - table.usual @ own

    def nearest(self, count: int) -> list[str]:
        ids = self._table.ids
        return ids if len(ids) <= count else [ids[row] for row in np.argpartition(-self._cosines, count)[:count]]

    def of(self, id: str) -> float:
        row = self._table.rows.get(id)
        return 0.0 if row is None else max(round(float(self._cosines[row]), 5), 0)


def likenesses(workspace: Workspace, query: str, scope: ScopeName | None, at: When | None) -> dict[str, Nearness]:
    """By scope. No lock is held while the model runs."""
    settings = workspace.settings.memory
    model = embedder(settings.embedding, workspace.home, settings.model.timeout_secs)
    asked = model.embed([mask(query[: 2 * MAX_CHARS].encode(errors="ignore").decode())[0]])[0]
    tables, lacking = {}, []
    with workspace.reading(scope, at, searchable=False) as view:
        for name, index in view.indexes.items():
            store, made_from = workspace.scope(name), (model.name, len(asked), *_state(index))
            if (table := _tables.get(store)) and table.made_from == made_from:
                tables[name] = table
            else:
                lacking.append((name, store, made_from, dict(index.db.execute(_TEXTS)), _purges(store)))
    for name, store, made_from, texts, purges in lacking:
        vectors = _vectors(store, model, len(asked), [*texts.values()], purges)
        rows, usual = {id: at for at, id in enumerate(texts)}, vectors.sum(axis=0) / (len(texts) + FEW_ITEMS)
        tables[name] = _tables[store] = _Table(made_from, [*texts], rows, vectors, usual)
    return {name: Nearness(table, asked) for name, table in tables.items()}


def _state(index: Index) -> tuple[object, ...]:
    return index.value(_PURGES), index.value("SELECT version FROM versions ORDER BY n DESC LIMIT 1")


def _purges(scope: Scope) -> int:
    with scope.read() as index:
        return int(index.value(_PURGES))


def _vectors(scope: Scope, model: Embedder, width: int, texts: Sequence[str], purges: int) -> Vectors:
    if not texts:
        return np.zeros((0, width), np.float32)
    key = f"{model.name} {width}"
    digests = [sha256(f"{key}\0{text[:MAX_CHARS]}".encode()).digest()[:16] for text in texts]
    with scope.lock(), _cache(scope) as db:
        known: dict[bytes, bytes] = dict(db.execute("SELECT digest, vector FROM vectors WHERE model = ?", (key,)))
    wanted = {digest: text for digest, text in zip(digests, texts, strict=True) if digest not in known}
    missing = sorted(wanted, key=lambda digest: len(wanted[digest]))  # a batch costs as its longest text does
    try:
        for done in range(0, len(missing), BATCH):
            scope.world.progress("Embedding", done, len(missing))
            batch = missing[done : done + BATCH]
            vectors = model.embed([wanted[digest] for digest in batch])
            if vectors.shape[1] != width:
                raise ModelError("The model's vectors changed their length", "Check `model` in config.toml.")
            new = {digest: vector.tobytes() for digest, vector in zip(batch, vectors, strict=True)}
            known |= new
            with scope.lock():
                if _purges(scope) == purges:  # or the vector of a text purged meanwhile could be written back
                    with _cache(scope) as db:
                        db.executemany("REPLACE INTO vectors VALUES (?, ?, ?)", [(key, *row) for row in new.items()])
    finally:
        if missing:
            scope.world.progress("Embedding", len(missing), len(missing))
    return np.frombuffer(b"".join(map(known.__getitem__, digests)), np.float32).reshape(len(texts), width)


@contextmanager
def _cache(scope: Scope) -> Iterator[sqlite3.Connection]:
    """Needs the scope's lock. A damaged file is thrown away."""
    path = scope.folder / FILE
    disk.open_private(path, "a").close()
    try:
        with closing(sqlite3.connect(path)) as db, db:
            db.execute("CREATE TABLE IF NOT EXISTS vectors(model TEXT, digest BLOB UNIQUE, vector BLOB)")
            yield db
    except sqlite3.Error as error:
        if not is_broken(error):
            raise
        path.unlink()
        raise TryAgain(f"{path} was damaged", "Run the command again.") from None
