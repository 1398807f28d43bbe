import pytest

from lorelog import InvalidInput
from lorelog.engine.records import read_time


def test_a_time_keeps_its_offset_and_is_local_without_one():
    assert read_time(" 2027-01-02t10:00+02:00 ").isoformat() == "2027-01-02T10:00:00+02:00"
    assert read_time("0002-01-02").isoformat() == "0002-01-02T00:00:00+00:00"


@pytest.mark.parametrize("text", ["yesterday", "2027-02-30", "0001-01-01T00:00Z", "9999-12-31T00:00Z"])
def test_what_is_no_time_in_every_zone_is_refused(text):
    with pytest.raises(InvalidInput, match="is not a time"):
        read_time(text)
