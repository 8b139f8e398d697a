"""How a story's tone differs by language, by source, between press and posts, and by day."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from statistics import fmean

from polywire.records import Article, Tone


@dataclass(frozen=True, slots=True)
class Tally:
    """The tone of some articles or posts."""

    counts: dict[str, int]
    """How many have each label, in the model's order."""
    total: int
    polarity: float | None
    """Their mean, from -1 (negative) to 1 (positive). None for a model with other labels."""


@dataclass(frozen=True, slots=True)
class StoryTone:
    """Groups come largest first, and days in order."""

    labels: tuple[str, ...]
    overall: Tally
    by_language: dict[str, Tally]
    by_source: dict[str, Tally]
    by_kind: dict[str, Tally]
    by_day: dict[str, Tally]
    """By ISO date, in UTC."""
    unscored: int
    """How many have no tone, and so are in no tally."""


def break_down(rows: Iterable[tuple[Article, datetime | None, Tone | None]]) -> StoryTone:
    """Tally a story's members. One with no source or time is left out of that grouping only."""
    members = list(rows)
    scored = [(article, time, tone) for article, time, tone in members if tone]
    labels = tuple(dict.fromkeys(label for *_, tone in scored for label in tone.probabilities))
    spellings: dict[str, str] = {}

    def grouped(name_of: Callable[[Article, datetime | None], str]) -> dict[str, Tally]:
        groups = defaultdict(list)
        for article, time, tone in scored:
            if name := name_of(article, time):
                groups[name].append(tone)
        order = sorted(groups, key=lambda name: (-len(groups[name]), name))
        return {name: _tally(groups[name], labels) for name in order}

    days = grouped(lambda _, time: time.date().isoformat() if time else "")
    return StoryTone(
        labels,
        overall=_tally([tone for *_, tone in scored], labels),
        by_language=grouped(lambda article, _: article.lang),
        by_source=grouped(lambda at, _: spellings.setdefault(at.source.lower(), at.source)),
        by_kind=grouped(lambda article, _: article.kind),
        by_day=dict(sorted(days.items())),
        unscored=len(members) - len(scored),
    )


def _tally(tones: Sequence[Tone], labels: Sequence[str]) -> Tally:
    counts = Counter(tone.label for tone in tones)
    polarities = [polarity for tone in tones if (polarity := tone.polarity) is not None]
    mean = fmean(polarities) if polarities else None
    return Tally({label: counts[label] for label in labels}, len(tones), mean)
