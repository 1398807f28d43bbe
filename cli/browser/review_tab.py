"""The Review tab: what waits for a person's word."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, ClassVar

from lorelog.cli.browser import guide, prose
from lorelog.cli.browser.pages import SCOPE_NAMES
from lorelog.cli.browser.panes import Document, Row, short_document
from lorelog.cli.browser.prose import BLANK, MUTED, field, text
from lorelog.cli.browser.tab import Tab
from lorelog.cli.terminal import ID_DIGITS, local
from lorelog.projections.sifting import fold

if TYPE_CHECKING:
    from lorelog.memory import Memory
    from lorelog.reviewing import Proposal


class ReviewTab(Tab):
    NAME = "Review"
    KEYS: ClassVar = {"a": "accept", "e": "edit", "x": "reject", "r": "reject"}
    HINTS = "a accept · e edit and accept · x reject · u undo · / filter"

    _proposals: Sequence["Proposal"] = ()

    def load(self, memory: "Memory") -> Callable[[], None]:
        words = fold(self.filter).split()
        texts = ((each, fold(f"{_words(each)} {each.topic or ''} {each.reason}")) for each in memory.reviews())
        return partial(self._take, [each for each, held in texts if all(word in held for word in words)])

    def row(self, n: int) -> Row:
        proposal = self._proposals[n]
        sign = ("~ ", prose.TITLE) if proposal.replaces else ("+ ", prose.ADDED)
        if not proposal.text:
            sign = "- ", prose.REMOVED
        age = prose.age(proposal.at, self.reader.world.clock(), short=True)
        return Row(text(*sign) + prose.one_line(_words(proposal)), text(age, MUTED))

    def document(self) -> Document:
        if not self.size:
            return guide.no_match(self.filter) if self.filter.strip() else guide.no_reviews(self.loaded)
        proposal = self._proposals[self.cursor.at]
        *others, last = [note.text for note in proposal.replaces] or [""]
        found = [paragraph for old in others for paragraph in prose.replaced(old, None)]
        found += [*prose.replaced(last, proposal.text), BLANK, field("Why held", proposal.reason)]
        found.append(field("By", prose.author(proposal.author)))
        found.append(field("Written", f"{prose.age(proposal.at, self.reader.world.clock())}, {local(proposal.at)}"))
        if proposal.topic:
            found.append(field("Topic", proposal.topic))
        if proposal.outdated:
            found.append(field("Outdated", text(proposal.outdated, prose.REMOVED)))
        if proposal.sources:
            found += prose.heading("Drawn from")
            found += [paragraph for source in proposal.sources for paragraph in prose.cited(source.id, source.text)]
        return short_document(proposal.id, f"{SCOPE_NAMES[proposal.scope]} › proposal {proposal.id[:ID_DIGITS]}", found)

    def accept(self) -> None:
        if self.size:
            proposal = self._proposals[self.cursor.at]
            done = f"Accepted {prose.quoted(_words(proposal))}."
            self.app.change(lambda memory: memory.accept(proposal.id).event, done)

    def edit(self) -> None:
        if self.size:
            proposal = self._proposals[self.cursor.at]
            self.app.edit_text(
                "Accept in your own words", _words(proposal),
                lambda memory, words, _: memory.accept(proposal.id, words).event, "Accepted.", always=True,
            )  # fmt: skip

    def reject(self) -> None:
        if self.size:
            proposal = self._proposals[self.cursor.at]
            if self.app.agreed(proposal, f"Press {self.app.key} again to reject {prose.quoted(_words(proposal))}"):
                self.app.change(lambda memory: memory.reject(proposal.id).event, "Rejected.")

    def _take(self, proposals: Sequence["Proposal"]) -> None:
        was = self._proposals[self.cursor.at].id if self.size else None
        self._proposals, self.size, self.loaded = proposals, len(proposals), True
        stays = max(min(self.cursor.at, self.size - 1), 0)
        self.cursor.follow(next((n for n, each in enumerate(proposals) if each.id == was), stays))


def _words(proposal: "Proposal") -> str:
    """What it would add, or else what it would retire."""
    return proposal.text or "\n".join(note.text for note in proposal.replaces)
