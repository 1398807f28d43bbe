"""An editor's buffer, and what its saves came to."""

from stores import texts

DAY = "2026-05-03"


class Buffer:
    """An editor's copy of a file, which it never reloads."""

    def __init__(self, memory, name="MEMORY.md"):
        self.memory, self.path = memory, memory.scope().folder / name
        self.text = self.path.read_text("utf-8")

    def save(self, *replacements, add=""):
        for old, new in replacements:
            assert old in self.text
            self.text = self.text.replace(old, new)
        self.text += add
        self.path.write_bytes(self.text.encode())
        return texts(self.memory)


def layout(memory):
    return [(item.topic, item.id) for item in memory.list()]


def edits(memory):
    return memory.log(type="edited")
