from lorelog.engine.wording import plural, safe


def test_control_characters_are_spelled_out_and_other_text_stays():
    assert safe("\x1b[2J\u202eZürich\r\n\t✅") == "\\x1b[2J\\u202eZürich\\r\n\t✅"


def test_a_count_agrees_with_its_noun():
    assert [plural(count, "note") for count in (0, 1, 1000)] == ["0 notes", "1 note", "1,000 notes"]
