"""The report's charts: stacked bars over time, made of plain elements that follow the page's width and theme."""

from bisect import bisect_right
from collections.abc import Iterable, Mapping
from datetime import date, timedelta
from itertools import accumulate

from lorelog.auditing.markup import Html, tag

FEWEST_BARS, MOST_BARS = 7, 62

Series = Mapping[str, Iterable[tuple[date, int]]]


class Timeline:
    """From one day to another, in steps of as few days as keep the bars readable."""

    def __init__(self, first: date, last: date) -> None:
        days = max((last - first).days + 1, FEWEST_BARS)
        self.step = 1 if days <= MOST_BARS else 7 * -(-days // (7 * MOST_BARS))
        begin = max(last.toordinal() + 1 - self.step * -(-days // self.step), 1)
        self.starts = [date.fromordinal(day) for day in range(begin, last.toordinal() + 1, self.step)]
        self.last = last

    @property
    def unit(self) -> str:
        return {1: "day", 7: "week"}.get(self.step, f"{self.step // 7} weeks")

    def sums(self, values: Iterable[tuple[date, int]]) -> list[int]:
        """What lies before the first day counts with it."""
        sums = [0] * len(self.starts)
        for day, value in values:
            sums[max(bisect_right(self.starts, day) - 1, 0)] += value
        return sums

    def label(self, start: date) -> str:
        return _day(start) if self.step == 1 else f"{_day(start)} to {_day(start + timedelta(self.step - 1))}"


def chart(title: str, caption: str, timeline: Timeline, series: Series, *, running: bool = False) -> Html | None:
    """Each series is coloured by its name's first word. A `running` chart shows totals so far. None if all is 0."""
    sums = {name: timeline.sums(values) for name, values in series.items()}
    bars = {name: [*accumulate(each)] if running else each for name, each in sums.items() if any(each)}
    if not bars:
        return None
    heading = tag("div", tag("h3", title), tag("p.quiet", caption))
    stacks = [dict(zip(bars, values, strict=True)) for values in zip(*bars.values(), strict=True)]
    top = _round_up(max(sum(stack.values()) for stack in stacks))
    legend = [tag(f"li.{_colour(name)}", name, " ", tag("b", short(sum(sums[name])))) for name in bars]
    columns = [_column(timeline.label(start), stack, top) for start, stack in zip(timeline.starts, stacks, strict=True)]
    days = timeline.starts[0], timeline.starts[len(timeline.starts) // 2], timeline.last
    plot = tag(
        "div.plot",
        tag("div.scale", (tag("span", short(top * half // 2)) for half in (2, 1, 0))),
        tag(f"div.bars{'.running' if running else ''}", columns),
        tag("div.days", (tag("span", _day(day)) for day in days)),
        role="img",
        aria_label=f"{title}: {caption}",
    )
    return tag("figure.card", tag("figcaption", heading, tag("ul.legend", legend)), plot)


def short(number: int) -> str:
    """A number in a few characters, such as 9,500 or 12.5k."""
    for size, unit in ((10**9, "B"), (10**6, "M"), (10**3, "k")):
        if number >= max(size * 0.9995, 10_000):
            return f"{number / size:.3g}{unit}"
    return f"{number:,}"


def _column(label: str, stack: Mapping[str, int], top: int) -> Html:
    parts = [tag(f"i.{_colour(name)}", style=f"height:{value / top:.2%}") for name, value in stack.items() if value > 0]
    return tag("div", parts, title="\n".join([label, *(f"{name}: {value:,}" for name, value in stack.items())]))


def _round_up(value: int) -> int:
    """To a top of the scale whose half is round too."""
    unit: int = 10 ** max(len(str(value)) - 2, 0)
    return next(step * unit for step in (2, 4, 6, 8, 10, 12, 16, 20, 30, 40, 50, 60, 80, 100) if step * unit >= value)


def _colour(name: str) -> str:
    return f"is-{name.partition(' ')[0]}"


def _day(day: date) -> str:
    return f"{day.day} {day:%b %Y}"
