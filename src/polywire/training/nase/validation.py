"""The scores that choose an adaptation's weights. Each takes any function that encodes texts."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from polywire.errors import InputError
from polywire.evaluation.bitext import Encode, score_bitexts
from polywire.evaluation.ranking import accuracy
from polywire.evaluation.stories import Curve
from polywire.recommend.fusion import mean_similarity
from polywire.recommend.impressions import HISTORY_LENGTH, Labelled
from polywire.sources.clicks.log import ImpressionLog
from polywire.sources.clicks.reading import read_log, read_news
from polywire.sources.inputs import Inputs
from polywire.sources.parallel import Bitext
from polywire.stories.calibration import sample_rows
from polywire.training.nase.noise import halves

# Every validation encodes their articles anew: about 7,000 headlines on MIND.
MOST_IMPRESSIONS = 500


def bitext_scores(bitexts: Sequence[Bitext], encode: Encode) -> dict[str, float]:
    """The mean first."""
    rows = score_bitexts(bitexts, encode).select("languages", "accuracy").rows()
    return {f"bitext {name}": score for name, score in [rows[-1], *rows[:-1]]}


def text_scores(texts: Iterable[str], encode: Encode) -> dict[str, float]:
    """For texts with no translation. The decoder's loss would fall even as the encoder worsened.

    `halves` is how often half of a text finds its other half. That cannot show languages drifting
    apart, so `sample` is the average precision of cosines at finding the bundled sample's events.
    """
    pairs = [pair for pair in map(halves, texts) if all(pair)]
    if len(set(pairs)) < 2:
        raise InputError("the corpus needs sentences of two or more words")
    found = score_bitexts([Bitext(("half", "half"), pairs)], encode)["accuracy"][0]
    rows = sample_rows()
    vectors = encode([row["title"] for row in rows])
    events, (first, second) = (
        np.array([row["event"] for row in rows]),
        np.triu_indices(len(rows), 1),
    )
    curve = Curve.of((vectors @ vectors.T)[first, second], events[first] == events[second])
    sample = 100 * curve.average_precision
    return {"halves and sample": (found + sample) / 2, "halves": found, "sample": sample}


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
