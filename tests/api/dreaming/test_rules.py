"""Dream with no model."""

import json

from lorelog import Actor


def topics(memory):
    return {item.text: item.topic for item in memory.list() if item.source != "session"}


def test_duplicates_merge_loose_notes_are_filed_and_undo_restores_the_bytes(memory, page, clock):
    memory.remember("Stripe retries for three days", topic="Webhooks")
    for text in ("Tests run with pytest", "Tests  run with pytest.", "Webhooks are signed", "Ask Finance first"):
        memory.remember(text)
        clock.advance(minutes=1)
    before = page()
    dreamed = memory.dream()
    assert topics(memory) == {
        "Stripe retries for three days": "Webhooks",
        "Webhooks are signed": "Webhooks",
        "Tests  run with pytest.": "Testing",
        "Ask Finance first": None,
    }
    assert {item.author for item in memory.list()} == {"user"}
    assert (dreamed.writer, [event.id for event in memory.log(type="dreamed")]) == ("rules", [dreamed.event])
    assert memory.dream().outcome == "empty"
    memory.undo()
    assert page() == before


def test_case_09_notes_that_only_look_alike_are_all_kept(memory, notes):
    texts = ["Staging timeout is 30s", "Production timeout is 90s", "Run lint before commit"]
    texts += ["Never run lint before commit", "Lint before test", "Test before lint", "Set `A=1`", "Set `a=1`"]
    for text in texts:
        memory.acting_as(Actor("model")).remember(text)
    memory.dream()
    assert sorted(notes()) == sorted(texts)


def test_a_persons_copy_outlives_a_models(memory, clock):
    mine = memory.remember("Use tabs")
    clock.advance(hours=1)
    memory.acting_as(Actor("model")).remember("Use tabs", topic="Style")
    memory.dream()
    assert [(item.id, item.author, item.topic) for item in memory.list()] == [(mine.id, "user", "Style")]


def test_a_fact_is_promoted_once_another_session_repeats_it(memory, told, notes):
    told("We use pnpm")
    told("We use pnpm")
    memory.dream()
    assert notes() == []
    told("We use pnpm", "s2")
    memory.dream()
    assert notes() == ["We use pnpm"]
    assert [(item.source, item.author) for item in memory.list()] == [("workspace", "model"), ("session", "model")]
    assert memory.dream().outcome == "empty"


def test_imported_facts_that_recur_are_promoted_but_not_chatter_or_questions(memory, notes, tmp_path):
    texts = ["The queue is RabbitMQ", "All tests pass", "Thanks, looks good", "Is the cache warm?"]
    rows = [{"text": text, "session": session} for session in "ab" for text in texts]
    rows += [{"text": "The API uses the worker", "session": "a"}, {"text": "The worker uses the API", "session": "b"}]
    (tmp_path / "lines.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    memory.import_path(tmp_path / "lines.jsonl")
    memory.dream()
    assert notes() == ["The queue is RabbitMQ"]
    memory.forget(memory.list()[0].id)
    assert memory.search("RabbitMQ") == []
    assert memory.dream().outcome == "empty"


def test_a_recurring_correction_replaces_a_promoted_note_but_waits_for_a_persons(memory, told, notes):
    memory.remember("The port is 6100")
    for text in ("CI uses Node 18", "CI uses Node 22", "The port is 6200"):
        told(text, "s1")
        told(text, "s2")
        memory.dream()
    assert sorted(notes()) == ["CI uses Node 22", "The port is 6100"]
    assert {hit.text for hit in memory.search("node")} == {"CI uses Node 22"}
    assert [proposal.text for proposal in memory.reviews()] == ["The port is 6200"]


def test_a_note_that_was_moved_or_reworded_is_not_promoted_again(memory, told):
    for text in ("We use pnpm", "The queue is RabbitMQ"):
        told(text, "s1")
        told(text, "s2")
    first, second = (each.id for each in memory.dream().applied if each.op == "add")
    memory.move(first, "global")
    memory.remember("Jobs go through Kafka", replaces=second)
    assert [each for each in memory.dream().applied if each.op == "add"] == []


def test_a_dry_run_shows_the_diff_and_writes_nothing(memory, page):
    memory.remember("Tests run with pytest")
    before = page(), len(list(memory.log()))
    assert memory.dream(dry_run=True).diff == (
        "@@ applied file\n- Tests run with pytest\n+ [Testing] Tests run with pytest\n"
    )
    assert (page(), len(list(memory.log()))) == before


def test_dreaming_of_nothing_creates_no_project(memory, home):
    assert (memory.dream().outcome, memory.dream_material().items, memory.dream_status().due) == ("empty", 0, False)
    assert not (home / "projects").exists()


def test_the_global_scope_is_dreamt_only_when_asked(memory, notes):
    for _ in range(2):
        memory.remember("Use tabs", scope="global")
    memory.dream()
    assert len(notes()) == 2
    memory.dream(scope="global")
    assert len(notes()) == 1


def test_a_dream_of_over_a_thousand_changes_is_undone_as_one(memory, page, tmp_path):
    (tmp_path / "notes.jsonl").write_text("".join(f'{{"text": "Test {n} is flaky"}}\n' for n in range(1100)))
    memory.import_path(tmp_path / "notes.jsonl")
    before = page()
    assert len(memory.dream().applied) == 1100
    assert memory.dream_status().failure is None
    memory.undo()
    assert page() == before


def test_case_15_forgetting_a_promoted_note_hushes_the_prompts_that_said_it(memory, tmp_path):
    prompts = ["We always deploy with fabric. Please fix the login page.", "Now the readme", "And the changelog too"]
    for session in "ab":
        path = tmp_path / f"{session}.jsonl"
        path.write_text("".join(f"{json.dumps({'role': 'user', 'content': text})}\n" for text in prompts))
        memory.flush(transcript=path, session=session)
        memory.summarize(path, session=session)
    memory.forget(memory.dream().applied[0].id)
    assert (memory.search("fabric"), memory.dream().outcome) == ([], "empty")


def test_a_value_that_a_person_replaced_does_not_return_beside_its_correction(memory, clock):
    old, new = "We always deploy from the release branch.", "We always deploy from the main branch."
    memory.remember(new, replaces=memory.remember(old).id)
    for session in "ab":
        clock.advance(hours=1)
        memory.flush(old, session=session)
    memory.dream()
    assert list(topics(memory)) == [new]
    assert [(each.text, [note.text for note in each.replaces]) for each in memory.reviews()] == [(old, [new])]
