"""with_eventsourcing.py append|fill|replay DATABASE: work on the lines of stdin, and print its seconds and CPU time."""

import sys
import time
from uuid import NAMESPACE_URL, uuid5

from eventsourcing.application import Application
from eventsourcing.domain import Aggregate, event


class Notes(Aggregate):
    def __init__(self):
        self.texts = {}

    @staticmethod
    def create_id():
        return uuid5(NAMESPACE_URL, "notes")

    @event("Remembered")
    def remember(self, id, text):
        self.texts[id] = text


work, database = sys.argv[1:]
texts = {f"{n:016x}": text for n, text in enumerate(sys.stdin.read().splitlines())}
app = Application(env={"PERSISTENCE_MODULE": "eventsourcing.sqlite", "SQLITE_DBNAME": database})
if work != "replay":
    app.save(notes := Notes())

began, used = time.perf_counter(), time.process_time()
if work == "replay":
    notes = app.repository.get(Notes.create_id())
else:
    for id, text in texts.items():
        notes.remember(id, text)
        if work == "append":
            app.save(notes)
    if work == "fill":
        app.save(notes)
print(time.perf_counter() - began, time.process_time() - used)

assert (notes if work != "append" else app.repository.get(notes.id)).texts == texts
