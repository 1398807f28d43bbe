from datetime import UTC, datetime, timedelta, timezone

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lorelog.engine.events import NOTES
from lorelog.engine.items import Item, check_label
from lorelog.projections.markdown import header, pieces, title
from lorelog.projections.outline import own_sections, sections
from lorelog.projections.parsing import blocks, read_header

AT = datetime(2027, 1, 2, 9, 41, tzinfo=UTC)
HEADER = header(["0123456789abcdef"])
FRAGMENTS = [
    *"\n\n\n \t\r\0\x0c\x85\u2028\ufeff\xa0-*+#>|`~=:()a1é",
    *["- ", "1. ", "2) ", "   ", "```", "```\n", "\n```", "~~~", "---", "<!--", "-->", "<pre>", "&#x0A;", "&#x"],
    *["(no topic)", "(session ", "(session", "09:41", "[a]: b", "> " * 30, "- " * 30, HEADER[:-1], "word"],
]
texts = (st.lists(st.sampled_from(FRAGMENTS), max_size=8).map("".join) | st.text()).filter(str.strip)
labels = st.none() | texts.map(check_label)


def rendered(items, page=NOTES):
    return HEADER + title(page) + "".join(pieces(items))


def notes(*texts, topic=None):
    return [Item(str(n), text, AT, place=(1, n), topic=topic) for n, text in enumerate(texts)]


def outline(markdown):
    return [(section.topic, [block.text for block in section.blocks]) for section in sections(blocks(markdown))]


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(
    st.sampled_from([NOTES, "2027-01-02"]), st.lists(st.tuples(labels, labels, st.lists(texts, max_size=3)), max_size=3)
)
def test_parsing_a_rendering_gives_back_the_same_items(page, entries):
    items = [
        Item(f"{rank}-{line}", text, AT, page, (rank, line), topic, session=None if page == NOTES else session)
        for rank, (topic, session, lines) in enumerate(entries)
        for line, text in enumerate(lines)
    ]
    for base in (), items:
        parsed = own_sections(rendered(items, page), page, base)
        found = [(section.topic, section.session, block.text) for section in parsed for block in section.blocks]
        assert found == [(item.topic, item.session, item.text) for item in items]


def test_ordinary_notes_read_as_ordinary_markdown():
    items = notes(
        "Use `make`", "Two\nlines", "```sh\n# comment\n```", "1. First", "2. Second", "| a |\n|---|", topic="C#"
    )
    items.append(Item("z", "R&D <b>", AT, place=(2, 0)))
    assert rendered(items).removeprefix(HEADER) == (
        "# Memory\n\n## C#\n\n- Use `make`\n- Two\n  lines\n\n```sh\n# comment\n```\n\n1. First\n2. Second\n\n"
        "| a |\n|---|\n\n## (no topic)\n\n- R&D <b>\n"
    )


def test_a_journal_heading_shows_the_writers_own_time():
    at = AT.astimezone(timezone(timedelta(hours=9)))
    item = Item("a", "Done", at, "2027-01-02", (at.timestamp(), 0), "Refunds", session="s1")
    assert "".join(pieces([item])) == "\n## 18:41 Refunds (session s1)\n\n- Done\n"


@pytest.mark.parametrize("position", [(), ("0" * 16,), ("0" * 16, "f" * 16)])
def test_the_header_gives_back_its_position_even_with_text_above_it(position):
    assert read_header("typed above\n" + header(position)) == position
    assert read_header("# Memory\n") is None


@pytest.mark.parametrize(
    ("markdown", "expected"),
    [
        ("one\nwrapped\n\ntwo", [(None, ["one\nwrapped", "two"])]),
        ("* a\n+ b\n-   c\n    more\n\t- d\n-\n", [(None, ["a", "b", "c\nmore\n- d"])]),
        ("1. a\n   - b\n2) c\n", [(None, ["1. a\n   - b", "2) c"])]),
        ("## T\n```sh\n# comment\n\n- x\n```\n", [("T", ["```sh\n# comment\n\n- x\n```"])]),
        ("a | b\n--- | ---\n1 | 2\n", [(None, ["a | b\n--- | ---\n1 | 2"])]),
        ("---\ntitle: fix #12\n---\ntext", [(None, ["title: fix #12", "text"])]),
        ("---\nRuled off\n\n---\n", [(None, ["Ruled off"])]),
        (
            "<!-- why\n\nnot -->\n\n[a]: https://example.org\n",
            [(None, ["<!-- why\n\nnot -->", "[a]: https://example.org"])],
        ),
        ("# Title\n## A ##\n#### B\nx\n## C\n", [(None, ["Title"]), ("A / B", ["x"]), (None, ["C"])]),
        ("# A\n## B\nx\n# C\ny", [("A / B", ["x"]), ("C", ["y"])]),
        ("Title\n=====\nx\n\n    code\n      more\n", [("Title", ["x", "code\n  more"])]),
        ("> " * 99 + "deep\n\nafter", [(None, ["> " * 99 + "deep", "after"])]),
        ("long " * 300 + "\n---\nx", [(None, [("long " * 300).strip(), "x"])]),
    ],
)
def test_markdown_as_people_write_it_keeps_every_word(markdown, expected):
    assert outline(markdown) == expected
