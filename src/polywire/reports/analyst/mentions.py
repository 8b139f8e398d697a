"""The items that a report counts, whether they come from a file or from a newsroom."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import TypeAlias

import numpy as np

from polywire.records import Article, Story, Tone
from polywire.stories.assembling import assemble

Scorer: TypeAlias = Callable[[Sequence[Article]], Sequence[Tone | None]]


@dataclass(frozen=True, slots=True)
class Mention:
    article: Article
    time: datetime | None
    story: int | None
    family: Hashable
    """Equal for an original and its copies."""
    is_copy: bool
    match: float
    tone: Tone | None = None


def with_tones(mentions: Sequence[Mention], score: Scorer) -> list[Mention]:
    """Score what has no tone yet. Copies are scored once, and share the result."""
    waiting = [mention for mention in mentions if mention.tone is None]
    if not waiting:
        return list(mentions)
    heads = [waiting[place].article for place in _heads(waiting).values()]
    tones = dict(zip(_heads(waiting), score(heads), strict=True))
    return [m if m.tone else replace(m, tone=tones[m.family]) for m in mentions]


def as_stories(mentions: Sequence[Mention]) -> list[Story]:
    """Biggest first. Where an original is not among the mentions, a copy takes its place."""
    heads = _heads(mentions)
    original = np.array([heads[mention.family] for mention in mentions], dtype=np.intp)
    return assemble(
        [mention.article for mention in mentions],
        np.array([mention.story for mention in mentions], dtype=np.intp),
        np.where(original == np.arange(len(mentions)), -1, original),
        np.array([mention.match for mention in mentions], dtype=np.float32),
    )


def _heads(mentions: Sequence[Mention]) -> dict[Hashable, int]:
    """For each family, the place of its original or else of its first copy."""
    heads: dict[Hashable, int] = {}
    for place, mention in enumerate(mentions):
        if not mention.is_copy or mention.family not in heads:
            heads[mention.family] = place
    return heads
