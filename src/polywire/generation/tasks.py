"""What a generator is asked to write, and from what."""

from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

from polywire.errors import InputError

Task: TypeAlias = Literal["summary", "headline", "question"]

# T5's own training length.
DEFAULT_INPUT_TOKENS = 512
# Room for a few sentences, or one, in a language that the vocabulary spells in small pieces.
OUTPUT_TOKENS: dict[Task, int] = {"summary": 128, "headline": 64, "question": 64}


@dataclass(frozen=True, slots=True)
class Example:
    """A text to write from. The output is in the same language."""

    text: str
    lang: str
    answer: str = ""
    """For a question: what it should ask for."""
    reference: str = ""
    """What a person wrote, for training and scoring."""


def check_task(task: str) -> None:
    if task not in get_args(Task):
        raise InputError(f"the task is summary, headline or question, not {task!r}")
