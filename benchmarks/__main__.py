"""python -m benchmarks [NAME...]: run benchmarks, and print their rows."""

import argparse
import shutil
import tempfile
from importlib import import_module
from pathlib import Path

from benchmarks.harness import Bench

NAMES = ["commands", "history", "log", "files", "capture", "dream", "hosts", "warm_search", "sync", "audit", "browser"]

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("names", nargs="*", metavar="NAME", help=f"by default: {' '.join(NAMES)}")
parser.add_argument("--scale", type=float, default=1, help="multiply every size, such as 0.1 for a quick look")
parser.add_argument("--work", type=Path, help="keep the filled stores in this folder, for the next run")
parser.add_argument("--out", type=Path, help="write the table, as Markdown, to this file")
args = parser.parse_args()

with tempfile.TemporaryDirectory(prefix="lorelog-bench-") as temporary:
    bench = Bench((args.work or Path(temporary)).resolve(), args.scale)
    for name in args.names or NAMES:
        try:
            import_module(f"benchmarks.{name}").run(bench)
        finally:
            for bed in bench.work.glob("bed-*"):
                shutil.rmtree(bed)
    if args.out:
        args.out.write_text(bench.table(), encoding="utf-8")
