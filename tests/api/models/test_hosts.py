"""Each real client as the model of a flush, against the mock model."""

import json
import os
from pathlib import Path

import pytest
from hosts.clients import CLIENTS, Machine

pytestmark = pytest.mark.hosts

SAID = "Every wombat_ledger page needs a title."
ANSWER = "A title"  # what the mock says to a request that offers it no tools


@pytest.mark.parametrize("host", CLIENTS)
def test_a_host_answers_a_flush_and_its_session_is_not_captured(host, tmp_path, monkeypatch):
    machine = Machine(tmp_path / "machine", Path(os.environ["HOSTS_BIN"]))
    machine.lorelog("install", "-y")
    model = 'model = "gemini-2.5-flash"' if host == "gemini" else ""
    settings = f'[memory]\nenabled = true\n[memory.model]\nprovider = "{host}"\n{model}'
    (machine.home / ".lorelog/config.toml").write_text(settings)
    (chat := tmp_path / "chat.jsonl").write_text(json.dumps({"role": "user", "content": SAID}))
    monkeypatch.setitem(CLIENTS, host, CLIENTS[host]._replace(command="lorelog flush", prompt_flag="--transcript"))

    requests = machine.ask(host, str(chat))

    assert any("wombat_ledger" in request["text"] for request in requests)
    assert [item["text"] for item in json.loads(machine.lorelog("list", "--json"))] == [ANSWER]
    assert [event["actor"]["kind"] for event in json.loads(machine.lorelog("log", "--json"))] == ["model"]
