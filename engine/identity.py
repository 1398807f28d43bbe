"""Which project a folder belongs to. Reads git's files directly, since starting git would cost a hook its budget."""

import os
import re
from binascii import crc32
from urllib.parse import unquote

from msgspec import Struct

_MAX_LOCAL_ORIGINS = 8  # local clones may name each other in a circle


class Project(Struct, frozen=True):
    """`identity` is "host/path" of the origin, or else `checkout`: the main checkout, or outside git the folder."""

    identity: str
    checkout: str


def identify(folder: str | os.PathLike[str], _depth: int = 0) -> Project:
    folder = os.path.realpath(folder)
    repository = _repository(folder, upwards=not _depth)
    if repository is None:
        return Project(path_identity(folder), path_identity(folder))
    checkout = repository.removesuffix(f"{os.sep}.git") or os.sep
    origin = _origin(os.path.join(repository, "config"))
    identity = remote_identity(origin)
    if origin and not identity and _depth < _MAX_LOCAL_ORIGINS:  # a clone of a folder is that folder's project
        identity = identify(os.path.join(checkout, unquote(origin.removeprefix("file://"))), _depth + 1).identity
    return Project(identity or path_identity(checkout), path_identity(checkout))


def remote_identity(url: str) -> str | None:
    """Host and path, case-folded, without scheme, user, credentials, port or `.git`. None for a local path."""
    scheme, found, rest = url.partition("://")
    if found:
        if "@" in rest:  # a password may hold a slash, which no port does
            rest = re.sub(r"^[^/:\[]*:(?!\d*/)[^@]*@", "", rest)
        host, _, path = rest.partition("/")
        host = re.sub(r":\d*$", "", host.rpartition("@")[2])
    else:
        host, _, path = url.partition(":")
        host = host.rpartition("@")[2]
        if "/" in host or len(host) == 1:  # a colon in a path, or a drive letter
            return None
    path = unquote(path.partition("?")[0]).strip("/").casefold().removesuffix(".git").rstrip("/")
    return f"{host.casefold()}/{path}" if host and path and scheme != "file" else None


def path_identity(path: str) -> str:
    """One spelling for a path. Windows ignores case and takes either slash."""
    if path[1:3] in (":\\", ":/") or path.startswith("\\\\"):
        path = path.replace("\\", "/").casefold()
    return os.fsencode(path.rstrip("/") or "/").decode(errors="backslashreplace")


def folder_name(identity: str) -> str:
    """The project's folder in the store: a slug for people, and a checksum of the whole identity."""
    words = re.findall("[a-z0-9]+", identity.rpartition("/")[2].lower())
    return f"{'-'.join(words)[:40].strip('-') or 'project'}-{crc32(identity.encode()):08x}"


def _repository(folder: str, upwards: bool) -> str | None:
    """The git folder that every worktree of the enclosing repository shares."""
    while True:
        git = os.path.join(folder, ".git")
        if os.path.isfile(git):
            git = os.path.join(folder, _read(git).removeprefix("gitdir:").strip())
        if os.path.isdir(git):
            return os.path.realpath(os.path.join(git, _read(os.path.join(git, "commondir")).strip()))
        if not upwards or folder == os.path.dirname(folder):
            return None
        folder = os.path.dirname(folder)


def _origin(config: str) -> str:
    section = ""
    for line in _read(config).split("\n"):
        key, _, value = (part.strip() for part in line.partition("="))
        if key.startswith("["):
            section = "".join(key.partition("]")[0].split()).lower()
        elif section == '[remote"origin"' and key.lower() == "url":
            url = value.split('"')[1] if value.startswith('"') else value.partition(" #")[0].partition(" ;")[0]
            return url.strip().replace("\\\\", "\\")
    return ""


def _read(path: str) -> str:
    try:
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            return file.read()
    except FileNotFoundError:
        return ""
