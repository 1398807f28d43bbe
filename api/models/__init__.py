"""What a language model is to Lorelog: a function from a prompt to an answer."""

from collections.abc import Callable

from msgspec import Struct

# Set for every process that answers a prompt. Our hooks do nothing under it, or a summary would beget summaries.
NESTED = "LORELOG_NESTED"


class Answer(Struct, frozen=True):
    """A model's words, and what it reported of itself. Zero tokens means that it did not say."""

    text: str
    model: str = ""
    tokens_in: int = 0
    tokens_out: int = 0
    cut: bool = False  # it ran into the model's limit on length


Model = Callable[[str], Answer]
