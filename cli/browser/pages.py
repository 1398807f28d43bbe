"""Pages on the screen: their items, fetched a few at a time, and their text as one document."""

from bisect import bisect_right
from collections.abc import Container, Hashable, Sequence
from itertools import accumulate

from lorelog.cli.browser import prose
from lorelog.cli.browser.panes import Document
from lorelog.cli.browser.prose import MUTED, Paragraph
from lorelog.cli.terminal import ID_DIGITS
from lorelog.engine.events import NOTES
from lorelog.engine.items import Item
from lorelog.outline import Outline, Page
from lorelog.projections import markdown
from lorelog.projections.files import file_name

BATCH = 40  # about a screenful
SCOPE_NAMES = {"workspace": "Project", "global": "Global"}


def title(scope: str, page: str) -> str:
    return f"{SCOPE_NAMES[scope]} › {file_name(page)}"


class Pages:
    """One reading of the outline. What it has shown stays as it was shown until the next."""

    def __init__(self, reader: Outline, pages: Sequence[Page]) -> None:
        self.reader, self.all = reader, pages
        self._batches: dict[tuple[str, str, int], list[Item]] = {}

    def item(self, page: Page, n: int) -> Item:
        key = page.scope, page.name, n // BATCH
        if key not in self._batches:
            if len(self._batches) > 50:
                del self._batches[next(iter(self._batches))]
            self._batches[key] = self.reader.lines(page, n - n % BATCH, BATCH)
        return self._batches[key][n % BATCH]

    def section(self, page: Page, n: int) -> str | None:
        """The heading above an item, if it is the first under it."""
        item = self.item(page, n)
        if n and self.item(page, n - 1).order[:3] == item.order[:3]:
            return None
        if page.name == NOTES:
            return item.topic or (markdown.NO_TOPIC if n else None)
        session = item.session if len(item.session or "") < 24 else (item.session or "")[:ID_DIGITS]
        return " · ".join(filter(None, (markdown.heading(item)[:5], item.topic, session)))

    def document(self, key: Hashable, name: str, pages: Sequence[Page], *, marked: Container[str] = ()) -> Document:
        """Pages with items, one after another. The `marked` items stand out."""
        starts = [0, *accumulate(page.count for page in pages)]

        def block(number: int) -> list[Paragraph]:
            at = bisect_right(starts, number) - 1
            page, n = pages[at], number - starts[at]
            item, section = self.item(page, n), self.section(page, n)
            top = [prose.BLANK, prose.said(title(page.scope, page.name), "bold underline")] * (n == 0 < len(pages) - 1)
            sign = ("◆ ", prose.MODEL) if prose.is_unconfirmed(item) else ("• ", MUTED)
            body = list(prose.rendered(item.text, prose.text(*(("▶ ", prose.ADDED) if item.id in marked else sign))))
            age = prose.age(item.at, self.reader.world.clock(), short=True)
            aside = prose.text(f"  {'you' if item.author == 'user' else item.author}·{age}", "$foreground 42%")
            body[-1] = body[-1]._replace(body=body[-1].body + aside)
            return [*top, *(prose.heading(section) if section else ()), *body]

        return Document(key, name, starts[-1], block)
