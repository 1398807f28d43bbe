"""A change to a file of settings: planned on its text, and made only if nobody has saved the file since."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from lorelog.engine.disk import write_atomically
from lorelog.engine.errors import InvalidInput, StorageError

_BOM = "\ufeff"
_SAYS_NOTHING = re.compile(r'(?:[\s\ufeff{}\[\]:,]|"\w+"(?=\s*:))*')


class Edit(NamedTuple):
    """A file's text before and after, where the empty text stands for no settings."""

    path: Path
    before: str
    after: str
    what: str = ""

    @classmethod
    def of(cls, path: Path) -> "Edit":
        return cls(path, text := _read(path), text)

    def then(self, what: str, change: Callable[[str], str]) -> "Edit":
        """This edit and a further change."""
        with _parsing(self.path):
            after = change(self.after.removeprefix(_BOM))
        if after and self.after.startswith(_BOM):
            after = _BOM + after
        if after == self.after:
            return self
        return self._replace(after=after, what=f"{self.what}, and {what}" if self.what else what)

    def apply(self, home: Path) -> None:
        """A file that is left empty goes, unless we found it so: the store in `home` keeps such a file's bytes."""
        target = self.path.resolve()  # a link into a dotfiles repository stays a link
        original = home / "blank-files" / sha256(bytes(target)).hexdigest()[:16]
        if _read(self.path) != self.before:
            raise StorageError(f"{self.path} changed in the meantime and was left alone", "Run the command again.")
        if target.exists() and not os.access(target, os.W_OK):
            raise StorageError(f"{self.path} is read-only and was left alone", "Check its permissions.")
        try:
            if self.after:
                if target.exists() and _SAYS_NOTHING.fullmatch(self.before):
                    write_atomically(original, [self.before.encode()])
                _write(target, self.after.encode())
            elif original.exists():
                _write(target, original.read_bytes())
                original.unlink()
            elif self.path.is_symlink():
                _write(target, b"{}\n" if target.suffix == ".json" else b"")
            else:
                target.unlink()
        except OSError as error:
            raise StorageError(f"Cannot write {self.path}: {error.strerror}", "Check its permissions.") from error


@contextmanager
def reading(path: Path) -> Iterator[str]:
    """A file's text. What goes wrong in making sense of it is told as a fault of the file."""
    with _parsing(path):
        yield _read(path).removeprefix(_BOM)


@contextmanager
def _parsing(path: Path) -> Iterator[None]:
    hint = "It was left as it is. Fix it and run the command again."
    try:
        yield
    except (ValueError, RecursionError) as error:
        raise InvalidInput(f"Cannot parse {path}: {error}", hint) from None
    except (AttributeError, TypeError, KeyError):
        raise InvalidInput(f"{path} does not have the layout that its host documents", hint) from None


def _read(path: Path) -> str:
    try:
        return path.read_bytes().decode()
    except FileNotFoundError:
        return ""
    except UnicodeDecodeError:
        raise InvalidInput(f"{path} is not UTF-8 text", "It was left as it is. Save it as UTF-8.") from None
    except OSError as error:
        raise StorageError(f"Cannot read {path}: {error.strerror}", "Check its permissions.") from error


def _write(path: Path, data: bytes) -> None:
    mode = path.stat().st_mode if path.exists() else 0o600
    write_atomically(path, [data])
    path.chmod(mode)
