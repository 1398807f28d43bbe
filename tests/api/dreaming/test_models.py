"""Dream with a model, and with the calling agent as the model."""

import json
import re

import pytest

from lorelog import Actor, Busy, InvalidInput, Memory, ModelError
from lorelog.testing import ScriptedModel

AGENT = Actor("model", "mcp", "claude", "opus", "agent-1")


def shown(prompt):
    return re.findall(r'^\{"id":"(\w+)"', prompt, re.MULTILINE)


def stored(home):
    return b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())


def last_dream(memory):
    with memory.scope().read() as index:
        return next(index.events(type="dreamed"))


def fill(memory, tmp_path, texts):
    (tmp_path / "notes.jsonl").write_text("".join(f"{json.dumps({'text': text})}\n" for text in texts))
    memory.import_path(tmp_path / "notes.jsonl")


def test_sound_operations_apply_as_one_event_that_records_the_call(memory, told, plan, notes):
    line, loose = told("We decided to use pnpm because npm is slow"), memory.remember("Ask Finance first").id
    answer = plan(
        {"op": "add", "text": "Use pnpm because npm is slow", "topic": "Tooling", "sources": [line[:8]]},
        {"op": "file", "notes": [loose], "topic": "tooling"},
        {"op": "drop", "notes": [loose]},
        {"op": "drop", "notes": [line]},
    )
    memory.model = ScriptedModel(answer)
    dreamed, event = memory.dream(), last_dream(memory)
    assert dreamed.summary == "Dreamed: 2 applied, 1 held for review, 1 refused."
    assert notes() == ["Use pnpm because npm is slow", "Ask Finance first"]
    assert {item.topic for item in memory.list()[:2]} == {"Tooling"}
    assert (event.hash, len(event.changes), event.actor.model) == (dreamed.event, 3, "scripted")
    assert (event.facts.prompt, set(event.facts.inputs)) == ("dream-1", {line, loose})
    assert event.facts.counts["tokens_in"] == len(memory.model.prompts[0]) // 4
    assert (event.detail.text, event.detail.reason) == (answer, "Journals are never changed")


def test_case_07_facts_that_a_plan_leaves_out_or_drops_are_kept(memory, plan, page, notes):
    ids = [memory.acting_as(AGENT).remember(f"Service s{n} listens on {7000 + n}").id for n in range(20)]
    before = page()
    memory.model = ScriptedModel(
        plan({"op": "file", "notes": ids[:5], "topic": "Ports"}, {"op": "drop", "notes": ids[5:]})
    )
    memory.dream()
    assert len(notes()) == 20
    assert [proposal.replaces[0].id for proposal in memory.reviews()] == ids[5:]
    assert page() != before
    memory.undo()
    assert (page(), memory.reviews()) == (before, [])


def test_case_08_a_rewritten_file_is_no_plan_and_loses_nothing(memory, page, tmp_path):
    fill(memory, tmp_path, [*(f"Note {n} {'about the build ' * 12}" for n in range(200)), "Canary port is 7319"])
    before = page()
    memory.model = ScriptedModel("## Build\n(other entries as before)")
    with pytest.raises(ModelError, match=r"no usable plan.*Nothing changed"):
        memory.dream()
    assert page() == before
    assert memory.search("canary port")[0].text == "Canary port is 7319"
    assert last_dream(memory).detail.text.startswith("## Build\n(other entries as before)")
    assert "no usable plan" in memory.dream_status().failure


def test_case_10_an_invented_fact_is_flagged_and_blamed_on_the_dream(memory, told, plan):
    line = told("We store everything in SQLite")
    memory.model = ScriptedModel(plan({"op": "add", "text": "We shard Cassandra by tenant", "sources": [line]}))
    dreamed = memory.dream()
    (proposal,) = memory.reviews()
    assert proposal.reason.startswith("It has no source for “shard”, “Cassandra”")
    assert memory.search("Cassandra") == []
    blame = repr(memory.blame(proposal.id))
    assert dreamed.event in blame and "scripted" in blame
    assert memory.dream().held == ()
    memory.reject(proposal.id)
    assert memory.dream().refused[0].reason == "It was rejected in review"


def test_case_11_what_happens_during_the_call_stands(memory, plan, notes, project, home):
    agent = memory.acting_as(AGENT)
    old, other, edited = (agent.remember(text).id for text in ("Use pnpm for installs", "Use pnpm", "Use Node 18"))

    def meanwhile(prompt):
        with Memory.open(project, home) as second:
            second.remember("Use port 6100")
            second.forget(old)
            second.remember("Use Node 22", replaces=edited)
            with pytest.raises(Busy, match="Another dream is running"):
                second.dream()
        return plan(
            {"op": "merge", "notes": [old, other], "text": "Use pnpm for installs"},
            {"op": "add", "text": "Use pnpm for installs", "sources": [old]},
            {"op": "merge", "notes": [edited], "text": "We use Node 18"},
        )

    memory.model = ScriptedModel(meanwhile)
    assert memory.dream().applied == ()
    assert notes() == ["Use pnpm", "Use Node 22", "Use port 6100"]


def test_case_15_a_forgotten_fact_is_not_learned_again(memory, told, plan, page):
    add = {"op": "add", "text": "We deploy with fabric", "sources": [told("We deploy with fabric")]}
    memory.model = ScriptedModel(plan(add), plan(add, {**add, "sources": []}))
    memory.forget(memory.dream().applied[0].id)
    memory.remember("Use tabs")
    assert len(memory.dream().refused) == 2
    assert "fabric" not in memory.model.prompts[1]
    memory.rebuild()
    assert b"fabric" not in page()
    assert (memory.search("fabric"), memory.reviews()) == ([], [])
    assert "fabric" not in memory.context("how do we deploy with fabric").text


def test_a_superseded_fact_and_its_journal_line_are_no_longer_served(memory, told, plan):
    old = memory.dream(plan=[{"op": "add", "text": "CI uses Node 18", "sources": [told("CI uses Node 18")]}])
    memory.dream(plan=[{"op": "supersede", "notes": [old.applied[0].id], "by": told("CI uses Node 22", "s2")}])
    assert {hit.text for hit in memory.search("node")} == {"CI uses Node 22"}
    assert len([item for item in memory.list() if item.source == "session"]) == 2


@pytest.mark.parametrize("when", ["after", "during", "before"])
def test_purged_words_are_left_in_no_plan_or_proposal(memory, told, plan, home, when):
    line = told("The vault is zqwombat5521")
    memory.remember("Use tabs")
    answer = plan({"op": "add", "text": "Our vault zqwombat5521 is in Oslo", "sources": [line]})
    if when == "after":
        memory.accept(memory.dream(plan=answer).held[0].id)
        memory.purge(line)
    elif when == "during":
        memory.model = ScriptedModel(lambda prompt: memory.purge(line) and answer)
        with pytest.raises(ModelError, match="purge ran"):
            memory.dream()
    else:
        memory.purge(line)
        assert memory.dream(plan=answer).refused
    assert b"zqwombat5521" not in stored(home)


def test_a_secret_in_an_answer_is_masked_everywhere(memory, told, plan, home):
    token = "ghp_" + "aB3dE5gH7jK9" * 3
    answer = plan({"op": "add", "text": f"The token is {token}", "sources": [told("We use pnpm"), token]})
    memory.dream(plan=answer)
    memory.dream(plan=plan({"op": "add", "text": f"The token is {token}", "topic": token}))
    assert token[:16].encode() not in stored(home)


def test_an_unreachable_model_changes_nothing_and_is_recorded(memory, page):
    note = memory.remember("Tests run with pytest")
    before, memory.model = page(), ScriptedModel(ConnectionError("refused"))
    with pytest.raises(ModelError, match="refused"):
        memory.dream()
    facts = last_dream(memory).facts
    assert (page(), facts.outcome, facts.inputs, facts.counts["calls"]) == (before, "failed", (note.id,), 1)
    assert memory.dream(use_model=False).applied


def test_a_large_memory_is_shown_in_batches_over_several_days(memory, configure, clock, tmp_path):
    configure("[memory.model]\nmax_prompt_chars = 4000\nmax_calls_per_day = 3")
    fill(memory, tmp_path, [*(f"Service s{n} listens on {7000 + n}" for n in range(80)), "long " * 2000])
    memory.model = model = ScriptedModel('{"operations": []}')
    first = memory.dream()
    assert first.left == 80 - len({id for prompt in model.prompts for id in shown(prompt)}) > 0
    clock.advance(days=1)
    assert memory.dream().left == 0
    assert len({id for prompt in model.prompts for id in shown(prompt)}) == 80
    assert max(map(len, model.prompts)) <= 4000
    assert len(model.prompts) <= 6


def test_a_correction_is_shown_beside_the_note_that_it_corrects(memory, configure, told, tmp_path):
    configure("[memory.model]\nmax_prompt_chars = 3000")
    fill(memory, tmp_path, ["CI uses Node 18", *(f"Service s{n} listens on {7000 + n}" for n in range(60))])
    told("CI uses Node 22")
    prompt = memory.dream_material().prompt
    assert "Node 18" in prompt and "Node 22" in prompt


def test_one_malformed_batch_does_not_waste_the_others(memory, configure, plan, tmp_path):
    configure("[memory.model]\nmax_prompt_chars = 4000")
    fill(memory, tmp_path, [f"Service s{n} listens on {7000 + n}" for n in range(40)])
    memory.model = ScriptedModel(
        "Sorry!", lambda prompt: plan({"op": "file", "notes": shown(prompt), "topic": "Ports"})
    )
    with pytest.raises(ModelError, match="other batches stand"):
        memory.dream()
    assert {item.topic for item in memory.list()} == {"Ports", None}
    memory.dream()
    assert {item.topic for item in memory.list()} == {"Ports"}


def test_an_agent_works_through_the_material_and_its_dreams_are_its_own(memory, configure, tmp_path):
    configure("[memory.model]\nmax_prompt_chars = 4000")
    fill(memory, tmp_path, [f"Service s{n} listens on {7000 + n}" for n in range(40)])
    agent, left = memory.acting_as(AGENT), 1
    while left:
        material = agent.dream_material()
        left = agent.dream(
            plan={"operations": [{"op": "file", "notes": shown(material.prompt), "topic": "Ports"}]}
        ).left
        assert left == material.left
    assert {item.topic for item in memory.list()} == {"Ports"}
    assert (last_dream(memory).actor, last_dream(memory).facts.writer) == (AGENT, "agent")


def test_an_agents_malformed_plan_changes_nothing_and_is_recorded(memory, page):
    note = memory.remember("Tests run with pytest")
    before = page()
    with pytest.raises(InvalidInput, match="Operation 2"):
        memory.dream(plan=[{"op": "file", "notes": [note.id], "topic": "Testing"}, {"op": "erase"}])
    assert page() == before
    assert "Operation 2" in memory.dream_status().failure


def test_the_rules_merge_and_promote_what_a_model_passes_over(memory, told, plan, notes):
    memory.remember("Tests run with pytest"), memory.remember("Tests run with pytest.")
    told("We deploy with fabric", "s1"), told("We deploy with fabric", "s2")
    memory.model = ScriptedModel("Quota exhausted")
    with pytest.raises(ModelError):
        memory.dream()
    assert len(notes()) == 2 and memory.inspect().last_failure.task == "dream"
    memory.model = ScriptedModel(plan())
    memory.dream()
    assert sorted(text.rstrip(".") for text in notes()) == ["Tests run with pytest", "We deploy with fabric"]


def test_one_id_may_stand_for_a_list_of_one(memory, told, notes):
    memory.dream(plan=[{"op": "add", "text": "Use pnpm", "sources": told("We use pnpm")}])
    assert notes() == ["Use pnpm"]
