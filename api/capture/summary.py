"""The session-end summary: how long a conversation was and what it began with. No model has a part in it."""

from collections.abc import Sequence

from msgspec.structs import replace

from lorelog import sessions
from lorelog.capture import sources
from lorelog.capture.transcripts import Transcript
from lorelog.engine import items
from lorelog.engine.conversation import SUMMARY, USER, Turn
from lorelog.engine.errors import TryAgain
from lorelog.engine.events import Actor, Event, Facts
from lorelog.engine.items import Item
from lorelog.engine.secrets import kinds_in, mask
from lorelog.notes import Listed, listed
from lorelog.store.writer import Writer
from lorelog.workspace import Location, Workspace, use_case

MIN_PROMPTS, MIN_BYTES = 3, 50
TOPICS, TOPIC_CHARS = 5, 100


class Summarizing(Workspace):
    @use_case
    def summarize(self, transcript: Location, *, session: str | None = None) -> Sequence[Listed]:
        """Write an agent session's summary in the journal, or bring it up to date. Returns the lines written."""
        if not self.settings.memory.session.save_on_end:
            return []
        source = Transcript(transcript)
        session = session_name(session) or source.session
        with self.scope().read() as index:
            earlier = list(index.events(type="summarized", session=session))
        source.resume(last := source.last_read(earlier))
        counts = {name: last.facts.counts.get(name, 0) if last else 0 for name in ("user", "assistant", "bytes")}
        told = max((event.facts.counts.get("user", 0) for event in earlier), default=0)
        prompts: list[Turn] = []
        news = False
        for turn in sources.turns_on_record(self.home, source, session):
            news = True
            counts[turn.role] += 1
            if turn.role == USER:
                counts["bytes"] += len(turn.text.encode())
                if told < counts[USER] <= TOPICS:
                    prompts.append(turn)
        if not news or counts[USER] < MIN_PROMPTS or counts["bytes"] < MIN_BYTES:
            return []
        prompts = list(filter(sources.quotable(self, session, "flushed"), prompts))
        with self.writing() as writer:
            if sum(1 for _ in writer.index.events(type="summarized", session=session)) != len(earlier):
                raise TryAgain("Another process summarized the session meanwhile", "Run it again.")
            lines = self._summary(writer, session, earlier, counts, prompts)
            actor = Actor("system", self.actor.via, source.host or self.actor.host, session=session)
            facts = Facts(counts=source.counts | counts, masked=kinds_in(line.text for line in lines))
            writer.append("summarized", map(items.put, lines), facts=facts, actor=actor)
            return [listed(replace(line, author=actor.kind), "workspace") for line in lines]

    def _summary(
        self, writer: Writer, session: str, earlier: list[Event], counts: dict[str, int], prompts: list[Turn]
    ) -> list[Item]:
        at = self.world.clock()
        if (known := sessions.load(self.home, session)) and sessions.EVER < known.seen < at:
            at = known.seen.astimezone(at.tzinfo)  # it may be days until a host that crashed is caught up with
        text = f"{counts['user']} user and {counts['assistant']} assistant messages, until {at:%Y-%m-%d %H:%M}"
        if not earlier:
            head = writer.new(text, page=at.date().isoformat(), topic=SUMMARY, session=session, at=at)
        elif (old := writer.index.item(earlier[-1].changes[0].item)) and old.author == "system":
            head = replace(old, text=text)
        else:  # a person has removed or rewritten the summary
            return []
        return [head] + [
            writer.new(_topic(turn), page=head.page, topic=SUMMARY, session=session, at=head.at, turns=(turn.number,))
            for turn in prompts
        ]


def session_name(given: str | None) -> str | None:
    name = items.check_label(given, "The session")
    return name and mask(name)[0]


def _topic(prompt: Turn) -> str:
    text = " ".join(mask(prompt.text[:20_000])[0].split())  # before cutting, since half a secret is not recognised
    return f"Asked: {text[:TOPIC_CHARS]}{'…' * (len(text) > TOPIC_CHARS)}"
