"""An encoder's token states for a whole corpus, worked out once and kept on disk."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch

from polywire.inference.engine import Engine
from polywire.progress import progress
from polywire.records import Floats, Indices
from polywire.sentiment.pieces import Piece
from polywire.training.recipe import digest

# A state is stored as a byte: its distance from the mean, in twentieths of a deviation.
_LEVELS_A_DEVIATION = 20
MOST_DEVIATIONS = 127 / _LEVELS_A_DEVIATION
_SAMPLED_TEXTS = 256


class TokenStates:
    """The outputs `names`, standardised. A million tokens of LaBSE take 768 MB a layer.

    States that `folder` already has for the same tokens and weights are not worked out again.
    """

    def __init__(
        self, engine: Engine, pieces: Sequence[Piece], names: Sequence[str], folder: Path
    ) -> None:
        places: dict[tuple[int, ...], int] = {}
        own = np.array([places.setdefault(tuple(piece.ids), len(places)) for piece in pieces])
        distinct = [pieces[row] for row in np.unique(own, return_index=True)[1]]
        folder = folder / digest([engine.manifest["digest"], *map(str, places)])
        folder.mkdir(parents=True, exist_ok=True)
        lengths = np.array([len(piece) for piece in distinct])
        starts = lengths.cumsum() - lengths
        if missing := [name for name in names if not (folder / f"{name}.npz").exists()]:
            _encode(engine, distinct, starts, missing, folder)
        self._layers = [np.load(folder / f"{name}.npy", mmap_mode="r") for name in names]
        self._starts = starts[own]
        self.lengths = lengths[own]
        self.first = torch.from_numpy(np.load(folder / "first.npy")[own])
        """Each text's first token after the last layer, as it is."""
        self.spreads = [np.load(folder / f"{name}.npz")["spread"] for name in names]
        """For each layer, the mean and the deviation that standardise it."""

    def batch(self, texts: Indices) -> tuple[list[torch.Tensor], torch.Tensor]:
        """These texts' layers, padded to one length, and which of the tokens are real."""
        steps = np.arange(self.lengths[texts].max())
        real = steps < self.lengths[texts, None]
        places = (self._starts[texts, None] + steps) * real
        stored = [torch.from_numpy(np.asarray(layer[places])) for layer in self._layers]
        return [layer.float().div_(_LEVELS_A_DEVIATION) for layer in stored], torch.from_numpy(real)


def _encode(
    engine: Engine, pieces: Sequence[Piece], starts: Indices, names: Sequence[str], folder: Path
) -> None:
    spreads = _spreads(engine, pieces[:: max(1, len(pieces) // _SAMPLED_TEXTS)], names)
    shape = sum(map(len, pieces)), spreads.shape[-1]
    layers = [
        np.lib.format.open_memmap(folder / f"{name}.npy", "w+", np.int8, shape) for name in names
    ]

    def keep(final: Floats, *outputs: Any) -> Floats:
        *states, own_starts = outputs
        places = own_starts[:, None] + np.arange(states[0].shape[1])
        for layer, batch, (mean, deviation) in zip(layers, states, spreads, strict=True):
            levels = (batch - mean) * (_LEVELS_A_DEVIATION / deviation)
            layer[places] = np.rint(levels).clip(-127, 127)
        return final[:, 0]

    with progress("Encoding", len(pieces)) as advance:
        first = engine.run(
            pieces,
            keep,
            first_only=True,
            outputs=["states", *names],
            beside=starts.tolist(),
            advance=advance,
        )
    np.save(folder / "first.npy", first)
    # Written last, so that they tell a whole layer from one that was cut off.
    for name, spread in zip(names, spreads, strict=True):
        np.savez(folder / f"{name}.npz", spread=spread)


def _spreads(engine: Engine, sample: Sequence[Piece], names: Sequence[str]) -> Floats:
    """[layers, mean and deviation, width]."""

    def moments(*layers: Floats) -> Floats:
        return np.stack([np.stack([x.mean(axis=1), (x * x).mean(axis=1)], 1) for x in layers], 1)

    by_text = engine.run(sample, moments, first_only=True, outputs=names)
    mean, square = by_text.mean(axis=0).swapaxes(0, 1)
    return np.stack([mean, np.sqrt(np.maximum(square - mean**2, 1e-8))], axis=1)
