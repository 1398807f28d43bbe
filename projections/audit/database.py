"""A DuckDB that lives in memory, and reads each log as far as it is whole."""

import glob
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, Self

import duckdb
from msgspec import Struct

from lorelog.engine.errors import InvalidInput, TryAgain
from lorelog.engine.log import SEGMENT_BYTES, Cursor, Log
from lorelog.projections.audit.views import LINE
from lorelog.projections.index import Index

Database = duckdb.DuckDBPyConnection

_SPARE_MEMORY = 2**30
_MAX_THREADS = 4  # each has buffers the size of a segment
_CHANGED = "The log changed while it was read", "Run the command again, or `lorelog verify`."
_SETTINGS: dict[str, Any] = {
    "temp_directory": "",  # what is spilled to disk would be a copy that no purge knows of
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "allow_persistent_secrets": False,
    "python_enable_replacements": False,
    "enable_external_file_cache": False,
}


class Source(Struct, frozen=True):
    """A scope's log, how far each strand of it is whole, and how many events that makes."""

    name: str
    log: Log
    cursors: dict[str, Cursor]
    events: int

    @classmethod
    def of(cls, name: str, index: Index) -> Self:
        return cls(name, index.log, index.cursors(), index.value("SELECT count(*) FROM events"))


@contextmanager
def connected(sources: Sequence[Source]) -> Iterator[Database]:
    """A database in which `views.LOG` reads these logs."""
    files = [
        (source.log.path(strand, segment), source.name, cursor.seq)
        for source in sources
        for strand, cursor in source.cursors.items()
        for segment in source.log.segments(strand)
        if segment <= cursor.segment
    ]
    paths, scopes, ends = zip(*files or [(os.devnull, "", 0)], strict=True)
    sizes = [os.path.getsize(path) for path in paths]
    memory = _SPARE_MEMORY + 8 * sum(sizes)
    limits: dict[str, Any] = {"memory_limit": f"{memory}B", "threads": min(os.cpu_count() or 1, _MAX_THREADS)}
    variables = {
        "paths": [*map(glob.escape, paths)], "scopes": [*scopes], "ends": [*ends], "line": LINE,
        "longest": max(*sizes, SEGMENT_BYTES) + 1024,
    }  # fmt: skip
    with duckdb.connect(config={**_SETTINGS, **limits}) as db:
        try:
            db.execute("SET enable_progress_bar = false; CREATE SCHEMA raw")
            for name, value in variables.items():
                db.execute(f"SET VARIABLE {name} = ?", [value])
            yield db
        except duckdb.OutOfMemoryException:
            problem = f"The query needs more than its limit of {memory / 2**30:.1f} GiB of memory"
            raise InvalidInput(problem, "Ask for less at a time.") from None
        except duckdb.Error as error:
            check_whole(sources, {})
            raise TryAgain(*_CHANGED) from error
        except RuntimeError as error:
            if str(error) == "Query interrupted":  # how DuckDB passes on Ctrl-C
                raise KeyboardInterrupt from None
            raise


def check_whole(sources: Sequence[Source], counts: Mapping[str, int]) -> None:
    """Unless DuckDB has counted all of each source's events, name the line that is damaged."""
    short = [source for source in sources if counts.get(source.name, 0) != source.events]
    for source in short:
        for _ in source.log.read(upto={strand: cursor.seq for strand, cursor in source.cursors.items()}):
            pass
    if short:
        raise TryAgain(*_CHANGED)
