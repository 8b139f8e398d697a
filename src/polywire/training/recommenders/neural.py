"""Training one of the neural recommenders, on cached vectors or with the backbone's top layers."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from polywire.batch.catalogues import open_encoder
from polywire.recommend.catalogue import Catalogue
from polywire.recommend.impressions import HISTORY_LENGTH
from polywire.recommend.lists import blocks
from polywire.recommend.network import news_inputs, padded_histories
from polywire.recommend.topics import principal_axes
from polywire.records import Floats, Indices
from polywire.sources.ranker_folder import TUNED_ENCODER, TrainedOn, write_manifest
from polywire.stories.encoding import story_text
from polywire.training.backbone import Backbone
from polywire.training.recipe import Recipe, device_of
from polywire.training.recommenders.architectures import ARCHITECTURES, Recommender
from polywire.training.recommenders.data import ClickData
from polywire.training.recommenders.examples import Batch, Examples
from polywire.training.recommenders.news_encoders import WIDTH, EntitiesEncoder, ViewsEncoder

_RATES = {
    "backbone.": 1e-5,  # The NaSE paper's.
    # A bias gives all readers one taste. At the usual rate it learns last week's hits by heart.
    "recommender.news.text.bias": 1e-5,
    "recommender.news.headline.bias": 1e-5,
}
_ARTICLES_AT_ONCE = 1024


class NeuralLearner:
    learning_rate = 3e-4

    def __init__(
        self,
        name: str,
        data: ClickData,
        catalogue: Catalogue,
        trained_on: TrainedOn,
        backbone: Backbone | None,
        entity_vectors: Mapping[str, Floats],
    ) -> None:
        self._name, self._data, self._trained_on = name, data, trained_on
        self._architecture, self._backbone = ARCHITECTURES[name], backbone
        self.title = self._architecture.title
        self._vocabulary = data.vocabulary()
        self._inputs = news_inputs(catalogue, self._vocabulary)
        axes = torch.from_numpy(principal_axes(catalogue.vectors, WIDTH))
        self._model = Recommender(self._architecture, axes, self._vocabulary)
        if isinstance(self._model.news, EntitiesEncoder):
            for row, entity in enumerate(self._vocabulary.entities, 1):
                if entity in entity_vectors:
                    self._model.news.entities.weight.data[row] = torch.tensor(
                        entity_vectors[entity]
                    )

    def recipe(self, batch_size: int) -> Recipe[Batch]:
        shown = self._data.with_histories.impressions
        examples = Examples(self._data.with_histories, self._architecture.objective, batch_size)

        def loss(batch: Batch) -> Tensor:
            history, real = padded_histories(shown.histories.take(batch.rows), len(self._data.news))
            candidates = shown.candidates.flat[batch.entries]
            rows = np.union1d(history, candidates)
            vectors = self._news_vectors(rows)
            places = (np.searchsorted(rows, part) for part in (history, candidates))
            # A lookup's gradient is several times faster than that of indexing.
            read, offered = (nn.functional.embedding(self._tensor(p), vectors) for p in places)
            return examples.loss(self._model(read, self._tensor(real), offered), batch)

        parts = {"recommender": self._model} | (
            {"backbone": self._backbone} if self._backbone else {}
        )
        return Recipe(
            model=nn.ModuleDict(parts),
            batches=examples.batches,
            batches_per_epoch=examples.batches_per_epoch,
            loss=loss,
            validate=lambda: self._data.scores(self.validation_scores()),
            learning_rates=_RATES,
        )

    def validation_scores(self) -> Floats:
        shown, blank = self._data.validation.impressions, len(self._data.news)
        histories = shown.histories.last(HISTORY_LENGTH)
        rows = np.union1d(histories.flat, [*shown.candidates.flat, 0, blank])
        vectors = self._news_vectors(rows)
        scores = np.empty(len(shown.candidates.flat), np.float32)
        for block in blocks(histories, shown.candidates, _ARTICLES_AT_ONCE):
            history, real = padded_histories(histories.take(block), blank)
            candidates, offered = shown.candidates.take(block).padded()
            places = (self._tensor(np.searchsorted(rows, part)) for part in (history, candidates))
            read, shown_vectors = (vectors[part] for part in places)
            found = self._model(read, self._tensor(real), shown_vectors)
            scores[shown.candidates.entries(block)] = found.float().cpu().numpy()[offered]
        return scores

    def export(self, folder: Path) -> None:
        trained_on = self._trained_on
        if self._backbone:
            self._backbone.export(folder / TUNED_ENCODER)
            tuned = open_encoder(encoder=folder / TUNED_ENCODER)
            trained_on = TrainedOn(TUNED_ENCODER, None, tuned.space, tuned.fingerprint)
        self._model.export(folder)
        write_manifest(folder, self._name, trained_on, self._vocabulary)

    def _news_vectors(self, rows: Indices) -> Tensor:
        inputs = {name: self._tensor(values[rows]) for name, values in self._inputs.items()}
        if self._backbone:
            inputs["text"] = inputs["headline"] = self._encoded(self._backbone, rows, titles=False)
            if isinstance(self._model.news, ViewsEncoder):
                inputs["headline"] = self._encoded(self._backbone, rows, titles=True)
        return torch.as_tensor(self._model.news(**inputs))

    def _encoded(self, backbone: Backbone, rows: Indices, *, titles: bool) -> Tensor:
        """Centred as a catalogue's vectors are, with these articles standing in for the rest."""
        places = np.flatnonzero(self._inputs["text"][rows].any(axis=1))
        articles = [self._data.news.articles[row] for row in rows[places]]
        centred = self._tensor(np.zeros_like(self._inputs["text"][rows]))
        if not articles:
            return centred
        vectors = backbone(
            [(titles and article.title) or story_text(article) for article in articles]
        )
        languages = np.array([article.lang for article in articles])
        for language in np.unique(languages):
            members = languages == language
            own = vectors[self._tensor(members)]
            centred[self._tensor(places[members])] = nn.functional.normalize(own - own.mean(dim=0))
        return centred

    def _tensor(self, values: np.typing.NDArray[np.generic]) -> Tensor:
        return torch.as_tensor(values, device=device_of(self._model))
