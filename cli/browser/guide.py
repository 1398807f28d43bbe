"""What the browser says for itself: its keys, and what to do where there is nothing to show."""

from lorelog.cli.browser import prose
from lorelog.cli.browser.panes import Document, short_document
from lorelog.cli.browser.prose import Paragraph, text

_KEYS = {
    "Everywhere": {
        "↑ ↓  j k": "move; PgUp and PgDn by ten, Home and End to the ends",
        "Enter": "open a file, or step into the preview to scroll it",
        "/": "filter names and contents; Enter keeps it, Esc clears it",
        "Tab  1 2 3": "Memory, History, Review",
        "u": "undo",
        "t": "switch memory on or off for the running agent session",
        "Ctrl+F": "give the preview the whole screen",
        "Esc  q": "step back, or quit",
    },
    "Memory": {
        "← →  Space": "close or open a file",
        "e": "edit a note here, or a whole file in $EDITOR",
        "x x": "delete a note, a journal line or a whole journal",
        "b": "blame: who wrote it, from what, and who was given it",
        "y": "copy the file's path",
        "a": "confirm a note marked ◆, which a model wrote",
    },
    "History": {
        "v": "show the event's diff, or the whole memory of that moment",
        "m": "only what models wrote",
        "r r": "revert the event",
        "y": "copy its id",
    },
    "Review": {"a": "accept", "e": "edit, then accept", "x x": "reject"},
}


def _note(title: str, markdown: str) -> Document:
    return short_document(title, title, list(prose.rendered(markdown)))


def keys() -> Document:
    found: list[Paragraph] = []
    for name, table in _KEYS.items():
        found += prose.heading(name)
        found += [Paragraph(text(does), text(f"{key:<12}", f"bold {prose.CODE}")) for key, does in table.items()]
    return short_document("keys", "Keys", found)


BEGIN = _note(
    "Welcome",
    """**Nothing is remembered here yet.** To begin:

- `lorelog install` connects your coding agents, which then remember as they work
- `lorelog remember "Run the tests with make check"` saves a note
- `lorelog import --from claude` brings in what an agent already knows
- `lorelog demo` shows a filled store, and leaves yours alone

This window follows along as notes arrive.""",
)


def no_notes(scope: str) -> Document:
    if scope == "global":
        advice = '`lorelog remember --global "..."` saves one for every project.'
        return _note("Global › MEMORY.md", f"No notes yet. {advice}")
    return _note("Project › MEMORY.md", 'No notes yet. `lorelog remember "..."` saves one.')


def no_match(words: str) -> Document:
    told = prose.said(f"Nothing matches “{words}”. Esc clears the filter.", "")
    return short_document("no match", "No match", [told])


def no_events(words: str, actor: str | None) -> Document:
    if words.strip():
        return no_match(words)
    told = "No model has written anything. `m` shows every event." if actor else "Nothing has happened yet."
    return _note("History", told)


def no_reviews(loaded: bool) -> Document:
    waits = "**Nothing waits for review.**\n\nWhat a model proposes, and what a dream or a sync holds back, comes here."
    return _note("Review", waits if loaded else "")
