"""Flush: save what is worth keeping of a conversation as lines of today's journal."""

from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from lorelog import sessions
from lorelog.capture import drafts, sources
from lorelog.capture.drafts import Draft
from lorelog.capture.summary import Summarizing, session_name
from lorelog.capture.transcripts import Transcript
from lorelog.engine import items
from lorelog.engine.conversation import Line
from lorelog.engine.errors import InvalidInput, MemoryOff, ModelError, NotFound, TryAgain
from lorelog.engine.events import Actor, Content, Facts
from lorelog.engine.items import Item
from lorelog.engine.secrets import kinds_in
from lorelog.engine.wording import plural
from lorelog.models.consultation import consult
from lorelog.notes import Listed, listed
from lorelog.projections.files import file_name
from lorelog.store.writer import Writer
from lorelog.workspace import Location, ScopeName, use_case

_WORTH_A_BOOKMARK = 1 << 20  # bytes with no turn in them


class Flushed(Struct):
    """What a flush stored. `outcome` is done, empty, refused or failed, and `writer` agent, model or extractor."""

    outcome: str = "empty"
    writer: str | None = None
    lines: list[Listed] = []
    event: str | None = None
    path: Path | None = None
    turns: int = 0  # read for the first time
    skipped: int = 0  # lines of the transcript that could not be read
    duplicates: int = 0
    forgotten: int = 0
    refused: int = 0  # a model's lines that the conversation does not bear out
    left_out: int = 0  # over `max_flush_write_chars`
    taken_back: int = 0  # lines of an earlier flush that the user has since rejected
    problem: str | None = None

    @property
    def message(self) -> str:
        """The result in a sentence or two."""
        saved = f"Saved {plural(len(self.lines), 'line')} in {self.path}"
        reasons = {
            "already remembered": self.duplicates,
            "forgotten earlier (`remember` brings one back)": self.forgotten,
            "not borne out by the conversation": self.refused,
            "or more over `max_flush_write_chars`": self.left_out,
            "unreadable in the transcript": self.skipped,
        }
        passed = ", ".join(f"{count:,} {why}" for why, count in reasons.items() if count)
        first = self.problem or (saved if self.lines else "Nothing new to save")
        if self.taken_back:
            first += f". Removed {plural(self.taken_back, 'line')} that the user took back"
        return f"{first}. Passed over: {passed}." if passed else f"{first}."


class Capture(Summarizing):
    @use_case
    def flush(
        self,
        text: str | None = None,
        *,
        transcript: Location | None = None,
        session: str | None = None,
        automatic: bool = False,
        final: bool = False,
        scope: ScopeName = "workspace",
    ) -> Flushed:
        """Save an agent's own `text`, or what is new in a `transcript`: by default the running agent session's.

        An `automatic` flush obeys `[compaction.memory_flush]`, and reports a model's failure without raising it.
        Unless it is `final`, it waits until `idle_timeout_secs` have passed since the last.
        """
        if text is not None and transcript is not None:
            raise InvalidInput("Both a text and a transcript were given", "Flush one at a time.")
        session, settings = session_name(session), self.settings.compaction.memory_flush
        if automatic and not (settings.enabled and (final or settings.idle_timeout_secs)):
            return Flushed()
        if text is not None:
            return self._flush_text(text, session or self.actor.session, scope)
        if transcript is None:
            transcript, session = self._running(session or self.actor.session)
        source = Transcript(transcript)
        pause = settings.idle_timeout_secs if automatic and not final else 0
        flushed = self._flush_transcript(source, session or source.session, scope, pause)
        if flushed.problem and not automatic:
            raise ModelError(flushed.problem, "Nothing was saved; the next flush reads the same turns.")
        return flushed

    def _running(self, session: str | None) -> tuple[str, str]:
        known = sessions.load(self.home, session) if session else sessions.latest(self.home, self.scope().folder)
        if not (known and known.transcript):
            whose = f"of the session {session!r}" if session else "of a running agent session"
            raise NotFound(f"No transcript {whose} is known", "Give --transcript FILE or --text TEXT.")
        return known.transcript, known.id

    def _flush_text(self, text: str, session: str | None, scope: ScopeName) -> Flushed:
        known = sessions.load(self.home, session) if session and self.actor.kind == "model" else None
        if known and known.toggle is False:
            raise MemoryOff("Memory is off for this agent session", "Run `lorelog session on`.")
        draft = drafts.by_agent(text, self.settings.compaction.memory_flush.max_flush_write_chars)
        flushed = Flushed(writer=draft.writer)
        if draft.lines or draft.failure:
            with self.writing(scope) as writer:
                self._record(writer, draft, replace(self.actor, kind="model", session=session), Facts(), flushed, scope)
        return flushed

    def _flush_transcript(self, source: Transcript, session: str, scope: ScopeName, pause: float) -> Flushed:
        with self.scope(scope).read() as index:
            tried = next(index.events(type="flushed", session=session), None)
            if tried and 0 <= (self.world.clock() - tried.at).total_seconds() < pause:
                return Flushed()
            last = sources.last_flush(index, source, session)
        source.resume(last)
        start = replace(source.bookmark)
        turns = filter(
            sources.quotable(self, session, "summarized"), sources.turns_on_record(self.home, source, session)
        )
        settings = self.settings.compaction.memory_flush
        room, model = settings.max_flush_write_chars, consult(self, model=settings.flush_model)
        found = drafts.by_model(turns, room, model) if model else [drafts.by_extractor(turns, room)]
        flushed = Flushed(writer=found[-1].writer, turns=source.bookmark.turns - start.turns, skipped=source.skipped)
        if not flushed.turns and source.bookmark.offset - start.offset < _WORTH_A_BOOKMARK:
            return flushed
        with self.writing(scope) as writer:
            if sources.last_flush(writer.index, source, session) != last:
                raise TryAgain("Another flush read the transcript meanwhile", "Run it again.")
            group = self.world.new_id() if len(found) > 1 else None
            if start.asked and source.reply:
                found[0].retired = sources.taken_back(writer.index, source, session, start.asked)
            for draft in found:
                kind = "model" if draft.model else "system"
                actor = Actor(kind, self.actor.via, source.host or self.actor.host, draft.model, session)
                read = source.counts if draft is found[-1] and not draft.failure else {}
                self._record(writer, draft, actor, Facts(group=group, counts=read), flushed, scope)
        return flushed

    def _record(
        self, writer: Writer, draft: Draft, actor: Actor, facts: Facts, flushed: Flushed, scope: ScopeName
    ) -> None:
        """Append one writer's event, and add it to `flushed`."""
        now = self.world.clock()
        day = now.date().isoformat()
        news, known = self._sort_out(writer, draft.lines, flushed) if draft.lines else ([], [])
        lines = [
            writer.new(line.text, page=day, topic=line.topic, session=actor.session, at=now, turns=line.turns)
            for line in news
        ]
        retired = [line for line in draft.retired if line not in known]  # unless it was then said again
        repeats = _repeats(writer, known, actor.session, day)
        if not (lines or repeats or retired or draft.failure or facts.counts):
            return
        counts = {"refused": len(draft.refusals), "left_out": flushed.left_out}
        facts = replace(
            facts, writer=draft.writer, outcome=draft.failure or ("done" if lines or retired else "empty"),
            prompt=draft.prompt, repeats=repeats, masked=kinds_in(line.text for line in lines),
            counts=facts.counts | draft.counts | {name: count for name, count in counts.items() if count},
        )  # fmt: skip
        reason = "\n".join(filter(None, [draft.problem, *draft.refusals])) or None
        detail = Content(text=draft.answer, reason=reason) if draft.answer or reason else None
        changes = [*map(items.put, lines), *(items.supersede(line, None) for line in retired)]
        flushed.event = writer.append("flushed", changes, facts=facts, detail=detail, actor=actor).hash
        flushed.taken_back += len(retired)
        if facts.masked:
            self.world.notify(f"Masked before saving: {', '.join(dict.fromkeys(facts.masked))}.")
        flushed.lines += [listed(replace(line, author=actor.kind), scope) for line in lines]
        flushed.outcome = draft.failure or ("done" if flushed.lines else "empty")
        flushed.problem, flushed.refused = draft.problem, len(draft.refusals)
        flushed.path = writer.scope.folder / file_name(day) if flushed.lines else None

    def _sort_out(self, writer: Writer, lines: Sequence[Line], flushed: Flushed) -> tuple[list[Line], list[Item]]:
        """The lines to store, and the items that say others already."""
        from lorelog.capture.novelty import Known, sort_out

        room, now = self.settings.compaction.memory_flush.max_flush_write_chars, self.world.clock()
        with self.scope("global").read() as shared:
            found = sort_out(lines, Known(writer.index, now), Known(shared, now), room)
        flushed.duplicates += len(found.holders) + found.echoes
        flushed.forgotten += found.forgotten
        flushed.left_out += found.left_out
        return found.news, found.holders


def _repeats(writer: Writer, holders: Sequence[Item], session: str | None, day: str) -> tuple[str, ...]:
    """The journal lines that this agent session, or with none this day, now says for the first time."""
    ids = [
        item.id for item in holders if items.is_journal(item.page) and (item.session or item.page) != (session or day)
    ]
    if not ids:
        return ()
    midnight = writer.world.clock().replace(hour=0, minute=0, second=0, microsecond=0)
    earlier = writer.index.events(type="flushed", session=session, since=None if session else midnight)
    told = {id for event in earlier for id in event.facts.repeats}
    return tuple(id for id in dict.fromkeys(ids) if id not in told)
