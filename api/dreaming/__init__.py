"""Dream: a plan is made by rule, by a model or by the calling agent, then checked, recorded and applied."""

from collections.abc import Mapping, Sequence

from lorelog.dreaming.gates import DreamStatus, status
from lorelog.dreaming.results import Dreamed, Material
from lorelog.engine import disk
from lorelog.engine.errors import Busy
from lorelog.workspace import ScopeName, Workspace, use_case

__all__ = ["DreamStatus", "Dreamed", "Dreaming", "Material"]

Plan = str | Mapping[str, object] | Sequence[object]

# Only dreams wait for this lock, and it ends with its process.
LOCK = "dream.lock"


class Dreaming(Workspace):
    @use_case
    def dream(
        self,
        *,
        dry_run: bool = False,
        if_due: bool = False,
        plan: Plan | None = None,
        scope: ScopeName = "workspace",
        use_model: bool = True,
    ) -> Dreamed:
        """Tidy memory: by the `plan` given, as JSON or its value, or else by the model's, or with none by rule.

        With `if_due`, nothing happens unless `[memory.dream]` calls for it. A failure is recorded, and then raised.
        """
        if if_due and not (gate := self.dream_status(scope)).due:
            return Dreamed("skipped", gate.reason)
        from lorelog.dreaming.run import Run

        run = Run(self, scope, plan, use_model=use_model, automatic=if_due)
        if dry_run or not (plan is not None or run.has_memory()):
            return run.rehearse(dry_run)
        disk.make_folder(folder := self.scope(scope).folder)
        try:
            with disk.locked(folder / LOCK, patience=0):
                if if_due and not (gate := self.dream_status(scope)).due:
                    return Dreamed("skipped", gate.reason)
                return run.perform()
        except Busy as error:
            if LOCK not in error.problem:
                raise
            if if_due:
                return Dreamed("skipped", "Another dream is running")
            raise Busy("Another dream is running", "Try again when it has finished.") from None

    @use_case
    def dream_material(self, scope: ScopeName = "workspace") -> Material:
        """The next prompt that a model would be given, for an agent that answers it with `dream(plan=...)`."""
        from lorelog.dreaming.planning import Agenda

        with self.scope(scope).read() as index:
            agenda = Agenda(index, self.settings.memory.model.max_prompt_chars)
        batch = next(agenda.batches(), None)
        shown = [item.id for item in batch.items] if batch else []
        return Material(batch.prompt if batch else "", len(shown), agenda.left_after(shown))

    @use_case
    def dream_status(self, scope: ScopeName = "workspace") -> DreamStatus:
        """Whether an automatic dream is due, when the last was, and why it failed if it did."""
        with self.scope(scope).read() as index:
            return status(index, self.settings.memory.dream, self.world.clock())
