"""NewsMTSC (Hamborg and Donnay, 2021): news sentences, labelled toward each person they name."""

import json
from dataclasses import dataclass
from pathlib import Path

from polywire.errors import InputError
from polywire.sources.opening import read_lines

_LABELS = {2: "negative", 4: "neutral", 6: "positive"}


@dataclass(frozen=True, slots=True)
class Target:
    start: int
    end: int
    label: str


@dataclass(frozen=True, slots=True)
class NewsSentence:
    text: str
    targets: tuple[Target, ...]

    @property
    def label(self) -> str | None:
        """The label of all its targets, or None if they disagree."""
        labels = {target.label for target in self.targets}
        return labels.pop() if len(labels) == 1 else None


def read_news_sentences(path: Path) -> list[NewsSentence]:
    try:
        records = [json.loads(line) for line in read_lines(path) if line.strip()]
        return [
            NewsSentence(
                record["sentence_normalized"],
                tuple(
                    Target(target["from"], target["to"], _LABELS[target["polarity"]])
                    for target in record["targets"]
                ),
            )
            for record in records
        ]
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path} is not in NewsMTSC's format: {error}") from error
