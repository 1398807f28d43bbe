"""Words for a reader, whether at a terminal, in a browser or in a prompt."""

ID_DIGITS = 8  # how much of an id is shown

# These could drive a terminal, hide in a page, or turn the text around them.
CONTROLS = (*range(9), *range(11, 32), *range(0x7F, 0xA0), *range(0x2028, 0x202F), *range(0x2066, 0x206A))
_SPELLED = {code: ascii(chr(code))[1:-1] for code in CONTROLS}


def safe(text: str) -> str:
    """Text with its control characters spelled out. Everything that a user or a model wrote goes through this."""
    return text if text.replace("\n", "").isprintable() else text.translate(_SPELLED)


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
