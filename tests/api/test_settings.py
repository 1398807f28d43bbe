import json

import pytest

from lorelog import InvalidSetting, Memory


@pytest.mark.parametrize(
    ("toml", "named"),
    [
        ('[memory]\nenabled = "yes"', "memory.enabled"),
        ("[memory]\nenabeld = true", "did you mean memory.enabled"),
        ("[memory.serach]\nmax_results = 3", "did you mean memory.search"),
        ("[memory.search]\nmin_score = 7", "memory.search.min_score"),
        ("[memory.search]\nmin_score = nan", "memory.search.min_score"),
        ('[memory.model]\nprovider = "other"', "memory.model.provider"),
        ("[memory\n", "line 1"),
    ],
)
def test_a_wrong_setting_is_named(configure, toml, named):
    configure(toml)
    with pytest.raises(InvalidSetting, match=named):
        Memory.open()


def test_a_file_from_windows_applies_at_once_and_foreign_keys_are_kept_apart(memory, configure):
    for n in range(3):
        memory.remember(f"kestrel {n}")
    configure("\ufeff[memory.search]\r\nmax_results = 2\r\n[memory.index]\r\nmax_chunk_chars = 1600\r\n")
    assert len(memory.search("kestrel")) == 2
    assert memory.settings.ignored == ("memory.index",)


def test_diagnostics_hold_no_remembered_text(cli, tmp_path):
    env = {"LORELOG_LOG": "debug", "LORELOG_LOG_FILE": str(tmp_path / "log")}
    cli("remember", "kestrel", "--topic", "kestrel", env=env)
    cli("blame", "kestrel", env=env, exits=1)
    lines = (tmp_path / "log").read_text()
    assert {"appended", "failed"} <= {json.loads(line)["event"] for line in lines.splitlines()}
    assert "kestrel" not in lines
