"""A short history with one of everything that an audit looks for."""

from types import SimpleNamespace

import pytest

from lorelog import Actor
from lorelog.engine.events import REVIEW, Content, Facts
from lorelog.engine.items import put, reworded, supersede
from lorelog.store.spool import note_served

CLAUDE = Actor("model", "mcp", "claude", "large", "s-one")
CODEX = Actor("model", "mcp", "codex", "small", "s-two")


@pytest.fixture
def story(memory, clock):
    """Ten events on 2, 3 and 4 January 2027, of which one recall is still spooled."""
    ids = SimpleNamespace()
    ids.mine = memory.remember("Migrations run with make migrate", topic="Build").id
    ids.shared = memory.remember("Prefer short subjects", scope="global").id
    ids.secret = memory.remember("Deploy with ghp_" + "a1B2c3" * 6).id
    clock.advance(days=1)
    ids.port = memory.acting_as(CLAUDE).remember("Staging is on port 5433").id
    ids.twin = memory.acting_as(CLAUDE).remember("The staging port is 5433").id
    ids.agreed = memory.acting_as(CODEX).remember("Use pnpm", confirmed=True).id
    with memory.scope().write(CODEX) as writer:
        line = writer.new("We froze the clock in tests", page="2027-01-03", session="s-two")
        writer.append("flushed", [put(line)], facts=spent("done", 100, 10))
        writer.append("flushed", facts=spent("failed", 50, 5), detail=Content(text="Quota", reason="Not a list"))
    clock.advance(days=1)
    with memory.scope().write(Actor("model", "cli", None, "large")) as writer:
        port, twin = map(writer.index.item, (ids.port, ids.twin))
        new = writer.new("Tests freeze the clock", topic="Testing", sources=(line.id,))
        held = writer.new("We shard by tenant", page=REVIEW, reason="No source says so", replaces=(ids.mine,))
        merged = reworded(port, "Staging listens on 5433", clock())
        changes = [put(new), put(merged), supersede(twin, port.id), put(held)]
        ids.dream = writer.append("dreamed", changes, facts=spent("done", 1000, 200, refused=2)).hash
    ids.line, ids.new, ids.held = line.id, new.id, held.id
    note_served(memory.scope(), CODEX, [ids.mine, ids.port])
    return ids


def spent(outcome, tokens_in, tokens_out, **more):
    counts = {"calls": 1, "tokens_in": tokens_in, "tokens_out": tokens_out, **more}
    return Facts(writer="model", outcome=outcome, counts=counts)
