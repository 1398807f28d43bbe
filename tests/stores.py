"""Looking at a store's files from outside."""

import json


def pages(folder):
    """The bytes of MEMORY.md and each journal."""
    paths = [*folder.glob("MEMORY.md"), *folder.glob("journal/*.md")]
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def snapshot(home):
    return {path: path.read_bytes() for path in home.rglob("*") if path.is_file()}


def holders(home, text):
    """The files that hold a text, in any case."""
    return [path for path, data in snapshot(home).items() if text.lower().encode() in data.lower()]


def segments(memory, scope="workspace"):
    return sorted(memory.scope(scope).folder.glob("log/*/*.jsonl"))


def texts(memory, **options):
    return [item.text for item in memory.list(**options)]


def import_lines(memory, *records):
    path = memory.path.parent / "lines.jsonl"
    path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    return memory.import_path(path)


def assert_replays(memory, out):
    """The files are what the log alone gives, and the store verifies."""
    assert memory.verify().problems == []
    for scope in ("workspace", "global"):
        if memory.scope(scope).exists():
            memory.replay(out / scope, scope=scope)
            assert pages(out / scope) == pages(memory.scope(scope).folder)
