"""`polywire train recommender`: from a click log to one folder for each model."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Unpack

import torch

from polywire.batch.catalogues import EncoderOptions, make_catalogue, open_encoder
from polywire.errors import InputError
from polywire.evaluation.recommenders import HELD_OUT
from polywire.inference.encoder import Encoder
from polywire.progress import log
from polywire.recommend.clicks import LIVE_HOURS
from polywire.records import Floats
from polywire.sources.clicks.mind import read_entity_vectors
from polywire.sources.clicks.reading import read_log, read_news
from polywire.sources.columns import Columns
from polywire.sources.inputs import Inputs
from polywire.sources.ranker_folder import TrainedOn
from polywire.training.backbone import Backbone
from polywire.training.folder import ModelFolder
from polywire.training.loop import train
from polywire.training.model_card import ModelCard
from polywire.training.recommenders.architectures import ARCHITECTURES
from polywire.training.recommenders.blend import BlendLearner
from polywire.training.recommenders.data import ClickData, split_log
from polywire.training.recommenders.neural import NeuralLearner
from polywire.training.recommenders.news_encoders import ENTITY_WIDTH, ViewsEncoder
from polywire.training.settings import MixedPrecision, Settings

MODELS = (*ARCHITECTURES, "blend")
_FROZEN_BATCH = 64
# The NaSE paper's. Each example sends some 55 articles through the transformer.
_TUNING_BATCH = 8


@dataclass(frozen=True, kw_only=True)
class RecommenderOptions:
    tuned_layers: int = 0
    """How many of the backbone's last layers are tuned. With none, vectors are computed once."""
    share: float = 1.0
    """Of the training impressions, for few-shot runs."""
    held_out: float = HELD_OUT
    """The last share of a plain click log, which is left for `eval recommend`."""
    live_hours: float = LIVE_HOURS
    epochs: int = 3
    max_steps: int | None = None
    patience: int = 2
    validate_every: int | None = None
    batch_size: int | None = None
    accumulate: int = 1
    learning_rate: float | None = None
    mixed_precision: MixedPrecision = "auto"
    seed: int = 0


def train_recommenders(
    news: Inputs,
    behaviors: Inputs,
    output: str | os.PathLike[str],
    models: Sequence[str] = ("blend",),
    options: RecommenderOptions | None = None,
    *,
    columns: Columns | None = None,
    **encoder_options: Unpack[EncoderOptions],
) -> list[Path]:
    """Train `models` into `output` or, if they are several, into a folder each below it."""
    options, models = options or RecommenderOptions(), list(dict.fromkeys(models))
    for name in models:
        if name not in MODELS:
            raise InputError(f"there is no recommender {name!r}: choose among {', '.join(MODELS)}")
    if options.tuned_layers and models == ["blend"]:
        raise InputError("a blend tunes no layers: choose a neural model with --architecture")
    data = split_log(
        read_log(behaviors, columns),
        read_news(news, columns),
        share=options.share,
        held_out=options.held_out,
        live_hours=options.live_hours,
        seed=options.seed,
    )
    is_file = isinstance(news, str | os.PathLike)
    entities = read_entity_vectors(Path(str(news)), ENTITY_WIDTH) if is_file else {}
    encoder = open_encoder(**encoder_options)
    run = _Run(data, entities, encoder, encoder_options.get("pooling"), options)
    # All folders are claimed first, so that one in use is refused before any training.
    paths = {name: Path(output, name) if len(models) > 1 else Path(output) for name in models}
    folders = {name: ModelFolder(path, run.identity(name)) for name, path in paths.items()}
    for name, folder in folders.items():
        if folder.is_finished:
            log.info("%s is trained already", folder.path)
        else:
            run.train(name, folder)
    return list(paths.values())


@dataclass(frozen=True)
class _Run:
    data: ClickData
    entities: Mapping[str, Floats]
    encoder: Encoder
    pooling: str | None
    options: RecommenderOptions

    def identity(self, name: str) -> dict[str, object]:
        sources = {"model": name, "encoder": self.encoder.space, "data": self.data.digest}
        return sources | asdict(self.options)

    def train(self, name: str, folder: ModelFolder) -> None:
        tuned_layers = 0 if name == "blend" else self.options.tuned_layers
        learner = self._learner(name, tuned_layers)
        settings = self._settings(learner.learning_rate, tuned_layers)
        recipe = replace(learner.recipe(settings.batch_size), identity=self.identity(name))
        log.info("training %s on %s impressions", learner.title, f"{len(self.data.training):,}")
        history = train(recipe, settings, folder.checkpoint())
        card = ModelCard(
            title=f"{learner.title} news recommender",
            summary="It ranks articles in any language of its encoder, for any reader.",
            base_model=self.encoder.model,
            usage="polywire rank news.tsv behaviors.tsv --ranker THIS_FOLDER -o prediction.txt",
            data=self.data.description(),
            options={"tuned layers": tuned_layers, "share": self.options.share},
            stages={"Training": (settings, history)},
            scores={f"validation {metric}": value for metric, value in history.after.items()},
        )
        folder.finish(learner.export, card)

    def _learner(self, name: str, tuned_layers: int) -> BlendLearner | NeuralLearner:
        encoder, data = self.encoder, self.data
        # A folder must be found again from any working directory.
        model = (
            str(Path(encoder.model).resolve()) if Path(encoder.model).is_dir() else encoder.model
        )
        trained_on = TrainedOn(model, self.pooling, encoder.space, encoder.fingerprint)
        if name == "blend":
            return BlendLearner(data, make_catalogue(data.news, encoder), trained_on)
        headlines = ARCHITECTURES[name].news is ViewsEncoder and not tuned_layers
        catalogue = make_catalogue(data.news, encoder, headlines=headlines)
        torch.manual_seed(self.options.seed)
        backbone = Backbone(encoder, tuned_layers) if tuned_layers else None
        return NeuralLearner(name, data, catalogue, trained_on, backbone, self.entities)

    def _settings(self, usual_rate: float, tuned_layers: int) -> Settings:
        options = self.options
        # The small layers of a frozen run gain nothing from half precision.
        is_plain = options.mixed_precision == "auto" and not tuned_layers
        return Settings(
            learning_rate=usual_rate if options.learning_rate is None else options.learning_rate,
            epochs=options.epochs,
            max_steps=options.max_steps,
            batch_size=options.batch_size or (_TUNING_BATCH if tuned_layers else _FROZEN_BATCH),
            validate_every=options.validate_every,
            patience=options.patience,
            accumulate=options.accumulate,
            mixed_precision="no" if is_plain else options.mixed_precision,
            seed=options.seed,
        )
