"""For testing agents: a scratch `Memory` with a fixed clock and ids, a scripted model, and generated histories."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING

from msgspec import Struct

from lorelog.engine.errors import NotFound
from lorelog.memory import Memory
from lorelog.models import Answer, Model
from lorelog.store.world import World
from lorelog.workspace import Location

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

START = datetime(2027, 1, 2, 9, tzinfo=UTC)


class Clock:
    """A clock that moves only when it is told to."""

    def __init__(self, now: datetime = START) -> None:
        self.now = now

    def __call__(self) -> datetime:
        return self.now

    def advance(self, **delta: float) -> None:
        """Move on by `timedelta`'s keywords, such as `days=2`."""
        self.now += timedelta(**delta)


class ScriptedModel:
    """Gives its answers in turn, and the last again after that. Keeps what it was asked in `prompts`.

    An answer is a text, a function of the prompt, or an exception to raise.
    """

    def __init__(self, *answers: str | Callable[[str], str] | Exception) -> None:
        self.answers = answers or ("NO_REPLY",)
        self.prompts: list[str] = []

    def __call__(self, prompt: str) -> Answer:
        answer = self.answers[min(len(self.prompts), len(self.answers) - 1)]
        self.prompts.append(prompt)
        if isinstance(answer, Exception):
            raise answer
        text = answer(prompt) if callable(answer) else answer
        return Answer(text, "scripted", len(prompt) // 4, len(text) // 4)


@contextmanager
def scratch_memory(
    folder: Location | None = None,
    *,
    clock: Callable[[], datetime] | None = None,
    model: Model | None = None,
    seed: int = 0,
    notices: list[str] | None = None,
) -> Iterator[Memory]:
    """A memory whose project is `folder/project` and store `folder/home`; by default in a temporary folder.

    The same seed and history give the same item ids, so memories that sync need different seeds. Event ids are always
    new, since their salts are random. What the user would be told is added to `notices`.
    """
    events = sum(path.read_bytes().count(b"\n") for path in Path(folder).glob("home/**/log/*/*.jsonl")) if folder else 0
    ids, told = Random(seed + (events << 64)), [] if notices is None else notices
    world = World(clock or Clock(), lambda: f"{ids.getrandbits(64):016x}", told.append)
    with tempfile.TemporaryDirectory(prefix="lorelog-") as temporary:
        root = Path(folder or temporary)
        (root / "project").mkdir(parents=True, exist_ok=True)
        with Memory.open(root / "project", root / "home", model=model, world=world) as memory:
            yield memory


class Step(Struct, frozen=True):
    """One call of a history. `pick` chooses among the items that are there when it is played."""

    call: str  # remember, reword, forget, undo or clear
    text: str = ""
    topic: str | None = None
    pick: int = 0


def texts() -> "SearchStrategy[str]":
    """Any note that can be remembered, with a bias to what trips up Markdown and JSON Lines."""
    from hypothesis import strategies as st

    awkward = ["\n", "\n\n", "\r\n", "# ", "- ", "1. ", "```", "|", "---", "    ", "<!--", "\u2028", "\0", '"', "word"]
    parts = st.sampled_from(awkward) | st.text(st.characters(codec="utf-8"), max_size=12)
    return st.lists(parts, min_size=1, max_size=6).map("".join).filter(str.strip)


def histories(max_size: int = 12) -> "SearchStrategy[list[Step]]":
    """Lists of steps for `play`. Needs Hypothesis, which the `testing` extra installs."""
    from hypothesis import strategies as st

    calls = st.sampled_from(["remember", "remember", "remember", "reword", "forget", "undo", "clear"])
    topics = st.sampled_from([None, "Build", "Style", "Déploiement"])
    return st.lists(st.builds(Step, calls, texts(), topics, st.integers(0, 99)), max_size=max_size)


def play(memory: Memory, history: Sequence[Step]) -> None:
    """Make a history's calls. One that has nothing to act on is passed over."""
    for step in history:
        present = memory.list()
        target = present[step.pick % len(present)].id if present else None
        if step.call == "remember" or (step.call == "reword" and target):
            memory.remember(step.text, topic=step.topic, replaces=target if step.call == "reword" else None)
        elif step.call == "forget" and target:
            memory.forget(target)
        elif step.call == "clear":
            memory.clear()
        elif step.call == "undo":
            with suppress(NotFound):
                memory.undo()
