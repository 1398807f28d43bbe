"""The fuzzer's seeds, a few seeded changes to them, and what it has found, without the fuzzer."""

from random import Random

import pytest
from faults.parsers import NAMES, Parsers


@pytest.mark.parametrize("name", NAMES)
def test_a_parser_takes_its_seeds_and_takes_or_refuses_them_garbled(memory, name):
    parsers, random = Parsers(memory), Random(1)
    seeds = parsers.seeds(name)
    getattr(parsers, name)(seeds[0])
    for seed in random.choices(seeds, k=40):
        start, piece = random.randrange(len(seed)), random.randrange(len(seed))
        parsers.feed(name, seed[:start] + seed[piece : piece + 5] + random.randbytes(start % 2) + seed[start + 2 :])
