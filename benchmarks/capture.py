"""Reading transcripts, and masking secrets."""

import sys
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from random import Random

import msgspec

from benchmarks import corpus
from benchmarks.harness import Bench, Cost, medians, timed
from lorelog.capture.transcripts import Transcript
from lorelog.engine.secrets import mask

CONVERSATIONS = Path(__file__).parents[1] / "fixtures/transcripts/conversations"
BARE_DECODE = "import sys, msgspec\nfor line in open(sys.argv[1], 'rb'): msgspec.json.decode(line)"


def _rows(seed: int, tool_calls: int) -> Iterator[object]:
    """Claude Code's rows: the turns of the sample conversations, each made unique, with tool calls between them."""
    random, filler = Random(seed), list(corpus.texts(500))
    turns = [turn for path in sorted(CONVERSATIONS.glob("*.jsonl")) for turn in Transcript(path).turns()]

    def row(role: str, content: object, **more: object) -> object:
        return {
            "parentUuid": random.randbytes(16).hex(), "isSidechain": False, "type": role,
            "message": {"role": role, "content": content}, "uuid": random.randbytes(16).hex(),
            "timestamp": "2027-01-02T09:00:00.000Z", "cwd": "/work/app", "sessionId": "bench", **more,
        }  # fmt: skip

    for n in count():
        turn = turns[n % len(turns)]
        yield row(turn.role, [{"type": "text", "text": f"{turn.text.removesuffix('.')} in part {seed}-{n}."}])
        for _ in range(tool_calls):
            output = "\n".join(random.choices(filler, k=random.randint(1, 12)))
            yield row("assistant", [{"type": "tool_use", "name": "Bash", "input": {"command": random.choice(filler)}}])
            yield row("user", [{"type": "tool_result", "content": output}], toolUseResult={"stdout": output})


def _append(path: Path, size: int, seed: int, tool_calls: int = 8) -> Path:
    with open(path, "ab") as file:
        end = file.tell() + size
        for row in _rows(seed, tool_calls):
            file.write(msgspec.json.encode(row) + b"\n")
            if file.tell() >= end:
                break
    return path


def run(bench: Bench) -> None:
    size, bed = bench.size(100_000_000), bench.empty()
    path = _append(bed.folder / "transcript.jsonl", size, 0)
    name, bare = f"a {size / 1e6:g} MB transcript", "a bare msgspec decode"

    def first_flush(path: Path) -> Cost:
        return bench.empty().lorelog("flush", "--transcript", path)

    def decode(path: Path) -> Cost:
        return bed.process(sys.executable, "-c", BARE_DECODE, path)

    def summarize() -> Cost:
        return bench.empty().process(
            sys.executable, "-c", f"import lorelog; lorelog.Memory.open().summarize({str(path)!r})"
        )

    flush, summary, decoded = medians(lambda: first_flush(path), summarize, lambda: decode(path), runs=3)
    bench.report(f"first read of {name}, for its summary", summary, bare, decoded, at_most=3, max_mb=100)
    bench.report(f"first `flush` of {name}, 8 tool calls a turn", flush, bare, decoded, at_most=3, max_mb=100)

    # Every other turn of the samples states a fact, so with few tool calls this is the extractor's worst case.
    dense = _append(bed.folder / "dense.jsonl", size, 0, tool_calls=2)
    flush, decoded = medians(lambda: first_flush(dense), lambda: decode(dense), runs=3)
    bench.report(f"first `flush` of {name}, 2 tool calls a turn", flush, bare, decoded, at_most=3, max_mb=100)

    seeds = count(1)
    bed.lorelog("flush", "--transcript", path)
    later, alone = medians(
        lambda: bed.lorelog("flush", "--transcript", _append(path, 100_000, next(seeds))),
        lambda: bed.lorelog("flush", "--transcript", _append(bed.folder / f"{(n := next(seeds))}.jsonl", 100_000, n)),
        runs=5,
    )
    bench.report(f"`flush` of 100 KB added to {name}", later, "the 100 KB alone", alone, at_most=1.5)

    texts = list(corpus.texts(bench.size(100_000)))
    masked, split = medians(
        lambda: timed(lambda: sum(len(mask(text)[1]) for text in texts)),
        lambda: timed(lambda: sum(len(text.lower().split()) for text in texts)),
        runs=3,
    )
    bench.report(f"masking secrets in {len(texts):,} clean notes", masked, "splitting them into words", split)
