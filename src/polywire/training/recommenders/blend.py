"""The default ranker's signals, with weights learnt from a log."""

from pathlib import Path

import numpy as np
import torch

from polywire.recommend.catalogue import Catalogue
from polywire.recommend.impressions import Labelled
from polywire.recommend.rankers import DEFAULT_RANKER
from polywire.recommend.signals import SIGNALS, Evidence
from polywire.sources.ranker_folder import TrainedOn, write_manifest
from polywire.training.recipe import Recipe, device_of
from polywire.training.recommenders.data import ClickData
from polywire.training.recommenders.examples import CROSS_ENTROPY, Batch, Examples


class BlendLearner:
    """It starts from the default weights, and keeps them unless validation prefers others."""

    title = "Learned blend"
    learning_rate = 0.01

    def __init__(self, data: ClickData, catalogue: Catalogue, trained_on: TrainedOn) -> None:
        self._data, self._catalogue, self._trained_on = data, catalogue, trained_on
        self._names = list(DEFAULT_RANKER.weights)
        self._layer = torch.nn.Linear(len(self._names), 1, bias=False)
        self._layer.load_state_dict({"weight": torch.tensor([[*DEFAULT_RANKER.weights.values()]])})

    def recipe(self, batch_size: int) -> Recipe[Batch]:
        examples = Examples(self._data.training, CROSS_ENTROPY, batch_size)
        training, validation = map(self._signals, (self._data.training, self._data.validation))

        def scores(signals: torch.Tensor) -> torch.Tensor:
            return torch.as_tensor(self._layer(signals.to(device_of(self._layer)))[..., 0])

        return Recipe(
            model=self._layer,
            batches=examples.batches,
            batches_per_epoch=examples.batches_per_epoch,
            loss=lambda batch: examples.loss(scores(training[batch.entries]), batch),
            validate=lambda: self._data.scores(scores(validation).float().cpu().numpy()),
        )

    def export(self, folder: Path) -> None:
        weights = dict(zip(self._names, self._layer.weight[0].tolist(), strict=True))
        write_manifest(folder, "blend", self._trained_on, weights)

    def _signals(self, labelled: Labelled) -> torch.Tensor:
        evidence = Evidence(self._catalogue, labelled.impressions, self._data.activity)
        return torch.from_numpy(np.stack([SIGNALS[name](evidence) for name in self._names], axis=1))
