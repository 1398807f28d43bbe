"""The views, each over `raw.log` or those before it. docs/audit.md describes their columns."""

# What is not named here is passed over, as readers of the log must.
LINE = {
    "chain": "TEXT", "seq": "BIGINT", "clock": "BIGINT", "at": "TEXT", "type": "TEXT", "seal": "TEXT", "hash": "TEXT",
    "actor": "STRUCT(kind TEXT, via TEXT, host TEXT, model TEXT, session TEXT)",
    "changes": """STRUCT(op TEXT, item TEXT, page TEXT, seal TEXT, "at" TEXT, base TEXT, author TEXT,
        confirmed BOOL, sources TEXT[], replaces TEXT[], why TEXT, superseded_by TEXT)[]""",
    "facts": """STRUCT("group" TEXT, masked TEXT[], served TEXT[], served_at TEXT, reverts TEXT[], writer TEXT,
        outcome TEXT, prompt TEXT, inputs TEXT[], counts MAP(TEXT, BIGINT))""",
    "sealed": "STRUCT(text TEXT, topic TEXT, ref TEXT, session TEXT, reason TEXT)[]",
}  # fmt: skip

# A writer may be in the middle of a line or of an operation. So lines that do not parse are let go, and those past the
# last whole operation are left out. Whoever reads this counts its rows, to be sure that no other is missing.
LOG = """
SELECT getvariable('scopes')[file] AS scope, chain, seq, clock, hash, type, actor, facts, changes, seal, sealed,
    try_cast("at" AS TIMESTAMPTZ) AS time, try_cast("at"[:10] AS DATE) AS day
FROM (SELECT *, file_index::BIGINT + 1 AS file FROM read_json(
    getvariable('paths'), columns = getvariable('line'), maximum_object_size = getvariable('longest'),
    format = 'newline_delimited', ignore_errors = true, hive_partitioning = false))
WHERE seq <= getvariable('ends')[file]
"""

_EVENTS = """
SELECT scope, hash AS id, time, day, type, actor.kind AS actor, actor.via, actor.host, actor.model, actor.session,
    len([1 FOR c IN changes IF c.op = 'put']) AS puts, len([1 FOR c IN changes IF c.op = 'drop']) AS drops,
    facts.writer, facts.outcome, facts.prompt, coalesce(facts.inputs, []) AS inputs,
    coalesce(facts.counts['calls'], 0) AS calls,
    coalesce(facts.counts['tokens_in'], 0) AS tokens_in,
    coalesce(facts.counts['tokens_out'], 0) AS tokens_out,
    len([1 FOR c IN changes IF c.op = 'put' AND c.page = 'review' AND c.base IS NULL]) AS held,
    coalesce(facts.counts['refused'], 0) AS refused,
    if(seal IS NULL, NULL, sealed[-1].reason) AS reason, if(seal IS NULL, NULL, sealed[-1].text) AS answer,
    coalesce(facts.masked, []) AS masked, coalesce(facts.reverts, []) AS reverts,
    coalesce(facts."group", hash) AS operation, chain, seq, clock
FROM raw.log
"""

# The sealed parts are in the order of the changes that have a seal, so those come first and pair up with them.
_CHANGES = """
SELECT scope, hash AS event, time, day, type, actor.kind AS actor, actor.via, actor.host, actor.model, actor.session,
    c.op, c.item, coalesce(c.page, 'notes') AS page,
    CASE coalesce(c.page, 'notes') WHEN 'notes' THEN 'note' WHEN 'review' THEN 'proposal' ELSE 'journal' END AS kind,
    part.text, part.topic, part.ref, part.session AS journal_session, c."at"::TIMESTAMPTZ AS dated,
    coalesce(c.author, actor.kind) AS author, coalesce(c.confirmed, false) AS confirmed,
    coalesce(c.sources, []) AS sources, coalesce(c.replaces, []) AS replaces, part.reason, c.why, c.superseded_by,
    c.base, c.op = 'put' AND part IS NULL AS purged, chain, clock
FROM (
    SELECT scope, hash, time, day, type, actor, chain, clock,
        unnest([c FOR c IN changes IF c.seal IS NOT NULL] || [c FOR c IN changes IF c.seal IS NULL]) AS c,
        unnest(if(seal IS NULL, sealed, sealed[:-2])) AS part
    FROM raw.log)
WHERE c.op IN ('put', 'drop')
"""

_RECALLS = """
SELECT scope, hash AS event, coalesce(facts.served_at::TIMESTAMPTZ, time) AS time, actor.via, actor.host,
    actor.session, unnest(facts.served) AS item
FROM raw.log
"""

# An item is what the last change to it says.
_STANDING = """
SELECT * FROM changes SEMI JOIN (
    SELECT scope, item, arg_max(event, (clock, chain, event)) AS event FROM changes GROUP BY ALL
) USING (scope, item, event)
WHERE op = 'put' AND NOT purged
"""

# Undoing, moving or confirming puts the same words again. They are still those of whoever wrote them first.
_ITEMS = """
WITH origins AS (
    SELECT item, hash(text, author) AS words,
        min({'time': time, 'clock': clock, 'host': host, 'model': model, 'session': session}) AS origin
    FROM changes WHERE op = 'put' GROUP BY ALL
), servings AS (SELECT item, count(*) AS served, max(time) AS last_served FROM recalls GROUP BY item)
SELECT scope, s.item AS id, kind, page, text, topic, ref, dated, origin.time, author, confirmed, origin.host,
    origin.model, coalesce(journal_session, origin.session) AS session, sources, event,
    coalesce(served, 0) AS served, last_served
FROM raw.standing AS s
LEFT JOIN origins ON origins.item = s.item AND words = hash(text, author)
LEFT JOIN servings ON servings.item = s.item
WHERE kind != 'proposal'
"""

_PROPOSALS = """
SELECT scope, item AS id, text, topic, reason, replaces, sources, time, author, host, model, session, event
FROM raw.standing WHERE kind = 'proposal'
"""

VIEWS = {
    "events": _EVENTS, "changes": _CHANGES, "recalls": _RECALLS, "raw.standing": _STANDING, "items": _ITEMS,
    "proposals": _PROPOSALS,
}  # fmt: skip
