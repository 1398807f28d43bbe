"""Parquet, by way of JSON Lines. Times stay ISO 8601 text, since a Parquet timestamp has no offset."""

import glob
from collections.abc import Iterator
from pathlib import Path

import duckdb
import msgspec

from lorelog.engine.errors import InvalidInput, StorageError
from lorelog.engine.records import Record
from lorelog.transfer.lines import read_record

_BATCH = 2048
_SOURCE = "FROM read_parquet(?, hive_partitioning = false)"


def _connect() -> duckdb.DuckDBPyConnection:
    offline = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
    db = duckdb.connect(config={**offline, "temp_directory": ""})
    db.execute("SET enable_progress_bar = false")
    return db


def convert(lines: Path, out: Path) -> None:
    columns = dict.fromkeys(Record.__struct_fields__, "VARCHAR")
    try:
        with _connect() as db:
            table = db.read_json(glob.escape(str(lines)), columns=columns, format="newline_delimited")
            table.write_parquet(str(out), compression="zstd", use_tmp_file=False)
    except duckdb.Error as error:
        raise StorageError(f"Cannot write Parquet: {error}", "Check the free space and the permissions.") from None


def columns_of(path: Path) -> list[str]:
    try:
        with _connect() as db:
            return [name for name, *_ in db.execute(f"DESCRIBE {_SOURCE}", [glob.escape(str(path))]).fetchall()]
    except duckdb.Error as error:
        raise InvalidInput(f"Cannot read {path} as Parquet: {error}", "It is left as it is.") from None


def read_parquet(path: Path) -> Iterator[Record]:
    number, names = 0, [name for name in columns_of(path) if name in Record.__struct_fields__]
    if "text" not in names:
        raise InvalidInput(f"{path} has no column named text", "Nothing was imported.")
    try:
        with _connect() as db:
            as_text = ", ".join(f'"{name}"::VARCHAR' for name in names)
            rows = db.execute(f"SELECT {as_text} {_SOURCE}", [glob.escape(str(path))])
            while batch := rows.fetchmany(_BATCH):
                for row in batch:
                    number += 1
                    yield read_record(msgspec.json.encode(dict(zip(names, row, strict=True))), path, "row", number)
    except duckdb.Error as error:
        raise InvalidInput(f"Cannot read {path} as Parquet: {error}", "Nothing was imported.") from None
