"""What a ranker is, and the ones that need no training."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from polywire.recommend.activity import Activity
from polywire.recommend.catalogue import Catalogue
from polywire.recommend.impressions import Impressions
from polywire.recommend.signals import SIGNALS, Evidence
from polywire.records import Floats


class Ranker(Protocol):
    @property
    def reads_headlines(self) -> bool:
        """Whether titles have to be encoded on their own as well."""

    def scores(self, catalogue: Catalogue, impressions: Impressions, activity: Activity) -> Floats:
        """One for each candidate, in the order of `flat`. Higher is better."""


@dataclass(frozen=True)
class Blend:
    """A weighted sum of signals, on the scale of a click's log-odds."""

    weights: Mapping[str, float]
    reads_headlines = False

    def scores(self, catalogue: Catalogue, impressions: Impressions, activity: Activity) -> Floats:
        evidence = Evidence(catalogue, impressions, activity)
        total = np.zeros(impressions.candidates.offsets[-1], np.float32)
        for name, weight in self.weights.items():
            total += np.float32(weight) * SIGNALS[name](evidence)
        return total


# Rounded from a fit on MIND's training days, and moved toward what suits EB-NeRD's.
_TEXT, _CATEGORY = {"interest": 2.25}, {"category": 0.1}
# The log of clicks over expected clicks is a click rate that is smoothed toward the average.
# Expected clicks weigh less, because a site also shows more of what does well.
_BEHAVIOUR = {
    "clicks_24h": 0.5,
    "expected_24h": -0.5,
    "clicks_2h": 0.4,
    "expected_2h": -0.25,
    "freshness": 0.5,
    "seen_before": -1.0,
}
DEFAULT_RANKER = Blend(_TEXT | _CATEGORY | _BEHAVIOUR)
BUILT_IN_RANKERS = {
    "default": DEFAULT_RANKER,
    "text": Blend(_TEXT),
    "late-fusion": Blend({"mean_similarity": 1.0}),
    "most-popular": Blend({"clicks_24h": 1.0}),
    "most-recent": Blend({"freshness": 1.0}),
}
