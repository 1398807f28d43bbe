"""A long history, written in one append: a call and a sync for each event would take minutes."""

from collections.abc import Iterator
from datetime import timedelta
from random import Random

from benchmarks import corpus
from lorelog import Actor, Event, Item, Memory
from lorelog.engine import codec, items
from lorelog.engine.events import FORMAT, NOTES, Content, Facts


def write(memory: Memory, count: int) -> None:
    """Over a year: 60% journal lines by models, 20% notes, 8% rewordings, 4% forgettings and 8% recalls."""
    with memory:
        scope = memory.scope()
        with scope.lock():
            scope.log.append("0" * 16, _lines(count, scope.identity))
        memory.search("index it")


def _lines(count: int, identity: str | None) -> Iterator[bytes]:
    random, notes, previous = Random(3), [], None
    for n, text in enumerate(corpus.texts(count), 1):
        at, session = corpus.END - timedelta(days=365) * (1 - n / count), f"session-{n // 40}"
        began = corpus.END - timedelta(days=365) * (1 - n // 40 * 40 / count)
        agent = Actor("model", "mcp", random.choice(["claude", "codex", "grok", "gemini"]), "a-model", session)
        id, roll, facts, note = f"{random.getrandbits(64):016x}", random.random(), Facts(), None
        if roll < 0.2 or len(notes) < 6:
            topic = random.randrange(len(corpus.TOPICS))
            note = Item(id, text, at, NOTES, (topic + 1, n), corpus.TOPICS[topic])
            type, actor, changes = "remembered", random.choice([Actor("user", "cli"), agent]), [items.put(note)]
        elif roll < 0.28:
            note = items.reworded(notes.pop(random.randrange(len(notes))), text, at)
            type, actor, changes = "remembered", Actor("user", "cli"), [items.put(note)]
        elif roll < 0.32:
            type, actor, changes = (
                "forgotten",
                Actor("user", "cli"),
                [items.forget(notes.pop(random.randrange(len(notes))))],
            )
        elif roll < 0.4:
            facts = Facts(group=id, served=tuple(note.id for note in random.sample(notes, 5)), served_at=at)
            type, actor, changes = "recalled", Actor("system", "hook", agent.host, None, session), []
        else:
            line = Item(id, text, at, f"{began:%Y-%m-%d}", (began.timestamp(), n), "Decisions", session=session)
            facts = Facts(writer="model", outcome="done", counts={"tokens_in": 3000, "tokens_out": 40, "calls": 1})
            type, actor, changes = "flushed", agent, [items.put(line)]
        event = Event(
            v=FORMAT, chain="0" * 16, seq=n, clock=n, seen=(), at=at, type=type, actor=actor, changes=changes,
            facts=facts, prev=previous, detail=None if previous else Content(identity=identity),
        )  # fmt: skip
        yield codec.encode(event)
        previous = event.hash
        if note:
            notes.append(items.item_of(changes[0], event.hash, actor.kind))
