"""`python -m faults.mutate [--sample N] [MODULE...]`: put small faults into a copy of engine/, and see if tests fail.

Mutation tools take a module's name from its path, and our folders install under other names.
"""

import argparse
import ast
import os
import resource
import shutil
import signal
import sys
import tempfile
from collections import Counter
from pathlib import Path
from random import Random

import hypothesis  # noqa: F401  (loaded once, for all the forks)
import pytest

ROOT = Path(__file__).parents[2]
MEMORY = 2 * 1024**3

# The quick tests of the modules that are not, or not only, tested by tests/engine/test_<module>.py.
TESTS = {
    "dream": ["engine/dream", "api/dreaming/test_rules.py", "api/dreaming/test_models.py"],
    "flush": ["engine/test_flush_extractor.py", "api/capture/test_drafts.py", "api/capture/test_flushing.py"],
    "conversation": ["engine/test_conversation.py", "api/capture/test_transcripts.py"],
    "merging": ["engine/test_merging.py", "api/syncing/test_merging.py", "api/syncing/test_machine.py"],
    "doom": ["engine/test_doom.py", "api/syncing/test_merging.py"],
    "events": ["engine/test_codec.py", "engine/test_log.py", "engine/test_checking.py"],
    "errors": ["engine/test_log.py"],
    "fold": ["engine/test_items.py"],
}
_PAIRS = [
    (ast.Eq, ast.NotEq), (ast.Lt, ast.LtE), (ast.Gt, ast.GtE), (ast.In, ast.NotIn), (ast.Is, ast.IsNot),
    (ast.Add, ast.Sub), (ast.And, ast.Or),
]  # fmt: skip
SWAPS = dict(_PAIRS) | {other: one for one, other in _PAIRS}


def variants(node):
    """Each thing that a node could be by mistake."""
    match node:
        case ast.Compare(left, ops, rest):
            for n, op in enumerate(ops):
                yield ast.Compare(left, [*ops[:n], SWAPS[type(op)](), *ops[n + 1 :]], rest)
        case ast.BoolOp(op, values):
            yield ast.BoolOp(SWAPS[type(op)](), values)
        case ast.BinOp(left, ast.Add() | ast.Sub() as op, right):
            yield ast.BinOp(left, SWAPS[type(op)](), right)
        case ast.UnaryOp(ast.Not(), operand):
            yield operand
        case ast.IfExp(test, body, orelse):
            yield ast.IfExp(test, orelse, body)
        case ast.Constant(bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(int(value)) if value < 10:  # larger ones are sizes and limits, where one more is no fault
            yield ast.Constant(value + 1)
        case ast.Expr(ast.Call() | ast.Yield()) | ast.AugAssign() | ast.Raise() | ast.Continue() | ast.Break():
            yield ast.Pass()


def mutants(path):
    """The line, a description and the whole source of each mutant of a file's functions."""
    source = path.read_bytes()
    starts = [0]
    for line in source.splitlines(keepends=True):
        starts.append(starts[-1] + len(line))
    functions = (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.FunctionDef))
    for node in dict.fromkeys(node for function in functions for part in function.body for node in _code_in(part)):
        for variant in variants(node):
            start, end = starts[node.lineno - 1] + node.col_offset, starts[node.end_lineno - 1] + node.end_col_offset
            new = ast.unparse(variant)
            mutant = source[:start] + (new if isinstance(variant, ast.stmt) else f"({new})").encode() + source[end:]
            yield node.lineno, f"{ast.unparse(node):.70} -> {new:.70}", mutant


def _code_in(node):
    """A node and all below it, but for f-strings: before Python 3.12, places within them are not exact."""
    if not isinstance(node, ast.JoinedStr):
        yield node
        for child in ast.iter_child_nodes(node):
            yield from _code_in(child)


def tests_of(module):
    return tuple(TESTS.get(module.replace("/", "_").partition("_")[0], [f"engine/test_{module}.py"]))


def run(copy, tests, seconds):
    """The CPU time in which the tests pass. None if they fail, or take over `seconds`, as an endless loop does."""
    if pid := os.fork():
        _, status, usage = os.wait4(pid, 0)
        return None if status else usage.ru_utime + usage.ru_stime
    try:
        resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
        signal.alarm(10 * seconds)
        os.chdir(copy)
        sys.path.insert(0, str(copy))
        for stream in (1, 2):
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
        options = ["-x", "--tb=no", "--assert=plain", "-p", "no:cacheprovider", f"--basetemp={copy}/scratch"]
        os._exit(pytest.main([*options, *(f"tests/{test}" for test in tests)]))
    finally:
        os._exit(1)


def copy_tree(copy):
    """The layers as the one package that they install as, which then hides the installed one."""
    layers = {"api": "lorelog", **{name: f"lorelog/{name}" for name in ("engine", "projections", "cli")}}
    for name, place in (layers | {"tests": "tests", "fixtures": "fixtures"}).items():
        shutil.copytree(ROOT / name, copy / place, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(ROOT / "pyproject.toml", copy)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("modules", nargs="*", metavar="MODULE", help="such as log or dream/plan; by default all")
    parser.add_argument("--sample", type=int, default=300, help="how many mutants; 0 for all")
    parser.add_argument("--seed", type=int, default=1)
    given, tried, caught = parser.parse_args(), Counter(), Counter()
    with tempfile.TemporaryDirectory() as folder:
        copy_tree(copy := Path(folder))
        engine = copy / "lorelog" / "engine"
        modules = given.modules or [str(path.relative_to(engine))[:-3] for path in sorted(engine.rglob("*.py"))]
        every = [(module, *mutant) for module in modules for mutant in mutants(engine / f"{module}.py")]
        chosen = sorted(Random(given.seed).sample(every, min(given.sample or len(every), len(every))))
        sys.dont_write_bytecode, sys.pycache_prefix = False, None
        usual = {tests: run(copy, tests, 300) for tests in {tests_of(module) for module, *_ in chosen}}
        assert all(usual.values()), f"fail or are missing: {[tests for tests in usual if not usual[tests]]}"
        sys.dont_write_bytecode = True  # a cache tells sources apart only by their size and second
        for module, line, what, source in chosen:
            original = (path := engine / f"{module}.py").read_bytes()
            for cached in path.parent.glob(f"__pycache__/{path.stem}.*"):
                cached.unlink()
            path.write_bytes(source)
            survived = bool(run(copy, tests := tests_of(module), int(3 * usual[tests]) + 2))
            path.write_bytes(original)
            tried[module] += 1
            caught[module] += not survived
            if survived:
                print(f"survived: engine/{module}.py:{line}: {what}", flush=True)
    print(*(f"{module}: {caught[module]} of {count}" for module, count in tried.items()), sep="\n")
    print(f"{caught.total()} of {tried.total()} caught ({caught.total() / tried.total():.0%}); {len(every)} possible")


if __name__ == "__main__":
    main()
