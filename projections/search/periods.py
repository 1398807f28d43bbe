"""The days that a query names: "last week", "in May", "on 3 June 2026"."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta

from lorelog.projections.search.english import MONTHS, WEEKDAYS

Period = tuple[date, date]  # both days are in it

MAX_YEARS_BACK = 10
_COUNTS = ("a", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_DAYS_IN = {"day": 1, "week": 7, "month": 30, "year": 365}
_LEADS_TO_A_DATE = ("in", "of", "during", "last", "this", "since", "from", "early", "late", "mid")


def periods(words: list[str], today: date) -> tuple[list[Period], str]:
    """What the first date among lower-case words may mean, and the words that say it."""
    padded = ["", *words, "", ""]
    for at in range(len(words)):
        before, word, after, then = padded[at : at + 4]
        with suppress(ValueError, OverflowError):  # no such day
            if found := _relative(before, word, after, then, today):
                return [found[0]], " ".join(found[1])
            if named := [*_named(before, word, after, then, today)]:
                return named, " ".join(each for each in (before, word, after, then) if each == word or _number(each))
    return [], ""


def _relative(before: str, word: str, after: str, then: str, today: date) -> tuple[Period, tuple[str, ...]] | None:
    def ago(most: int, least: int) -> Period:
        return today - timedelta(most), today - timedelta(max(least, 0))

    if word in ("today", "yesterday"):
        return ago(word != "today", word != "today"), (word,)
    if word in WEEKDAYS and before in ("last", "on", "this"):
        days = (today.weekday() - WEEKDAYS.index(word)) % 7 or 7 * (before == "last")
        return ago(days, days), (before, word)
    count = _number(word) or (word in _COUNTS and max(_COUNTS.index(word), 1))
    if count and (unit := _DAYS_IN.get(after.removesuffix("s"))):
        if then == "ago":
            return ago(count * unit + unit // 2, count * unit - unit // 2), (word, after, then)
        if before in ("last", "past"):
            return ago(count * unit, 0), (before, word, after)
    if word == "the" and after in ("last", "past") and then in _DAYS_IN:
        return ago(_DAYS_IN[then], 0), (after, then)
    if word in _DAYS_IN and before == "past":
        return ago(_DAYS_IN[word], 0), (before, word)
    if word in ("week", "month", "year") and before in ("this", "last"):
        end = today if before == "this" else _start(word, today) - timedelta(1)
        # Late in a week, people say "last week" of its first days too.
        return (_start(word, end), max(end, today - timedelta(5)) if word == "week" else end), (before, word)
    return None


def _start(unit: str, day: date) -> date:
    if unit == "week":
        return day - timedelta(day.weekday())
    return day.replace(day=1) if unit == "month" else day.replace(month=1, day=1)


def _named(before: str, word: str, after: str, then: str, today: date) -> Iterator[Period]:
    """A date with no year may be of any."""
    if word[:4].isdecimal() and re.fullmatch(r"\d{4}-\d\d(-\d\d)?", word):
        yield _days(int(word[:4]), int(word[5:7]), int(word[8:] or 0))
    elif before in _LEADS_TO_A_DATE and 1970 <= _number(word) <= today.year:
        yield date(_number(word), 1, 1), date(_number(word), 12, 31)
    elif month := next((n for n, name in enumerate(MONTHS, 1) if word in (name, name[:3])), 0):
        day = next((number for number in map(_number, (after, before)) if 0 < number <= 31), 0)
        year = next((number for number in map(_number, (after, then)) if number >= 1970), 0)
        if day or year or before in _LEADS_TO_A_DATE or word not in ("may", "march", MONTHS[month - 1][:3]):
            for each in [year] if year else range(today.year - MAX_YEARS_BACK, today.year + 1):
                with suppress(ValueError):
                    yield _days(each, month, day)


def _days(year: int, month: int, day: int) -> Period:
    first = date(year, month, day or 1)
    return first, first if day else _start("month", first + timedelta(31)) - timedelta(1)


def _number(word: str) -> int:
    digits = word[:-2] if word.endswith(("st", "nd", "rd", "th")) else word
    return int(digits) if digits.isdecimal() and len(digits) <= 4 else 0
