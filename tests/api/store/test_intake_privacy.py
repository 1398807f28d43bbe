"""No secret and no purged text gets into the store by way of a file."""

import pytest
from editors import Buffer
from stores import holders, texts

from lorelog.store import held

TOKEN = "ghp_" + "a1B2c3D4e5F6" * 3


def test_a_secret_in_an_edit_or_a_stray_file_stays_in_no_file(memory, ids):
    buffer = Buffer(memory)
    (buffer.path.parent / "extra.md").write_text("Use postgres://app:fakepw991@db.invalid/x")
    found = buffer.save(("## Style", f"## Style {TOKEN}"), add=f"- {TOKEN}\n")
    assert buffer.save() == found
    assert len(found) == 6
    assert not holders(memory.home, TOKEN) and not holders(memory.home, "fakepw991")


def test_blocks_of_a_buffer_from_before_a_purge_wait_outside_the_log(memory, ids):
    buffer = Buffer(memory)
    memory.purge(ids[3])
    buffer.save(("- Use tabs\n", ""), add=f"- Typed {TOKEN}\n")
    assert buffer.save() == ["Run make first", "Cache lives in tmp"]
    port, typed = sorted(held.waiting(memory.scope()), key=lambda item: item.text)
    assert port.text == "Port 6100" and not holders(memory.home, TOKEN)
    with memory.writing() as writer:
        held.release(writer, [typed.id], keep=True)
        held.release(writer, [port.id], keep=False)
    assert texts(memory)[-1] == typed.text
    assert not holders(memory.home, "Port 6100")


@pytest.mark.parametrize("name", ["MEMORY.md", "MEMORY copy.md"])
def test_a_copy_from_before_everything_was_purged_brings_nothing_into_the_log(memory, ids, name):
    buffer = Buffer(memory)
    memory.purge_all()
    buffer.path = buffer.path.with_name(name)
    assert buffer.save(add=f"- {TOKEN}\n") == []
    assert len(memory.reviews()) == 5 and not holders(memory.home, TOKEN)


@pytest.mark.parametrize("way", ["edit", "import"])
@pytest.mark.parametrize(
    ("name", "headers"),
    [
        ("RSA PRIVATE KEY", "Proc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,00FF\n"),
        ("PGP PRIVATE KEY BLOCK", ""),
        ("PGP PRIVATE KEY BLOCK", "Version: GnuPG v2 (GNU/Linux)\nComment: Test <test@example.invalid>\n"),
    ],
)
def test_a_private_key_with_a_blank_line_is_masked_whole(memory, ids, home, tmp_path, way, name, headers):
    body = "".join(f"{'madeUp9Body' * 5}{n}\n" for n in range(3))
    key = f"\n-----BEGIN {name}-----\n{headers}\n{body}=ab12\n-----END {name}-----\n\nAfterwards\n"
    if way == "edit":
        Buffer(memory).save(add=key)
    else:
        (tmp_path / "keys.md").write_text(key)
        memory.import_path(tmp_path / "keys.md")
    assert texts(memory)[-2:] == ["[masked:private-key]", "Afterwards"] and holders(home, "madeUp9Body") == []


@pytest.mark.parametrize("others", [[], ["Use tabs"]])
def test_a_copy_from_before_a_purge_stays_out_of_the_log_also_without_its_first_line(memory, others):
    notes = [memory.remember(text) for text in ("Cache lives in tmp", *others)]
    buffer = Buffer(memory)
    memory.purge(notes[0].id)
    assert "Cache lives in tmp" not in buffer.save((buffer.text.partition("\n")[0], ""))
    assert [proposal.text for proposal in memory.reviews()] == ["Cache lives in tmp"]
