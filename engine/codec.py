"""One event as one line: sealing, hashing, checking and blanking. docs/log-format.md describes the bytes."""

import os
import re
from collections.abc import Container, Iterator
from contextlib import suppress
from hashlib import sha256

import msgspec
from msgspec.structs import replace

from lorelog.engine.errors import NewerFormat
from lorelog.engine.events import FORMAT, NO_FACTS, Change, Content, Event

HASH_KEY = b',"hash":"'
SEALED_KEY = b'","sealed":['
END = b"]}\n"
BLANK = b"null"
_PART = rb'(?s)\{"salt":"[0-9a-f]+"(?:,"\w+":"(?:[^"\\]++|\\.)*+")*+\}'

_encode = msgspec.json.Encoder().encode
_decode_event = msgspec.json.Decoder(Event).decode
_decode_part = msgspec.json.Decoder(Content).decode


class BadLine(ValueError):
    """A line is not an event as it was written. The message says in what way."""


class _Versioned(msgspec.Struct):
    v: int


def encode(event: Event) -> bytes:
    """The event's line. Salts its free text and fills in its seals and hash."""
    parts = []

    def seal(content: Content) -> str:
        content.salt = os.urandom(16).hex()
        parts.append(part := _encode(content))
        return sha256(part).hexdigest()

    for change in event.changes:
        change.seal = seal(change.content) if change.content else None
    event.seal = seal(event.detail) if event.detail else None
    public = [replace(change, content=None) for change in event.changes]
    facts = NO_FACTS if event.facts == NO_FACTS else event.facts  # only the default itself is left out
    hashed = _encode(replace(event, changes=public, facts=facts, detail=None, hash="", sealed=None))[:-1]
    event.hash = sha256(hashed).hexdigest()
    return b"".join((hashed, HASH_KEY, event.hash.encode(), SEALED_KEY, b",".join(parts), END))


def decode(line: bytes) -> Event:
    """The event on a line, once its hash and every seal have been checked."""
    try:
        event = _decode_event(line)
        parts = event.sealed
        if parts is None or event.v != FORMAT:
            raise BadLine("it is not an event")
        tail = b"".join((HASH_KEY, event.hash.encode(), SEALED_KEY, b",".join(parts), END))
        # Any other ending stays on and fails too, since no line can hold its own hash.
        if sha256(line.removesuffix(tail)).hexdigest() != event.hash:
            raise BadLine("its hash does not match its bytes")
        for change in event.changes:  # text counts only under a seal, where a purge can blank it
            change.content = _unseal(parts.pop(0), change.seal) if change.seal else None
        event.detail = _unseal(parts.pop(0), event.seal) if event.seal else None
        if parts:
            raise BadLine("it has a sealed part too many")
    except IndexError:
        raise BadLine("a sealed part is missing") from None
    except (ValueError, RecursionError) as error:
        _refuse_newer(line)
        raise error if isinstance(error, BadLine) else BadLine("it is not an event") from None
    event.sealed = None
    return event


def _unseal(part: msgspec.Raw, seal: str) -> Content | None:
    if sha256(part).hexdigest() == seal:
        return _decode_part(part)
    if bytes(part) != BLANK:
        raise BadLine("its text does not match its seal")
    return None


def _refuse_newer(line: bytes) -> None:
    try:
        version = msgspec.json.decode(line, type=_Versioned).v
    except (ValueError, RecursionError):
        return
    # A line of this format whose first digit was damaged is damage, not news.
    hashed, found, rest = line.partition(HASH_KEY)
    as_ours = hashed.replace(b'{"v":%d,' % version, b'{"v":%d,' % FORMAT, 1)
    if version > FORMAT and not (found and rest.startswith(sha256(as_ours).hexdigest().encode())):
        raise NewerFormat(f"The log has format {version} and this version reads {FORMAT}", "Please upgrade Lorelog.")


def seals(event: Event) -> list[tuple[str, Change | None, Content | None]]:
    """Each seal in the order of `sealed`, with its change (None for the detail) and its content (None if blank)."""
    found: list[tuple[str, Change | None, Content | None]] = [(c.seal, c, c.content) for c in event.changes if c.seal]
    return [*found, (event.seal, None, event.detail)] if event.seal else found


def blank(line: bytes, erased: Container[str]) -> bytes:
    """The line without the parts whose seals are in `erased`. Its hash still holds."""
    event = _decode_event(line)
    parts = event.sealed or []
    kept = [BLANK if seal in erased else part for (seal, _, _), part in zip(seals(event), parts, strict=True)]
    return line[: -len(b",".join(parts) + END)] + b",".join(kept) + END


def salvage(damaged: bytes) -> Iterator[bytes]:
    """The events whose hashed halves are intact in these bytes, each as a line, with any damaged part blank."""
    for piece in re.split(rb'(?=\{"v":\d+,"chain":")', damaged):  # a damaged line break joins two events
        hashed, _, rest = piece.partition(HASH_KEY)
        if sha256(hashed).hexdigest().encode() == rest[:64]:
            found = {sha256(part).hexdigest(): part for part in re.findall(_PART, rest)}
            with suppress(ValueError, RecursionError):  # a right hash does not make it an event
                parts = [found.get(seal, BLANK) for seal, _, _ in seals(_decode_event(hashed + b"}"))]
                decode(line := b"".join((hashed, HASH_KEY, rest[:64], SEALED_KEY, b",".join(parts), END)))
                yield line
