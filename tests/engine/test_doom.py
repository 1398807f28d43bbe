import pytest
from chains import Chain, note

from lorelog.engine import codec, items
from lorelog.engine.doom import Doom, accounted
from lorelog.engine.events import Content, Facts


def put(id, **fields):
    return items.put(note(id, **fields))


def test_doom_spreads_to_what_was_drawn_from_it_unless_that_is_spared():
    chain = Chain()
    doom = Doom.of([chain.add(facts=Facts(items=("x",), spared=("spared",)))])
    made = chain.add(
        "x", "other", put("child", sources=("x",)), put("proposal", replaces=("child",)), put("spared", sources=("x",)),
        put("its child", sources=("spared",)), items.forget(note("x")),
    )  # fmt: skip
    assert doom.seals(made) == [made.changes[n].seal for n in (0, 2, 3)]
    assert doom.items == {"x", "child", "proposal"}
    assert doom.seals(codec.decode(codec.blank(chain.lines[-1], doom.seals(made)))) == []


@pytest.mark.parametrize(
    ("changes", "facts", "detail", "goes"),
    [
        ([], Facts(inputs=("x",)), Content(text="answer"), True),
        ([], Facts(repeats=("x",)), Content(reason="why"), True),
        ([items.forget(note("x"))], Facts(), Content(text="answer"), True),
        ([], Facts(inputs=("other",)), Content(text="answer"), False),
        ([], Facts(inputs=("x",)), Content(identity="example.invalid/app"), False),
        ([], Facts(inputs=("x",)), None, False),
    ],
)
def test_a_models_answer_goes_if_the_model_saw_a_doomed_item(changes, facts, detail, goes):
    made = Chain().add(*changes, facts=facts, detail=detail)
    assert Doom({"x"}).seals(made) == [made.seal] * goes


def test_only_purges_and_repairs_account_for_blanks():
    facts = {"purged": Facts(seals=("a",)), "repaired": Facts(lost=("b",)), "edited": Facts(seals=("c",))}
    assert accounted(Chain().add(type=type, facts=told) for type, told in facts.items()) == {"a", "b"}
