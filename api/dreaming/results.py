"""What a dream tells its caller."""

from collections.abc import Iterator

from msgspec import Struct

from lorelog.engine.dream.verdict import Verdict


class Material(Struct, frozen=True):
    """A prompt with `items` of memory in it, empty if there are none. `left` more wait for later prompts."""

    prompt: str
    items: int
    left: int


class Dreamed(Struct, frozen=True):
    """`outcome` is done, empty, or skipped for a `reason`. The plan's `writer` is rules, model or agent.

    `left` items have still to be shown to a model, and the next dream begins with them.
    """

    outcome: str
    reason: str | None = None
    event: str | None = None
    writer: str | None = None
    model: str | None = None
    dry_run: bool = False
    applied: tuple[Verdict, ...] = ()
    held: tuple[Verdict, ...] = ()
    refused: tuple[Verdict, ...] = ()
    left: int = 0

    @property
    def summary(self) -> str:
        """A sentence or two for the user."""
        if self.outcome == "skipped":
            return f"No dream: {self.reason}."
        counts = {"applied": self.applied, "held for review": self.held, "refused": self.refused}
        told = ", ".join(f"{len(verdicts):,} {what}" for what, verdicts in counts.items() if verdicts)
        told = f"{'Dry run, nothing was changed' if self.dry_run else 'Dreamed'}: {told or 'nothing to tidy'}."
        return f"{told} The next dream goes on with {self.left:,} more items." if self.left else told

    @property
    def diff(self) -> str:
        """Each operation: a line that starts with @@, then the notes that go (-) and the one that comes (+)."""
        return "".join(f"{line}\n" for verdict in (*self.applied, *self.held, *self.refused) for line in _hunk(verdict))


def _hunk(verdict: Verdict) -> Iterator[str]:
    name = " ".join(filter(None, (verdict.result, verdict.op, (verdict.id or "")[:8])))
    yield f"@@ {name}: {verdict.reason}" if verdict.reason else f"@@ {name}"
    notes = [("-", note.topic, note.text) for note in verdict.replaces]
    new = ("+", verdict.topic, verdict.text)
    if (kept := ("-", *new[1:])) in notes:
        notes[notes.index(kept)] = (" ", *new[1:])
    elif verdict.text:
        notes.append(new)
    for sign, topic, text in notes:
        yield from (f"{sign} {line}" for line in (f"[{topic}] {text}" if topic else text).split("\n"))
