"""What any release has stored opens whole. The stores' own Markdown files are the expected ones."""

import json
import re
import shutil
from pathlib import Path

import msgspec
import pytest
from stores import pages

ROOT = Path(__file__).parent.parent
STORES = sorted(ROOT.glob("fixtures/stores/format-*"))


@pytest.mark.parametrize("with_files", [True, False], ids=["as it was left", "from the log alone"])
@pytest.mark.parametrize("store", STORES, ids=lambda store: store.name)
def test_a_released_store_opens_whole(store, with_files, home, memory, git, notices):
    shutil.copytree(store / "home", home, ignore=None if with_files else shutil.ignore_patterns("*.md"))
    git("init", "-q")
    git("remote", "add", "origin", "git@example.com:acme/shop.git")
    expected = json.loads((store / "expected.json").read_bytes())

    found = [[item.id, item.source, item.text, item.at, item.author] for item in memory.list()]
    assert json.loads(msgspec.json.encode(found)) == expected["items"]
    assert {event.id: event.type for event in memory.log()} == expected["events"]
    assert [proposal.text for proposal in memory.reviews()] == expected["reviews"]
    for scope in map(memory.scope, ("workspace", "global")):
        assert pages(scope.folder) == pages(store / "home" / scope.folder.relative_to(home))
    assert memory.sql("SELECT count(*) FROM events").rows[0][0] == len(expected["events"])
    assert memory.search("idempotency") and notices == []
    memory.remember("Going on")
    assert memory.verify().ok


def test_the_latest_store_has_every_documented_type_of_event():
    table = (ROOT / "docs/log-format.md").read_text(encoding="utf-8").partition("### Types")[2].partition("\n## ")[0]
    documented = {name for cell in re.findall(r"^\| (.*?) \|", table, re.MULTILINE)[1:] for name in cell.split(", ")}
    stored = json.loads((STORES[-1] / "expected.json").read_bytes())["events"].values()
    assert {f"`{type}`" for type in stored} == documented
