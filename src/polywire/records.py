"""The values that flow between polywire's parts."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float32]
Indices: TypeAlias = NDArray[np.intp]
Kind: TypeAlias = Literal["article", "post"]

UNKNOWN_LANGUAGE = "und"


@dataclass(frozen=True, slots=True)
class Article:
    """A news article or a social post, as plain text. A missing string is empty."""

    id: str
    title: str = ""
    text: str = ""
    lang: str = UNKNOWN_LANGUAGE
    """The shortest ISO 639 code, with no region or script."""
    published: datetime | None = None
    """In UTC."""
    source: str = ""
    url: str = ""
    kind: Kind = "article"

    @property
    def content(self) -> str:
        """The title and then the text: what a model reads."""
        if not self.title or self.text.startswith(self.title):
            return self.text
        return f"{self.title}\n{self.text}" if self.text else self.title


@dataclass(frozen=True, slots=True)
class Story:
    """All coverage of one event."""

    id: int
    lead: Article
    """The most representative article, whose headline stands for the story."""
    articles: tuple[Article, ...]
    """Every article, copies included, best match first."""
    matches: tuple[float, ...]
    """How well each article matches the rest of the story, from 0 to 1."""
    duplicate_of: tuple[str | None, ...]
    """For each article that is a copy, the id of its original."""


@dataclass(frozen=True, slots=True)
class Tone:
    """What a sentiment model makes of one text."""

    label: str
    probabilities: dict[str, float]
    """For every label of the model, in its order."""
    evidence: tuple[str, ...] = ()
    """For tone toward a subject, the sentences that mention it."""

    @property
    def polarity(self) -> float | None:
        """Positive less negative, from -1 to 1. None for a model with other labels."""
        named = {label.casefold(): value for label, value in self.probabilities.items()}
        if "positive" in named and "negative" in named:
            return named["positive"] - named["negative"]
        return None
