"""python -m benchmarks [NAME...]: run benchmarks, and print their rows."""

import argparse
import shutil
import tempfile
from importlib import import_module
from pathlib import Path

from benchmarks import chart
from benchmarks.harness import Bench

NAMES = [
    "commands",
    "history",
    "log",
    "files",
    "capture",
    "dream",
    "hosts",
    "warm_search",
    "sync",
    "audit",
    "browser",
    "peers",
    "sweep",
]

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("names", nargs="*", metavar="NAME", help=f"by default: {' '.join(NAMES)}")
parser.add_argument("--scale", type=float, default=1, help="multiply every size, such as 0.1 for a quick look")
parser.add_argument("--work", type=Path, help="keep the filled stores and the peers in this folder, for the next run")
parser.add_argument("--out", type=Path, help="write the table, as Markdown, to this file")
parser.add_argument("--chart", type=Path, help="draw the peers' rows, as SVG, in this file")
args = parser.parse_args()

with tempfile.TemporaryDirectory(prefix="lorelog-bench-") as temporary:
    bench = Bench((args.work or Path(temporary)).resolve(), args.scale)
    for name in args.names or NAMES:
        try:
            import_module(f"benchmarks.{name}").run(bench)
        finally:
            for bed in bench.work.glob("bed-*"):
                shutil.rmtree(bed)

for path, content in [(args.out, bench.table()), (args.chart, chart.draw(bench.rows))]:
    if path and content:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content, encoding="utf-8")
        print(f"Wrote {path}")
    elif path:
        print(f"Left out {path}: it needs the rows of the peers benchmark")
