"""A trained neural recommender, run from its two ONNX graphs without torch."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from polywire.recommend.activity import Activity
from polywire.recommend.catalogue import Catalogue
from polywire.recommend.fusion import by_blocks
from polywire.recommend.impressions import HISTORY_LENGTH, Impressions
from polywire.recommend.lists import Flags, Lists
from polywire.recommend.news import Tags
from polywire.records import Floats, Indices

MOST_ENTITIES = 8
_ARTICLES_AT_ONCE = 512


@dataclass(frozen=True)
class Vocabulary:
    """The tags that a network has embeddings for. Row 0 stands for none, and for any other."""

    categories: Sequence[str]
    subcategories: Sequence[str]
    entities: Sequence[str]

    def encode(self, tags: Sequence[Tags]) -> dict[str, Indices]:
        categories, subcategories, entities = self._rows
        known = [[entities[name] for name in each.entities if name in entities] for each in tags]
        return {
            "category": np.array([categories.get(each.category, 0) for each in tags]),
            "subcategory": np.array([subcategories.get(each.subcategory, 0) for each in tags]),
            "entities": Lists.of([rows[:MOST_ENTITIES] for rows in known]).padded(MOST_ENTITIES)[0],
        }

    @cached_property
    def _rows(self) -> list[dict[str, int]]:
        kinds = (self.categories, self.subcategories, self.entities)
        return [{name: row for row, name in enumerate(names, 1)} for names in kinds]


def news_inputs(catalogue: Catalogue, vocabulary: Vocabulary) -> dict[str, NDArray[Any]]:
    """What a news encoder reads: a row an article, and a last one for a blank article."""
    texts = {"text": catalogue.vectors, "headline": catalogue.headlines}
    blank = {name: np.pad(vectors, ((0, 1), (0, 0))) for name, vectors in texts.items()}
    return blank | vocabulary.encode([*catalogue.news.tags, Tags()])


def padded_histories(histories: Lists, blank: int) -> tuple[Indices, Flags]:
    """A reader with no history has read the blank article, and so gets what suits most readers."""
    rows, real = histories.last(HISTORY_LENGTH).padded()
    rows[histories.lengths == 0, 0] = blank
    real[:, 0] = True
    return rows, real


@dataclass(frozen=True)
class Network:
    """`news` and `clicks` are ONNX Runtime sessions: articles to vectors, vectors to scores."""

    news: Any
    clicks: Any
    vocabulary: Vocabulary

    @property
    def reads_headlines(self) -> bool:
        return any(entry.name == "headline" for entry in self.news.get_inputs())

    def scores(self, catalogue: Catalogue, impressions: Impressions, activity: Activity) -> Floats:
        vectors = _run(self.news, news_inputs(catalogue, self.vocabulary))

        def score(histories: Lists, candidates: Indices) -> Floats:
            rows, real = padded_histories(histories, len(catalogue))
            reader = {"history": vectors[rows], "real": real}
            cuts = range(_ARTICLES_AT_ONCE, candidates.shape[1], _ARTICLES_AT_ONCE)
            parts = np.split(candidates, cuts, axis=1)
            return np.hstack(
                [_run(self.clicks, reader | {"candidates": vectors[p]}) for p in parts]
            )

        histories = impressions.histories.last(HISTORY_LENGTH)
        return by_blocks(histories, impressions.candidates, _ARTICLES_AT_ONCE, score)


def _run(session: Any, inputs: Mapping[str, NDArray[Any]]) -> Floats:
    """A graph has only the inputs that its architecture uses."""
    return np.asarray(session.run(None, {i.name: inputs[i.name] for i in session.get_inputs()})[0])
