"""Getting a plan: showing memory to a model in batches, or reading the answer that an agent hands in."""

from collections.abc import Collection, Iterator
from itertools import islice

from msgspec import Struct

from lorelog.dreaming import state
from lorelog.engine.dream import prompt
from lorelog.engine.dream.draft import Draft
from lorelog.engine.dream.plan import Operation, read_plan
from lorelog.engine.errors import InvalidInput, LorelogError, ModelError
from lorelog.engine.events import REVIEW
from lorelog.models.consultation import Consultation
from lorelog.projections.index import Index

_MOST_MALFORMED = 2  # after so many, further calls would be wasted


class Agenda:
    """What there is to show. It holds no lock, so a model may take its time."""

    def __init__(self, index: Index, max_chars: int) -> None:
        self._draft = Draft((item for item in state.present(index) if item.page != REVIEW), lambda item: item)
        self.unseen = [self._draft.items[id] for id in state.unseen(index) if id in self._draft.items]
        self.purges = state.purges(index)
        self._max_chars = max_chars

    def batches(self) -> Iterator[prompt.Batch]:
        """Those that cover what no model has seen. If there is nothing such, one of the newest items."""
        if self.unseen:
            return prompt.batches(self._draft, self.unseen, self._max_chars)
        newest = sorted(self._draft.items.values(), key=lambda item: item.at, reverse=True)
        return islice(prompt.batches(self._draft, newest, self._max_chars), 1)

    def left_after(self, shown: Collection[str]) -> int:
        ids = set(shown)
        return sum(item.id not in ids and prompt.fits(item, self._max_chars) for item in self.unseen)


class Answers(Struct):
    """The plans of one dream. A plan answers for the items in `answered`; those in `unanswered` got none."""

    operations: list[Operation] = []
    texts: list[str] = []
    answered: list[str] = []
    unanswered: list[str] = []
    error: LorelogError | None = None

    def take(self, answer: str, batch: prompt.Batch | None) -> bool:
        """Returns whether the answer held a plan."""
        shown = [item.id for item in batch.items] if batch else []
        self.texts.append(answer)
        try:
            self.operations += read_plan(answer)
        except InvalidInput as error:
            self.error = self.error or error
            self.unanswered += shown
            return False
        self.answered += shown
        return True


def ask(model: Consultation, agenda: Agenda, most_calls: int | None) -> Answers:
    answers, malformed = Answers(), 0
    for calls, batch in enumerate(islice(agenda.batches(), most_calls)):
        try:
            malformed += not answers.take(model.ask(batch.prompt).text, batch)
        except ModelError as error:
            if calls and model.counts["calls"] == calls:  # the day's calls are used up, which ends a dream early
                break
            answers.error = error
            answers.unanswered += [item.id for item in batch.items]
            break
        if malformed == _MOST_MALFORMED:
            break
    if isinstance(answers.error, InvalidInput):
        hint = "`lorelog audit` shows its answer. Try again, or use `lorelog dream --no-model`."
        answers.error = ModelError(f"The model gave no usable plan: {answers.error.problem}", hint)
    return answers
