"""Building HTML so that text stays text: whatever was not made here is escaped."""

from collections.abc import Iterable
from functools import cache
from html import escape
from typing import TypeAlias

from lorelog.engine.wording import safe


class Html(str):
    """Markup that is safe as it is."""


Child: TypeAlias = "str | Iterable[Child] | None"


def tag(name: str, /, *children: Child, **attributes: str) -> Html:
    """An element. `name` may carry classes, as in `li.note.old`, and `aria_label` stands for `aria-label`."""
    start, end = _ends(name)
    for key, value in attributes.items():
        start += f' {key.replace("_", "-")}="{escape(safe(value))}"'
    return Html(f"{start}>{_joined(children)}{end}")


@cache
def _ends(name: str) -> tuple[str, str]:
    name, *classes = name.split(".")
    start = f'<{name} class="{" ".join(classes)}"' if classes else f"<{name}"
    return start, "" if name in ("input", "meta") else f"</{name}>"


def _joined(children: Iterable[Child]) -> str:
    return "".join(
        [c if type(c) is Html else escape(safe(c)) if isinstance(c, str) else _joined(c) for c in children if c]
    )


def clipped(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[:limit]}… [{len(text) - limit:,} more characters]"
