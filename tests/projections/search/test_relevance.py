"""What a prompt is given unasked."""

import argparse
import json
from pathlib import Path
from statistics import mean

import pytest

SHOP = Path(__file__).parents[3] / "fixtures" / "recall" / "shop"
CODE = Path(argparse.__file__).read_text("utf-8")[20_000:40_000]
LOG = "\n".join(f"2026-03-01T10:{n % 60}:07Z INFO request {n * 7919:x} took {n}ms" for n in range(300))
FIVE = (
    "Migrations run through alembic",
    "Keep each file under 400 lines",
    "DuplicatePreparedStatementError comes from PgBouncer",
    "Prices are integer cents",
    "The frontend uses pnpm",
)


@pytest.fixture
def given(memory):
    return lambda prompt: [hit.ref for hit in memory.context(prompt).hits]


def test_case_06_thresholds_hold_in_a_tiny_store(memory, given):
    memory.remember("kestrel")
    assert len(memory.search("kestrel")) == len(given("kestrel")) == 1
    memory.remember("The kestrel host is in the second rack")
    memory.remember("A kestrel " + "and many other words " * 20)
    assert len(memory.search("kestrel")) == 3
    memory.remember("Keep each file under 400 lines")
    assert not given("I need a poem for my aunt about her garden, her roses and her cat. Save it to a file. Be kind.")


@pytest.mark.parametrize("paste", [f"```python\n{CODE}\n```", CODE, LOG], ids=["fenced", "code", "log"])
@pytest.mark.parametrize("layout", ["{ask}\n{paste}", "Look:\n{paste}\n{ask}", "{paste}\n{ask}\n{paste}"])
def test_a_question_is_heard_beside_a_long_paste_and_the_paste_alone_is_not(load, given, paste, layout):
    load(*FIVE)
    assert given(layout.format(ask="Does this need an alembic migration?", paste=paste)) == ["0"]
    assert given(layout.format(ask="Why is this slow?", paste=paste)) == []


def test_a_failure_deep_in_a_log_is_heard(load, given):
    load(*FIVE)
    assert given(f"What is wrong?\n{LOG}\n2026-03-01T11:00:00Z DuplicatePreparedStatementError in pool\n{LOG}") == ["2"]


def test_everyday_words_count_only_when_they_are_all_that_is_asked(load, given):
    load("Run the tests with pytest", *({"text": f"Tuned cache {n}", "session": f"{n}", "days": n} for n in (0, 1)))
    assert given("How do I run the tests?") == ["0"]
    assert given("What did we do yesterday?") == ["2"]
    assert given("How are you today?") == given("I ran a marathon to test my new shoes") == []


@pytest.mark.parametrize(
    ("note", "related", "unrelated"),
    [
        ("Die Datenbank wird nicht am Tag gesichert", "Wann wird die Datenbank gesichert?", "Wird die Welt nicht alt?"),
        ("Los despliegues se hacen con Ansible en el CI", "arregla el despliegue", "un poema con el sol en la playa"),
        ("Les sauvegardes sont dans le coffre", "Où sont les sauvegardes ?", "Les chats sont dans le jardin"),
        ("Миграции идут только через alembic", "напиши миграцию", "приходи только через час"),
        ("デプロイは金曜日に禁止です", "デプロイしてもいいですか", "これは何です"),
        ("我们的数据库必须先备份", "帮我备份数据库", "我们的猫很可爱"),
        ("배포는 화요일에 합니다", "배포 해주세요", "감사합니다"),
    ],
)
def test_the_grammar_of_other_languages_is_no_subject(load, given, note, related, unrelated):
    load(note, *FIVE)
    assert (given(related), given(unrelated)) == (["0"], [])


def test_a_plain_verb_of_programming_is_no_subject(load, given):
    load("Never edit an applied revision", "Delete branches after merging", *FIVE)
    assert given("edit the README") == given("delete that comment") == []


def test_the_shop_keeps_its_recall_and_its_silence(memory, given):
    memory.import_path(SHOP / "notes.jsonl")
    cases = [json.loads(line) for line in (SHOP / "queries.jsonl").read_text("utf-8").splitlines()]
    asked = [(case["query"], case["gold"][0]) for case in cases if case["gold"]]
    assert mean(gold in [hit.ref for hit in memory.search(query, 3)] for query, gold in asked) >= 0.97
    assert mean(gold in given(query) for query, gold in asked) >= 0.9
    assert [case["query"] for case in cases if not case["gold"] and given(case["query"])] == []
