"""Reading a plan from whatever a model answers."""

import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lorelog import InvalidInput
from lorelog.engine.dream.plan import Operation, read_plan

STEP = {"op": "add", "text": "Use {braces}", "sources": ["ab12"], "topic": None}
PLAN = json.dumps({"operations": [STEP]})


@pytest.mark.parametrize(
    "answer",
    [
        PLAN,
        f"\ufeff{PLAN}\r\n",
        f"Here is the plan: {PLAN} Hope that helps!",
        f"```json\r\n{json.dumps({'why': 'tidy', 'operations': [STEP]}, indent=2)}\r\n```",
        f'<think>Perhaps {{"operations": []}}</think>\n{PLAN}',
        json.dumps([STEP | {"op": "Add "}]),
        f"```json\n{json.dumps([STEP], indent=2)}\n```",
        f"```\n{json.dumps([STEP])}\n```",
    ],
)
def test_a_plan_is_found_however_it_is_wrapped(answer):
    assert read_plan(answer) == [Operation("add", text="Use {braces}", sources=("ab12",))]


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ("", "no plan"),
        ("Quota exhausted, retry at 17:00", "no plan"),
        (PLAN[:-8], "no plan"),
        ('{"operations": [\n{"op": "drop"},]}', "JSON is broken at line 2"),
        ("[" * 100_000, "no plan"),
        ('{"operations": [{"op": "erase"}]}', "Operation 1 of the plan is malformed"),
        ('{"operations": [{"op": "merge", "text": "x"}]}', "lacks `notes`"),
        ('{"operations": [{"op": "add", "text": "\\ud800"}]}', "peration 1"),
        (json.dumps([STEP] * 1001), "over 1,000 operations"),
        (" " * 2**21, "1 MiB"),
    ],
    ids=lambda value: value[:20],
)
def test_a_malformed_plan_is_refused_with_its_cause(answer, cause):
    with pytest.raises(InvalidInput, match=cause):
        read_plan(answer)


VALUES = st.none() | st.integers() | st.text() | st.lists(st.text()) | st.sampled_from(["add", "drop", "file"])


@given(st.lists(st.dictionaries(st.sampled_from(Operation.__struct_fields__), VALUES)).map(json.dumps) | st.text())
def test_any_answer_is_a_plan_or_a_clear_error(answer):
    with suppress(InvalidInput):
        assert all(isinstance(operation, Operation) for operation in read_plan(answer))
