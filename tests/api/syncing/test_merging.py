"""The rules for concurrent changes. Each is tried with either side's clock ahead, since that must not matter."""

import pytest
from replicas import derive, pull, refile, settle, stored, supersede, texts


@pytest.fixture(params=["a is ahead", "b is ahead"])
def x(request, a, b):
    """A note that both machines have, after which one has been busier than the other."""
    id = a.remember("Deploy with fabric").id
    pull(b, a)
    busy = a if request.param == "a is ahead" else b
    for _ in range(2):
        busy.forget(busy.remember("Passing thought").id)
    return id


def test_forgetting_beats_a_rewording(a, b, x):
    a.forget(x)
    b.remember("Deploy with fabric 3", replaces=x)
    settle(a, b)
    assert texts(a) == []


def test_forgetting_beats_a_derivative_and_what_that_superseded_returns(a, b, x):
    other = b.remember("Deploy on Tuesdays").id
    merged = derive(b, "Deploy with fabric on Tuesdays", [x, other], retiring=[x, other])
    derive(b, "Tuesday is fabric day", [merged])
    a.forget(x)
    settle(a, b)
    assert texts(a) == ["Deploy on Tuesdays"]


def test_a_derivative_that_the_forgetter_had_seen_stays(a, b, x):
    drawn = derive(b, "Fabric needs a key", [x])
    pull(a, b)
    a.forget(x)
    refile(b, drawn, "Deploy")
    derive(b, "Keys are in the vault", [drawn])
    settle(a, b)
    assert texts(a) == ["Fabric needs a key", "Keys are in the vault"]


def test_a_forgotten_note_is_not_learnt_again_from_its_journal_line(a, b):
    line = a.flush("## Decisions\n- We deploy with fabric", session="one").lines[0].id
    pull(b, a)
    a.forget(derive(a, "Deploy with fabric", [line]))
    derive(b, "Fabric is how we deploy", [line])
    settle(a, b)
    assert texts(a) == ["We deploy with fabric"]


def test_a_rewording_beats_a_supersession(a, b, x):
    derive(a, "Fabric deploys", [x], retiring=[x])
    b.remember("Deploy with ansible", replaces=x)
    refile(b, x, "Deploy")
    settle(a, b)
    assert texts(a) == ["Deploy with ansible", "Fabric deploys"]


def test_a_supersession_beats_a_refiling(a, b, x):
    derive(a, "Fabric deploys", [x], retiring=[x])
    refile(b, x, "Deploy")
    settle(a, b)
    assert texts(a) == ["Fabric deploys"]


def test_a_rewording_and_a_refiling_both_hold(a, b, x):
    a.remember("Deploy with ansible", replaces=x)
    refile(b, x, "Deploy")
    settle(a, b)
    assert [(note.id, note.text, note.topic) for note in a.list()] == [(x, "Deploy with ansible", "Deploy")]
    assert not a.reviews()


def test_equal_results_are_no_conflict(a, b, x):
    for memory in (a, b):
        memory.remember("Deploy with ansible", replaces=x)
    settle(a, b)
    assert texts(a) == ["Deploy with ansible"]
    assert "merged" not in [event.type for event in a.log()]


def test_of_two_dreams_that_supersede_each_other_one_note_survives(a, b, x):
    y = a.remember("Fabric deploys").id
    pull(b, a)
    supersede(a, x, y)
    supersede(b, y, x)
    settle(a, b)
    assert len(texts(a)) == 1


@pytest.fixture
def contested(a, b, x):
    a.remember("Deploy with ansible", replaces=x)
    b.remember("Deploy with helm", replaces=x)
    return x


def test_machines_that_merge_on_their_own_keep_both_wordings_once(fleet, a, b, contested):
    earlier = fleet.copy(a, "earlier")
    pull(a, b)
    pull(b, earlier)
    assert a.list() == b.list()
    settle(a, b)
    assert texts(a) == ["Deploy with ansible", "Deploy with helm"]
    assert [sorted(note.text for note in proposal.replaces) for proposal in a.reviews()] == [texts(a)]


@pytest.mark.parametrize(("answer", "left"), [("accept", 1), ("reject", 2)])
def test_a_review_stands_against_a_merge_that_did_not_know_of_it(fleet, a, b, contested, answer, left):
    earlier = fleet.copy(a, "earlier")
    pull(a, b)
    getattr(a, answer)(a.reviews()[0].id)
    for _ in range(5):
        b.forget(b.remember("Passing thought").id)
    pull(b, earlier)
    settle(a, b)
    assert (len(texts(b)), b.reviews()) == (left, [])


def test_a_third_machine_s_forgetting_takes_both_wordings(a, b, c, x):
    pull(c, a)
    a.remember("Deploy with ansible", replaces=x)
    b.remember("Deploy with helm", replaces=x)
    settle(a, b)
    c.forget(x)
    settle(a, b, c)
    assert (texts(a), a.reviews()) == ([], [])


def test_a_wording_that_its_author_has_replaced_does_not_linger(a, b, contested):
    pull(a, b)
    b.remember("Deploy with argo", replaces=contested)
    settle(a, b)
    assert (texts(a), len(a.reviews())) == (["Deploy with ansible", "Deploy with argo"], 1)


def test_a_purge_takes_both_wordings_and_the_proposal(a, b, contested):
    settle(a, b)
    a.purge(contested)
    settle(a, b)
    assert b"ansible" not in stored(b) and b"helm" not in stored(b)


def test_a_purge_reaches_what_another_machine_drew_from_the_note(a, b, x):
    other = b.remember("Deploy on Tuesdays").id
    b.remember("Deploy with fabric 3", replaces=x)
    derive(b, "Tuesday is fabric day", [x, other], retiring=[other])
    a.purge(x)
    settle(a, b)
    assert texts(a) == ["Deploy on Tuesdays"]
    assert all(b"fabric" not in stored(memory) and memory.verify().ok for memory in (a, b))


@pytest.mark.parametrize("call", ["forget", "purge"])
def test_a_note_does_not_escape_by_moving_to_the_global_scope(a, b, x, call):
    getattr(a, call)(x)
    b.move(x, "global")
    settle(a, b)
    assert texts(a) == []
    assert (b"fabric" in stored(b)) == (call == "forget")


def test_a_rewording_beats_a_move_to_the_global_scope(a, b, x):
    a.remember("Deploy with ansible", replaces=x)
    b.move(x, "global")
    settle(a, b)
    assert [(note.text, note.source) for note in b.list()] == [("Deploy with ansible", "workspace")]
    b.move(x, "global")
    settle(a, b)
    assert [note.source for note in a.list()] == ["global"]


def test_a_move_that_is_taken_back_keeps_the_mover_s_own_rewording(a, b, contested):
    b.move(contested, "global")
    settle(a, b)
    assert (texts(a), a.list(scope="global")) == (["Deploy with ansible", "Deploy with helm"], [])


def test_a_topic_that_both_machines_opened_has_one_heading(a, b, x):
    for memory, topics in ((a, ["Build", "Style"]), (b, ["Style", "Tests", "Build"])):
        for topic in topics:
            note = memory.remember(f"On {topic}", topic=topic)
    settle(a, b)
    a.remember("Reworded", replaces=note.id)
    b.remember("Another")
    settle(a, b)
    assert [note.path.read_text().count(f"## {topic}") for topic in ("Build", "Style", "Tests")] == [1, 1, 1]


@pytest.mark.parametrize(
    ("call", "left"),
    [
        (lambda memory, id: memory.purge(matching="fabric"), ["Deploy with [purged]"] * 2),
        (lambda memory, id: memory.purge(matching="Deploy"), []),
        (lambda memory, id: memory.purge(id), []),
        (lambda memory, id: memory.purge_all(), []),
    ],
    ids=["the same words", "other words", "by id", "everything"],
)
def test_what_a_purge_leaves_does_not_escape_another_machine_s(a, b, c, x, call, left):
    a.purge(matching="fabric")
    call(b, x)
    settle(a, b, c)
    assert texts(c) == left and c.verify().ok
    assert not any(b"fabric" in stored(memory) or (b"Deploy" in stored(memory)) != bool(left) for memory in (a, b, c))


@pytest.mark.parametrize("call", ["forget", "purge"])
def test_what_two_purges_leave_of_a_note_goes_with_it(a, b, x, call):
    a.purge(matching="fabric")
    a.purge(matching="with")
    getattr(b, call)(x)
    settle(a, b)
    assert texts(a) == []


def test_what_a_purge_leaves_outlasts_a_rewording(a, b, x):
    a.purge(matching="fabric")
    b.remember("Deploy with fabric 3", replaces=x)
    settle(a, b)
    assert texts(b) == ["Deploy with [purged]"]


def test_a_derivative_does_not_escape_a_purge_by_moving(a, b, x):
    b.move(derive(b, "Tuesday is fabric day", [x]), "global")
    a.purge(x)
    settle(a, b)
    assert texts(a) == [] and b"fabric" not in stored(b)


def test_a_derivative_that_one_purge_spared_is_reached_by_another(a, b, x):
    drawn = derive(a, "Deploy on Tuesdays", [x, other := a.remember("Tuesdays are quiet").id])
    pull(b, a)
    a.purge(matching="fabric")
    a.remember("Deploy on quiet Tuesdays", replaces=drawn)
    b.purge(other)
    settle(a, b)
    assert b"Tuesday" not in stored(a)
