"""The items that an edited file asks for: those it began with, reworded and moved as it shows, and new ones."""

from collections import Counter
from collections.abc import Callable, Container, Iterator, Sequence
from datetime import date, datetime, time, timedelta
from itertools import groupby, pairwise

from msgspec.structs import replace

from lorelog.engine.events import NOTES
from lorelog.engine.items import LOOSE_SECTION, Item
from lorelog.projections.outline import Section, section_of
from lorelog.projections.pairing import Line, pair, rising

# A text in the file, and the item that it continues.
Member = tuple[str, Item | None]


def arranged(
    base: Sequence[Item], sections: Sequence[Section], page: str, now: datetime, new_id: Callable[[], str]
) -> Iterator[Item]:
    """The page as `sections` show it. What has not changed is the very item of `base`, with its place."""
    before: list[Line] = []
    openers: dict[object, Item] = {}
    for _, group in groupby(base, _section_key):
        items = list(group)
        name = section_of(items[0]).name
        openers.setdefault(name, items[0])
        before += [(name, item.text) for item in items]
    after: list[Line] = []
    for section in sections:
        name = section.name
        after += [(name, block.text) for block in section.blocks]
    pairs = pair(before, after)
    origins = iter([base[pairs[n]] if n in pairs else None for n in range(len(after))])
    members = [[(block.text, next(origins)) for block in section.blocks] for section in sections]
    names = {section.name for section in sections}
    homes = [_home(section, among, openers, names) for section, among in zip(sections, members, strict=True)]
    if base and page != NOTES:
        now = now.astimezone(base[-1].at.tzinfo)  # a time that is typed reads like those around it
    ranks = _topic_ranks(sections, homes) if page == NOTES else _entry_times(sections, homes, page, now)
    for section, among, home, rank in zip(sections, members, homes, ranks, strict=True):
        at = now if page == NOTES else datetime.fromtimestamp(rank, home.at.tzinfo if home else now.tzinfo)
        yield from _placed(among, home, Item("", "", at, page, (rank, 0), section.topic, None, section.session), new_id)


def _section_key(item: Item) -> tuple[float, str | None, str | None]:
    return item.place[0], item.session, item.topic


def _home(
    section: Section, members: list[Member], openers: dict[object, Item], names: Container[object]
) -> Item | None:
    """An item of the section that this one was: of the same name, or else of a name that is gone."""
    known = [item for _, item in members if item]
    keys = list(map(_section_key, known))
    origins = dict(zip(keys, known, strict=True))
    candidates = [(section_of(origins[key]).name, origins[key]) for key, _ in Counter(keys).most_common()]
    same = next((item for name, item in candidates if name == section.name), openers.get(section.name))
    return same or next((item for name, item in candidates if name not in names), None)


def _topic_ranks(sections: Sequence[Section], homes: Sequence[Item | None]) -> list[float]:
    wanted = [home.place[0] if home else None for home in homes]
    for n, section in enumerate(sections):
        if section.topic and wanted[n] == LOOSE_SECTION:
            wanted[n] = None  # it has been given a name, and later notes with no topic belong below it
    if sections and not sections[-1].topic and wanted[-1] is None:
        wanted[-1] = LOOSE_SECTION
    return _ranks(wanted)


def _entry_times(sections: Sequence[Section], homes: Sequence[Item | None], page: str, now: datetime) -> list[float]:
    """A journal is in order of time. An entry whose heading gives none stays where it was typed."""
    times: list[float] = []
    for section, home in zip(sections, homes, strict=True):
        midnight = datetime.combine(date.fromisoformat(page), time(), home.at.tzinfo if home else now.tzinfo)
        if home and section.minute in (None, section_of(home).minute):
            times.append(home.place[0])
        elif section.minute is not None:
            times.append((midnight + timedelta(minutes=section.minute)).timestamp())
        else:
            earliest = times[-1] + 0.001 if times else midnight.timestamp()
            is_latest = section is sections[-1] and now.date() == midnight.date()
            times.append(max(earliest, now.timestamp()) if is_latest else earliest)
    return times


def _placed(members: list[Member], home: Item | None, blank: Item, new_id: Callable[[], str]) -> Iterator[Item]:
    was, key = home and _section_key(home), _section_key(blank)
    wanted = [item.place[1] if item and _section_key(item) == was else None for _, item in members]
    for (text, item), kept, line in zip(members, wanted, _ranks(wanted), strict=True):
        if item is None:
            yield replace(blank, id=new_id(), text=text, place=(blank.place[0], line))
        elif text == item.text and line == kept and key == was:
            yield item
        else:
            text = item.text if _trimmed(text) == _trimmed(item.text) else text
            yield replace(item, text=text, place=(blank.place[0], line), topic=blank.topic, session=blank.session)


def _trimmed(text: str) -> list[str]:
    """Many editors strip the ends of lines on saving, which is no rewording."""
    return [line.rstrip(" \t") for line in text.split("\n")]


def _ranks(wanted: Sequence[float | None]) -> list[float]:
    """Rising ranks that keep as many of the wanted ones as they can."""
    given = [(n, rank) for n, rank in enumerate(wanted) if rank is not None]
    if any(one[1] > other[1] for one, other in pairwise(given)):
        given = [given[n] for n in rising([rank for _, rank in given])]
    ranks: list[float] = []
    for n, rank in given:
        if missing := n - len(ranks):
            low = ranks[-1] if ranks else min(rank - missing - 1, 0)
            step = min((rank - low) / (missing + 1), 1)
            if low + step / 4 == low:  # the gap has been halved as often as a float allows
                return [n + 1.0 for n in range(len(wanted))]
            ranks += [low + step * (nth + 1) for nth in range(missing)]
        ranks.append(rank)
    last = ranks[-1] if ranks else 0.0
    return ranks + [last + nth + 1 for nth in range(len(wanted) - len(ranks))]
