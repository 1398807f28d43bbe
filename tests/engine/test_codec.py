import json
from hashlib import sha256

import pytest
from chains import Chain, event, note
from hypothesis import given

from lorelog import NewerFormat, testing
from lorelog.engine import codec, items
from lorelog.engine.events import Content, Facts


def mixed():
    """Two notes around a drop, and a detail."""
    made = event("one", items.forget(note("old")), "two", detail=Content(reason="because"))
    return made, codec.encode(made)


def words(line):
    return [content and (content.text or content.reason) for _, _, content in codec.seals(codec.decode(line))]


def rehashed(line):
    hashed, key, rest = line.partition(codec.HASH_KEY)
    return hashed + key + sha256(hashed).hexdigest().encode() + rest[64:]


@given(testing.texts())
def test_any_text_is_one_line_that_decodes_to_its_event(text):
    made = event(items.put(note(text, "id", topic=text)), detail=Content(text=text))
    line = codec.encode(made)
    assert line.index(b"\n") == len(line) - 1 and codec.decode(line) == made
    assert list(codec.salvage(line)) == [line]


def test_the_hash_covers_all_but_the_text_and_each_seal_its_salted_part():
    made, line = mixed()
    hashed, parts = line.partition(b',"hash":')[0], json.loads(line)["sealed"]
    assert made.hash == sha256(hashed).hexdigest() and b"because" not in hashed and b"text" not in hashed
    digests = [sha256(json.dumps(part, separators=(",", ":")).encode()).hexdigest() for part in parts]
    assert digests == [seal for seal, _, _ in codec.seals(made)]
    assert len({part["salt"] for part in parts}) == 3


@pytest.mark.parametrize(("which", "left"), [(0, ["two", "because"]), (1, ["one", "because"]), (2, ["one", "two"])])
def test_blanking_takes_one_part_with_its_salt_and_keeps_the_hash(which, left):
    made, line = mixed()
    seal, _, content = codec.seals(made)[which]
    blanked = codec.blank(line, {seal})
    assert codec.decode(blanked).hash == made.hash and content.salt.encode() not in blanked
    assert words(blanked) == [*left[:which], None, *left[which:]]


def test_an_event_with_no_text_has_nothing_to_blank():
    line = codec.encode(event())
    assert codec.blank(line, {"other"}) == line and words(line) == []


@pytest.mark.parametrize(
    ("old", "new", "why"),
    [
        (b'"user"', b'"file"', "hash does not match"),
        (b"]}\n", b"] }\n", "hash does not match"),
        (b'"text":"two"', b'"text":"2wo"', "does not match its seal"),
        (b"]}\n", b",null]}\n", "a sealed part too many"),
        (b'"sealed"', b'"Sealed"', "not an event"),
        (b'"seq":1', b'"seq":"1"', "not an event"),
        (b'{"v":1', b'{"v":2', "not an event"),
        (b'{"v":1', b'{"v":0', "not an event"),
        (b'{"v":1', b"[" * 100_000, "not an event"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_damage_is_told_in_words(old, new, why):
    with pytest.raises(codec.BadLine, match=why):
        codec.decode(mixed()[1].replace(old, new))


def test_a_missing_part_is_damage():
    line = mixed()[1]
    with pytest.raises(codec.BadLine, match="missing"):
        codec.decode(line[: line.rindex(b',{"salt"')] + codec.END)


def test_unknown_fields_are_passed_over_and_a_later_format_is_refused():
    line = mixed()[1]
    assert words(rehashed(line.replace(b'"seq"', b'"novel":[1],"seq"'))) == ["one", "two", "because"]
    for later in (rehashed(line.replace(b'{"v":1', b'{"v":2')), b'{"v":2}\n'):
        with pytest.raises(NewerFormat):
            codec.decode(later)


def test_text_outside_a_seal_does_not_count():
    line = codec.encode(event(items.forget(note("old")))).replace(b'"drop"', b'"put","content":{"text":"planted"}')
    made = codec.decode(rehashed(line.replace(b'"seq"', b'"detail":{"text":"planted"},"seq"')))
    assert made.changes[0].content is made.detail is None


def test_salvage_keeps_what_is_intact():
    line, other = mixed()[1], codec.encode(event("three"))
    assert list(codec.salvage(line[:-1] + b"?" + other)) == [line, other]
    assert list(codec.salvage(line.replace(b'"user"', b'"file"'))) == []
    for not_an_event in (line.replace(b'"seq"', b'"seq'), line.replace(b'{"v":1', b'{"v":0')):
        assert list(codec.salvage(rehashed(not_an_event))) == []
    assert [words(kept) for kept in codec.salvage(line.replace(b':"two"}', b':"2wo"}'))] == [["one", None, "because"]]


def test_facts_come_back_and_take_no_room_when_there_are_none():
    facts, chain = Facts(items=("old",), named=("old",), survivors={"new": "old"}), Chain()
    assert codec.decode(codec.encode(chain.add(facts=facts))).facts == facts
    assert b'"facts"' not in codec.encode(chain.add(facts=Facts()))
