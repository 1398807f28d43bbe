"""A dream's plan: the operations that it may ask for, and how they are read from a model's answer."""

import json
import re
from typing import Literal

import msgspec
from msgspec import Struct

from lorelog.engine.errors import InvalidInput
from lorelog.engine.items import check_label, check_text
from lorelog.engine.secrets import mask

MAX_PLAN_CHARS = 1024 * 1024
MAX_OPERATIONS = 1000

_NEEDS = {"add": ("text",), "merge": ("notes", "text"), "supersede": ("notes", "by"), "file": ("notes", "topic")}
_STARTS = re.compile(r'(?:\A\ufeff?\s*|```(?:json)?\s{0,9})(?=[\[{])|(?<=\n)(?=\{)|(?=\{\s{0,99}"operations")')
_HINT = 'A plan is {"operations": [...]}, as `lorelog dream --material` explains.'


class Operation(Struct, frozen=True, gc=False):
    """One step of a plan. It changes the `notes` and only reads the `sources` and `by`."""

    op: Literal["add", "merge", "supersede", "file", "drop"]
    notes: tuple[str, ...] = ()
    text: str = ""
    topic: str | None = None
    sources: tuple[str, ...] = ()
    by: str = ""

    @property
    def ids(self) -> tuple[str, ...]:
        return (*self.notes, *self.sources, self.by) if self.by else (*self.notes, *self.sources)


def read_plan(answer: str) -> list[Operation]:
    """The plan in an answer, which may be fenced or stand among prose. One bad operation spoils it all."""
    if len(answer) > MAX_PLAN_CHARS:
        raise InvalidInput("The plan is over the limit of 1 MiB", "Hand it in as several smaller plans.")
    answer = answer.rpartition("</think>")[2] if answer.lstrip().startswith("<think>") else answer
    if re.fullmatch(r"\W*no.?reply\W*", answer, re.IGNORECASE):
        return []
    steps = _steps(answer)
    if len(steps) > MAX_OPERATIONS:
        raise InvalidInput(f"The plan has over {MAX_OPERATIONS:,} operations", "Hand it in as several smaller plans.")
    return [_operation(step, number) for number, step in enumerate(steps, 1)]


def _steps(answer: str) -> list[object]:
    """The last plan counts, since a model that thinks aloud ends with what it means."""
    fault = ""
    for start in reversed([match.end() for match in _STARTS.finditer(answer)][-20:]):
        try:
            value, _ = json.JSONDecoder(strict=False).raw_decode(answer, start)
        except json.JSONDecodeError as error:
            fault = f": its JSON is broken at line {error.lineno}, column {error.colno} ({error.msg})"
        except (ValueError, RecursionError):
            continue
        else:
            if isinstance(steps := value.get("operations") if isinstance(value, dict) else value, list):
                return steps
    raise InvalidInput(f"The answer holds no plan{fault}", _HINT)


def _operation(step: object, number: int) -> Operation:
    what = f"Operation {number} of the plan"
    if isinstance(step, dict):
        step = {key: value for key, value in step.items() if value is not None}
        step |= {key: [step[key]] for key in ("notes", "sources") if isinstance(step.get(key), str)}
        step["op"] = str(step.get("op", "")).strip().lower()
    try:
        operation = msgspec.convert(step, Operation)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise InvalidInput(f"{what} is malformed: {ascii(mask(str(error))[0][:200])[1:-1]}", _HINT) from None
    text, topic = operation.text.strip(), check_label(operation.topic, f"The topic of operation {number}")
    operation = msgspec.structs.replace(
        operation,
        text=text and mask(check_text(text, f"The text of operation {number}"))[0],
        topic=(topic and mask(topic)[0].lstrip("# ")) or None,
    )
    for field in _NEEDS.get(operation.op, ("notes",)):
        if not getattr(operation, field):
            raise InvalidInput(f"{what} lacks `{field}`", _HINT)
    return operation
