"""The providers, against a loopback server and real programs."""

import json
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from lorelog import ModelError
from lorelog.models import NESTED, http
from lorelog.models.consultation import consult

COMPLETION = {
    "model": "tiny-1",
    "choices": [{"message": {"content": "hello"}}],
    "usage": {"prompt_tokens": 11, "completion_tokens": 2},
}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.requests.append((self.path, self.headers, self.rfile.read(int(self.headers["Content-Length"]))))
        status, body, headers = self.server.replies.pop(0)
        if status is None:
            self.rfile.read()  # until the client gives up
            return
        self.send_response(status)
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *args):
        pass


@pytest.fixture
def server(configure, monkeypatch):
    monkeypatch.setattr(http, "PAUSES", (0.01, 0.01))
    monkeypatch.setenv("MODEL_KEY", "made-up-key")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.replies = [], []
        configure(f"""[memory.model]
            provider = "openai"
            base_url = "http://127.0.0.1:{server.server_port}/v1/"
            model = "tiny"
            api_key_env = "MODEL_KEY"
            timeout_secs = 1""")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def program(memory, configure):
    def ask(code, timeout=30):
        command = json.dumps([sys.executable, "-Sc", code])
        configure(f'[memory.model]\nprovider = "command"\ncommand = {command}\ntimeout_secs = {timeout}')
        return consult(memory).ask("héllo").text.strip()

    return ask


def test_there_is_no_model_by_default_nor_under_our_own(memory, server, configure, monkeypatch):
    with monkeypatch.context() as nested:
        nested.setenv(NESTED, "1")
        assert consult(memory) is None
    configure("")
    assert consult(memory) is None


def test_a_server_gets_the_key_and_a_masked_prompt_and_is_tried_again_when_busy(memory, server):
    server.replies += (429, {}, {}), (503, {}, {}), (200, COMPLETION, {})
    model = consult(memory)
    assert model.ask("password=hunter2").text == "hello"
    path, headers, body = server.requests[-1]
    assert (path, headers["Authorization"]) == ("/v1/chat/completions", "Bearer made-up-key")
    assert json.loads(body) == {
        "model": "tiny",
        "messages": [{"role": "user", "content": "password=[masked:password]"}],
    }
    assert (model.name, model.counts) == ("tiny-1", {"calls": 1, "tokens_in": 11, "tokens_out": 2})


@pytest.mark.parametrize(
    ("reply", "tries", "problem"),
    [
        ((500, {}, {}), 3, "answered 500"),
        ((429, {}, {"Retry-After": "600"}), 1, "answered 429"),
        ((401, "bad key made-up-key", {}), 1, r"bad key \[masked:api-key\]"),
        ((307, {}, {"Location": "/elsewhere"}), 1, "Redirects are not followed"),
        ((200, {"choices": []}, {}), 1, "no chat completion"),
        ((None, {}, {}), 1, "did not answer in 1 s"),
    ],
)
def test_a_failing_server_is_named_after_a_bounded_number_of_tries(memory, server, reply, tries, problem):
    server.replies += [reply] * 5
    with pytest.raises(ModelError, match=problem):
        consult(memory).ask("hi")
    assert len(server.requests) == tries


def test_a_prompt_over_the_cap_is_not_sent(memory, server):
    with pytest.raises(ModelError, match="max_prompt_chars"):
        consult(memory).ask("x" * 48_001)
    assert server.requests == []


def test_an_answer_that_was_cut_off_says_so(memory, server):
    choice = {"message": {"content": "- whole\n- Deploy on Fridays only if"}, "finish_reason": "length"}
    server.replies.append((200, {"choices": [choice]}, {}))
    answer = consult(memory).ask("hi")
    assert (answer.text, answer.cut) == (choice["message"]["content"], True)


def test_a_program_gets_the_prompt_and_the_guard(program):
    assert program(f"import os; print(input(), os.environ['{NESTED}'])") == "héllo 1"


def test_a_program_that_fails_is_quoted(program):
    with pytest.raises(ModelError, match="status 1: no credit"):
        program("raise SystemExit('no credit')")


@pytest.mark.skipif(sys.platform == "win32", reason="needs fork")
def test_a_program_that_hangs_is_ended_with_its_children(program, project):
    with pytest.raises(ModelError, match="did not answer"):
        program("import os, time; os.fork(); time.sleep(0.6); open('survivor', 'w')", timeout=0.2)
    time.sleep(0.7)
    assert not (project / "survivor").exists()
