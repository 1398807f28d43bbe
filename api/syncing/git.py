"""The user's own git, run in a bare repository that lasts for one exchange and lies outside the store."""

import os
import re
import shutil
import signal
import subprocess
import tempfile
from binascii import crc32
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import IO, NamedTuple

from lorelog.engine import disk
from lorelog.engine.errors import Busy, SyncError

BRANCH = "refs/heads/lorelog"
MAX_FILE_BYTES = 256 * 1024 * 1024
ANSWER_SECONDS, TRANSFER_SECONDS = 30, 900  # when nobody is there to give up

# Deltas between chunks take long to find and save nothing. Objects are not checked, since most are missing by design.
_CONFIG = f"""[core]
repositoryformatversion = 0
bare = true
hooksPath = {os.devnull}
fsync = none
compression = 1
bigFileThreshold = 100k
[fetch]
unpackLimit = 1
fsckObjects = false
writeCommitGraph = false
[maintenance]
auto = false
[pack]
useSparse = false
[push]
gpgSign = false
followTags = false
negotiate = false
"""
# Set when Lorelog runs from one of git's own hooks, and they would point git at the user's repository.
_OF_ANOTHER_REPOSITORY = re.compile(
    r"GIT_(WORK_TREE|COMMON_DIR|INDEX_FILE|NAMESPACE|\w*(OBJECT|QUARANTINE|SHALLOW)\w*)"
)
_NO_PROMPTS = {
    "GIT_TERMINAL_PROMPT": "0", "GIT_ASKPASS": "", "SSH_ASKPASS_REQUIRE": "never", "GCM_INTERACTIVE": "never",
    "LC_ALL": "C",
}  # fmt: skip
_ADVICE = ("hint:", "Could not read from remote repository", "Please make", "and the")
_DENIED = re.compile(r"(?i)authenticat|permission denied|could not read (username|password)|error: 40[13]|host key")


class Unreachable(SyncError):
    """The remote gave no answer, which is so whenever the machine is offline."""


class Incomplete(Exception):
    """The exchange needs files that were not fetched."""


class File(NamedTuple):
    """An entry of a commit's tree."""

    path: str
    id: str
    mode: str


def shown(text: str) -> str:
    """Text without the credentials of any URL in it."""
    return re.sub(r"(?<=://)[^/\s]*@", "", text)


@contextmanager
def repository(remote: str, home: Path, unattended: bool) -> Iterator["Repository"]:
    """An empty one. Those that a killed sync of this store left behind are removed, since they hold text."""
    prefix = f"lorelog-sync-{crc32(os.fsencode(home)):08x}-"
    for left in Path(tempfile.gettempdir()).glob(f"{prefix}*/objects"):
        with suppress(Busy, OSError), disk.locked(left.with_name("lock"), 0):
            shutil.rmtree(left.parent)
    with (
        tempfile.TemporaryDirectory(prefix=prefix, ignore_cleanup_errors=True) as name,
        disk.locked((folder := Path(name)) / "lock", 0),
    ):
        (folder / "objects" / "pack").mkdir(parents=True)
        (folder / "refs").mkdir()
        (folder / "HEAD").write_text("ref: refs/heads/unborn\n")
        (folder / "config").write_text(_CONFIG)
        yield Repository(folder, remote, unattended)


def origin_of(folder: Path) -> str:
    """The origin of the repository that a folder lies in, as its owner wrote it. Empty if there is none."""
    asked = subprocess.run([_program(), "config", "remote.origin.url"], cwd=folder, capture_output=True)
    return os.fsdecode(asked.stdout).strip()


@cache
def _program() -> str:
    if not (found := shutil.which("git")):
        raise SyncError("Sync needs git, which is not on the PATH", "Install git.")
    return found


class Repository:
    def __init__(self, folder: Path, remote: str, unattended: bool) -> None:
        self.folder, self.remote, self.name = folder, remote, shown(remote)
        self._unattended = unattended
        self._env = {name: value for name, value in os.environ.items() if not _OF_ANOTHER_REPOSITORY.fullmatch(name)}
        self._env |= {"GIT_DIR": str(folder)} | (_NO_PROMPTS if unattended else {})

    def refs(self) -> dict[str, str]:
        """What the remote's branches and tags point to."""
        patience = None if os.isatty(0) and not self._unattended else ANSWER_SECONDS
        try:
            listed = self._run("ls-remote", "--heads", "--tags", "--", self.remote, timeout=patience)
        except SyncError as error:
            raise self._unreachable(error.problem) from None
        return {
            ref: id for id, _, ref in (line.partition("\t") for line in listed.decode(errors="replace").splitlines())
        }

    def remember(self, commit: str, skeleton: bytes) -> None:
        """Pass for having a commit, so that only what came after it is fetched or pushed."""
        self._run("index-pack", "--stdin", input=skeleton)
        for name in ("shallow", "refs/known"):
            (self.folder / name).write_bytes(f"{commit}\n".encode())

    def skeleton(self, commit: str) -> bytes:
        """A commit and its trees, which name files and hold none of their text."""
        trees = [file.id for file in self.files(commit) if file.mode == "040000"]
        root = self._run("rev-parse", f"{commit}^{{tree}}")
        return self._run(
            "pack-objects", "-q", "--stdout", "--window=0", input="\n".join([commit, *trees, ""]).encode() + root
        )

    def fetch(self, *, whole: bool) -> str:
        """The remote's latest commit: `whole`, or what it adds to the one remembered."""
        try:
            self._run("fetch", "-q", "--no-tags", *["--depth=1"] * whole, "--", self.remote, f"+{BRANCH}:refs/theirs")
        except SyncError as error:
            raise self._unreachable(error.problem) if whole else Incomplete from None
        return self._run("rev-parse", "refs/theirs").decode().strip()

    def files(self, commit: str) -> list[File]:
        """Folders too."""
        entries = self._run("ls-tree", "-r", "-t", "-z", commit).decode(errors="replace").split("\0")[:-1]
        return [File(path, head[-40:], head[:6]) for head, _, path in (entry.partition("\t") for entry in entries)]

    def read(self, files: list[File]) -> Iterator[tuple[File, bytes]]:
        with tempfile.TemporaryFile() as ids:
            ids.write("".join(f"{file.id}\n" for file in files).encode())
            ids.seek(0)
            with self._started("cat-file", "--batch", stdin=ids) as git:
                assert git.stdout
                for file in files:
                    if (header := git.stdout.readline().split())[1:2] != [b"blob"]:
                        raise Incomplete
                    if (size := int(header[2])) > MAX_FILE_BYTES:
                        raise SyncError(f"{file.path} in {self.name} is over the limit of 256 MiB", "Remove it there.")
                    yield file, git.stdout.read(size)
                    git.stdout.read(1)

    def store(self, files: Iterable[tuple[str, bytes]]) -> list[File]:
        """Write the contents of files for a commit."""
        paths, marks = [], self.folder / "marks"
        with self._started("fast-import", "--quiet", "--depth=0", f"--export-marks={marks}") as git:
            assert git.stdin
            with suppress(BrokenPipeError):
                for path, data in files:
                    paths.append(path)
                    git.stdin.write(b"blob\nmark :%d\ndata %d\n%b\n" % (len(paths), len(data), data))
            self._finish(git)
        ids = dict(map(str.split, marks.read_text().splitlines()))
        return [File(path, ids[f":{n}"], "100644") for n, path in enumerate(paths, 1)]

    def commit(self, files: Iterable[File], parent: str | None, time: float) -> str:
        """A commit of just these files and folders. It names no person and no machine."""
        lines = ["commit refs/ours", "mark :1", f"committer Lorelog <lorelog@localhost> {max(time, 0):.0f} +0000"]
        lines += ["data 4", "Sync", *([f"from {parent}", "deleteall"] if parent else [])]
        lines += [f"M {file.mode} {file.id} {file.path}" for file in files]
        script = "\n".join([*lines, "", "get-mark :1", ""])
        return self._run("fast-import", "--quiet", input=script.encode()).decode().strip()

    def push(self, commit: str, expected: str | None) -> bool:
        """Move the remote's branch if it is still where it was. Returns False if another machine came first."""
        try:
            self._run(
                "push", "-q", f"--force-with-lease={BRANCH}:{expected or ''}", "--", self.remote, f"{commit}:{BRANCH}"
            )
        except SyncError as error:
            if self.refs().get(BRANCH) != expected:
                return False
            hint = "Check that you may push to its branch `lorelog`, which a purge or a link also has to rewrite."
            raise SyncError(f"{self.name} refused the push: {error.problem}", hint) from None
        return True

    def _unreachable(self, reason: str) -> SyncError:
        if _DENIED.search(reason):
            return SyncError(f"{self.name} refused access: {reason}", "Check your git credentials for it.")
        hint = "Check the address and the network."
        if os.path.isabs(self.remote):
            hint = "Check the path, or make a repository there with `git init --bare`."
        return Unreachable(f"Cannot reach {self.name}: {reason}", hint)

    def _run(self, *arguments: str, input: bytes = b"", timeout: float | None = None) -> bytes:
        with self._started(*arguments) as git:
            return self._finish(git, input, timeout or (TRANSFER_SECONDS if self._unattended else None))

    @contextmanager
    def _started(
        self, *arguments: str, stdin: IO[bytes] | int = subprocess.PIPE
    ) -> Iterator["subprocess.Popen[bytes]"]:
        # With no terminal, ssh cannot prompt. And git, if killed with us, could leave a path's branch locked.
        apart = os.name == "posix" and (self._unattended or os.path.isabs(self.remote))
        pipe = subprocess.PIPE
        with subprocess.Popen(
            [_program(), *arguments], stdin=stdin, stdout=pipe, stderr=pipe, env=self._env, start_new_session=apart
        ) as git:
            try:
                yield git
            except BaseException:
                if git.poll() is None and apart:
                    os.killpg(git.pid, signal.SIGTERM)
                git.terminate()
                with suppress(OSError):  # what is still buffered has no reader
                    if git.stdin:
                        git.stdin.close()
                raise

    def _finish(self, git: "subprocess.Popen[bytes]", input: bytes = b"", timeout: float | None = None) -> bytes:
        try:
            output, errors = git.communicate(input, timeout)
        except subprocess.TimeoutExpired:
            raise SyncError(f"git got no answer in {timeout:.0f} seconds", "Try again.") from None
        if git.returncode:
            raise SyncError(_reason(errors) or f"git ended with status {git.returncode}", "Try again.")
        return output


def _reason(errors: bytes) -> str:
    """What git said, on one line and without its stock advice."""
    lines = (line.strip().removeprefix("fatal: ") for line in shown(errors.decode(errors="replace")).splitlines())
    return " ".join(line for line in lines if line and not line.startswith(_ADVICE))[:600].rstrip(". ")
