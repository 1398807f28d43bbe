"""`lorelog search`."""


def test_json_has_the_promised_fields(cli, memory):
    memory.remember("Never push with --no-verify")
    [hit] = cli.json("search", "--no-verify")
    assert hit.keys() >= {"id", "text", "source", "at", "ref", "score", "stale"}
    assert (hit["source"], hit["score"], hit["stale"]) == ("workspace", 1, None)


def test_explain_names_what_each_hit_scored_by(cli, memory):
    memory.remember("Migrations run through alembic \x1b[31m", topic="Database")
    shown = cli("search", "database", "migration", "--explain").stdout
    assert "word:migrat +" in shown and "heading x1.30" in shown and "\x1b" not in shown


def test_no_hits_is_a_success_that_prints_no_result(cli):
    done = cli("search", "kestrel")
    assert (done.stdout, done.stderr) == ("", "Nothing matches.\n")
