"""Search by meaning, against a scripted embeddings server and, with the marker, a real model."""

import json
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest

IDEAS = [("ship", "deploy"), ("money", "cents"), ("lunch", "noon")]


class Embeddings(BaseHTTPRequestHandler):
    """Each idea is an axis. The model `turned` has them in another order, and `broken` fails."""

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.texts += request["input"]
        self.server.meanwhile(request["input"])
        ideas = IDEAS[::-1] if request["model"] == "turned" else IDEAS
        rows = [[float(any(word in text.lower() for word in idea)) for idea in ideas] for text in request["input"]]
        reply = {"data": [{"index": n, "embedding": row} for n, row in enumerate(rows)][::-1]}
        self.send_response(400 if request["model"] == "broken" else 200)
        self.end_headers()
        self.wfile.write(json.dumps({"data": []} if request["model"] == "empty" else reply).encode())

    def log_message(self, *args):
        pass


@pytest.fixture
def server(memory, configure):
    with HTTPServer(("127.0.0.1", 0), Embeddings) as server:
        url = f"http://127.0.0.1:{server.server_port}/v1"
        server.texts, server.meanwhile = [], lambda texts: None
        server.use = lambda model: configure(f"[memory.embedding]\nmodel = '{model}'\nbase_url = '{url}'")
        server.use("plain")
        for text in ("Deploy with helm", "Prices are in cents", "We meet at noon"):
            memory.remember(text)
        Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def texts(hits):
    return [hit.text for hit in hits]


def test_an_item_is_found_by_meaning_and_embedded_once(memory, server):
    assert texts(memory.search("how to ship")) == ["Deploy with helm"]
    server.texts.clear()
    memory.rebuild()
    memory.remember("Lunch is free")
    assert texts(memory.search("money")) == ["Prices are in cents"]
    assert server.texts == ["money", "Lunch is free"]


@pytest.mark.parametrize("failing", ["broken", "empty"])
def test_case_29_models_are_never_mixed_and_a_failing_one_leaves_text_search(memory, server, notices, failing):
    assert texts(memory.search("ship")) == ["Deploy with helm"]
    server.use("turned")
    assert texts(memory.search("ship")) == ["Deploy with helm"] and not notices
    server.use(failing)
    assert texts(memory.search("helm")) == ["Deploy with helm"]
    assert len(notices) == 1 and "by words alone" in notices[0]


def test_a_forgotten_item_is_not_found_by_meaning_except_in_the_past(memory, server, clock):
    [hit] = memory.search("ship")
    clock.advance(days=2)
    memory.forget(hit.id)
    assert not memory.search("ship")
    assert texts(memory.search("ship", at="1d")) == ["Deploy with helm"]


def test_purge_erases_vectors_even_one_that_is_being_made(memory, server, home):
    memory.purge(memory.search("ship")[0].id)
    assert not [*home.rglob("vectors*")]
    note = memory.remember("Ship on Mondays")
    server.meanwhile = lambda texts: note.text in texts and memory.purge(note.id)
    assert not memory.search("deploy")
    assert [path.read_bytes().count(b"plain") for path in home.rglob("vectors*")] == []


def test_a_damaged_cache_is_made_again(memory, server, home, notices):
    memory.search("ship")
    next(home.rglob("vectors*")).write_bytes(b"junk" * 999)
    memory.remember("Lunch is free")
    assert texts(memory.search("ship")) == ["Deploy with helm"] and not notices


def test_injection_never_waits_for_a_model_and_a_secret_is_never_sent(memory, server):
    assert texts(memory.context("deploy with helm").hits) == ["Deploy with helm"] and not server.texts
    memory.search(secret := "ghp_" + "a1B2c3" * 6)
    assert server.texts and secret not in "".join(server.texts)


def test_a_missing_extra_or_model_is_named(memory, server, configure, notices, monkeypatch, tmp_path):
    configure(f"[memory.embedding]\nprovider = 'local'\nmodel = '{tmp_path}'")
    assert memory.search("helm") and "model.onnx" in notices[0]
    for name in ("tokenizer.json", "model.onnx"):
        (tmp_path / name).write_text("junk")
    assert memory.search("helm") and "Cannot load" in notices[1]
    monkeypatch.setitem(sys.modules, "lorelog.semantic.vectors", None)
    assert memory.search("helm") and "lorelog[semantic]" in notices[2]


@pytest.mark.model
def test_a_model_from_the_hub_finds_a_paraphrase(cli, configure):
    configure("[memory.embedding]\nprovider = 'local'\nmodel = 'Xenova/all-MiniLM-L6-v2'")
    for text in ("Prices are stored as integer cents", "Releases go out through helm", "Indent with tabs"):
        cli("remember", text)
    assert cli.json("search", "how do we represent money?")[0]["text"] == "Prices are stored as integer cents"
