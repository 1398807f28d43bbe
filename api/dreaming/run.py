"""One dream, from its plan to its event."""

import json
from collections.abc import Callable
from typing import TYPE_CHECKING

from msgspec.structs import replace

from lorelog.dreaming import state
from lorelog.dreaming.planning import Agenda, Answers, ask
from lorelog.dreaming.results import Dreamed
from lorelog.engine.dream import prompt, rules
from lorelog.engine.dream.checker import Checker
from lorelog.engine.dream.draft import SHORTEST_ID, Draft
from lorelog.engine.dream.verdict import APPLIED, HELD, REFUSED
from lorelog.engine.errors import InvalidInput, ModelError
from lorelog.engine.events import Actor, Content, Facts
from lorelog.engine.items import Item
from lorelog.engine.secrets import mask
from lorelog.models.consultation import consult
from lorelog.projections.index import Index
from lorelog.reviewing import placed
from lorelog.workspace import ScopeName, Workspace

if TYPE_CHECKING:
    from lorelog.dreaming import Plan

MAX_RECORDED_CHARS = 1024 * 1024


class Run:
    def __init__(
        self, workspace: Workspace, scope: ScopeName, plan: "Plan | None", *, use_model: bool, automatic: bool
    ) -> None:
        self._workspace, self._scope, self._automatic = workspace, scope, automatic
        self._plan = None if plan is None else _as_text(plan)
        self._model = consult(workspace) if use_model and plan is None else None
        self._writer = "model" if self._model else "rules" if plan is None else "agent"
        self._answers, self._left, self._purges = Answers(), 0, 0

    def has_memory(self) -> bool:
        scope = self._workspace.scope(self._scope)
        with scope.read():  # which takes in a file that was begun by hand
            return scope.exists()

    def rehearse(self, dry_run: bool) -> Dreamed:
        """Everything but the writing."""
        self._gather()
        if self._answers.error:
            raise self._answers.error
        new_id = self._workspace.world.new_id
        with self._workspace.scope(self._scope).read() as index:
            dreamed, _ = self._check(index, lambda item: replace(item, id=item.id or new_id()))
        applied, held = (tuple(replace(each, id=None) for each in part) for part in (dreamed.applied, dreamed.held))
        return replace(dreamed, dry_run=dry_run, applied=applied, held=held)

    def perform(self) -> Dreamed:
        """The plan is checked against memory as it is when the model has answered, under the lock."""
        self._gather()
        with self._workspace.writing(self._scope) as writer:
            if self._writer != "rules" and state.purges(writer.index) != self._purges:
                problem = "A purge ran while the model was answering, so its answer was dropped"
                self._answers = Answers(error=ModelError(problem, "Try again."))
            dreamed, draft = self._check(writer.index, lambda item: placed(writer, item))
            facts, detail = self._facts(dreamed, writer.index), self._detail(dreamed, writer.index)
            event = writer.append("dreamed", draft.changes, facts=facts, detail=detail, actor=self._actor())
        if error := self._answers.error:
            done = f"The plans for the other batches stand. {dreamed.summary}" if draft.changes else "Nothing changed."
            raise type(error)(error.problem, f"{done} {error.hint}")
        return replace(dreamed, event=event.hash)

    def _gather(self) -> None:
        if self._writer == "rules":
            return
        limits = self._workspace.settings.memory.model
        with self._workspace.scope(self._scope).read() as index:
            agenda = Agenda(index, limits.max_prompt_chars)
        if self._plan is not None:
            self._answers.take(self._plan, next(agenda.batches(), None))
        elif self._model and (agenda.unseen or not self._automatic):
            # Unasked, a dream leaves half of the day's calls to flushes.
            self._answers = ask(self._model, agenda, max(limits.max_calls_per_day // 2, 1) if self._automatic else None)
        self._left, self._purges = agenda.left_after(self._answers.answered), agenda.purges

    def _check(self, index: Index, place: Callable[[Item], Item]) -> tuple[Dreamed, Draft]:
        draft = Draft(state.present(index), place)
        checker = Checker(draft, state.past(index), self._workspace.world.clock())
        verdicts = checker.check(self._answers.operations)
        if self._writer != "agent" and not self._answers.error:
            # A model sees neither across its batches nor how often a line was said, but it is the better at topics.
            by_rule = checker.check(rules.plan(checker, state.repeated(index), filing=not self._model))
            verdicts += [verdict for verdict in by_rule if verdict.result != REFUSED]  # those are news to nobody
        applied, held, refused = (tuple(v for v in verdicts if v.result == each) for each in (APPLIED, HELD, REFUSED))
        dreamed = Dreamed(
            "done" if applied or held else "empty", writer=self._writer, model=self._actor().model,
            applied=applied, held=held, refused=refused, left=self._left,
        )  # fmt: skip
        return dreamed, draft

    def _actor(self) -> Actor:
        """Only a plan that an agent hands in belongs to its session, and is reverted with it."""
        caller = self._workspace.actor
        if self._writer == "agent":
            return replace(caller, kind="model")
        return Actor("model", caller.via, model=self._model.name) if self._model else Actor("system", caller.via)

    def _facts(self, dreamed: Dreamed, index: Index) -> Facts:
        """`inputs` also has whatever a plan names, so that purging any of it blanks the answer."""
        answers = self._answers
        answered = dict.fromkeys(answers.answered)
        inputs = answered | dict.fromkeys([*answers.unanswered, *self._named(index)])
        counts = {
            "applied": len(dreamed.applied), "held": len(dreamed.held), "refused": len(dreamed.refused),
            "answered": len(answered), "left": dreamed.left, **(self._model.counts if self._model else {}),
        }  # fmt: skip
        return Facts(
            writer=self._writer, outcome="failed" if answers.error else dreamed.outcome, inputs=tuple(inputs),
            prompt=None if self._writer == "rules" else prompt.VERSION,
            counts={name: count for name, count in counts.items() if count},
        )  # fmt: skip

    def _detail(self, dreamed: Dreamed, index: Index) -> Content | None:
        error = self._answers.error
        reasons = "\n".join([*([error.problem] if error else []), *(each.reason or "" for each in dreamed.refused)])
        answer = "\n".join(self._answers.texts).encode(errors="replace").decode()
        if len(answer) > MAX_RECORDED_CHARS:  # half a secret would not be recognised
            answer = mask(answer[: 2 * MAX_RECORDED_CHARS])[0][:MAX_RECORDED_CHARS]
        if not state.purged(index).isdisjoint(self._named(index)):  # the agent read it before the purge
            answer = ""
        return Content(text=answer, reason=reasons or None) if answer or reasons else None

    def _named(self, index: Index) -> list[str]:
        given = dict.fromkeys(id for operation in self._answers.operations for id in operation.ids)
        return [whole for id in given if len(id) >= SHORTEST_ID and id.isascii() for whole in index.item_ids(id)]


def _as_text(plan: "Plan") -> str:
    try:
        return plan if isinstance(plan, str) else json.dumps(plan, ensure_ascii=False)
    except (TypeError, ValueError, RecursionError):
        raise InvalidInput("The plan is not JSON", 'Give {"operations": [...]}, as text or as a dict.') from None
