"""The manual stays true: its examples run, its links lead somewhere, and nothing is missing from it."""

import json
import os
import re
import runpy
import subprocess
import sys
import tomllib
from pathlib import Path

import msgspec
import pytest

import lorelog
from lorelog import settings

ROOT = Path(__file__).parent.parent
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def read(page):
    return (ROOT / page).read_text(encoding="utf-8")


@each_page
def test_the_examples_run(page, tmp_path):
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for kind, block in re.findall(r"^```(console|python|toml)\n(.*?)^```", read(page), re.DOTALL | re.MULTILINE):
        if kind == "toml":
            if "[memory" in block:
                (tmp_path / "example.toml").write_text(block)
                assert settings.load(tmp_path / "example.toml").ignored == ()
            assert tomllib.loads(block)
            continue
        (tmp_path / "example.py").write_text(block, encoding="utf-8")
        script = "\n".join(line[2:] for line in block.split("\n") if line.startswith("$ "))
        command = ["sh", "-ec", script] if kind == "console" else [sys.executable, tmp_path / "example.py"]
        done = subprocess.run(command, env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True)
        assert done.returncode == 0, f"{block}\n{done.stderr}"


@each_page
def test_the_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", read(page)):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", read(target), re.MULTILINE)
            assert anchor in {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_the_readme_lists_every_page():
    assert [page.name for page in ROOT.glob("docs/*.md") if f"(docs/{page.name})" not in read("README.md")] == []


def test_every_command_option_and_call_is_documented():
    reference = runpy.run_path(ROOT / "docs/reference.py")
    assert reference["commands"]() == read("docs/commands.md"), "run `make docs`"
    assert reference["python"]() == read("docs/python.md"), "run `make docs`"
    assert "|  |" not in read("docs/commands.md")


def test_every_result_type_is_exported():
    results = re.findall(r"^\| `\w+\(.*?\)` \| `(.*?)` \|", read("docs/python.md"), re.MULTILINE)
    names = set(re.findall(r"[A-Z]\w+", " ".join(results))) - {"Sequence", "Iterator", "Path", "None"}
    assert names <= set(lorelog.__all__)
    assert all(getattr(lorelog, name) for name in lorelog.__all__)


def test_every_setting_is_documented_with_its_default():
    def flat(table, prefix=""):
        for key, value in table.items():
            yield from flat(value, f"{prefix}{key}.") if isinstance(value, dict) else [(prefix + key, value)]

    defaults = dict(flat(msgspec.to_builtins(settings.Settings())))
    del defaults["ignored"]
    rows = re.findall(r"^\| `([a-z_.]+)` \| (\S+) \|", read("docs/settings.md"), re.MULTILINE)
    assert dict(rows) == {
        key: "unset" if value is None else f"`{json.dumps(value)}`" for key, value in defaults.items()
    }


def test_every_environment_variable_is_documented():
    source = "".join(read(path) for folder in ("api", "cli") for path in (ROOT / folder).rglob("*.py"))
    assert set(re.findall(r'"(LORELOG_[A-Z_]+)"', source)) <= set(re.findall(r"LORELOG_\w+", read("docs/settings.md")))
