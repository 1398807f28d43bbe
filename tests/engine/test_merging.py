"""Merges in which one machine forgets what another builds on. tests/api/syncing/ has the rest."""

import pytest
from replicas import Fleet, derive, pull, settle, supersede, texts

from lorelog.engine import items


@pytest.fixture
def pair(tmp_path):
    """Two machines, and a note that both have."""
    fleet = Fleet(tmp_path)
    a, b = fleet.machine("a"), fleet.machine("b")
    id = a.remember("Deploy with fabric").id
    pull(b, a)
    yield a, b, id
    fleet.close()


@pytest.mark.parametrize(("text", "survives"), [("Deploy with fabric", False), ("Keys are in the vault", True)])
def test_a_persons_own_words_outlive_their_forgotten_source_and_a_mere_copy_does_not(pair, text, survives):
    a, b, id = pair
    with b.writing() as writer:
        writer.append("accepted", [items.put(writer.new(text, sources=(id,)))])
    a.forget(id)
    settle(a, b)
    assert texts(a) == [text] * survives


def test_of_notes_that_supersede_each_other_the_one_with_the_least_id_survives(pair):
    a, b, one = pair
    other = derive(a, "Fabric deploys", [])
    pull(b, a)
    supersede(a, one, other), supersede(b, other, one)
    settle(a, b)
    assert [note.id for note in a.list()] == [min(one, other)]


def test_a_supersession_stands_if_its_heir_is_forgotten_by_one_who_knew_of_it(pair):
    a, b, id = pair
    b.forget(derive(b, "Fabric deploys", [id], retiring=[id]))
    for n in range(3):  # so that a's past is the longer, and b's changes are the ones to be judged
        a.remember(f"Note {n}")
    settle(a, b)
    assert texts(a) == ["Note 0", "Note 1", "Note 2"]


def test_a_losing_wording_that_someone_forgot_stays_forgotten_in_later_merges(pair):
    a, b, id = pair
    a.remember("Deploy with ansible", replaces=id), b.remember("Deploy with make", replaces=id)
    settle(a, b)
    winner, loser = sorted(a.list(), key=lambda note: note.id != id)
    a.forget(loser.id)
    for n in range(3):
        b.remember(f"Note {n}")
    settle(a, b)
    assert texts(a) == [winner.text, "Note 0", "Note 1", "Note 2"]
