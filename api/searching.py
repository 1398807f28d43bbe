"""Search over the project and the global scope."""

from collections.abc import Sequence

from lorelog.projections.search import ranking
from lorelog.projections.search.ranking import Hit, Tuning
from lorelog.settings import Search
from lorelog.workspace import ScopeName, When, Workspace, use_case


def tuning(settings: Search, min_score: float | None = None) -> Tuning:
    """The ranking that `[memory.search]` asks for."""
    weights, decay, mmr = settings.source_weights, settings.temporal_decay, settings.mmr
    return Tuning(
        min_score=settings.min_score if min_score is None else min_score,
        weights={"workspace": weights.workspace, "session": weights.session, "global": weights.global_},
        half_life_days=max(decay.half_life_days, 0) if decay.enabled else 0,
        mmr_lambda=min(max(mmr.lambda_, 0), 1) if mmr.enabled else 1,
        vector_weight=settings.vector_weight,
        text_weight=settings.text_weight,
    )


class Searching(Workspace):
    @use_case
    def search(
        self,
        query: str,
        limit: int | None = None,
        *,
        min_score: float | None = None,
        scope: ScopeName | None = None,
        at: When | None = None,
    ) -> Sequence[Hit]:
        """The items that best match `query`, best first. Any string is a valid query."""
        settings = self.settings.memory.search
        with self.reading(scope, at) as view:
            return ranking.search(
                {name: index.db for name, index in view.indexes.items()},
                query,
                now=view.now,
                limit=settings.max_results if limit is None else limit,
                tuning=tuning(settings, min_score),
            )
