import pytest

from lorelog.engine.dream.claims import claim, opposed, rivals


@pytest.mark.parametrize(("text", "opposes"), [("Never use npm", True), ("Avoid npm", True), ("Always use npm", False)])
def test_denying_and_shunning_oppose_a_use(text, opposes):
    said = claim(text)
    assert bool(opposed(said, claim("Use npm"))) == opposes and bool(said.denied) == opposes


def test_rivals_differ_in_a_value_and_not_merely_in_having_a_number():
    assert rivals(claim("The timeout is 30"), claim("The timeout is 90"))
    assert not rivals(claim("The timeout is 30"), claim("Staging mirrors production nightly"))
