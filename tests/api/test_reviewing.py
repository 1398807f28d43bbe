"""Accepting, editing and rejecting what waits for a person."""

import pytest

from lorelog import Actor, InvalidInput, Item, NotFound
from lorelog.store import held


@pytest.fixture
def agent(memory):
    return memory.acting_as(Actor("model", "mcp", "claude", "opus", "agent-1"))


def notes(memory):
    return [(item.text, item.author, item.confirmed) for item in memory.list() if item.source != "session"]


def test_a_proposal_is_served_only_once_it_is_accepted(memory, agent):
    proposal = agent.propose("Deploy on Tuesdays", topic="Releases")
    assert agent.propose("Deploy on Tuesdays", topic="Releases") == proposal
    assert (memory.search("deploy"), memory.list(), memory.reviews()) == ([], [], [proposal])
    accepted = memory.accept(proposal.id[:6])
    assert [(hit.id, hit.topic) for hit in memory.search("deploy")] == [(accepted.note, "Releases")]
    assert (notes(memory), memory.reviews()) == ([("Deploy on Tuesdays", "model", True)], [])
    memory.undo()
    assert (memory.list(), memory.reviews()) == ([], [proposal])


def test_an_edited_proposal_is_the_persons_own(memory, agent):
    memory.accept(agent.propose("Deploy on Tuesdays", scope="global").id, "Deploy on Mondays")
    assert notes(memory) == [("Deploy on Mondays", "user", False)]
    assert memory.list()[0].source == "global"


def test_a_rejected_proposal_leaves_the_note_and_cannot_be_settled_again(memory, agent):
    proposal = agent.propose("Use spaces", replaces=memory.remember("Use tabs").id)
    memory.reject(proposal.id)
    assert (notes(memory), memory.reviews()) == ([("Use tabs", "user", False)], [])
    with pytest.raises(NotFound, match="does not wait"):
        memory.accept(proposal.id)


def test_an_accepted_correction_takes_the_notes_id_and_hushes_its_source(memory, agent):
    (line,) = memory.flush("- CI uses Node 18").lines
    note = memory.dream(plan=[{"op": "add", "text": line.text, "topic": "CI", "sources": [line.id]}]).applied[0].id
    memory.accept(agent.propose("CI uses Node 22", replaces=note).id)
    assert [(hit.id, hit.text, hit.topic) for hit in memory.search("node")] == [(note, "CI uses Node 22", "CI")]


def test_an_accepted_retirement_drops_the_note(memory, agent):
    assert memory.accept(agent.propose("", replaces=memory.remember("Use tabs").id).id).note is None
    assert memory.list() == []


@pytest.mark.parametrize("change", ["is no longer remembered", "has been reworded"])
def test_a_proposal_cannot_undo_what_happened_since(memory, agent, change):
    note = memory.remember("Use tabs")
    proposal = agent.propose("Use tabs everywhere", replaces=note.id)
    if "reworded" in change:
        memory.remember("Use spaces", replaces=note.id)
    else:
        memory.forget(note.id)
    assert memory.reviews()[0].outdated.endswith(change)
    with pytest.raises(InvalidInput, match=change):
        memory.accept(proposal.id)
    memory.accept(proposal.id, "Use two spaces")
    assert notes(memory) == [("Use two spaces", "user", False)]


def test_a_person_confirms_or_rejects_a_models_note_and_an_agent_confirms_nothing(memory, agent):
    good, bad = agent.remember("Use tabs"), agent.remember("Skip the tests")
    with pytest.raises(InvalidInput, match="cannot confirm"):
        agent.accept(good.id)
    assert memory.accept(good.id).result == "confirmed"
    memory.reject(bad.id)
    agent.accept(agent.propose("Use pnpm").id)
    assert notes(memory) == [("Use tabs", "model", True), ("Use pnpm", "model", False)]
    with pytest.raises(NotFound, match="does not wait"):
        memory.reject(good.id)


def test_purging_an_accepted_note_erases_its_proposal(memory, agent, home):
    memory.purge(memory.accept(agent.propose("The vault is zqwombat5521").id, "Our vault: zqwombat5521").note)
    assert not any(b"zqwombat5521" in path.read_bytes() for path in home.rglob("*") if path.is_file())


def test_held_blocks_of_a_hand_edit_are_settled_like_proposals(memory, clock, home):
    memory.remember("Use tabs")
    blocks = {"aaaa1": "Kept", "aaaa2": "zqreworded", "aaaa3": "zqdiscarded"}
    held.hold(memory.scope(), [Item(id, text, clock(), reason="It may be purged") for id, text in blocks.items()])
    assert [proposal.text for proposal in memory.reviews()] == list(blocks.values())
    with pytest.raises(NotFound, match="ambiguous"):
        memory.accept("aaaa")
    memory.accept("aaaa1")
    memory.accept("aaaa2", "Mine")
    memory.reject("aaaa3")
    assert ([text for text, _, _ in notes(memory)], memory.reviews()) == (["Use tabs", "Kept", "Mine"], [])
    assert not any(b"zqre" in path.read_bytes() for path in home.rglob("*.jsonl"))


def test_accepting_a_fact_that_a_note_contradicts_corrects_that_note(memory, clock):
    old = memory.remember("CI uses Node 18", topic="Build")
    clock.advance(minutes=1)
    (line,) = memory.flush("- CI uses Node 22").lines
    (waiting,) = memory.dream(plan=[{"op": "add", "text": line.text, "sources": [line.id]}]).held
    assert [note.id for note in memory.reviews()[0].replaces] == [old.id]
    memory.accept(waiting.id)
    assert [(n.text, n.topic) for n in memory.list() if n.source != "session"] == [("CI uses Node 22", "Build")]
