"""The report in headless Chromium, driven over its debugging pipe."""

import json
import os
import shutil
import subprocess

import pytest

from lorelog import Actor
from lorelog.engine.events import REVIEW, Content, Facts
from lorelog.engine.items import put
from lorelog.store.spool import note_served

pytestmark = pytest.mark.page

FLAGS = "--headless --disable-background-networking --no-proxy-server --remote-debugging-pipe"
FLAGS += " --no-sandbox" * (os.geteuid() == 0)  # root cannot start it otherwise
SHOWN = "[...document.querySelectorAll('.entry')].filter((entry) => entry.checkVisibility())"


class Tab:
    def __init__(self, process):
        self.process, self.events, self.session, self.unread = process, [], {}, b""
        target = self.send("Target.createTarget", url="about:blank")
        self.session = self.send("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Network", "Runtime", "Log"):
            self.send(f"{domain}.enable")

    def send(self, method, **params):
        request = {"id": 1, "method": method, "params": params, **self.session}
        os.write(self.process.stdin.fileno(), json.dumps(request).encode() + b"\0")
        return self.until(lambda message: "id" in message)["result"]

    def until(self, wanted):
        while True:
            while b"\0" not in self.unread:
                self.unread += os.read(self.process.stdout.fileno(), 1 << 16) or pytest.fail("Chromium has ended")
            data, _, self.unread = self.unread.partition(b"\0")
            if wanted(message := json.loads(data)):
                return message
            self.events.append(message)

    def open(self, path):
        self.send("Page.navigate", url=path.as_uri())
        self.until(lambda message: message.get("method") == "Page.loadEventFired")

    def value(self, expression):
        return self.send("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)[
            "result"
        ].get("value")

    def type(self, text):
        self.value("document.getElementById('filter').select(); document.execCommand('delete')")
        self.send("Input.insertText", text=text)

    def told(self, *methods):
        return [event["params"] for event in self.events if event.get("method") in methods]


@pytest.fixture
def show(memory, tmp_path):
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    assert program, "These tests need Chromium"
    offline = "--host-resolver-rules=MAP * ~NOTFOUND"
    # Chromium wants its pipe on descriptors 3 and 4.
    command = ["sh", "-c", 'exec "$@" 3<&0 4>&1 >/dev/null', "sh", program, *FLAGS.split(), offline]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([*command, f"--user-data-dir={tmp_path}/profile"], **pipes) as process:

        def show():
            memory.audit(html=tmp_path / "page.html")
            (tab := Tab(process)).open(tmp_path / "page.html")
            return tab

        yield show
        process.terminate()


def test_notes_stay_text_and_the_page_makes_no_request(show, memory, tmp_path):
    hostile = '</p><script>document.title="run"</script><img src="a.png"> {{ 7*7 }} [bold]&amp; \x1b[31m\u202e'
    with memory.scope().write(agent := Actor("model", "mcp", hostile, hostile, hostile)) as writer:
        note = writer.new(hostile, topic=hostile)
        held = writer.new(hostile, page=REVIEW, reason=hostile, sources=(note.id,))
        facts = Facts(outcome="refused", counts={"tokens_in": 1})
        writer.append("dreamed", [put(note), put(held)], facts=facts, detail=Content(reason=hostile))
    note_served(memory.scope(), agent, [note.id])
    tab = show()
    spelled = hostile.replace("\x1b", r"\x1b").replace("\u202e", r"\u202e")
    for section in ("held", "unconfirmed", "dreams", "sessions", "failures"):
        assert spelled in tab.value(f"document.querySelector('#{section} .text').innerText")
    assert tab.value("[document.title, document.scripts.length, document.images.length]") == [
        "Memory audit: project",
        1,
        0,
    ]
    assert [sent["request"]["url"] for sent in tab.told("Network.requestWillBeSent")] == [
        (tmp_path / "page.html").as_uri()
    ]
    assert tab.told("Runtime.exceptionThrown", "Log.entryAdded") == []


def test_the_filter_keeps_the_entries_that_hold_every_word(show, story):
    tab = show()
    everything = tab.value(f"{SHOWN}.length")
    tab.type("PÖRT staging")
    assert tab.value(f"{SHOWN}.map((entry) => [entry.closest('section').id, entry.open])") == [
        ["dreams", True],
        ["sessions", True],
    ]
    tab.type(story.secret[:8])
    assert tab.value(f"{SHOWN}.map((entry) => entry.closest('section').id)") == ["unserved"]
    tab.type("lorelog .*")
    assert "Nothing on this page holds that text" in tab.value("document.body.innerText")
    tab.type("")
    assert tab.value(f"{SHOWN}.length") == everything


def test_the_theme_follows_the_system_until_the_button_is_pressed(show, story):
    tab, colours = show(), []
    for scheme in ("light", "dark"):
        tab.send("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])
        colours.append(tab.value("getComputedStyle(document.body).backgroundColor"))
    assert colours == ["rgb(246, 246, 243)", "rgb(17, 19, 24)"]
    tab.value("document.getElementById('theme').click()")
    assert tab.value("getComputedStyle(document.body).backgroundColor") == colours[0]


def test_a_click_copies_a_command(show, story):
    tab = show()
    tab.send("Emulation.setFocusEmulationEnabled", enabled=True)
    tab.send("Browser.grantPermissions", permissions=["clipboardReadWrite", "clipboardSanitizedWrite"])
    tab.value("document.querySelector('#dreams .command').click()")
    assert tab.value("navigator.clipboard.readText()") == f"lorelog show {story.dream[:8]}"


def test_nothing_is_wider_than_a_phone_or_a_desktop(show, story, memory):
    memory.acting_as(Actor("model", "mcp", "h" * 200, "m" * 200, "s" * 200)).remember("x" * 900)
    tab = show()
    for width in (360, 768, 1280):
        tab.send("Emulation.setDeviceMetricsOverride", width=width, height=800, deviceScaleFactor=1, mobile=False)
        assert tab.value("document.documentElement.scrollWidth") <= width
