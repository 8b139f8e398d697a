"""Training and calibrating the built-in head."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from scipy.optimize import minimize_scalar
from torch import nn

from polywire.evaluation.classes import mean_f1
from polywire.inference.encoder import DEFAULT_MODEL
from polywire.inference.engine import Engine
from polywire.records import Indices
from polywire.sentiment.built_in import HeadDescription
from polywire.sentiment.pieces import Cutter, Piece
from polywire.training.loop import train
from polywire.training.recipe import Recipe, device_of
from polywire.training.sentiment.head_examples import Example, balancing_weights, first_pieces
from polywire.training.sentiment.head_export import export_head
from polywire.training.sentiment.head_network import ToneHead
from polywire.training.sentiment.token_states import TokenStates
from polywire.training.settings import Settings
from polywire.training.token_batches import bucketed_batches, length_batches

LABELS = ("negative", "neutral", "positive")
_LAYERS = ("layer_1", "layer_4", "layer_7", "layer_9")
_MAX_TOKENS = 128
_VALIDATED_AT_ONCE = 64
_SETTINGS = Settings(learning_rate=1e-3, epochs=4, batch_size=64, warmup=0.05, weight_decay=0.1)


def fit_head(
    examples: Sequence[Example],
    output: Path,
    work: Path,
    *,
    encoder: str = DEFAULT_MODEL,
    layers: Sequence[str] = _LAYERS,
    settings: Settings = _SETTINGS,
) -> None:
    """Write a head over these `layers` of `encoder`. Their states are kept in the folder `work`."""
    engine = Engine(encoder)
    found = first_pieces(examples, Cutter(engine.tokenizer_for, _MAX_TOKENS))
    states = TokenStates(engine, [piece for _, piece in found], layers, work)
    torch.manual_seed(settings.seed)
    lesson = _Lesson(found, states, ToneHead(len(layers), states.first.shape[1], len(LABELS)))
    train(lesson.recipe(settings.batch_size), settings)
    description = HeadDescription(LABELS, encoder, engine.manifest["digest"], layers, _MAX_TOKENS)
    export_head(lesson.head.cpu(), states.spreads, lesson.temperature(), description, output)


class _Lesson:
    def __init__(
        self, found: Sequence[tuple[Example, Piece]], states: TokenStates, head: ToneHead
    ) -> None:
        examples = [example for example, _ in found]
        self.head, self._states = head, states
        self._marks = [torch.tensor(piece.marks) for _, piece in found]
        self._targets = torch.tensor([LABELS.index(example.label) for example in examples])
        self._weights = torch.from_numpy(balancing_weights(examples))
        self._shares = np.array([example.share for example in examples])
        self._corpora = np.array([example.corpus for example in examples])
        self._languages = np.array([example.language for example in examples])
        held_out = np.array([example.held_out for example in examples])
        self._taught, self._held_out = np.flatnonzero(~held_out), np.flatnonzero(held_out)

    def recipe(self, batch_size: int) -> Recipe[Indices]:
        shares = self._shares[self._taught]

        def batches(random: np.random.Generator) -> Iterator[Indices]:
            rows = self._taught[random.random(len(shares)) < shares]
            for batch in bucketed_batches(self._states.lengths[rows], batch_size, random):
                yield rows[batch]

        return Recipe(
            model=self.head,
            batches=batches,
            loss=lambda rows: self._loss(self._logits(rows), rows),
            batches_per_epoch=int(np.ceil(shares.sum() / batch_size)),
            validate=self._validate,
        )

    def temperature(self) -> float:
        """The divisor of the logits that suits held-out texts best (Guo et al., 2017)."""
        logits = self._held_out_logits()
        best = minimize_scalar(
            lambda divisor: self._loss(logits / divisor, self._held_out).item(), bounds=(0.25, 4)
        )
        return float(best.x)

    def _logits(self, rows: Indices) -> torch.Tensor:
        layers, real = self._states.batch(rows)
        marks = nn.utils.rnn.pad_sequence([self._marks[row] for row in rows], batch_first=True)
        first, marks, real, *layers = (
            part.to(device_of(self.head))
            for part in (self._states.first[rows], marks, real, *layers)
        )
        return torch.as_tensor(self.head(first, layers, marks, real)).float().cpu()

    def _loss(self, logits: torch.Tensor, rows: Indices) -> torch.Tensor:
        losses = nn.functional.cross_entropy(logits, self._targets[rows], reduction="none")
        return (losses * self._weights[rows]).mean()

    @torch.no_grad()
    def _held_out_logits(self) -> torch.Tensor:
        logits = torch.empty(len(self._held_out), len(LABELS))
        for batch in length_batches(self._states.lengths[self._held_out], _VALIDATED_AT_ONCE):
            logits[batch] = self._logits(self._held_out[batch])
        return logits

    def _validate(self) -> dict[str, float]:
        predicted = self._held_out_logits().argmax(dim=1).numpy()
        truth, languages = self._targets.numpy()[self._held_out], self._languages[self._held_out]
        scores = {}
        for corpus in np.unique(self._corpora[self._held_out]):
            own = self._corpora[self._held_out] == corpus
            scores[str(corpus)] = mean_f1(truth[own], predicted[own], languages[own])
        return {
            "macro-F1": mean_f1(truth, predicted, self._corpora[self._held_out] + languages),
            **scores,
        }
