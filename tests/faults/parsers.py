"""What a fuzzer feeds: each of our parsers, as a function that takes any bytes and checks what comes of them."""

import json
from contextlib import suppress
from functools import cached_property
from hashlib import sha256
from io import BytesIO
from itertools import count
from pathlib import Path

from stores import import_lines, segments

from lorelog import LorelogError
from lorelog.capture.drafts import by_extractor
from lorelog.capture.transcripts import Transcript
from lorelog.cli.hosts import payloads
from lorelog.engine import codec
from lorelog.engine.events import NOTES
from lorelog.engine.log import Entry
from lorelog.projections import documents, markdown, rendering
from lorelog.projections.arranging import arranged
from lorelog.projections.indexing import in_memory
from lorelog.projections.outline import own_sections
from lorelog.store.arrivals import Arrivals
from lorelog.transfer.lines import read_lines

FIXTURES = Path(__file__).parents[2] / "fixtures"
NAMES = ("log_line", "markdown", "import_line", "transcript", "hook_payload", "dream_plan", "query")
DAY = "2026-12-01"


class Parsers:
    """A parser may refuse its input with a `LorelogError`. Any other error is a finding."""

    def __init__(self, memory):
        self.memory, self.file = memory, memory.path / "input"
        self.ids = [
            memory.remember("Tests run with `pytest -n 2`", topic="Build").id,
            memory.remember("```sh\nmake déploy\n```", topic="Release").id,
            memory.remember("Never deploy on Fridays").id,
        ]
        import_lines(memory, {"text": "We moved to Postgres 16", "session": "one", "at": f"{DAY}T10:00Z"})

    def feed(self, name, data):
        with suppress(LorelogError):
            getattr(self, name)(data)

    def seeds(self, name):
        if name == "log_line":
            self.memory.undo(), self.memory.purge(self.ids[0])
            return segments(self.memory)[0].read_bytes().splitlines(keepends=True)
        if name == "markdown":
            foreign = (
                b"---\ndate: 2027-01-02\n---\n# 2027-01-02\n\n## 10:30 Fix\n\n1. One\n   - two\n\n| a |\n|---|\n> b\n"
            )
            return [foreign, *(path.read_bytes() for path in sorted(self.memory.home.rglob("*.md")))]
        if name == "import_line":
            return [b'{"text":"a","at":"2027-01-02T10:00+01:00","topic":"b","session":1,"ref":"c","day":"2027-01-02"}']
        if name == "transcript":
            rows = (path.read_bytes().splitlines(True) for path in sorted(FIXTURES.glob("transcripts/*/[htb]*.jsonl")))
            return [b"".join([lines[0], line]) for lines in rows for line in lines[:25] if len(line) < 1500]
        if name == "hook_payload":
            return [line for path in sorted(FIXTURES.glob("hooks/*")) for line in path.read_bytes().splitlines()[:12]]
        if name == "dream_plan":
            one, two, three = self.ids
            steps = [
                {"op": "add", "text": "Tests run with pytest", "topic": "Build", "sources": [one]},
                {"op": "merge", "notes": [one, three], "text": "Tests run with `pytest -n 2`. Never deploy on Fridays"},
                {"op": "supersede", "notes": [two], "by": three},
                {"op": "file", "notes": [three], "topic": "Release"},
                {"op": "drop", "notes": [one]},
            ]
            return [f"```json\n{json.dumps({'operations': [step]})}\n```".encode() for step in steps]
        return [
            b'how do "tests run"?',
            b"what did we deploy last March, 3 weeks ago or on 2026-12-01",
            b"pytset Foo.barBaz",
        ]

    def log_line(self, data):
        """As damage, and with its hash made right, as another machine could send it."""
        for line in codec.salvage(data):
            codec.decode(line)
        hashed, key, rest = data.partition(codec.HASH_KEY)
        line = hashed + key + sha256(hashed).hexdigest().encode() + rest[64:]
        for salvaged in codec.salvage(line):
            codec.decode(salvaged)
        (arrivals := Arrivals(BytesIO())).add("remote", [line])
        if not arrivals.problems:
            assert codec.blank(line, ()) == line
            event = codec.decode(line)
            index = in_memory(self.memory.scope().log, [Entry(event, event.chain, 1, 0, len(line))])
            assert all(b"".join(rendering.render(index, page)) for page in (NOTES, *index.days()))

    def markdown(self, data):
        """As anyone's file, and as a hand edit: what is taken in must read back from its rendering unchanged."""
        self.file.write_bytes(data)
        documents.read_document(self.file)
        (text, now), ids = documents.load(self.file), map("{:016x}".format, count())
        for page, before in self._pages.items():
            items = sorted(arranged(before, own_sections(text, page, before), page, now, ids.__next__), key=_order)
            shown = markdown.header(()) + markdown.title(page) + "".join(markdown.pieces(items))
            again = arranged(items, own_sections(shown, page, items), page, now, ids.__next__)
            assert sorted(again, key=_order) == items

    @cached_property
    def _pages(self):
        with self.memory.scope().read() as index:
            return {page: list(index.items(page)) for page in (NOTES, DAY)}

    def import_line(self, data):
        self.file.write_bytes(data)
        assert all(record.text.strip() for record in read_lines(self.file))
        self.memory.import_path(self.file, dry_run=True)

    def transcript(self, data):
        self.file.write_bytes(data)
        source = Transcript(self.file)
        assert all(line.text.encode() for line in by_extractor(source.turns(), 8000).lines)
        assert 0 <= source.bookmark.offset <= len(data)

    def hook_payload(self, data):
        if call := payloads.parse(data, {}):
            assert json.loads(payloads.reply(call, call.prompt))["hookSpecificOutput"]["hookEventName"] == call.event

    def dream_plan(self, data):
        assert self.memory.dream(plan=data.decode(errors="surrogateescape"), dry_run=True).summary

    def query(self, data):
        """Any string is a query, so even a refusal is a finding."""
        text = data.decode(errors="surrogateescape")
        try:
            assert all(0 <= hit.score <= 1 for hit in self.memory.search(text))
            assert self.memory.context(text).text.encode()
        except LorelogError as error:
            raise AssertionError(error) from error


def _order(item):
    return item.order
