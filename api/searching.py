"""Search over the project and the global scope."""

import sqlite3
from collections.abc import Mapping, Sequence

from lorelog.engine.errors import ModelError
from lorelog.projections.search import ranking
from lorelog.projections.search.ranking import Hit, Tuning
from lorelog.projections.search.scoring import Likeness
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
        meaning = self._meaning(query, scope, at)
        with self.reading(scope, at) as view:
            return ranking.search(
                {name: index.db for name, index in view.indexes.items()},
                query,
                now=view.now,
                limit=settings.max_results if limit is None else limit,
                tuning=tuning(settings, min_score),
                meaning=meaning,
            )

    def _meaning(self, query: str, scope: ScopeName | None, at: When | None) -> Mapping[str, Likeness]:
        """Empty unless an embedding model is set, and works."""
        settings = self.settings.memory
        if not (settings.embedding.model and settings.search.vector_weight and query.strip()):
            return {}
        try:
            from lorelog.semantic.vectors import likenesses

            return likenesses(self, query, scope, at)
        except ImportError as error:
            problem = f"{error.name} is missing. Install it with `pip install 'lorelog[semantic]'`."
        except (ModelError, OSError, sqlite3.OperationalError) as error:
            problem = str(error)
        self.world.notify(f"Embedding failed, so these hits are by words alone: {problem}")
        return {}
