"""Memory follows a project to its new name, on every machine."""

import pytest
from replicas import git, killed, stored, texts

from lorelog import NotFound


def folder(fleet, name, origin=None):
    git(fleet.root, "init", "-q", "--template=", name)
    if origin:
        git(fleet.root / name, "remote", "add", "origin", origin)
    return fleet.root / name


@pytest.mark.parametrize("spelling", ["{root}/old", "{root}/old/", "../old", "old"])
def test_case_31_one_command_relinks_a_renamed_folder(fleet, spelling):
    old = fleet.machine("a", folder(fleet, "old"))
    path = old.remember("From before").path
    path.write_text(path.read_text() + "- By hand\n")
    new = fleet.machine("a", old.path.rename(fleet.root / "new"))
    new.remember("From after")
    assert new.link(spelling.format(root=fleet.root)).events == 2
    assert texts(new) == ["By hand", "From after", "From before"] and new.verify().ok
    assert [known.project for known in new.projects()] == [str(new.path)]
    assert texts(fleet.machine("a", folder(fleet, "old"))) == []


def test_case_31_memory_follows_when_a_repository_gains_an_origin(fleet):
    memory = fleet.machine("a", folder(fleet, "app"))
    memory.remember("From before")
    git(memory.path, "remote", "add", "origin", "git@example.invalid:acme/app.git")
    assert texts(memory) == ["From before"]
    assert texts(fleet.machine("a", folder(fleet, "clone", "https://example.invalid/acme/app"))) == ["From before"]
    git(memory.path, "remote", "set-url", "origin", "git@example.invalid:acme/other.git")
    assert texts(memory) == []


def test_two_origins_stay_one_project_on_every_machine(fleet):
    alias, real = folder(fleet, "one", "work:acme/app.git"), folder(fleet, "two", "git@example.invalid:acme/app.git")
    a, b = fleet.machine("a", real), fleet.machine("b", alias)
    b.remember("Under the alias")
    fleet.sync(b, a)
    a.link("work:acme/app.git")
    assert a.link("work:acme/app.git").already
    b.remember("Written meanwhile")
    fleet.sync(b, a, b)
    fleet.sync(new := fleet.machine("new", alias))
    assert texts(a) == texts(b) == texts(new) == ["Under the alias", "Written meanwhile"]


@pytest.mark.parametrize("both", [False, True])
def test_a_project_known_by_its_path_is_joined_across_machines(fleet, both):
    a, b = fleet.machine("a", folder(fleet, "laptop")), fleet.machine("b", folder(fleet, "desktop"))
    secret = a.remember("zqwombat5521")
    b.remember("From the desktop")
    fleet.sync(a, b, a)
    b.link(a.path)
    if both:
        a.link(b.path)
    fleet.sync(a, b, a)
    a.remember("From the laptop")
    b.purge(secret.id)
    fleet.sync(a, b, a)
    fleet.sync(new := fleet.machine("new", a.path))
    assert texts(a) == texts(b) == texts(new) == ["From the desktop", "From the laptop"]
    assert b"zqwombat" not in stored(a) + stored(b) + fleet.reachable()
    assert not a.sync().scopes and not b.sync().scopes


def test_a_path_that_was_given_up_is_free_on_every_machine(fleet):
    a, b = fleet.machine("a", folder(fleet, "scratch")), fleet.machine("b")
    a.remember("Of the first project")
    fleet.sync(a, b)
    git(a.path, "remote", "add", "origin", "git@example.invalid:acme/app.git")
    a.list()
    fleet.sync(a, b)
    first = fleet.machine("b", a.path.rename(fleet.root / "app"))
    second = fleet.machine("a", folder(fleet, "scratch"))
    second.remember("Of the second project")
    fleet.sync(second, b, second)
    assert texts(first) == ["Of the first project"]
    assert texts(second) == texts(fleet.machine("b", second.path)) == ["Of the second project"]


def test_a_chosen_project_stays_chosen_when_another_machine_links_it(fleet):
    a, b = fleet.machine("a", folder(fleet, "laptop")), fleet.machine("b", folder(fleet, "desktop"))
    a.remember("From the laptop")
    a.sync(fleet.remote, only=[a.path])
    fleet.sync(b)
    b.link("laptop")
    b.remember("From the desktop")
    a.remember("Written meanwhile")
    fleet.sync(b, a, b)
    assert len(texts(a)) == 3 and texts(a) == texts(b)


def test_a_file_that_cannot_be_read_is_kept_by_a_link(fleet, a):
    old = fleet.machine("a", folder(fleet, "old"))
    old.remember("From before").path.write_bytes(b"caf\xe9 au lait")
    a.link(old.path)
    assert texts(a) == ["From before"] and b"caf\xe9 au lait" in stored(a)


def test_a_name_that_stands_for_no_project_or_for_several_is_refused(fleet, a):
    for name in ("one/app", "two/app"):
        fleet.machine("a", folder(fleet, name)).remember("A note")
    with pytest.raises(NotFound, match=r"could be .*/app or "):
        a.link("app")
    for name in ("nothing", "", "global"):
        with pytest.raises(NotFound, match="There is no project"):
            a.link(name)


@pytest.mark.soak
def test_a_link_killed_at_any_point_loses_nothing(fleet, a):
    old = fleet.machine("a", folder(fleet, "old"))
    old.remember("From before")
    old.flush("## Decisions\n- We use tabs", session="one")
    a.remember("From after")
    for point in range(1, 1000):
        victim = fleet.copy(a, f"victim-{point}")
        died = killed(victim, point, "link", old.path)
        assert victim.verify().ok
        victim.link(old.path)
        assert texts(victim) == texts(fleet.machine(victim.home.name, old.path))
        assert texts(victim) == ["From after", "From before", "We use tabs"]
        if not died:
            break
    assert point > 10


def test_a_project_is_named_by_the_end_of_its_identity_if_no_other_ends_so(fleet, a):
    for host in ("one", "two"):
        fleet.machine("a", folder(fleet, host, f"git@{host}.invalid:acme/widgets.git")).remember(f"From {host}")
    fleet.machine("a", folder(fleet, "three", "git@one.invalid:acme/gears.git")).remember("From three")
    with pytest.raises(NotFound, match="could be"):
        a.link("acme/widgets")
    with pytest.raises(NotFound, match="no project"):
        a.link("me/gears")
    assert a.link("Acme/Gears.git").former == "one.invalid/acme/gears" and texts(a) == ["From three"]
