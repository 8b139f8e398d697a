"""The attention layers that the recommenders share."""

import torch
from torch import Tensor, nn

_QUERY_WIDTH = 64
# Finite in half precision, so that a row with nothing real gives no NaN.
_NEVER = -1e4


def masked_softmax(logits: Tensor, real: Tensor) -> Tensor:
    return logits.masked_fill(~real, _NEVER).softmax(dim=-1) * real


def masked_mean(vectors: Tensor, real: Tensor) -> Tensor:
    return (vectors * real[..., None]).sum(dim=-2) / real.sum(dim=-1, keepdim=True)


def silent(layer: nn.Linear) -> nn.Linear:
    """A layer that starts at zero, so that what it adds has to be learnt."""
    for parameter in layer.parameters():
        nn.init.zeros_(parameter)
    return layer


class AdditiveAttention(nn.Module):
    """Pools [..., items, width] with weights softmax(q · tanh(W x + b)). At first, the mean."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.keys = nn.Linear(width, _QUERY_WIDTH)
        self.query = silent(nn.Linear(_QUERY_WIDTH, 1, bias=False))
        nn.init.normal_(self.keys.weight)  # for inputs of unit length

    def forward(self, vectors: Tensor, real: Tensor) -> Tensor:
        weights = masked_softmax(self.query(torch.tanh(self.keys(vectors)))[..., 0], real)
        return (vectors * weights[..., None]).sum(dim=-2)


class Heads(nn.Module):
    """Projects [..., items, width] to [..., heads, items, width / heads]."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.projection = nn.Linear(width, width)
        self.shape = (heads, width // heads)
        nn.init.normal_(self.projection.weight, std=0.5)  # for inputs of unit length

    def forward(self, vectors: Tensor) -> Tensor:
        projected: Tensor = self.projection(vectors)
        return projected.reshape(*vectors.shape[:-1], *self.shape).transpose(1, 2)


def head_logits(queries: Tensor, keys: Tensor) -> Tensor:
    logits: Tensor = queries @ keys.transpose(2, 3) / keys.shape[-1] ** 0.5
    return logits
