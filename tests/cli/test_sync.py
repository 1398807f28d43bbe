"""sync and link at the command line."""


def test_sync_says_what_came_and_went_and_what_both_sides_changed(cli, git, memory, tmp_path):
    git("init", "--bare", "../remote.git")
    desktop = {"LORELOG_HOME": str(tmp_path / "desktop")}
    note = memory.remember("CI uses Node 18")
    assert "sent 1 remembered" in cli("sync", "../remote.git", "--auto").stdout
    assert memory.settings.memory.sync.auto
    assert cli.json("sync", "../remote.git", env=desktop)["received"] == 1
    memory.remember("CI uses Node 20", replaces=note.id)
    memory.sync()
    cli("remember", "CI uses \x1b[2J22", "--replaces", note.id, env=desktop)
    told = cli("sync", env=desktop, cwd=tmp_path).stdout
    assert all(words in told for words in ("both sides", "Node 20", "\\x1b[2J22", "lorelog review"))
    assert "Up to date" in cli("sync", env=desktop).stdout


def test_the_origin_is_used_only_with_yes(cli, git, memory):
    git("init", "--bare", "../remote.git")
    git("init")
    git("remote", "add", "origin", "../remote.git")
    memory.remember("For the team")
    assert "own origin" in cli("sync", "../remote.git", exits=1).stderr
    assert not git("ls-remote", "origin")
    cli("sync", "origin", "-y")
    assert "lorelog" in git("ls-remote", "origin")


def test_link_takes_the_path_that_a_project_had_and_asks_first(cli, memory, project, tmp_path):
    memory.remember("From before")
    project.rename(renamed := tmp_path / "renamed")
    assert "cannot be undone" in cli("link", "../project", cwd=renamed, exits=1).stderr
    assert cli.json("list", cwd=renamed) == []
    assert "with 1 event" in cli("-C", renamed, "link", "../project", "-y", cwd=tmp_path).stdout
    assert [note["text"] for note in cli.json("list", cwd=renamed)] == ["From before"]


def test_automatic_sync_is_switched_off_without_reaching_the_remote(cli, memory, configure):
    configure('[memory.sync]\nauto = true\nremote = "../gone.git"')
    cli("sync", "--no-auto")
    assert not memory.settings.memory.sync.auto


def test_a_blank_name_does_not_stand_for_this_project(cli, memory):
    memory.remember("A note")
    assert "blank name" in cli("link", "", "-y", exits=1).stderr
