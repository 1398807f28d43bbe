"""One ranking of the items of several scopes."""

import sqlite3
from collections.abc import Iterator, Mapping
from datetime import datetime
from itertools import accumulate, islice

from msgspec import Struct

from lorelog.projections.block import staleness
from lorelog.projections.schema import ITEM_COLUMNS, to_item
from lorelog.projections.search.ordering import Ranked, arrange, without_copies
from lorelog.projections.search.postings import Postings
from lorelog.projections.search.query import Query, Vocabulary, Word, understand
from lorelog.projections.search.scoring import Likeness, Match, Scorer
from lorelog.projections.search.terms import NUMBER_MASK

POOL = 30  # candidates of each scope that are scored in full
ARRANGED = 15  # the best hits, among which variety and corrections count
AGE_SHARE = 0.1  # the most that age takes from a journal line
UNRELATED = 0.15  # a likeness that any two texts may have
MEANING_SCALE = 0.4  # makes a good likeness count as much as the best match by words, at the default weights
FAIR_MATCH = 0.5  # of the query's weight; where no hit has as much, meaning counts for more


class Hit(Struct):
    """An item that a search found."""

    id: str
    text: str
    source: str  # global, workspace or session
    at: datetime
    ref: str | None
    score: float  # from 0 to 1, which is the best hit's
    stale: str | None  # of a journal line older than a day: a reminder to check it
    topic: str | None
    page: str
    session: str | None
    author: str | None
    confirmed: bool
    snippet: str
    explanation: dict[str, float] = {}  # the parts of the score; docs/search.md names them


class Tuning(Struct, frozen=True):
    """The settings that shape a ranking."""

    min_score: float = 0.0
    weights: dict[str, float] = {}  # by source; 1 where absent
    half_life_days: float = 30.0  # 0 turns age off
    mmr_lambda: float = 0.7  # 1 turns diversity off
    vector_weight: float = 0.7
    text_weight: float = 0.3


class _Scored(Struct):
    merit: float
    relevance: float
    match: Match
    factors: dict[str, float]


def search(
    scopes: dict[str, sqlite3.Connection],
    query: str,
    *,
    now: datetime,
    limit: int,
    tuning: Tuning,
    relevant: bool = False,
    meaning: Mapping[str, Likeness] | None = None,
) -> list[Hit]:
    """The best items for `query`, best first. With `relevant`, only those that bear on it enough to give unasked."""
    postings = {name: found for name, db in scopes.items() if (found := Postings(db)).size}
    vocabulary = Vocabulary(postings.values())
    if limit <= 0 or not postings:
        return []
    if relevant:
        from lorelog.projections.search.relevance import bearing

        words, matches = None, [*bearing(query, postings, vocabulary, now.date(), tuning.weights)]
    else:
        asked = understand(query, vocabulary, now.date(), guessing=True)
        words, pool = asked.words, max(POOL, limit + limit // 2)
        matches = [*_matches(postings, asked, pool, tuning, meaning or {})]
    fair = FAIR_MATCH * sum(word.weight for word in words or ()) if meaning else None
    ranked = _rank(scopes, matches, max(limit, ARRANGED), now, tuning, fair)
    ranked[:ARRANGED] = arrange(ranked[:ARRANGED], tuning.mmr_lambda)
    # Age and variety move a hit down, and its score with it, but never hide it.
    kept = [hit for hit in ranked if _score(hit.relevance) >= tuning.min_score][:limit]
    scores = accumulate((max(_score(hit.merit / kept[0].merit), tuning.min_score) for hit in kept), min)
    return [_hit(hit, score, now, words) for hit, score in zip(kept, scores, strict=True)]


def _matches(
    postings: dict[str, Postings], query: Query, pool: int, tuning: Tuning, meaning: Mapping[str, Likeness]
) -> Iterator[Match]:
    for name, scope in postings.items():
        scorer = Scorer(name, scope, query, meaning.get(name))
        lines = scorer.best(pool, tuning.weights)
        if likeness := meaning.get(name):
            near = {id for id in likeness.nearest(pool // 2) if likeness.of(id) > UNRELATED}
            lines += scorer.lines(near - {line.id for line in lines})
        yield from scorer.score(lines, spread=True)


def _rank(
    scopes: dict[str, sqlite3.Connection],
    matches: list[Match],
    count: int,
    now: datetime,
    tuning: Tuning,
    fair: float | None,
) -> list[Ranked]:
    """The best `count` by merit, each item once. Meaning counts if the score of a `fair` match is given."""
    best_text = max([fair or 0, *(match.score for match in matches)]) or 1
    scored = []
    for match in matches:
        relevance, factors = match.score / best_text, {}
        if fair is not None:
            factors["meaning"] = match.meaning
            relevance = tuning.text_weight * relevance + tuning.vector_weight * MEANING_SCALE * match.meaning
        factors["source"] = weight = tuning.weights.get(match.source, 1)
        days = max(now.timestamp() - match.line.time, 0) / 86400
        fading = match.source == "session" and tuning.half_life_days and not match.date
        factors["age"] = age = 1 - AGE_SHARE * (1 - 0.5 ** (days / tuning.half_life_days)) if fading else 1
        if relevance * weight > 0:
            scored.append(_Scored(round(relevance * weight * age, 9), relevance * weight, match, factors))
    once: dict[str, _Scored] = {}
    for each in sorted(scored, key=lambda each: (-each.merit, -each.match.line.time, each.match.line.id)):
        once.setdefault(each.match.line.id, each)
    best = max((each.relevance for each in islice(once.values(), count)), default=1)
    sql = f"SELECT {ITEM_COLUMNS} FROM versions WHERE n = ?"
    ranked = (
        Ranked(to_item(row), each.match, each.relevance / best, each.merit / best, each.factors["source"], each.factors)
        for each in once.values()
        for row in scopes[each.match.scope].execute(sql, (each.match.line.key & NUMBER_MASK,))
    )
    top = without_copies([*islice(ranked, count)])
    return top if len(top) == count else without_copies([*top, *ranked])[:count]


def _score(share: float) -> float:
    """From a share of the best hit's relevance. The usual thresholds, 0.9 and 0.7, are about a half and a third."""
    return round(1 - (1 - min(share, 1)) ** 3, 6)


def _hit(hit: Ranked, score: float, now: datetime, words: list[Word] | None) -> Hit:
    item, match = hit.item, hit.match
    snippet = item.text
    if words is not None:  # what is given unasked is given whole
        from lorelog.projections.search import snippets

        snippet = snippets.snippet(item.text, words)
    added = {f"word:{term.strip()}": value for term, value in match.words.items()}
    added |= {"context": match.context, "date": match.date}
    factors = {"heading": match.heading} | hit.explanation
    parts = {name: value for name, value in added.items() if value}
    parts |= {name: value for name, value in factors.items() if value != 1 or name not in ("heading", "source", "age")}
    return Hit(
        item.id, item.text, match.source, item.at, item.ref,
        score, staleness(item, now), item.topic, item.page, item.session, item.author, item.confirmed, snippet,
        {name: round(value, 3) for name, value in parts.items()},
    )  # fmt: skip
