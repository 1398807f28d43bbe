"""`python -m faults.fuzz [--seconds N] [PARSER...]`: run atheris on each parser. What it finds goes to build/fuzz/."""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path


def fuzz(name, seconds, scratch, findings):
    """Never returns, since libFuzzer ends the process."""
    import atheris

    with atheris.instrument_imports(include=["lorelog"], enable_loader_override=False):
        from faults.parsers import Parsers

        from lorelog.testing import scratch_memory

        opened = scratch_memory(scratch)
        parsers, corpus = Parsers(opened.__enter__()), scratch / "corpus"
        corpus.mkdir()
        for number, seed in enumerate(parsers.seeds(name)):
            parsers.feed(name, seed)  # which imports what it needs, so that it is instrumented too
            (corpus / str(number)).write_bytes(seed)
    options = {"max_total_time": seconds, "timeout": 20, "artifact_prefix": f"{findings}/{name}-", "verbosity": 0}
    flags = [f"-{option}={value}" for option, value in options.items()]
    atheris.Setup([name, str(corpus), "-print_final_stats=1", *flags], lambda data: parsers.feed(name, data))
    atheris.Fuzz()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="PARSER")
    parser.add_argument("--seconds", type=int, default=60)
    parser.add_argument("--findings", type=Path, default=Path("build/fuzz"))
    parser.add_argument("--scratch", type=Path, help=argparse.SUPPRESS)
    given = parser.parse_args()
    if given.scratch:
        fuzz(*given.names, given.seconds, given.scratch, given.findings)
    from faults.parsers import NAMES

    given.findings.mkdir(parents=True, exist_ok=True)
    failed = False
    for name in given.names or NAMES:
        with tempfile.TemporaryDirectory() as scratch:
            options = [f"--seconds={given.seconds}", f"--findings={given.findings}", f"--scratch={scratch}"]
            command = [sys.executable, "-m", "faults.fuzz", name, *options]
            done = subprocess.run(command, capture_output=True, env=os.environ | {"HOME": scratch})
        told = (done.stdout + done.stderr).decode(errors="replace").splitlines()
        runs = next((line.split()[-1] for line in told if "number_of_executed_units" in line), "no")
        print(f"{name}: {runs} inputs, {'a finding' if done.returncode else 'nothing found'}", flush=True)
        if done.returncode:
            print(*(f"    {line:.300}" for line in told if not line.startswith(("INFO", "stat::"))), sep="\n")
            failed = True
    sys.exit(failed)


if __name__ == "__main__":
    main()
