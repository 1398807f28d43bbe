import csv
import io
import json
import sys

from lorelog import Actor
from lorelog.cli import tables

AGENT = Actor("model", "mcp", "claude", "large", "s-1")


def test_audit_prints_who_wrote_what_and_cannot_drive_the_terminal(cli, memory):
    note = memory.acting_as(AGENT).remember("Use \x1b[2J tabs\nand more")
    memory.remember("Mine")
    printed = cli("audit", "--limit", 1).stdout
    assert printed.startswith("2 events. Memory holds 2 notes and 0 journal lines.\n")
    assert "Writes by host\n  host    events  put  dropped\n  claude       1    1        0\n" in printed
    assert f"confirmed: 1\n  {note.id[:8]}  Use \\x1b[2J tabs and more\n" in printed
    assert "1 more: raise --limit" in printed


def test_audit_gives_json_and_a_page_together(cli, memory, project):
    note = memory.acting_as(AGENT).remember("Use tabs")
    assert [item["id"] for item in cli.json("audit", "--html", "page.html")["unconfirmed"]] == [note.id]
    assert f"lorelog forget {note.id[:8]}" in (project / "page.html").read_text(encoding="utf-8")


def test_sql_prints_a_table_csv_or_json(cli, memory):
    memory.remember("=1+1\n\x1b[31m缓存")
    query = "SELECT text, -1.5 AS n, dated, sources, ref FROM items"
    assert cli("sql", query).stdout.splitlines() == [
        "text                   n  dated                sources  ref",
        "=1+1\\n\\x1b[31m缓存  -1.5  2027-01-02 09:00:00  []",
    ]
    assert cli("sql", "--csv", "-", stdin=f"\ufeff-- a comment\r\n{query};\r\n").stdout == (
        'text,n,dated,sources,ref\n"\'=1+1\n\\x1b[31m缓存",-1.5,2027-01-02T09:00:00+00:00,[],\n'
    )
    assert json.loads(cli("sql", "--json", "--all", query, env={"TZ": "Asia/Tokyo"}).stdout) == [
        {"text": "=1+1\n\x1b[31m缓存", "n": -1.5, "dated": "2027-01-02T18:00:00+09:00", "sources": [], "ref": None}
    ]


def test_sql_that_writes_fails_and_two_formats_are_wrong_usage(cli):
    assert cli("sql", "DELETE FROM items", exits=1).stderr.startswith("error: `sql` only reads the views.")
    assert not cli("sql", "--csv", "--json", "FROM items", exits=2).stdout


def test_no_csv_cell_or_heading_can_become_a_formula():
    risky = ["=A1", "+A1", "-A1", "@A1", "\tA1", " =A1", "\n=A1", "＝A1"]
    tables.write_csv(file := io.StringIO(), risky, [risky, ["a=b", -3, -0.5, None, True, 'a,"b"', ["=A1"], "\r=A1"]])
    assert [*csv.reader(io.StringIO(file.getvalue()))] == [
        *[[f"'{text}" for text in risky]] * 2,
        ["a=b", "-3", "-0.5", "", "true", 'a,"b"', '["=A1"]', "\\r=A1"],
    ]


def test_at_a_terminal_long_text_gives_way_and_numbers_stay_whole(monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", "40")
    assert [*tables.aligned(["text", "n"], [("long " * 50, 10**15)])][1] == f"{'long ' * 3}long…  {10**15}"
