import shutil

import pytest
from stores import texts

from lorelog import Memory
from lorelog.engine.identity import folder_name, identify, path_identity, remote_identity


@pytest.fixture
def repository(tmp_path, git):
    def make(name, origin=None):
        git("init", "-q", folder := tmp_path / name)
        git("commit", "-q", "--allow-empty", "-m", "First", cwd=folder)
        if origin:
            git("remote", "add", "origin", origin, cwd=folder)
        return folder

    return make


@pytest.mark.parametrize(
    "url",
    [
        "git@example.com:Acme/API.git",
        "https://user:pa:ss@Example.com:8443/acme/api/",
        "ssh://git@example.com:22/acme/api.git/",
        "git://example.com/acme/%61pi",
        "example.com:/acme/api",
    ],
)
def test_every_spelling_of_an_origin_is_one_identity(url):
    assert remote_identity(url) == "example.com/acme/api"


@pytest.mark.parametrize("url", ["", "/srv/api.git", "../a:b", r"C:\repos\api", "file:///srv/api"])
def test_a_local_origin_is_no_remote(url):
    assert remote_identity(url) is None


def test_case_30_worktrees_subfolders_and_clones_share(repository, git, tmp_path):
    main = repository("main")
    git("worktree", "add", "-q", tmp_path / "tree", cwd=main)
    Memory.open(tmp_path / "tree").remember("From the worktree")
    git("worktree", "remove", tmp_path / "tree", cwd=main)
    (main / "packages/ui").mkdir(parents=True)
    git("clone", "-q", main, tmp_path / "clone")
    assert texts(Memory.open(main / "packages/ui")) == texts(Memory.open(tmp_path / "clone")) == ["From the worktree"]

    Memory.open(repository("ssh", "git@example.com:acme/api.git")).remember("Over SSH")
    assert texts(Memory.open(repository("https", "https://example.com/acme/api"))) == ["Over SSH"]


def test_case_31_different_projects_stay_apart(repository, tmp_path):
    folders = [tmp_path / name for name in ("仓库", "商店", "a-b", "a/b", "x/api", "y/api")]
    [folder.mkdir(parents=True) for folder in folders]
    folders += [repository(host, f"https://{host}/acme/api") for host in ("one.example", "two.example")]
    for folder in folders:
        Memory.open(folder).remember(f"Only in {folder}")
    assert all(texts(Memory.open(folder)) == [f"Only in {folder}"] for folder in folders)


def test_case_31_memory_follows_a_new_origin(repository, git):
    Memory.open(folder := repository("app")).remember("Before the origin")
    git("remote", "add", "origin", "https://example.com/acme/app", cwd=folder)
    assert texts(Memory.open(folder)) == ["Before the origin"]
    shutil.rmtree(folder)
    assert texts(Memory.open(repository("again", "git@example.com:acme/app"))) == ["Before the origin"]


def test_a_submodule_is_its_own_project(repository, git):
    outer, inner = repository("outer", "https://example.com/outer"), repository("inner", "https://example.com/inner")
    git("-c", "protocol.file.allow=always", "submodule", "add", "-q", inner, "lib", cwd=outer)
    assert identify(outer / "lib").identity == "example.com/inner"


def test_case_39_windows_paths_have_one_spelling_and_no_colon():
    assert path_identity(r"C:\Work\App") == path_identity("c:/work/app/")
    assert ":" not in folder_name(path_identity("C:\\"))


def test_a_password_with_a_slash_is_no_part_of_the_identity():
    assert remote_identity("https://ci:ab/cd@git.example.com/acme/api") == "git.example.com/acme/api"
    assert remote_identity("https://git.example.com:8443/@acme/api") == "git.example.com/@acme/api"
