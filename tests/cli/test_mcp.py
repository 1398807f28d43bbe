import asyncio
import json
import os
import subprocess
import sys

import pytest
from agents import ON, Agent, processes, switched_on, wait_until  # noqa: F401
from conftest import PROGRAM
from mcp import Client, StdioServerParameters
from mcp.types import ElicitResult, Implementation

from lorelog import Memory
from lorelog.cli.mcp.server import build

revisions = pytest.mark.parametrize("mode", ["auto", "legacy"])


def text_of(result):
    return ("error: " if result.is_error else "") + result.content[0].text


@pytest.fixture
def call(project):
    """Calls a tool through the SDK's client. `user` is the answer to any question."""
    server = build(project)

    def run(tool, arguments=None, /, *, user=None, mode="auto", client="some-editor", meta=None, **more):
        async def answer(context, question):
            run.questions.append(question.message)
            return user

        async def session():
            options = {"elicitation_callback": user and answer, "client_info": Implementation(name=client, version="1")}
            async with Client(server, mode=mode, **options) as connected:
                return text_of(await connected.call_tool(f"memory_{tool}", (arguments or {}) | more, meta=meta))

        return asyncio.run(session())

    run.questions = []
    return run


def test_the_tools_and_prompts_are_small_annotated_and_named_as_grok_build_names_them(project):
    async def look():
        async with Client(build(project)) as client:
            said = await client.get_prompt("remember", {"text": "Use tabs"})
            return (await client.list_tools()).tools, (await client.list_prompts()).prompts, said

    tools, prompts, said = asyncio.run(look())
    named = {tool.name.removeprefix("memory_"): tool for tool in tools}
    reading = {name for name, tool in named.items() if tool.annotations.read_only_hint}
    assert reading == {"search", "get", "list", "blame"} and set(named) - reading == {
        "remember",
        "forget",
        "flush",
        "dream",
    }
    assert [*named["search"].input_schema["properties"]] == ["query", "max_results", "min_score"]
    assert [*named["get"].input_schema["properties"]] == ["path", "from", "lines"]
    assert len(json.dumps([tool.model_dump(by_alias=True, exclude_none=True) for tool in tools])) < 6000
    assert {prompt.name for prompt in prompts} == {"remember", "flush", "dream", "memory"}
    assert "Use tabs" in said.messages[0].content.text


def test_a_hit_names_a_file_that_get_reads_by_line(memory, call):
    memory.remember("The kestrel service needs a warm cache")
    memory.remember("Answer about kestrel briefly", scope="global")
    found = call("search", query="kestrel")
    assert "; MEMORY.md] The kestrel" in found and "; global/MEMORY.md] Answer" in found
    assert "Found 1" in call("search", query="kestrel", max_results=1)
    lines = (path := memory.scope().folder / "MEMORY.md").read_text().splitlines()
    assert call("get", {"path": str(path), "from": len(lines)}).endswith(f"\n{len(lines)}→{lines[-1]}")
    assert call("get", path="MEMORY.md", lines=1).endswith(f"\n1→{lines[0]}")
    assert "briefly" in call("get", path="global/MEMORY.md")


def test_get_reads_nothing_but_this_projects_and_the_global_markdown(memory, call, home, tmp_path):
    memory.remember("Use tabs")
    with Memory.open(tmp_path / "user") as other:
        foreign = other.remember("The other project deploys with numbats").path
    (memory.scope().folder / "journal").mkdir(exist_ok=True)
    (memory.scope().folder / "journal/2020-01-01.md").symlink_to(foreign)
    paths = [foreign, foreign.relative_to(home), f"../{foreign.parent.name}/MEMORY.md", home / "config.toml"]
    for path in [*paths, "index.sqlite", "journal/2020-01-01.md", "journal/../../../config.toml", "", "\0"]:
        assert call("get", path=str(path)).startswith("error: ")


def test_long_answers_come_in_parts_that_hosts_do_not_cut(memory, call, tmp_path):
    lines = [json.dumps({"text": f"Service {n} keeps its logs for a long while indeed"}) for n in range(400)]
    (tmp_path / "notes.jsonl").write_text("\n".join(lines))
    memory.import_path(tmp_path / "notes.jsonl")
    for tool, key in (("list", "offset"), ("get", "from"), ("dream", "offset")):
        arguments = {"path": "MEMORY.md"}
        parts = [call(tool, arguments)]
        while "There is more" in parts[-1]:
            parts.append(call(tool, arguments | {key: int(parts[-1].rpartition("=")[2].rstrip("."))}))
        assert "".join(parts).count("keeps its logs") == (memory.dream_material().items if tool == "dream" else 400)
        assert len(parts) > 1 and max(len(part.encode()) for part in parts) < 20_000


@revisions
def test_a_note_is_saved_once_the_user_confirms(memory, call, mode):
    reply = call("remember", text="Use tabs", user=ElicitResult(action="accept", content={"confirm": True}), mode=mode)
    (note,) = memory.list()
    assert (note.author, note.confirmed) == ("model", True) and "Use tabs" in call.questions[0]
    assert str(memory.scope().folder / "MEMORY.md") in reply


@revisions
@pytest.mark.parametrize(
    ("user", "waiting"),
    [
        (None, 1),
        (ElicitResult(action="cancel"), 1),
        (ElicitResult(action="decline"), 0),
        (ElicitResult(action="accept", content={"confirm": False}), 0),
    ],
)
def test_an_unconfirmed_note_waits_in_review_and_a_declined_one_nowhere(memory, call, mode, user, waiting):
    reply = call("remember", text="Use tabs", user=user, mode=mode)
    assert memory.list() == [] and len(memory.reviews()) == waiting == ("lorelog review" in reply)
    assert "No memory" in call("search", query="tabs")


def test_a_correction_shows_the_user_what_it_replaces(memory, call):
    old = memory.remember("CI uses Node 18")
    call("remember", text="CI uses Node 22", replaces=old.id[:8], user=ElicitResult(action="accept", content={}))
    assert "Node 18" in call.questions[0] and [note.text for note in memory.list()] == ["CI uses Node 22"]


def test_a_trusted_model_saves_unasked_under_its_host_model_and_session(memory, call, configure):
    configure(ON + "[memory.mcp]\ntrust_model = true")
    turn = {"x-codex-turn-metadata": {"session_id": "s1", "model": "gpt"}}
    call("remember", text="Use tabs", meta=turn, user=ElicitResult(action="decline"))
    actor = memory.log()[0].actor
    assert (actor.kind, actor.via, actor.host, actor.model, actor.session) == ("model", "mcp", "codex", "gpt", "s1")
    assert not memory.list()[0].confirmed and "codex, gpt, s1" in call("blame", id=memory.list()[0].id)


def test_forget_shows_every_match_can_be_undone_and_cannot_clear(memory, call):
    notes = [memory.remember(f"Service {n} deploys with {'fabric' if n < 3 else 'make'}") for n in range(25)]
    assert "nothing was forgotten" in call("forget", matching="deploys") and len(memory.list()) == 25
    reply = call("forget", matching="fabric")
    assert all(note.text in reply for note in notes[:3]) and len(memory.list()) == 22
    assert "fabric" not in call("blame", id=notes[0].id)
    memory.undo()
    assert len(memory.list()) == 25


def test_the_agent_can_flush_and_then_dream_with_its_own_plan(memory, call):
    assert "nothing to consolidate" in call("dream")
    assert "journal" in call("flush", text="- We keep invoices in the wombat_ledger table")
    assert "wombat_ledger" in call("dream")
    assert call("dream", plan="not a plan").startswith("error: ")
    plan = [{"op": "add", "text": "We keep invoices in the wombat_ledger table", "sources": [memory.list()[0].id]}]
    call("dream", plan=plan)
    assert "wombat_ledger" in memory.context().text


def test_bad_arguments_are_answered_with_a_next_step(call, configure):
    assert "Give the text" in call("remember", text=" ") and "shows ids" not in call("list")
    assert "show ids" in call("blame", id="ffff") and "Give ids" in call("forget")
    configure("[memory]\nenabled = 3")
    assert "memory.enabled" in call("list")


def test_every_tool_refuses_while_its_own_agent_session_is_off(memory, call, monkeypatch):
    note = memory.remember("Use tabs")
    Agent().start(), Agent("two").start()
    memory.toggle(False, "one")
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "one")
    arguments = {"query": "tabs", "path": "MEMORY.md", "text": "More tabs", "id": note.id, "matching": "tabs"}
    for tool in ("search", "get", "list", "blame", "remember", "forget", "flush", "dream"):
        assert "Memory is off (session off)" in call(tool, arguments, client="claude-code")
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "two")
    assert "Use tabs" in call("list", client="claude-code")


@pytest.mark.parametrize("named", ["one", "never used"], ids=["clear", "continue"])
def test_the_server_follows_claude_code_into_a_session_that_it_was_not_told_of(memory, call, monkeypatch, named):
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", named)
    Agent().start(), Agent().end(), Agent("two").start("clear")
    memory.toggle(False)
    assert "Memory is off" in call("list", client="claude-code")


def test_the_variable_holds_where_only_the_hooks_were_given_it(call, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("LORELOG_MEMORY", "0")
        Agent(turn_id="1").start()
    assert "LORELOG_MEMORY=0" in call("list", meta={"x-codex-turn-metadata": {"session_id": "one"}})
    assert "Nothing is remembered" in call("list", meta={"x-codex-turn-metadata": {"session_id": "two"}})


def test_what_tools_show_is_recorded_once_for_each_agent_session(memory, call):
    note, habit = memory.remember("Use tabs"), memory.remember("Answer briefly", scope="global")
    meta = {"x-codex-turn-metadata": {"session_id": "s1"}}
    for _ in range(3):
        call("search", query="tabs", meta=meta), call("get", path="global/MEMORY.md", meta=meta)
    assert sorted(each.id for each in memory.trace("s1").sessions[0].served) == sorted([note.id, habit.id])


def test_case_28_and_39_the_running_server_repairs_its_index_and_keeps_any_script(memory, cli):
    gone, _ = memory.remember("Сборка uses fabric"), memory.remember("Сборка ✅")

    async def session():
        env = dict(os.environ, PYTHONIOENCODING="cp1252")
        async with Client(StdioServerParameters(command=str(PROGRAM), args=["mcp"], env=env)) as client:
            before = await client.call_tool("memory_search", {"query": "Сборка"})
            cli("forget", gone.id, "-y")
            (memory.scope().folder / "index.sqlite").write_bytes(b"junk" * 5000)
            return text_of(before), text_of(await client.call_tool("memory_search", {"query": "Сборка"}))

    before, after = asyncio.run(session())
    assert "fabric" in before and "fabric" not in after and "Сборка ✅" in after and "rebuilt" in after
    assert not [path for path in memory.home.rglob("*") if "tmp" in path.name or path.name.endswith("-journal")]


@pytest.mark.skipif(sys.platform != "linux", reason="looks for processes in /proc")
def test_case_36_nothing_stays_running_after_100_hooks_and_a_closed_server(memory, cli, home):
    memory.remember("Use tabs")
    with subprocess.Popen([PROGRAM, "mcp"], stdin=subprocess.PIPE) as server:
        for number in range(2):
            agent = Agent(str(number), cli=cli)
            agent.start()
            for _ in range(24):
                agent.say("We always use tabs here."), agent.hook("Stop")
            agent.end()
        assert processes(home)
        server.stdin.close()
        assert server.wait(timeout=60) == 0
    wait_until(lambda: not processes(home))
    assert memory.log(type="summarized")


def test_a_note_that_is_saved_already_is_not_put_to_the_user_again(memory, call):
    note = memory.remember("Use tabs")
    reply = call("remember", text="Use tabs", user=ElicitResult(action="cancel"))
    assert f"Already saved as {note.id[:8]}" in reply and call.questions == memory.reviews() == []


def test_an_empty_id_replaces_nothing_and_a_forgotten_proposal_names_no_file(call):
    assert "waits for review" in call("remember", text="Use tabs", topic="", replaces="")
    assert "; proposed; " in call("forget", matching="tabs")


def test_the_agent_is_told_why_its_operation_was_held(memory, call):
    (line,) = memory.flush("- We use SQLite").lines
    reply = call("dream", plan=[{"op": "add", "text": "We use SQLite 3.40", "sources": [line.id]}])
    assert "held add: It has no source for “3.40”" in reply
