"""The tools that change memory. Each change is an event of the model's, and can be undone."""

from typing import Annotated, Any

from mcp.server.mcpserver import Elicit, ElicitationResult, Resolve
from pydantic import BaseModel, Field

from lorelog import InvalidInput
from lorelog.cli.mcp.reading import fitting, shown
from lorelog.cli.mcp.visits import Call, Door, Visit
from lorelog.engine.events import NOTES
from lorelog.engine.items import Item, check_text
from lorelog.engine.secrets import mask
from lorelog.projections.block import inert
from lorelog.projections.files import NOTES_FILE
from lorelog.workspace import ScopeName

MAX_FORGOTTEN = 20  # at once, so that forgetting cannot stand in for clearing


class Consent(BaseModel):
    confirm: bool = Field(True, title="Save this note")


def tools(door: Door) -> list[Any]:
    def ask(call: Call, text: str, topic: str | None, scope: ScopeName, replaces: str | None) -> Elicit[Consent] | None:
        """The question for the user, unless there is no need or no way to put it."""
        with door.visit(call) as visit:
            check_text(text)
            if not replaces and _saved_already(visit, text, topic, scope):
                return None
            able = call.client_capabilities and call.client_capabilities.elicitation
            if visit.memory.settings.memory.mcp.trust_model or not able or (able.url and able.form is None):
                return None
            # Grok Build's dialog drops line breaks, hence the spaces before them.
            where = "every project" if scope == "global" else "this project"
            question = f"Remember this for {where}{f', under {topic}' if topic else ''}? \n\n{text}"
            if replaces:
                (old,) = visit.memory.forget(replaces, dry_run=True)
                question = f"Remember this: \n\n{text} \n\nin place of this {old.source} item? \n\n{old.text}"
            return Elicit(inert(mask(question)[0]), Consent)

    def memory_remember(
        call: Call,
        answer: Annotated[ElicitationResult[Consent], Resolve(ask)],
        text: str,
        topic: str | None = None,
        scope: ScopeName = "workspace",
        replaces: Annotated[str | None, Field(description="Id of the note that this corrects")] = None,
    ) -> str:
        """Propose one lasting fact, convention or decision, in a sentence that stands alone. The user confirms it.
        Scope global is for the user's preferences in every project."""
        with door.visit(call, writing=True) as visit:
            memory, consent = visit.memory, answer.data if answer.action == "accept" else None
            replaces = replaces or None  # models fill in every field
            if not replaces and (note := _saved_already(visit, text, topic, scope)):
                return visit.reply(f"Already saved as {note.id[:8]} in {memory.scope(scope).folder / NOTES_FILE}")
            if answer.action == "decline" or (consent and not consent.confirm):
                return visit.reply("The user declined, so nothing was saved.")
            if consent or memory.settings.memory.mcp.trust_model:
                saved = memory.remember(text, topic=topic, replaces=replaces, scope=scope, confirmed=bool(consent))
                return visit.reply(f"Saved as {saved.id[:8]} in {saved.path}")
            proposal = memory.propose(text, topic=topic, replaces=replaces, scope=scope)
            file = memory.scope(proposal.scope).folder / NOTES_FILE
            return visit.reply(
                f"Not saved yet: {proposal.id[:8]} waits for review. "
                f"Tell the user that `lorelog review` accepts it into {file}"
            )

    def memory_forget(
        call: Call,
        ids: list[str] | None = None,
        matching: Annotated[str | None, Field(description="Every item that holds this exact phrase")] = None,
    ) -> str:
        """Forget items that the user wants gone, by id or by phrase. Shows every match, and can be undone."""
        with door.visit(call, writing=True) as visit:
            found = visit.memory.forget(*ids or (), matching=matching, dry_run=True)
            lines = shown(visit, found[:MAX_FORGOTTEN])
            if len(lines) < len(found):
                hint = "Give fewer ids or a longer phrase, or ask the user to run `lorelog forget`."
                raise InvalidInput(f"{len(found)} items match, too many to show, so nothing was forgotten", hint)
            if not found:
                return visit.reply("Nothing matches, so nothing was forgotten.")
            found = visit.memory.forget(*ids or (), matching=matching)
            return visit.reply(f"Forgot {len(found)}. `lorelog undo` brings that back.", *shown(visit, found))

    def memory_flush(call: Call, text: str | None = None) -> str:
        """Save this session's decisions with their reasons, conventions and fixes to today's journal. Give them as
        Markdown bullets that each stand alone; without text, they are drawn from the transcript."""
        with door.visit(call, writing=True) as visit:
            if text is None and visit.memory.actor.session is None:
                raise InvalidInput("No transcript of this session is known", "Give the text to save.")
            return visit.reply(inert(visit.memory.flush(text).message))

    def memory_dream(
        call: Call,
        plan: str | list[dict[str, Any]] | dict[str, Any] | None = None,
        offset: Annotated[int, Field(ge=0)] = 0,
    ) -> str:
        """Consolidate journals into notes. Call it without a plan to get the material and the plan's format, then
        with your plan, which is checked before anything changes."""
        with door.visit(call, writing=True) as visit:
            if plan is not None:
                dreamed = visit.memory.dream(plan=plan)
                reasons = (f"- {each.result} {each.op}: {each.reason}" for each in (*dreamed.held, *dreamed.refused))
                return visit.reply(*fitting(map(inert, (dreamed.summary, *reasons))))
            material = visit.memory.dream_material()
            if not material.items:
                return visit.reply("There is nothing to consolidate.")
            whole = inert(material.prompt).split("\n")
            end = offset + len(lines := fitting(whole[offset:]))
            if end < len(whole):
                return visit.reply(*lines, f"There is more: call again with offset={end}.")
            return visit.reply(*lines, "Give your answer as the `plan` of another memory_dream call.")

    return [memory_remember, memory_forget, memory_flush, memory_dream]


def _saved_already(visit: Visit, text: str, topic: str | None, scope: ScopeName) -> Item | None:
    with visit.memory.reading(scope) as view:
        same = view.indexes[scope].select("page = ? AND text = ?", NOTES, check_text(text))
        return next((note for note in same if not topic or note.topic == topic), None)
