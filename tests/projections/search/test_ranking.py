"""The order of hits, and what the settings do to it."""

from random import Random

import pytest

from lorelog.projections.search import candidates, ranking
from lorelog.testing import scratch_memory


def line(text, days=0, session=None):
    return {"text": text, "days": days, "session": session or f"{text} {days}"}


def test_scores_fall_from_one_and_stay_above_zero(memory, load):
    load("kestrel port 8443", "kestrel", line("kestrel port", days=90), "a port " + "word " * 500)
    scores = [hit.score for hit in memory.search("kestrel port")]
    assert len(scores) == 4 and scores[0] == 1 and scores == sorted(scores, reverse=True) and scores[-1] > 0
    assert all(hit.score >= 0.9 for hit in memory.search("kestrel port", min_score=0.9))


def test_a_tiny_scope_competes_fairly_with_a_large_one(memory, load):
    load(*(f"Service {n} has a linter" for n in range(200)))
    best = memory.remember("The linter is ruff", scope="global")
    assert memory.search("ruff linter")[0].id == best.id


def test_a_topic_or_label_counts_for_more_than_a_mention(load, found):
    load(
        {"text": "Use helm for all of it", "topic": "Deploys", "days": 9},
        "Helm deploys",
        "Billing: use cron",
        "cron billing",
    )
    assert found("deploy helm") == [0, 1]
    assert found("billing cron") == [2, 3]


def test_a_line_borrows_words_from_its_entry(load, found):
    load(
        line("Why is the export slow?", 5, "a"),
        line("The cause was a missing index", 5, "a"),
        line("The cause was DNS"),
    )
    order = found("cause of the slow export")
    assert order.index(1) < order.index(2)


@pytest.mark.parametrize(
    ("when", "days"),
    [
        ("today", 0), ("yesterday", 1), ("on Wednesday", 3), ("last week", 9), ("3 weeks ago", 21), ("in May", 230),
        ("in May 2025", 600), ("on 12 December", 21), ("on Dec 24th, 2026", 9), ("2026-12-30", 3), ("in 2025", 600),
    ],
)  # fmt: skip
def test_a_date_in_the_query_picks_the_line_of_that_time(load, found, when, days):
    ages = [0, 1, 3, 9, 21, 230, 600]
    load(*(line(f"Fixed the cache, part {'abcdefg'[n] * 3}", age) for n, age in enumerate(ages)))
    assert ages[found(f"what did we fix in the cache {when}?")[0]] == days
    assert ages[found(f"what did we do {when}?")[0]] == days


def test_may_as_a_verb_is_no_date(load, found):
    load(line("The cache is cold", 230), line("The cache is warm"))
    assert found("what may the cache be")[0] == 1


@pytest.mark.parametrize(
    ("old", "new", "query"),
    [
        ("CI uses Node 18", "CI uses Node 22 since the runner image was rebuilt", "which node does CI use"),
        ("The staging port is 5432", "Correction: staging listens on port 5433, behind the proxy", "staging port"),
        ("We deploy with fabric", "We no longer deploy with fabric, and use ansible instead", "how to deploy"),
        ("The staging database is on port 5433", "Correction: staging moved to port 6000", "staging database port"),
        ("API rate limit is 100 calls a minute", "Update: the API rate limit is 500", "rate limit calls per minute"),
        ("Tests run with jest", "We switched from jest to vitest", "run jest tests"),
    ],
)
def test_a_correction_ranks_above_what_it_corrects(load, found, old, new, query):
    load({"text": old, "days": 20}, new)
    assert found(query) == [1, 0] and found(query, limit=1) == [1]


@pytest.mark.parametrize(
    "new", ["Production timeout is now 90s", "Correction: production timeout is 90s", "Staging moved from Oslo to Riga"]
)
def test_a_newer_note_on_something_else_is_no_correction(load, found, new):
    load({"text": "Staging timeout is 30s", "days": 20}, new)
    assert found("staging timeout") == [0, 1]


def test_age_reorders_close_hits_and_hides_none(load, found, configure):
    load(line("kestrel crashed", days=900), line("kestrel hung for a minute at the start, twice"), line("It crashed"))
    assert found("kestrel", min_score=0.99) == [1, 0]
    assert found("kestrel crashed")[0] == 0
    configure("[memory.search.temporal_decay]\nenabled = false")
    assert found("kestrel") == [0, 1]


def test_only_journal_lines_carry_a_reminder_which_grows_after_a_week(memory, load):
    load({"text": "kestrel", "days": 99}, line("kestrel a"), line("kestrel b", 2), line("kestrel c", 8))
    stale = {int(hit.ref): hit.stale for hit in memory.search("kestrel")}
    assert stale[0] is stale[1] is None and "check" in stale[2] and "stale" in stale[3]


def test_source_weights_lift_a_source_above_any_number_of_others(memory, load, configure):
    load(*(f"kestrel {n}" for n in range(100)), line("We saw the kestrel host fall over, again"))
    configure("[memory.search.source_weights]\nsession = 2")
    assert memory.search("kestrel")[0].source == "session"
    configure("[memory.search.source_weights]\nworkspace = 0")
    assert [hit.source for hit in memory.search("kestrel")] == ["session"]


def test_diversity_moves_a_repeat_down(load, found, configure):
    load(line("redis evicts keys"), line("redis evicts keys", 1), line("redis listens on port 6380 in staging", 2))
    assert found("redis") == [0, 2, 1]
    configure("[memory.search.mmr]\nenabled = false")
    assert found("redis") == [0, 1, 2]


@pytest.mark.parametrize("filler", ["lorem ipsum dolor ", "天地玄黄"])
@pytest.mark.parametrize("share", [0, 0.5, 1])
def test_a_long_item_is_found_by_any_part_which_its_snippet_shows(memory, filler, share):
    text = filler * int(2000 * share) + " the kestrels nest " + filler * int(2000 * (1 - share))
    memory.remember(text)
    [hit] = memory.search("kestrel")
    assert hit.text == text and "kestrels" in hit.snippet and len(hit.snippet) < 420


def test_a_large_limit_gives_every_match(load, found):
    load(*(f"kestrel {n}" for n in range(500)))
    assert sorted(found("kestrel", limit=10**12)) == [*range(500)]


@pytest.mark.parametrize("many", [5, 400])
def test_ties_go_to_the_newest_in_whatever_order_items_came(load, found, monkeypatch, many):
    monkeypatch.setattr(candidates, "MANY_TIES", many)
    ages = Random(1).sample(range(200), 200)
    load(*({"text": f"kestrel {chr(0x4E00 + n)}", "days": age} for n, age in enumerate(ages)))
    assert [ages[place] for place in found("kestrel", limit=5)] == [0, 1, 2, 3, 4]


def test_after_any_changes_search_answers_as_a_rebuilt_index_does(tmp_path, clock):
    random, words = Random(2), [f"{a}{b}x" for a in "bcdfg" for b in "aeiou"]
    queries = [" ".join(random.sample(words, 3)) for _ in range(20)]
    with scratch_memory(tmp_path, clock=clock) as memory:
        ids = []
        for step in range(120):
            clock.advance(hours=1)
            text = " ".join(random.choices(words, k=random.randint(2, 30)))
            ids.append(memory.remember(text, replaces=ids.pop(0) if step % 5 == 4 else None).id)
            if step % 7 == 6:
                memory.forget(ids.pop(random.randrange(len(ids))))
        before = [memory.search(query) for query in queries]
        memory.rebuild()
        assert [memory.search(query) for query in queries] == before
        assert {hit.id for hits in before for hit in hits} <= set(ids)


def test_the_best_hits_are_nearly_those_of_scoring_every_match(load, found, monkeypatch):
    random, words = Random(3), [f"{a}{b}{c}x" for a in "bcdfgh" for b in "aeiou" for c in "klmn"]
    weights = [1 / rank for rank in range(1, len(words) + 1)]
    load(*({"text": " ".join(random.choices(words, weights, k=random.randint(3, 60))), "days": n} for n in range(800)))
    queries = [" ".join(random.choices(words, weights, k=4)) for _ in range(15)]
    quick = [found(query, limit=3) for query in queries]
    monkeypatch.setattr(ranking, "POOL", 800)
    missed = [set(found(query, limit=3)) - set(hits) for query, hits in zip(queries, quick, strict=True)]
    assert sum(map(len, missed)) <= 2
