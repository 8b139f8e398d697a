from dataclasses import dataclass
@dataclass(frozen=True, slots=True)
class Example:
    text: str
    label: str
    corpus: str
    language: str
    held_out: bool
    subject: tuple[int, int] | None = None
