from itertools import pairwise

import pytest
from chains import event, note
from msgspec.structs import replace

from lorelog import InvalidInput
from lorelog.engine import fold, items
from lorelog.engine.events import REVIEW, Change

DRAWN = note("text", "id", version="v1", author="model", confirmed=True, sources=("s",), outdates=("o",))


def test_an_item_is_what_its_last_change_says():
    labelled = replace(DRAWN, topic="T", ref="r", session="s", place=(1, 2), turns=(3,), replaces=("p",), reason="why")
    first = event(items.put(labelled), "kept", "dropped", hash="v1")
    second = event(items.forget(note("dropped")), Change("novel", "kept"), Change("put", "blank", at=DRAWN.at))
    kept = note("kept", author="user", version="v1")
    assert dict(fold.outcomes([first, second])) == {"id": labelled, "kept": kept, "dropped": None, "blank": None}


def test_what_an_item_was_drawn_from_is_outdated_once_it_proves_wrong():
    again = items.reworded(DRAWN, "new", DRAWN.at)
    assert (again.author, again.vouched, DRAWN.vouched, note("x", author="file").vouched) == (None, False, True, True)
    for change in (again, items.forget(DRAWN), items.supersede(DRAWN, "by", corrected=True)):
        assert change.outdates == ("o", "s")
    assert items.supersede(DRAWN, "by").outdates == ("o",)
    assert items.forget(replace(DRAWN, page=REVIEW)).outdates == ()


def test_items_sort_by_section_then_line():
    spots = [((1, 9), None, None), ((1, 2), None, "T"), ((1, 3), None, "T"), ((1, 1), "s", None), ((2, 0), None, None)]
    ordered = [note(str(-n), place=place, session=by, topic=topic) for n, (place, by, topic) in enumerate(spots)]
    assert all(one.order < other.order for one, other in pairwise(ordered))
    assert [items.is_journal(page) for page in ("notes", "review", "2027-01-02")] == [False, False, True]


@pytest.mark.parametrize(("check", "limit"), [(items.check_text, 64 * 1024), (items.check_label, 1024)])
def test_limits_are_in_bytes_and_exact(check, limit):
    longest = "é" * (limit // 2)
    assert check(longest) == longest
    for text, why in [(longest + "a", "over the limit"), ("\ud800", "not valid UTF-8")]:
        with pytest.raises(InvalidInput, match=why):
            check(text)


def test_a_blank_text_is_refused_and_a_label_is_one_line():
    for blank in ("", " \n"):
        assert items.check_label(blank) is None
        with pytest.raises(InvalidInput, match="empty"):
            items.check_text(blank)
    assert items.check_label(" Two\n words ") == "Two words"
