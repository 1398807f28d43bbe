"""The three writers of a flush: the agent, the configured model and the extractor."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from msgspec import Struct

from lorelog.engine.conversation import Line, Turn
from lorelog.engine.errors import InvalidInput, ModelError
from lorelog.engine.flush_answers import bare_answer, is_error
from lorelog.engine.items import MAX_TEXT_BYTES, Item, check_text
from lorelog.engine.secrets import mask

if TYPE_CHECKING:
    from lorelog.models.consultation import Consultation

_MOST_LINES_JUDGED = 200


class Draft(Struct):
    """The lines that one writer offers, and what its event is to record of how they came about."""

    writer: str
    lines: list[Line] = []
    retired: list[Item] = []  # lines of earlier flushes
    failure: str | None = None  # refused, failed or empty: the turns stay for the next flush
    problem: str | None = None
    refusals: list[str] = []
    answer: str = ""
    model: str | None = None
    prompt: str | None = None
    counts: dict[str, int] = {}


def by_agent(text: str, limit: int) -> Draft:
    from lorelog.capture.answers import lines_of

    if len(text) > limit:
        problem = f"The text has {len(text):,} characters, over the limit of {limit:,}"
        raise InvalidInput(problem, "Flush it in parts, or raise `max_flush_write_chars`.")
    lines = lines_of(mask(check_text(text, "The text"))[0]) if text.strip() else []
    # In a list of notes, one may well begin by quoting the error that it explains.
    if lines and is_error(lines[0].text) and not text.lstrip().startswith(("-", "*", "#")):
        return Draft("agent", failure="refused", problem="The text is an error message, not a note", answer=text)
    return Draft("agent", lines)


def by_extractor(turns: Iterable[Turn], room: int) -> Draft:
    from lorelog.engine.flush_extractor import extract

    return Draft("extractor", extract(turns, room))


def by_model(turns: Iterable[Turn], room: int, model: "Consultation") -> list[Draft]:
    """One call reads the latest turns. The extractor reads those that do not fit, so none is lost to the cap."""
    from lorelog.engine.flush_model import VERSION, Window

    window = Window(model.max_prompt_chars)
    older = by_extractor(window.overflow(turns), room)
    if not window.shown:
        return [older]
    draft = Draft("model", prompt=VERSION, counts=model.counts)
    try:
        answer = model.ask(window.prompt())
        draft.answer = mask(answer.text[: 4 * MAX_TEXT_BYTES].encode(errors="replace").decode())[0][:MAX_TEXT_BYTES]
        # Half a sentence can say the opposite of the whole.
        _judge(draft, bare_answer(draft.answer.rpartition("\n")[0] if answer.cut else draft.answer), window.shown)
    except ModelError as error:
        draft.failure, draft.problem = "failed", str(error).removesuffix(".")
    draft.model = model.name
    return [older, draft] if older.lines and not draft.failure else [draft]


def _judge(draft: Draft, answer: str, shown: list[Turn]) -> None:
    from lorelog.capture.answers import lines_of
    from lorelog.engine.flush_model import Evidence

    offered = lines_of(answer)[:_MOST_LINES_JUDGED]
    if offered and not answer.startswith(("-", "*", "#")) and is_error(offered[0].text):
        raise ModelError(f"The model answered with an error: {offered[0].text[:200].rstrip('.')}", "Try again later.")
    for judged in Evidence(shown).judge(offered):
        if isinstance(judged, Line):
            draft.lines.append(judged)
        else:
            draft.refusals.append(f"“{' '.join(judged.text.split())[:200]}”: {judged.reason}")
    if not answer.strip():  # unlike NO_REPLY, it does not say that the turns held nothing
        draft.failure = "empty"
    if offered and not draft.lines:
        draft.failure = "refused"
        draft.problem = "The conversation bears out nothing that the model wrote"
