import pytest
from chains import note

from lorelog.engine import items
from lorelog.engine.differences import Version, between, invert


def story(*steps):
    """Versions of one item, by the events "0", "1" and so on: "text", "text/topic", "-why", "-why/type" or purged."""
    versions = []
    for n, step in enumerate(steps):
        text, _, label = (step or "-").partition("/")
        if text.startswith("-"):
            item, why, type = None, text[1:] or None, label or "forgotten"
        else:
            item = note(text.strip("!"), "id", topic=label or None, version=str(n), confirmed="!" in text)
            why, type = None, "remembered"
        versions.append(Version("id", str(n), ("a", n), "notes", item, why, None, None, (), type, n))
    return versions


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        ("-forgotten", "a/T", ("added", "a", None, "T", None)),
        ("a/S", "b/T", ("reworded", "b", "a", "T", "S")),
        ("a/S", "a/T", ("refiled", "a", "a", "T", "S")),
        ("a", "a!", ("confirmed", "a", "a", None, None)),
        ("a!", "a!/T", ("refiled", "a", "a", "T", None)),
        ("a/S", "-moved", ("moved", None, "a", "S", "S")),
        (None, "-forgotten", ("forgotten", None, None, None, None)),
        (None, None, ("purged", None, None, None, None)),
    ],
)
def test_a_difference_names_what_became_of_an_item(old, new, told):
    found = between(*story(old, new))
    assert (found.kind, found.text, found.was, found.topic, found.was_topic) == told
    assert between(None, story("a")[0]).kind == "added"


@pytest.mark.parametrize(
    ("steps", "events", "result", "left"),
    [
        (["a"], "0", "-reverted", None),
        (["a", "b"], "1", "a", None),
        (["a", "b"], "01", "-reverted", None),
        (["a", "b", "c"], "12", "a", None),
        (["a", "b", "c"], "1", None, "it was changed since"),
        (["a", "b", "c"], "02", "b", "it was changed since"),
        (["a", "b", "c", "b"], "1", "a", None),
        (["a", "b", "a"], "12", None, None),
        (["a", "-forgotten"], "1", "a", None),
        (["a", "-forgotten"], "0", None, "it was forgotten since"),
        (["a", "-forgotten"], "01", None, None),
        (["a", "-moved", "a"], "2", "-moved", None),
        (["a", "-forgotten", "b"], "1", None, "it was changed since"),
        (["a", "-forgotten", "a", "-forgotten"], "1", None, "it was forgotten since"),
        (["a", "-forgotten", "a", "-forgotten/reverted"], "1", "a", None),
        (["a", "-forgotten", "-forgotten/merged"], "1", "a", None),
        (["a", "-forgotten", "b", "-forgotten"], "123", "a", None),
        (["a/S", "b/S", "b/T"], "1", "a/T", None),
        (["a/S", "a/T", "b/T"], "1", "b/S", None),
        (["a/S", "a/T", "a/U"], "1", None, "it was changed since"),
        (["a/S", "a/T"], "0", "-reverted", None),
        ([None, "-forgotten"], "1", None, "it was purged"),
        ([None, "-forgotten"], "0", None, "it was purged"),
        (["a", None], "1", None, "it was purged"),
    ],
)
def test_a_change_is_inverted_only_while_its_result_is_current(steps, events, result, left):
    change, reason = invert(story(*steps), set(events))
    item = change and items.item_of(change, "", "user")
    assert (change and ("/".join(filter(None, (item.text, item.topic))) if item else f"-{change.why}")) == result
    assert reason == left and (not change or change.base == str(len(steps) - 1))
