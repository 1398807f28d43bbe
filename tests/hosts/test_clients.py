"""The real clients, judged by what reaches the model."""

import json
import os
from itertools import pairwise
from pathlib import Path

import pytest
from hosts.clients import CLIENTS, Machine

pytestmark = pytest.mark.hosts
each_host = pytest.mark.parametrize("host", CLIENTS)

NOTE = "Release branches are named after quokkas"
DECISION = "We decided to keep invoices in the wombat_ledger table because audits need every row."


@pytest.fixture
def machine(tmp_path):
    assert os.environ.get("HOSTS_BIN"), "run these with `make test-hosts`"
    machine = Machine(tmp_path / "machine", Path(os.environ["HOSTS_BIN"]))
    machine.lorelog("install", "-y")
    machine.lorelog("remember", NOTE)
    return machine


def work(host):
    return CLIENTS[host].shell("echo working")


def last_turn(requests):
    return [request["text"] for request in requests if request["kind"] == "turn"][-1]


def stored(machine):
    return b"".join(path.read_bytes() for path in (machine.home / ".lorelog").rglob("*") if path.is_file()).decode(
        errors="replace"
    )


@each_host
def test_a_note_reaches_the_model_once_and_no_other_projects_does(machine, host, tmp_path):
    machine.lorelog("remember", "The other project deploys with numbats", cwd=tmp_path)
    first = last_turn(machine.ask(host, "Say hello", work(host)))
    assert first.count(NOTE) == 1 and "numbats" not in first
    machine.lorelog("remember", "Hotfixes skip the platypus queue")
    resumed = last_turn(machine.ask(host, "Say it again", work(host), resume=True))
    assert resumed.count(NOTE) == resumed.count("platypus queue") == 1
    assert [path.name for path in machine.project.iterdir()] == [".git"]


@each_host
def test_a_note_reaches_the_model_again_after_compaction(machine, host):
    machine.ask(host, "Say hello", work(host), answer="Hello there. " * 400)
    requests = machine.ask(host, "Go on", *[work(host)] * 3, resume=True, full=True)
    assert "compaction" in [request["kind"] for request in requests]
    assert "earlier turns were small talk" in last_turn(requests) and NOTE in last_turn(requests)
    id = json.loads(machine.lorelog("search", "quokkas", "--json"))[0]["id"]
    (visit,) = json.loads(machine.lorelog("trace", id, "--json"))["sessions"]
    assert visit["host"] == host and len(visit["served"]) >= 2


@pytest.mark.parametrize(("told", "asked"), list(pairwise([*CLIENTS, "claude"])))
def test_a_conversation_held_in_one_is_recalled_in_another(machine, told, asked):
    machine.ask(told, DECISION)
    assert "wombat_ledger" in last_turn(machine.ask(asked, "Which table do we keep invoices in?", work(asked)))


@each_host
def test_writes_name_the_host_and_agent_session_by_tool_and_by_shell(machine, host):
    client = CLIENTS[host]
    calls = (
        client.shell("lorelog remember 'Linting uses the echidna preset'"),
        client.tool("memory_remember", {"text": "Docs are built with kookaburra"}),
    )
    assert "waits for review" in last_turn(machine.ask(host, "Note two things", work(host), *calls))
    session = json.loads(machine.lorelog("inspect", "--json"))["last_hook"]["session"]
    actors = [event["actor"] for event in json.loads(machine.lorelog("log", "--actor", "model", "--json"))]
    assert {(actor["via"], actor["host"], actor["session"]) for actor in actors} == {
        ("cli", host, session),
        ("mcp", host, session),
    }
    assert all(actor.get("model") for actor in actors), actors


@each_host
def test_the_variable_keeps_memory_off_for_hooks_and_tools_and_later_capture(machine, host):
    search = CLIENTS[host].tool("memory_search", {"query": "release branches"})
    requests = machine.ask(host, DECISION, work(host), search, env={"LORELOG_MEMORY": "0"})
    assert "Memory is off" in last_turn(requests) and not any("quokkas" in request["text"] for request in requests)
    assert "quokkas" in last_turn(machine.ask(host, "We decided to use dingo for builds.", search, resume=True))
    assert "wombat" not in stored(machine) and "dingo" in stored(machine)


@each_host
def test_turns_between_session_off_and_on_are_never_served_or_captured(machine, host):
    client = CLIENTS[host]
    machine.ask(host, "Go off the record", client.shell("lorelog session off"), answer="Hello there. " * 400)
    machine.lorelog("remember", "Invoices are numbered by the platypus service")
    search = client.tool("memory_search", {"query": "invoices"})
    turn = last_turn(machine.ask(host, DECISION, search, resume=True))
    assert "Memory is off (session off)" in turn and "platypus" not in turn
    machine.ask(host, "Back on", client.shell("lorelog session on"), work(host), resume=True, full=True)
    machine.ask(host, "We decided to use dingo for builds.", resume=True)
    assert "wombat" not in stored(machine) and "dingo" in stored(machine)
