import pytest
from msgspec.structs import asdict, astuple

from lorelog import Actor, InvalidInput, MemoryOff, ModelError, NotFound
from lorelog.store.spool import note_served
from lorelog.testing import ScriptedModel


def rows(structs):
    return [astuple(row) for row in structs]


def ids(flagged):
    return [item.id for item in flagged]


def test_writes_are_summed_by_actor_model_host_and_day(memory, story):
    audit = memory.audit()
    assert rows(audit.by_actor) == [("model", 5, 7, 1), ("user", 3, 3, 0)]
    assert rows(audit.by_model) == [("large", 3, 5, 1), ("small", 2, 2, 0)]
    assert rows(audit.by_host) == [("claude", 2, 2, 0), ("codex", 2, 2, 0)]
    assert rows(audit.by_day) == [("2027-01-02", 3, 3, 0), ("2027-01-03", 4, 4, 0), ("2027-01-04", 1, 3, 1)]
    assert rows(audit.tokens) == [("large", 1, 1000, 200), ("small", 2, 150, 15)]
    assert audit.secrets == {"github-token": 1}
    assert asdict(audit.totals) == {
        "events": 10, "notes": 6, "journal_lines": 1, "unconfirmed": 2, "never_served": 4, "waiting": 1, "held": 1,
        "refused": 2, "failed": 1, "mishaps": 2, "tokens": 1365, "secrets": 1,
    }  # fmt: skip


def test_it_lists_what_deserves_a_look(memory, story):
    audit = memory.audit()
    assert set(ids(audit.unconfirmed)) == {story.port, story.new}
    assert set(ids(audit.never_served)) == {story.shared, story.secret, story.agreed, story.new}
    assert [(held.id, held.reason) for held in audit.waiting] == [(story.held, "No source says so")]
    assert [(found.outcome, found.model, found.reason) for found in audit.mishaps] == [
        ("partly refused", "large", "2 of its operations did not pass the checks"),
        ("failed", "small", "Not a list"),
    ]


def test_a_limit_shortens_the_lists_and_not_the_totals(memory, story, tmp_path):
    audit = memory.audit(limit=1)
    assert (len(audit.never_served), audit.totals.never_served) == (1, 4)
    assert memory.audit(limit=1, html=tmp_path / "page.html") == audit
    with pytest.raises(InvalidInput, match="limit"):
        memory.audit(limit=-1)


def test_since_counts_from_the_start_of_a_day_or_from_an_event(memory, story):
    for when in ("2027-01-04", story.dream[:8]):
        audit = memory.audit(since=when)
        assert (rows(audit.by_actor), audit.secrets, audit.totals.tokens) == ([("model", 1, 3, 1)], {}, 1200)
        assert ids(audit.never_served) == [story.new]
    with pytest.raises(NotFound, match="neither an event nor a time"):
        memory.audit(since="whenever")


def test_one_scope_can_be_audited_alone(memory, story):
    assert ids(memory.audit(scope="global").never_served) == [story.shared]
    assert memory.audit(scope="workspace").totals.events == 9
    with pytest.raises(InvalidInput, match="no scope"):
        memory.audit(scope="all")


def test_a_note_that_is_brought_back_or_moved_is_still_its_writers(memory, clock):
    agent = Actor("model", "mcp", "grok", "fast", "s-1")
    note = memory.acting_as(agent).remember("Use tabs")
    note_served(memory.scope(), agent, [note.id])
    clock.advance(hours=1)
    memory.forget(note.id)
    assert memory.audit().unconfirmed == []
    memory.undo()
    memory.move(note.id, "global")
    audit = memory.audit()
    assert [(n.scope, n.host, n.model, n.session, n.at.hour) for n in audit.unconfirmed] == [
        ("global", "grok", "fast", "s-1", 9)
    ]
    assert audit.never_served == []
    assert memory.sql("SELECT scope, host, model, session, served FROM items").rows == [
        ("global", "grok", "fast", "s-1", 1)
    ]


def test_a_real_flush_that_fails_is_listed_with_its_cost(memory, tmp_path):
    turns = [("user", "We always deploy on Tuesdays with the release workflow"), ("assistant", "Noted.")]
    transcript = tmp_path / "talk.jsonl"
    transcript.write_text("".join(f'{{"role": "{role}", "content": "{text}"}}\n' for role, text in turns))
    memory.model = ScriptedModel("Quota exhausted, retry at 17:00")
    with pytest.raises(ModelError):
        memory.flush(transcript=transcript, session="s-1")
    audit = memory.audit()
    assert [(found.type, found.model) for found in audit.mishaps] == [("flushed", "scripted")]
    assert audit.tokens[0].tokens_in == len(memory.model.prompts[0]) // 4


def test_an_empty_store_has_an_empty_audit_and_stays_empty(memory, home, tmp_path):
    assert not any(astuple(memory.audit(html=tmp_path / "page.html").totals))
    assert memory.sql("FROM items").rows == memory.sql("FROM recalls", scope="all").rows == []
    assert not home.exists()


def test_both_refuse_while_memory_is_forced_off(memory, monkeypatch):
    monkeypatch.setenv("LORELOG_MEMORY", "0")
    for call in (memory.audit, lambda: memory.sql("FROM items")):
        with pytest.raises(MemoryOff):
            call()
