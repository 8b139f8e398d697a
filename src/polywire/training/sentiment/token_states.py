"""An encoder's token states for a whole corpus, worked out once and held in memory."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch

from polywire.inference.engine import Engine
from polywire.progress import progress
from polywire.records import Floats, Indices
from polywire.sentiment.pieces import Piece


@dataclass(frozen=True)
class TokenStates:
    """A million tokens take 1.5 GB a layer."""

    layers: list[torch.Tensor]
    """For each layer, all texts' tokens end to end, in bfloat16."""
    first: torch.Tensor
    """Each text's first token after the last layer."""
    lengths: Indices
    starts: Indices

    @classmethod
    def encode(cls, engine: Engine, pieces: Sequence[Piece], names: Sequence[str]) -> "TokenStates":
        lengths = np.array([len(piece) for piece in pieces])
        starts = lengths.cumsum() - lengths
        shape = int(lengths.sum()), engine.manifest["config"]["hidden_size"]
        layers = [torch.empty(shape, dtype=torch.bfloat16) for _ in names]

        def keep(final: Floats, *outputs: Floats) -> Floats:
            *states, own_starts = map(torch.from_numpy, outputs)
            places = own_starts[:, None] + torch.arange(states[0].shape[1])
            for layer, batch in zip(layers, states, strict=True):
                layer[places] = batch.bfloat16()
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
        return cls(layers, torch.from_numpy(first), lengths, starts)

    def batch(self, texts: Indices) -> tuple[torch.Tensor, list[torch.Tensor], torch.Tensor]:
        """These texts' first tokens, their layers padded to one length, and which are real."""
        steps = np.arange(self.lengths[texts].max())
        real = steps < self.lengths[texts, None]
        places = torch.from_numpy((self.starts[texts, None] + steps) * real)
        layers = [torch.nn.functional.embedding(places, layer) for layer in self.layers]
        return self.first[texts], layers, torch.from_numpy(real)
