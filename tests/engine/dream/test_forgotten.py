import pytest
from chains import note
from msgspec.structs import replace

from lorelog.engine.dream.checker import Checker
from lorelog.engine.dream.draft import Draft
from lorelog.engine.dream.forgotten import Past
from lorelog.engine.dream.plan import Operation
from lorelog.testing import START


@pytest.mark.parametrize(
    ("forgotten", "text", "revives"),
    [
        ("Use fabric", "We use fabric", True),
        ("Use fabric", "Fabric needs an SSH key on the bastion", False),
        ("Deploy with fabric", "We deploy staging with fabric on Tuesdays", True),
        ("The staging timeout is 30s", "The staging timeout is 90s", False),
    ],
)
def test_saying_a_forgotten_fact_again_revives_it_and_sharing_one_word_does_not(forgotten, text, revives):
    assert bool(Past([note(forgotten)]).revived_by(text)) == revives


@pytest.mark.parametrize(("forgotten", "result"), [([], "applied"), ([note("We deploy with fabric")], "held")])
def test_a_forgotten_value_does_not_come_back_as_a_topic(forgotten, result):
    draft = Draft([note("Releases go out on Tuesdays", "live", author="model")], replace)
    (verdict,) = Checker(draft, Past(forgotten), START).check([Operation("file", ("live",), topic="Fabric")])
    assert verdict.result == result
