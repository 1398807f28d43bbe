import re
import shutil
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from hypothesis import given, settings

from lorelog import DamagedLog, InvalidInput, Memory
from lorelog.engine import codec
from lorelog.engine.events import Change, Content, Event
from lorelog.engine.items import forget, put
from lorelog.projections.audit import database, query
from lorelog.projections.audit.database import Source
from lorelog.testing import histories, play, scratch_memory

MANUAL = Path(__file__).parents[3] / "docs" / "audit.md"


def texts(memory, **options):
    return sorted(text for (text,) in memory.sql("SELECT text FROM items", **options).rows)


def segment(memory):
    return next(memory.scope().log.folder.glob("*/000001.jsonl"))


@settings(max_examples=8)
@given(histories())
def test_items_are_what_list_shows_after_any_history(history):
    with scratch_memory() as memory:
        play(memory, history)
        listed = {(item.id, item.text, item.topic, item.at) for item in memory.list()}
        assert set(memory.sql("SELECT id, text, topic, dated FROM items").rows) == listed


def test_the_views_agree_with_the_audit(memory, story):
    totals = memory.audit().totals
    assert memory.sql("""SELECT
        (SELECT count(*) FROM events), (SELECT count(*) FROM proposals), (SELECT count(*) FROM changes),
        (SELECT count(*) FROM items WHERE kind = 'note' AND author = 'model' AND NOT confirmed),
        (SELECT count(*) FROM items WHERE kind = 'note' AND served = 0)
    """).rows == [(totals.events, totals.waiting, 11, totals.unconfirmed, totals.never_served)]


def test_a_recall_that_is_only_spooled_counts_with_the_time_it_was_served(memory, story, clock):
    served_at = clock()
    clock.advance(hours=5)
    assert set(memory.sql("SELECT item, session, time FROM recalls").rows) == {
        (story.mine, "s-two", served_at),
        (story.port, "s-two", served_at),
    }


def test_each_text_stays_with_its_change_among_drops_blanks_and_a_detail(memory):
    old = memory.remember("Old")
    with memory.writing() as writer:
        first, second = writer.new("First zqwombat"), writer.new("Second")
        changes = [forget(writer.index.item(old.id)), put(first), put(second)]
        writer.append("dreamed", changes, detail=Content(text="The answer", reason="Because"))
    sought = "SELECT op, item, text, purged FROM changes WHERE type = 'dreamed'"
    rest = {("drop", old.id, None, False), ("put", second.id, "Second", False)}
    assert set(memory.sql(sought).rows) == {("put", first.id, "First zqwombat", False), *rest}
    assert memory.sql("SELECT answer, reason FROM events WHERE puts = 2").rows == [("The answer", "Because")]
    memory.purge(first.id)
    assert set(memory.sql(sought).rows) == {("put", first.id, None, True), *rest}
    assert texts(memory) == ["Second"]


def test_unknown_types_changes_and_fields_are_passed_over(memory, monkeypatch):
    memory.remember("Known")
    encode = codec._encode

    def with_more_fields(value):
        news = b'"mood":{"deep":[1]},'
        line = encode(value)
        if isinstance(value, Event):
            return re.sub(rb'(^\{"v":1,|"actor":\{|\{(?="op"))', rb"\1" + news, line)
        return b"{" + news + line[1:]

    monkeypatch.setattr(codec, "_encode", with_more_fields)
    with memory.writing() as writer:
        writer.append("foreseen", [Change("pin", "ab", content=Content(text="Not an item")), put(writer.new("New"))])
    assert b'"mood"' in segment(memory).read_bytes()
    assert texts(memory) == ["Known", "New"]
    assert memory.sql("SELECT type, actor, puts FROM events WHERE seq = 2").rows == [("foreseen", "user", 1)]


def test_the_last_change_of_several_chains_decides(memory, home, project, tmp_path):
    note = memory.remember("First words")
    shutil.copytree(home, tmp_path / "copy")  # which begins a chain of its own
    with Memory.open(project, tmp_path / "copy") as copy:
        copy.remember("Later words", replaces=note.id)
        assert copy.sql("SELECT count(DISTINCT chain), max(text) FROM events, items").rows == [(2, "Later words")]


def test_all_covers_every_project_whatever_the_store_is_called(tmp_path):
    home = tmp_path / "it's [a] store=é"
    for name in ("one", "two"):
        (tmp_path / name).mkdir()
        with Memory.open(tmp_path / name, home) as memory:
            memory.remember(name)
    memory.remember("shared", scope="global")
    assert texts(memory) == ["shared", "two"]
    assert texts(memory, scope="global") == ["shared"]
    found = memory.sql("SELECT text, scope FROM items ORDER BY text", scope="all").rows
    assert [(text, Path(scope).name) for text, scope in found] == [("one", "one"), ("shared", "global"), ("two", "two")]


def test_an_unfinished_operation_and_half_a_line_are_not_read(memory):
    memory.remember("Whole")
    with memory.scope().read() as index:
        source = Source.of("here", index)
    memory.remember("Begun after the query")
    with open(segment(memory), "ab") as file:
        file.write('{"v":1,"chain":"ab","seq":1,"sealed":[{"text":"é'.encode()[:-1])
    assert query.run([source], "SELECT text FROM changes").rows == [("Whole",)]


def test_it_works_while_another_process_writes(memory):
    memory.remember("Begin")
    program = """if True:
        from lorelog import Memory
        from lorelog.engine.items import put
        memory = Memory.open()
        for _ in range(6):
            with memory.writing() as writer:
                writer.append("imported", (put(writer.new(f"Line {n}")) for n in range(2500)))
    """
    seen = []
    with subprocess.Popen([sys.executable, "-c", program]) as writing:
        while writing.poll() is None:
            seen += [memory.sql("SELECT count(*) FROM changes").rows[0][0], memory.audit(limit=0).by_actor[0].puts]
    assert writing.returncode == 0
    assert {count % 2500 for count in seen} == {1}


def test_a_damaged_line_is_named_and_never_skipped(memory):
    for text in ("One", "Two", "Three"):
        memory.remember(text)
    segment(memory).write_bytes(segment(memory).read_bytes().replace(b'"Two"', b'"Two '))
    for call in (memory.audit, lambda: memory.sql("FROM items")):
        with pytest.raises(DamagedLog, match=r"000001\.jsonl line 2 is damaged"):
            call()
    memory.verify(repair=True)
    assert texts(memory) == ["One", "Three"]


def test_no_query_writes_or_reaches_a_file(memory, tmp_path):
    memory.remember("Kept")
    (other := tmp_path / "other.csv").write_text("private\nvalue\n")
    files = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.suffix in (".csv", ".jsonl")}
    before = set(tmp_path.rglob("*"))
    for attempt in [
        "DELETE FROM raw.log",
        "SELECT 1; DROP VIEW items",
        "CREATE TEMP TABLE copy AS FROM items",
        "WITH gone AS (DELETE FROM raw.log RETURNING 1) FROM gone",
        f"COPY (FROM items) TO '{segment(memory)}'",
        f"WITH sent AS (COPY (FROM items) TO '{tmp_path}/out.csv') FROM sent",
        f"EXPORT DATABASE '{tmp_path}/out'",
        f"ATTACH '{tmp_path}/new.db'",
        f"INSTALL '{tmp_path}/none.duckdb_extension'",
        "SET enable_external_access = true",
        f"FROM read_text('{other}')",
        f"FROM '{other}'",
        f"FROM glob('{tmp_path}/*')",
        f"FROM enable_logging(storage = 'file', storage_path = '{tmp_path}/logs')",
        f"FROM enable_profiling(format = 'json', save_location = '{tmp_path}/profile.json')",
    ]:
        with pytest.raises(InvalidInput):
            print(attempt, memory.sql(attempt))
    assert set(tmp_path.rglob("*")) == before
    assert {path: path.read_bytes() for path in files} == files


def test_nothing_can_be_downloaded_or_spilled_to_disk(memory, monkeypatch, project):
    names = "autoinstall_known_extensions", "autoload_known_extensions", "enable_external_access", "temp_directory"
    settings = memory.sql(f"SELECT {', '.join(f'current_setting({name!r})' for name in names)}").rows
    assert settings == [(False, False, False, "")]
    monkeypatch.setattr(database, "_SPARE_MEMORY", 40 * 2**20)
    with pytest.raises(InvalidInput, match="more than its limit"):
        memory.sql("SELECT count(DISTINCT range::TEXT) FROM range(50_000_000)")
    assert not any(project.iterdir())


@pytest.mark.parametrize(
    ("bad", "said"),
    [
        ("SELEC 1", 'syntax error at or near "SELEC"'),
        ("SELECT txet FROM items", 'column "txet" not found'),
        ("SELECT at FROM events", "the column is called `time`"),
        ("FROM notes", "The views are events"),
        (" -- nothing", "0 queries"),
        ("SELECT 1; SELECT 2", "2 queries"),
        ("SELECT '\udcff'", "not valid UTF-8"),
        ("FROM range(10_000_000_000)", "over the limit of 1,000,000 rows"),
    ],
)
def test_a_bad_query_gets_one_line_that_names_the_cause(memory, bad, said):
    with pytest.raises(InvalidInput, match=said) as raised:
        memory.sql(bad)
    assert "\n" not in str(raised.value)


def test_ctrl_c_stops_a_query_that_would_run_for_hours(memory, monkeypatch):
    answer = query._answer

    def interrupted(*arguments):
        threading.Timer(0.2, signal.pthread_kill, [threading.main_thread().ident, signal.SIGINT]).start()
        return answer(*arguments)

    monkeypatch.setattr(query, "_answer", interrupted)
    with pytest.raises(KeyboardInterrupt):
        memory.sql("SELECT count(*) FROM range(100_000_000_000_000)")


def test_columns_of_the_same_name_are_both_kept(memory):
    assert memory.sql("SELECT 1 AS n, 2 AS n;").dicts() == [{"n": 1, "n_2": 2}]


def test_the_manual_names_every_column_of_every_view(memory):
    manual = MANUAL.read_text(encoding="utf-8")
    columns = memory.sql("SELECT table_name, column_name FROM information_schema.columns WHERE table_schema = 'main'")
    assert {view for view, _ in columns.rows} == {"events", "changes", "items", "proposals", "recalls"}
    for view, column in columns.rows:
        assert f"`{column}`" in manual.partition(f"### `{view}`")[2].partition("\n##")[0], (view, column)


def test_each_recipe_of_the_manual_finds_something(memory, story):
    recipes = re.findall(r"```sql\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.DOTALL)
    assert recipes
    assert [recipe for recipe in recipes if not memory.sql(recipe).rows] == []
