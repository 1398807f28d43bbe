"""Items are found however their words are spelled, split and inflected."""

from unicodedata import normalize

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from lorelog.testing import scratch_memory


def test_case_01_a_query_is_never_read_as_syntax(load, found):
    load("Ticket OPS-4471: don't edit app.config.ts", "Lunch is at noon")
    for query in ("OPS-4471", "app.config.ts", "don't", "don’t"):
        assert found(query) == [0]
    for query in ('"', "a:b", "NOT", "*", "(", "", " ", "\0", "\ud800"):
        assert found(query) == []


def test_case_02_a_name_is_found_however_it_is_split(load, found):
    load("RetryBudgetV3 listens on 8443; the shim is C++", "The portal is C#", "The driver is C")
    for query in ("retry budget", "retry_budget_v3", "retrybudgetv3", "RETRY-BUDGET", "8443", "C++", "c++?"):
        assert found(query) == [0]
    assert (found("C#"), found("C")) == ([1], [2])


def test_a_number_is_found_with_and_without_its_separators(load, found):
    load("The queue holds 2,500,000 jobs", "The cap is 7300", "It listens on 80,443")
    assert [found(query) for query in ("2500000", "2_500_000", "7,300", "443")] == [[0], [0], [1], [2]]


def test_case_03_scripts_without_spaces_are_found_by_any_word(load, found):
    load("发布前先运行lint-all再清理缓存", "배포는 화요일에", "デプロイは火曜日です", "保存文件", "ทดสอบระบบก่อน")
    for query, place in {
        "缓存": 0,
        "清理缓存": 0,
        "lint": 0,
        "배포": 1,
        "배포를": 1,
        "ﾃﾞﾌﾟﾛｲ": 2,
        "火": 2,
        "ระบบ": 4,
    }.items():
        assert found(query) == [place], query


def test_case_04_case_and_accents_are_folded_but_not_in_the_stored_text(memory, load, found):
    load(text := normalize("NFD", "Déploiement à Zürich"), "Очередь задач", "Die Straße in Łódź", "परीक्षण चलाएँ")
    queries = {"zurich": 0, "déploiement": 0, "очередь": 1, "очереди": 1, "STRASSE": 2, "lodz": 2, "परीक्षण": 3}
    for query, place in queries.items():
        assert found(query) == [place], query
    assert memory.search("zurich")[0].text == text


def test_case_05_not_every_word_is_needed(load, found):
    load("Migrations run through alembic", "Run the linter here")
    assert found("how should I usually run a database migration here?")[0] == 0


@pytest.mark.parametrize(
    ("query", "wanted", "other"),
    [
        ("-f", "Pass -f to overwrite", "Pass -F for a fixed string"),
        ("--no-verify", "Never push with --no-verify", "No need to verify"),
        ("3.11", "We need Python v3.11", "We need 11 or 3"),
        ("1.26", "Pin urllib3 to v1.26.18", "Pin requests to 2.26.1"),
        ("user_store.py", "See src/db/user_store.py:42", "Store a user, in py"),
        ("HTTPServer", "Start the http_server", "The server is HTTP"),
        ("3f9a2c1", "Fixed in 3f9a2c1d8e7b", "Fixed in 3f9a2c2"),
        ("wrote", "We write tests", "We read tests"),
        ("postgres", "We use PostgreSQL", "We use a poster"),
        ("🚀", "Tag releases with 🚀", "Tag fixes with 🐛"),
    ],
)
def test_the_closer_spelling_ranks_first(load, found, query, wanted, other):
    load({"text": wanted, "days": 9}, other)
    assert found(query)[0] == 0


def test_a_near_miss_counts_only_when_no_item_has_the_word(load, found):
    load("Migrations run through alembic", "The kestrel host", "The kestral host", "Ticket 44718")
    assert found("migartions") == found("alembik") == found("alem") == [0]
    assert found("kestrel") == [1]
    assert found("44719") == found("zebra") == []


@given(st.text() | st.text("aZ9_-./:@'+# é火\n", max_size=20))
@example("_._ a/_/_._ 's ' ++ #")
@example("in 2020-13 on 31 february 9999 days ago 0000-00-00 in ²⁰²⁰")
def test_any_text_can_be_indexed_and_asked(text):
    with scratch_memory() as memory:
        note = memory.remember(f"kestrel {text.encode(errors='ignore').decode()}")
        assert [hit.id for hit in memory.search(f"kestrel {text}")] == [note.id]
        assert {hit.id for hit in memory.context(text).hits} <= {note.id}
