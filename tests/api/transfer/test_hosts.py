import re
from pathlib import Path

import pytest

from lorelog import InvalidInput
from lorelog.transfer.grok import folder_name, remote_path

GROK = {
    "memory/MEMORY.md": "# Global Memory\n\n> A notice.\n\n## Preferences\n\n<!-- add some -->\n\n## answer briefly\n",
    "memory/widgets-7d43613e/MEMORY.md": "# Project Memory — /x\n\n> A notice.\n\n## Money\n\n- Count in cents\n",
    "memory/widgets-7d43613e/sessions/2026-09-18-interval-01a0b3c3.md": (
        "## Locks\n\n- Too short\n\n---\n\n<!-- flush 09:35:02 UTC -->\n\n## Locks\n\n- Now 120 s"
    ),
    "memory/widgets-7d43613e/sessions/2026-09-18-why-01a0b3c3.md": (
        "## Session Summary\n\n- **Date:** 2026-09-18 09:41 UTC\n\n## Topics Discussed\n\n1. Why twice?\n"
    ),
    "memory/gadgets-00000000/MEMORY.md": "- Another project's",
    "memory-v2/global/MEMORY.md": "# Global memory index\n\n- **Generated**",
    "memory-v2/global/observations/_inbox/remember-a.md": "## sign commits",
    "memory-v2/workspaces/widgets-7d43613e/topics/money.md": "# Money\n\n- Count in cents\n\n## Tax\n- Round last\n",
    "memory-v2/workspaces/widgets-7d43613e/observations/_inbox/a__n000.md": (
        '---\ntype: user\ntopic_hint: "exports"\ncreated_at: 1789823040\n---\n\n# Stream rows\n\nThey are many.\n'
    ),
    "memory-v2/workspaces/widgets-7d43613e/archive/dream_a/b.md": "# Already in a topic",
}


def plant(folder, files):
    for name, text in files.items():
        (path := Path.home() / folder / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8")


def found(memory):
    return [(item.source, item.topic, item.text) for item in memory.list()]


def test_both_of_grok_builds_layouts_come_in_once_and_go_with_one_undo(memory, git):
    git("init")
    git("remote", "add", "origin", "git@github.com:acme/widgets.git")
    plant(".grok", GROK)
    memory.import_from("grok")
    assert found(memory) == [
        ("global", None, "answer briefly"),
        ("global", None, "sign commits"),
        ("workspace", "Money", "Count in cents"),
        ("workspace", "Money / Tax", "Round last"),
        ("workspace", "exports", "Stream rows\n\nThey are many."),
        ("session", "Locks", "Too short"),
        ("session", "Locks", "Now 120 s"),
        ("session", "Topics Discussed", "1. Why twice?"),
    ]
    times = [f"{item.at:%m-%d %H:%M}" for item in memory.list()[4:]]
    assert times == ["09-19 13:04", "09-18 00:00", "09-18 09:35", "09-18 09:41"]
    assert memory.import_from("grok").added == 0
    assert all((Path.home() / ".grok" / name).read_text("utf-8") == text for name, text in GROK.items())
    memory.undo()
    assert found(memory) == []


@pytest.mark.parametrize(
    ("url", "name"),
    [
        ("ssh://git@host:2222/acme/widgets.git", "widgets-7d43613e"),
        ("https://github.com/Acme/Widgets.git", "widgets-750f5df9"),
        ("https://github.com/acme/widgets.git/", "widgets-git-614e2f95"),
        ("https://gitlab.com/grp/sub/My_App.v2.git", "my-app-v2-a82827f8"),
        ("github.com:acme/widgets.git", None),
        ("git@host:widgets.git", None),
        ("/srv/git/widgets.git", None),
    ],
)
def test_a_project_is_looked_for_under_the_name_that_grok_build_gives_it(url, name):
    assert ((path := remote_path(url)) and folder_name(path)) == name


def test_with_no_origin_grok_builds_memory_is_found_by_folder(memory, project, monkeypatch):
    monkeypatch.setenv("GROK_HOME", "~/elsewhere")
    plant("elsewhere", {f"memory/{folder_name(str(project.resolve()))}/MEMORY.md": "- Ours"})
    assert memory.import_from("grok").added == 1


def test_claude_codes_facts_stay_whole_and_are_found_from_a_subfolder(memory, project, git):
    git("init")
    (project / "src").mkdir()
    fact = "Use a real database.\n\n**Why:** mocks hid a bug."
    plant(
        f".claude/projects/{re.sub('[^A-Za-z0-9]', '-', str(project.resolve()))}/memory",
        {
            "MEMORY.md": "# Index\n\n## Tests\n- [No mocks](mocks.md) — a hook\n\n## Other\n- Port is 6100\n",
            "mocks.md": f"---\nname: No mocks\ndescription: >\n  How to\n  test\ntype: user\n---\n\n{fact}\n",
        },
    )
    with memory.open(project / "src") as below:
        below.import_from("claude")
    assert [row[1:] for row in found(memory)] == [
        ("Other", "Port is 6100"), ("No mocks", "How to test"), ("No mocks", fact),
    ]  # fmt: skip


def test_of_codexs_task_groups_only_this_projects_come_in(memory, project):
    groups = (
        f"# Task Group: {name}\napplies_to: cwd={cwd}; reuse_rule=always\n\n## Task 1\n### keywords\n- a, b\n\n"
        f"## Reusable knowledge\n- Fact of {name}\n"
        for name, cwd in [("Ours", project), ("Theirs", f"{project}-2"), ("Both", f"/nowhere and cwd={project}")]
    )
    plant(".codex", {"memories/MEMORY.md": "".join(groups)})
    memory.import_from("codex")
    assert found(memory) == [("workspace", f"{n} / Reusable knowledge", f"Fact of {n}") for n in ("Ours", "Both")]


def test_geminis_global_project_and_private_notes_each_reach_their_scope(memory, project):
    (project / "GEMINI.md").write_text("Shared")
    ours = {"tmp/project-1/.project_root": str(project), "tmp/project-1/memory/MEMORY.md": "Private"}
    theirs = {"tmp/project/.project_root": "/other/project", "tmp/project/memory/MEMORY.md": "Theirs"}
    plant(".gemini", {"GEMINI.md": "Everywhere", **ours, **theirs})
    memory.import_from("gemini")
    assert found(memory) == [
        ("global", None, "Everywhere"),
        ("workspace", None, "Shared"),
        ("workspace", None, "Private"),
    ]


def test_a_host_with_no_memory_gives_nothing_and_an_unknown_one_is_refused(memory):
    assert [memory.import_from(host).files for host in ("grok", "claude", "codex", "gemini")] == [()] * 4
    assert not memory.home.exists()
    with pytest.raises(InvalidInput, match="grok, claude"):
        memory.import_from("cursor")
