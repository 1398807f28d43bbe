import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from agents import ON, Agent, answer, processes, switched_on, wait_until  # noqa: F401
from conftest import PROGRAM

from lorelog import Memory, MemoryOff, NotFound, sessions
from lorelog.cli.hosts import payloads

RECORDED = Path(__file__).parents[2] / "fixtures/hooks"
LEDGER = "We decided to keep invoices in the wombat_ledger table because audits need every row."
BUILDS = "We decided to use dingo for builds because it caches well."
DEPLOYS = "We decided to deploy with numbat because rollbacks are quick."
linux = pytest.mark.skipif(sys.platform != "linux", reason="looks for processes in /proc")


@pytest.fixture
def memory(project):
    """On the real clock, which hooks go by."""
    with Memory.open(project) as memory:
        yield memory


def remembered(memory):
    return "\n".join(item.text for item in memory.list())


def model(script):
    return f"[memory.model]\nprovider = 'command'\ncommand = {json.dumps([sys.executable, '-c', script])}\n"


@pytest.mark.parametrize(
    ("host", "first", "after_compaction"),
    [
        ("claude", "SessionStart", "SessionStart"),
        ("codex", "SessionStart", "SessionStart"),
        ("grok", "PostToolUse", "PostToolUse"),
        ("gemini", "BeforeAgent", None),  # its compaction shows only in the transcript
    ],
)
def test_recorded_payloads_are_told_apart_and_answered_where_the_host_listens(
    memory, project, host, first, after_compaction
):
    memory.remember("Release branches are named after quokkas")
    answered = {}
    for line in (RECORDED / f"{host}.jsonl").read_text().splitlines():
        payload = json.dumps(json.loads(line) | {"cwd": str(project)}).encode()
        if call := payloads.parse(payload, {}):
            assert call.host == host
            if "quokkas" in answer(payload):
                answered.setdefault(call.session, []).append(call.event)
    assert {events[0] for events in answered.values()} == {first}
    assert {event for events in answered.values() for event in events[1:]} <= {after_compaction}
    assert memory.inspect().last_failure is None


def test_context_prints_exactly_what_the_hook_gives(memory, cli):
    memory.remember("Use tabs")
    memory.flush("- The kestrel service needs a warm cache")
    assert Agent(cli=cli).start() + "\n" == cli("context").stdout
    assert Agent("two").say("why is kestrel slow?") + "\n" == cli("context", "why is kestrel slow?").stdout


def test_context_can_show_the_global_scope_alone(memory, cli):
    memory.remember("Use tabs"), memory.remember("Answer briefly", scope="global")
    block = cli("context", "--global").stdout
    assert "briefly" in block and "tabs" not in block


def test_nothing_is_served_twice_until_it_is_corrected_or_compacted_away(memory):
    note = memory.remember("CI uses Node 18")
    memory.flush("- The kestrel service needs a warm cache\n- The heron queue drops duplicates")
    agent = Agent()
    assert "kestrel" not in agent.start()
    assert "kestrel" in (block := agent.say("why is the kestrel service slow?")) and "Node" not in block
    assert agent.say("is the kestrel service still slow?") == agent.say("which Node does CI use?") == ""
    memory.remember("CI uses Node 22", replaces=note.id)
    assert "Node 22" in agent.say("which Node does CI use?")
    assert "heron" in agent.say("and the heron queue?")
    assert agent.hook("PreCompact", trigger="auto") == ""
    assert "Node 22" in (block := agent.start("compact")) and "heron" in block


def test_a_resumed_session_is_given_only_the_notes_saved_meanwhile(memory):
    memory.remember("Use tabs")
    agent = Agent()
    agent.start(), agent.end()
    assert agent.start("resume") == ""
    memory.remember("Never force-push")
    assert "force-push" in (block := agent.start("resume")) and "tabs" not in block


def test_an_agent_session_has_a_budget(memory, configure):
    configure(ON + "[memory.initial_injection]\nsession_max_chars = 1500")
    birds = ["heron", "ibis", "egret", "stork", "crane", "plover", "avocet", "curlew"]
    memory.flush("\n".join(f"- Restart {bird} after {n} failures" for n, bird in enumerate(birds)))
    agent = Agent()
    blocks = [agent.say(bird) for bird in birds]
    assert "heron" in blocks[0] and blocks[-1] == "" and sum(map(len, blocks)) <= 1500


def test_what_was_served_is_recorded_by_id(memory):
    note, habit = memory.remember("Use tabs"), memory.remember("Answer briefly", scope="global")
    Agent().start()
    (visit,) = memory.trace("one").sessions
    assert visit.host == "claude" and {each.id for each in visit.served} == {note.id, habit.id}


def test_grok_is_given_its_hits_with_the_next_tool_result_and_only_its_projects(memory, tmp_path):
    memory.flush("- The kestrel service needs a warm cache")
    grok = Agent(hookEventName="any")
    assert grok.start("new") == grok.say("why is kestrel slow?") == ""
    assert grok.hook("PostToolUse", cwd=str(tmp_path / "user"), session_id="other") == ""
    assert grok.hook("PostToolUse", subagentType="explore") == ""
    assert "warm cache" in grok.hook("PostToolUse") and grok.hook("PostToolUse") == ""
    grok.hook("PostCompact")
    assert "warm cache" in grok.hook("PostToolUse")


def test_an_agent_that_steps_into_a_subfolder_keeps_its_project(memory, project):
    memory.flush("- The kestrel service needs a warm cache")
    (agent := Agent()).start()
    (project / "src").mkdir()
    agent.folder = project / "src"
    assert "warm cache" in agent.say("why is kestrel slow?")
    agent.say(LEDGER), agent.end()
    assert "wombat" in remembered(memory)


def test_compaction_flushes_and_the_end_summarizes_once(memory):
    agent = Agent()
    agent.start(), agent.say(LEDGER), agent.hook("PreCompact", trigger="auto")
    assert [event.type for event in memory.log()] == ["flushed"]
    agent.say(BUILDS), agent.say(DEPLOYS), agent.end(), agent.end()
    assert [event.type for event in memory.log()] == ["summarized", "flushed", "flushed"]
    assert "wombat_ledger" in Agent("two").say("Which table do we keep invoices in?")


def test_a_session_that_never_ended_is_captured_at_the_next_start(memory):
    killed = Agent()
    killed.start(), killed.say(LEDGER), killed.hook("Stop"), killed.say(BUILDS), killed.say(DEPLOYS)
    assert "wombat" in remembered(memory) and "dingo" not in remembered(memory)
    Agent("two").start()
    assert "dingo" in remembered(memory) and memory.log(type="summarized")


def test_the_dream_gates_are_checked_at_the_start_and_then_by_the_interval(memory, configure):
    gates = ON + "[memory.dream]\nmin_hours = 0\nmin_sessions = 1\n"
    configure(gates)
    memory.flush(f"- {LEDGER}", session="earlier")
    (agent := Agent()).start()
    assert len(memory.log(type="dreamed")) == 1
    memory.flush(f"- {BUILDS}", session="later")
    agent.hook("Stop")
    assert len(memory.log(type="dreamed")) == 1
    configure(gates + "check_interval_secs = 0.001")
    agent.hook("Stop")
    assert len(memory.log(type="dreamed")) == 2


def test_the_worker_syncs_only_when_asked_to(memory, configure, git, tmp_path):
    git("init", "--bare", remote := tmp_path / "remote.git")
    memory.remember("Use tabs", scope="global")
    for auto in ("false", "true"):
        configure(f"{ON}[memory.sync]\nremote = '{remote}'\nauto = {auto}")
        Agent().end()
        assert bool(git("for-each-ref", cwd=remote)) == (auto == "true")


@pytest.mark.parametrize("at", [None, "2001-01-01T00:00:00Z"], ids=["right clock", "wrong clock"])
def test_turns_while_off_are_not_served_and_never_captured(memory, home, at):
    memory.remember("Use tabs")
    agent = Agent()
    agent.start(), agent.say(BUILDS, at)
    memory.toggle(False)
    assert agent.say(LEDGER, at) == agent.start("compact") == "" and "tabs" in Agent("two").start()
    memory.toggle(True, "on")
    assert "tabs" in agent.say(DEPLOYS, at)
    agent.end(), memory.flush(transcript=agent.transcript), memory.rebuild()
    assert "dingo" in remembered(memory) and "numbat" in remembered(memory)
    assert not any(b"wombat" in path.read_bytes() for path in home.rglob("*") if path.is_file())
    assert (home / "config.toml").read_text() == ON


@pytest.mark.parametrize("variable", ["LORELOG_MEMORY", "GROK_MEMORY"])
def test_turns_under_the_variable_stay_uncaptured_after_a_resume_without_it(memory, monkeypatch, variable):
    memory.remember("Use tabs")
    agent = Agent()
    with monkeypatch.context() as patch:
        patch.setenv(variable, "0")
        assert agent.start() == agent.say(LEDGER) == ""
    with pytest.raises(MemoryOff):
        memory.toggle(True)
    agent.start("resume"), agent.say(BUILDS), agent.end()
    assert "dingo" in remembered(memory) and "wombat" not in remembered(memory)


def test_by_default_hooks_leave_no_trace_and_that_past_is_never_captured(memory, home, configure):
    (home / "config.toml").unlink(), home.rmdir()
    agent = Agent()
    agent.start(), agent.say(LEDGER), agent.end()
    assert not home.exists()
    configure(ON)
    agent.start("resume"), agent.say(BUILDS), agent.end()
    assert "dingo" in remembered(memory) and "wombat" not in remembered(memory)


@pytest.mark.parametrize(
    ("variable", "toggle", "config", "managed", "enabled", "rule"),
    [
        ("0", True, "true", "true", False, 1),
        (None, True, "false", None, True, 2),
        ("1", False, "true", None, False, 2),
        ("1", None, "false", "true", False, 3),
        (" On", None, None, None, True, 4),
        (None, None, "true", "false", True, 4),
        (None, None, None, "true", True, 4),
        ("maybe", None, None, None, False, 5),
    ],
)
def test_the_first_rule_that_applies_decides(
    memory, configure, monkeypatch, tmp_path, variable, toggle, config, managed, enabled, rule
):
    memory.remember("Use tabs")
    configure(f"[memory]\nenabled = {config}" if config else "")
    (tmp_path / "managed").write_text(f"[memory]\nenabled = {managed}" if managed else "")
    if toggle is not None:
        memory.toggle(toggle, "one")
    if variable:
        monkeypatch.setenv("LORELOG_MEMORY", variable)
    assert ("tabs" in Agent().start()) == enabled
    assert ((found := memory.inspect()).enabled, found.rule) == (enabled, rule)


def test_session_off_finds_the_agent_whose_shell_it_runs_in(memory, cli):
    with pytest.raises(NotFound):
        memory.toggle(False)
    Agent(model="opus").start(), Agent("two").start()
    shell = {"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": "one"}
    cli("remember", "Use tabs", env=shell), cli("session", "off", env=shell)
    actor = memory.log()[0].actor
    assert (actor.kind, actor.via, actor.host, actor.model, actor.session) == ("model", "cli", "claude", "opus", "one")
    assert not memory.decision("one").enabled and memory.decision("two").enabled


def test_the_model_is_read_from_the_transcript_where_hooks_do_not_name_it():
    (gemini := Agent()).hook("BeforeAgent", prompt="hello")
    gemini.transcript.write_text('{"type":"gemini","model":"gemini-2.5-flash"}\n')
    actor = sessions.calling_agent(os.environ | {"GEMINI_CLI": "1"})
    assert (actor.host, actor.model, actor.session) == ("gemini", "gemini-2.5-flash", "one")


def test_a_failed_flush_shows_in_inspect_and_is_tried_again(memory, configure):
    configure(ON + model("raise SystemExit(3)"))
    agent = Agent()
    agent.start(), agent.say(LEDGER), agent.end()
    assert any("flush failed" in each.problem for each in memory.inspect().problems)
    configure(ON)
    Agent("two").start()
    assert "wombat" in remembered(memory)


@linux
def test_case_24_a_model_that_calls_our_hook_is_called_once(memory, configure, cli, home, tmp_path):
    agent, nested, calls = Agent(cli=cli), Agent("nested"), tmp_path / "calls"
    nested.transcript = agent.transcript
    script = f"""import subprocess
print(file=open({str(calls)!r}, "a"))
subprocess.run([{str(PROGRAM)!r}, "hook"], input={nested.payload("SessionEnd")!r})
print("NO_REPLY")"""
    configure(ON + model(script))
    agent.say(LEDGER), agent.end()
    wait_until(lambda: not processes(home))
    assert calls.read_text() == "\n" and sessions.load(home, "nested") is None


@pytest.mark.parametrize(
    "stdin", ["", "{not json", "[]", '{"hook_event_name": 1}', b"\xff\xfe", "[" * 100_000], ids=len
)
def test_case_35_bad_input_exits_0_in_silence_and_shows_in_inspect(memory, cli, stdin):
    done = cli("hook", "--no-such-option", stdin=stdin)
    assert done.stdout == done.stderr == "" and "not a host's JSON" in memory.inspect().last_failure.problem


@linux
def test_case_35_a_held_lock_never_holds_up_the_host(memory, cli, home):
    memory.remember("Use tabs")
    agent = Agent(cli=cli)
    with memory.scope().lock():
        assert "tabs" in agent.start()
        with open(memory.scope().folder / "MEMORY.md", "a") as file:
            file.write("- The kestrel service needs a warm cache\n")
        assert agent.say("kestrel") == agent.end() == ""
    assert "holds" in memory.inspect().last_failure.problem
    wait_until(lambda: not processes(home))
    assert "warm cache" in agent.say("kestrel")


def test_case_35_an_unwritable_store_or_a_wrong_setting_shows_in_inspect(cli, configure, tmp_path):
    (tmp_path / "blocked/sessions.db").mkdir(parents=True), (tmp_path / "blocked/last-failure.json").mkdir()
    env = {"LORELOG_HOME": str(tmp_path / "blocked"), "LORELOG_MEMORY": "1"}
    assert cli("hook", stdin=Agent().payload("SessionStart"), env=env).stdout == ""
    assert "sessions.db" in cli.json("inspect", env=env)["last_failure"]["problem"]
    configure("[memory]\nenabled = 'yes'")
    assert Agent(cli=cli).start() == "" and "memory.enabled" in cli("inspect", exits=1).stderr


@linux
@pytest.mark.parametrize("part", [".", "projects"])
def test_a_read_only_store_still_serves_unless_the_session_is_off(memory, home, part):
    powerless = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []

    def hook(session, event, **fields):
        payload = Agent(session).payload(event, **fields)
        return subprocess.run([*powerless, PROGRAM, "hook"], input=payload, capture_output=True).stdout.decode()

    memory.remember("Use tabs")
    memory.flush("- The kestrel service needs a warm cache")
    memory.toggle(False, "two")
    subprocess.run(["chmod", "-R", "a-w", home / part], check=True)
    started, asked = hook("one", "SessionStart"), hook("one", "UserPromptSubmit", prompt="why is kestrel slow?")
    while_off = hook("two", "SessionStart")
    wait_until(lambda: not processes(home))
    subprocess.run(["chmod", "-R", "u+w", home], check=True)
    assert "Use tabs" in started and "warm cache" in asked and "Use tabs" not in asked and while_off == ""
    assert "permissions" in memory.inspect().last_failure.fix


def test_case_35_a_host_that_never_closes_stdin_is_not_waited_for(memory):
    with subprocess.Popen([PROGRAM, "hook"], stdin=subprocess.PIPE) as process:
        assert process.wait(timeout=60) == 0
    assert "out of time" in memory.inspect().last_failure.problem


def test_case_35_no_argument_is_a_usage_error(cli):
    assert cli("-C", ".", "hook", "--no-such-option", "word").stderr == ""


def test_damaged_session_state_costs_one_hook(memory, home, cli):
    memory.remember("Use tabs")
    (home / "sessions.db").write_bytes(b"junk" * 2000)
    Agent(cli=cli).say("hello")
    assert "tabs" in Agent().say("hello")


def test_a_prompt_cut_inside_an_emoji_is_still_answered(memory):
    memory.flush("- The kestrel service needs a warm cache")
    assert "warm cache" in answer(Agent().payload("UserPromptSubmit", prompt="kestrel ?").replace(b"?", rb"\ud83d"))


def test_case_39_any_script_passes_through_the_hook_whatever_the_code_page(memory, cli):
    memory.flush("- Сборка ✅ идёт через make")
    payload = Agent().payload("UserPromptSubmit", prompt="Сборка")
    printed = cli("hook", stdin=payload, env={"PYTHONIOENCODING": "cp1252", "LC_ALL": "C"}).stdout
    assert "Сборка ✅" in json.loads(printed)["hookSpecificOutput"]["additionalContext"]


@linux
def test_the_worker_imports_nothing_from_the_project(memory, cli, project, home):
    (project / "msgspec.py").write_text("raise SystemExit")
    agent = Agent(cli=cli)
    agent.say(LEDGER), agent.end()
    wait_until(lambda: not processes(home))
    assert "wombat" in remembered(memory)


def test_a_hook_imports_nothing_heavy(memory):
    memory.remember("Use tabs")
    env = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    payload = Agent().payload("UserPromptSubmit", prompt="tabs")
    done = subprocess.run([PROGRAM, "hook"], input=payload, env=env, capture_output=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.decode().splitlines()}
    assert "lorelog.recall" in imported and b"Use tabs" in done.stdout
    assert not imported & {"typer", "mcp", "structlog", "duckdb", "numpy", "subprocess", "inspect", "lorelog.memory"}
