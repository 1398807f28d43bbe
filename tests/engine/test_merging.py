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
