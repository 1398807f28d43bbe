from hypothesis import given
from hypothesis import strategies as st

from lorelog.engine.ancestry import Ancestry, within


@given(st.lists(st.tuples(st.sampled_from("abc"), st.lists(st.integers(0, 99), max_size=2)), max_size=14), st.randoms())
def test_ancestry_agrees_with_plain_sets(history, random):
    knew, links = {}, []
    for strand, picks in history:
        spot = strand, 1 + sum(name == strand for name, _ in knew)
        others = [other for other in knew if other[0] != strand]
        parents = [others[pick % len(others)] for pick in picks if others]
        links += [(spot, parent) for parent in parents]
        knew[spot] = {spot}.union(*(knew.get(parent, ()) for parent in [*parents, (strand, spot[1] - 1)]))
    ancestry, spots = Ancestry(reversed(links)), random.sample(sorted(knew), len(knew))

    for spot in spots:
        assert {other for other in spots if ancestry.knew(spot, other)} == knew[spot]
        assert {other for other in spots if within(other, ancestry.before(spot))} == knew[spot] - {spot}
    for some in (spots[:2], spots[:4], spots):
        assert {other for other in spots if within(other, ancestry.past(some))} == set().union(*map(knew.get, some))
        heads = [spot for spot in some if not any(spot in knew[other] for other in some if other != spot)]
        assert sorted(ancestry.heads(some)) == sorted(heads)
