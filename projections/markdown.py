"""Items as Markdown. A page's file is its header, its title and the piece of each item in order."""

from collections.abc import Iterable, Iterator, Sequence

from lorelog.engine.events import NOTES
from lorelog.engine.items import Item

RENDERER = 1

HEADER_START = "<!-- lorelog "
NO_TOPIC = "(no topic)"
SESSION_START = "(session "

# What Markdown or an editor would lose is written as a character reference, such as &#x0D; for a carriage return.
REFERENCE_START = "&#x"
_UNSHOWABLE = (*range(9), *range(11, 32), *range(0x7F, 0xA0), 0x2028, 0x2029)
_REFERENCES = {code: f"&#x{code:02X};" for code in _UNSHOWABLE}

_BULLET, _NUMBERED, _BLOCK = range(3)


def header(position: Sequence[str]) -> str:
    """The first line. It names what the file was rendered from, which is what an edit is compared with."""
    return f"{HEADER_START}v{RENDERER} at {','.join(position) or 'start'}: edit freely, but keep this line -->\n"


def title(page: str) -> str:
    return "# Memory\n" if page == NOTES else f"# {page}\n"


def piece(previous: Item | None, item: Item) -> str:
    """What `item` adds to a file after `previous`, with a heading if it opens a section."""
    if previous and (previous.place[0], previous.topic, previous.session) == (item.place[0], item.topic, item.session):
        return "".join(run(previous.text, [item.text]))
    named = previous or item.page != NOTES or item.topic
    return (f"\n## {heading(item)}\n\n" if named else "\n") + shaped(item.text)[1]


def run(previous: str, texts: Iterable[str]) -> Iterator[str]:
    """The pieces of texts that follow `previous` within its section."""
    last = _shape(previous)
    for text in texts:
        shape, block = shaped(text)
        yield block if shape == last != _BLOCK else f"\n{block}"
        last = shape


def pieces(items: Iterable[Item]) -> Iterator[str]:
    """The pieces of one page's items, which must be in order."""
    previous = None
    for item in items:
        yield piece(previous, item)
        previous = item


def heading(item: Item) -> str:
    """The name of an item's section: a topic, or a journal entry's time, topic and session."""
    if item.page == NOTES:
        return _label(item.topic) if item.topic else NO_TOPIC
    offset = item.at.utcoffset()
    minutes = int((item.place[0] + (offset.total_seconds() if offset else 0)) // 60)
    topic = f" {_label(item.topic)}" if item.topic else ""
    session = f" {SESSION_START}{_label(item.session)})" if item.session else ""
    return f"{minutes // 60 % 24:02}:{minutes % 60:02}{topic}{session}"


def shaped(text: str) -> tuple[int, str]:
    """A text's shape, and its lines in a file."""
    if text[:1].isalpha() and text.isprintable() and text[-1] != " " and REFERENCE_START not in text:
        return _BULLET, f"- {text}\n"
    shape, text = _shape(text), _escaped(text)
    if shape != _BULLET:
        return shape, f"{text}\n"
    first, *rest = text.split("\n")
    if not first.strip("- \t"):  # after the bullet it could read as a horizontal rule
        first = _first_escaped(first)
    return shape, f"- {first}\n" + "".join(f"  {line}\n" if line else "\n" for line in rest)


def _shape(text: str) -> int:
    """Text stands without a bullet only if it is sure to be read back as one whole block."""
    start = text[:1]
    if start not in "`~|0123456789" or text != text.strip() or HEADER_START in text:
        return _BULLET
    lines = text.split("\n")
    if start.isdigit():
        return _NUMBERED if _is_numbered(lines) else _BULLET
    whole = len(lines) > 1 and (all(line.startswith("|") for line in lines) or _is_fence(lines))
    return _BLOCK if whole else _BULLET


def _is_numbered(lines: list[str]) -> bool:
    marker, _, words = lines[0].partition(" ")
    number, indent = marker[:-1], " " * (len(marker) + 1)
    if not (marker[-1] in ".)" and number.isascii() and number.isdigit() and len(number) < 10 and words[:1].strip()):
        return False
    return all(line.startswith(indent) or not line for line in lines[1:])


def _is_fence(lines: list[str]) -> bool:
    fence = lines[-1]
    if len(fence) < 3 or (fence.strip("`") and fence.strip("~")) or not lines[0].startswith(fence):
        return False
    return fence[0] not in lines[0][len(fence) :] and not any(line.lstrip().startswith(fence) for line in lines[1:-1])


def _label(label: str) -> str:
    label = _escaped(label).replace("\n", "&#x0A;").replace(SESSION_START, _first_escaped(SESSION_START))
    if label == NO_TOPIC:
        return _first_escaped(label)
    closes_heading = label.endswith("#") and not label.rstrip("#")[-1:].strip()
    return _last_escaped(label) if closes_heading or label.endswith(SESSION_START.rstrip()) else label


def _escaped(text: str) -> str:
    text = text.replace(REFERENCE_START, _first_escaped(REFERENCE_START))
    if not text.replace("\n", "").isprintable():
        text = text.translate(_REFERENCES)
    if text[:1].isspace():
        text = _first_escaped(text)
    return _last_escaped(text) if text[-1:].isspace() else text


def _first_escaped(text: str) -> str:
    return f"&#x{ord(text[0]):02X};{text[1:]}" if text else text


def _last_escaped(text: str) -> str:
    return text[:-1] + _first_escaped(text[-1])
