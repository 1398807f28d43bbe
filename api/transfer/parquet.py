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


def read_parquet(path: Path) -> Iterator[Record]:
    number = 0
    try:
        with _connect() as db:
            source, named = "FROM read_parquet(?, hive_partitioning = false)", [glob.escape(str(path))]
            columns = db.execute(f"DESCRIBE {source}", named).fetchall()
            names = [name for name, *_ in columns if name in Record.__struct_fields__]
            if "text" not in names:
                raise InvalidInput(f"{path} has no column named text", "Nothing was imported.")
            as_text = ", ".join(f'"{name}"::VARCHAR' for name in names)
            rows = db.execute(f"SELECT {as_text} {source}", named)
            while batch := rows.fetchmany(_BATCH):
                for row in batch:
                    number += 1
                    yield read_record(msgspec.json.encode(dict(zip(names, row, strict=True))), path, "row", number)
    except duckdb.Error as error:
        raise InvalidInput(f"Cannot read {path} as Parquet: {error}", "Nothing was imported.") from None
