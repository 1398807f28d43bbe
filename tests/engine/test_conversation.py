import pytest

from lorelog.engine.conversation import ASSISTANT, USER, spoken

WRAPPED = "Context <user_query> Use tabs </user_query> More"


@pytest.mark.parametrize(
    ("role", "text", "said"),
    [
        (USER, WRAPPED, "Use tabs"),
        (ASSISTANT, WRAPPED, WRAPPED),
        (USER, "/clear", ""),
        (ASSISTANT, "/clear", "/clear"),
        (USER, "One<system-reminder>from the host</system-reminder>Two", "One\nTwo"),
        (USER, "Use tabs\n<system-reminder>cut short", "Use tabs"),
        (USER, "What is a <system-reminder> for?", "What is a <system-reminder> for?"),
    ],
)
def test_only_what_the_speaker_wrote_counts(role, text, said):
    assert spoken(role, text) == said
