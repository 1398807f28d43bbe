"""Building HTML so that text stays text: whatever was not made here is escaped."""

import re
from collections.abc import Iterable
from html import escape
from typing import TypeAlias

# A browser would hide these, or let them turn the text around them.
_UNSEEN = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


class Html(str):
    """Markup that is safe as it is."""


Child: TypeAlias = "str | Iterable[Child] | None"


def tag(name: str, /, *children: Child, **attributes: str) -> Html:
    """An element. `name` may carry classes, as in `li.note.old`, and `data_copy` stands for `data-copy`."""
    name, _, classes = name.partition(".")
    if classes:
        attributes["class"] = classes.replace(".", " ")
    written = "".join(f' {key.replace("_", "-")}="{_escaped(value)}"' for key, value in attributes.items())
    return Html(f"<{name}{written}>{joined(children)}{'' if name in ('input', 'meta') else f'</{name}>'}")


def joined(child: Child) -> Html:
    if isinstance(child, str):
        return child if isinstance(child, Html) else Html(_escaped(child))
    return Html("".join(map(joined, child or ())))


def clipped(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[:limit]}… [{len(text) - limit:,} more characters]"


def _escaped(text: str) -> str:
    return escape(text if text.isprintable() else _UNSEEN.sub(lambda found: ascii(found[0])[1:-1], text))
