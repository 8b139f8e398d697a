"""NaSE's decoder: the encoder's own layers, reading left to right with one vector to go on."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import nn

from polywire.training.recipe import device_of
from polywire.training.token_batches import padded
from polywire.training.vocabulary import CorpusEmbedding


class TiedDecoder(nn.Module):
    """Holds only what the encoder lacks: cross-attention, and the head that predicts tokens.

    Attention over a single vector gives that vector all the weight, whatever the query. So each
    layer's cross-attention comes down to one linear map of the vector, added to every token.
    """

    def __init__(self, config: Any, dimension: int, token_counts: torch.Tensor) -> None:
        super().__init__()
        width, layers = config.hidden_size, config.num_hidden_layers
        self.cross = nn.Linear(dimension, layers * width, bias=False)
        self.transform = nn.Sequential(nn.Linear(width, width), nn.GELU(), nn.LayerNorm(width))
        # Starting from the tokens' frequencies spares the encoder the steps that would learn them.
        self.bias = nn.Parameter((token_counts / token_counts.sum()).log())

    def forward(
        self, transformer: Any, vectors: torch.Tensor, targets: Sequence[Sequence[int]]
    ) -> torch.Tensor:
        """The mean cross-entropy of each token of `targets`, given those before it."""
        config = transformer.config
        inputs = padded(targets, config.pad_token_id or 0, device_of(self))
        ids, real = inputs["input_ids"], inputs["attention_mask"][:, 1:].bool()
        states = transformer.embeddings(input_ids=ids[:, :-1])
        # A unit vector's entries are far smaller than a hidden state's.
        crossed = self.cross(vectors * vectors.shape[1] ** 0.5)[:, None].split(states.shape[2], 2)
        for layer, cross in zip(transformer.encoder.layer, crossed, strict=True):
            attended = _causal_attention(layer.attention.self, states, config.num_attention_heads)
            states = layer.attention.output(attended, states) + cross
            states = layer.output(layer.intermediate(states), states)
        vocabulary: CorpusEmbedding = transformer.get_input_embeddings()
        logits = nn.functional.linear(self.transform(states[real]), vocabulary.rows, self.bias)
        return nn.functional.cross_entropy(logits.float(), vocabulary.slots[ids[:, 1:][real]])


def _causal_attention(weights: Any, states: torch.Tensor, heads: int) -> torch.Tensor:
    """Padding comes last, so no real token sees it and it needs no mask."""
    query, key, value = (
        linear(states).unflatten(2, (heads, -1)).transpose(1, 2)
        for linear in (weights.query, weights.key, weights.value)
    )
    later = torch.ones(states.shape[1], states.shape[1], device=states.device).triu(1).bool()
    products = query @ key.mT * query.shape[3] ** -0.5
    attended: torch.Tensor = products.masked_fill(later, -torch.inf).softmax(3) @ value
    return attended.transpose(1, 2).flatten(2)
