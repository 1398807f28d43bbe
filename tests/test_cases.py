import re
from pathlib import Path


def test_each_of_the_forty_reported_failures_has_a_test():
    tests = "".join(path.read_text(encoding="utf-8") for path in Path(__file__).parent.rglob("test_*.py"))
    assert set(map(int, re.findall(r"def test_case_(\d+)_", tests))) == set(range(1, 41))
