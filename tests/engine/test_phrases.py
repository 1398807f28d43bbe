import pytest

from lorelog import InvalidInput
from lorelog.engine.phrases import finder, redact


@pytest.mark.parametrize(
    ("text", "phrases", "rest"),
    [
        ("The CAFE\u0301\n key is out", ["café key"], "The [purged] is out"),
        ("Use a.b or axb", ["a.b"], "Use [purged] or axb"),
        ("One two three", ["two", "two three"], "One [purged]"),
        ("We purge logs", ["purge"], "We … logs"),
        ("Die große Straße bleibt", ["STRASSE"], "Die große [purged] bleibt"),
        ("Purge… this", ["purge…", "…", "purged"], ""),
        ("Cafe\u0301 stays as it is", ["tea"], "Cafe\u0301 stays as it is"),
    ],
)
def test_a_phrase_is_removed_in_any_case_form_or_wrapping(text, phrases, rest):
    assert redact(text, phrases) == rest
    assert [finder(phrases)(each) for each in (text, rest, None)] == [text != rest, False, False]


def test_an_empty_phrase_is_refused():
    with pytest.raises(InvalidInput, match="match everything"):
        finder(["a word", " \n"])
