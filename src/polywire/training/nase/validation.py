"""The scores that choose an adaptation's weights. Each takes any function that encodes texts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from polywire.errors import InputError
from polywire.evaluation.bitext import Encode, score_bitexts
from polywire.evaluation.ranking import accuracy
from polywire.recommend.fusion import mean_similarity
from polywire.recommend.impressions import HISTORY_LENGTH, Labelled
from polywire.sources.clicks.log import ImpressionLog
from polywire.sources.clicks.reading import read_log, read_news
from polywire.sources.inputs import Inputs
from polywire.sources.parallel import Bitext

# Every validation encodes their articles anew: about 7,000 headlines on MIND.
MOST_IMPRESSIONS = 500


def bitext_scores(bitexts: Sequence[Bitext], encode: Encode) -> dict[str, float]:
    """The mean first."""
    rows = score_bitexts(bitexts, encode).select("languages", "accuracy").rows()
    return {f"bitext {name}": score for name, score in [rows[-1], *rows[:-1]]}


@dataclass(frozen=True)
class Clicks:
    """The paper's validation: late fusion over frozen vectors, here of headlines."""

    titles: list[str]
    labelled: Labelled

    @classmethod
    def read(cls, news: Inputs, behaviors: Inputs, most: int = MOST_IMPRESSIONS) -> "Clicks":
        log = read_log(behaviors)
        if not isinstance(log, ImpressionLog) or not len(labelled := log.labelled.decided()):
            raise InputError(f"{log.name} has no impressions with a click and a non-click")
        labelled = labelled.take(np.arange(0, len(labelled), -(-len(labelled) // most)))
        recent = labelled.impressions.histories.last(HISTORY_LENGTH)
        labelled = replace(labelled, impressions=replace(labelled.impressions, histories=recent))
        articles = read_news(news).select(log.article_ids, log.name).articles
        return cls([article.title or article.text for article in articles], labelled)

    def scores(self, encode: Encode) -> dict[str, float]:
        impressions = self.labelled.impressions
        rows = np.union1d(impressions.histories.flat, impressions.candidates.flat)
        found = encode([self.titles[row] for row in rows])
        vectors = np.zeros((len(self.titles), found.shape[1]), np.float32)
        vectors[rows] = found
        metrics = accuracy(self.labelled, mean_similarity(vectors, impressions))
        return {name: 100 * float(metrics[name].mean()) for name in ("nDCG@10", "AUC")}
