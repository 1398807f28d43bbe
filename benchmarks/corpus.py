"""Seeded text that behaves like notes: a few words everywhere, a long tail of rare ones, and some identifiers."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from functools import cache
from itertools import accumulate
from random import Random

COMMON = (  # noqa: SIM905
    "the to a in of is and for with when we not on it that use run before after from file test error build because "
    "should must never always config server cache branch deploy query index value request client fix timeout"
).split()
TOPICS = ["Build", "Testing", "Style", "Database", "Deployment", "API", "Security", "Frontend"]
END = datetime(2027, 1, 1, tzinfo=UTC)
LINES_PER_SESSION = 25


@cache
def _vocabulary() -> tuple[list[str], list[float]]:
    """60,000 words, with Zipf's weights."""
    random = Random(0)
    syllables = [c + v + end for c in "bcdfghklmnprstvw" for v in "aeiou" for end in ("", "", "n", "r", "t")]
    words = dict.fromkeys(COMMON)
    while len(words) < 60_000:
        word = "".join(random.choices(syllables, k=random.randint(2, 3)))
        if len(words) > 300 and random.random() < 0.15:
            other = "".join(random.choices(syllables, k=2))
            word = random.choice([f"{word}_{other}", word + other.title(), f"{word}.py", f"--{word}", f"`{word}()`"])
        words[word + random.choice(["", "", "", "s", "ed", "ing"]) * word.isalpha()] = None
    return list(words), list(accumulate(1 / rank for rank in range(2, len(words) + 2)))


def sentence(random: Random, words: int) -> str:
    vocabulary, weights = _vocabulary()
    text = " ".join(random.choices(vocabulary, cum_weights=weights, k=words))
    return text[0].upper() + text[1:]


def texts(count: int, seed: int = 1) -> Iterator[str]:
    """About 170 characters each."""
    random = Random(seed)
    return (sentence(random, random.randint(14, 36)) for _ in range(count))


def queries(count: int, seed: int = 2) -> list[str]:
    random = Random(seed)
    return [sentence(random, random.randint(3, 8)) for _ in range(count)]


def records(count: int, seed: int = 1, *, notes: int | None = None, days: int = 365) -> Iterator[dict[str, str]]:
    """Lines to import: `notes` of them are notes (by default all), and the rest journal lines over `days` days."""
    notes = count if notes is None else notes
    for n, text in enumerate(texts(count, seed)):
        if n < notes:
            at, place = END - timedelta(days=days) * (1 - n / notes), {"topic": TOPICS[n % len(TOPICS)]}
        else:
            session = (n - notes) // LINES_PER_SESSION
            at = END - timedelta(days=days) * (1 - session * LINES_PER_SESSION / (count - notes))
            place = {"session": f"session-{session}"}
        yield {"text": text, "at": at.isoformat(timespec="seconds"), **place}
