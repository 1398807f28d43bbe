"""One SVG of whole-process saving and searching against the peers, in colours that read on white and on black."""

import math
from html import escape

from benchmarks.harness import Row
from benchmarks.peers.processes import SAVE, SEARCH

OURS = "Lorelog (keyword search, its default)"
WIDTH, LEFT, GAP, TOP, PITCH = 900, 290, 30, 40, 44
PANEL = (WIDTH - LEFT - GAP) / 2
ROOM = 105  # beside the longest time, for its figure
INK, ACCENT = "#737d88", "#2f81f7"
STYLE = f"""
text {{ font: 13px system-ui, -apple-system, "Segoe UI", Helvetica, Arial, sans-serif; fill: {INK} }}
.name {{ font-size: 15px; font-weight: 600 }}
.small {{ font-size: 11.5px }}
.ours {{ fill: {ACCENT}; font-weight: 700 }}
path {{ fill: none; stroke: {INK}; stroke-opacity: 0.5 }}
circle {{ fill: {INK} }}
"""


def draw(rows: list[Row]) -> str | None:
    """The chart, or None if the rows compare no peer. Dots, since a bar on a log scale has no true length."""
    panels = {work: _times(rows, work) for work in (SAVE, SEARCH)}
    if not all(panels.values()):
        return None
    labels = sorted(panels[SAVE], key=panels[SAVE].get)
    times = [seconds for panel in panels.values() for seconds in panel.values()]
    low, high = math.floor(math.log10(min(times))), math.log10(max(times))
    bottom = TOP + PITCH * len(labels)
    middles = {label: TOP + PITCH * (n + 0.5) for n, label in enumerate(labels)}
    shapes = [shape for label, y in middles.items() for shape in _label(label, y)]

    for n, (work, panel) in enumerate(panels.items()):
        left = LEFT + n * (PANEL + GAP)
        decade = (PANEL - ROOM) / (high - low)
        shapes.append(_text(left, TOP - 16, work, "name"))
        shapes.append(f'<path d="M{left} {TOP}V{bottom}h{PANEL - 20}"/>')
        for power in range(low, math.floor(high + 0.3) + 1):
            x = left + (power - low) * decade
            shapes.append(f'<path d="M{x:.1f} {bottom}v5"/>')
            shapes.append(_text(x, bottom + 19, _time(10**power).replace(".0", ""), "small", "middle"))
        for label, seconds in panel.items():
            x, y = left + (math.log10(seconds) - low) * decade, middles[label]
            kind, ratio = ("ours", "") if label == OURS else ("", f" ({_figure(seconds / panel[OURS])}×)")
            shapes.append(f'<path d="M{left} {y}H{x:.1f}" stroke-dasharray="2 3"/>')
            shapes.append(f'<circle cx="{x:.1f}" cy="{y}" r="6" class="{kind}"/>')
            shapes.append(_text(x + 12, y + 4.5, _time(seconds) + ratio, kind))

    caption = "Median time from start to exit, on a log scale. In brackets: as a multiple of Lorelog's."
    shapes.append(_text(LEFT, bottom + 42, caption, "small"))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {bottom + 54}" width="{WIDTH}" role="img">\n'
        f"<title>The time to save a note and to search, for Lorelog and its peers</title>\n<style>{STYLE}</style>\n"
        + "\n".join([*shapes, "</svg>\n"])
    )


def _times(rows: list[Row], work: str) -> dict[str, float]:
    times = {}
    for row in rows:
        if row.work == work:
            times |= {OURS: row.cost.seconds, row.against: row.baseline.seconds}
    return times


def _label(label: str, y: float) -> list[str]:
    """A name, and under it what its label says in brackets."""
    name, _, setup = label.removesuffix(")").partition(" (")
    kind = "name ours" if label == OURS else "name"
    return [_text(LEFT - 20, y - 1, name, kind, "end"), _text(LEFT - 20, y + 14, setup, "small", "end")]


def _text(x: float, y: float, text: str, kind: str = "", anchor: str = "start") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" class="{kind}" text-anchor="{anchor}">{escape(text)}</text>'


def _time(seconds: float) -> str:
    return f"{_figure(seconds)} s" if seconds >= 0.9995 else f"{seconds * 1000:.0f} ms"


def _figure(number: float) -> str:
    return f"{number:.{1 if number < 9.95 else 0}f}"
